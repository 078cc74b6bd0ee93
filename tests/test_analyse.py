"""rc_ensemble analyse, against known answers, NumPy and two other implementations."""

import json
import subprocess

import h5py
import numpy as np
import pytest
from programs import ENVIRONMENT, command, ensemble, run
from pytest import approx
from recordings import analyse, cascades, driven_branching, mixture, noise, save, spread_over

VERDICT_ONLY = ("--only", "avalanches,branching_ratio")


@pytest.fixture
def random():
    return np.random.default_rng(1)


def covers(figure, value):
    return figure["ci_low"] <= value <= figure["ci_high"]


def test_critical_branching_has_its_exponents(tmp_path, random):
    activity = cascades(random, 100_000, longest=1500)
    found = analyse(tmp_path, activity)
    assert found["conclusion"] == "consistent"
    assert found["clusters"] is found["shifted"] is found["participation_ratio"] is None
    assert {"clusters", "coarse_graining", "participation_ratio"} <= set(found["notes"])
    given = analyse(tmp_path, activity, "--sizes", "10:10000", "--durations", "30:1000")
    for laws in (found["avalanches"], given["avalanches"]):
        assert laws["count"] == 100_000
        assert laws["size_exponent"]["value"] == approx(-1.5, abs=0.015)
        assert laws["duration_exponent"]["value"] == approx(-2, abs=0.12)
        assert laws["growth_exponent"]["value"] == approx(2, abs=0.07)
        assert laws["collapse_exponent"]["value"] == approx(2, abs=0.07)
        assert laws["crackling_gap"]["value"] == approx(0, abs=0.2)
        assert laws["step_exponent"]["value"] == approx(1, abs=0.03)


def test_shapes_that_collapse_exactly(tmp_path, random):
    """Each avalanche is a parabola as high as the root of its duration: it grows as T^1.5."""
    pieces = []
    for duration in (30 * 20 ** random.random(600)).astype(int):
        time = (np.arange(duration) + 0.5) / duration
        pieces += [[0], np.ceil(1e4 * duration**0.5 * time * (1 - time))]
    laws = analyse(tmp_path, np.concatenate([*pieces, [0]]))["avalanches"]
    assert laws["growth_exponent"]["value"] == approx(1.5, abs=0.002)
    assert laws["collapse_exponent"]["value"] == approx(1.5, abs=0.002)
    assert laws["collapse_error"]["value"] < 0.005


def test_the_branching_ratio_survives_subsampling(tmp_path, random):
    seen = random.binomial(driven_branching(random, 100_000, 0.98, 100), 0.01)
    found = analyse(tmp_path, seen)
    assert found["branching_ratio"]["value"] == approx(0.98, abs=0.005)
    assert found["one_step_slope"]["value"] < 0.3


def test_agreement_with_mrestimator(tmp_path):
    """mrestimator 0.2.0 gave these, by fit(coefficients(seen.T, steps=(1, 200), method="ts"),
    fitfunc="exp"). NumPy keeps the streams of RandomState fixed."""
    random = np.random.RandomState(1)
    seen = random.binomial(driven_branching(random, 50_000, 0.98, 100), 0.05)
    found = analyse(tmp_path, seen, "--lags", 200)
    assert found["recording"]["event_count"] == 252726
    assert found["one_step_slope"]["value"] == approx(0.579001, abs=1e-4)
    assert found["branching_ratio"]["value"] == approx(0.981094, abs=1e-4)


def test_agreement_with_edgeofpy(tmp_path):
    """edgeofpy 0.0.1 on powerlaw 2.0.0 gave these, by detect_avalanches(max_iei=1) and fit_powerlaw
    on the same ranges."""
    activity = cascades(np.random.RandomState(2), 5000, longest=300)
    found = analyse(tmp_path, activity, "--sizes", "10:9999", "--durations", "10:99")
    assert (found["recording"]["event_count"], found["avalanches"]["count"]) == (1537997, 5000)
    assert found["avalanches"]["size_exponent"]["value"] == approx(-1.514398, abs=3e-4)
    assert found["avalanches"]["duration_exponent"]["value"] == approx(-1.872211, abs=3e-4)


def test_events_and_bins_match_numpy(tmp_path, random):
    values = 5 + 1e-9 * noise(random, 30_000, 3, 0.8)
    z = (values - values.mean(0)) / values.std(0)
    events = np.r_[0, ((z[:-1] <= 1.5) & (z[1:] > 1.5)).sum(1)]
    width = round(len(events) / events.sum())
    busy = events[: len(events) // width * width].reshape(-1, width).any(1)
    found = analyse(tmp_path, values, "--event-threshold", 1.5)
    assert (found["recording"]["event_count"], found["recording"]["bin"]) == (events.sum(), width)
    assert found["avalanches"]["count"] == (busy[:-1] & ~busy[1:]).sum() - busy[0]


def test_coarse_graining_of_independent_and_identical_units(tmp_path, random):
    found = analyse(tmp_path, noise(random, 8000, 70))["coarse_graining"]
    assert found["variance_exponent"]["value"] == approx(1, abs=0.01)
    assert found["silence_exponent"]["value"] == approx(1, abs=0.01)
    assert found["spectrum_exponent"]["value"] == approx(0, abs=0.02)
    same = analyse(tmp_path, noise(random, 8000, 1) * np.arange(1, 71))
    assert same["coarse_graining"]["variance_exponent"]["value"] == approx(2, abs=1e-4)
    assert same["coarse_graining"]["silence_exponent"]["value"] == approx(0, abs=1e-4)
    assert list(same["participation_ratio"].values()) == approx([1, 1, 1], abs=1e-4)
    assert same["difference"]["coarse_graining"]["variance_exponent"]["value"] == approx(1, abs=0.1)


def test_coarse_graining_finds_a_hidden_hierarchy(tmp_path, random):
    """Each block of 2^l units shares a noise of variance 2^-l, and the units are then mixed up."""
    levels = np.arange(7)
    values = sum(
        np.repeat(noise(random, 20_000, 64 >> i), 1 << i, 1) / 2 ** (i / 2) for i in levels
    )
    sizes = 2 ** levels[:5]
    variances = [sum(size * min(size, 1 << i) / 2**i for i in levels) for size in sizes]
    modes = [sum(min(1, 16 / 2**i) for i in levels if 16 >> min(i, 4) >= r) for r in range(1, 9)]
    found = analyse(tmp_path, values[:, random.permutation(64)])["coarse_graining"]
    for name, x, y in (("variance", sizes, variances), ("spectrum", range(1, 9), modes)):
        slope = np.polyfit(np.log(x), np.log(y), 1)[0]
        assert found[f"{name}_exponent"]["value"] == approx(slope, abs=0.02)


def test_participation_ratio_of_a_linear_network(tmp_path, random):
    units, radius = 300, 0.5
    links = random.standard_normal((units, units)) * radius / np.sqrt(units)
    response = np.linalg.inv(np.eye(units) - links)
    values = noise(random, 6000, units) @ response.T
    found = analyse(tmp_path, values, "--only", "participation_ratio")["participation_ratio"]
    seen, true = (np.linalg.eigvalsh(c) for c in (np.cov(values.T), response @ response.T))
    assert found["value"] == approx(seen.sum() ** 2 / (seen**2).sum(), rel=1e-5)
    assert covers(found, true.sum() ** 2 / (true**2).sum())
    assert found["value"] == approx(units * (1 - radius**2) ** 2, rel=0.06)


@pytest.mark.parametrize("memory", [0, 0.9, 0.99])
@pytest.mark.parametrize("rank", [None, 1, 3])
def test_noise_is_not_called_critical(tmp_path, random, rank, memory):
    values = (
        mixture(random, 30_000, 24, rank, memory) if rank else noise(random, 30_000, 24, memory)
    )
    rates = np.exp(2 * values / values.std(0).max() - 4)
    for seen in (values, random.poisson(rates)):
        found = analyse(tmp_path, seen, *VERDICT_ONLY)
        assert found["conclusion"] != "consistent"
        assert not found["verdict"].startswith("Consistent")


def test_branching_is_called_critical_only_near_one(tmp_path, random):
    critical, below = (
        analyse(tmp_path, spread_over(random, cascades(random, 5000, ratio, 300), 8), *VERDICT_ONLY)
        for ratio in (1, 0.9)
    )
    assert (critical["conclusion"], below["conclusion"]) == ("consistent", "not_shown")
    assert "Shifting the units destroys" in critical["verdict"]


def test_a_cap_on_sizes_does_not_hide_branching(tmp_path, random):
    activity = cascades(random, 20_000, longest=1500)
    totals = np.cumsum(activity)
    so_far = totals - np.maximum.accumulate(np.where(activity == 0, totals, 0))
    capped = np.where(so_far - activity < 10_000, activity, 0)
    assert analyse(tmp_path, capped)["conclusion"] == "consistent"


def leader_sizes(window, threshold):
    linked, free = np.corrcoef(window.T) > threshold, np.ones(window.shape[1], bool)
    for unit in range(len(free)):
        if free[unit]:
            yield (linked[unit] & free).sum()
            free &= ~linked[unit]


def test_clusters_match_numpy_and_the_file_is_read(tmp_path, random):
    values, stored = 1e-12 * mixture(random, 2100, 90, 3, 0.9), tmp_path / "out.h5"
    options = ("--threshold", 0.9, "--window", 100, "--rows", "51:2080", "--resamples", 100)
    found = analyse(tmp_path, values, *options, "-o", stored)
    sizes = [
        s for window in values[50:2050].reshape(20, 100, -1) for s in leader_sizes(window, 0.9)
    ]
    assert found["clusters"]["histogram"] == np.bincount(sizes, minlength=91).tolist()
    refit = json.loads(ensemble("fit", stored, "--json").stdout)
    assert refit == {**found["clusters"]["fit"], "task": "recording"}
    assert json.loads(ensemble("compare", stored, stored, "--json").stdout)[0]["ks"]["value"] == 0
    with h5py.File(stored) as file:
        for name in ("branching_ratio", "participation_ratio"):
            assert dict(file[f"tasks/recording/{name}"].attrs) == found[name]
    assert "analysed recording" in ensemble("show", stored, status=2).stderr
    assert (
        str(stored)
        in ensemble("analyse", f"{tmp_path}/recording.h5:/x", "-o", stored, status=2).stderr
    )
    run("rc_plot", stored, "-o", tmp_path / "plots")
    drawn = {path.name.split("-")[0] for path in (tmp_path / "plots").glob("*.png")}
    assert drawn == {"avalanches", "coarse_graining", "sizes"}
    page = (tmp_path / "plots" / "report.html").read_text()
    assert found["verdict"] in page and tmp_path.name not in page


def test_clocks_and_constant_units_change_nothing_else(tmp_path, random):
    counts = random.poisson(0.1, (3000, 8))
    table = np.c_[np.round(np.arange(3000) / 30, 2), counts, np.zeros(3000)]
    np.savetxt(
        tmp_path / "spikes.csv", table, "%g", ",", header="t,a,b,c,d,e,f,g,h,dead", comments=""
    )
    clean = analyse(tmp_path, counts)
    found = json.loads(ensemble("analyse", tmp_path / "spikes.csv", "--json").stdout)
    assert "clocks" in found["notes"]["recording"] and "column 10" in found["notes"]["recording"]
    for name in ("avalanches", "branching_ratio", "coarse_graining", "participation_ratio"):
        assert found[name] == clean[name] is not None
    chosen = ensemble("analyse", tmp_path / "spikes.csv", "--json", "--columns", "a,b,c,d,e,f,g,h")
    assert json.loads(chosen.stdout) == clean == analyse(tmp_path, counts.T, "--times", "columns")


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (np.ones((200, 3)), (), "every column is constant"),
        (np.eye(10, 5000), (), "looks transposed"),
        (np.r_[np.sin(np.arange(99)), -9999], (), "row 100"),
        (np.eye(5), (), "at least 8 rows"),
        (np.eye(50), ("--window", 51), "window"),
        (np.eye(50), ("--rows", "2:51"), "50 rows"),
        (-np.eye(50), ("--events", "counts"), "column 1 holds no counts"),
        (np.eye(50), ("--only", "speed"), "choose from"),
    ],
)
def test_refusals_name_the_cause(tmp_path, values, options, message):
    done = ensemble("analyse", save(tmp_path / "x.h5", values), *options, status=2)
    assert message in done.stderr


def test_missing_is_none_in_any_letter_case(tmp_path):
    values = np.r_[np.sin(np.arange(99)), -9999]
    found = [analyse(tmp_path, values, "--missing", word) for word in ("none", "None", "NONE")]
    assert found[0] == found[1] == found[2]


def test_slopes_that_rise_with_the_lag_give_no_branching_ratio(tmp_path, random):
    """An echo: slopes are 0 until lag 30, so a fit ends at the edge of its search."""
    sources = random.poisson(2, 20_030)
    found = analyse(tmp_path, sources[30:] + sources[:-30], "--lags", 30)
    assert found["branching_ratio"] is None
    assert covers(found["one_step_slope"], 0)
    assert "No b m^k fits" in found["notes"]["branching_ratio"]


def test_scant_recordings_get_notes_and_never_a_nan(tmp_path, random):
    for trial in range(30):
        shape = random.choice([8, 9, 40, 333]), random.choice([1, 2, 4, 5, 33])
        values = noise(random, *shape) if trial % 3 == 0 else random.poisson(0.01 * trial, shape)
        values[1, 0] += 1
        found = analyse(tmp_path, values, "--resamples", 20)
        for name in ("avalanches", "branching_ratio", "coarse_graining", "participation_ratio"):
            assert found[name] is not None or found["notes"][name]
        assert ("transposed" in found["notes"].get("recording", "")) == (shape[1] > shape[0])
        text = ensemble("analyse", f"{tmp_path}/recording.h5:/x", "--resamples", 20).stdout
        assert not {"nan", "-nan", "inf", "-inf"} & set(
            text.translate({91: 32, 93: 32, 44: 32}).split()
        )


def test_memory_grows_only_by_the_input(tmp_path, random):
    def peak_bytes(rows):
        source = save(tmp_path / "x.h5", random.poisson(0.2, (rows, 4)).astype(np.int8))
        line = ["/usr/bin/time", "-f", "%M", *command("rc_ensemble", "analyse", source)]
        done = subprocess.run(line, env=ENVIRONMENT, capture_output=True, text=True, check=True)
        return 1024 * int(done.stderr.split()[-1])

    assert peak_bytes(1_500_000) - peak_bytes(300_000) < 1.15 * 1_200_000 * 4 * 8


def test_a_participation_ratio_keeps_within_its_bounds(tmp_path, random):
    bursty = random.poisson(random.lognormal(0, 3, (1500, 1)) * random.random((1500, 12)) ** 4)
    for values in bursty, random.standard_normal((1500, 12)):
        found = analyse(tmp_path, values, "--only", "participation_ratio")["participation_ratio"]
        assert 1 <= found["ci_low"] < found["value"] < found["ci_high"] <= 12
