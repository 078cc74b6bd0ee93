"""The report's figures, one at a time, on a caller's axes."""

from collections.abc import Callable, Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .plot import (
    BadInput,
    correlations,
    criticality,
    lyapunov,
    modulations,
    scores,
    signals,
    sizes,
    style,
    sweeps,
)
from .plot.files import Group
from .plot.result import Sweep, Task
from .plot.style import Drawing


def of_example(draw: Callable[[Task], Drawing | None]) -> Callable[[Task], Drawing | None]:
    return lambda task: draw(task) if "example" in task else None


def modulation_map(task: Task) -> Drawing | None:
    if not task.point.networks:
        return None
    delays, heights = modulations.first_network(task.point.group("networks"))
    figure, (axes,) = style.panels(style.COLUMN, 3.1)
    modulations.draw_map(axes, delays, heights, heights.shape[1])
    return Drawing(figure, "")


def overlay(root: Group, name: str) -> Drawing | None:
    sweep = Sweep(root)
    return sizes.overlay(sweeps.overlaid_runs(sweep, name), "", sweeps.legend_title(sweep))


def trends(root: Group, name: str) -> Drawing | None:
    sweep = Sweep(root)
    return (sweeps.trends if len(sweep.varied) == 1 else sweeps.maps)(sweep, name)


def signatures(root: Group, name: str) -> Drawing | None:
    return sweeps.signature_chart(Sweep(root), name)


def scaling(root: Group, name: str) -> Drawing | None:
    return sizes.finite_size(root.group(f"scaling/{name}")) if f"scaling/{name}" in root else None


OF_TASK: dict[str, Callable[[Task], Drawing | None]] = {
    "sizes": sizes.distribution,
    "attractor": of_example(signals.task_attractor),
    "forecast": of_example(signals.task_forecast),
    "correlation": of_example(correlations.matrix),
    "spread": scores.spread,
    "exponents": scores.exponents,
    "spectra": lambda task: correlations.spectra([(task.name, task)]),
    "lyapunov": lyapunov.spectrum,
    "avalanches": criticality.avalanches,
    "coarse_graining": criticality.units,
    "modulations": modulation_map,
}
OF_SWEEP = {"overlay": overlay, "trends": trends, "signatures": signatures, "scaling": scaling}


def draw(make: Callable[[], Drawing | None], ax: Axes | Iterable[Axes] | None) -> Figure | None:
    def panels(width: float, height: float, rows: int, columns: int, **options: bool) -> list[Axes]:
        if ax is None:
            from matplotlib import pyplot

            # The report's sizes are meant for its small type.
            figure = pyplot.figure(figsize=(1.5 * width, 1.5 * height), constrained_layout=True)
            return list(figure.subplots(rows, columns, squeeze=False, **options).flat)
        given = list(np.ravel(np.array(ax, dtype=object)))
        if len(given) != rows * columns or not all(isinstance(each, Axes) for each in given):
            raise BadInput(f"this figure needs {rows} x {columns} axes")
        return given

    with style.drawing_on(panels), np.errstate(all="ignore"):
        drawing = make()
    return drawing.figure if drawing else None
