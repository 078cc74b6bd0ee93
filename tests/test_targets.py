"""Tasks with targets, and records in pieces, against NumPy's run of the stored networks."""

import csv
import io
import json
import re

import h5py
import numpy as np
import pytest
import rc_ensemble as rc
from programs import ROOT, ensemble, run
from rc_ensemble._result import stored_matrix
from rc_ensemble.plot.files import Group

WASHOUT, RIDGE = 40, 1e-3
SMALL = f"""
[ensemble]
replicas = 2
accept = all
defaults = fixed
[reservoir]
nodes = 40
weights = float64
spectral_radius = 0.8
input_scale = 0.3
bias = 1
[training]
washout = {WASHOUT}
ridge = {RIDGE}
noise = 0
[fit]
resamples = 0
[task.a]
scaling = standard
window = 50
"""


def narma(rows, seed=0):
    u, y = np.random.default_rng(seed).uniform(0, 0.5, rows), np.zeros(rows + 1)
    for t in range(9, rows):
        y[t + 1] = 0.3 * y[t] + 0.05 * y[t] * y[t - 9 : t + 1].sum() + 1.5 * u[t - 9] * u[t] + 0.1
    return np.c_[u, y[1:]]


def waves(rows, seed=0):
    rng = np.random.default_rng(seed)
    t = 0.3 * np.arange(rows) + rng.uniform(0, 100)
    return np.c_[np.sin(t) + 0.4 * np.sin(2.3 * t), np.cos(t)] + rng.normal(0, 0.02, (rows, 2))


def save(path, values, header="u,y"):
    np.savetxt(path, values, delimiter=",", header=header, comments="")
    return path


def study(folder, task, *options, base=SMALL, **how):
    (folder / "study.ini").write_text(base + task)
    return ensemble(folder / "study.ini", "--force", "-o", folder / "study.h5", *options, **how)


def nrmse(outputs, truth):
    return np.sqrt(np.mean(np.mean((outputs - truth) ** 2, axis=0) / truth.var(axis=0)))


class Network:
    def __init__(self, file):
        networks, self.task = file["networks"], next(iter(file["tasks"].values()))
        self.readout, self.feed = networks["W_out"][0], networks["W_in"][0]
        self.matrix = networks["gain"][0] * stored_matrix(Group(networks), 0, len(self.feed))
        self.bias, self.leak = self.task.attrs["label"] * networks["W_b"][0], networks.attrs["leak"]

    def states(self, rows, state=None):
        state, states = np.zeros(len(self.feed)) if state is None else state, []
        for row in (rows - self.task["offset"][0]) / self.task["scale"][0]:
            drive = self.matrix @ state + self.feed @ row + self.bias
            states.append(state := (1 - self.leak) * state + self.leak * np.tanh(drive))
        return np.array(states)

    def features(self, rows, state=None):
        states = self.states(rows, state)
        states[:, 1::2] **= 2
        return states


def retrain(file, pieces, inputs, targets):
    """Checks the readout, and gives the held-out outputs and their truth."""
    network, lead = Network(file), int(targets is None)
    prefix, wanted = ("", inputs) if lead else ("target_", targets)
    scale, offset = network.task[f"{prefix}scale"][0], network.task[f"{prefix}offset"][0]
    features, answers, steps, before = [], [], [], 0
    for piece in pieces:
        counted = np.arange(WASHOUT, len(piece) - lead)
        features.append(network.features(piece[:, inputs])[counted])
        answers.append(piece[counted + lead][:, wanted])
        steps.append(before + counted)
        before += len(piece)
    features, answers, steps = map(np.concatenate, (features, answers, steps))
    end = network.task.attrs["training_steps"]
    x, y = features[steps < end], (answers[steps < end] - offset) / scale
    readout = np.linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1]), x.T @ y).T
    # The first piece starts from a random state, of which the washout leaves a trace.
    assert x @ network.readout.T == pytest.approx(x @ readout.T, abs=1e-4)
    held_out = steps >= end - lead
    return features[held_out] @ network.readout.T * scale + offset, answers[held_out]


def linear_error(pieces, order, end):
    rows, start = [], 0
    for piece in pieces:
        for t in range(WASHOUT, len(piece)):
            rows.append([start + t, piece[t, 1], 1, *piece[t - order + 1 : t + 1, 0]])
        start += len(piece)
    rows = np.array(rows)
    early, late = rows[rows[:, 0] < end], rows[rows[:, 0] >= end]
    weights = np.linalg.lstsq(early[:, 2:], early[:, 1], rcond=None)[0]
    return nrmse(late[:, 2:] @ weights, late[:, 1])


@pytest.fixture(scope="module")
def observer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("observer")
    data = narma(1600)
    data[[500, 520, 1400], [0, 1, 1]] = np.nan
    save(folder / "data.csv", data[:, ::-1], "y,u")
    summary = study(folder, "file = data.csv\ntargets = y\n", "--set=diagnostics.exponents=true")
    (folder / "data.csv").rename(folder / "moved.csv")
    return folder, data, summary.stdout


def test_targets_are_learned_from_the_pieces_and_judged_on_held_out_rows(observer):
    folder, data, summary = observer
    pieces = [data[:500], data[521:1400], data[1401:]]
    with h5py.File(folder / "study.h5") as file:
        task = file["tasks/a"]
        assert task["pieces"][:].tolist() == [[0, 500], [521, 1400], [1401, 1600]]
        outputs, truth = retrain(file, pieces, [0], [1])
        assert task["target_error"][0] == pytest.approx(nrmse(outputs, truth), rel=1e-6)
        example = task["example/forecast"][:]
        assert example[np.isfinite(example[:, 0])] == pytest.approx(outputs, abs=1e-6)
        linear = linear_error(pieces, task.attrs["linear_order"], task.attrs["training_steps"])
        assert task.attrs["linear_target_error"] == pytest.approx(linear, rel=1e-3)
        assert "conditional_exponent" in task and "closed_loop_exponent" not in task
        loses = np.median(task["target_error"]) > linear
    assert "3 pieces of 1578 rows" in summary and "1 more, of 19 rows" in summary
    assert ("loses to the linear regression" in summary) == loses
    assert "valid time" not in summary and "deviation" not in summary


def test_clusters_are_those_of_the_driven_states(observer):
    folder, data, _ = observer
    with h5py.File(folder / "study.h5") as file:
        task, states = file["tasks/a"], Network(file).states(data[521:1400, :1])
        window = task["example/states"][:]
        first = np.abs(states - window[0]).sum(axis=1).argmin()
        assert first >= WASHOUT and window == pytest.approx(states[first : first + 50], abs=1e-6)
        counts = np.bincount(rc.cluster_sizes(states[first : first + 50]), minlength=41)
        assert task["replica_histograms"][0].tolist() == counts.tolist()


def test_a_stored_observer_runs_on_new_rows(observer):
    folder, _, _ = observer
    result, new = folder / "study.h5", narma(300, seed=5)
    with h5py.File(result) as file:
        network, task = Network(file), file["tasks/a"]
        expected = network.features(new[:, :1], task["state"][0]) @ network.readout.T
        expected = (expected * task["target_scale"][0] + task["target_offset"][0])[:, 0]
    assert rc.open(result).network(0).predict(new[:, :1]).ravel() == pytest.approx(expected)
    for path in (save(folder / "both.csv", new), save(folder / "u.csv", new[:, 0], "u")):
        done = ensemble("forecast", result, "--input", path, "--replica=0")
        rows = list(csv.DictReader(io.StringIO(done.stdout)))
        assert [float(row["y"]) for row in rows] == pytest.approx(expected[WASHOUT:])
        assert ("y_observed" in rows[0]) == (path.name == "both.csv")
        if path.name == "both.csv":
            error = nrmse(expected[WASHOUT:], new[WASHOUT:, 1])
            assert float(done.stderr.split()[-1]) == pytest.approx(error, rel=1e-3)
    again = ensemble("forecast", result, "--input", folder / "moved.csv", "--rows=600:1400")
    assert "Rows 600 to 1205 were trained on" in again.stderr


def test_what_needs_a_closed_loop_is_refused(observer):
    result = observer[0] / "study.h5"
    assert "give --input" in ensemble("forecast", result, status=2).stderr
    assert "no closed loop" in ensemble("export", result, "-o", f"{result}.dde", status=2).stderr


def test_the_report_draws_the_inferred_targets(observer):
    from rc_ensemble.plot.report import make

    files = make([observer[0] / "study.h5"], None)
    assert "forecast-a.png" in files and "attractor-a.png" not in files
    assert b"infers them" in files["report.html"]


def test_a_group_of_ranks_infers_the_same(tmp_path):
    errors = []
    for ranks in (1, 2):
        options = (f"--set=parallel.ranks_per_replica={ranks}", "--set=validation.steps=500")
        study(tmp_path, "system = lorenz\ntargets = z\ncolumns = x\n", *options, ranks=ranks)
        with h5py.File(tmp_path / "study.h5") as file:
            network, task = Network(file), file["tasks/a"]
            outputs = network.features(task["example/inputs"][:], task["state"][0])
            outputs = (
                outputs @ network.readout.T * task["target_scale"][0] + task["target_offset"][0]
            )
            errors += [task["target_error"][0], nrmse(outputs, task["example/truth"][:])]
    assert errors == pytest.approx([errors[0]] * 4, rel=1e-6)


@pytest.mark.parametrize(("preset", "most"), [("observer", 0.01), ("narma10", 0.13)])
def test_the_presets_do_well(tmp_path, preset, most):
    options = ["--set=ensemble.replicas=5", "--set=fit.resamples=0", "-o", tmp_path / "out.h5"]
    ensemble(ROOT / "inputs" / f"{preset}.ini", *options)
    task = next(iter(json.loads(ensemble("show", "--json", options[-1]).stdout)["tasks"].values()))
    assert task["median"]["target_error"] < most < task["baselines"]["linear"]


def test_an_observer_needs_only_its_targets_and_nodes(tmp_path):
    bare = "[ensemble]\nreplicas = 2\n[reservoir]\nnodes = 100\n[task.a]\n"
    study(tmp_path, "system = lorenz\ntargets = y, z\n", base=bare)
    with h5py.File(tmp_path / "study.h5") as file:
        assert file["tasks/a/target_error"][:].max() < 0.05


def test_targets_that_the_inputs_do_not_tell_are_missed(tmp_path):
    save(tmp_path / "data.csv", np.random.default_rng(0).normal(size=(600, 2)))
    options = ("--set=ensemble.accept=proficient", "--set=ensemble.give_up_after=3")
    done = study(tmp_path, "file = data.csv\ntargets = 2\n", *options, status=3)
    assert "3 missed the targets" in done.stdout + done.stderr


def test_a_search_lowers_the_target_error(tmp_path):
    save(tmp_path / "data.csv", narma(600))
    search = "[search]\ntrials = 4\npopulation = 4\nseeds = 1\n"
    (tmp_path / "study.ini").write_text(f"{SMALL}file = data.csv\ntargets = y\n{search}")
    arguments = ("search", tmp_path / "study.ini", "-o")
    assert "mean target_error" in ensemble(*arguments, tmp_path / "best.ini").stdout
    refused = ensemble(*arguments, tmp_path / "b.ini", "--set=search.objective=deviation", status=2)
    assert "without targets" in refused.stderr


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("system = lorenz\ntargets = x, y, z", "leaves no input"),
        ("system = lorenz\ntargets = y\ncolumns = x, y", "both in columns and in targets"),
        ("system = lorenz\ntargets = w", "no column 'w'"),
        ("system = lorenz\ntargets = y\n[task.b]\nsystem = rossler", "only one"),
        ("system = lorenz\ntargets = y\n[diagnostics]\nspectrum = 2", "closed loop"),
        ("file = a.csv\ntargets = u, y", "leaves no input"),
        ("file = a.csv, swapped.csv", "'y' where the first file has 'u'"),
        ("file = a.csv, absent.csv", "absent.csv"),
        ("file = a.csv, a.csv\nrows = 1:300", "one file"),
        ("file = a.csv, coded.csv", "coded.csv:102: column 'u' has -999"),
        ("file = typo.csv", "typo.csv:102"),
        ("file = holed.csv", "lower training.washout"),
    ],
)
def test_mistakes_are_named(tmp_path, task, message):
    data = waves(400)
    save(tmp_path / "swapped.csv", data, "y,u")
    lines = save(tmp_path / "a.csv", data).read_text().splitlines()
    for name, row in (("coded", "-999,0.5"), ("typo", "O.5,0.5")):
        (tmp_path / f"{name}.csv").write_text("\n".join([*lines[:101], row, *lines[102:]]))
    data[::30] = np.nan
    save(tmp_path / "holed.csv", data)
    assert message in study(tmp_path, task, status=2).stderr


@pytest.mark.parametrize("seed", range(4))
def test_a_forecaster_is_trained_and_judged_within_pieces(tmp_path, seed):
    rng = np.random.default_rng(seed)
    pieces = [waves(rng.integers(20, 250), seed=(seed, k)) for k in range(9)]
    gaps = [np.full((rng.integers(1, 4), 2), [0.5, rng.choice([np.nan, -999])]) for _ in pieces]
    save(
        tmp_path / "data.csv",
        np.concatenate([x for pair in zip(pieces, gaps, strict=True) for x in pair]),
    )
    study(tmp_path, "file = data.csv\nmissing = -999\n", "--set=validation.one_step=5000")
    kept = [piece for piece in pieces if len(piece) >= WASHOUT + 10]
    with h5py.File(tmp_path / "study.h5") as file:
        task = file["tasks/a"]
        outputs, truth = retrain(file, kept, [0, 1], None)
        assert task["one_step_error"][0] == pytest.approx(nrmse(outputs, truth), rel=1e-5)
        ends = np.cumsum([len(piece) for piece in kept]) - task.attrs["training_steps"]
        ahead, known = ends[ends > 0][0], np.isfinite(task["example/truth"][:, 0])
        assert known.sum() == min(ahead, len(known)) >= task["valid_time"][:].max()
    shown = json.loads(ensemble("show", "--json", tmp_path / "study.h5").stdout)["tasks"]["a"]
    # The noise is 0.03 of the spread, and one step across a gap would err by the whole spread.
    assert shown["baselines"]["linear"] < 0.05


def test_several_files_are_one_record_with_gaps(tmp_path):
    from rc_ensemble.plot.report import make

    folder = tmp_path / "runs, 2"
    folder.mkdir()
    parts = [waves(300, seed) for seed in range(3)]
    save(folder / "a,1.csv", parts[0])
    save(folder / "b.csv", parts[1])
    with h5py.File(folder / "c.h5", "w") as file:
        file["x,y"] = parts[2]
    gap = np.full((1, 2), np.nan)
    save(folder / "one, joined.csv", np.concatenate([parts[0], gap, parts[1], gap, parts[2]]))
    readouts = []
    for files in ("one, joined.csv", "a,1.csv, b.csv,c.h5:/x,y"):
        study(folder, f"file = {files}\n")
        with h5py.File(folder / "study.h5") as file:
            retrain(file, parts, [0, 1], None)
            readouts.append(file["networks/W_out"][:])
    assert np.array_equal(*readouts)
    for name in ("a,1.csv", "b.csv", "c.h5"):
        (folder / name).unlink()
    assert "row 678 " in ensemble("forecast", folder / "study.h5", "--steps=3").stderr
    assert "runs, 2" not in make([folder / "study.h5"], None)["report.html"].decode()
    with h5py.File(folder / "study.h5") as file:
        valid_time = file["tasks/a/valid_time"][0]
    done = run("rc_dde", "run", folder / "study.h5", "--replica=0", "-o", folder / "run.h5")
    assert float(re.search(r"valid time (\S+)", done.stdout)[1]) == valid_time
