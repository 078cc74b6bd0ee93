"""The closed loop's Lyapunov spectrum, and its Kaplan-Yorke dimension."""

import numpy as np
from matplotlib.axes import Axes

from . import scores, style, words
from .result import Task
from .style import Drawing

SPECTRUM, DIMENSION = "lyapunov_spectrum_mean", "kaplan_yorke_dimension_mean"
CAPTION = "The closed loop's Lyapunov spectrum: means over the replicas, with 95% intervals."


def has_spectrum(task: Task) -> bool:
    return SPECTRUM in task and bool(np.isfinite(task.array(SPECTRUM)).any())


def dimension_text(task: Task) -> str:
    value, low, high = task.array(DIMENSION, 0)
    return words.estimate(value, low, high, ".2f")


def draw_spectra(axes: Axes, runs: list[tuple[str, Task]], ordered: bool = False) -> None:
    axes.axhline(0, color=style.GREY, lw=0.5)
    for index, (label, task) in enumerate(runs):
        if has_spectrum(task):
            value, low, high = style.drawable(task.array(SPECTRUM)).T
            rank, look = np.arange(len(value)) + 1, style.series_look(index, len(runs), ordered)
            axes.vlines(rank, low, high, color=look["color"], lw=0.8)
            axes.plot(rank, value, lw=0.6, mfc="none", label=label, **look)
    axes.set(xlabel="Index i", ylabel="Lyapunov exponent λᵢ (1 / time)")
    style.whole_ticks(axes.xaxis, 8)


def spectrum(task: Task) -> Drawing | None:
    if not has_spectrum(task):
        return None
    figure, (left, right) = style.panels(style.PAGE, 2.5, 1, 2)
    draw_spectra(left, [("Closed loop", task)])
    if np.isfinite(true := task.number("lyapunov")):
        left.axhline(true, color=style.INK, ls="--", label=f"True λ₁ = {words.number(true)}")
    style.legend(left, columns=2)
    scores.draw_histogram(right, task, "kaplan_yorke_dimension", [], "Kaplan–Yorke dimension")
    scores.draw_mark(right, task.array(DIMENSION)[0, 0], f"Mean {dimension_text(task)}")
    if np.isfinite(task.array("kaplan_yorke_dimension")).any():
        style.legend(right, columns=3)
    else:
        style.say_empty(right, "It needs more exponents")
    return Drawing(figure, f"(a) {CAPTION} (b) The dimension that it gives in each attempt.")


def overlay(
    runs: list[tuple[str, Task]], title: str | None = None, ordered: bool = False
) -> Drawing | None:
    named = [
        (f"{words.shorten(label, 21)}: dimension {dimension_text(task)}", task)
        for label, task in runs
        if has_spectrum(task)
    ]
    if len(named) < 2:
        return None
    figure, (axes,) = style.panels(style.COLUMN, 2.5 + 0.135 * (len(named) + bool(title)))
    draw_spectra(axes, named, ordered)
    style.legend(axes, title=title)
    return Drawing(figure, f"{CAPTION} The dimension is Kaplan and Yorke's.")
