"""Typed equations and measured series, through the program."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ROOT, ensemble, public_data
from studies import assert_same, attributes

TYPED_LORENZ = """
variables = x, y, z
dx/dt = 10*(y - x)
dy/dt = rho*x - y - x*z
dz/dt = x*y - 8/3*z
param.rho = 35
start = 0.3, 0, 0
"""


CHEN = """
variables = x, y, z
dx/dt = 35*(y - x)
dy/dt = -7*x - x*z + 28*y
dz/dt = x*y - 3*z
start = -10, 0, 37
"""
FIXED = ["ensemble.defaults=fixed", "ensemble.accept=all"]
TINY = ["reservoir.nodes=30", "ensemble.replicas=2", *FIXED]


def overrides(*settings):
    quick = ["fit.resamples=0", "output.example=false", "diagnostics.control=false"]
    return [word for setting in [*quick, *settings] for word in ("--set", setting)]


def run_task(name, task, *settings, **options):
    Path(f"{name}.ini").write_text(f"[task.a]\n{task}\n")
    return ensemble(f"{name}.ini", *overrides(*settings), **options)


def test_typed_lorenz_gives_the_built_in_exponent_and_clusters():
    exponents, shares = [], []
    for name, task in (("built_in", "system = lorenz"), ("typed", TYPED_LORENZ)):
        run_task(name, task, "reservoir.nodes=200", "ensemble.replicas=30", *FIXED)
        with h5py.File(f"{name}.h5") as file:
            exponents.append(file["tasks/a"].attrs["lyapunov"])
            counts = file["tasks/a/replica_histograms"][:]
        shares.append(np.add.reduceat(counts, [1, 2, 4, 8], axis=1) / counts.sum(axis=1)[:, None])
    assert exponents[1] == pytest.approx(exponents[0], rel=0.02)
    error = np.sqrt((shares[0].var(axis=0) + shares[1].var(axis=0)) / 29)
    assert np.all(np.abs(shares[0].mean(axis=0) - shares[1].mean(axis=0)) < 3 * error)


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (TYPED_LORENZ.replace("= 35", "= 5"), "fixed point"),
        (TYPED_LORENZ + "dt = 0.5\nsubsteps = 1", "blows up"),
        (TYPED_LORENZ.replace("x*z", "x*w"), "dy/dt: 'w'"),
        (TYPED_LORENZ.replace("dz/dt", "next.z"), "bad.ini:6: task.a.next.z: a task has either"),
        (TYPED_LORENZ.replace("x*z", "x z"), "dy/dt has a mistake at character 15"),
    ],
)
def test_equations_without_an_attractor_are_refused(task, words):
    assert words in run_task("bad", task, status=2).stderr
    assert not Path("bad.h5").exists()


def test_the_chosen_step_is_told_and_the_same_for_any_ranks_and_from_the_config():
    done = run_task("chen", CHEN, *TINY)
    assert attributes("chen.h5", "tasks/a")["lyapunov"] == pytest.approx(2.027, rel=0.03)
    assert "substeps = 16" in done.stdout
    Path("again.ini").write_text(ensemble("show", "chen.h5", "--config").stdout)
    ensemble("again.ini", ranks=2)
    assert_same("chen.h5", "again.h5", ignore=("@",))


def test_a_step_that_the_user_sets_is_kept_and_its_error_told():
    done = run_task("coarse", CHEN + "substeps = 1", *TINY)
    assert attributes("coarse.h5", "tasks/a")["lyapunov"] == pytest.approx(1.84, rel=0.03)
    assert "substeps = auto would" in done.stdout


def test_one_observed_variable_is_learned():
    run_task("x", "system = lorenz\ncolumns = x", "reservoir.nodes=300", "ensemble.replicas=2")
    with h5py.File("x.h5") as file:
        assert file["networks/W_out"].shape == (2, 1, 300)


@pytest.mark.parametrize(("preset", "dimension"), [("halvorsen", 3), ("lorenz96", 12)])
def test_presets_give_a_proficient_replica(preset, dimension):
    study = ROOT / "inputs" / f"{preset}.ini"
    ensemble(study, *overrides("ensemble.replicas=1", "ensemble.give_up_after=3"))
    with h5py.File(f"{preset}.h5") as file:
        assert file["networks/W_out"].shape[1] == dimension
        assert file[f"tasks/{preset}/valid_time"][-1] >= 2


# Sprott, Chaos and Time-Series Analysis (2003), has the first two. For Mackey and Glass 0.006 is
# often quoted, but the tangent equation gives 0.00506 over a million units of time.
@pytest.mark.parametrize(
    ("preset", "exponent"), [("henon", 0.41922), ("duffing", 0.1572), ("mackey_glass", 0.00506)]
)
def test_presets_give_an_ensemble_and_their_exponent(preset, exponent):
    study = ROOT / "inputs" / f"{preset}.ini"
    ensemble(study, *overrides("ensemble.replicas=2", "ensemble.attempts_per_replica=3"))
    task = attributes(f"{preset}.h5", f"tasks/{preset}")
    assert task["lyapunov"] == pytest.approx(exponent, rel=0.04)


def test_a_map_is_swept_repeated_from_its_config_and_forecast():
    task = "variables = x\nnext.x = 4*x*(1 - x)\nstart = 0.1\n[sweep]\ntask.param.r = 3.9, 4"
    tuned = ["reservoir.leak=1", "reservoir.spectral_radius=0.1", "reservoir.bias=1"]
    run_task("map", task, "task.next.x=r*x*(1 - x)", *TINY, *tuned)
    assert attributes("map.h5", "points/1/tasks/a")["lyapunov"] == pytest.approx(np.log(2), 0.01)
    Path("again.ini").write_text(ensemble("show", "map.h5", "--config").stdout)
    ensemble("again.ini", ranks=2)
    assert_same("map.h5", "again.h5", ignore=("@",))
    rows = ensemble("forecast", "map.h5", "--point", 0, "--replica", 0, "--steps", 20).stdout
    x = np.loadtxt(rows.splitlines()[1:], delimiter=",")[:, 1]
    np.testing.assert_allclose(x[1:], 3.9 * x[:-1] * (1 - x[:-1]), atol=1e-2)


@pytest.mark.parametrize(
    ("name", "columns"),
    [("santafe_laser.txt", "1"), ("SN_m_tot_V2.0.csv", "4")],
)
def test_public_series_give_an_ensemble_with_the_defaults(name, columns):
    task = f"file = {public_data(name)}\ncolumns = {columns}"
    run_task("public", task, "reservoir.nodes=300", "ensemble.replicas=5")
    with h5py.File("public.h5") as file:
        assert np.isnan(file["tasks/a"].attrs["lyapunov"])
        assert file["tasks/a/valid_time"][:][file["replicas/attempt"][:]].min() >= 3
