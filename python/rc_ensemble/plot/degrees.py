"""The size of a node's cluster against its degree."""

import numpy as np

from . import style, words
from .files import Array
from .result import Task
from .style import Drawing

BINS = 12
FEWEST_NODES = 10  # in a bin


def has_degrees(task: Task) -> bool:
    return "example" in task and "degree" in task.group("example")


def degrees_and_sizes(task: Task) -> tuple[Array, Array]:
    _, cluster, sizes = np.unique(
        task.array("example/labels"), return_inverse=True, return_counts=True
    )
    return task.array("example/degree"), sizes[cluster]


def binned_means(degrees: Array, sizes: Array) -> Array:
    """Mean degree, mean size and its error. Bins widen with the degree, and to hold enough."""
    order = np.argsort(degrees)
    degrees, sizes = degrees[order], sizes[order]
    edges = np.geomspace(degrees[0] + 1, degrees[-1] + 1, BINS + 1)[1:-1] - 1
    cuts = [0]
    for cut in np.searchsorted(degrees, edges, side="right"):
        if min(cut - cuts[-1], len(degrees) - cut) >= FEWEST_NODES:
            cuts.append(int(cut))
    bins = zip(np.split(degrees, cuts[1:]), np.split(sizes, cuts[1:]), strict=True)
    return np.array([(k.mean(), s.mean(), s.std() / np.sqrt(len(s))) for k, s in bins]).T


def is_pooled(task: Task) -> bool:
    return "by_degree" in task and task.point.replicas > 1


def pooled_means(task: Task) -> Array:
    """The same over the ensemble. The error is that of a ratio, from the replicas' spread."""
    nodes, sums = task.array("by_degree/nodes"), task.array("by_degree/size_sum")
    bins = np.arange(nodes.shape[1] + 1)
    starts = np.where(bins < 16, bins, (4 + bins % 4) * 2.0 ** (bins // 4 - 2))
    kept = nodes.sum(axis=0) >= min(FEWEST_NODES, nodes.sum(axis=0).max())
    nodes, sums = nodes[:, kept], sums[:, kept]
    means = sums.sum(axis=0) / nodes.sum(axis=0)
    errors = (sums - means * nodes).std(axis=0, ddof=1) * np.sqrt(len(nodes)) / nodes.sum(axis=0)
    return np.array([((starts[:-1] + starts[1:] - 1) / 2)[kept], means, errors])


def against_size(
    runs: list[tuple[str, Task]], title: str | None = None, ordered: bool = False
) -> Drawing | None:
    named = len(runs) > 1
    shown = [task for _, task in runs if is_pooled(task) or has_degrees(task)]
    if not shown:
        return None
    figure, (axes,) = style.panels(style.COLUMN, 2.5 + 0.07 * named * (len(runs) + 2))
    caption = "The mean size of a node's cluster among nodes of similar degree."
    if any(map(is_pooled, shown)):
        caption += " It is taken over all replicas, whose spread gives the standard errors."
    if not all(map(is_pooled, shown)):
        caption += " Where only one network was measured, the errors are over its nodes."
    heights = []
    if not named and has_degrees(shown[0]):
        pairs, counts = np.unique(np.array(degrees_and_sizes(shown[0])), axis=1, return_counts=True)
        area = 3 + 60 * (counts - 1) / max(counts.max(), 20)
        axes.scatter(*pairs, area, color=style.GREY, lw=0, alpha=0.6, rasterized=True)
        heights.append(pairs[1])
        caption += f" Dots are the nodes of {shown[0].example_title}, larger where many coincide."
    for index, (label, task) in enumerate(runs):
        if not (is_pooled(task) or has_degrees(task)):
            continue
        look = style.series_look(index, len(runs), ordered)
        degree, size, error = (
            pooled_means(task) if is_pooled(task) else binned_means(*degrees_and_sizes(task))
        )
        axes.vlines(degree, size - error, size + error, look["color"], lw=0.6)
        axes.plot(degree, size, label=words.shorten(label, 21), markersize=3, **look)
        heights += [size, size + error]
    style.log_axis(axes, "y", np.concatenate(heights))
    style.whole_ticks(axes.xaxis)
    low, high = axes.dataLim.intervalx
    if high > 30 * max(low, 1):
        axes.set_xscale("symlog", linthresh=2, linscale=0.6)
        ticks = [k for k in (0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000) if k <= high]
        axes.set_xticks(ticks, map(words.whole, ticks))
        axes.set_xlim(-0.3, 1.2 * high)
    axes.set(xlabel="Degree k (links into the node)", ylabel="Size s of the node's cluster")
    if named:
        style.legend(axes, columns=2, title=title)
    return Drawing(figure, caption)
