"""The C interface, against the programs and NumPy. Each test calls the shared library."""

import ctypes as c
import functools
import json
from pathlib import Path

import numpy as np
import pytest
from programs import BIN, ensemble
from studies import read

POLL = c.CFUNCTYPE(c.c_int, c.c_void_p)
TIMES = np.arange(700)
SERIES = np.column_stack([5 + np.sin(0.3 * TIMES), 40 * np.sin(0.11 * TIMES) * np.cos(0.3 * TIMES)])


class Arrays(c.Structure):
    _fields_ = [
        *((name, c.c_int) for name in ("nodes", "inputs", "outputs")),
        *((name, c.c_bool) for name in ("int8", "symmetric")),
        *((name, c.c_double) for name in ("density", "leak", "gain", "label", "shift")),
        *((name, c.c_void_p) for name in ("matrix", "W_in", "W_b", "state", "W_out", "scale")),
        *((name, c.c_void_p) for name in ("offset", "target_scale", "target_offset")),
    ]


@functools.cache
def library():
    loaded = c.CDLL(str(BIN.parent / "librc_ensemble.so"))
    loaded.openblas_set_num_threads(1)
    loaded.rc_error_message.restype = c.c_char_p
    return loaded


def convert(value):
    if isinstance(value, np.ndarray):
        return value.ctypes.data_as(c.c_void_p)
    if isinstance(value, list):
        return (c.c_char_p * (len(value) + 1))(*(text.encode() for text in value))
    if isinstance(value, float):
        return c.c_double(value)
    return value.encode() if isinstance(value, str) else value


def call(name, *values):
    if status := getattr(library(), f"rc_{name}")(*map(convert, values)):
        raise ValueError(f"status {status}: {library().rc_error_message().decode()}")


def make(name, *values):
    handle = c.c_void_p()
    call(name, *values, c.byref(handle))
    return handle


def train(settings, series=SERIES, targets=None, poll=None):
    width = 0 if targets is None else targets.shape[1]
    words = ["reservoir.nodes=70", *settings]
    return make("reservoir_train", words, series, *series.shape, targets, width, poll)


def run(reservoir, series):
    outputs = np.empty((len(series), library().rc_reservoir_outputs(reservoir)))
    states = np.empty((len(series), library().rc_reservoir_nodes(reservoir)))
    call("reservoir_run", reservoir, series, *series.shape, outputs, states, None)
    return outputs, states


def forecast(reservoir, steps=30):
    outputs = np.empty((steps, 2))
    call("reservoir_forecast", reservoir, steps, outputs, None, None)
    return outputs


def arrays_of(reservoir):
    arrays = Arrays()
    call("reservoir_to_arrays", reservoir, c.byref(arrays))
    return arrays


def view(address, *shape, kind=c.c_double):
    return np.ctypeslib.as_array(c.cast(address, c.POINTER(kind)), shape)


def clone(reservoir):
    return make("reservoir_from_arrays", c.byref(arrays_of(reservoir)))


@pytest.mark.parametrize(
    "settings",
    [
        [],
        ["reservoir.weights=float64", "reservoir.density=0.18", "ensemble.seed=3"],
        ["reservoir.topology=small_world", "reservoir.input_density=0.5"],
        ["reservoir.symmetric=false", "task.scaling=standard", "task.shift=0.5", "task.label=2"],
    ],
)
def test_a_trained_reservoir_is_the_programs_first_attempt(settings):
    np.save("series.npy", SERIES)
    Path("study.ini").write_text("[task.a]\nfile = series.npy\n[ensemble]\naccept = all\n")
    settings = [*settings, "training.steps=500"]
    words = [*settings, "reservoir.nodes=70", "ensemble.replicas=2", "fit.resamples=0"]
    words.append("ensemble.defaults=fixed")
    ensemble("study.ini", "-o", "out.h5", *(f"--set={word}" for word in words))
    result = make("result_load", "out.h5")
    stored, own = make("result_reservoir", result, 0, "a", 0), train(settings)
    assert (view(arrays_of(own).W_out, 2, 70) == read("out.h5", "networks/W_out")[0]).all()
    run(stored, SERIES[500:])
    copy, expected = clone(own), forecast(stored)
    assert (forecast(own) == expected).all() and (forecast(copy) == expected).all()

    counts, replicas, sizes = c.c_void_p(), c.c_int(), c.c_int()
    call("result_histograms", result, 0, None, *map(c.byref, (counts, replicas, sizes)))
    histograms = view(counts, replicas.value, sizes.value, kind=c.c_int32)
    assert (histograms == read("out.h5", "tasks/a/replica_histograms")).all()
    with pytest.raises(ValueError, match="no network 2"):
        make("result_reservoir", result, 0, None, 2)


def test_a_matrix_of_ones_own_trains_as_its_file_does():
    matrix = 200 * np.random.default_rng(1).normal(size=(40, 40)).clip(0.5) - 100
    np.save("series.npy", SERIES)
    np.save("matrix.npy", matrix)
    Path("study.ini").write_text("[task.a]\nfile = series.npy\n[reservoir]\nmatrix = matrix.npy\n")
    words = ["training.steps=500", "ensemble.replicas=1", "ensemble.accept=all", "fit.resamples=0"]
    words.append("ensemble.defaults=fixed")
    ensemble("study.ini", "-o", "out.h5", *(f"--set={word}" for word in words))
    rest = (words[:1], SERIES, *SERIES.shape, None, 0, None)
    own = make("reservoir_train_on", matrix, 40, *rest)
    assert (view(arrays_of(own).matrix, 40, 40) == matrix).all()
    assert (view(arrays_of(own).W_out, 2, 40) == read("out.h5", "networks/W_out")[0]).all()
    copy = clone(own)
    assert (forecast(own) == forecast(copy)).all()
    with pytest.raises(ValueError, match="spectral radius 0"):
        make("reservoir_train_on", np.triu(matrix, 1), 40, *rest)
    with pytest.raises(ValueError, match="only the programs read"):
        train(["reservoir.matrix=matrix.npy"])


def test_targets_are_learned_in_their_own_units():
    targets = 100 + 3 * np.roll(SERIES, 2, axis=0)[:, :1]
    reservoir = clone(train(["training.noise=0"], SERIES[:600], targets))
    errors = run(reservoir, SERIES[600:])[0] - targets[600:]
    assert np.sqrt(np.mean(errors**2)) < 0.05 * targets.std()  # one row late would give 0.3
    with pytest.raises(ValueError, match="trained on targets"):
        forecast(reservoir)


def test_the_states_follow_the_formula():
    reservoir = make("reservoir_build", ["reservoir.nodes=30", "reservoir.bias=0.5"], 2, None)
    a = arrays_of(reservoir)
    matrix = a.gain * view(a.matrix, 30, 30, kind=c.c_int8)
    assert abs(np.linalg.eigvals(matrix)).max() == pytest.approx(1)
    states = run(reservoir, SERIES / 40)[1]
    drive = SERIES[1:] / 40 @ view(a.W_in, 2, 30) + 0.5 * view(a.W_b, 30)
    expected = 0.15 * states[:-1] + 0.85 * np.tanh(states[:-1] @ matrix.T + drive)
    assert states[1:] == pytest.approx(expected, abs=1e-6)


def test_the_delay_equation_forecasts_as_its_reservoir():
    reservoir, outputs, distance = train([]), np.empty((15, 2)), c.c_double()
    dde = make("dde_from_reservoir", reservoir)
    call("dde_simulate", dde, "ramp", 1.0, 1.0, SERIES, 5, 2, 9, outputs, c.byref(distance), None)
    run(reservoir, SERIES[:5])
    assert outputs[5:] == pytest.approx(forecast(reservoir, 10), abs=1e-2)
    assert distance.value < 1e-9


def test_a_right_side_of_ones_own_gets_the_taps():
    weights, previous, following = np.array([[0, 2.0], [3, 0]]), np.array([5.0, 7]), np.empty(2)
    dde = make("dde_from_matrix", weights, 2)
    delays, heights = np.empty(2, np.int32), np.empty((2, 2))
    library().rc_dde_modulations(dde, convert(delays), convert(heights))
    assert delays.tolist() == [1, 3] and heights.tolist() == [[2, 0], [0, 3]]
    real = c.c_double
    kind = c.CFUNCTYPE(real, c.c_void_p, c.c_int, real, real, c.c_int, c.POINTER(real))

    class Field(c.Structure):
        _fields_ = [("call", kind), ("context", c.c_void_p)]

    field = Field(kind(lambda _, slot, x, drive, count, taps: drive - x + sum(taps[:count])))
    call("dde_run_field", dde, field, 1.0, np.ones(2), previous, following)
    assert (following == 1 + weights @ previous).all()


def test_clusters_and_fits():
    class Spec(c.Structure):
        _fields_ = [("threshold", c.c_double), ("rule", c.c_int), ("absolute", c.c_bool)]

    states = np.column_stack([SERIES, -SERIES[:, 0], 2 * SERIES[:, 1], 0 * TIMES])
    labels, histogram, silent = (np.empty(size, np.int32) for size in (5, 6, 1))
    spec = c.byref(Spec(0.98, 0, True))
    call("find_clusters", states, *states.shape, spec, None, labels, histogram, silent)
    assert [*labels, *histogram, *silent] == [0, 1, 0, 1, 4, 0, 1, 2, 0, 0, 0, 1]

    sizes, gamma, text = np.random.default_rng(1).zipf(2, 3000) * 1.0, np.empty(4), c.c_char_p()
    length, seed = c.c_size_t(3000), c.c_uint64(1)
    call("fit_sizes", sizes, None, length, "1:", 20, seed, None, gamma, c.byref(text))
    np.save("sizes.npy", sizes)
    printed = ensemble("fit", "sizes.npy", "--range", "1:", "--resamples", 20, "--json").stdout
    assert json.loads(text.value) == json.loads(printed)
    assert gamma[0] == pytest.approx(-2, abs=0.06)
    counts, pooled = (
        np.array([np.bincount(s[s < 99].astype(int), None, 99) for s in np.split(sizes, 6)]),
        np.empty(4),
    )
    call("fit_sizes", sizes, None, length, "1:50", 0, seed, None, gamma, None)
    call("fit_histograms", counts.astype(np.int32), 6, 99, "1:50", 0, seed, None, pooled, None)
    assert pooled[0] == pytest.approx(gamma[0])


def test_a_poll_interrupts_training():
    with pytest.raises(ValueError, match="status 75"):
        train([], poll=(POLL * 2)(POLL(lambda _: 75)))


@pytest.mark.parametrize(
    "attempt, cause",
    [
        (lambda: train([], np.where(TIMES[:, None] == 9, np.nan, SERIES)), r"\[9, 0\] is NaN"),
        (lambda: train([], SERIES[:101]), "has 101 rows.* need 102"),
        (lambda: train([], SERIES * [1, 0]), r"series\[:, 1\] cannot be scaled"),
        (lambda: train(["reservoir.leak=2"]), "2: reservoir.leak"),
        (lambda: train(["task.columns=1"]), "no setting of one reservoir"),
        (lambda: run(train([]), np.ones((3, 3))), "3 columns, and the network takes 2"),
        (lambda: call("reservoir_set_state", train([]), np.full(70, 2.0)), "outside"),
        (lambda: make("reservoir_from_arrays", c.byref(Arrays())), "0 nodes"),
        (lambda: make("result_load", __file__), "not an HDF5 file"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_in_silence(attempt, cause, capfd):
    with pytest.raises(ValueError, match=cause):
        attempt()
    assert capfd.readouterr() == ("", "")
