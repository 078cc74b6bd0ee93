"""The parts of a result file; see docs/result-file.md."""

import math
from dataclasses import dataclass
from functools import cached_property

from .files import Array, Group
from .labels import labels_of
from .paths import PathHider


@dataclass(frozen=True)
class Clock:
    """Lyapunov times where the exponent is known, else steps."""

    unit: str
    step: float

    @staticmethod
    def of(group: Group) -> "Clock":
        step = group.number("dt") * group.number("lyapunov")
        return Clock("Lyapunov times", step) if step > 0 else Clock("steps", 1)


class Task(Group):
    def __init__(self, point: "Point", path: str) -> None:
        super().__init__(point.member(path))
        self.point = point
        self.name = path.removeprefix("tasks/")

    @cached_property
    def clock(self) -> Clock:
        return Clock.of(self)

    @cached_property
    def components(self) -> list[str]:
        return self.text("components").split("\n")

    @cached_property
    def targets(self) -> list[str]:
        """Empty for a task that predicts itself."""
        return self.text("targets").split("\n") if self.text("targets") else []

    @cached_property
    def p(self) -> Array:
        return self.array("p")

    @cached_property
    def fit(self) -> Group:
        """The headline fit. Its figures are NaN if there is none."""
        return self.group("fit/ml")

    @property
    def is_fitted(self) -> bool:
        return math.isfinite(self.fit.number("gamma"))

    @property
    def example_attempt(self) -> int:
        return int(self.group("example").number("attempt"))

    def example_score(self, name: str) -> float:
        return float(self.array(name, self.example_attempt))

    @property
    def example_title(self) -> str:
        accepted = self.point.accepted[self.example_attempt]
        return "the first replica" if accepted else "the first attempt, which was rejected"


class Point(Group):
    """One ensemble: a plain result's root, or a point of a sweep."""

    @cached_property
    def tasks(self) -> dict[str, Task]:
        if self.text("error"):
            return {}
        return {name: Task(self, f"tasks/{name}") for name in self.member("tasks")}

    @cached_property
    def accepted(self) -> Array:
        return self.array("attempts/accepted") != 0

    @property
    def replicas(self) -> int:
        return self.length("replicas/attempt")

    @property
    def networks(self) -> int:
        return self.length("networks/gain") if "networks" in self else 0

    @property
    def status(self) -> str:
        if self.text("error"):
            return "could not run"
        return "complete" if self.number("complete") else "incomplete"


class Sweep:
    def __init__(self, root: Group) -> None:
        points = root.group("points")
        self.points = [Point(points.member(str(k))) for k in range(len(points.h5))]
        axes = sum(name.startswith("axis_") for name in points.attributes)
        self.keys = [str(points.value(f"axis_{k}")) for k in range(axes)]
        self.values = {key: [point.value(key) for point in self.points] for key in self.keys}
        hide = PathHider(root)
        for values in self.values.values():
            values[:] = [hide(value) if isinstance(value, str) else value for value in values]
        self.varied = [key for key in self.keys if len(set(self.values[key])) > 1] or self.keys[:1]
        self.labels = labels_of(self.keys)
        self.task_names = list(dict.fromkeys(name for point in self.points for name in point.tasks))

    def is_numeric(self, key: str) -> bool:
        return all(isinstance(v, float) and math.isfinite(v) for v in self.values[key])

    def levels(self, key: str) -> list[float | str]:
        """The key's distinct values: numbers rising, anything else as the study lists it."""
        distinct = list(dict.fromkeys(self.values[key]))
        return sorted(distinct) if self.is_numeric(key) else distinct

    def short_key(self, key: str) -> str:
        """Without its section, unless another key would then read the same."""
        last = key.rsplit(".", 1)[-1]
        return last if sum(other.endswith(f".{last}") for other in self.keys) == 1 else key
