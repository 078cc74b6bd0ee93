import csv
import io
import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ensemble
from studies import assert_same, attributes, computed, contents, read, study, with_sections

# What only a root has, and the swept values, which only a point has.
UNSHARED = ("config", "resume", "fingerprints", "@format_version", "@reservoir.", "@task.")


def sweep(lines, **options):
    return study(with_sections("lorenz", "[sweep]\n" + "\n".join(lines)), **options)


def test_each_point_equals_its_separate_run():
    sweep(["reservoir.leak = 0.7, 0.85", "task.threshold = 0.9, 0.98"], ranks=3)
    for point, (leak, threshold) in enumerate([(0.7, 0.9), (0.7, 0.98), (0.85, 0.9), (0.85, 0.98)]):
        study(output=f"{point}.h5", reservoir__leak=leak, task__threshold=threshold)
        assert_same(contents("out.h5", f"points/{point}"), f"{point}.h5", ignore=UNSHARED)
        assert attributes("out.h5", f"points/{point}")["reservoir.leak"] == leak


def test_statistics_share_one_training():
    axes = ["task.window = 50, 150", "task.window_start = 0, 900", "task.rule = leader, components"]
    assert computed(sweep(axes, ensemble__accept="all")) == 6
    last = {"task__window_start": 900, "task__rule": "components", "ensemble__accept": "all"}
    study(output="last.h5", **last)
    assert_same(contents("out.h5", "points/7"), "last.h5", ignore=UNSHARED)


def test_a_sweep_grows_but_does_not_shrink():
    sweep(["reservoir.leak = 0.7, 0.8"], ensemble__accept="all")
    assert computed(sweep(["reservoir.leak = 0.6, 0.7, 0.8"], ensemble__accept="all")) == 6
    refused = sweep(["reservoir.leak = 0.6, 0.7"], ensemble__accept="all", status=2)
    assert "reservoir.leak" in refused.stderr


def test_a_sweep_of_statistics_does_not_shrink():
    sweep(["task.threshold = 0.9, 0.98"])
    assert "from 2 points to 1" in study(status=2).stderr


def test_a_point_that_could_not_run_can_be_corrected():
    sweep(["task.dt = 0.05, 1"], ensemble__accept="all")
    assert computed(sweep(["task.dt = 0.05, 0.04"], ensemble__accept="all")) == 6


def test_the_window_of_a_measured_series_does_not_change_its_verdicts():
    np.savetxt("series.txt", np.sin(0.3 * np.arange(900)) + np.sin(0.71 * np.arange(900)))
    Path("own.ini").write_text("[reservoir]\nnodes = 50\n[task.own]\nfile = series.txt\n")
    words = ["own.ini", "--set", "ensemble.replicas=2", "--set", "ensemble.accept=all"]
    ensemble(*words)
    deviation = read("own.h5", "tasks/own/deviation")
    ensemble(*words, "--set", "task.window=80")
    assert np.array_equal(read("own.h5", "tasks/own/deviation"), deviation)
    assert "validation.steps" in ensemble(*words, "--set", "task.window=400", status=2).stderr


def test_failing_points_stop_nothing():
    axes = ["task.param.rho = 5, 35", "reservoir.spectral_radius = 1, 5"]
    done = sweep(axes, ranks=2, ensemble__give_up_after=4, reservoir__symmetric=False)
    assert "1 of 4 points are complete" in done.stdout
    rows = list(csv.DictReader(io.StringIO(ensemble("show", "out.h5", "--csv").stdout)))
    assert "fixed point" in rows[0]["status"]
    assert [row["status"] for row in rows[2:]] == ["complete", "incomplete"]
    points = json.loads(ensemble("show", "out.h5", "--json").stdout)["points"]
    assert float(rows[2]["gamma"]) == pytest.approx(
        points[2]["tasks"]["lorenz"]["fit"]["ml"]["gamma"]
    )
    assert "does not synchronise" in points[3]["diagnosis"]
    assert "does not synchronise" in ensemble("show", "out.h5", "--point", 3).stdout
    assert attributes("out.h5", "/")["complete"] == 0


def test_a_sweep_over_nodes_is_scaled():
    path = with_sections("rossler", "[sweep]\nreservoir.nodes = 60, 120, 240\n")
    done = ensemble(path, "--set", "ensemble.replicas=4", "--set", "ensemble.accept=all", "--quiet")
    assert "Finite-size scaling of rossler" in done.stdout
    assert done.stderr == ""
    with h5py.File("study.h5") as file:
        assert "rossler" in file["scaling"]
        assert file["points/2/networks/heights"].shape == (1, 121, 240)
