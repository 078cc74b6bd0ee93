"""The signatures of criticality, each beside its shifted control."""

from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from . import style, words
from .files import Array, Group
from .page import Table
from .style import Drawing

SHAPE_POINTS, MOST_MARKERS = 16, 40
FIGURES = {
    "avalanches/size_exponent": "Size exponent",
    "avalanches/duration_exponent": "Duration exponent",
    "avalanches/growth_exponent": "Growth exponent",
    "avalanches/crackling_gap": "Crackling gap",
    "avalanches/collapse_exponent": "Collapse exponent",
    "avalanches/collapse_error": "Collapse error",
    "avalanches/step_exponent": "Step exponent",
    "branching_ratio": "Branching ratio",
    "one_step_slope": "Slope at lag 1",
    "coarse_graining/variance_exponent": "Variance exponent",
    "coarse_graining/silence_exponent": "Silence exponent",
    "coarse_graining/spectrum_exponent": "Spectrum exponent",
    "participation_ratio": "Participation ratio",
}
CHARTED = {  # across a sweep
    "avalanches/size_exponent": "Avalanche size exponent",
    "avalanches/duration_exponent": "Avalanche duration exponent",
    "avalanches/growth_exponent": "Growth exponent of ⟨S⟩(T)",
    "avalanches/crackling_gap": "Crackling gap",
    "branching_ratio": "Branching ratio m",
    "coarse_graining/variance_exponent": "Variance exponent of σ²(K)",
    "participation_ratio": "Participation ratio",
}
LAWS = {"sizes": "avalanches/size_range", "durations": "avalanches/duration_range"}
OBSERVED = {"color": style.BLUE, "marker": "o", "ms": 2.8}
SHIFTED = {"color": style.RED, "marker": "s", "ms": 3.2, "mfc": "none"}


@dataclass(frozen=True)
class Panel:
    curve: str
    figure: str
    symbol: str
    x: str
    y: str


DURATION, CLUSTER = "Duration T (bins)", "Units in a cluster K"
AVALANCHES = [
    Panel("sizes", "avalanches/size_exponent", "Slope", "Size S (events)", "Probability p(S)"),
    Panel("durations", "avalanches/duration_exponent", "Slope", DURATION, "Probability p(T)"),
    Panel("growth", "avalanches/growth_exponent", "Slope", DURATION, "Mean size ⟨S⟩"),
    Panel("shapes", "avalanches/collapse_exponent", "c", "Scaled time t / T", "Activity A / Tᶜ⁻¹"),
    Panel(
        "steps", "avalanches/step_exponent", "Slope", "Activity A (events)", "Step variance Var ΔA"
    ),
    Panel("slopes", "branching_ratio", "m", "Lag k (bins)", "Regression slope r(k)"),
]
UNITS = [
    Panel("variance", "coarse_graining/variance_exponent", "Slope", CLUSTER, "Variance σ²(K)"),
    Panel("silence", "coarse_graining/silence_exponent", "Slope", CLUSTER, "Silence −ln P₀(K)"),
    Panel("spectrum", "coarse_graining/spectrum_exponent", "Slope", "Rank r", "Mode variance λ(r)"),
]


def figure_text(task: Group, name: str, form: str = ".3f") -> str:
    return words.interval(task.group(name), form=form) if name in task else words.ABSENT


def table(task: Group) -> Table:
    views = {"Observed": "", "Shifted control": "shifted/", "Difference": "difference/"}
    views = {title: prefix for title, prefix in views.items() if not prefix or prefix in task}
    rows = [
        [label, *(figure_text(task, prefix + name) for prefix in views.values())]
        for name, label in FIGURES.items()
        if name in task
    ]
    return Table("The signatures of criticality, with 95% intervals.", ["Figure", *views], rows)


def draw_points(axes: Axes, curve: Array, label: str, look: dict) -> None:
    marked = np.unique(np.geomspace(1, len(curve), MOST_MARKERS).round().astype(int)) - 1
    x, y, low, high, _ = (curve[marked] if len(curve) > MOST_MARKERS else curve).T
    axes.vlines(x, low, high, color=look["color"], lw=0.6, alpha=0.6)
    axes.plot(x, y, ls="none", label=label, **look)
    line = style.INK if look is OBSERVED else style.RED
    axes.plot(
        curve[:, 0], curve[:, 4], color=line, lw=0.8, ls="-" if look is OBSERVED else "--", zorder=3
    )


def draw_shapes(axes: Axes, curve: Array, exponent: float, label: str, look: dict) -> None:
    shapes = curve.reshape(-1, SHAPE_POINTS, 5)
    time = (np.arange(SHAPE_POINTS) + 0.5) / SHAPE_POINTS
    shades = matplotlib.colormaps["Blues" if look is OBSERVED else "Oranges"]
    for index, shape in enumerate(shapes):
        _, y, low, high, _ = shape.T / shape[0, 0] ** (exponent - 1)
        colour = shades(0.4 + 0.6 * index / len(shapes))
        axes.fill_between(time, low, high, color=colour, alpha=0.12, lw=0)
        name = label if index == len(shapes) // 2 else None
        axes.plot(time, y, "-" if look is OBSERVED else "--", color=colour, lw=0.8, label=name)


def draw_panel(axes: Axes, task: Group, panel: Panel) -> None:
    curves = []
    for prefix, name, look in (("", "", OBSERVED), ("shifted/", "Shifted: ", SHIFTED)):
        path, figure = f"{prefix}curves/{panel.curve}", prefix + panel.figure
        if path not in task or (panel.curve == "shapes" and figure not in task):
            if prefix in task:
                axes.plot([], [], ls="none", label="Shifted: too few to draw", **look)
            continue
        curves.append(task.array(path))
        text = figure_text(task, figure, ".3f" if panel.symbol == "m" else ".2f")
        if law := LAWS.get(panel.curve):
            fitted = prefix + law in task and task.group(prefix + law).number("power_law")
            text = text if fitted else "no power law"
            curves[-1][:, -1] *= 1 if fitted else np.nan
        text = text.replace(words.ABSENT, "no fit")
        label = (name or ("Observed: " if text.startswith("no") else f"{panel.symbol} = ")) + text
        if panel.curve == "shapes":
            draw_shapes(axes, curves[-1], task.group(figure).number("value"), label, look)
        else:
            draw_points(axes, curves[-1], label, look)
    points = np.concatenate(curves)
    if panel.curve == "shapes":
        axes.set(xlim=(0, 1), ylim=(0, None))
    elif panel.curve == "slopes":
        axes.axhline(0, color=style.GREY, lw=0.5, zorder=0)
        style.log_axis(axes, "x", points[:, 0])
    else:
        style.log_axis(axes, "x", points[:, 0])
        style.log_axis(axes, "y", points[:, 1])
    axes.set(xlabel=panel.x, ylabel=panel.y)
    style.legend(axes)


def draw_participation(axes: Axes, task: Group) -> None:
    views = [("", "Observed", OBSERVED), ("shifted/", "Shifted", SHIFTED)]
    views = [view for view in views if f"{view[0]}participation_ratio" in task]
    reached = [1.0]
    for place, (prefix, name, look) in enumerate(views):
        figure = task.group(f"{prefix}participation_ratio")
        value = figure.number("value")
        ends = [figure.number(end) for end in ("ci_low", "ci_high") if end in figure.attributes]
        axes.plot([place] * len(ends), ends, "-_", color=look["color"], lw=0.6, ms=7)
        label = f"{name}: {words.interval(figure, form='.3g' if value < 100 else '.0f')}"
        axes.plot(place, value, ls="none", label=label, **look)
        reached += [value, *ends]
    style.log_axis(axes, "y", np.array(reached))
    axes.set_xticks(range(len(views)), [name for _, name, _ in views])
    axes.set(xlim=(-0.6, len(views) - 0.4), ylabel="Participation ratio (Σλ)² / Σλ²")
    style.legend(axes)


def draw(task: Group, wanted: list[Panel], participation: bool, caption: str) -> Drawing | None:
    wanted = [
        panel
        for panel in wanted
        if f"curves/{panel.curve}" in task and (panel.curve != "shapes" or panel.figure in task)
    ]
    count = len(wanted) + participation
    if count == 0:
        return None
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    width = style.COLUMN if count == 1 else style.PAGE * (1 if columns == 3 else 0.75)
    figure, axes = style.panels(width, 2.35 * rows, rows, columns)
    for each, panel in zip(axes, wanted, strict=False):
        draw_panel(each, task, panel)
    if participation:
        draw_participation(axes[count - 1], task)
    for spare in axes[count:]:
        spare.remove()
    return Drawing(
        figure,
        f"{caption} Bars, bands and brackets are 95% intervals. Lines are fits over their ranges. "
        "In the shifted control each unit is rotated in time.",
    )


def avalanches(task: Group) -> Drawing | None:
    caption = "Avalanches, and the regression of total activity. Longer shapes are darker."
    return draw(task, AVALANCHES, False, caption)


def units(task: Group) -> Drawing | None:
    caption = "Sums of the most correlated units, and the dimension of the covariance."
    return draw(task, UNITS, "participation_ratio" in task, caption)
