"""fit and compare on real results, against NumPy on the stored histograms."""

import json
import shutil

import h5py
import numpy as np
import pytest
from programs import ensemble
from pytest import approx

STUDY = """
[ensemble]
replicas = 8
seed = 3
accept = all
[reservoir]
nodes = 120
[training]
steps = 600
[fit]
resamples = 200
[task.lorenz]
system = lorenz
threshold = 0.9
fit_range = 1:20
"""
SECOND_TASK = """
[task.rossler]
system = rossler
label = 0.5
shift = 0.5
threshold = 0.9
fit_range = 2:30
[switch]
from = lorenz
to = rossler
"""
STUDIES = {
    "single": STUDY,
    "double": STUDY.replace("nodes = 120", "nodes = 90") + SECOND_TASK,
    "renamed": STUDY.replace("task.lorenz", "task.other").replace("replicas = 8", "replicas = 1"),
    "sweep": STUDY + "[sweep]\nreservoir.nodes = 60, 120\n",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    for name, text in STUDIES.items():
        (folder / f"{name}.ini").write_text(text)
        ensemble(folder / f"{name}.ini", "-o", folder / f"{name}.h5", "--quiet")
    return {name: folder / f"{name}.h5" for name in STUDIES}


def answer(*arguments):
    return json.loads(ensemble(*arguments, "--json").stdout)


def as_json(group):
    """A group's attributes and subgroups, as --json would give them."""

    def plain(value):
        if isinstance(value, bytes):
            return value.decode()
        return value.item() if np.isfinite(value) else None

    members = {name: as_json(member) for name, member in group.items()}
    return {name: plain(value) for name, value in group.attrs.items()} | members


def shares(path, group):
    with h5py.File(path) as file:
        counts = file[group]["histogram"][:]
    return np.pad(counts, (0, 200 - len(counts))) / counts.sum()


@pytest.mark.parametrize(
    ("name", "options", "group"),
    [
        ("single", [], "tasks/lorenz"),
        ("renamed", [], "tasks/other"),
        ("double", ["--task", "rossler"], "tasks/rossler"),
        ("double", ["--task", "switch"], "switch"),
        ("sweep", ["--point", 1], "points/1/tasks/lorenz"),
    ],
)
def test_fit_repeats_the_stored_analysis(results, name, options, group):
    found = answer("fit", results[name], *options)
    assert group.endswith(found.pop("task"))
    with h5py.File(results[name]) as file:
        assert found == as_json(file[group]["fit"])


def test_a_new_range_is_fitted_to_the_stored_histogram(results):
    found = answer("fit", results["single"], "--range", "2:9")
    p, s, ml = shares(results["single"], "tasks/lorenz")[2:10], np.arange(2, 10), found["ml"]
    curve = ml["normalisation"] * s ** ml["gamma"]
    assert curve.sum() == approx(p.sum())
    assert curve @ np.log(s) == approx(p @ np.log(s))
    assert (found["replicas"], found["resamples"]) == (8, 200)


def assert_distances(found, first, second):
    assert found["ks"]["value"] == approx(np.abs(np.cumsum(second - first)).max())
    assert found["total_variation"]["value"] == approx(np.abs(second - first).sum() / 2)
    inside = slice(found["s_min"], found["s_max"] + 1)
    gaps = second[inside] / second[inside].sum() - first[inside] / first[inside].sum()
    assert found["ks_in_range"]["value"] == approx(np.abs(np.cumsum(gaps)).max())
    assert found["ks"]["ci_low"] < found["ks"]["value"] < found["ks"]["ci_high"]
    assert 0 < found["ks"]["noise_floor"] < found["total_variation"]["noise_floor"]


def test_the_control_is_measured_against_the_trained(results):
    path = results["single"]
    control = answer("fit", path, "--range", "2:9")["control"]
    assert_distances(control, shares(path, "tasks/lorenz"), shares(path, "tasks/lorenz/driven"))


def test_compare_pairs_tasks_by_name(results):
    double, single = results["double"], results["single"]
    pairs = answer("compare", double, single, double)
    assert [(pair["task"], pair["second"]) for pair in pairs] == [
        ("lorenz", str(single)),
        ("lorenz", str(double)),
        ("rossler", str(double)),
    ]
    assert_distances(pairs[0], shares(double, "tasks/lorenz"), shares(single, "tasks/lorenz"))
    first, second = (answer("fit", path)["ml"]["gamma"] for path in (double, single))
    assert pairs[0]["gamma_difference"]["value"] == approx(second - first)
    assert (pairs[2]["ks"]["value"], pairs[2]["ks"]["p_value"]) == approx((0, 1))
    assert f"{pairs[0]['ks']['value']:.4f}" in ensemble("compare", double, single).stdout


def test_compare_takes_a_point_of_a_sweep(results):
    (pair,) = answer("compare", results["single"], results["sweep"], "--point", 1)
    assert pair["total_variation"]["value"] == approx(0)


def test_compare_sets_tasks_of_other_names_on_the_overlap_of_their_ranges(results):
    double = results["double"]
    (pair,) = answer("compare", double)
    assert (pair["task"], pair["second_task"]) == ("lorenz", "rossler")
    assert (pair["s_min"], pair["s_max"]) == (2, 20)
    first, second = (
        answer("fit", double, "--task", name, "--range", "2:20")["ml"]
        for name in ("lorenz", "rossler")
    )
    assert pair["first_gamma"]["ci_low"] == approx(first["ci_low"])
    assert pair["gamma_difference"]["value"] == approx(second["gamma"] - first["gamma"])
    assert_distances(pair, shares(double, "tasks/lorenz"), shares(double, "tasks/rossler"))
    assert answer("compare", f"{double}:lorenz", f"{double}:rossler") == [pair]
    assert "from size 2 to 20" in ensemble("compare", double).stdout
    pairs = answer("compare", double, results["renamed"], "--range", "3:9")
    assert [(p["task"], p["second_task"], p["s_min"], p["s_max"]) for p in pairs] == [
        ("lorenz", "other", 3, 9),
        ("rossler", "other", 3, 9),
    ]


def test_compare_sets_the_points_of_a_sweep_against_each_other(results):
    sweep = shutil.copy(results["sweep"], "a@1:b.h5")
    (pair,) = answer("compare", sweep)
    assert (pair["first_point"], pair["second_point"]) == (0, 1)
    assert_distances(pair, *(shares(sweep, f"points/{k}/tasks/lorenz") for k in (0, 1)))
    assert answer("compare", f"{sweep}@0", f"{sweep}@1:lorenz") == [pair]
    for wrong, cause in {"@2": "no point 2", "@x": "number of a", "@0:y": "no task 'y'"}.items():
        assert cause in ensemble("compare", f"{sweep}@0", sweep + wrong, status=2).stderr


def test_a_sweep_over_nodes_stores_its_scaling(results):
    s = np.arange(200.0)
    points = [shares(results["sweep"], f"points/{point}/tasks/lorenz") for point in (0, 1)]
    cutoffs = [p @ s**3 / (p @ s**2) for p in points]
    with h5py.File(results["sweep"]) as file:
        scaling = file["scaling/lorenz"]
        assert list(scaling["nodes"]) == [60, 120]
        assert scaling["cutoff"][:] == approx(cutoffs)
        assert scaling["cutoff_exponent"].attrs["value"] == approx(np.log2(cutoffs[1] / cutoffs[0]))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fit single --task chua", "no task 'chua'"),
        ("fit single --task switch", "no task 'switch'"),
        ("fit single --range 500:900", "no cluster on [500, 900]"),
        ("fit single --columns 1", "--columns is for a table"),
        ("fit sweep", "--point"),
        ("compare single", "no two tasks or points"),
        ("compare single sweep", "--point"),
        ("compare single absent.h5", "absent.h5"),
    ],
)
def test_a_wrong_request_names_its_cause(results, words, cause):
    done = ensemble(*(results.get(word, word) for word in words.split()), status=2)
    assert cause in done.stderr
    assert not done.stdout


def test_a_damaged_histogram_is_refused(results):
    shutil.copy(results["single"], "damaged.h5")
    with h5py.File("damaged.h5", "r+") as file:
        file["tasks/lorenz/replica_histograms"][0, 1] = -5
    assert "negative count" in ensemble("fit", "damaged.h5", status=2).stderr
