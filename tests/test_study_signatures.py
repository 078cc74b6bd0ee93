"""The Lyapunov spectrum and the signatures of criticality, as a study measures them."""

import csv
import io
import json

import h5py
import numpy as np
import pytest
from programs import ensemble
from scipy import stats
from studies import assert_same, contents, read, study
from test_science import Exported, features

MEASURES = ("avalanches", "branching_ratio", "coarse_graining", "participation_ratio")
ALL = {f"diagnostics__{name}": True for name in MEASURES}
FEW = {"ensemble__replicas": 3, "ensemble__accept": "all"}


def shown(path="out.h5", *words):
    return json.loads(ensemble("show", path, "--json", *words).stdout)["tasks"]["lorenz"]


def spectrum_by_qr(net, count, steps):
    state, growth = net.state, []
    frame = np.random.default_rng(1).normal(size=(len(state), count))
    for _ in range(steps):
        feedback = net.w_out * np.where(np.arange(len(state)) % 2, 2 * state, 1)
        slope = 1 - np.tanh(net.matrix @ state + net.w_in @ net.w_out @ features(state)) ** 2
        image = net.matrix @ frame + net.w_in @ (feedback @ frame)
        frame, upper = np.linalg.qr((1 - net.leak) * frame + net.leak * slope[:, None] * image)
        state = net.step(state, net.w_out @ features(state))
        growth.append(np.log(np.abs(np.diag(upper))))
    return np.mean(growth[100:], axis=0) / 0.05


def test_the_spectrum_is_lorenz_s_and_that_of_numpy_s_qr():
    changes = {"task.param.rho": 28, "reservoir.nodes": 200, "validation.steps": 6000}
    changes |= {"reservoir.leak": 1, "reservoir.spectral_radius": 0.4}
    done = study(diagnostics__spectrum=4, diagnostics__exponents=True, **changes)
    task, replicas = shown(), read("out.h5", "replicas/attempt")
    spectra = read("out.h5", "tasks/lorenz/lyapunov_spectrum")
    assert spectra.shape == (len(task["valid_time"]), 4)
    assert np.array_equal(spectra[:, 0], read("out.h5", "tasks/lorenz/closed_loop_exponent"))
    spectra = spectra[replicas]
    np.testing.assert_allclose(spectra.mean(axis=0)[:2], [0.906, 0], atol=0.03)
    expected = spectrum_by_qr(Exported("out.h5"), 4, 6100)
    np.testing.assert_allclose(spectra[0], expected, atol=0.05, rtol=0.03)

    dimensions = 2 + spectra[:, :2].sum(axis=1) / -spectra[:, 2]
    np.testing.assert_allclose(np.take(task["kaplan_yorke_dimension"], replicas), dimensions)
    interval = stats.t.interval(0.95, 5, dimensions.mean(), stats.sem(dimensions))
    mean = task["kaplan_yorke_dimension_mean"]
    assert mean["value"] == pytest.approx(2.062, abs=0.01)
    assert [mean["ci_low"], mean["ci_high"]] == pytest.approx(interval, abs=1e-4)
    assert read("out.h5", "tasks/lorenz/kaplan_yorke_dimension_mean").tolist() == [[*mean.values()]]
    assert "{value:.3f} [{ci_low:.3f}, {ci_high:.3f}]".format(**mean) in done.stdout


def test_a_network_without_memory_has_exponents_through_its_feedback():
    changes = {"task.param.rho": 28, "reservoir.leak": 1, "reservoir.spectral_radius": 0}
    study(diagnostics__spectrum=3, **changes)
    means = read("out.h5", "tasks/lorenz/lyapunov_spectrum_mean")[:, 0]
    np.testing.assert_allclose(means, [0.906, 0, -14.57], atol=0.05, rtol=0.05)


def test_too_few_exponents_give_no_dimension_and_too_many_are_refused():
    assert "raise diagnostics.spectrum" in study(diagnostics__spectrum=1).stdout
    assert shown()["kaplan_yorke_dimension_mean"] is None
    assert "more than reservoir.nodes" in study(diagnostics__spectrum=121, status=2).stderr


def test_a_replica_has_the_figures_that_analyse_and_numpy_find_in_its_states():
    window = {"task__window": 5000, "task__window_start": 1100, "validation__steps": 6000}
    chosen = {"diagnostics__steps": 5000, "diagnostics__units": 40}
    study(**ALL | window | chosen, ensemble__replicas=1, diagnostics__event_threshold=1.5)
    states = read("out.h5", "tasks/lorenz/example/states")[:, ::3].astype(float)
    np.save("states.npy", states)
    theirs = json.loads(
        ensemble("analyse", "states.npy", "--json", "--event-threshold", 1.5).stdout
    )
    ours = shown()
    assert theirs.keys() - ours.keys() == {"recording"}
    for name in ("branching_ratio", "one_step_slope", "participation_ratio"):
        assert ours[name]["value"] == pytest.approx(theirs[name]["value"], rel=1e-3)
    for group, name in [("avalanches", "size_exponent"), ("coarse_graining", "variance_exponent")]:
        assert ours[group][name]["value"] == pytest.approx(theirs[group][name]["value"], rel=1e-3)
    assert ours["avalanches"]["size_range"] == pytest.approx(theirs["avalanches"]["size_range"])

    modes = np.linalg.eigvalsh(np.cov(states.T))
    ratio = modes.sum() ** 2 / (modes**2).sum()
    assert ours["participation_ratio"]["value"] == pytest.approx(ratio, rel=1e-4)
    assert ours["shifted"]["participation_ratio"]["value"] > 3 * ratio
    above = stats.zscore(states) > 1.5
    active = np.r_[False, (above[1:] & ~above[:-1]).any(axis=1)]
    assert ours["avalanches"]["count"] == (active[:-1] & ~active[1:]).sum()


def test_intervals_are_over_replicas():
    ratios = []
    for count in (1, 2, 3, 4):
        study(diagnostics__participation_ratio=True, **FEW | {"ensemble__replicas": count})
        figure = shown()["participation_ratio"]
        ratios.append(count * figure["value"] - sum(ratios))
    mean = np.mean(ratios)
    low, high = np.exp(stats.t.interval(0.95, 3, np.log(mean), stats.sem(ratios) / mean))
    # One end also allows for the length of the closed loop.
    assert min(abs(figure["ci_low"] - low), abs(figure["ci_high"] - high)) < 1e-3 * (high - low)


def test_they_are_switched_on_and_off_without_training_or_leftovers():
    study(output="plain.h5", **FEW | ALL)
    study(**FEW)
    without = contents("out.h5", "tasks")
    readouts = read("out.h5", "networks/W_out")
    # Training with another BLAS kernel would change the readouts' last bits.
    study(env={"OPENBLAS_CORETYPE": "Nehalem"}, diagnostics__avalanches=True, **FEW)
    assert np.array_equal(read("out.h5", "networks/W_out"), readouts)
    study(**FEW | ALL)
    assert shown()["avalanches"] == shown("plain.h5")["avalanches"]
    with h5py.File("out.h5", "r+") as file:
        file["tasks/lorenz/avalanches"].attrs["seen"] = 1
    study(**FEW)
    assert contents("out.h5", "tasks").keys() == without.keys()
    assert list(contents("out.h5", "former")) == ["tasks/lorenz/avalanches@seen"]


def test_a_sweep_has_the_figures_of_plain_runs_in_its_table():
    axes = {
        "sweep.diagnostics.event_threshold": "1, 2",
        "sweep.diagnostics.sizes": "auto, 1:10",
        "sweep.task.threshold": "0.9, 0.98",
    }
    assert "branching_ratio" in study(output="sweep.h5", **FEW | ALL | axes).stdout
    study(diagnostics__sizes="1:10", **FEW | ALL)
    assert_same(contents("sweep.h5", "points/7/tasks"), contents("out.h5", "tasks"), ["lorenz/ex"])
    table = list(csv.DictReader(io.StringIO(ensemble("show", "sweep.h5", "--csv").stdout)))
    figure = shown()["avalanches"]["size_exponent"]
    assert float(table[7]["size_exponent_ci_low"]) == pytest.approx(figure["ci_low"])
    assert len({row["size_exponent"] for row in table}) == 4


def test_a_group_measures_the_same():
    study(output="alone.h5", diagnostics__spectrum=3, **FEW | ALL)
    study(ranks=2, parallel__ranks_per_replica=2, diagnostics__spectrum=3, **FEW | ALL)
    alone, group = shown("alone.h5"), shown()
    for name in ("driven", "unlinked"):
        assert group[f"{name}_histogram"] == alone[f"{name}_histogram"]
    # Their readouts differ by rounding, so the closed loops take other paths on one attractor.
    for name in ("participation_ratio", "kaplan_yorke_dimension_mean"):
        assert group[name]["value"] == pytest.approx(alone[name]["value"], rel=0.1)


def test_a_closed_loop_at_rest_gets_words_and_no_nan():
    done = study(training__ridge=1e9, reservoir__spectral_radius=0.1, **FEW | ALL)
    assert "Too few avalanches" in done.stdout and "nan" not in done.stdout.split()
    assert all(shown()[name] is None for name in MEASURES)
