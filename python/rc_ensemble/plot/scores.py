"""How the attempts' scores are spread."""

import numpy as np
from matplotlib.axes import Axes

from . import style, words
from .result import Task
from .style import Drawing


def draw_histogram(axes: Axes, task: Task, score: str, marks: list[float], label: str) -> None:
    """Over all attempts. `marks` are further values that the axis must reach."""
    values, accepted = style.drawable(task.array(score)), task.point.accepted
    known = np.isfinite(values)
    span = style.limits(np.append(values, marks))
    low, high = (values[known].min(), values[known].max()) if known.any() else span
    width = max((high - low) / np.clip(2 * np.sqrt(known.sum()), 8, 40), (span[1] - span[0]) / 60)
    edges = low + width * (np.arange((high - low) // width + 3) - 0.5)
    span = min(span[0], edges[0] - width / 4), max(span[1], high + width)
    below = np.zeros(len(edges) - 1)
    for name, chosen, look in (
        ("Accepted", accepted, {"facecolor": style.BLUE}),
        ("Rejected", ~accepted, {"facecolor": style.ORANGE, "hatch": "/////"}),
    ):
        if (known & chosen).any():
            top = below + np.histogram(values[known & chosen], edges)[0]
            axes.stairs(top, edges, baseline=below, fill=True, lw=0, ec="white", label=name, **look)
            below = top
    axes.set(xlabel=label, ylabel="Attempts", xlim=span, ylim=(0, 1.08 * max(below.max(), 1)))
    style.whole_ticks(axes.yaxis)
    axes.locator_params(axis="x", nbins=6)


def draw_mark(axes: Axes, value: float, label: str, line: str = "--") -> None:
    if np.isfinite(value):
        axes.axvline(value, color=style.INK, ls=line, label=label)


def target_errors(task: Task) -> Drawing:
    figure, (axes,) = style.panels(style.COLUMN, 2.4)
    linear = task.number("linear_target_error")
    draw_histogram(axes, task, "target_error", [0, linear], "Target error (RMSE/sd)")
    draw_mark(axes, linear, f"Linear: {words.number(linear)}")
    style.legend(axes, columns=2)
    return Drawing(
        figure,
        "The target error of every attempt, and a linear regression's on the first replica's rows.",
    )


def spread(task: Task) -> Drawing | None:
    if task.targets:
        return target_errors(task)
    if not np.isfinite(task.array("deviation")).any():
        return None
    figure, (left, right) = style.panels(style.PAGE, 2.4, 1, 2)
    # Several tasks are judged by their deviation alone.
    least = task.number("min_valid_time") if len(task.point.tasks) == 1 else np.nan
    draw_histogram(left, task, "valid_time", [0, least], f"Valid time ({task.clock.unit})")
    draw_mark(left, least, f"Proficient from {words.number(least)}")
    d0, tolerance = task.number("d0"), task.number("deviation_tolerance")
    band = np.clip([d0 - tolerance, d0 + tolerance], 0, 2)  # the range of a deviation
    draw_histogram(right, task, "deviation", list(band), "Deviation D")
    draw_mark(right, d0, f"D₀ = {words.number(d0, '.2f')}")
    if np.isfinite(band).all():
        right.axvspan(
            *band, color=style.PALE, lw=0, zorder=0, label=f"D₀ ± {words.number(tolerance)}"
        )
    style.legend(left, columns=2)
    style.legend(right, columns=3 if len(right.patches) < 3 else 2)
    return Drawing(
        figure,
        "Valid time and deviation of every attempt. Each attempt is judged against D₀ in its own "
        "scale; the line is their mean.",
    )


def exponents(task: Task) -> Drawing | None:
    if "closed_loop_exponent" not in task:
        return None
    figure, (left, right) = style.panels(style.PAGE, 2.4, 1, 2)
    true = task.number("lyapunov")
    draw_histogram(
        left,
        task,
        "closed_loop_exponent",
        [0.8 * true, 1.2 * true],
        "Closed-loop exponent λ₁ (1 / time)",
    )
    draw_mark(left, true, f"True exponent {words.number(true)}")
    draw_histogram(right, task, "conditional_exponent", [0], "Conditional exponent (1 / time)")
    draw_mark(right, 0, "Synchronises below 0", ":")
    style.legend(left, columns=2)
    style.legend(right, columns=2)
    return Drawing(
        figure,
        "The largest Lyapunov exponent of each attempt: in closed loop, and when driven by the "
        "true signal.",
    )
