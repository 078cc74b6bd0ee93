"""The nodes' correlations: the matrix ordered by cluster, and the spectra."""

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from . import style, words
from .files import Array
from .result import Task
from .style import Drawing

MOST_NODES = 600  # about the pixels across a column
SILENT = 1e-6  # the standard deviation under which rc_ensemble counts a node as silent


def cluster_order(labels: Array) -> Array:
    """The nodes, with the largest cluster first."""
    _, cluster, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.lexsort((labels, -sizes[cluster]))


def matrix(task: Task) -> Drawing:
    labels = task.array("example/labels")
    order, nodes = cluster_order(labels), len(labels)
    stride = style.stride_for(nodes, MOST_NODES)
    states = task.member("example/states")[()][:, order[::stride]].astype(float)
    silent = states.std(axis=0) < SILENT
    states[:, silent] = np.nan
    figure, (axes,) = style.panels(style.COLUMN, 2.65)
    axes.set_facecolor(style.GREY)
    image = axes.imshow(
        np.atleast_2d(np.corrcoef(states.T)),
        style.SIGNED,
        vmin=-1,
        vmax=1,
        extent=(0, nodes, nodes, 0),
    )
    if silent.all():
        axes.text(0.5, 0.5, "No node moves", ha="center", color="white", transform=axes.transAxes)
    edges = np.flatnonzero(np.diff(labels[order], prepend=-1, append=-1))
    squares = [
        Rectangle((start, start), size, size)
        for start, size in zip(edges, np.diff(edges), strict=False)
        if size > max(1, nodes / 100)
    ]
    axes.add_collection(PatchCollection(squares, facecolor="none", edgecolor="#f0e442", lw=0.6))
    axes.set(xlabel="Node, in order of cluster", ylabel="Node, in order of cluster")
    style.whole_ticks(axes.xaxis)
    style.whole_ticks(axes.yaxis)
    figure.colorbar(image, ax=axes, pad=0.03, label="Correlation", ticks=(-1, -0.5, 0, 0.5, 1))
    return Drawing(
        figure,
        f"Correlations between the nodes of {task.example_title}, over "
        f"{words.whole(task.number('window'))} steps. The largest clusters, at a threshold of "
        f"{words.setting(task.number('threshold'))}, come first and are outlined."
        + (f" One node in {stride} is drawn." if stride > 1 else "")
        + (" Grey nodes do not move." if silent.any() else ""),
    )


def above_rounding(values: Array) -> Array:
    return np.where(values > 1e-14 * np.max(values, initial=0), values, np.nan)


def spectra(
    runs: list[tuple[str, Task]], title: str | None = None, ordered: bool = False
) -> Drawing | None:
    if not any("eigenvalues" in task for _, task in runs):
        return None
    named = len(runs) > 1
    figure, axes = style.panels(style.PAGE, 2.5 + 0.07 * named * (len(runs) + 2), 1, 2)
    for index, (label, task) in enumerate(runs):
        if "eigenvalues" not in task:
            continue
        look = style.series_look(index, len(runs), ordered)
        eigenvalues, power = task.array("eigenvalues"), task.array("power_spectrum")[1:]
        ranks = np.arange(len(eigenvalues)) + 1
        frequencies = (np.arange(len(power)) + 1) / task.number("window")
        look.update(markevery=0.15 if named else [], mfc="none", label=words.shorten(label, 21))
        axes[0].plot(ranks, above_rounding(eigenvalues), **look)
        axes[1].plot(frequencies, above_rounding(power), **look)
    for panel in axes:
        drawn = np.concatenate([line.get_xydata() for line in panel.lines])
        style.log_axis(panel, "x", drawn[drawn[:, 1] > 0, 0])
        style.log_axis(panel, "y", drawn[:, 1])
    axes[0].set(xlabel="Rank r", ylabel="Eigenvalue λ(r)")
    axes[1].set(xlabel="Frequency f (cycles a step)", ylabel="Power S(f)")
    if named:
        style.legend(axes[0], columns=2, title=title)
    return Drawing(
        figure,
        "The eigenvalues of the correlation matrix, and the power spectrum of the mean activity. "
        "Both are means over the replicas; values lost in rounding are left out.",
    )
