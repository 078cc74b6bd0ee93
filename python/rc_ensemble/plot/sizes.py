"""p(s): one task with its fit and controls, overlays, and finite-size scaling."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from . import style, words
from .curves import Curve, common_span, curve_of, span_of
from .files import Group
from .result import Task
from .style import Drawing

CONTROLS = {
    "driven": ("Untrained", style.RED, "s", "the same reservoirs, driven by the true signal"),
    "unlinked": ("Unlinked", style.GREEN, "^", "also without their links"),
    "surrogate": ("Surrogate", style.PINK, "D", "untrained, on that signal with random phases"),
    "shifted": ("Shifted", style.RED, "s", "each unit rotated in time"),
}
BARS = "Markers are logarithmic bins. Bars and brackets are 95% intervals, by resampling {}."


def bars_caption(task: Group) -> str:
    if task.length("replica_histograms") == 1:
        return BARS.format("single clusters")
    return BARS.format("blocks of windows" if "shifted/p" in task else "replicas")


def draw_curve(axes: Axes, curve: Curve, **look: Any) -> None:
    """An interval that reaches 0 runs off the panel's foot."""
    axes.vlines(
        curve.s, np.maximum(curve.low, 1e-30), curve.high, color=look["color"], lw=0.6, alpha=0.6
    )
    axes.plot(curve.s, curve.p, ls="none", **look)


def frame(axes: Axes, curves: list[Curve]) -> None:
    style.log_axis(axes, "x", np.concatenate([[1, 10], *(c.s[c.p > 0] for c in curves)]))
    style.log_axis(axes, "y", np.concatenate([c.p for c in curves] + [c.high for c in curves]))
    axes.set(xlabel="Cluster size s", ylabel="Probability p(s)")


def distribution(task: Task) -> Drawing | None:
    if not task.p.any():
        return None
    figure, (axes,) = style.panels(style.COLUMN, 3.4)
    sizes, span = np.flatnonzero(task.p), span_of(task)
    axes.plot(sizes, task.p[sizes], ".", c=style.SKY, ms=2.2, mew=0, rasterized=len(sizes) > 2000)
    curves = [curve_of(task, span)]
    name = "Observed" if "shifted/p" in task else "Trained"
    draw_curve(axes, curves[0], color=style.BLUE, marker="o", ms=3, zorder=4, label=name)
    caption = f"Cluster sizes. {bars_caption(task)} Small dots are single sizes."
    for control, (name, colour, marker, meaning) in CONTROLS.items():
        if f"{control}/p" in task and task.array(f"{control}/p").any():
            curves.append(curve_of(task, span, control))
            size = 3.8 if marker == "D" else 4.6
            draw_curve(
                axes, curves[-1], color=colour, marker=marker, mfc="none", ms=size, label=name
            )
            caption += f" {name}: {meaning}."
    if task.is_fitted:
        gamma = f"γ = {words.estimate(*curves[0].gamma, '.2f')}"
        axes.plot(*curves[0].line, color=style.INK, lw=0.9, zorder=5, label=gamma)
        label = f"Fitted on {words.sizes(*span)}"
        axes.axvspan(*curves[0].line[0], color=style.PALE, lw=0, zorder=0, label=label)
        caption += " The line is the maximum-likelihood fit, whether or not a power law holds."
    frame(axes, curves)
    style.legend(axes, columns=2)
    return Drawing(figure, caption)


def overlay(
    runs: list[tuple[str, Task]], caption: str, title: str | None = None, ordered: bool = False
) -> Drawing | None:
    held = [task for _, task in runs if task.p.any()]
    if not held:
        return None
    span, overlaps = common_span(list(held))
    figure, (axes,) = style.panels(style.COLUMN, 2.85 + 0.135 * (len(runs) + 1 + bool(title)))
    curves = [curve_of(task, span) for _, task in runs]
    for index, ((label, task), curve) in enumerate(zip(runs, curves, strict=True)):
        look = style.series_look(index, len(runs), ordered)
        outcome = "no fit" if task.p.any() else "no replicas"
        if np.isfinite(curve.gamma[0]):
            outcome = f"γ = {words.estimate(*curve.gamma, '.2f')}"
            axes.plot(*curve.line, "--", color=look["color"], lw=0.8)
        label = f"{words.shorten(label, 23)}: {outcome}"
        draw_curve(axes, curve, mfc="none", ms=4, mew=0.9, label=label, **look)
    end = max(curve.line[0][1] for curve in curves)
    axes.axvspan(span[0], end, color=style.PALE, lw=0, zorder=0)
    frame(axes, curves)
    style.legend(axes, title="\n".join(filter(None, [f"Fitted on {words.sizes(*span)}", title])))
    reason = "the overlap of their own" if overlaps else "the first's, as theirs hardly overlap"
    return Drawing(
        figure,
        f"{caption} {bars_caption(held[0])} Dashed lines are maximum-likelihood fits, whether or "
        f"not a power law holds. All have the shaded range: {reason}.",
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
    axes.set(xlabel="Scaled size s / Nᵈ", ylabel="Scaled probability p(s) / sᵞ")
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
            " (b) The collapse. Each p(s) is divided by sᵞ and by its share of the sizes up to "
            f"{words.whole(scaling.number('s_min'))}."
        )
    return Drawing(figure, caption)
