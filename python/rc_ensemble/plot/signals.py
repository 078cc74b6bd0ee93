"""The closed loop's output: against the truth, as an attractor, and across a switch of label."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import style, words
from .files import Array
from .result import Clock, Task
from .style import Drawing

MOST_TRACES = 4  # more components are drawn as a field
MOST_ORBIT_POINTS = 20000


def shared_limits(truth: Array, output: Array) -> tuple[float, float]:
    """Around both, but a diverging output may not squash the truth."""
    if np.isfinite(truth).sum() < 10:
        return style.limits(np.concatenate([truth, output]))
    return style.limits(np.concatenate([truth, np.clip(output, *style.limits(truth, margin=0.4))]))


def draw_traces(
    time: Array, truth: Array, output: Array, names: list[str], label: str = "Forecast"
) -> tuple[Figure, list[Axes]]:
    figure, axes = style.panels(style.PAGE, 1 + 0.75 * len(names), len(names), sharex=True)
    shown = slice(len(time))
    for panel, name, true, own in zip(axes, names, truth.T, output.T, strict=True):
        panel.plot(time[: len(true)], true[shown], color=style.INK, lw=0.9, label="Truth")
        panel.plot(time, own[shown], color=style.RED, dashes=(3, 1.2), label=label)
        panel.set(ylabel=words.shorten(name, 11), ylim=shared_limits(true, own[shown]))
    figure.align_ylabels()
    return figure, axes


def draw_fields(time: Array, step: float, truth: Array, output: Array) -> tuple[Figure, list[Axes]]:
    figure, axes = style.panels(style.PAGE, 3.9, 3, sharex=True, sharey=True)
    known = truth if np.isfinite(truth).sum(axis=0).min() > 1 else output
    mean, spread = np.nanmean(known, axis=0), np.nanstd(known, axis=0)
    true = np.full_like(output[: len(time)], np.nan)
    true[: len(truth)] = truth[: len(time)]
    own = output[: len(time)]
    fields = {"Truth": true - mean, "Forecast": own - mean, "Difference": own - true}
    extent = (0, len(time) * step, -0.5, truth.shape[1] - 0.5)
    for panel, (name, field) in zip(axes, fields.items(), strict=True):
        scaled = (field / np.where(spread > 0, spread, 1)).T
        image = panel.imshow(scaled, style.SIGNED, vmin=-3, vmax=3, origin="lower", extent=extent)
        panel.set_ylabel(name)
        style.whole_ticks(panel.yaxis, 4)
    figure.supylabel("Component", size=8)
    figure.colorbar(image, ax=axes, label="Standard deviations", pad=0.015, aspect=35)
    return figure, axes


def forecast(
    truth: Array, output: Array, names: list[str], clock: Clock, valid_time: float, source: str
) -> Drawing:
    valid_steps = np.nan_to_num(valid_time / clock.step)
    least = 200 if clock.unit == "steps" else 8 / clock.step
    time = np.arange(min(len(output), max(2 * valid_steps, least, 20))) * clock.step
    truth, output = style.drawable(truth), style.drawable(output)
    if len(names) <= MOST_TRACES:
        figure, axes = draw_traces(time, truth, output, names)
    else:
        figure, axes = draw_fields(time, clock.step, truth, output)
    label = f"Valid time {words.number(valid_time)}"
    for panel in axes:
        panel.axvline(valid_time, color=style.INK, ls=":", lw=1.2, label=label)
    axes[-1].set(xlabel=f"Time ({clock.unit})", xlim=(0, 1.005 * len(time) * clock.step))
    style.legend(axes[0], columns=3)
    caption = f"The forecast of {source}, against the truth."
    if np.isnan(truth[: len(time), 0]).any() or len(truth) < len(time):
        caption += " The true series ends early, and the valid time cannot exceed it."
    return Drawing(figure, caption)


def inference(task: Task) -> Drawing:
    truth, output = (
        style.drawable(task.array(f"example/{name}")) for name in ("truth", "forecast")
    )
    names = task.targets[:MOST_TRACES]
    truth, output = truth[:, : len(names)], output[:, : len(names)]
    figure, axes = draw_traces(np.arange(min(len(truth), 200)), truth, output, names, "Inferred")
    axes[-1].set_xlabel("Held-out rows")
    axes[-1].margins(x=0.005)
    style.legend(axes[0], columns=2)
    caption = f"The targets as {task.example_title} infers them, against the truth."
    if len(names) < len(task.targets):
        caption += f" These are the first {len(names)} of {len(task.targets)}."
    error = words.number(task.example_score("target_error"))
    return Drawing(figure, f"{caption} Over all held-out rows, its RMSE/sd is {error}.")


def task_forecast(task: Task) -> Drawing:
    if task.targets:
        return inference(task)
    truth, output = task.array("example/truth"), task.array("example/forecast")
    valid_time = task.example_score("valid_time")
    return forecast(truth, output, task.components, task.clock, valid_time, task.example_title)


def true_orbit(task: Task) -> Array:
    """A measured series may end with the training, so its own last rows show the attractor."""
    if series := task.text("series"):
        return task.array(f"/{series.strip('/')}/values", np.s_[-task.length("example/truth") :])
    return task.array("example/truth")


def delay_for(values: Array) -> int:
    """The first lag at which the signal has lost half its correlation opens the plane out."""
    centred = np.nan_to_num(values - np.nanmean(values))
    lags = range(1, min(len(values) // 4, 500))
    return next((k for k in lags if centred[k:] @ centred[:-k] < 0.5 * (centred @ centred)), 1)


def planes(orbit: Array, names: list[str], delay: int) -> list[tuple[Array, Array, str, str]]:
    names = [words.shorten(name, 11) for name in names]
    orbit = style.drawable(orbit[-MOST_ORBIT_POINTS:])
    if len(names) == 1:
        later = f"{names[0]}, {delay} step{'s' * (delay > 1)} on"
        return [(orbit[:-delay, 0], orbit[delay:, 0], names[0], later)]
    return [(orbit[:, 0], orbit[:, k], names[0], names[k]) for k in range(1, min(len(names), 3))]


def draw_orbit(axes: Axes, x: Array, y: Array, colour: str) -> None:
    # Lines between the points of a map, or of a coarse series, would hide its shape.
    if np.nanmean(np.abs(np.diff(x))) < 0.5 * np.nanstd(x):
        crossings = np.nansum(np.abs(np.diff(x))) / np.nanstd(x)  # more ink takes a finer pen
        axes.plot(
            x, y, color=colour, lw=np.clip(5 / np.sqrt(crossings), 0.12, 0.9), rasterized=True
        )
    else:
        axes.plot(x, y, ".", color=colour, ms=1.2, mew=0, rasterized=True)
    axes.plot(x[-1:], y[-1:], "o", color=colour, mec="white", ms=4)
    axes.locator_params(nbins=4)


def attractors(truth: Array, outputs: list[tuple[str, Array]], names: list[str]) -> Figure:
    delay = delay_for(truth[:, 0]) if len(names) == 1 else 0
    views = [planes(orbit, names, delay) for orbit in (truth, *(orbit for _, orbit in outputs))]
    rows, columns = len(views[0]), len(views)
    width, side = (style.COLUMN, 1.4) if columns == 2 else (style.PAGE, 6 / max(columns, 3.3))
    figure, axes = style.panels(width, 0.65 + side * rows, rows, columns)
    for row, (true_x, true_y, x_name, y_name) in enumerate(views[0]):
        x_limits = shared_limits(true_x, np.concatenate([view[row][0] for view in views[1:]]))
        y_limits = shared_limits(true_y, np.concatenate([view[row][1] for view in views[1:]]))
        for column, view in enumerate(views):
            panel, (x, y, _, _) = axes[row * columns + column], view[row]
            draw_orbit(panel, x, y, style.COLOURS[column - 1] if column else style.INK)
            panel.set(xlim=x_limits, ylim=y_limits, xlabel=x_name, ylabel=y_name)
            panel.label_outer()
            if not (x_limits[0] <= x[-1] <= x_limits[1] and y_limits[0] <= y[-1] <= y_limits[1]):
                box = {"color": "white", "alpha": 0.85, "pad": 1}
                panel.text(
                    0.04, 0.04, "ends off this view", transform=panel.transAxes, size=7, bbox=box
                )
    for panel, title in zip(axes, ["True", *(title for title, _ in outputs)], strict=False):
        panel.set_title(title)
    figure.align_ylabels()
    return figure


def score_of(task: Task, name: str = "deviation") -> str:
    return words.number(task.example_score(name), ".2f")


def task_attractor(task: Task) -> Drawing | None:
    if task.targets:
        return None
    outputs = [(f"Learned\nD = {score_of(task)}", task.array("example/forecast"))]
    return Drawing(
        attractors(true_orbit(task), outputs, task.components),
        f"The true attractor, and the closed loop of {task.example_title}. True orbits deviate "
        f"from each other by D₀ = {score_of(task, 'd0')}. A dot marks each orbit's end.",
    )


def compared_attractors(runs: list[tuple[str, Task]]) -> Drawing | None:
    runs = [(label, task) for label, task in runs if "example" in task and not task.targets]
    runs = [(label, task) for label, task in runs if task.components == runs[0][1].components][:4]
    if len(runs) < 2:
        return None
    outputs = [
        (f"{words.shorten(label, 17)}\nD = {score_of(task)}", task.array("example/forecast"))
        for label, task in runs
    ]
    first_label, first = runs[0]
    return Drawing(
        attractors(true_orbit(first), outputs, first.components),
        f"The true attractor of {first_label}, and each result's example in closed loop.",
    )


def switched_output(before: Task, after: Task, switch: Task) -> Drawing:
    steps = min(600, switch.length("example/forecast"))
    parts = [before.array("example/forecast")[-steps:], switch.array("example/forecast")[:steps]]
    units = "Each side is in its own task's units."
    if switch.point.networks:
        units = "It is in the reservoir's own scale, with each task's shift."
        parts = [
            (part - task.array("offset", 0)) / task.array("scale", 0) + task.number("shift")
            for part, task in zip(parts, (before, after), strict=True)
        ]
    rows = min(len(before.components), 3)
    figure, axes = style.panels(style.PAGE, 1 + 0.75 * rows, rows, sharex=True)
    for row, panel in enumerate(axes):
        for side, (task, part) in enumerate(zip((before, after), parts, strict=True)):
            label = f"Label {words.number(task.number('label'))}: {words.shorten(task.name)}"
            time = np.arange(steps) + (side - 1) * steps
            panel.plot(time, style.drawable(part[:, row]), color=style.COLOURS[side], label=label)
        panel.axvline(0, color=style.INK, ls=":")
        panel.set_ylabel(f"Output {row}")
    axes[-1].set(xlabel="Steps since the switch", xlim=(-steps, steps))
    figure.align_ylabels()
    style.legend(axes[0], columns=2)
    return Drawing(figure, f"The output of {switch.example_title}, as the label changes. {units}")
