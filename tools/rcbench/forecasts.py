"""Forecasts of chaotic systems from 512 rows, with no tuning, after Zhang and Gilpin (2025)."""

import io
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from reservoirpy import ESN

from .measure import BIN, row, table, timed

Array = NDArray[np.float64]
KNOWN, STEPS, STRETCHES, ROWS_PER_PERIOD, LOST_AT = 512, 300, 3, 30, 0.3
HORIZONS = ((1, 1), (2, 10), (11, 100), (101, 300))


def ours(known: Array) -> Array:
    """The median, the band's low edge and its high edge."""
    names = [f"u{i}" for i in range(known.shape[1])]
    np.savetxt("known.csv", known, delimiter=",", header=",".join(names))
    printed = timed(BIN / "rc_ensemble", "forecast", "known.csv", "--steps", STEPS).stdout
    got = np.genfromtxt(io.StringIO(printed), delimiter=",", names=True)

    def column(name: str, end: str) -> Array:
        # A column that is taken for the time has no band.
        return np.asarray(got[name + end if name + end in (got.dtype.names or ()) else name])

    ends = ("", "_low", "_high")
    return np.array([np.column_stack([column(name, end) for name in names]) for end in ends])


def reservoirpy(**settings: float) -> Callable[[Array], Array]:
    def forecast(known: Array) -> Array:
        network = ESN(seed=1, **settings)
        network.fit(known[:-1], known[1:], warmup=100)
        network.reset()
        rows = [network.run(known)[-1]]
        while len(rows) < STEPS:
            rows.append(network.step(rows[-1]))
        return np.array([rows])

    return forecast


def periods_valid(forecast: Array, truth: Array) -> float:
    """Until a column's running mean of 2 |f - u| / (|f| + |u|) passes 0.3; the columns' mean."""
    relative = 2 * np.abs(forecast - truth) / (np.abs(forecast) + np.abs(truth))
    good = np.cumsum(relative, axis=0) <= LOST_AT * np.arange(1, STEPS + 1)[:, None]
    return float(np.logical_and.accumulate(good).sum(axis=0).mean()) / ROWS_PER_PERIOD


def stretches(folder: Path, noise: float) -> list[Array]:
    random, found = np.random.default_rng(1), []
    for path in sorted(folder.glob("*.npy")):
        orbit = np.load(path)[: STRETCHES * (KNOWN + STEPS)]
        orbit = (orbit - orbit.mean(axis=0)) / orbit.std(axis=0)
        found += np.split(orbit + noise * random.standard_normal(orbit.shape), STRETCHES)
    if not found:
        raise SystemExit(f"{folder} holds no .npy file")
    return found


def forecasts(folder: Path) -> None:
    """Valid times and the band's coverage, on the orbits in --orbits."""
    forecasters = {
        "rc_ensemble forecast": ours,
        "ReservoirPy, as in its README": reservoirpy(units=100, sr=1.25, lr=0.3, ridge=1e-5),
        "The same with 500 units": reservoirpy(units=500, sr=1.25, lr=0.3, ridge=1e-5),
    }
    spans = (f"In the 90% band, steps {first} to {last}" for first, last in HORIZONS)
    table("Forecasts", "Forecaster", "Noise", "Valid periods", "Seconds", *spans)
    for noise in (0.0, 0.05):
        cases = stretches(folder, noise)
        for name, forecaster in forecasters.items():
            start = time.perf_counter()
            pairs = [(forecaster(case[:KNOWN]), case[KNOWN:]) for case in cases]
            seconds = (time.perf_counter() - start) / len(cases)
            valid = np.mean([periods_valid(made[0], truth) for made, truth in pairs])
            held = [((m[1] <= u) & (u <= m[2])).mean(axis=1) for m, u in pairs if len(m) == 3]
            shares = (
                f"{np.mean(held, 0)[a - 1 : b].mean():.0%}" if held else "" for a, b in HORIZONS
            )
            row([name, noise, float(valid), seconds, *shares])
