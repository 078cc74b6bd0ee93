"""The verdict tells power laws from laws that only look like one, also in stored results."""

import itertools
import json
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ROOT, ensemble
from rc_ensemble.plot.result import Point
from rc_ensemble.plot.verdict import verdict_of
from studies import attributes, read

POSITIVE = ("power_law", "near_power_law")
# Counts of the sizes 1, 2, ...
NEAR_GEOMETRIC = [4083, 1192, 561, 231, 95, 45, 17, 2, 4, 1]
POISSON = [27, 97, 172, 272, 319, 327, 284, 194, 138, 85, 49, 13, 10, 4, 1, 1, 0, 1]


def judge(sizes, counts, bounds):
    rows = "".join(f"{s} {count}\n" for s, count in zip(sizes, counts, strict=True))
    Path("sizes.txt").write_text("size count\n" + rows)
    words = ["--range", bounds, "--resamples", 100, "--json"]
    return json.loads(ensemble("fit", "sizes.txt", *words).stdout)


def is_called_a_law(values, bounds):
    return judge(*np.unique(values, return_counts=True), bounds)["conclusion"] in POSITIVE


@pytest.mark.parametrize(
    ("counts", "bounds", "conclusion", "reason"),
    [
        (NEAR_GEOMETRIC, "1:10", "not_power_law", "an exponential"),
        (NEAR_GEOMETRIC, "auto:", "undecided", "less than a decade"),
        (POISSON, "auto:", "undecided", "less than a decade"),
        ([10**6 // s**2 for s in range(1, 11)], "1:10", "power_law", "within chance"),
        ([10**6 // s**2 for s in range(1, 11)], "2:10", "undecided", "less than a decade"),
        ([10**4 // s**5 for s in range(1, 7)], "1:1000", "undecided", "less than a decade"),
        ([100 * s for s in range(1, 21)], "1:20", "undecided", "does not fall"),
        ([round(50 / s**0.3) for s in range(1, 11)], "1:10", "undecided", "not ruled out"),
    ],
)
def test_the_conditions_of_a_positive_verdict(counts, bounds, conclusion, reason):
    found = judge(range(1, len(counts) + 1), counts, bounds)
    assert found["conclusion"] == conclusion
    assert reason in found["verdict"]


@pytest.mark.parametrize(
    ("law", "parameters"),
    [
        ("poisson", [(1,), (2,), (3,), (5,), (9,)]),
        ("binomial", [(10, 0.3), (20, 0.1), (20, 0.5), (100, 0.03), (1000, 0.008)]),
        ("geometric", [(0.6,), (0.3,), (0.1,), (0.03,), (0.01,)]),
    ],
)
def test_light_tails_are_not_called_power_laws(law, parameters):
    draw = getattr(np.random.default_rng(1), law)
    cases = itertools.product(parameters, [300, 3000, 30000], ["auto:", "auto", "1:10", "2:30"])
    assert np.mean([is_called_a_law(draw(*p, n), bounds) for p, n, bounds in cases]) <= 1 / 30


@pytest.mark.parametrize("bounds", ["auto:", "1:", "auto", "1:100"])
def test_true_laws_are_recognised(bounds):
    random, found = np.random.default_rng(2), []
    for gamma, n in itertools.product([1.6, 1.8, 2, 2.5, 3], [500, 1000, 3000, 10000]):
        values = random.zipf(gamma, n)
        found.append(
            is_called_a_law(values if bounds[-1] == ":" else values[values <= 100], bounds)
        )
    assert sum(found) >= 17


@pytest.fixture
def lax_results():
    with tarfile.open(ROOT / "tests" / "fixtures" / "release_1_lax.tar.xz") as archive:
        archive.extractall()


def plotted(path):
    with h5py.File(path) as file:
        return verdict_of(Point(file).tasks["lorenz"])


def test_a_wrong_stored_verdict_is_not_repeated(lax_results):
    assert attributes("narrow.h5", "tasks/lorenz/fit")["conclusion"] == b"power_law"
    for words in (["show"], ["fit"], ["show", "--json"]):
        text = " ".join(ensemble(*words, "narrow.h5").stdout.split())
        assert "Undecided about a power law" in text and "span less than a decade" in text
    assert plotted("narrow.h5").conclusion == "undecided"
    assert "span less than a decade" in plotted("narrow.h5").sentence


@pytest.mark.parametrize(
    ("changes", "conclusion"),
    [
        ({}, "power_law"),
        ({"ml/gamma": 0.5}, "undecided"),
        ({"ml/ci_low": -1.5, "ml/ci_high": -1.5}, "undecided"),
        ({"rivals/exponential/log_likelihood_ratio": 6.8}, "undecided"),
        ({"rivals/exponential/p_value": 0.11}, "undecided"),
        ({"rivals/exponential/log_likelihood_ratio": -9.0}, "not_power_law"),
    ],
)
def test_show_and_rc_plot_judge_stored_figures_alike(lax_results, changes, conclusion):
    passing = {
        "ml/s_max": 120,
        "rivals/exponential/log_likelihood_ratio": 7.0,
        "rivals/exponential/p_value": 0.01,
    }
    with h5py.File("narrow.h5", "r+") as file:
        for path, value in (passing | changes).items():
            group, name = path.rsplit("/", 1)
            file["tasks/lorenz/fit"][group].attrs[name] = value
    assert f'"{conclusion}"' in ensemble("show", "narrow.h5", "--json").stdout
    assert plotted("narrow.h5").conclusion == conclusion


def test_stored_replicas_with_a_valid_time_of_0_are_dropped_on_extending(lax_results):
    assert read("void.h5", "attempts/accepted").sum() == 3
    assert not read("void.h5", "tasks/flip/valid_time").any()
    ensemble("void.ini", "--set", "ensemble.replicas=4", status=3)
    assert not read("void.h5", "attempts/accepted").any()
