"""`rc_ensemble forecast`, against NumPy on the stored weights."""

import io
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ensemble

SMALL = """
[ensemble]
replicas = 5
accept = all
[reservoir]
nodes = 120
weights = float64
bias = 0.2
[fit]
resamples = 0
"""


def study(folder, name, text):
    (folder / f"{name}.ini").write_text(SMALL + text)
    ensemble(folder / f"{name}.ini", "-o", folder / f"{name}.h5", "--quiet")
    return folder / f"{name}.h5"


def forecast(*arguments):
    done = ensemble("forecast", *arguments)
    table = np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True, ndmin=1)
    return table, done.stderr


def stack(table, names, suffix=""):
    return np.column_stack([table[name + suffix] for name in names])


class Network:
    """One stored network in the signal's own units, as docs/result-file.md describes it."""

    def __init__(self, path, task, k):
        with h5py.File(path) as file:
            networks, group = file["networks"], file["tasks"][task]
            heights = networks["gain"][k] * networks["heights"][k]
            nodes = heights.shape[1]
            self.matrix, i = np.zeros((nodes, nodes)), np.arange(nodes)
            for c, row in enumerate(heights):
                self.matrix[i, (i - c) % nodes] = self.matrix[(i - c) % nodes, i] = row
            self.w_in, self.w_out = networks["W_in"][k], networks["W_out"][k]
            self.bias = group.attrs["label"] * networks["W_b"][k]
            self.leak, self.shift = networks.attrs["leak"], group.attrs["shift"]
            self.state, self.scale, self.offset = (
                group[name][k] for name in ("state", "scale", "offset")
            )

    def output(self):
        features = self.state.copy()
        features[1::2] **= 2
        return (self.w_out @ features - self.shift) * self.scale + self.offset

    def feed(self, raw):
        u = (raw - self.offset) / self.scale + self.shift
        drive = np.tanh(self.matrix @ self.state + self.w_in @ u + self.bias)
        self.state = (1 - self.leak) * self.state + self.leak * drive

    def predict(self, rows=(), steps=0):
        outputs = []
        for row in [*rows, *[None] * steps]:
            outputs.append(self.output())
            self.feed(outputs[-1] if row is None else row)
        return np.array(outputs)


@pytest.fixture(scope="module")
def two_tasks(tmp_path_factory):
    return study(
        tmp_path_factory.mktemp("two"),
        "two",
        """
[training]
steps = 1500
noise = 1e-3
[validation]
steps = 1200
[task.rossler]
system = rossler
shift = 0.5
label = 0.1
[task.lorenz]
system = lorenz
shift = -0.5
label = 0.2
scaling = standard
""",
    )


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """A result, its series, and the series' file."""
    folder = tmp_path_factory.mktemp("measured")
    t = np.arange(1500)
    series = np.column_stack([900 + 40 * np.sin(0.3 * t) * np.cos(0.07 * t), np.sin(0.21 * t) / 50])
    series += np.random.default_rng(1).normal(size=series.shape) * [0.5, 2e-4]
    path = folder / "gauge.csv"
    np.savetxt(path, np.c_[t, series], delimiter=",", header="day,level,flow", comments="")
    task = "[task.gauge]\nfile = gauge.csv\ncolumns = level, flow\nrows = 11:1010\n"
    return study(folder, "gauge", task + "scaling = standard\n"), series, path


GAUGE = ["level", "flow"]


def close(actual, expected, tolerance=1e-6):
    assert actual.shape == expected.shape
    assert np.all(np.abs(actual - expected) <= tolerance * expected.std(axis=0))


@pytest.mark.parametrize("task", ["rossler", "lorenz"])
def test_a_reloaded_network_repeats_its_closed_loop(two_tasks, task):
    table, _ = forecast(two_tasks, "--replica", 0, "--task", task, "--steps", 50)
    assert table.dtype.names == ("step", "x", "y", "z")
    assert list(table["step"]) == list(range(1, 51))
    with h5py.File(two_tasks) as file:
        close(stack(table, "xyz"), file[f"tasks/{task}/example/forecast"][:50], 1e-12)
    table, _ = forecast(two_tasks, "--replica", 3, "--task", task, "--steps", 50)
    close(stack(table, "xyz"), Network(two_tasks, task, 3).predict(steps=50))


def test_replicas_of_different_orbits_forecast_the_same_one(tmp_path):
    result = study(tmp_path, "own", "[validation]\nsteps = 1200\n[task.a]\nsystem = lorenz\n")
    table, notes = forecast(result, "--steps", 10)
    assert "replica 0" in notes
    with h5py.File(result) as file:
        truth = file["tasks/a/example/truth"][:]
    for edge in ("_low", "_high"):
        assert np.abs(stack(table, "xyz", edge) - truth[:10]).max() < 0.05 * truth.std()


def test_the_band_holds_the_networks_quantiles(measured):
    result = measured[0]
    table, notes = forecast(result, "--steps", 40, "--band", 60)
    assert "row 761 " in notes
    each = [Network(result, "gauge", k).predict(steps=40) for k in range(5)]
    for suffix, percent in (("_low", 20), ("", 50), ("_high", 80)):
        close(stack(table, GAUGE, suffix), np.percentile(each, percent, axis=0))


def test_each_row_is_predicted_from_those_before_it(measured):
    result, series, path = measured
    table, notes = forecast(result, "--input", path, "--rows", "1101:1400", "--steps", 5)
    each = np.array(
        [Network(result, "gauge", k).predict(series[600:1400], 5)[500:] for k in range(5)]
    )
    truth, median = series[1100:1400], np.median(each, axis=0)
    assert list(table["row"]) == list(range(1101, 1406))
    close(stack(table, GAUGE), median)
    close(stack(table, GAUGE, "_observed")[:300], truth, 1e-12)
    assert np.isnan(table["flow_observed"][300:]).all()

    def error(predicted):
        return np.sqrt(np.mean((predicted[:300] - truth) ** 2 / truth.var(axis=0)))

    replica, joint = re.search(r"replica (\S+) .*ensemble of 5 (\S+)", notes).groups()
    assert float(replica) == pytest.approx(np.median([error(one) for one in each]), rel=1e-3)
    assert float(joint) == pytest.approx(error(median), rel=1e-3)
    assert error(median) < 0.5 * error(series[1099:])


@pytest.mark.parametrize("kind", ["same", "grown", "cut", "rounded", "revised"])
def test_the_error_is_of_held_out_rows(measured, kind):
    """Rows 11 to 760 were the training's inputs, and row 761 its last target."""
    result, series, _ = measured
    cut = 300 if kind == "cut" else 0
    record = np.r_[series, series[::-7]] if kind == "grown" else series[cut:].copy()
    if kind == "revised":
        record[[400, 405]] *= 1.01
    digits = "%.6g" if kind == "rounded" else "%.17g"
    np.savetxt("record.txt", record, fmt=digits, header="level flow", comments="")
    table, notes = forecast(result, "--replica", 2, "--input", "record.txt")
    assert f"Rows 101 to {761 - cut} were trained on" in notes
    held_out = table[table["row"] > 761 - cut]
    truth = stack(held_out, GAUGE, "_observed")
    error = np.sqrt(np.mean((stack(held_out, GAUGE) - truth) ** 2 / truth.var(axis=0)))
    printed = re.search(f"on rows {762 - cut} to {len(record)}: (.*)", notes)[1]
    assert float(printed) == pytest.approx(error, rel=1e-3)


def test_training_rows_alone_give_no_error(measured):
    _, notes = forecast(measured[0], "--input", measured[2], "--rows", "200:761")
    assert "none is held out" in notes
    assert "RMSE" not in notes


def test_periods_and_dry_spells_are_not_taken_for_training_rows(tmp_path):
    np.savetxt("wave.txt", np.tile(np.sin(np.arange(25) / 4), 24))
    wave = study(tmp_path, "wave", "[task.a]\nfile = wave.txt\n")
    assert "on rows 452 to 600:" in forecast(wave, "--input", "wave.txt")[1]
    rain = np.random.default_rng(1).poisson(0.2, (2, 3000))
    np.savetxt("rain.txt", rain[0])
    np.savetxt("other.txt", rain[1])
    result = study(tmp_path, "rain", "[task.a]\nfile = rain.txt\n")
    assert "on rows 101 to 3000:" in forecast(result, "--input", "other.txt")[1]


def test_a_separate_file_is_washed_out_or_continues_the_series(measured):
    result, series, path = measured
    whole, _ = forecast(result, "--replica", 1, "--input", path, "--rows", "1011:")
    np.savetxt("later.txt", series[1010:, ::-1], header="flow level", comments="")
    continued, _ = forecast(result, "--replica", 1, "--input", "later.txt", "--continues")
    assert continued["row"][0] == 1
    close(stack(continued, GAUGE), stack(whole, GAUGE), 1e-12)
    fresh, notes = forecast(result, "--replica", 1, "--input", "later.txt")
    assert fresh["row"][0] == 101
    assert "wash out" in notes
    close(stack(fresh, GAUGE), stack(whole, GAUGE)[100:], 1e-2)


def test_an_input_may_continue_an_orbit_under_the_components_names(two_tasks):
    with h5py.File(two_tasks) as file:
        truth = file["tasks/lorenz/example/truth"][:60]
    np.savetxt("truth.txt", np.c_[truth[:, ::-1], truth[:, 0]], header="z y x other", comments="")
    table, _ = forecast(
        two_tasks, "--task", "lorenz", "--replica", 0, "--input", "truth.txt", "--continues"
    )
    close(stack(table, "xyz"), Network(two_tasks, "lorenz", 0).predict(truth))


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    Path("odd.csv").write_text("=SUM(A1)\n" + "".join(f"{np.sin(t)}\n" for t in range(400)))
    result = study(tmp_path, "odd", "[task.a]\nfile = odd.csv\n")
    headings = ensemble("forecast", result, "--steps", 1).stdout.splitlines()[0].split(",")
    assert len(headings) == 4
    assert all("SUM(A1)" in name and name.strip('"')[0] != "=" for name in headings[1:])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--replica", "5"], "--replica"),
        (["--task", "other"], "'gauge'"),
        (["--rows", "1:5"], "needs --input"),
        (["--steps", "100000000"], "fewer rows"),
        (["--input", "FILE", "--rows", "5"], "FIRST:LAST"),
        (["--input", "FILE", "--rows", "1400:1501"], "1500 rows"),
        (["--input", "FILE", "--rows", "1:100"], "--continues"),
        (["--input", "FILE", "--columns", "flow"], "take 2"),
    ],
)
def test_bad_requests_are_refused(measured, options, words):
    result, _, path = measured
    done = ensemble("forecast", result, *(path if o == "FILE" else o for o in options), status=2)
    assert words in done.stderr
    assert not done.stdout


def test_a_point_of_a_sweep_forecasts_its_own_system(tmp_path):
    task = "[validation]\nsteps = 1200\n[task.a]\nsystem = lorenz\n"
    result = study(tmp_path, "swept", task + "[sweep]\ntask.a.param.rho = 28, 45\n")
    assert "--point" in ensemble("forecast", result, status=2).stderr
    table, _ = forecast(result, "--point", 1, "--steps", 50)
    with h5py.File(result) as file:
        close(stack(table, "xyz"), file["points/1/tasks/a/example/forecast"][:50], 1e-12)
