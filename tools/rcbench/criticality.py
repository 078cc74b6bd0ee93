"""rc_ensemble analyse beside mrestimator and edgeofpy.

The peers are spared imports, compilation and reading; analyse is timed as a whole command, and
from Python as they are.
"""

import contextlib
import io
import json
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import h5py
import numpy as np
import rc_ensemble as rc

from .measure import BIN, row, table, timed


def analyse(values: Any, *options: object) -> tuple[float, dict[str, Any]]:
    with h5py.File("recording.h5", "w") as file:
        file["x"] = values
    command = (BIN / "rc_ensemble", "analyse", "recording.h5:/x", "--json", *options)
    best = min((timed(*command) for _ in range(3)), key=lambda run: run.seconds)
    return best.seconds, json.loads(best.stdout)


def peer(work: Callable[[], float]) -> tuple[float, float]:
    """The second run counts."""
    with contextlib.redirect_stderr(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(2):
            start = time.perf_counter()
            value = work()
    return time.perf_counter() - start, value


def compare(case: str, ours: float, value: float, theirs: tuple[float, float]) -> None:
    row([case, ours, theirs[0], theirs[0] / ours, f"{value:.4f}", f"{theirs[1]:.4f}"])


def branching(random: np.random.Generator, bins: int) -> None:
    import mrestimator

    activity = np.full(bins, 100)
    for step in range(1, bins):
        activity[step] = random.poisson(0.98 * activity[step - 1] + 2)
    seen = random.binomial(activity, 0.05)

    def regress() -> float:
        slopes = mrestimator.coefficients(seen.reshape(16, -1), steps=(1, 250), method="sm")
        return float(mrestimator.fit(slopes, fitfunc="exp", numboot=100).mre)

    seconds, found = analyse(seen, "--only", "branching_ratio", "--lags", 250)
    case = f"m with its interval, {bins} bins: mrestimator"
    theirs = peer(regress)
    compare(case, seconds, found["branching_ratio"]["value"], theirs)
    called = partial(rc.analyse, seen, only="branching_ratio", lags=250)
    compare("The same, from Python", *peer(lambda: called()["branching_ratio"]["value"]), theirs)


def avalanches(random: np.random.Generator, count: int) -> None:
    import edgeofpy

    activity = [0]
    for _ in range(count):
        events, end = 1, len(activity) + 1000
        while events and len(activity) < end:
            activity.append(events)
            events = random.poisson(events)
        activity.append(0)
    counts = np.array([*activity, 1])

    def fit() -> float:
        runs = edgeofpy.detect_avalanches(counts[None], 1, max_iei=1)[0]
        edgeofpy.fit_powerlaw([run["dur_bin"] for run in runs], 32, 999)
        return -edgeofpy.fit_powerlaw([run["size"] for run in runs], 10, 9999)["power_law_exp"]

    ranges = ("--sizes", "10:9999", "--durations", "32:999")
    seconds, found = analyse(counts, "--only", "avalanches", *ranges)
    case = f"Exponents of {count} avalanches: edgeofpy"
    compare(case, seconds, found["avalanches"]["size_exponent"]["value"], peer(fit))


def criticality() -> None:
    """analyse beside mrestimator and edgeofpy, and on a large recording"""
    random = np.random.default_rng(1)
    table("Criticality", "Case", "Ours (s)", "Peer (s)", "Ratio", "Our value", "Peer's value")
    for bins in (100_000, 1_000_000):
        branching(random, bins)
    avalanches(random, 100_000)

    weights = 0.3 * random.standard_normal((8, 2000), np.float32)
    with h5py.File("recording.h5", "w") as file:
        values = file.create_dataset("x", (100_000, 2000), np.float32)
        for start in range(0, len(values), 5000):
            common = random.standard_normal((5000, 8), np.float32) @ weights
            values[start : start + 5000] = common + random.standard_normal(common.shape, np.float32)
    run = timed(BIN / "rc_ensemble", "analyse", "recording.h5:/x")
    table("All measures", "Recording", "Time (s)", "Memory (MB)")
    row(["2000 units by 100000 rows", run.seconds, run.megabytes])
