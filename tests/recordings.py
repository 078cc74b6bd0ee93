"""Recordings whose answers are known, and rc_ensemble analyse on them."""

import json

import h5py
import numpy as np
from programs import ensemble
from scipy.signal import lfilter


def save(path, values):
    with h5py.File(path, "w") as file:
        file["x"] = values
    return f"{path}:/x"


def refuse_constant(name):
    raise AssertionError(f"{name} in the JSON")


def analyse(folder, values, *options):
    done = ensemble("analyse", save(folder / "recording.h5", values), "--json", *options)
    return json.loads(done.stdout, parse_constant=refuse_constant)


def cascades(random, count, ratio=1.0, longest=3000):
    """Avalanches of a branching process from one event each, with an empty bin between them."""
    alive, events, generations = np.arange(count), np.ones(count, int), []
    durations = np.zeros(count, int)
    while len(alive) and len(generations) < longest:
        generations.append((alive, events))
        durations[alive] += 1
        events = random.poisson(ratio * events)
        alive, events = alive[events > 0], events[events > 0]
    starts = np.cumsum(durations + 1) - durations
    activity = np.zeros(starts[-1] + durations[-1] + 1, int)
    for step, (alive, events) in enumerate(generations):
        activity[starts[alive] + step] = events
    return activity


def driven_branching(random, rows, ratio, mean, records=1):
    """Stationary activity; one column for each independent record."""
    activity = np.full((rows + 500, records), round(mean))
    for row in range(1, len(activity)):
        activity[row] = random.poisson(ratio * activity[row - 1] + mean * (1 - ratio))
    return activity[500:]


def spread_over(random, activity, units):
    """Each event falls on a unit at random."""
    rows = np.repeat(np.arange(len(activity)), activity)
    places = rows * units + random.integers(units, size=len(rows))
    return np.bincount(places, minlength=len(activity) * units).reshape(-1, units)


def noise(random, rows, units, memory=0.0):
    """Gaussian, of variance 1, with this correlation from row to row."""
    white = random.standard_normal((rows + 2000, units))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], white, axis=0)[2000:]


def mixture(random, rows, units, rank, memory=0.0):
    return noise(random, rows, rank, memory) @ random.standard_normal((rank, units))
