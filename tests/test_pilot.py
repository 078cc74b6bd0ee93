"""Settings that a study leaves out follow its signal."""

import configparser
import re
import textwrap
from pathlib import Path

import numpy as np
import pytest
from programs import ROOT, ensemble, public_data
from studies import assert_same, attributes, computed, read

QUICK = ["fit.resamples=0", "output.example=false", "diagnostics.control=false"]
FIRST_TRY = ["reservoir.nodes=200", "ensemble.replicas=3", "ensemble.attempts_per_replica=2"]


def lorenz(rate=1, offset=0):
    x = f"(x - {offset})"
    return (
        f"variables = x, y, z\ndx/dt = {rate}*10*(y - {x})\ndy/dt = {rate}*({x}*(rho - z) - y)\n"
        f"dz/dt = {rate}*({x}*y - 8/3*z)\nparam.rho = 28\nstart = {offset + 1}, 1, 1\n"
    )


def start(task, *settings, flags=(), name="a", **options):
    Path(f"{name}.ini").write_text(f"[task.a]\n{task}\n")
    words = [word for setting in [*QUICK, *settings] for word in ("--set", setting)]
    return ensemble(f"{name}.ini", *words, *flags, **options)


def parsed(text):
    study = configparser.ConfigParser(delimiters="=")
    study.read_string(text)
    return {f"{part}.{key}": value for part in study for key, value in study[part].items()}


def resolved(task, *settings):
    return parsed(start(task, *settings, flags=["--dry-run"]).stdout)


def stored(name="a"):
    return parsed(ensemble("show", f"{name}.h5", "--config").stdout)


def record(values, name="record.npy"):
    np.save(name, values)
    return f"file = {name}"


def autoregression(rows, seed):
    x = np.random.default_rng(seed).normal(size=rows)
    for t in range(2, rows):
        x[t] += 1.2 * x[t - 1] - 0.5 * x[t - 2]
    return x


@pytest.mark.parametrize(("rate", "offset"), [(1e4, 0), (1e-4, 1000)])
def test_any_units_give_an_ensemble(rate, offset):
    done = start(lorenz(rate, offset), *FIRST_TRY)
    dt = stored()["task.a.dt"]
    # x has the standard deviation 7.9 and the rms rate 43; y, the quickest, 9.0 and 82.
    assert float(dt) * rate == pytest.approx(0.3 * 9.0 / 82, rel=0.05)
    assert f"task.a.dt = {dt}\n" in done.stderr
    assert attributes("a.h5", "tasks/a")["lyapunov"] / rate == pytest.approx(0.9056, rel=0.04)
    assert np.median(read("a.h5", "tasks/a/valid_time")) > 4


@pytest.mark.parametrize("system", ["rossler", "chua"])
def test_a_built_in_system_alone_gives_an_ensemble(system):
    start(f"system = {system}", *FIRST_TRY)
    assert stored()["task.a.integration"] == "classic"


@pytest.mark.parametrize(
    ("task", "keys"), [("system = lorenz", []), ("system = rossler", ["training.noise=1e-4"])]
)
def test_the_published_protocol_stays(task, keys):
    found = resolved(task, *keys)
    assert found == resolved(task, *keys, "ensemble.defaults=fixed")
    assert (found["task.a.scaling"], found["reservoir.bias"]) == ("peak", "0")


def test_no_preset_of_built_in_systems_is_left_to_the_pilot():
    presets = [p for p in (ROOT / "inputs").rglob("*.ini") if "\nsystem =" in p.read_text()]
    assert len(presets) > 10
    for preset in presets:
        assert "defaults = fixed" in ensemble(preset, "--dry-run").stdout, preset


def test_keys_that_are_set_or_swept_stay_even_at_the_fixed_default():
    given = {
        "task.a.dt": "0.05",
        "task.a.scaling": "peak",
        "reservoir.leak": "0.85",
        "training.noise": "0",
        "validation.steps": "1100",
    }
    sweep = "[sweep]\nreservoir.bias = 0, 0.5\ntask.window_start = 100, 1040"
    start(lorenz() + sweep, *FIRST_TRY, "ensemble.accept=all", *map("=".join, given.items()))
    found = stored()
    assert {key: found[key] for key in given} == given
    assert (found["reservoir.bias"], found["sweep.reservoir.bias"]) == ("0", "0, 0.5")
    assert 150 <= int(found["task.a.window"]) <= 160  # what the latest start leaves room for


def test_the_choice_is_the_same_for_any_ranks_and_replicas_and_is_kept():
    task = record(autoregression(600, 1))
    few = ["ensemble.accept=all", "ensemble.replicas=2"]
    start(task, *few)
    start(task, *few, name="b", ranks=2)
    assert_same("a.h5", "b.h5")
    chosen = stored()
    assert chosen == parsed(start(task, *few, flags=["--dry-run", "--force"]).stdout)
    assert int(chosen["reservoir.nodes"]) == pytest.approx(225, abs=5)
    other = parsed(
        start(task, few[0], "task.fit_range=2:9", name="c", flags=["--dry-run"]).stdout
    ).items()
    assert dict(other - chosen.items()).keys() == {"ensemble.replicas", "task.a.fit_range"}

    start(task, *few, "training.ridge=0.123", name="d")
    done = start(task, few[0], "ensemble.replicas=3", name="d", ranks=2)
    assert computed(done) == 1 and "Kept from" in done.stderr
    assert stored("d")["training.ridge"] == "0.123"
    start(task, *few, name="d", flags=["--force"])
    assert stored("d") == chosen


def test_a_noisy_record_is_predicted_as_well_as_by_its_own_law():
    x = autoregression(2000, 2)
    settings = ["ensemble.accept=all", "ensemble.replicas=2", "validation.one_step=500"]
    start(record(1000 + x), *settings)
    best = np.std(x[1500:] - 1.2 * x[1499:-1] + 0.5 * x[1498:-2]) / np.std(x[1500:])
    assert read("a.h5", "tasks/a/one_step_error").max() < 1.03 * best

    x[1500:] = x[1500:][::-1] * 3  # the held-out rows have no say
    assert (
        parsed(start(record(1000 + x), *settings, flags=["--dry-run", "--force"]).stdout)
        == stored()
    )


def test_sunspots_give_an_ensemble_that_is_near_the_linear_model():
    task = f"file = {public_data('SN_m_tot_V2.0.csv')}\ncolumns = 4"
    start(task, "ensemble.replicas=3", "ensemble.attempts_per_replica=2", "validation.one_step=999")
    assert np.median(read("a.h5", "tasks/a/one_step_error")) < 0.315  # that has 0.303


def test_own_matrices_keep_their_sizes():
    for nodes in (20, 410):
        np.save(f"{nodes}.npy", np.roll(np.eye(nodes), 1, axis=0))
    task = record(autoregression(400, 3)) + "\n[sweep]\nreservoir.matrix = 20.npy, 410.npy"
    start(task, "ensemble.accept=all", "ensemble.replicas=1")
    assert [read("a.h5", f"points/{i}/networks/W_out").shape[-1] for i in (0, 1)] == [20, 410]
    assert stored()["task.a.scaling"] == "standard"


def test_a_failure_blames_a_coarse_signal():
    done = start(
        record(np.sin(np.arange(800) ** 2 / 7)),
        "ensemble.give_up_after=2",
        "validation.min_valid_time=9",
        status=3,
    )
    assert "sampled too coarsely" in done.stdout


def test_the_tutorial_runs():
    page = (ROOT / "docs" / "own-systems.md").read_text()
    Path("dynamo.ini").write_text(
        textwrap.dedent(re.search(r"(?s)`dynamo.ini`:\n(.*?)\nThen", page)[1])
    )
    assert "3 of 3 replicas" in ensemble("dynamo.ini", "--set", "ensemble.replicas=3").stdout
