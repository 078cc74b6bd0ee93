"""Files that release 1.0.0 stored open whole in every command, and its unfinished work goes on.

These tests stay for good. The expected values are what that release printed or stored."""

import csv
import io
import json
import re
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from dde_files import dde
from programs import ROOT, ensemble, run
from studies import computed, read

RESULTS = ["dense", "sparse", "float64", "tasks", "series", "equations", "sweep"]
# Words that a later release may put better; every number must stay.
WORDING = {"verdict", "conclusion", "note", "diagnosis"}


@pytest.fixture(autouse=True)
def stored_files(in_scratch_folder):
    with tarfile.open(ROOT / "tests" / "fixtures" / "release_1.tar.xz") as archive:
        archive.extractall()


def last_point(name):
    return ["--point", 2] if name == "sweep" else []


def numbers(text):
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)


def assert_within(old, new, path=""):
    if isinstance(old, dict):
        for key in old.keys() - WORDING:
            assert_within(old[key], new[key], f"{path}/{key}")
    elif isinstance(old, list):
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_within(*pair, f"{path}/{index}")
    else:
        assert new == old, path


def datasets(path):
    found = {}

    def visit(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = np.asarray(item[()])

    with h5py.File(path) as file:
        file.visititems(visit)
    return found


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_opens_in_every_command(name):
    result, point, stored = f"{name}.h5", last_point(name), Path(f"{name}.h5").read_bytes()
    shown = json.loads(Path(f"{name}.json").read_text())
    assert_within(shown, json.loads(ensemble("show", result, "--json").stdout))
    assert "3 of 3 replicas" in ensemble("show", result, *point).stdout
    attempts = ensemble("show", result, "--attempts", *point).stdout
    assert attempts.count("\n") == (10 if name == "tasks" else 4)
    assert "replicas = 3" in ensemble("show", result, "--config").stdout

    with h5py.File(result) as file:
        task = next(iter(file["points/2/tasks" if point else "tasks"].values()))
        gamma = task["fit/ml"].attrs["gamma"]
    fit = json.loads(ensemble("fit", result, "--json", *point).stdout)
    assert fit["ml"]["gamma"] == pytest.approx(gamma)
    assert "0.0000" in ensemble("compare", result, result, *point).stdout

    expected = numbers(Path(f"{name}.forecast.csv").read_text())
    forecast = ensemble("forecast", result, "--replica", 0, "--steps", 20, *point).stdout
    np.testing.assert_allclose(numbers(forecast), expected, rtol=1e-9)
    ensemble("export", result, "-o", "net.h5", *point)
    for network in [["net.h5"], [result, "--replica", 0, *point]]:
        folded = numbers(dde("run", *network, "--closed", 3, "--csv").stdout)
        np.testing.assert_allclose(folded[:3, 1:], expected[:3, 1:], atol=1e-2)

    assert "computed" not in ensemble(f"{name}.ini").stderr
    assert Path(result).read_bytes() == stored


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_extended_and_keeps_its_replicas(name):
    old = datasets(f"{name}.h5")
    Path("config.ini").write_text(ensemble("show", f"{name}.h5", "--config").stdout)
    moved = ["--set", "task.file=record.csv"] if name == "series" else []
    done = ensemble("config.ini", "-o", f"{name}.h5", "--set", "ensemble.replicas=4", *moved)
    assert computed(done) == (3 if name == "sweep" else 1)
    new = datasets(f"{name}.h5")
    renewed = (
        r"^(config|resume|fingerprints|scaling)|/fit/|/(histogram|p|eigenvalues|power_spectrum)$"
    )
    kept = [path for path in old if not re.search(renewed, path)]
    assert any(path.endswith("W_out") for path in kept)
    for path in kept:
        np.testing.assert_array_equal(new[path][: len(old[path])], old[path], path)
    assert len(next(new[path] for path in new if path.endswith("replicas/attempt"))) == 4


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_stopped_study_goes_on(ranks):
    done = ensemble("stopped.ini", ranks=ranks)
    assert "Resuming with 4 finished attempts" in done.stderr
    assert len(read("stopped.h5", "replicas/attempt")) == 12
    for name in ["valid_time", "deviation", "replica_histograms", "driven/replica_histograms"]:
        found, expected = (read(f, f"tasks/lorenz/{name}") for f in ("stopped.h5", "finished.h5"))
        np.testing.assert_array_equal(found[:4], expected[:4])
    assert not Path("stopped.h5.journal").exists()


@pytest.mark.parametrize("ranks", [None, 2])
def test_stopped_equations_go_on_with_the_orbits_that_they_began_with(ranks):
    checked = ensemble("stopped_equations.ini", "--set", "task.integration=checked", status=2)
    assert "integration is checked, not classic" in checked.stderr
    done = ensemble("stopped_equations.ini", ranks=ranks)
    assert "Resuming with" in done.stderr and "integration = classic" in done.stderr
    found, expected = (
        read(f"{name}_equations.h5", "tasks/halvorsen/d0") for name in ("stopped", "finished")
    )
    np.testing.assert_array_equal(found, expected)  # each follows from its attempt's orbit alone


def test_equations_are_extended_as_they_began_until_they_are_replaced():
    def integration():
        config = ensemble("show", "equations.h5", "--config").stdout
        return re.findall(r"(?:integration|substeps) = (\w+)", config)

    for replicas in (4, 5):
        assert computed(ensemble("equations.ini", "--set", f"ensemble.replicas={replicas}")) == 1
        assert integration() == ["classic", "1"]
    assert computed(ensemble("equations.ini", "--force")) == 3
    assert integration() == ["checked", "auto"]


@pytest.mark.parametrize("name", ["tiny_ridge", "large"])
def test_another_method_is_told_of_once(name):
    def extend(study, replicas):
        done = ensemble(f"{study}.ini", "-q", "--set", f"ensemble.replicas={replicas}")
        return done.stderr.count("another method")

    with tarfile.open(ROOT / "tests" / "fixtures" / "release_1_rounding.tar.xz") as archive:
        archive.extractall()
    before = read(f"{name}.h5", "tasks/lorenz/deviation")
    assert [extend(name, 2), extend(name, 3), extend("dense", 4)] == [1, 0, 0]
    after = read(f"{name}.h5", "tasks/lorenz/deviation")
    assert len(after) == 3 and after[0] == before[0]


def test_a_stopped_search_goes_on():
    done = ensemble("search", "search.ini", "-o", "best.ini")
    assert "Found 36 finished attempts" in done.stderr
    found, expected = (
        list(csv.reader(Path(f"{name}.trials.csv").read_text().splitlines()))
        for name in ("best", "searched")
    )
    assert len(found) == len(expected)
    state = expected[0].index("state")
    for ours, theirs in zip(found[:9], expected, strict=False):
        assert ours[:state] == theirs[:state]
        assert ours[state + 1 : state + 4] == theirs[state + 1 : state + 4]
    assert "3 of 3 replicas" in ensemble("searched.ini").stdout


def test_the_files_of_rc_dde_open():
    for name, words in [("folded", ["--input", "input.txt"]), ("exported", ["--closed", 20])]:
        found = numbers(dde("run", f"{name}.h5", *words, "--csv").stdout)
        np.testing.assert_allclose(found, numbers(Path(f"{name}.csv").read_text()), atol=1e-6)
        assert ",M3,M4" in dde("signals", f"{name}.h5", *words).stdout
    assert "valid time 300 steps" in dde("run", "exported.h5", "--scheme", "ramp").stdout
    accuracy = Path("model.txt").read_text().splitlines()[-1]
    assert accuracy in dde("test", "model.h5", "spirals.csv").stdout
    for name, links in [("folded", 5), ("exported", 618), ("model", 144)]:
        assert f"links {links}," in dde("check", f"{name}.h5").stdout
    dde("fold", "matrices.h5:/W2", "-o", "again.h5")
    for name in ["folded", "again"]:
        matrix = np.loadtxt(io.StringIO(dde("unfold", f"{name}.h5").stdout), delimiter=",")
        np.testing.assert_array_equal(matrix, np.loadtxt("weights.txt"))


@pytest.mark.parametrize(
    "names, figures",
    [
        ("dense", ["sizes-lorenz", "spectra-lorenz", "exponents-lorenz", "modulations"]),
        ("sweep", ["trends-lorenz", "overlay-lorenz"]),
        ("folded run model", ["folded-modulations", "run-signal", "model-learning"]),
    ],
)
def test_rc_plot_draws_them(names, figures):
    run("rc_plot", *(f"{name}.h5" for name in names.split()), "-o", "plots")
    assert set(figures) <= {path.stem for path in Path("plots").glob("*.png")}
