"""rc_dde fold, unfold, check, signals and run, against NumPy and SciPy."""

import io
from pathlib import Path

import h5py
import numpy as np
import pytest
from dde_files import EXAMPLES, columns, dde, outputs, refused, saved
from scipy.integrate import solve_ivp

WEIGHTS, INPUT = EXAMPLES / "weights.txt", EXAMPLES / "input.txt"


@pytest.fixture
def three():
    dde("fold", WEIGHTS, "--bias", EXAMPLES / "bias.txt", "-o", "three.h5")
    return "three.h5"


@pytest.fixture
def reservoir():
    """Folds a random reservoir, and returns its outputs over 3 open and 3 closed cycles."""
    rng = np.random.default_rng(3)
    a = rng.uniform(-1, 1, (5, 5)) * (rng.random((5, 5)) < 0.4)
    w_in, w_out, u = (rng.uniform(-1, 1, shape) for shape in [(5, 2), (2, 5), (3, 2)])
    w_b, r, b_in = rng.uniform(-1, 1, (3, 5))
    b_out = rng.uniform(-1, 1, 2)
    parts = {"input-weights": w_in, "output-weights": w_out, "label-weights": w_b, "state": r}
    parts |= {"input-bias": b_in, "output-bias": b_out}
    options = [f"--{name}={saved(name, values)}" for name, values in parts.items()]
    options += ["--regime=reservoir", "--leak=0.3", "--label=0.7", "--square-odd"]
    dde("fold", saved("a", a), *options, "-o", "net.h5")
    saved("u", u)
    states, readings = [r], []
    for cycle in range(7):
        readings.append(w_out @ np.where(np.arange(5) % 2, r**2, r) + b_out)
        drive = w_in @ (u[cycle] if cycle < 3 else readings[-1]) + b_in + 0.7 * w_b
        r = 0.7 * r + 0.3 * np.tanh(a @ r + drive)
        states.append(r)
    return np.array(states[:7]), np.array(readings)


def solve_slot_by_slot(slots, length, start, history, slope):
    """The method of steps with an adaptive solver. slope(slot, t, x, past) may call past(t)."""
    pieces, ends = [], [start]

    def past(t, slot):
        return history(slot) if slot < 0 else pieces[slot](t)[0]

    for k in range(slots):
        solution = solve_ivp(
            lambda t, x, k=k: [slope(k, t, x[0], past)],
            (k * length, (k + 1) * length),
            [ends[-1]],
            method="DOP853",
            rtol=1e-11,
            atol=1e-13,
            dense_output=True,
        )
        pieces.append(solution.sol)
        ends.append(solution.y[0, -1])
    return np.array(ends[1:])


def tap_sum(signals, row, read):
    total = signals["drive"][row]
    for name, heights in signals.items():
        if name[0] in "MQ" and heights[row]:
            total += heights[row] * read(int(name[1:])) ** (1 + (name[0] == "Q"))
    return total


def test_the_worked_example_and_its_record(three):
    dde("run", three, "-i", INPUT, "--substeps", 64, "-o", "run.h5")
    with h5py.File("run.h5") as run:
        assert (run.attrs["kind"], run.attrs["format_version"]) == (b"dde_run", 1)
        exact = [0.165704780824, 0.141500535537, 0.004957273327]
        limit = [0.256576526855, 0.119361844011, -0.298690660439]
        np.testing.assert_allclose(run["output"][0], exact, atol=2.1e-7)
        np.testing.assert_allclose(run["nodes/target"][1], limit, atol=1e-12)
        np.testing.assert_array_equal(run["nodes/drive"], [[0.1, -0.2, 0.3], [0.3, 0.1, -0.2]])
        np.testing.assert_allclose(run["nodes/time"], [[0.5, 1, 1.5], [2, 2.5, 3]])
        nodes, time, x = run["nodes/x"][:], run["signal/time"][:], run["signal/x"][:]
        np.testing.assert_allclose(np.interp(run["nodes/time"], time, x), nodes, atol=1e-15)
        np.testing.assert_allclose(x[:65], np.tanh(0.1) * -np.expm1(-time[:65]), atol=1e-15)
        np.testing.assert_array_equal(run["distance"], abs(nodes - run["nodes/target"]).max(1))
        assert list(run["modulations/delay_steps"]) == [1, 3, 4]
        heights = [np.zeros((3, 3)), [[-0.3, 0, 0], [0.5, 0, -0.1], [0, 0.2, 0.4]]]
        np.testing.assert_allclose(run["modulations/heights"], heights)
        theta, distance = run["sweep/theta"][:], run["sweep/continuous_distance"][:]
        bound = 2 * np.exp(-theta) * (1 + 0.8 * theta)
        np.testing.assert_allclose(run["sweep/continuous_bound"], bound)
        assert (distance < bound).all() and (np.diff(distance) < 0).all()


def test_layers_of_any_widths_unfold_exactly_and_run_as_their_perceptron():
    rng = np.random.default_rng(1)
    widths = [4, 7, 3, 5]
    weights = [rng.normal(size=shape) for shape in zip(widths[1:], widths[:-1], strict=True)]
    biases = [rng.normal(size=width) for width in widths]
    w_in, w_out, u = (rng.normal(size=shape) for shape in [(4, 6), (2, 5), (3, 6)])
    with h5py.File("mine.h5", "w") as mine:
        mine["first"] = weights[0]
    dde(
        *("fold", "mine.h5:/first", saved("w3", weights[1]), saved("w4", weights[2])),
        *(f"--bias={saved(f'b{k}', biases[k])}" for k in (1, 2, 3)),
        *("--input-weights", saved("in", w_in), "--input-bias", saved("b0", biases[0])),
        *("--output-weights", saved("out", w_out), "--softmax", "--activation=relu", "-onet.h5"),
    )
    dde("unfold", "net.h5", "-o", "back.h5")
    with h5py.File("back.h5") as back:
        names = ["W2", "W3", "W4", "b_in", "b2", "b3", "b4", "W_in", "W_out"]
        for name, values in zip(names, [*weights, *biases, w_in, w_out], strict=True):
            np.testing.assert_array_equal(back[name], values)
    printed = dde("unfold", "net.h5", "--layer", 3).stdout
    np.testing.assert_array_equal(np.loadtxt(io.StringIO(printed), delimiter=","), weights[1])
    x = u
    for w, b in zip([w_in, *weights], biases, strict=True):
        x = np.maximum(x @ w.T + b, 0)
    odds = np.exp(x @ w_out.T)
    for scheme in ["--scheme=limit", "--scheme=ramp", "--theta=60"]:
        found = outputs("net.h5", "-i", saved("u", u), scheme)
        np.testing.assert_allclose(found, odds / odds.sum(1, keepdims=True), atol=1e-12)


def test_a_limit_keeps_the_heaviest_diagonals_of_all_layers():
    weights = np.random.default_rng(2).normal(size=(2, 9, 9))
    dde("fold", saved("a", weights[0]), saved("b", weights[1]), "--max-delays=5", "-o", "net.h5")
    dde("unfold", "net.h5", "-o", "back.h5")
    delay = 9 + np.subtract.outer(np.arange(9), np.arange(9))
    heaviest = np.argsort(np.bincount(delay.ravel(), (weights**2).sum(0).ravel()))[-5:]
    lost = weights * ~np.isin(delay, heaviest)
    with h5py.File("back.h5") as back, h5py.File("net.h5") as net:
        np.testing.assert_array_equal([back["W2"], back["W3"]], weights - lost)
        assert net.attrs["lost_links"] == np.count_nonzero(lost)
        assert net.attrs["lost_norm"] == pytest.approx(
            np.sqrt((lost**2).sum() / (weights**2).sum())
        )
        assert net.attrs["lost_row_sum"] == pytest.approx(abs(lost).sum(2).max())


@pytest.mark.parametrize("scheme", ["map", "euler", "ramp"])
def test_a_reservoir_runs_open_then_closed(reservoir, scheme):
    found = outputs("net.h5", "-i", "u", "--closed", 3, "--scheme", scheme)
    np.testing.assert_allclose(found, reservoir[1], atol=1e-14)


def test_the_ramp_waveforms_make_an_independent_solver_run_the_reservoir(reservoir):
    states, half = reservoir[0], 0.35
    signals = columns("signals", "net.h5", "-i", "u", "--closed", 3, "--ramp", "--theta", 2 * half)
    np.testing.assert_allclose(signals["time"], half * np.arange(60))

    def slope(k, t, x, past):
        if not signals["gate"][k]:
            return 0

        def read(n):
            return past(t - (2 * n - 1) * half, k - (2 * n - 1))

        level = signals["leak_tap"][k] * read(5) + 0.3 * np.tanh(tap_sum(signals, k, read))
        return (level - read(1)) / half

    ends = solve_slot_by_slot(60, half, states[0, -1], lambda k: states[0, k // 2], slope)
    np.testing.assert_allclose(ends[1::2].reshape(6, 5), states[1:], atol=1e-12)


@pytest.mark.parametrize("regime", ["recurrent", "reservoir"])
def test_fine_steps_agree_with_an_independent_solver_on_the_waveforms(reservoir, regime):
    state, alpha, theta = reservoir[0][0], 1.3, 0.8
    drive = ["net.h5", "-i", "u", "--theta", theta]
    if regime == "recurrent":
        parts = ["--input-weights=input-weights", "--state=state", "--input-activation=sin"]
        dde("fold", "a", "--regime=recurrent", *parts, "-o", "net.h5", "--force")
    else:
        drive += ["--closed", 2]
    signals = columns("signals", *drive)
    fine = ["--scheme=continuous", "--substeps=1024", "--cycles=5", "--alpha", alpha]
    dde("run", *drive, *fine, "-o", "run.h5")

    def slope(k, t, x, past):
        def read(n):
            return past(t - n * theta, k - n)

        f = np.tanh(tap_sum(signals, k, read))
        return f - alpha * x if regime == "recurrent" else alpha * (0.7 * read(5) + 0.3 * f - x)

    ends = solve_slot_by_slot(len(signals["time"]), theta, state[-1], state.__getitem__, slope)
    with h5py.File("run.h5") as run:
        np.testing.assert_allclose(run["nodes/x"][:].ravel(), ends, atol=2e-7)


def test_the_waveforms_of_a_held_loop_make_an_independent_solver_run_it(reservoir):
    state, alpha, theta = reservoir[0][0], 1.3, 0.8
    drive = ["net.h5", "-i", "u", "--theta", theta, "--closed", 2, "--loop=held"]
    signals = columns("signals", *drive)
    assert not any(name[0] == "Q" for name in signals)
    fine = ["--scheme=continuous", "--substeps=1024", "--cycles=5", "--alpha", alpha]
    dde("run", *drive, *fine, "-o", "run.h5")

    def slope(k, t, x, past):
        def read(n):
            return past(t - n * theta, k - n)

        total = tap_sum(signals, k, read)
        for slot in range(k // 5 * 5 - 5, k // 5 * 5) if k >= 5 else []:
            node = past((slot + 1) * theta, slot) ** (1 + signals["square"][slot])
            total += sum(signals[f"in{c}"][k] * signals[f"out{c}"][slot] * node for c in (1, 2))
        return alpha * (0.7 * read(5) + 0.3 * np.tanh(total) - x)

    ends = solve_slot_by_slot(25, theta, state[-1], state.__getitem__, slope)
    with h5py.File("run.h5") as run:
        np.testing.assert_allclose(run["nodes/x"][:].ravel(), ends, atol=2e-7)


def test_the_report_counts_the_waveforms_of_a_closed_loop(reservoir):
    names = list(columns("signals", "net.h5", "--closed=1"))
    linear, squared = ({name[1:] for name in names if name[0] == kind} for kind in "MQ")
    assert (
        f"delay lines {len(linear | squared | {'5'})}, "
        f"modulations {len(linear)} linear and {len(squared)} squared"
    ) in dde("check", "net.h5").stdout
    report = dde("fold", "net.h5", "--max-delays=2", "-o", "two.h5").stdout
    assert "not refitted (only a replica" in report
    kept = {name for name in columns("signals", "two.h5", "--closed=1") if name[0] in "MQ"}
    assert len(kept) == 2
    assert f"delay lines {len(kept | {'M5'})}, modulations 2," in report


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("Property I is", {"layers/2/delay_steps": [1, 3.5, 4]}),
        ("Property I is", {"layers/2/delay_steps": [1, 3, 6]}),
        ("Property I is", {"layers/2/delay_steps": [0, 3, 4]}),
        ("Property I is", {"layers/2/delay_steps": [1, 3, 3]}),
        ("Property II is", {"layers/2/slot": [0, 2, 2, 1, 2]}),
        ("Property II is", {"layers/2/slot": [-1, 0, 2, 1, 2]}),
        ("Property II is", {"layers/2/height": [1, 2, np.nan, 4, 5]}),
        ("Property III is", {"layers/2/slot": [1, 0, 2, 1, 2]}),
        ("Property III is", {"layers/2/slot": [0, 0, 2, 0, 2]}),
        (
            "Property IV is",
            {"layers/1/delay_steps": [3], "layers/1/delay_ptr": [0, 1]}
            | {"layers/1/slot": [0], "layers/1/height": [0.5]},
        ),
        ("Property V is", {"W_in": np.ones((2, 3))}),
        ("Property V is", {"layers/1/bias": np.ones(3)}),
        ("Property VI is", {"layers/2/bias": np.ones(6)}),
        ("never fall", {"layers/2/delay_ptr": [0, 4, 3, 5]}),
        ("must end with", {"layers/2/delay_ptr": [0, 1, 3, 4]}),
        ("not finite", {"state": [0, np.inf, 0]}),
    ],
)
def test_a_broken_property_is_named(three, words, changes):
    with h5py.File(three, "r+") as net:
        for name, values in changes.items():
            net["dde"].pop(name, None)
            net["dde"][name] = values
    refused(words, "check", three)


def test_a_hand_written_network_needs_only_the_essentials():
    with h5py.File("own.h5", "w") as own:
        group = own.create_group("dde")
        group.attrs.update(regime="recurrent", N=2, theta=0.5, alpha=1)
        group.update(delay_steps=[1, 3], delay_ptr=[0, 1, 2], slot=[0, 1], height=[0.25, -2])
    assert "I to III hold" in dde("check", "own.h5").stdout
    assert dde("unfold", "own.h5").stdout == "0,0.25\n-2,0\n"


def test_foreign_later_and_oversized_files_are_refused(three):
    refused("not an HDF5 file", "check", WEIGHTS)
    h5py.File("empty.h5", "w").close()
    refused("no folded network", "check", "empty.h5")
    with h5py.File(three, "r+") as net:
        net["dde"].create_dataset("W_in", (3, 1 << 40), float, chunks=(1, 8))
    refused("limit", "check", three)
    with h5py.File(three, "r+") as net:
        net.attrs["format_version"] = 2
    refused("format 2", "check", three)


def test_mistakes_are_named_and_nothing_is_lost(three):
    before = Path(three).read_bytes()
    refused("--force", "fold", WEIGHTS, "-o", three)
    refused("is the input", "run", three, "-i", INPUT, "-o", three, "--force")
    refused("is the input", "fold", f"{three}:/dde/state", "-o", three, "--force")
    refused("3 nodes feed it", "fold", WEIGHTS, saved("w", np.ones((2, 2))), "-o", three, "--force")
    refused("--regime reservoir", "fold", WEIGHTS, "--leak=0.5", "-o", "x.h5")
    dde("unfold", three, "-o", "matrices.h5")
    refused("/DATASET", "fold", "matrices.h5", "-o", "x.h5")
    Path("matrices.h5").unlink()
    refused("takes 3 inputs", "run", three, "-i", "w")
    refused("give --input", "run", three)
    refused("only to a reservoir", "run", three, "--closed=3")
    refused("unstable", "run", three, "-i", INPUT, "--scheme=euler", "--theta=2")
    assert Path(three).read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == [three, "w"]
