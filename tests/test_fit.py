"""rc_ensemble fit on tables, against known answers and SciPy."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ensemble, public_data
from pytest import approx
from scipy import optimize, special

INVERSE_SQUARE = {1: 144, 2: 36, 3: 16, 4: 9}


def table(text):
    Path("sizes.txt").write_text(text)
    return "sizes.txt"


def histogram(counts):
    return table("".join(f"{size} {count}\n" for size, count in counts.items()))


def fit(path, *options):
    return json.loads(ensemble("fit", path, "--json", *options).stdout)


def drawn(weights, n, seed):
    """A histogram of n values from sizes 1, 2, ... with these weights."""
    counts = np.random.default_rng(seed).multinomial(n, weights / weights.sum())
    return {size: int(count) for size, count in enumerate(counts, 1) if count}


def test_words_of_moby_dick():
    words = public_data("csn_words.txt")
    found = fit(words)
    ml = found["ml"]
    assert (ml["s_min"], ml["s_max"], ml["n"]) == (7, None, 2958)
    assert ml["gamma"] == approx(-1.9527, abs=1e-4)
    assert ml["standard_error"] == approx(0.0175, rel=0.08)
    assert ml["ks_distance"] == approx(0.00825, abs=1e-5)
    assert 0.4 < ml["p_value"] < 0.8
    assert found["rivals"]["cutoff"]["p_value"] == approx(0.18, abs=0.01)
    assert found["conclusion"] == "power_law"
    bounded = fit(words, "--range", "2:55")["ml"]
    assert bounded["gamma"] == approx(-1.8042, abs=1e-4)
    assert bounded["standard_error"] == approx(0.0123, rel=0.08)


def test_links_to_web_sites():
    found = fit(public_data("csn_weblinks.hist"), "--range", "3684:", "--resamples", 10)
    assert (found["ml"]["s_min"], found["ml"]["n"]) == (3684, 28986)
    assert found["ml"]["gamma"] == approx(-2.3354, abs=1e-4)
    assert "size 0" in found["note"]


@pytest.mark.parametrize("beyond", [{}, {9: 500}])
def test_the_law_is_normalised_over_its_range(beyond):
    counts = INVERSE_SQUARE | beyond
    found = fit(histogram(counts), "--range", "1:4")
    for method in ("ml", "ks", "ls"):
        law = found[method]
        assert (law["gamma"], law["ks_distance"], law["distance"]) == approx((-2, 0, 0), abs=1e-8)
        assert (law["p_value"], law["n"]) == (1, 205)
        assert law["normalisation"] == approx(144 / sum(counts.values()))


@pytest.mark.parametrize(
    ("counts", "gamma"),
    [
        ((12, 6, 4, 3), -1),
        ((5, 5, 5, 5), 0),
        ((1728000, 54000, 7111, 1688), -5),
        ((1, 8, 27, 64), 3),
        ((2**40, 1), -40),
    ],
)
def test_no_exponent_is_clamped(counts, gamma):
    found = fit(histogram(dict(enumerate(counts, 1))), "--range", f"1:{len(counts)}")
    assert found["ml"]["gamma"] == approx(gamma, abs=1e-3)
    assert found["ls"]["gamma"] == approx(gamma, abs=1e-3)
    assert found["ks"]["gamma"] == approx(gamma, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("7\n", [], "only one value"),
        ("", [], "sizes.txt"),
        ("-1 2 3\n", [], "size -1 (entry 1) is negative"),
        ("2\n-1\n3\n", [], "size -1 (entry 2) is negative"),
        ("1 2000\n", [], "all 2000 values from size 1 have the same size"),
        ("0\n0\n", [], "no sizes of 1 or more"),
        ("1\n2.5\n", [], "size 2.5 (entry 2) is not a whole number"),
        ("1 0.75\n2 0.25\n", [], "count 0.75 (entry 1) is not a whole number"),
        ("1\n1e300\n", [], "over the limit"),
        ("1 9e12\n2 9e12\n", [], "more than the limit"),
        ("1 2 3\n4 5 6\n", [], "--columns"),
        ("1\n2\n", ["--range", "5:9"], "no value on [5, 9]"),
        ("1\n2\n", ["--range", "9:5"], "no range of sizes"),
        ("1\n2\n", ["--task", "lorenz"], "is a table"),
        ("1\n2\n", ["--resamples", "-1"], "--resamples"),
    ],
)
def test_bad_input_names_its_cause(text, options, cause):
    done = ensemble("fit", table(text), *options, status=2)
    assert cause in done.stderr
    assert not done.stdout


def test_resamples_of_one_size_are_counted():
    found = fit(histogram({1: 30, 2: 1}), "--range", "1:2")
    assert found["ml"]["gamma"] == approx(-np.log2(30))
    assert found["unusable_resamples"] == approx(1000 * (30 / 31) ** 31, abs=50)
    assert found["conclusion"] == "undecided"
    assert "too narrow" in found["note"]


def test_a_zigzag_is_rejected():
    found = fit(histogram({1: 100, 2: 1, 3: 100, 4: 1}), "--range", "1:4")
    assert [found[method]["p_value"] for method in ("ml", "ks")] == [0, 0]
    assert found["conclusion"] == "not_power_law"


def test_every_form_of_a_sample_gives_one_fit():
    values = np.random.default_rng(0).permutation(
        np.repeat(list(INVERSE_SQUARE), list(INVERSE_SQUARE.values()))
    )
    expected = fit(histogram(INVERSE_SQUARE), "--range", "1:4")
    assert fit(table("\n".join(map(str, values))), "--range", "1:4") == expected
    assert fit(table(" ".join(map(str, values))), "--range", "1:4") == expected
    wide = table("n,p,s\n9,0.1,4\n100,0.1,1\n36,0.1,2\n16,0.1,3\n44,0.1,1\n")
    assert fit(wide, "--range", "1:4", "--columns", "s,n") == expected
    with h5py.File("sizes.h5", "w") as file:
        file["sizes"] = values
    assert fit("sizes.h5:/sizes", "--range", "1:4") == expected


def test_the_seed_moves_only_what_is_resampled():
    path = histogram(drawn(np.arange(1, 50.0) ** -2, 2000, 1))
    one, again, other = (fit(path, "--range", "1:49", "--seed", seed)["ml"] for seed in (1, 1, 2))
    assert one == again
    assert one["gamma"] == other["gamma"]
    assert one["ci_low"] != other["ci_low"]


@pytest.mark.parametrize(("low", "high"), [(1, 60), (3, 5000), (200, 4000)])
def test_fits_and_rivals_agree_with_scipy(low, high):
    every = np.arange(1, 5001.0)
    counts = drawn(every**-1.3 * np.exp(-every / 900), 50000, low)
    found = fit(histogram(counts), "--range", f"{low}:{high}", "--resamples", 0)
    s = np.arange(low, high + 1.0)
    seen = np.array([counts.get(size, 0) for size in s])
    p = seen / seen.sum()

    def log_law(gamma=0, rate=0, curvature=0):
        return special.log_softmax(gamma * np.log(s) - rate * s - curvature * np.log(s) ** 2)

    def best(cost, *start):
        options = {"xatol": 1e-8, "fatol": 1e-9}
        return optimize.minimize(cost, start, method="Nelder-Mead", options=options)

    power = best(lambda x: -seen @ log_law(*x), -1)
    nearest = best(lambda x: np.abs(np.cumsum(p - np.exp(log_law(*x)))).max(), -1)
    slope = np.polyfit(np.log(s[seen > 0]), np.log(p[seen > 0]), 1)[0]
    assert found["ml"]["gamma"] == approx(power.x[0], abs=1e-6)
    assert found["ks"]["gamma"] == approx(nearest.x[0], abs=1e-6)
    assert found["ls"]["gamma"] == approx(slope)
    assert found["ls"]["distance"] == approx(np.abs(p - np.exp(log_law(slope))).sum() / (s @ p))
    for name, law in {
        "exponential": lambda x: log_law(rate=x[0] / high),
        "log_normal": lambda x: log_law(x[0], curvature=x[1] ** 2),
        "cutoff": lambda x: log_law(x[0], rate=x[1] ** 2 / high),
    }.items():
        rival, optimum = found["rivals"][name], best(lambda x, law=law: -seen @ law(x), 1, 1)
        assert rival["log_likelihood_ratio"] == approx(optimum.fun - power.fun, abs=0.05)
        stated = log_law(rival["gamma"], rival["rate"], rival["curvature"])
        assert -seen @ stated == approx(optimum.fun, abs=0.01)


def test_a_narrow_peak_in_a_wide_range_is_resolved():
    values = np.round(np.random.default_rng(3).lognormal(np.log(50000), 0.002, 5000))
    found = fit(
        table("\n".join(f"{value:.0f}" for value in values)), "--range", "1:", "--resamples", 100
    )
    assert found["rivals"]["log_normal"]["curvature"] == approx(
        0.5 / np.log(values).var(), rel=1e-3
    )
    assert found["conclusion"] == "not_power_law"


@pytest.mark.parametrize("direction", [1, -1])
def test_a_pile_at_a_bound_is_resolved(direction):
    bound, far = 10**7, 10**7 + direction * 5 * 10**6
    counts = {bound: 10**8, bound + direction: 10**7, far: 1}
    bounds = f"{min(counts)}:{max(counts)}"
    found = fit(histogram(counts), "--range", bounds, "--resamples", 0)
    mean_excess = (10**7 + 5 * 10**6) / sum(counts.values())
    rate = direction * np.log1p(1 / mean_excess)
    assert found["rivals"]["exponential"]["rate"] == approx(rate, rel=1e-3)


def test_a_planted_lower_bound_is_found():
    counts = drawn(np.maximum(np.arange(1, 200001.0), 12) ** -2.5, 30000, 4)
    ml = fit(histogram(counts), "--range", "auto:", "--resamples", 100)["ml"]
    assert 12 <= ml["s_min"] <= 20
    assert ml["ci_low"] < -2.5 < ml["ci_high"]


def test_huge_counts_and_ranges_finish():
    found = fit(histogram({1: 10**12, 10**6: 10**12, 10**15: 5}), "--range", "1:")
    assert found["conclusion"] == "not_power_law"
    assert found["ml"]["p_value"] is None
    assert "distinct sizes" in found["note"]


def test_the_text_gives_the_figures_of_the_json():
    path = histogram(drawn(np.arange(1, 50.0) ** -2, 2000, 1))
    found = fit(path, "--range", "1:49")
    text = " ".join(ensemble("fit", path, "--range", "1:49").stdout.split())
    assert found["verdict"] in text
    for method in ("ml", "ks", "ls"):
        assert "{gamma:.3f} [{ci_low:.3f}, {ci_high:.3f}]".format(**found[method]) in text


@pytest.mark.parametrize("seed", range(24))
def test_any_histogram_gives_a_sound_answer(seed):
    random = np.random.default_rng(seed)
    offset = int(random.choice([0, 0, 10**3, 10**9]))
    sizes = offset + np.unique(np.ceil(10 ** random.uniform(0, random.uniform(1, 9), 5 + seed)))
    counts = np.ceil(10 ** random.uniform(0, random.uniform(0, 9), len(sizes)))
    path = histogram({int(size): int(count) for size, count in zip(sizes, counts, strict=True)})
    bounds = [f"1:{sizes[-1]:.0f}", f"{sizes[0]:.0f}:", "auto", "auto:"][seed % 4]
    found = fit(path, "--range", bounds, "--resamples", 10)
    assert 0 <= found["ks"]["ks_distance"] <= found["ml"]["ks_distance"] + 1e-9 < 1
    assert found["ml"]["ci_low"] <= found["ml"]["gamma"] <= found["ml"]["ci_high"]
    for nested in ("log_normal", "cutoff"):
        assert found["rivals"][nested]["log_likelihood_ratio"] <= 0


def test_a_header_with_the_sizes_second_is_not_misread():
    Path("reversed.csv").write_text("count,size\n144,1\n36,2\n16,3\n9,4\n")
    assert "--columns 2,1" in ensemble("fit", "reversed.csv", status=2).stderr
    fit = ensemble("fit", "reversed.csv", "--columns", "2,1", "--range", "1:4", "--json")
    assert json.loads(fit.stdout)["ml"]["gamma"] == pytest.approx(-2)
    with h5py.File("own.h5", "w") as file:
        file["tasks/a/histogram"] = [0, 144, 36, 16, 9]
    assert "counts" in ensemble("fit", "own.h5:/tasks/a/histogram", status=2).stderr
