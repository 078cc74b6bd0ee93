"""The results of rc_ensemble, through rc_plot's reader, which checks their checksums."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arguments import Floats, require_room, whole
from ._criticality import PowerLaw, power_law
from ._network import from_parts
from ._reservoir import Reservoir
from .plot import BadInput
from .plot.files import Dataset, Group, blaming, open_file
from .plot.heights import heights_reader
from .plot.result import Point, Sweep, Task
from .plot.verdict import analysis_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def stored_matrix(networks: Group, index: int, nodes: int) -> Floats:
    """Each delay modulates one diagonal."""
    require_room("the matrix", (nodes, nodes))
    matrix, read = np.zeros((nodes, nodes)), heights_reader(networks, index, nodes, at_once=True)
    for delay in range(1, 2 * nodes):
        first = max(delay - nodes, 0)
        np.fill_diagonal(matrix[first:, first + nodes - delay :], read(delay)[first:delay])
    return matrix


class Result:
    """`task` is a task's name, and the first if it is left out. A sweep also needs the `point`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.path.stat()
        kind, self._root = open_file(self.path)
        if kind != "result":
            raise BadInput(f"{path} is not the result of a study")
        with self._reading():
            self.config = self._root.document("config")
            self._points = [Point(self._root.h5)]
            self.points: list[dict[str, float | str]] = [{}]
            if "points" in self._root:
                sweep = Sweep(self._root)
                self._points = sweep.points
                self.points = [{k: each.value(k) for k in sweep.keys} for each in sweep.points]
            self.tasks = list(dict.fromkeys(name for each in self._points for name in each.tasks))

    def __getitem__(self, path: str) -> Any:
        """A dataset's values, or a group's attributes."""
        with self._reading():
            if path in self._root:
                member = self._root.member(path)
                if isinstance(member, Dataset):
                    return member[()]
                return {name: Group(member).value(name) for name in member.attrs}
        raise KeyError(f"{self.path} has no {path!r}")

    def p(self, task: str | None = None, point: int | None = None) -> Floats:
        """p(s), indexed by s."""
        with self._reading():
            return self._task(task, point).array("p")

    def fit(self, task: str | None = None, point: int | None = None) -> PowerLaw:
        """The stored fit of p(s)."""
        with self._reading():
            return power_law(analysis_of(self._task(task, point)))

    def network(
        self, replica: int = 0, task: str | None = None, point: int | None = None
    ) -> Reservoir:
        """A stored network, in the state where the task's closed loop starts."""
        replica = whole("replica", replica)
        with self._reading():
            chosen = self._task(task, point)
            if replica >= (count := chosen.point.networks):
                raise BadInput(f"there is no network {replica}: {self.path} stores {count}")
            network = from_parts(self._parts(chosen, replica))
        return Reservoir(nodes=network.nodes)._take(network, [], 2)

    def plot(
        self,
        figure: str = "sizes",
        ax: "Axes | Iterable[Axes] | None" = None,
        *,
        task: str | None = None,
        point: int | None = None,
    ) -> "Figure":
        """Draws a figure of rc_plot on `ax`, with axes for each panel, or on a new pyplot one."""
        from ._figures import OF_SWEEP, OF_TASK, draw

        with self._reading():
            if figure in OF_TASK:
                make = partial(OF_TASK[figure], self._task(task, point))
            elif figure in OF_SWEEP and "points" in self._root:
                make = partial(OF_SWEEP[figure], self._root, self._task_name(task))
            else:
                names = [*OF_TASK, *(OF_SWEEP if "points" in self._root else [])]
                raise BadInput(f"there is no figure {figure!r}; try {', '.join(names)}")
            drawn = draw(make, ax)
        if drawn is None:
            raise BadInput(f"{self.path} holds nothing for the figure {figure!r}")
        return drawn

    def close(self) -> None:
        """Networks that were loaded go on working."""
        self._root.h5.close()

    def __enter__(self) -> "Result":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Result {str(self.path)!r}: tasks {self.tasks}, points {len(self.points)}>"

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if not self._root.h5:
            raise BadInput(f"{self.path} was closed")
        with blaming(self.path):
            yield

    def _task_name(self, name: str | None) -> str:
        if name is None and self.tasks:
            return self.tasks[0]
        if name is None or name not in self.tasks:
            raise BadInput(f"{self.path} has no task {name!r}; it has {self.tasks}")
        return name

    def _task(self, name: str | None, index: int | None) -> Task:
        if index is None and len(self.points) == 1:
            index = 0
        if index is None or index not in range(len(self.points)):
            raise BadInput(f"choose a point of {self.path}, from 0 to {len(self.points) - 1}")
        point = self._points[int(index)]
        if error := point.text("error"):
            raise BadInput(f"point {index} could not run: {error}")
        return point.tasks[self._task_name(name)]

    def _setting(self, point: Point, key: str) -> str:
        if f"reservoir.{key}" in point.attributes:
            return point.text(f"reservoir.{key}")
        return "".join(re.findall(rf"^{key} = (.*)$", self.config, re.MULTILINE)[:1])

    def _parts(self, task: Task, replica: int) -> dict[str, Any]:
        networks = task.point.group("networks")
        _, outputs, nodes = networks.member("W_out").shape
        matrix, setting = (
            stored_matrix(networks, replica, nodes),
            partial(self._setting, task.point),
        )
        fits_int8 = np.array_equal(matrix, np.clip(matrix, -127, 127).astype(np.int8))
        by_density = "by_degree" not in task and not setting("matrix")
        return {
            "nodes": nodes,
            "inputs": networks.member("W_in").shape[2],
            "outputs": outputs,
            "int8": fits_int8 and setting("weights") == "int8",
            "symmetric": bool(networks.number("symmetric")),
            "density": float(setting("density")) if by_density else 0,
            "leak": networks.number("leak"),
            "gain": float(networks.array("gain", replica)),
            "label": task.number("label"),
            "shift": task.number("shift"),
            "matrix": matrix,
            "input_weights": networks.array("W_in", replica).T,
            "label_weights": networks.array("W_b", replica),
            "readout": networks.array("W_out", replica),
            **{name: task.array(name, replica) for name in ("state", "scale", "offset")},
            **{
                name: task.array(name, replica)
                for name in ("target_scale", "target_offset")
                if task.targets
            },
        }


def open(path: str | os.PathLike[str]) -> Result:
    """Opens a result of rc_ensemble. Nothing large is read before it is asked for."""
    return Result(path)
