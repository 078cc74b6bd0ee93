"""The program's results against NumPy and SciPy, which share no code with it."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ROOT, ensemble
from scipy.integrate import solve_ivp
from scipy.sparse.csgraph import connected_components
from studies import assert_same, attributes, read, study


def lorenz(_, u):
    x, y, z = u
    return [10 * (y - x), 35 * x - y - x * z, x * y - 8 * z / 3]


def features(states):
    squared = states.copy()
    squared[..., 1::2] **= 2
    return squared


class Exported:
    def __init__(self, result, replica=0):
        ensemble("export", result, "--replica", replica, "-o", "net.h5", "--force")
        with h5py.File("net.h5") as net:
            self.matrix, self.w_in, self.w_b, self.w_out, self.state = (
                net[name][()] for name in ("A", "W_in", "W_b", "W_out", "state")
            )
            self.leak = net.attrs["leak"]

    def step(self, state, u, label=0):
        drive = self.matrix @ state + self.w_in @ u + label * self.w_b
        return (1 - self.leak) * state + self.leak * np.tanh(drive)

    def closed_loop(self, state, steps, label=0):
        outputs, states = [], []
        for _ in range(steps):
            outputs.append(self.w_out @ features(state))
            state = self.step(state, outputs[-1], label)
            states.append(state)
        return np.array(outputs), np.array(states)


def cluster_labels(states, threshold, rule="leader", absolute=False):
    correlation = np.corrcoef(states.T)
    linked = (np.abs(correlation) if absolute else correlation) > threshold
    if rule == "components":
        component = connected_components(linked)[1]
        return np.array([np.flatnonzero(component == own)[0] for own in component])
    labels = np.full(len(linked), -1)
    for node in range(len(linked)):
        if labels[node] < 0:
            labels[linked[node] & (labels < 0)] = node
    return labels


def size_histogram(labels):
    return np.bincount(np.unique(labels, return_counts=True)[1], minlength=len(labels) + 1)


@pytest.mark.parametrize(
    ("nodes", "steps", "weights", "symmetric"),
    [(101, 1500, "int8", True), (90, 1500, "float64", False), (250, 300, "int8", False)],
)
def test_training_is_ridge_regression_on_the_next_sample(nodes, steps, weights, symmetric):
    times = np.arange(4000) * 0.05
    series = solve_ivp(lorenz, (0, times[-1]), [-6, -4, 33], t_eval=times, rtol=1e-5).y.T
    np.savetxt("series.txt", series)
    Path("own.ini").write_text(
        "[task.own]\nfile = series.txt\nscaling = peak\nlabel = 0.3\nshift = 0.2\n"
    )
    study(
        Path("own.ini"),
        ensemble__replicas=2,
        ensemble__accept="all",
        reservoir__nodes=nodes,
        reservoir__weights=weights,
        reservoir__symmetric=symmetric,
        reservoir__spectral_radius=0.5,
        training__steps=steps,
        training__ridge=1e-4,
        training__noise=0,
        task__window=steps - 100,
        task__window_start=0,
    )
    net = Exported("out.h5", replica=1)
    scale = read("out.h5", "tasks/own/scale")[1]
    np.testing.assert_allclose(scale, np.abs(series[:steps]).max(axis=0), rtol=0.02)
    u = series / scale + 0.2
    state, states = np.zeros(nodes), []  # the washout forgets the start
    for sample in u[:steps]:
        state = net.step(state, sample, label=0.3)
        states.append(state)
    states = np.array(states[100:])
    x, y = features(states), u[101 : steps + 1]
    w_out = np.linalg.solve(x.T @ x + 1e-4 * np.eye(nodes), x.T @ y).T

    np.testing.assert_allclose(net.state, state, atol=1e-6)
    np.testing.assert_allclose(x @ net.w_out.T, x @ w_out.T, atol=1e-5)
    assert np.abs(np.linalg.eigvals(net.matrix)).max() == pytest.approx(0.5, rel=1e-4)
    assert np.array_equal(net.matrix, net.matrix.T) == symmetric
    # A window as long as the training pass leaves the control only one place.
    control = read("out.h5", "tasks/own/driven/replica_histograms")[1]
    assert np.array_equal(control, size_histogram(cluster_labels(states, 0.98)))


@pytest.mark.parametrize(
    ("rule", "correlation"),
    [("leader", "signed"), ("leader", "absolute"), ("components", "signed")],
)
def test_closed_loop_and_its_clusters(rule, correlation):
    study(task__rule=rule, task__correlation=correlation, task__window_start=5, task__window=60)
    net = Exported("out.h5")
    outputs, states = net.closed_loop(net.state, 65)
    with h5py.File("out.h5") as file:
        task = file["tasks/lorenz"]
        np.testing.assert_allclose(
            task["example/forecast"][:65] / task["scale"][0], outputs, atol=2e-3
        )
        np.testing.assert_allclose(task["example/states"], states[5:], atol=2e-3)
        stored = task["example/states"][()].astype(float)
        labels = cluster_labels(stored, 0.98, rule, correlation == "absolute")
        assert np.array_equal(task["example/labels"], labels)
        assert np.array_equal(task["replica_histograms"][0], size_histogram(labels))
        histogram = task["replica_histograms"][()].sum(axis=0)
        assert np.array_equal(task["histogram"], histogram)
        np.testing.assert_allclose(task["p"], histogram / histogram.sum())
        assert 0 < file["networks/dde_error"][()].max() < 1e-6


def test_truth_valid_time_and_verdicts():
    study(ensemble__replicas=8, validation__min_valid_time=6.5)
    with h5py.File("out.h5") as file:
        task = file["tasks/lorenz"]
        truth, forecast = task["example/truth"][()], task["example/forecast"][()]
        following = solve_ivp(lorenz, (0, 0.05), truth[0], rtol=1e-10).y[:, -1]
        np.testing.assert_allclose(truth[1], following, atol=0.05)
        scale = task["scale"][0]
        error = np.linalg.norm((forecast - truth) / scale, axis=1)
        steps = np.argmax(error > 0.4 * np.sqrt((truth / scale).var(axis=0).sum()))
        lyapunov_steps = 1 / (0.05 * task.attrs["lyapunov"])
        first = file["replicas/attempt"][0]
        assert task["valid_time"][first] * lyapunov_steps == pytest.approx(steps, abs=1.01)

        proficient = np.abs(task["deviation"][()] - task["d0"][()]) < 0.1
        proficient &= task["valid_time"][()] >= 6.5
        assert not proficient.all() and proficient[-1]
        assert np.array_equal(file["attempts/accepted"], proficient)
        assert np.array_equal(file["attempts/reason"][()] == 0, proficient)
        assert np.array_equal(file["replicas/attempt"], np.flatnonzero(proficient))
        median = np.median(task["valid_time"][()][proficient])
        assert task.attrs["median_valid_time"] == pytest.approx(median)


def test_density_is_the_share_of_links():
    study(reservoir__nodes=300, ensemble__replicas=1)
    matrix = Exported("out.h5").matrix
    assert np.mean(matrix != 0) == pytest.approx(0.4, abs=4 * np.sqrt(0.24 / 45150))
    assert read("out.h5", "networks/links")[0] == np.count_nonzero(matrix)


@pytest.mark.parametrize("dt", [0.01, 0.05])
def test_lyapunov_exponent_is_for_a_unit_of_time(dt):
    study(ensemble__replicas=1, ensemble__accept="all", task__dt=dt, task__param__rho=28)
    assert attributes("out.h5", "tasks/lorenz")["lyapunov"] == pytest.approx(0.906, rel=0.05)


def test_exponents_of_the_reservoir():
    study(reservoir__nodes=200, validation__steps=4000, diagnostics__exponents=True)
    task = attributes("out.h5", "tasks/lorenz")
    assert task["median_closed_loop_exponent"] == pytest.approx(task["lyapunov"], rel=0.1)

    net = Exported("out.h5")
    u = read("out.h5", "tasks/lorenz/example/truth") / read("out.h5", "tasks/lorenz/scale")[0]
    state, gap, growth = net.state, np.ones(200), []
    for sample in u[:1500]:
        nearby = net.step(state + 1e-7 * gap / np.linalg.norm(gap), sample)
        state = net.step(state, sample)
        gap = nearby - state
        growth.append(np.log(np.linalg.norm(gap) / 1e-7) / 0.05)
    first = read("out.h5", "replicas/attempt")[0]
    stored = read("out.h5", "tasks/lorenz/conditional_exponent")[first]
    assert stored == pytest.approx(np.mean(growth[100:]), rel=0.05)


def test_spectra():
    study(ensemble__replicas=1, diagnostics__spectra=True, task__window=100)
    states = read("out.h5", "tasks/lorenz/example/states").astype(float)
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(states.T))[::-1][:100]
    np.testing.assert_allclose(read("out.h5", "tasks/lorenz/eigenvalues"), eigenvalues, atol=1e-4)
    power = np.abs(np.fft.rfft(states.mean(axis=1) - states.mean())) ** 2
    stored = read("out.h5", "tasks/lorenz/power_spectrum")
    np.testing.assert_allclose(
        stored[1:-1] / stored[1:-1].sum(), power[1:-1] / power[1:-1].sum(), atol=1e-5
    )


def test_control_changes_nothing_else():
    study(output="with.h5")
    study(output="without.h5", diagnostics__control=False)
    groups = ("driven", "unlinked", "surrogate", "fit")
    ignored = ("config", "resume", *(f"tasks/lorenz/{name}" for name in groups))
    assert_same("with.h5", "without.h5", ignore=ignored)


def test_recalls_leave_no_trace_in_one_another():
    """The switch runs between the two tasks' recalls, and each is run twice, for the example."""
    changes = {"ensemble__accept": "all", "ensemble__replicas": 2, "task__window_start": 0}
    study("multi2", "plain.h5", **changes)
    study("multi2", "switched.h5", switch__from="rossler", switch__to="lorenz", **changes)
    assert_same("plain.h5", "switched.h5", ignore=("config", "resume", "fingerprints", "switch"))
    assert read("switched.h5", "switch/histogram") @ np.arange(121) == 2 * 120

    net = Exported("switched.h5")
    for name, shift, label in [("rossler", 0.5, 0.1), ("lorenz", -0.5, 0.2), ("rossler", 0.5, 0.1)]:
        with h5py.File("switched.h5") as file:
            task = file["tasks"][name]
            outputs, _ = net.closed_loop(task["state"][0], 20, label)
            expected = task["example/forecast"][:20] / task["scale"][0] + shift
            np.testing.assert_allclose(outputs, expected, atol=2e-3)
            labels = task["example/labels"][()]
            assert np.array_equal(task["replica_histograms"][0], size_histogram(labels))


@pytest.mark.parametrize(
    ("nodes", "density", "symmetric", "weights"),
    [
        (120, 0.4, True, "int8"),
        (121, 0.9, True, "float64"),
        (77, 0.4, False, "int8"),
        (200, 0.02, True, "int8"),
        (90, 0.1, False, "float64"),
    ],
)
def test_the_documented_example_loads_and_steps_a_network(nodes, density, symmetric, weights):
    study(
        output="lorenz.h5",
        ensemble__accept="all",
        reservoir__nodes=nodes,
        reservoir__density=density,
        reservoir__symmetric=symmetric,
        reservoir__weights=weights,
    )
    page = (ROOT / "docs" / "result-file.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    assert np.array_equal(names["A"], Exported("lorenz.h5").matrix)
    expected = read("lorenz.h5", "tasks/lorenz/example/forecast")[:20]
    np.testing.assert_allclose(names["forecast"], expected, atol=0.02)
    with h5py.File("lorenz.h5") as file:
        assert ("heights" in file["networks"]) == (density > 0.1)
        assert file["networks/dde_error"][()].max() < 1e-6
        last = names["matrix"](file["networks"], 5)
    assert np.array_equal(last, Exported("lorenz.h5", replica=5).matrix)
