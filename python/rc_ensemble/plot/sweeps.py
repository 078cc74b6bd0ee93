"""A sweep's figures of merit: trends along one key, and maps over two or more."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from . import criticality, lyapunov, sizes, style, words
from .files import Array
from .result import Sweep, Task
from .style import Drawing

MOST_OVERLAID = 8
CONTROLS = {"Untrained": "fit/control", "Unlinked": "fit/unlinked", "Surrogate": "fit/surrogate"}
LOOKS = {
    name: {"color": c, "marker": m, "mfc": "none"} for name, c, m, _ in sizes.CONTROLS.values()
}
MARKS = "An open circle is an incomplete point, and a cross one that could not run."


@dataclass
class Quantity:
    label: str
    form: str
    values: Array  # for each point; NaN where it has none
    interval: tuple[Array, Array] | None = None
    references: dict[str, Array] = field(default_factory=dict)
    span: tuple[float, float] | None = None
    lawless: Array = field(default_factory=lambda: np.zeros(0, bool))  # where no power law holds


class Reader:
    """One figure from every point of a sweep, NaN where there is none."""

    def __init__(self, sweep: Sweep, name: str) -> None:
        self.tasks = [point.tasks.get(name) for point in sweep.points]
        self.present = [task for task in self.tasks if task]

    def each(self, read: Callable[[Task], float], needs: str = ".") -> Array:
        values = [read(task) if task and needs in task else np.nan for task in self.tasks]
        return style.drawable(np.array(values))

    def number(self, key: str, group: str = ".") -> Array:
        return self.each(lambda task: task.group(group).number(key), group)

    def estimate(self, label: str, group: str, key: str = "value", form: str = ".2f") -> Quantity:
        interval = self.number("ci_low", group), self.number("ci_high", group)
        return Quantity(label, form, self.number(key, group), interval)

    def first_row(self, label: str, dataset: str) -> Quantity:
        rows = np.full((len(self.tasks), 3), np.nan)
        for row, task in zip(rows, self.tasks, strict=True):
            if task and dataset in task:
                row[:] = style.drawable(task.array(dataset, 0))
        return Quantity(label, ".2f", rows[:, 0], (rows[:, 1], rows[:, 2]))


def quantities(sweep: Sweep, name: str) -> list[Quantity]:
    read = Reader(sweep, name)
    units = " or ".join(sorted({task.clock.unit for task in read.present}))
    acceptance = read.each(lambda task: task.point.number("acceptance"))
    gamma = read.estimate("Exponent γ", "fit/ml", "gamma")
    for label, group in CONTROLS.items():
        gamma.references[label] = read.number("gamma", group)
    deviation = read.number("attempts_median_deviation")
    found = [
        Quantity("Share accepted", ".2f", acceptance, span=(0, 1)),
        Quantity(f"Valid time ({units})", ".3g", read.number("attempts_median_valid_time")),
        Quantity("Deviation D", ".2f", deviation, references={"True D₀": read.number("d0")}),
        gamma,
        Quantity("KS distance of the fit", ".3f", read.number("ks_distance", "fit/ml")),
        Quantity("Least-squares distance", ".3f", read.number("distance", "fit/ls")),
    ]
    if any(task.targets for task in read.present):
        errors = read.number("attempts_median_target_error")
        linear = {"Linear": read.number("linear_target_error")}
        found[1:3] = [Quantity("Target error", ".3g", errors, references=linear)]
    if any("closed_loop_exponent" in task for task in read.present):
        closed, driven = (
            read.number(f"attempts_median_{kind}_exponent")
            for kind in ("closed_loop", "conditional")
        )
        true = {"True": read.number("lyapunov")}
        found.append(Quantity("Closed-loop exponent λ₁", ".2f", closed, references=true))
        found.append(Quantity("Conditional exponent", ".2f", driven))
    return found


def signatures(sweep: Sweep, name: str) -> list[Quantity]:
    read, found = Reader(sweep, name), []
    for path, label in criticality.CHARTED.items():
        found.append(read.estimate(label, path, form=".3g"))
        found[-1].references["Shifted"] = read.number("value", f"shifted/{path}")
        if (law := path.replace("_exponent", "_range")) in criticality.LAWS.values():
            found[-1].lawless = read.number("power_law", law) == 0
    found.append(read.first_row("Lyapunov exponent λ₁", lyapunov.SPECTRUM))
    found[-1].references["True"] = read.number("lyapunov")
    found.append(read.first_row("Kaplan–Yorke dimension", lyapunov.DIMENSION))
    return [quantity for quantity in found if np.isfinite(quantity.values).any()]


def legend_title(sweep: Sweep) -> str:
    return words.shorten(", ".join(sweep.labels[key] for key in sweep.varied), 45)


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
    if (lawless := quantity.lawless).any():
        axes.plot(x[lawless], y[lawless], "o", color=style.GREY, ms=4, label="No power law")
    failed = x[status == "could not run"]
    floor = axes.get_xaxis_transform()
    axes.plot(failed, np.full(len(failed), 0.05), "x", color=style.RED, mew=1.2, transform=floor)
    reached = [y, *(quantity.interval or ()), np.array(quantity.span or ())]
    references = {k: v for k, v in quantity.references.items() if np.isfinite(v).any()}
    for label, values in references.items():
        look = LOOKS.get(label, {"color": style.INK, "marker": "_"})
        axes.plot(x[order], values[order], ls=line.replace("-", ":"), lw=0.8, label=label, **look)
        # A trifling gap to the truth would otherwise fill the panel.
        reached += [values] if label in LOOKS else [0.85 * values, 1.15 * values]
    if references or lawless.any():
        style.legend(axes, columns=2)
    axes.set_ylim(style.limits(np.concatenate(reached), margin=0.12))
    axes.set(xlabel=words.shorten(sweep.labels[key], 33), ylabel=quantity.label)
    if not np.isfinite(y).any():
        style.say_empty(axes, "no values")


def draw_trends(sweep: Sweep, found: list[Quantity], caption: str) -> Drawing:
    columns = 2 if len(found) == 4 else min(len(found), 3)
    rows = -(-len(found) // columns)
    width = style.COLUMN if columns == 1 else style.PAGE * columns / 3
    figure, axes = style.panels(width, 2.15 * rows, rows, columns)
    for panel, quantity in zip(axes, found, strict=False):
        draw_trend(panel, sweep, quantity)
    for spare in axes[len(found) :]:
        spare.remove()
    figure.align_ylabels()
    return Drawing(figure, f"{caption} Bars are 95% intervals. {MARKS}")


def trends(sweep: Sweep, name: str) -> Drawing:
    caption = (
        f"Trends with {sweep.varied[0]}. Scores are medians over all attempts. γ is the "
        "maximum-likelihood exponent, on each point's own range."
    )
    return draw_trends(sweep, quantities(sweep, name), caption)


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
        words.shorten(sweep.labels[across], 33),
        ",\n".join(words.shorten(sweep.labels[key], 33) for key in down),
        cells,
        min(len(rows), 10 if len(down) == 1 and sweep.is_numeric(down[0]) else 24),
    )


def draw_map(axes: Axes, sweep: Sweep, grid: Grid, quantity: Quantity) -> None:
    cells = np.full((len(grid.rows), len(grid.columns)), np.nan)
    cells[tuple(np.transpose(grid.cells))] = quantity.values
    low, high = quantity.span or style.limits(cells, margin=0)
    axes.set_facecolor(style.PALE)
    image = axes.imshow(cells, "viridis", vmin=low, vmax=high, origin="lower")
    if np.isfinite(cells).any():
        axes.figure.colorbar(image, ax=axes, pad=0.02)
    has_room = len(grid.columns) <= 6 and len(grid.rows) <= max(12, grid.named_rows)
    marks: dict[str, list[tuple[float, float]]] = {"could not run": [], "incomplete": []}
    for index, (point, (row, column)) in enumerate(zip(sweep.points, grid.cells, strict=True)):
        value = quantity.values[index]
        if (status := point.status) in marks:
            corner = 0.33 * (status == "incomplete")
            marks[status].append((column + corner, row + corner))
        if has_room and np.isfinite(value):
            colour = "white" if image.norm(value) < 0.55 else "black"
            text = words.number(value, quantity.form)
            text = f"({text})" if quantity.lawless[index : index + 1].any() else text
            axes.text(column, row, text, color=colour, ha="center", va="center", size=7)
    axes.plot(*np.reshape(marks["could not run"], (-1, 2)).T, "x", color=style.RED, mew=1.2)
    axes.plot(
        *np.reshape(marks["incomplete"], (-1, 2)).T, "o", mfc="white", mec="black", ms=2.8, mew=0.4
    )
    name_ticks(axes.xaxis, grid.columns)
    name_ticks(axes.yaxis, grid.rows, grid.named_rows)
    axes.set(title=quantity.label, xlabel=grid.column_title, ylabel=grid.row_title)


def draw_maps(sweep: Sweep, found: list[Quantity], caption: str) -> Drawing:
    grid, columns = grid_of(sweep), min(len(found), 2)
    rows, height = -(-len(found) // 2), max(1.75, 0.35 + 0.15 * grid.named_rows)
    width = style.PAGE if columns == 2 else style.COLUMN
    figure, axes = style.panels(width, 0.4 + height * rows, rows, columns)
    for index, (panel, quantity) in enumerate(zip(axes, found, strict=False)):
        draw_map(panel, sweep, grid, quantity)
        if index % columns:
            panel.set(ylabel="", yticklabels=[])
        if index + columns < len(found):
            panel.set(xlabel="", xticklabels=[])
    for spare in axes[len(found) :]:
        spare.remove()
    return Drawing(
        figure,
        f"{caption} A white dot marks an incomplete point, a cross one that could not run, and a "
        "grey cell has no value.",
    )


def maps(sweep: Sweep, name: str) -> Drawing:
    caption = (
        f"Maps over {', '.join(sweep.varied)}. Scores are medians over all attempts. γ is the "
        "maximum-likelihood exponent, on each point's own range."
    )
    return draw_maps(sweep, quantities(sweep, name), caption)


def signature_chart(sweep: Sweep, name: str) -> Drawing | None:
    if not (found := signatures(sweep, name)):
        return None
    caption = f"The signatures of criticality against {', '.join(sweep.varied)}."
    if len(sweep.varied) == 1:
        return draw_trends(sweep, found, caption)
    caption += (
        " Exponents are drawn whether or not a power law holds; brackets mean that none does."
    )
    return draw_maps(sweep, found, caption)
