"""Runs and trainings of rc_dde; see docs/dde-files.md."""

import numpy as np
from matplotlib.axes import Axes

from . import signals, style, words
from .files import Array, Group
from .result import Clock
from .style import Drawing

MOST_MARKED = 100  # virtual nodes that can be told apart across a page


def draw_signal(axes: Axes, run: Group, first: float, last: float) -> None:
    """From slot `first` to slot `last`."""
    theta, nodes = run.number("theta"), int(run.number("N"))
    time, x = run.array("signal/time") / theta, style.drawable(run.array("signal/x"))
    inside = (time >= first - 0.01) & (time <= last + 0.01)
    marked = last - first <= MOST_MARKED
    label = (
        "x(t)" if len(time) > 1 + run.member("nodes/x").size else "x(t), known at the nodes only"
    )
    look = {"lw": 0.9 if marked else 0.3, "rasterized": not marked}
    axes.plot(time[inside], x[inside], color=style.BLUE, label=label, **look)
    if marked:
        ends = run.array("nodes/time").ravel() / theta
        shown = (ends > first + 0.5) & (ends < last + 0.5)
        own, target = (
            style.drawable(run.array(f"nodes/{n}").ravel()[shown]) for n in ("x", "target")
        )
        axes.plot(ends[shown], own, "o", color=style.BLUE, ms=3, label="Virtual nodes")
        axes.plot(
            ends[shown], target, "s", color=style.RED, mfc="none", ms=5, label="Target network"
        )
        style.legend(axes, columns=3)
    for start in range(0, int(last) + 1, nodes):
        axes.axvline(start, color=style.GREY, ls=":", lw=0.8)
    axes.set(
        xlabel="Time t / θ", ylabel="Signal x(t)", xlim=style.limits(np.array([first, last]), 0.015)
    )
    style.whole_ticks(axes.xaxis, 10)


def signal(run: Group) -> Drawing | None:
    slots = run.member("nodes/x").size
    if slots == 0:
        return None
    caption = (
        "The delay equation's signal. Its virtual nodes are its values at the slots' ends, and "
    )
    caption += "dotted lines part the cycles."
    zoomed = slots > MOST_MARKED
    figure, axes = style.panels(style.PAGE, 3.6 if zoomed else 2.4, 1 + zoomed)
    draw_signal(axes[0], run, 0, slots)
    if zoomed:
        first = slots - MOST_MARKED // 2
        axes[0].axvspan(first, slots, color="#d9d9d9", lw=0, zorder=0)
        draw_signal(axes[1], run, first, slots)
        caption += " (b) enlarges the shaded end."
    return Drawing(figure, caption)


def error_against_theta(run: Group) -> Drawing | None:
    sweep = run.group("sweep")
    x = sweep.array("theta") * run.number("alpha")
    figure, (axes,) = style.panels(style.COLUMN, 2.9)
    drawn: list[Array] = []
    for index, scheme in enumerate(("continuous", "map")):
        distance, bound = sweep.array(f"{scheme}_distance"), sweep.array(f"{scheme}_bound")
        look = style.series_look(index, 2)
        for values, label, line in (
            (distance, scheme.capitalize(), look),
            (bound, "Its bound", {"color": look["color"], "ls": "--"}),
        ):
            values = np.where(values > 0, style.drawable(values), np.nan)
            if np.isfinite(values).any():
                axes.plot(x, values, label=label, **line)
                drawn.append(values)
    if not drawn:
        return None
    style.log_axis(axes, "x", x)
    style.log_axis(axes, "y", np.concatenate(drawn))
    axes.set(xlabel="Slot length αθ", ylabel="Distance from the target network")
    style.legend(axes, columns=2)
    return Drawing(
        figure,
        "The largest distance of a node from its target, against the slot length, over "
        f"{words.whole(sweep.number('cycles'))} cycles. Distances of exactly 0 are left out.",
    )


def output_names(run: Group) -> list[str]:
    return [f"Output {k}" for k in range(run.member("output").shape[1])]


def forecast(run: Group) -> Drawing:
    judged = run.group("forecast")
    return signals.forecast(
        judged.array("truth"),
        run.array("output"),
        output_names(run),
        Clock.of(judged),
        judged.number("valid_time"),
        "the delay equation",
    )


def attractor(run: Group) -> Drawing:
    title = f"Delay equation\nD = {words.number(run.group('forecast').number('deviation'), '.2f')}"
    outputs = [(title, run.array("output"))]
    figure = signals.attractors(run.array("forecast/truth"), outputs, output_names(run))
    return Drawing(figure, "The true attractor, and the delay equation's closed loop.")


def learning_curves(training: Group) -> Drawing:
    figure, axes = style.panels(style.PAGE, 2.5, 1, 2)
    epochs = training.array("epoch")
    for panel, curve, label in zip(
        axes, ("loss", "accuracy"), ("Cross-entropy", "Accuracy"), strict=True
    ):
        for index, (name, prefix) in enumerate((("Training", ""), ("Validation", "validation_"))):
            values = style.drawable(training.array(prefix + curve))
            if np.isfinite(values).any():
                every = style.stride_for(len(epochs), 25)
                panel.plot(
                    epochs, values, ms=3, markevery=every, label=name, **style.series_look(index, 2)
                )
        panel.set(xlabel="Epoch", ylabel=label)
        style.whole_ticks(panel.xaxis)
    style.legend(axes[0], columns=2)
    return Drawing(figure, "Learning curves. The training examples carry the training noise.")
