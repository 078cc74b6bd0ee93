"""p(s) in logarithmic bins. Intervals, fits and their common range come from the library."""

import ctypes
from dataclasses import dataclass

import numpy as np

from .._library import Estimate, Span, call, library
from .files import Array, Group

BINS_PER_DECADE = 7
MOST_RESAMPLES, SEED = 1000, 1


def bin_edges(sizes: int) -> Array:
    """Small sizes stay single."""
    steps = np.arange(np.log10(sizes) * BINS_PER_DECADE + 1)
    return np.unique(np.minimum(np.round(10 ** (steps / BINS_PER_DECADE)), sizes)).astype(int)


def log_binned(p: Array) -> tuple[Array, Array]:
    """The mean of p(s) over each bin's sizes, NaN where it is empty."""
    edges = bin_edges(len(p))
    means = np.add.reduceat(p, edges[:-1]) / np.diff(edges)
    return np.sqrt(edges[:-1] * (edges[1:] - 1)), np.where(means > 0, means, np.nan)


@dataclass(frozen=True)
class Curve:
    s: Array
    p: Array
    low: Array
    high: Array
    gamma: tuple[float, float, float]  # with its interval
    line: tuple[Array, Array]


def span_of(task: Group) -> tuple[float, float]:
    fit = task.group("fit/ml")
    return fit.number("s_min"), fit.number("s_max")


def common_span(tasks: list[Group]) -> tuple[tuple[float, float], bool]:
    """As `rc_ensemble compare` finds it, and whether it lies within the range of each."""
    fitted = [task for task in tasks if np.isfinite(task.group("fit/ml").number("gamma"))]
    spans = [Span(*span_of(task)) for task in fitted] or [Span(1, np.inf)]
    common = Span()
    overlaps = library().rc_fit_common_span((Span * len(spans))(*spans), len(spans), common)
    return (common.low, common.high), overlaps


def curve_of(task: Group, span: tuple[float, float], control: str = "") -> Curve:
    """On the task's own range, the exponent is the stored one, as in the tables."""
    group = task.group(control) if control else task
    p = group.array("p")
    edges = bin_edges(len(p)).astype(np.int32)
    means, gamma, scale = (Estimate * (len(edges) - 1))(), Estimate(), ctypes.c_double(np.nan)
    if p.any():
        held = group.member("replica_histograms")[:, : np.flatnonzero(p)[-1] + 1]
        counts = np.ascontiguousarray(held, np.int32)
        resamples = min(int(task.group("fit").number("resamples")), MOST_RESAMPLES)
        request = (edges, len(means), Span(*span), resamples, SEED)
        call("rc_fit_curve", counts, *counts.shape, *request, means, gamma, scale)
    exponent = (gamma.value, gamma.low, gamma.high) if p.any() else (np.nan,) * 3
    if not control and span == span_of(task):
        fit = task.group("fit/ml")
        exponent = (fit.number("gamma"), fit.number("ci_low"), fit.number("ci_high"))
    s, mean = log_binned(p)
    low, high = np.where(mean > 0, np.array([(m.low, m.high) for m in means]).T, np.nan)
    ends = np.array([span[0], min(span[1], len(p) - 1)])
    return Curve(s, mean, low, high, exponent, (ends, scale.value * ends ** exponent[0]))
