"""Tables as people and instruments save them, through the real programs."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ROOT, ensemble, public_data, run

CASES = ROOT / "tests" / "cases"
LEVEL = np.loadtxt(CASES / "clean.csv", skiprows=1)
TINY = "[ensemble]\nreplicas = 1\naccept = all\n[reservoir]\nnodes = 10\n[fit]\nresamples = 0\n"


def study(path, *keys, flags=(), status=0):
    Path("own.ini").write_text("\n".join([TINY + "[task.a]", f"file = {path}", *keys, ""]))
    return ensemble("own.ini", "--force", *flags, status=status)


def learned(path, *keys):
    """The values that a study stored, and its summary."""
    done = study(path, *keys)
    with h5py.File("own.h5") as result:
        return result["series/a/values"][:].squeeze(), " ".join(done.stdout.split())


def refusal(path, *keys):
    return study(path, *keys, flags=["--dry-run"], status=2).stderr


def accept(path, *keys):
    study(path, *keys, flags=["--dry-run"])


@pytest.mark.parametrize(
    "name",
    ["margin_note.csv", "logger.lvm", "scope.csv", "clean.csv.gz", "level.npy", "one_row.txt"],
)
def test_the_same_series_however_it_was_saved(name):
    keys = [] if name in ("level.npy", "one_row.txt") else ["columns = level"]
    values, summary = learned(CASES / name, *keys)
    assert np.array_equal(values, LEVEL)
    assert "left out" not in summary


def test_every_command_tells_of_a_footer():
    values, summary = learned(CASES / "footer.csv", "columns = level")
    assert np.array_equal(values, LEVEL)
    assert "line 242 ('mean,20.162') starts a footer of 2 lines" in summary
    assert "footer" in ensemble("forecast", "own.h5", "--input", CASES / "footer.csv").stderr
    Path("sizes.txt").write_text("1 144\n2 36\n3 16\n4 9\ntotal 205\n")
    assert "footer" in ensemble("fit", "sizes.txt", "--range", "1:4", "--resamples", 0).stderr
    Path("matrix.txt").write_text("0.5 0.1\n0.2 0.3\nFrom our second run\n")
    assert "footer" in run("rc_dde", "fold", "matrix.txt", "-o", "net.h5").stderr


def test_a_long_footer_and_a_rare_remark():
    lines = (CASES / "footer.csv").read_text()
    Path("long.csv").write_text(lines + "".join(f"p{k},{13 + k / 7}\n" for k in range(1, 100)))
    assert np.array_equal(learned("long.csv", "columns = level")[0], LEVEL)
    lines = (CASES / "clean.csv").read_text().splitlines()
    lines[51] += ",probe cleaned"
    Path("remark.csv").write_text("\n".join(lines))
    assert np.array_equal(learned("remark.csv")[0], LEVEL)


def test_a_gap_is_left_out():
    path = CASES / "late_gap.csv"
    values, _ = learned(path, "columns = level", "rows = 1:240")
    assert np.array_equal(values, [*LEVEL, np.nan, 21], equal_nan=True)
    assert "nan" not in ensemble("forecast", "own.h5", "--input", path, "--rows", "200:240").stdout
    run("rc_dde", "fold", "own.h5", "--replica", 0, "-o", "net.h5")
    assert "nan" not in run("rc_dde", "run", "net.h5", "--csv").stdout
    assert "1 piece of 240 rows" in learned(path, "columns = level")[1]
    assert "late_gap.csv:242" in ensemble("forecast", "own.h5", "--input", path, status=2).stderr


def test_a_code_is_refused_unless_overruled():
    path = CASES / "missing_code.csv"
    assert "missing_code.csv:19: column 'level' has -99.99, which stands 3" in refusal(path)
    assert (learned(path, "missing = none")[0] == -99.99).sum() == 3
    follow = ["forecast", "own.h5", "--input", path]
    ensemble(*follow)
    assert "missing_code.csv:19" in ensemble(*follow, "--missing=-99.99", status=2).stderr
    values, summary = learned(CASES / "clean.csv", "missing = 20")
    assert np.array_equal(np.isnan(values), LEVEL == 20) and "split at its gaps" in summary
    assert "a number or none" in refusal(path, "missing = some")
    assert "spike.csv:2: column 'level' has 4294967295" in refusal(CASES / "first_row_spike.csv")


@pytest.mark.parametrize(
    ("strays", "length"),
    [
        ({100: -999}, 240),
        ({5: 9999, 6: 9999, 200: -9999}, 240),
        (dict.fromkeys(range(50, 150), 1e30), 240),
        ({30: -32768, 239: 65535}, 240),
        ({239: 500}, 240),
        ({77777: 300}, 100000),
    ],
)
def test_codes_and_spikes_are_found_in_any_row(strays, length):
    values = np.resize(LEVEL, length)
    values[list(strays)] = list(strays.values())
    np.save("series.npy", values)
    message = refusal("series.npy")
    assert any(f"row {row + 1}, counted from 1, has {v:g}" in message for row, v in strays.items())


def test_bursts_and_heavy_tails_pass():
    rng = np.random.default_rng(1)
    t = np.arange(3000)
    noise = rng.normal(size=len(t))
    quake = noise + 500 * np.sin(t) * np.exp(-abs(t - 2000) / 20) * (t > 2000)
    rain = (rng.random(len(t)) < 0.1) * rng.lognormal(0, 2, len(t)).round(1)
    levels = noise + 100 * (t // 100 % 2)
    heavy = [rng.standard_cauchy(len(t)), rng.pareto(1, len(t)), rng.zipf(2, len(t))]
    np.save("series.npy", np.transpose([quake, rain, levels, t % 2, np.clip(noise, -1, 1), *heavy]))
    accept("series.npy")


def test_all_the_plankton_passes():
    columns = ",".join(map(str, range(2, 14)))
    accept(public_data("beninca_interp_short_allsystem.csv"), f"columns = {columns}")


def test_what_pandas_adds_is_not_learned():
    path = CASES / "pandas_header.csv"
    assert "pandas_header.csv:1: '0,1' may be a row, or a header" in refusal(path)
    Path("matrix.csv").write_text("0,1\n0.5,0.1\n0.2,0.3\n")
    assert "pandas" in run("rc_dde", "fold", "matrix.csv", "-o", "net.h5", status=2).stderr
    Path("one.csv").write_text("0\n" + "".join(f"{v}\n" for v in LEVEL))
    assert "pandas" in refusal("one.csv")
    np.savetxt("sine.txt", np.sin(0.3 * np.arange(240)), fmt="%g")
    accept("sine.txt", "rows = 1:240")
    Path("index.csv").write_text(",0\n" + "".join(f"{i},{v}\n" for i, v in enumerate(LEVEL)))
    assert "column 1 has no name" in refusal("index.csv")
    assert np.array_equal(learned("index.csv", "columns = 2")[0], LEVEL)


def test_a_falling_time_is_not_learned():
    np.savetxt("core.txt", np.c_[1000 - np.arange(240), LEVEL], header="age level")
    assert "column 1 ('age') only falls" in refusal("core.txt")
    accept("core.txt", "columns = level")


@pytest.mark.parametrize(
    ("dtype", "order"),
    [
        ("<f8", "F"),
        (">f4", "C"),
        ("<f2", "F"),
        (">i2", "F"),
        ("<i8", "C"),
        ("i1", "C"),
        ("u1", "C"),
    ],
)
def test_numpy_arrays_of_any_type(dtype, order):
    centre = 0 if dtype == "u1" else 80
    array = np.c_[4 * LEVEL - centre, LEVEL[::-1]].astype(dtype, order=order)
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array[:, None, :], version=(2, 0) if order == "F" else None)
    Path("series.npy.gz").write_bytes(gzip.compress(stream.getvalue()))
    assert np.array_equal(learned("series.npy.gz", "columns = 2, 1")[0], array[:, ::-1])


def test_other_files_are_named_for_what_they_are():
    Path("a.mat").write_bytes(b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM")
    Path("a.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504))
    with zipfile.ZipFile("a.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    np.savez("a.npz", LEVEL)
    np.save("complex.npy", LEVEL * 1j)
    np.save("cube.npy", LEVEL.reshape(4, 6, 10))
    Path("cut.npy").write_bytes((CASES / "level.npy").read_bytes()[:-1])
    Path("cut.gz").write_bytes((CASES / "clean.csv.gz").read_bytes()[:-20])
    for name, cause in {
        "a.mat": "a MATLAB file; export",
        "a.xls": "Excel",
        "a.xlsx": "Excel",
        "a.npz": "numpy.save",
        "complex.npy": "real numbers",
        "cube.npy": "two dimensions",
        "cut.npy": "cut short",
        "cut.gz": "unexpected end",
    }.items():
        assert cause in ensemble("fit", name, status=2).stderr


def test_the_summary_tells_how_little_of_a_long_series_trains():
    np.save("long.npy", np.resize(LEVEL, 100000))
    assert "only the first 20100 of the 100000 rows are trained on" in learned("long.npy")[1]


def fit(path, *options):
    done = ensemble("fit", path, "--json", "--resamples", 0, "--range", "1:", *options)
    return json.loads(done.stdout)["ml"], done.stderr


def test_sizes_have_no_order_and_so_no_gaps():
    sizes = (CASES / "sizes_in_blocks.txt").read_text().split()
    Path("joined.txt").write_text("\n".join(sizes))
    found, told = fit(CASES / "sizes_in_blocks.txt")
    assert found == fit("joined.txt")[0]
    assert f"Read {len(sizes)} values as a list of sizes" in told


def test_numbered_events_are_no_histogram():
    path = CASES / "numbered_events.csv"
    events = np.loadtxt(path, delimiter=",", skiprows=1, dtype=int)
    np.savetxt("bare.txt", events * [3, 1], fmt="%d")
    np.savetxt("pairs.txt", np.c_[events[::-1, 1], events[:, 1]], fmt="%d", header="size duration")
    np.savetxt("timed.txt", np.c_[np.cumsum(events[::-1, 1]), events[:, 1]], fmt="%d")
    for name in (path, "bare.txt", "pairs.txt", "timed.txt"):
        assert "--columns 2" in ensemble("fit", name, status=2).stderr
    listed, told = fit(path, "--columns", "duration")
    assert "400 values of the column duration as a list of sizes" in told
    np.savetxt("counts.txt", np.transpose(np.unique(events[:, 1], return_counts=True)), fmt="%d")
    counted, told = fit("counts.txt")
    assert counted == listed
    assert "sizes in the column 1, and their counts in 2" in told
