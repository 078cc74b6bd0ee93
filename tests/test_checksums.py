"""One flipped bit is refused wherever it is read, and nowhere else."""

import random
import shutil
import subprocess
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import command, ensemble, run
from studies import contents, study


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    study(output=folder / "dense.h5")
    study(output=folder / "sparse.h5", reservoir__density=0.02, ensemble__accept="all")
    ensemble("export", folder / "dense.h5", "-o", folder / "net.h5")
    return folder


def flip(path, offset, bit=0):
    data = bytearray(Path(path).read_bytes())
    data[offset] ^= 1 << bit
    Path("bad.h5").write_bytes(data)


def damage(path, name, byte=0):
    with h5py.File(path) as file:
        dataset = file[name]
        start = (
            dataset.id.get_chunk_info(0).byte_offset if dataset.chunks else dataset.id.get_offset()
        )
    flip(path, start + byte)


FORECAST = ["rc_ensemble", "forecast", "bad.h5", "--steps", 3]
EXPORT = ["rc_ensemble", "export", "bad.h5", "-o", "net.h5"]


@pytest.mark.parametrize(
    ("file", "name", "words"),
    [
        ("dense", "/tasks/lorenz/replica_histograms", ["rc_ensemble", "fit", "bad.h5"]),
        ("dense", "/tasks/lorenz/p", ["rc_ensemble", "show", "bad.h5", "--csv"]),
        ("dense", "/networks/dde_error", ["rc_ensemble", "show", "bad.h5"]),
        ("dense", "/networks/heights", FORECAST),
        ("dense", "/networks/gain", FORECAST),
        ("dense", "/tasks/lorenz/state", EXPORT),
        ("dense", "/networks/W_out", ["rc_dde", "run", "bad.h5", "--replica", 0]),
        ("sparse", "/networks/height", EXPORT),
        ("sparse", "/networks/slot", FORECAST),
        ("sparse", "/networks/delay_ptr", FORECAST),
        ("net", "/dde/W_in", ["rc_dde", "run", "bad.h5"]),
        ("dense", "/tasks/lorenz/p", ["rc_plot", "bad.h5"]),
        ("dense", "/tasks/lorenz/example/truth", ["rc_plot", "bad.h5"]),
    ],
)
def test_damage_is_named(files, file, name, words):
    damage(files / f"{file}.h5", name)
    assert name in run(*words, status=2).stderr


def test_a_damaged_result_is_not_extended(files):
    damage(files / "dense.h5", "resume", 100)
    before = Path("bad.h5").read_bytes()
    assert "'/resume'" in study(output="bad.h5", status=2, ensemble__replicas=7).stderr
    assert Path("bad.h5").read_bytes() == before


@pytest.mark.parametrize(("file", "name"), [("dense", "heights"), ("sparse", "height")])
def test_one_network_is_read_without_the_others(files, file, name):
    damage(files / f"{file}.h5", f"networks/{name}")
    for replica in (1, 5):
        words = ["--steps", 3, "--replica", replica]
        expected = ensemble("forecast", files / f"{file}.h5", *words).stdout
        assert ensemble("forecast", "bad.h5", *words).stdout == expected


@pytest.mark.parametrize("file", ["dense", "sparse", "net"])
def test_every_dataset_is_covered(files, file):
    def check(name, item):
        if not isinstance(item, h5py.Dataset) or name.endswith(("checksums", "resume")):
            return
        if "checksum_column" in item.attrs:
            first, end, crc = item.parent["checksums"][:, item.attrs["checksum_column"]].T
            assert [0, *end] == [*first, len(item)], name
            assert [zlib.crc32(item[a:b]) for a, b in zip(first, end, strict=True)] == list(crc)
        else:
            compact = item.id.get_create_plist().get_layout() == h5py.h5d.COMPACT
            assert item.fletcher32 or compact or item.size == 0, name

    with h5py.File(files / f"{file}.h5") as opened:
        opened.visititems(check)


def test_no_flipped_bit_changes_what_is_printed(files):
    """In the structure and the attributes too: the networks' own bytes are left out of the draw."""
    path = files / "sparse.h5"
    drawn = np.ones(path.stat().st_size, bool)
    with h5py.File(path) as file:
        for name in (name for name in contents(path) if "@" not in name):
            if (start := file[name].id.get_offset()) and not name.endswith("checksums"):
                drawn[start : start + file[name].nbytes] = False
    shutil.copy(path, "bad.h5")
    expected = ensemble("show", "bad.h5", "--json").stdout
    chance, refused = random.Random(1), 0
    for offset in chance.sample(list(np.flatnonzero(drawn)), 60):
        flip(path, offset, chance.randrange(8))
        done = subprocess.run(
            command("rc_ensemble", "show", "bad.h5", "--json"), capture_output=True, text=True
        )
        assert done.returncode == 2 or (done.returncode, done.stdout) == (0, expected), offset
        refused += done.returncode == 2
    assert refused >= 15


def test_a_long_text_has_a_checksum_too():
    name = "v" * 60
    variables = ", ".join(f"{name}{i}" for i in range(80))
    equations = "".join(
        f"d{name}{i}/dt = 0 * 1 + 0 +{' ' * 700}{name}{i ^ 1} * {(-1) ** i}\n" for i in range(80)
    )
    start = ", ".join(["1"] * 80)
    Path("long.ini").write_text(
        f"[task.long]\nvariables = {variables}\ndt = 0.1\nstart = {start}\n{equations}"
    )
    study(
        Path("long.ini"), ensemble__defaults="fixed", ensemble__replicas=1, ensemble__accept="all"
    )
    assert len(ensemble("show", "out.h5", "--config").stdout) > 60000
    for text in [b"0 * 1 + 0", f"{name}78\n{name}79".encode()]:
        flip("out.h5", Path("out.h5").read_bytes().index(text))
        ensemble("show", "bad.h5", status=2)
