"""A sweep's figures of merit: trends along one key, and maps over two or more."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from . import style, words
from .files import Array
from .result import Sweep, Task
from .style import Drawing

MOST_OVERLAID = 8


@dataclass
class Quantity:
    label: str
    form: str
    values: Array  # for each point; NaN where it has none
    interval: tuple[Array, Array] | None = None
    reference: tuple[str, Array] | None = None
    span: tuple[float, float] | None = None


def quantities(sweep: Sweep, name: str) -> list[Quantity]:
    tasks = [point.tasks.get(name) for point in sweep.points]
    present = [task for task in tasks if task]

    def each(read: Callable[[Task], float]) -> Array:
        return style.drawable(np.array([read(task) if task else np.nan for task in tasks]))

    def own(key: str) -> Array:
        return each(lambda task: task.number(key))

    def fit(key: str) -> Array:
        return each(lambda task: task.fit.number(key))

    units = " or ".join(sorted({task.clock.unit for task in present}))
    found = [
        Quantity(
            "Acceptance", ".2f", each(lambda task: task.point.number("acceptance")), span=(0, 1)
        ),
        Quantity(f"Valid time ({units})", ".3g", own("attempts_median_valid_time")),
        Quantity(
            "Deviation D", ".2f", own("attempts_median_deviation"), reference=("D₀", own("d0"))
        ),
        Quantity("Exponent γ (ml)", ".2f", fit("gamma"), (fit("ci_low"), fit("ci_high"))),
        Quantity("KS distance (ml)", ".3f", fit("ks_distance")),
        Quantity(
            "Fit distance (ls)", ".3f", each(lambda task: task.group("fit/ls").number("distance"))
        ),
    ]
    if any("closed_loop_exponent" in task for task in present):
        closed, true = own("attempts_median_closed_loop_exponent"), ("True", own("lyapunov"))
        found.append(Quantity("Closed-loop exponent", ".2f", closed, reference=true))
        found.append(
            Quantity("Conditional exponent", ".2f", own("attempts_median_conditional_exponent"))
        )
    return found


def overlaid_runs(sweep: Sweep, name: str) -> list[tuple[str, Task]]:
    """The task at each point that ran, or at evenly spaced ones if they are too many."""
    ranks = {key: {value: k for k, value in enumerate(sweep.levels(key))} for key in sweep.varied}
    ran = [k for k, point in enumerate(sweep.points) if name in point.tasks]
    ran.sort(key=lambda k: [ranks[key][sweep.values[key][k]] for key in sweep.varied])
    chosen = np.linspace(0, len(ran) - 1, min(len(ran), MOST_OVERLAID)).round().astype(int)
    return [
        (
            ", ".join(words.setting(sweep.values[key][ran[k]]) for key in sweep.varied),
            sweep.points[ran[k]].tasks[name],
        )
        for k in chosen
    ]


def name_ticks(axis: Axis, labels: list[str], most: int = 12, room: int = 36) -> None:
    """Up to `most` ticks among 0, 1, ...; `room` is how many characters fit side by side."""
    horizontal = axis.axis_name == "x"
    places = range(0, len(labels), style.stride_for(len(labels), most))
    shown = [words.shorten(labels[k], 15 if horizontal else 30) for k in places]
    crowded = horizontal and len(shown) * (max(map(len, shown)) + 1) > room
    look = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(places, shown, **look)


def place_points(axes: Axes, sweep: Sweep, key: str) -> Array:
    """Sets up the horizontal axis for the key, and gives each point's place on it."""
    levels, values = sweep.levels(key), sweep.values[key]
    if sweep.is_numeric(key):
        places, rising = np.array(values), np.array(levels)
        gaps = np.diff(rising)
        if (
            len(gaps) > 1
            and rising[0] > 0
            and rising[-1] > 8 * rising[0]
            and gaps[-1] > 2.1 * gaps[0]
        ):
            style.log_axis(axes, "x", places)
            return places
        if len(gaps) > 0 and gaps.min() > 0.004 * gaps.sum():
            axes.set_xlim(style.limits(places))
            axes.locator_params(axis="x", nbins=5, integer=bool((places % 1 == 0).all()))
            return places
    name_ticks(axes.xaxis, [words.setting(level) for level in levels], room=28)
    axes.set_xlim(-0.5, len(levels) - 0.5)
    return np.array([levels.index(value) for value in values])


def draw_trend(axes: Axes, sweep: Sweep, quantity: Quantity) -> None:
    key = sweep.varied[0]
    x, y = place_points(axes, sweep, key), quantity.values
    order, status = np.argsort(x), np.array([point.status for point in sweep.points])
    line = "-" if sweep.is_numeric(key) else "none"
    axes.plot(x[order], y[order], ls=line, color=style.BLUE, lw=0.8)
    if quantity.interval:
        axes.vlines(x, *quantity.interval, color=style.BLUE, lw=0.8)
    for state, face in (("complete", style.BLUE), ("incomplete", "white")):
        axes.plot(x[status == state], y[status == state], "o", color=style.BLUE, mfc=face, ms=4)
    failed = x[status == "could not run"]
    floor = axes.get_xaxis_transform()
    axes.plot(failed, np.full(len(failed), 0.05), "x", color=style.RED, mew=1.2, transform=floor)
    reached = [y, *(quantity.interval or ()), np.array(quantity.span or ())]
    if quantity.reference:
        label, values = quantity.reference
        axes.plot(
            x[order], values[order], "_", ls=line.replace("-", ":"), color=style.INK, label=label
        )
        style.legend(axes)
        reached += [0.85 * values, 1.15 * values]  # or a trifling gap would fill the panel
    axes.set_ylim(style.limits(np.concatenate(reached), margin=0.12))
    axes.set(xlabel=words.shorten(sweep.short_key(key)), ylabel=quantity.label)
    if not np.isfinite(y).any():
        axes.set_yticks([])
        axes.text(0.5, 0.5, "no values", ha="center", color=style.GREY, transform=axes.transAxes)


def trends(sweep: Sweep, name: str) -> Drawing:
    found = quantities(sweep, name)
    rows = -(-len(found) // 3)
    figure, axes = style.panels(style.PAGE, 2.05 * rows, rows, 3)
    for panel, quantity in zip(axes, found, strict=False):
        draw_trend(panel, sweep, quantity)
    for spare in axes[len(found) :]:
        spare.remove()
    figure.align_ylabels()
    return Drawing(
        figure,
        f"Trends with {sweep.varied[0]}. Scores are medians over all attempts, and γ has its "
        "95% interval. An open marker is an incomplete point, and a cross one that could not run.",
    )


@dataclass
class Grid:
    """Columns are the values of one key, and rows are the combinations of the others."""

    columns: list[str]
    rows: list[str]
    column_title: str
    row_title: str
    cells: list[tuple[int, int]]  # each point's row and column
    named_rows: int  # numbers between ticks can be guessed, so they need fewer


def grid_of(sweep: Sweep) -> Grid:
    down = list(sweep.varied)
    across = down.pop(0 if len(down) == 2 else int(np.argmax([len(sweep.levels(k)) for k in down])))
    columns = {value: k for k, value in enumerate(sweep.levels(across))}
    rows = {values: k for k, values in enumerate(itertools.product(*map(sweep.levels, down)))}
    cells = [
        (rows[tuple(sweep.values[key][k] for key in down)], columns[value])
        for k, value in enumerate(sweep.values[across])
    ]
    return Grid(
        [words.setting(value) for value in columns],
        [", ".join(map(words.setting, values)) for values in rows],
        words.shorten(sweep.short_key(across)),
        ",\n".join(words.shorten(sweep.short_key(key)) for key in down),
        cells,
        min(len(rows), 10 if len(down) == 1 and sweep.is_numeric(down[0]) else 24),
    )


def draw_map(axes: Axes, sweep: Sweep, grid: Grid, quantity: Quantity) -> None:
    field = np.full((len(grid.rows), len(grid.columns)), np.nan)
    field[tuple(np.transpose(grid.cells))] = quantity.values
    low, high = quantity.span or style.limits(field, margin=0)
    axes.set_facecolor(style.PALE)
    image = axes.imshow(field, "viridis", vmin=low, vmax=high, origin="lower")
    if np.isfinite(field).any():
        axes.figure.colorbar(image, ax=axes, pad=0.02)
    has_room = len(grid.columns) <= 6 and len(grid.rows) <= max(12, grid.named_rows)
    marks: dict[str, list[tuple[float, float]]] = {"could not run": [], "incomplete": []}
    for point, (row, column), value in zip(sweep.points, grid.cells, quantity.values, strict=True):
        if (status := point.status) in marks:
            corner = 0.33 * (status == "incomplete")
            marks[status].append((column + corner, row + corner))
        if has_room and np.isfinite(value):
            colour = "white" if image.norm(value) < 0.55 else "black"
            text = words.number(value, quantity.form)
            axes.text(column, row, text, color=colour, ha="center", va="center", size=6.5)
    axes.plot(*np.reshape(marks["could not run"], (-1, 2)).T, "x", color=style.RED, mew=1.2)
    axes.plot(
        *np.reshape(marks["incomplete"], (-1, 2)).T, "o", mfc="white", mec="black", ms=2.8, mew=0.4
    )
    name_ticks(axes.xaxis, grid.columns)
    name_ticks(axes.yaxis, grid.rows, grid.named_rows)
    axes.set(title=quantity.label, xlabel=grid.column_title, ylabel=grid.row_title)
    axes.label_outer()


def maps(sweep: Sweep, name: str) -> Drawing:
    found, grid = quantities(sweep, name), grid_of(sweep)
    height = max(1.75, 0.35 + 0.15 * grid.named_rows)
    figure, axes = style.panels(style.PAGE, 0.4 + height * len(found) / 2, len(found) // 2, 2)
    for panel, quantity in zip(axes, found, strict=True):
        draw_map(panel, sweep, grid, quantity)
    return Drawing(
        figure,
        f"Maps over {', '.join(sweep.varied)}. Scores are medians over all attempts. A white dot "
        "marks an incomplete point, a cross one that could not run, and a grey cell has no value.",
    )
