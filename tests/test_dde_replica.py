"""Stored replicas as delay equations, and damaged files."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from dde_files import EXAMPLES, columns, dde, idx, outputs, refused, saved
from programs import ENVIRONMENT, command, ensemble

RESERVOIR = """
[ensemble]
replicas = 2
[reservoir]
nodes = 200
density = 0.3
leak = 0.85
[fit]
resamples = 10
"""
LORENZ = "[task.lorenz]\nsystem = lorenz\n"


def study(text, *options):
    Path("study.ini").write_text(RESERVOIR + text)
    ensemble("study.ini", *options, "--quiet", "-o", "result.h5")


def verdict(*arguments):
    dde("run", *arguments, "--scheme=ramp", "--sweep=0", "-o", "run.h5", "--force")
    with h5py.File("run.h5") as run:
        assert run.attrs["distance"] < 1e-9
        found = dict(run["forecast"].attrs)
        error = abs(run["output"][:3] - run["forecast/truth"][:3])
        assert (error < 0.2 * run["forecast/truth"][:].std(0)).all()
    assert found["valid_time"] == pytest.approx(found["reservoir_valid_time"], rel=0.2)
    return found


def test_a_lorenz_replica_forecasts_in_continuous_time_from_its_file_alone():
    study(LORENZ)
    ensemble("export", "result.h5", "--replica", 1, "-o", "net.h5")
    dde("fold", "result.h5", "--replica", 1, "-o", "folded.h5")
    assert Path("net.h5").read_bytes() == Path("folded.h5").read_bytes()
    refused("--replica", "run", "result.h5")
    assert "no network 2" in ensemble("export", "result.h5", "--replica=2", "-ox", status=2).stderr
    with h5py.File("result.h5") as result:
        own = result["tasks/lorenz/valid_time"][result["replicas/attempt"][1]]
    Path("result.h5").unlink()
    found = verdict("net.h5", "--theta=0.01")
    assert found["reservoir_valid_time"] == own >= 2
    assert abs(found["deviation"] - found["d0"]) < 0.1


def test_an_export_holds_the_matrices_that_its_delay_equation_runs():
    tasks = "[task.b]\nsystem = lorenz\nshift = 0.5\nlabel = 0.2\nscaling = standard\n"
    tasks += "[task.a]\nsystem = lorenz\nshift = -0.5\nlabel = 0.6\n"
    study(tasks + "[sweep]\nreservoir.spectral_radius = 0.4, 0.6\n", "--set=ensemble.accept=all")
    ensemble("export", "result.h5", "--point=1", "-o", "net.h5")
    with h5py.File("net.h5") as net:
        a, w_in, w_b, w_out = (net[name][:] for name in ["A", "W_in", "W_b", "W_out"])
        np.testing.assert_array_equal(net["state"], net["tasks/b/state"])
        assert abs(np.linalg.eigvalsh(a)).max() == pytest.approx(0.6, rel=1e-4)
        for name, task in net["tasks"].items():
            r, scale, offset = (task[part][:] for part in ["state", "scale", "offset"])
            shift, leak = task.attrs["shift"], net.attrs["leak"]
            raw, expected = np.array([[1.0, 2, 30], [2, 3, 29]]), []
            for cycle in range(5):
                v = w_out @ np.where(np.arange(200) % 2, r**2, r)
                expected.append((v - shift) * scale + offset)
                u = (raw[cycle] - offset) / scale + shift if cycle < 2 else v
                r = (1 - leak) * r + leak * np.tanh(a @ r + w_in @ u + task.attrs["label"] * w_b)
            found = outputs("net.h5", "--task", name, "-i", saved("u", raw), "--closed=2")
            np.testing.assert_allclose(found, expected, rtol=1e-7)
    verdict("net.h5", "--task=a")
    refused("choose from 'b', 'a'", "run", "net.h5", "--task=c")


def test_a_measured_series_travels_with_its_replica():
    t = 0.3 * np.arange(2000)
    saved("wave.txt", np.column_stack([np.sin(t) + np.sin(0.37 * t), np.cos(t)]))
    study("[task.wave]\nfile = wave.txt\n", "--set=ensemble.accept=all")
    ensemble("export", "result.h5", "-o", "net.h5")
    Path("wave.txt").unlink()
    assert verdict("net.h5")["valid_time"] > 10


def forecast_of(*arguments):
    dde("run", *arguments, "--sweep=0", "-o", "run.h5", "--force")
    with h5py.File("run.h5") as run:
        return dict(run["forecast"].attrs)


def test_few_delays_forecast_after_a_refit_and_so_does_the_physical_equation():
    study(LORENZ, "--set=reservoir.nodes=60")
    replica = ["fold", "result.h5", "--replica=0", "--max-delays=5"]
    assert "not refitted" in dde(*replica, "--keep-readout", "-o", "pruned.h5").stdout
    report = dde(*replica, "-o", "five.h5").stdout
    before, after = (forecast_of(name)["valid_time"] for name in ["pruned.h5", "five.h5"])
    assert before < 0.5 and after > 2
    assert f"{before:.4g} Lyapunov times before the refit, {after:.4g} after" in report

    physical = ["--scheme=continuous", "--theta=1"]
    assert forecast_of("five.h5", *physical)["valid_time"] < 0.5
    refused("--loop held", "fold", "five.h5", *physical, "--loop=taps", "-o", "physical.h5")
    dde("fold", "five.h5", *physical, "-o", "physical.h5")
    for finer in [[], ["--substeps=100"]]:
        found = forecast_of("physical.h5", *finer)
        assert found["valid_time"] > 2 and abs(found["deviation"] - found["d0"]) < 0.1
    assert "this run differs" in dde("run", "physical.h5", "--theta=2", "--closed=1").stdout
    dde("fold", "physical.h5", "--scheme=map", "-o", "back.h5")
    assert forecast_of("back.h5")["valid_time"] == after


def test_every_replica_of_the_preset_folds_to_its_number_of_delays():
    small = ["--set=ensemble.replicas=2", "--set=output.networks=all", "--set=fit.resamples=10"]
    ensemble(EXAMPLES.parent / "delays.ini", *small, "--quiet", "-o", "result.h5")
    for point, count in [(1, 2), (4, 9)]:
        found = set()
        for replica in range(2):
            stored = ["result.h5", "--point", point, "--replica", replica]
            names = columns("signals", *stored, "--loop=held")
            found |= {name for name in names if name[0] in "MQ"}
        assert len(found) == count


def test_a_refit_is_the_ridge_regression_of_every_task_on_the_pruned_states():
    t = 0.3 * np.arange(900)
    waves = {"a": np.sin(t) + np.sin(0.37 * t), "b": np.cos(0.6 * t) ** 3}
    text = "[training]\nsteps = 500\nwashout = 100\nridge = 1e-3\nnoise = 0\n"
    for label, (name, wave) in enumerate(waves.items()):
        text += f"[task.{name}]\nfile = {saved(name + '.txt', wave)}\nlabel = {label + 0.5}\n"
    study(text, "--set=ensemble.accept=all", "--set=reservoir.nodes=40")
    ensemble("export", "result.h5", "-o", "net.h5")
    report = dde("fold", "net.h5", "--max-delays=4", "-o", "four.h5").stdout
    assert "valid time a: " in report and "valid time b: " in report
    features, targets = [], []
    with h5py.File("four.h5") as net:
        a, w_in, w_b, w_out = (net[name][:] for name in ["A", "W_in", "W_b", "W_out"])
        for name, task in net["tasks"].items():
            u = (waves[name] - task["offset"][0]) / task["scale"][0] + task.attrs["shift"]
            r, bias = np.zeros(40), task.attrs["label"] * w_b
            for step in range(500):
                r = 0.15 * r + 0.85 * np.tanh(a @ r + w_in[:, 0] * u[step] + bias)
                if step >= 100:
                    features.append(np.where(np.arange(40) % 2, r**2, r))
                    targets.append(u[step + 1])
    x = np.array(features)
    assert len(set(np.subtract(*np.nonzero(a)))) == 4
    expected = np.linalg.solve(x.T @ x + 1e-3 * np.eye(40), x.T @ targets)
    np.testing.assert_allclose(w_out[0], expected, atol=1e-6)


def test_damaged_files_get_a_message_and_never_a_crash():
    rng = np.random.default_rng(5)
    dde("fold", EXAMPLES / "weights.txt", "-o", "net.h5")
    images, labels = rng.integers(0, 256, (4, 3)), idx("labels", [0, 1, 2, 0])
    cases = [("net.h5", ["run", "damaged", "-i", EXAMPLES / "input.txt"])] * 40
    cases += [
        (idx(name, images), ["test", "net.h5", "damaged", labels]) for name in ["x", "x.gz"]
    ] * 8
    # HDF5 itself leaks the header whose checksum it rejects.
    Path("leaks").write_text("leak:libhdf5\n")
    environment = {**ENVIRONMENT, "LSAN_OPTIONS": "suppressions=leaks:print_suppressions=0"}
    statuses = []
    for name, arguments in cases:
        data = np.fromfile(name, np.uint8)
        used = np.flatnonzero(data)
        data[rng.choice(used, 2)] = rng.integers(0, 256, 2)
        data[: rng.integers(len(data)) if rng.random() < 0.1 else None].tofile("damaged")
        done = subprocess.run(
            command("rc_dde", *arguments), env=environment, capture_output=True, timeout=60
        )
        statuses.append(done.returncode)
        assert done.returncode == 0 or done.stderr.startswith(b"rc_dde: ")
    assert set(statuses) <= {0, 2} and statuses.count(2) > len(cases) / 2
