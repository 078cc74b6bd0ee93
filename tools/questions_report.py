"""The numbers and figures of docs/questions.md, from the results in the current folder."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image
from rc_ensemble.plot import criticality, sizes, style, words
from rc_ensemble.plot.curves import curve_of, span_of
from rc_ensemble.plot.files import Array, open_file
from rc_ensemble.plot.result import Point, Sweep, Task

RADIUS, EVENTS = "reservoir.spectral_radius", "diagnostics.event_threshold"
PLANES = {
    "reservoir.leak": "Leak a",
    "reservoir.input_scale": "Input scale σ",
    "training.ridge": "Ridge",
}
MIDDLE = 4  # of the nine points of attractors.ini


def points_of(name: str) -> list[Point]:
    _, root = open_file(Path(f"{name}.h5"))
    return Sweep(root).points if "points" in root else [Point(root.h5)]


def task_of(point: Point) -> Task:
    (task,) = point.tasks.values()
    return task


def has_law(point: Point) -> bool:
    return task_of(point).group("fit").text("conclusion") in ("power_law", "near_power_law")


def save(figure: Figure, name: str) -> None:
    picture = style.Drawing(figure, "").render(name)
    Path(f"{name}.pdf").write_bytes(picture.pdf)
    Path(f"{name}.png").write_bytes(picture.png)
    # A palette makes the file a quarter as large.
    Image.open(f"{name}.png").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        f"{name}.png", optimize=True, dpi=(style.DPI, style.DPI)
    )


def draw_sizes(axes: Axes, task: Task) -> None:
    looks = {"": ("Trained", style.BLUE, "o")}
    looks |= {name: sizes.CONTROLS[name][:3] for name in ("driven", "unlinked", "surrogate")}
    curves = {control: curve_of(task, span_of(task), control) for control in looks}
    for control, (label, colour, marker) in looks.items():
        face = "none" if control else colour
        sizes.draw_curve(axes, curves[control], color=colour, marker=marker, mfc=face, label=label)
    axes.plot(*curves[""].line, color=style.INK, lw=0.8)
    sizes.frame(axes, list(curves.values()))
    style.legend(axes, columns=2)


def draw_signature(axes: Axes, linked: Task, unlinked: Task, panel: criticality.Panel) -> None:
    series = [
        (linked, "", "Trained", {"color": style.BLUE, "marker": "o"}),
        (unlinked, "", "Trained, no links", {"color": style.ORANGE, "marker": "v", "mfc": "none"}),
        (linked, "shifted/", "Shifted", {"color": style.GREY, "marker": "x"}),
    ]
    drawn = []
    for task, prefix, label, look in series:
        if (path := f"{prefix}curves/{panel.curve}") in task:
            x, y, low, high, _ = task.array(path).T
            axes.vlines(x, low, high, color=look["color"], lw=0.6)
            axes.plot(x, y, ls="none", ms=3, label=label, **look)
            drawn.append((x, y))
    if panel.curve != "slopes":
        style.log_axis(axes, "x", np.concatenate([x for x, _ in drawn]))
        style.log_axis(axes, "y", np.concatenate([y for _, y in drawn]))
    axes.set(xlabel=panel.x, ylabel=panel.y)
    style.legend(axes, columns=2)


def signatures() -> None:
    shown = {}
    for system in ("lorenz", "rossler"):
        for point in points_of(f"signatures_{system}"):
            task = task_of(point)
            radius = point.number(RADIUS) if RADIUS in point.attributes else 1
            print(f"\n{system}, radius {radius:g}, events at {point.number(EVENTS):g}")
            print(f"  {task.text('verdict')}")
            for row in criticality.table(task).rows:
                print("  {:22}{:28}shifted {}".format(*row[:3]))
            if point.number(EVENTS) != 2:
                continue
            shown[system, radius] = task
            print(f"  gamma {words.interval(task.fit, 'gamma')}", task.group("fit").text("verdict"))
            print(task.group("fit/causes").text("text"))
            for name in ("lyapunov_spectrum", "kaplan_yorke_dimension"):
                print(f"  {name}", *(words.estimate(*row) for row in task.array(f"{name}_mean")))
    figure, axes = style.panels(style.PAGE, 4.6, 2, 3)
    draw_sizes(axes[0], shown["lorenz", 1])
    panels = {panel.curve: panel for panel in criticality.AVALANCHES + criticality.UNITS}
    curves = ("sizes", "durations", "slopes", "variance", "spectrum")
    for each, curve in zip(axes[1:], curves, strict=True):
        draw_signature(each, shown["lorenz", 1], shown["lorenz", 0], panels[curve])
    save(figure, "questions-signatures")


def gamma_of(point: Point) -> list[float]:
    """With its interval and standard error; NaN unless the reservoirs learned the attractor."""
    names = ("gamma", "ci_low", "ci_high", "standard_error")
    return [task_of(point).fit.number(n) if point.status == "complete" else np.nan for n in names]


def with_interval(statistic: Callable[[Array], Any], gammas: Array) -> str:
    """Each gamma is drawn again from its standard error."""
    draws = np.random.default_rng(1).normal(size=(1000, *gammas.shape[:-1]))
    reach = 1.96 * np.std([statistic(gammas[..., 0] + gammas[..., 3] * draw) for draw in draws])
    value = statistic(gammas[..., 0])
    return words.estimate(value, value - reach, value + reach, ".2f")


def correlation(pairs: Array) -> float:
    return float(np.corrcoef(pairs[np.isfinite(pairs).all(axis=1)].T)[0, 1])


def share_named(grid: Array) -> float:
    """How often the nearest of the middle's gammas belongs to the right system."""
    others = np.delete(grid, MIDDLE, axis=1)
    systems, settings = np.nonzero(np.isfinite(others))
    distances = np.abs(others[systems, settings, None] - grid[:, MIDDLE])
    return float(np.mean(np.argmin(distances, axis=1) == systems))


def draw_intervals(axes: Axes, gammas: Array, offset: float, **look: Any) -> None:
    rows = np.arange(len(gammas)) + offset
    axes.hlines(rows, gammas[:, 1], gammas[:, 2], color=look["color"], lw=0.7)
    axes.plot(gammas[:, 0], rows, ls="none", **look)


def attractors() -> None:
    names = sorted(path.name.removesuffix("_grid.h5") for path in Path().glob("*_grid.h5"))
    runs = {
        kind: np.array([[gamma_of(point) for point in points_of(f"{n}_{kind}")] for n in names])
        for kind in ("grid", "steps", "large")
    }
    common = runs["grid"][:, MIDDLE, 0]
    print("\nNot learned at the common settings:", *np.array(names)[np.isnan(common)])
    order = np.argsort(common)[: np.isfinite(common).sum()]
    names = [names[k] for k in order]
    grid, steps, large = runs["grid"][order], runs["steps"][order, 0], runs["large"][order, 0]
    middle = grid[:, MIDDLE]
    print("System, gamma, its range over the settings that count, their number, laws among them")
    for name, own in zip(names, grid, strict=True):
        counted = [each for each in points_of(f"{name}_grid") if each.status == "complete"]
        laws = sum(map(has_law, counted))
        span = f"{np.nanmin(own[:, 0]):.2f} to {np.nanmax(own[:, 0]):.2f}"
        print(f"  {name:10}", words.estimate(*own[MIDDLE, :3]), span, len(counted), laws)
    pairs = list(combinations(middle, 2))
    apart = sum(lower[2] < upper[1] for lower, upper in pairs)
    print(f"Pairs whose intervals do not overlap: {apart} of {len(pairs)}")
    print("SD between systems", with_interval(lambda g: np.nanstd(g, ddof=1), middle))
    within = with_interval(lambda g: np.sqrt(np.nanmean(np.nanvar(g, axis=1, ddof=1))), grid)
    print("SD between settings, rms over the systems", within)
    agreement = [correlation(grid[:, [MIDDLE, k], 0]) for k in range(grid.shape[1])]
    print(
        f"Least correlation of another setting's gammas with the common one's {min(agreement):.2f}"
    )
    print(f"Standard error, rms {np.sqrt(np.nanmean(grid[..., 3] ** 2)):.2f}")
    print("Share named rightly at other settings", with_interval(share_named, grid))
    for kind, other in (("steps", steps), ("large", large)):
        laws = sum(has_law(points_of(f"{name}_{kind}")[0]) for name in names)
        both = np.stack([middle, other], axis=1)
        shift = with_interval(lambda g: np.nanmean(g[:, 1] - g[:, 0]), both)
        spread = with_interval(lambda g: np.nanstd(g, ddof=1), other)
        print(f"*_{kind}.h5: correlation {with_interval(correlation, both)},", end=" ")
        print(f"shift {shift}, SD {spread}, {np.isfinite(other[:, 0]).sum()} systems, {laws} laws")

    figure, axes = style.panels(style.PAGE, 3.2, 1, 2, sharex=True, sharey=True)
    for each in axes:
        draw_intervals(each, middle, 0, color=style.BLUE, marker="o", label="Common settings")
        each.set(xlabel="Exponent γ on 2 ≤ s ≤ 30")
        each.grid(axis="y", color=style.PALE, lw=0.5)
    others = np.delete(grid[..., 0], MIDDLE, axis=1)
    rows = np.repeat(np.arange(len(names)), others.shape[1])
    label = "Other settings"
    axes[0].plot(others.ravel(), rows, "|", color=style.INK, ms=6, zorder=1.8, label=label)
    draw_intervals(axes[1], steps, 0.25, color=style.GREEN, marker="^", label="Window of 500 steps")
    draw_intervals(axes[1], large, -0.25, color=style.RED, marker="s", ms=3, label="2000 nodes")
    labels = [name.replace("_", " ").title().replace("Rossler", "Rössler") for name in names]
    axes[0].set_yticks(range(len(names)), labels)
    axes[0].set(ylabel="System")
    for each in axes:
        each.legend(loc="upper left", frameon=True, edgecolor="none", handlelength=1)
    save(figure, "questions-attractors")


def hyperparameters() -> None:
    figure, axes = style.panels(style.PAGE, 3.0, 1, len(PLANES), sharey=True)
    classes = {}
    for each, (key, label) in zip(axes, PLANES.items(), strict=True):
        points = points_of(f"map_{key.split('.')[1]}")
        radii, levels = (sorted({point.number(k) for point in points}) for k in (RADIUS, key))
        shares = np.zeros((len(radii), len(levels)))
        for point in points:
            task = task_of(point)
            row, column = radii.index(point.number(RADIUS)), levels.index(point.number(key))
            shares[row, column] = share = np.mean(point.array("attempts/reason") == 0)
            conclusion = task.group("fit").text("conclusion")
            kind = "law" if has_law(point) else conclusion
            # The planes cross at the preset, whose ensembles are the same in each.
            classes[point.number(RADIUS), task.array("valid_time").tobytes()] = share >= 0.5, kind
            print(
                f"radius {point.number(RADIUS):g}, {key} {point.number(key):g}: {share:.0%}",
                f"proficient, valid time {task.number('median_valid_time'):.1f},",
                f"gamma {words.interval(task.fit, 'gamma', '.2f')}, {conclusion},",
                f"{task.fit.number('n'):.0f} clusters in range",
            )
            colour = "white" if share > 0.6 else style.INK
            box = {"boxstyle": "round,pad=0.25", "fc": "none", "ec": colour, "lw": 0.7}
            gamma = words.number(task.fit.number("gamma"), ".1f")
            look = {"ha": "center", "va": "center", "size": 6.5, "color": colour}
            text = gamma + "?" * (kind == "undecided")
            each.text(column, row, text, bbox=box if kind == "law" else None, **look)
        image = each.imshow(100 * shares, origin="lower", cmap="Blues", vmin=0, vmax=100)
        each.set_xticks(range(len(levels)), [tick_label(level) for level in levels])
        each.set_yticks(range(len(radii)), [f"{radius:g}" for radius in radii])
        each.set(xlabel=label)
    axes[0].set(ylabel="Spectral radius ρ")
    figure.colorbar(image, ax=axes, label="Proficient attempts (%)", pad=0.02, aspect=30)
    save(figure, "questions-map")
    for (is_good, kind), count in sorted(Counter(classes.values()).items()):
        print(f"{'Good' if is_good else 'Bad'} forecasts, {kind}: {count} of {len(classes)}")


def tick_label(level: float) -> str:
    return style.power_of_ten(level, 0) if level < 0.01 else f"{level:g}"


if __name__ == "__main__":
    style.apply()
    signatures()
    attractors()
    hyperparameters()
