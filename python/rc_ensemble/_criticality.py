"""Clusters, the power law of their sizes, and the other signatures of criticality."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import LARGEST_INT, Range, floats, range_text, real, table, text, whole
from ._library import POLL, ClusterSpec, Estimate, RecordingOptions, call, call_for_json

RULES = ("leader", "components")
LARGEST_SEED = 2**64 - 1


def cluster_spec(threshold: float, rule: str, absolute: bool) -> ClusterSpec:
    if rule not in RULES:
        raise ValueError(f"the rule must be {' or '.join(RULES)}, not {rule!r}")
    return ClusterSpec(real("threshold", threshold), RULES.index(rule), absolute)


def cluster_labels(
    states: ArrayLike, threshold: float = 0.98, *, rule: str = "leader", absolute: bool = False
) -> NDArray[np.int32]:
    """For each column of `states`, the lowest column in its synchronous cluster. A column
    whose standard deviation is under 1e-6 is silent, and stands alone."""
    states = floats("states", states, 2)
    rows, nodes = states.shape
    labels, histogram, silent = (np.empty(size, np.int32) for size in (nodes, nodes + 1, 1))
    spec = cluster_spec(threshold, rule, absolute)
    call("rc_find_clusters", states, rows, nodes, spec, POLL, labels, histogram, silent)
    return labels


def cluster_sizes(
    states: ArrayLike, threshold: float = 0.98, *, rule: str = "leader", absolute: bool = False
) -> NDArray[np.intp]:
    """The size of each synchronous cluster among the columns of `states`, the largest first."""
    labels = cluster_labels(states, threshold, rule=rule, absolute=absolute)
    return -np.sort(-np.unique(labels, return_counts=True)[1])


@dataclass(frozen=True)
class PowerLaw:
    """The maximum-likelihood fit of p(s) ~ s^gamma on [s_min, s_max], with its 95% interval.
    `details` is what `rc_ensemble fit --json` prints."""

    gamma: float
    ci_low: float
    ci_high: float
    s_min: float
    s_max: float
    conclusion: str
    verdict: str
    details: dict[str, Any] = field(repr=False)


def power_law(details: dict[str, Any]) -> PowerLaw:
    def figure(name: str, otherwise: float = math.nan) -> float:
        return otherwise if details["ml"][name] is None else details["ml"][name]

    return PowerLaw(
        **{name: figure(name) for name in ("gamma", "ci_low", "ci_high", "s_min")},
        s_max=figure("s_max", math.inf),
        conclusion=details["conclusion"],
        verdict=details["verdict"],
        details=details,
    )


def fit(
    function: str, sample: tuple[Any, ...], bounds: Range, resamples: int, seed: int
) -> PowerLaw:
    request = range_text("range", bounds), whole("resamples", resamples)
    seed = whole("seed", seed, LARGEST_SEED)
    return power_law(call_for_json(function, *sample, *request, seed, POLL, Estimate()))


def fit_power_law(
    sizes: ArrayLike,
    range: Range = "auto:",
    *,
    counts: ArrayLike | None = None,
    resamples: int = 1000,
    seed: int = 1,
) -> PowerLaw:
    """Fits and tests independent sizes, each of which occurs once or as often as `counts` says."""
    sizes = floats("sizes", sizes, 1)
    repeats = None if counts is None else floats("counts", counts, 1)
    if repeats is not None and len(repeats) != len(sizes):
        raise ValueError(f"there are {len(sizes)} sizes and {len(repeats)} counts")
    return fit("rc_fit_sizes", (sizes, repeats, len(sizes)), range, resamples, seed)


def fit_histograms(
    histograms: ArrayLike, range: Range = "auto", *, resamples: int = 1000, seed: int = 1
) -> PowerLaw:
    """The same for an ensemble: histograms[k, s] counts replica k's clusters of size s. Those of
    one replica are not independent, so whole replicas are resampled."""
    counts = floats("histograms", histograms, 2)
    if (counts != np.clip(counts.round(), 0, LARGEST_INT)).any():
        raise ValueError(f"histograms must hold whole numbers from 0 to {LARGEST_INT}")
    sample = (counts.astype(np.int32), *counts.shape)
    return fit("rc_fit_histograms", sample, range, resamples, seed)


def analyse(
    recording: ArrayLike,
    *,
    times: str | None = None,
    only: str | Sequence[str] | None = None,
    threshold: float = 0.98,
    rule: str = "leader",
    absolute: bool = False,
    window: int | None = None,
    range: Range = "auto",
    events: str = "auto",
    event_threshold: float | None = None,
    bin: int | None = None,
    sizes: Range = "auto",
    durations: Range = "auto",
    lags: int | None = None,
    resamples: int = 1000,
    seed: int = 1,
) -> dict[str, Any]:
    """The signatures of criticality in a table of times by units, as `rc_ensemble analyse --json`
    gives them. The options are that command's."""
    if times not in (None, "rows", "columns"):
        raise ValueError(f"times must be 'rows' or 'columns', not {times!r}")
    if event_threshold is not None and events == "counts":
        raise ValueError("counts have no event_threshold")
    if event_threshold is not None and events == "auto":
        events = "crossings"
    if times == "columns":
        recording = floats("recording", recording, 1, 2).T
    options = RecordingOptions(
        clusters=cluster_spec(threshold, rule, absolute),
        only=text("only", only if isinstance(only, str) else ",".join(only)) if only else None,
        events=text("events", events),
        range=range_text("range", range),
        sizes=range_text("sizes", sizes),
        durations=range_text("durations", durations),
        event_threshold=2 if event_threshold is None else real("event_threshold", event_threshold),
        window=whole("window", window or 0),
        bin=whole("bin", bin or 0),
        lags=whole("lags", lags or 0),
        resamples=whole("resamples", resamples),
        seed=whole("seed", seed, LARGEST_SEED),
    )
    return call_for_json("rc_analyse", *table("recording", recording), bool(times), options, POLL)
