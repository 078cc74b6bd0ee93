"""p(s): one task with its fit and control, overlays, and finite-size scaling."""

import numpy as np
from matplotlib.axes import Axes

from . import style, words
from .files import Array, Group
from .result import Task
from .style import Drawing

BINS_PER_DECADE = 7


def log_binned(p: Array) -> tuple[Array, Array]:
    """The mean of p(s) over each bin's sizes, NaN where it is empty. Small sizes stay single."""
    steps = np.arange(np.log10(len(p)) * BINS_PER_DECADE + 1)
    edges = np.unique(np.minimum(np.round(10 ** (steps / BINS_PER_DECADE)), len(p))).astype(int)
    means = np.add.reduceat(p, edges[:-1]) / np.diff(edges)
    return np.sqrt(edges[:-1] * (edges[1:] - 1)), np.where(means > 0, means, np.nan)


def fitted_line(task: Task) -> tuple[Array, Array]:
    fit = task.fit
    ends = np.array([fit.number("s_min"), min(fit.number("s_max"), len(task.p) - 1)])
    return ends, fit.number("normalisation") * ends ** fit.number("gamma")


def frame(axes: Axes, points: list[tuple[Array, Array]]) -> None:
    style.log_axis(axes, "x", np.concatenate([[1, 10], *(s[p > 0] for s, p in points)]))
    style.log_axis(axes, "y", np.concatenate([p for _, p in points]))
    axes.set(xlabel="Cluster size s", ylabel="p(s)")


def distribution(task: Task) -> Drawing | None:
    control = task.array("driven/p") if "driven" in task else np.zeros(1)
    if not task.p.any():
        return None
    figure, (axes,) = style.panels(style.COLUMN, 3.2)
    sizes = np.flatnonzero(task.p)
    points = [(sizes, task.p[sizes]), log_binned(task.p)]
    axes.plot(*points[0], ".", color=style.SKY, ms=2.5, mew=0, rasterized=len(sizes) > 2000)
    axes.plot(*points[1], "o", color=style.BLUE, label="Trained")
    caption = "Cluster sizes. Small dots are single sizes, and markers are logarithmic bins."
    if control.any():
        points.append(log_binned(control))
        axes.plot(*points[2], "s", color=style.RED, mfc="none", ms=5, label="Untrained")
        caption += " The untrained control is the same reservoir, driven by the true signal."
    if task.is_fitted:
        ends, line = fitted_line(task)
        gamma = words.interval(task.fit, "gamma", ".2f")
        axes.plot(ends, line, color=style.INK, label=f"γ = {gamma}")
        label = f"Range {words.fit_range(task.fit)}"
        axes.axvspan(ends[0], ends[1], color=style.PALE, lw=0, zorder=0, label=label)
        caption += " The line is the maximum-likelihood fit, with its 95% interval in brackets."
    frame(axes, points)
    style.legend(axes, columns=2)
    return Drawing(figure, caption)


def overlay(
    runs: list[tuple[str, Task]], caption: str, title: str | None = None, ordered: bool = False
) -> Drawing | None:
    if not any(task.p.any() for _, task in runs):
        return None
    figure, (axes,) = style.panels(style.COLUMN, 2.85 + 0.135 * (len(runs) + bool(title)))
    points = [log_binned(task.p) for _, task in runs]
    for index, (label, task) in enumerate(runs):
        look = style.series_look(index, len(runs), ordered)
        outcome = "no fit" if task.p.any() else "no replicas"
        if task.is_fitted:
            outcome = f"γ = {words.number(task.fit.number('gamma'), '.2f')}"
            axes.plot(*fitted_line(task), "--", color=look["color"], lw=0.8)
        label = f"{words.shorten(label, 30)}: {outcome}"
        axes.plot(*points[index], ls="none", mfc="none", ms=4, mew=0.9, label=label, **look)
    frame(axes, points)
    style.legend(axes, title=title)
    return Drawing(
        figure,
        f"{caption} Sizes are in logarithmic bins. A dashed line is the maximum-likelihood fit "
        "over its range, whether or not a power law holds.",
    )


def draw_cutoff(axes: Axes, scaling: Group) -> None:
    nodes, cutoff, low, high = map(scaling.array, ("nodes", "cutoff", "cutoff_low", "cutoff_high"))
    axes.vlines(nodes, low, high, color=style.BLUE, lw=0.8)
    axes.plot(nodes, cutoff, "o", color=style.BLUE, label="Cutoff, with its 95% interval")
    exponent = scaling.group("cutoff_exponent")
    if np.isfinite(exponent.number("value")):
        line = scaling.number("cutoff_prefactor") * nodes ** exponent.number("value")
        label = f"Exponent {words.interval(exponent, form='.2f')}"
        axes.plot(nodes, line, color=style.INK, label=label)
    style.log_axis(axes, "x", nodes)
    style.log_axis(axes, "y", np.concatenate([cutoff, low, high]))
    axes.set(xlabel="Nodes N", ylabel="Cutoff ⟨s³⟩ / ⟨s²⟩")
    style.legend(axes)


def draw_collapse(axes: Axes, scaling: Group) -> None:
    nodes, x, y = map(scaling.array, ("nodes", "collapse_x", "collapse_y"))
    for index, size in enumerate(nodes):
        named = index % style.stride_for(len(nodes), 9) == 0
        label = f"N = {words.whole(size)}" if named else None
        look = style.series_look(index, len(nodes), ordered=True)
        axes.plot(x[index], y[index], lw=0.6, mfc="none", label=label, **look)
    style.log_axis(axes, "x", x)
    style.log_axis(axes, "y", y)
    gamma, exponent = (
        words.number(scaling.group(name).number("value"), ".2f")
        for name in ("collapse_gamma", "collapse_exponent")
    )
    axes.set(xlabel="s / Nᵈ", ylabel="p(s) / sᵞ, rescaled")
    style.legend(axes, columns=3, title=f"γ = {gamma}, d = {exponent}")


def finite_size(scaling: Group) -> Drawing | None:
    if scaling.length("nodes") == 0:
        return None
    collapses = bool((scaling.array("collapse_y") > 0).any())
    figure, axes = style.panels(style.PAGE if collapses else style.COLUMN, 3, 1, 1 + collapses)
    draw_cutoff(axes[0], scaling)
    caption = "Finite-size scaling: the cutoff of p(s) against the number of nodes."
    if collapses:
        draw_collapse(axes[1], scaling)
        caption += (
            " Right: the collapse. Each p(s) is divided by sᵞ and by its share of the sizes up to "
            f"{words.whole(scaling.number('s_min'))}."
        )
    return Drawing(figure, caption)
