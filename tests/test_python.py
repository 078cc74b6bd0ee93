"""The Python package, against the programs, NumPy and scikit-learn."""

import io
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import rc_ensemble as rc
from matplotlib.figure import Figure
from programs import BIN, ENVIRONMENT, ROOT, ensemble, public_data
from rc_ensemble._library import library
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import read, study, with_sections

T = np.arange(800)
WAVES = np.column_stack([5 + np.sin(0.3 * T), 40 * np.sin(0.11 * T) * np.cos(0.3 * T)])
X, LATER = WAVES[:600], WAVES[600:]
GIVEN = {
    "nodes": 60,
    "input_scale": 0.5,
    "leak": 0.8,
    "spectral_radius": 0.7,
    "bias": 1,
    "ridge": 1e-6,
    "noise": 1e-4,
    "scaling": "standard",
}


@pytest.fixture(autouse=True, scope="module")
def one_thread_like_the_programs():
    library().openblas_set_num_threads(1)


def small(**changes):
    return rc.Reservoir(**GIVEN | changes)


def python(*words, **variables):
    variables = {"PYTHONPATH": str(ROOT / "python"), "RC_BUILD": str(BIN.parent), **variables}
    done = subprocess.run(
        [sys.executable, *words], env=ENVIRONMENT | variables, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def printed_forecast(text):
    return pd.read_csv(io.StringIO(text)).filter(regex="^(?!step|t)")


def test_the_example():
    output = python(ROOT / "examples" / "from_array.py")
    errors = [float(error) for error in re.findall(r"within (\S+) of", output)]
    assert len(errors) == 5 and max(errors) < 0.4  # the orbit spans 40
    assert "p(s)" in output and "power law" in output


RING = np.roll(np.diag(np.linspace(0.5, 1, 60)), 1, axis=0)


@pytest.mark.parametrize(
    "model",
    [
        small(),
        small(weights="float64", density=0.05, seed=7),
        small(topology="small_world", degree=8, rewiring=0.3, input_density=0.5),
        small(matrix=sparse.csr_matrix(RING), nodes=None),
    ],
)
def test_a_model_is_the_programs_first_replica(model):
    model = clone(model).set_params(settings={"training.steps": 500})
    np.save("series.npy", WAVES)
    np.save("ring.npy", RING)
    Path("a.ini").write_text("[task.a]\nfile = series.npy\n[ensemble]\nreplicas = 1\naccept = all")
    given = model._given() | ({} if model.matrix is None else {"reservoir.matrix": "ring.npy"})
    ensemble("a.ini", *(f"--set={key}={value}" for key, value in given.items()))
    result = rc.open("a.h5")
    assert (model.fit(WAVES).arrays()["readout"] == read("a.h5", "networks/W_out")[0]).all()
    expected = result.network(0).forecast(50, after=WAVES[500:])
    assert (model.forecast(50) == expected).all()
    again = rc.Reservoir(settings=model.settings_, matrix=model.matrix).fit(WAVES)
    assert (pickle.loads(pickle.dumps(again)).forecast(50) == expected).all()


def test_the_defaults_suit_a_signal_far_from_zero():
    series = 1000 + np.sin(0.2 * T) + np.sin(0.31 * T)
    model = rc.Reservoir().fit(series[:600])
    assert model.forecast(200) == pytest.approx(series[600:], abs=0.1)
    y = np.cos(0.2 * T)
    assert rc.Reservoir().fit(series[:600], y[:600]).score(series[600:], y[600:]) > 0.999
    np.save("series.npy", series[:600])
    Path("a.ini").write_text("[task.a]\nfile = series.npy")
    chosen = re.findall(r"  (\w+)\S*(\.\w+) = (.*)", ensemble("a.ini", "--dry-run").stderr)
    assert {a + b: value for a, b, value in chosen}.items() <= model.settings_.items()
    assert len(chosen) > 5 and model.settings_["ensemble.defaults"] == "fixed"


def test_the_states_and_outputs_follow_the_formula():
    model = small(symmetric=False, weights="float64").fit(X)
    a, states = model.arrays(), model.transform(LATER)
    before = np.vstack([a["state"], states[:-1]])
    drive = (LATER - a["offset"]) / a["scale"] @ a["input_weights"] + a["label_weights"]
    expected = 0.2 * before + 0.8 * np.tanh(before @ (a["gain"] * a["matrix"]).T + drive)
    assert states == pytest.approx(expected, abs=1e-12)
    states[:, 1::2] **= 2
    outputs = states @ a["readout"].T * a["scale"] + a["offset"]
    assert model.predict(LATER) == pytest.approx(outputs, abs=1e-6)
    assert model.score(LATER) == pytest.approx(r2_score(LATER[1:], outputs[:-1]))


def test_no_call_changes_a_model_even_from_several_threads():
    model = small().fit(X)
    first = model.forecast(2000)
    with ThreadPoolExecutor(4) as pool:
        jobs = [
            (pool.submit(model.predict, X), pool.submit(model.forecast, 2000)) for _ in range(8)
        ]
    assert all((job.result() == first).all() for _, job in jobs)
    assert (pickle.loads(pickle.dumps(model)).forecast(2000) == first).all()


def test_any_layout_of_the_same_numbers_gives_the_same_model():
    whole = np.round(10 * X)
    unaligned = np.frombuffer(b"." + whole.tobytes(), offset=1).reshape(whole.shape)
    frame = pd.DataFrame(whole, columns=["a", "b"])
    expected = small().fit(whole).forecast(20)
    for form in (
        *(whole.astype(kind) for kind in ("f4", ">f8", "i2", np.longdouble, object)),
        *(np.asfortranarray(whole), np.repeat(whole[::-1], 2, axis=0)[::-2], unaligned),
        *(whole.tolist(), np.ma.array(whole), frame, frame.astype({"a": "Int64"})),
    ):
        assert (small().fit(form).forecast(20) == expected).all()
    column = small().fit(whole[:, :1]).forecast(20)
    for form in (whole[:, 0], frame["a"]):
        assert small().fit(form).forecast(20).tolist() == column[:, 0].tolist()
    with pytest.raises(ValueError, match=r"columns \['b', 'a'\]"):
        small().fit(frame).predict(frame[["b", "a"]])


def spoiled(value):
    values = X.astype(type(value) if isinstance(value, float) else object)
    values[7, 1] = value
    return values


@pytest.mark.parametrize(
    ("values", "error", "cause"),
    [
        (spoiled(np.nan), ValueError, r"\[7, 1\] is NaN"),
        (spoiled(-np.inf), ValueError, r"\[7, 1\] is inf"),
        (spoiled(None), TypeError, r"\[7, 1\] is None"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=600), "x": 1}), TypeError, "'day'"),
        (np.ma.masked_greater(X, 30), ValueError, "masked"),
        (X + 1j, TypeError, "complex"),
        (X.astype(str), TypeError, "real numbers"),
        (None, TypeError, "NoneType"),
        ("series.csv", TypeError, "not str"),
        (np.empty((0, 2)), ValueError, "empty"),
        (np.empty((9, 0)), ValueError, "empty"),
        (np.ones((5, 4, 3)), ValueError, r"\(5, 4, 3\)"),
        ([[1, 2], [3]], ValueError, "not rectangular"),
        (np.broadcast_to(1.0, (2**32 + 600, 2)), ValueError, "at most 2147483647"),
        (np.broadcast_to(1.0, (10**8, 10**8)), MemoryError, "GB"),
    ],
)
def test_bad_arrays_are_refused_with_their_cause(values, error, cause):
    model = small().fit(X)
    for use in (
        *(small().fit, model.predict, model.transform, model.score, rc.fold(model).simulate),
        *(lambda y: small().fit(X, y), rc.cluster_sizes, rc.fit_histograms, rc.fold),
        *(rc.analyse, lambda values: rc.forecast(values, 5)),
    ):
        if values is None and use.__name__ in ("<lambda>", "simulate"):  # there it is left out
            continue
        with pytest.raises(error, match=cause):
            use(values)


@pytest.mark.parametrize(
    ("use", "error", "cause"),
    [
        (lambda: small().predict(X), AttributeError, "not fitted"),
        (lambda: small().fit(X.T), ValueError, "has 2 rows"),
        (lambda: small().fit(X, T), ValueError, "600 rows, and y has 800"),
        (lambda: small().fit(np.ones(600)), ValueError, "constant"),
        (lambda: small().fit(sparse.csr_matrix(X)), TypeError, "sparse"),
        (lambda: small().fit(X).predict(T), ValueError, "1 columns"),
        (lambda: small().fit(X).forecast(2**32 + 5), ValueError, "steps must be from 0"),
        (lambda: small().fit(X).forecast(2.5), TypeError, "whole number"),
        (lambda: small().fit(X, X).forecast(5), ValueError, "trained on targets"),
        (lambda: small(matrix=np.eye(9)).fit(X), ValueError, "matrix has 9"),
        (lambda: small(rewiring=0.2).fit(X), ValueError, "rewiring"),
        (lambda: small(leak=2).fit(X), ValueError, "leak"),
        (lambda: small(leak=[1]).fit(X), TypeError, "leak"),
        (lambda: small(leak="1\0.5").fit(X), ValueError, "leak"),
        (lambda: small().set_params(units=3), ValueError, "units"),
        (lambda: rc.fit_power_law([1, 2.5, 3]), ValueError, "2.5"),
        (lambda: rc.fit_power_law([1, 2, 3], counts=[1]), ValueError, "3 sizes and 1 counts"),
        (lambda: rc.fit_histograms([[0, -1, 3]]), ValueError, "whole numbers"),
        (lambda: rc.cluster_sizes(1e30 * X), ValueError, "rescale"),
        (lambda: rc.cluster_sizes(1e-13 * X), ValueError, "rescale"),
        (lambda: rc.fold(X), ValueError, "square"),
        (lambda: rc.open("absent.h5"), FileNotFoundError, "absent.h5"),
        (lambda: rc.open(__file__), ValueError, "not an HDF5 file"),
    ],
)
def test_other_mistakes_are_named(use, error, cause):
    with pytest.raises(error, match=cause):
        use()


def test_scikit_learn_searches_clones_and_chains():
    y = np.roll(WAVES[:, 1], 3)
    chain = make_pipeline(StandardScaler(), small(washout=30))
    grid = {"reservoir__ridge": np.array([1e4, 1e-6, 1e2])}
    search = GridSearchCV(chain, grid, cv=TimeSeriesSplit(3), error_score="raise").fit(X, y[:600])
    assert search.best_params_ == {"reservoir__ridge": 1e-6}
    assert pickle.loads(pickle.dumps(search)).score(LATER, y[600:]) > 0.999
    assert make_pipeline(small(), Ridge(1e-3)).fit(X, y[:600]).score(LATER, y[600:]) > 0.9
    copy = clone(small(seed=4).fit(X))
    assert copy.get_params() == small(seed=4).get_params() and not hasattr(copy, "n_features_in_")


def test_a_forecast_with_no_settings_is_the_programs():
    series = WAVES[:200, 0] + 0.05 * np.random.default_rng(1).normal(size=200)
    np.save("series.npy", series)
    printed = printed_forecast(ensemble("forecast", "series.npy", "--steps", 30).stdout)
    found = rc.forecast(series, 30)
    expected = printed[["u1", "u1_low", "u1_high"]].to_numpy().T
    assert np.array([found.values, found.low, found.high]) == pytest.approx(expected, rel=1e-8)
    assert found.test_rows == 50 and found.error < found.last_row_error


def test_clusters_are_those_planted():
    random = np.random.default_rng(1)
    states = np.repeat(random.normal(size=(200, 4)), [2, 7, 1, 4], axis=1)
    states += 0.01 * random.normal(size=states.shape)
    states[:, 2] *= -1
    assert rc.cluster_sizes(states).tolist() == [6, 4, 2, 1, 1]
    assert rc.cluster_labels(states, absolute=True).tolist() == [0] * 2 + [2] * 7 + [9] + [10] * 4


@pytest.mark.parametrize(("bounds", "text"), [((2, 50), "2:50"), ((1, None), "1:")])
def test_a_fit_is_the_programs(bounds, text):
    sizes = np.random.default_rng(1).zipf(2, 3000)
    np.savetxt("sizes.txt", sizes, "%d")
    printed = ensemble("fit", "sizes.txt", "--range", text, "--resamples", 100, "--json").stdout
    law = rc.fit_power_law(sizes, range=bounds, resamples=100)
    assert law.details == json.loads(printed) and law.ci_low < -2 < law.ci_high
    assert law.s_max == (bounds[1] or np.inf)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"event_threshold": 1.5, "bin": 2, "lags": 9, "window": 40, "seed": 3, "resamples": 20},
        {"only": "clusters,avalanches", "threshold": 0.5, "rule": "components", "sizes": "1:9"},
    ],
)
def test_an_analysis_is_the_programs(options):
    random = np.random.default_rng(1)
    recording = random.poisson(random.gamma(0.3, 0.5, (2000, 1)), (2000, 40))
    np.save("recording.npy", recording)
    words = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    printed = json.loads(ensemble("analyse", "recording.npy", "--json", *words).stdout)
    assert rc.analyse(recording, **options) == printed and printed["avalanches"]
    assert rc.analyse(recording.T, times="columns", **options) == printed


def test_a_folded_model_forecasts_alike_and_a_ring_has_two_delays():
    model = small().fit(X)
    outputs, distance = rc.fold(model).simulate(closed=9)
    assert outputs == pytest.approx(model.forecast(10), abs=1e-2) and distance < 1e-4
    ring = rc.fold(sparse.csr_matrix(np.roll(np.diag([1, 2, 3, 4]), 1, axis=0)))
    assert ring.delays.tolist() == [1, 5]
    assert ring.heights.tolist() == [[4, 0, 0, 0], [0, 1, 2, 3]]


@pytest.mark.parametrize(
    "work",
    [
        lambda model: model.forecast(10**8),
        lambda model: rc.analyse(model.transform(np.tile(X, (5, 1))), resamples=10**6),
        lambda model: rc.forecast(X, 10**6),
        lambda model: small(nodes=3000).fit(np.tile(X, (3000, 1))),
        lambda model: rc.fold(model).simulate(closed=10**5, scheme="continuous", theta=200),
        lambda model: rc.fit_power_law(np.random.default_rng(1).zipf(2, 10**5), resamples=10**6),
    ],
)
def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_the_work(work):
    """Each would take minutes."""
    model = small(nodes=400).fit(X)
    before, timer = model.forecast(5), threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    handler, start = signal.signal(signal.SIGINT, signal.default_int_handler), os.times().user
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            work(model)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert os.times().user - start < 20 and (model.forecast(5) == before).all()


def test_training_leaves_the_process_as_it_was_and_knows_its_memory():
    script = """
import os, resource, sys, numpy as np, rc_ensemble as rc
from rc_ensemble._library import library
library().openblas_set_num_threads(3)
before, series = dict(os.environb), np.sin(np.arange(30000))
rc.Reservoir(nodes=20).fit(series[:300]).forecast(3)
assert library().openblas_get_num_threads() == 3 and dict(os.environb) == before
assert not {"sklearn", "pandas", "h5py", "matplotlib"} & set(sys.modules)
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
try:
    rc.Reservoir(nodes=60000, settings={"ensemble.defaults": "fixed"}).fit(series)
except MemoryError as error:
    print(error)
"""
    assert "use fewer nodes" in python("-c", script)


@pytest.mark.parametrize("name", ["dense", "sparse", "float64", "series", "sweep"])
def test_results_of_release_1_forecast_as_the_program_does(name):
    with tarfile.open(ROOT / "tests" / "fixtures" / "release_1.tar.xz") as archive:
        archive.extract(f"{name}.h5")
    point = 2 if name == "sweep" else None
    words = [f"{name}.h5", *(["--point", point] if point else [])]
    expected = printed_forecast(ensemble("forecast", *words, "--replica", 0, "--steps", 20).stdout)
    with rc.open(f"{name}.h5") as result:
        model, law = result.network(0, point=point), result.fit(point=point)
    assert model.forecast(20) == pytest.approx(expected.to_numpy(), rel=1e-8)
    assert json.dumps(law.verdict) in ensemble("show", *words, "--json").stdout


def test_a_result_gives_its_networks_and_fit_and_refuses_damage():
    study(reservoir__bias=0.3, ensemble__accept="all")
    with rc.open("out.h5") as result:
        expected = result["tasks/lorenz/example/forecast"][:300]
        assert (result.network(0).forecast(300) == expected).all()
        assert (result.p() == read("out.h5", "tasks/lorenz/p")).all()
        again = rc.fit_histograms(result["tasks/lorenz/replica_histograms"], (1, 10), resamples=50)
        assert again.details["ml"] == result.fit().details["ml"]
        with pytest.raises(ValueError, match="no network 6"):
            result.network(6)
    with h5py.File("out.h5", "r+") as file:
        file["networks/W_out"][1, 0, 0] += 1
    with pytest.raises(ValueError, match="W_out does not match its checksum"):
        rc.open("out.h5").network(1)


def test_figures_are_drawn_on_the_callers_axes():
    study(with_sections("lorenz", "[sweep]\nreservoir.leak = 0.7, 0.9"), ensemble__accept="all")
    result, figure = rc.open("out.h5"), Figure()
    assert result.points == [{"reservoir.leak": 0.7}, {"reservoir.leak": 0.9}]
    mine, left, *right = figure.subplots(5)
    title = mine.set_title("$x$")
    assert result.plot("sizes", left, point=1) is figure
    assert left.lines[0].get_ydata().tolist() == [p for p in result.p(point=1) if p]
    result.plot("forecast", right, point=0)
    truth = result["points/0/tasks/lorenz/example/truth"]
    assert right[2].lines[0].get_ydata()[:9].tolist() == truth[:9, 2].tolist()
    assert title.get_parse_math() and not mine.lines
    with pytest.raises(ValueError, match="needs 3 x 1 axes"):
        result.plot("forecast", left, point=0)
    with pytest.raises(ValueError, match="choose a point"):
        result.plot("sizes", left)


def test_all_versions_agree():
    assert ensemble("--version").stdout.split()[1] == rc.__version__
    assert f'\nversion = "{rc.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_narma10_needs_no_settings():
    u, y = np.random.default_rng(2).uniform(0, 0.5, 3000), np.zeros(3001)
    for t in range(9, 3000):
        y[t + 1] = y[t] * (0.3 + 0.05 * y[t - 9 : t + 1].sum()) + 1.5 * u[t - 9] * u[t] + 0.1
    model = rc.Reservoir(nodes=200).fit(u[:2500], y[1:2501])
    assert np.sqrt(1 - model.score(u[2500:], y[2501:])) < 0.2
    again = rc.Reservoir(settings=model.settings_).fit(u[:2500], y[1:2501])
    assert (again.predict(u[2500:]) == model.predict(u[2500:])).all()
    mutual = np.eye(20, k=1) + np.eye(20, k=-1)
    for given in {"symmetric": True, "nodes": 20}, {"matrix": mutual}:
        matrix = rc.Reservoir(**given).fit(u[:400], y[1:401]).arrays()["matrix"]
        assert (matrix == matrix.T).all()


def test_the_trials_serve_a_clean_record_no_worse_than_the_fixed_defaults():
    x = np.loadtxt(public_data("santafe_laser.txt"))[:6000]
    chosen, fixed = (
        rc.Reservoir(nodes=400, settings={"ensemble.defaults": kind}).fit(x[:4000]).score(x[4000:])
        for kind in ("signal", "fixed")
    )
    assert 1 - chosen <= 1.1 * (1 - fixed)
