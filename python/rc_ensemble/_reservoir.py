"""A reservoir as an estimator of scikit-learn, which it does not need."""

import inspect
import re
from collections.abc import Mapping
from ctypes import c_char_p
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Floats, column_names, empty, square, table, text, whole
from ._library import POLL, call, call_for_text
from ._network import Network

# The others are keys of [reservoir].
SECTIONS = {
    "washout": "training",
    "ridge": "training",
    "noise": "training",
    "scaling": "task",
    "seed": "ensemble",
}


def texts(settings: dict[str, str]) -> Any:
    lines = [text("a setting", f"{key}={value}") for key, value in settings.items()]
    return (c_char_p * (len(lines) + 1))(*lines)


class NotFittedError(ValueError, AttributeError):
    """Of the same kinds as scikit-learn's."""


@dataclass(kw_only=True, eq=False, repr=False)
class Reservoir:
    """An echo state network. Rows are times, and all values are in the signal's own units.

    The parameters are the keys of a study file, and those left at None follow the signal.
    `settings` takes any key by its full name, as in {"training.steps": 4000}, and `settings_` holds
    what `fit` used. `matrix` is an array or a sparse matrix, with the links into node i in row i.

    Every method starts from the state after the last row of training, and leaves the model as it
    was.
    """

    nodes: int | None = None
    density: float | None = None
    input_scale: float | None = None
    leak: float | None = None
    spectral_radius: float | None = None
    bias: float | None = None
    symmetric: bool | None = None
    weights: str | None = None
    topology: str | None = None
    matrix: Any = None
    degree: float | None = None
    rewiring: float | None = None
    degree_exponent: float | None = None
    modules: int | None = None
    mixing: float | None = None
    delays: int | None = None
    strengths: str | None = None
    input_density: float | None = None
    washout: int | None = None
    ridge: float | None = None
    noise: float | None = None
    scaling: str | None = None
    seed: int | None = None
    settings: Mapping[str, float | str] | None = None

    _estimator_type = "regressor"

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> "Reservoir":
        """Learns each row of `y` from `X` up to that row. Without `y`, learns the next row."""
        series, rows, columns = table("X", X)
        targets, target_rows, target_columns = (None, rows, 0) if y is None else table("y", y)
        if target_rows != rows:
            raise ValueError(f"X has {rows} rows, and y has {target_rows}")
        settings, lesson = self._given(), (series, rows, columns, targets, target_columns, POLL)
        own, nodes = None, 0
        if self.matrix is not None:
            own = square("matrix", self.matrix)
            nodes = len(own)
            if (given := settings.setdefault("reservoir.nodes", str(nodes))) != str(nodes):
                raise ValueError(f"nodes is {given}, and the matrix has {nodes}")
        chosen = call_for_text("rc_reservoir_choose", texts(settings), *lesson)
        settings.update(re.findall("(.+)=(.+)", chosen))
        network = Network("rc_reservoir_train_on", own, nodes, texts(settings), *lesson)
        self.settings_ = settings
        return self._take(network, column_names(X), (series if targets is None else targets).ndim)

    def predict(self, X: ArrayLike) -> Floats:
        """The output after each row: that row of `y`, or else the next row of `X`."""
        network, series = self._fitted(), self._series("X", X)
        outputs = empty("the prediction", series[1], network.outputs)
        with network.at_start() as handle:
            call("rc_reservoir_run", handle, *series, outputs, None, POLL)
        return self._shaped(outputs)

    def transform(self, X: ArrayLike) -> Floats:
        """The state of every node after each row."""
        network, series = self._fitted(), self._series("X", X)
        states = empty("the states", series[1], network.nodes)
        with network.at_start() as handle:
            call("rc_reservoir_run", handle, *series, None, states, POLL)
        return states

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        return self.fit(X, y).transform(X)

    @overload
    def forecast(
        self, steps: int, *, after: ArrayLike | None = None, return_states: Literal[False] = False
    ) -> Floats: ...

    @overload
    def forecast(
        self, steps: int, *, after: ArrayLike | None = None, return_states: Literal[True]
    ) -> tuple[Floats, Floats]: ...

    def forecast(
        self, steps: int, *, after: ArrayLike | None = None, return_states: bool = False
    ) -> Floats | tuple[Floats, Floats]:
        """Continues the training series, or the rows `after`, by feeding each output back."""
        network, steps = self._fitted(), whole("steps", steps)
        outputs = empty("the forecast", steps, network.outputs)
        states = empty("the states", steps, network.nodes) if return_states else None
        with network.at_start() as handle:
            if after is not None:
                call("rc_reservoir_run", handle, *self._series("after", after), None, None, POLL)
            call("rc_reservoir_forecast", handle, steps, outputs, states, POLL)
        return self._shaped(outputs) if states is None else (self._shaped(outputs), states)

    def score(self, X: ArrayLike, y: ArrayLike | None = None) -> float:
        """R² of `predict`, as a mean over the columns. Without `y`, against the next rows."""
        predicted = self.predict(X)
        truth, rows, columns = table("X", X) if y is None else table("y", y)
        if (rows, truth.size) != (len(predicted), predicted.size):
            raise ValueError(f"the truth has the shape {truth.shape}, and not {predicted.shape}")
        truth, predicted = truth.reshape(rows, columns), predicted.reshape(rows, columns)
        if y is None:
            truth, predicted = truth[1:], predicted[:-1]
        if len(truth) < 2 or not truth.var(axis=0).all():
            raise ValueError("R² needs a truth that varies in every column")
        return float(1 - np.mean(np.mean((predicted - truth) ** 2, axis=0) / truth.var(axis=0)))

    def arrays(self) -> dict[str, Any]:
        """Copies of all that the model is, as include/rc/reservoir.h names and explains it."""
        return self._fitted().parts()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> "Reservoir":
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise ValueError(f"there is no parameter {min(unknown)!r}; try {', '.join(known)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        given = (
            f"{key}={value!r}" for key, value in self.get_params().items() if value is not None
        )
        return f"{type(self).__name__}({', '.join(given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_network")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=self._estimator_type,
            target_tags=TargetTags(required=False, multi_output=True),
            transformer_tags=TransformerTags(),
            regressor_tags=RegressorTags(),
        )

    def _given(self) -> dict[str, str]:
        names = [*inspect.signature(Reservoir).parameters.keys() - {"settings", "matrix"}]
        keys = {
            f"{SECTIONS.get(name, 'reservoir')}.{name}": getattr(self, name)
            for name in sorted(names)
        }
        pairs = (*(self.settings or {}).items(), *keys.items())
        return {key: text(key, value).decode() for key, value in pairs if value is not None}

    def _take(self, network: Network, names: list[str], dimensions: int) -> "Reservoir":
        self._network, self._dimensions = network, dimensions
        self.n_features_in_ = network.inputs
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _fitted(self) -> Network:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("this Reservoir is not fitted yet; call fit first")
        return self._network

    def _series(self, name: str, values: ArrayLike) -> tuple[Floats, int, int]:
        names, trained = column_names(values), list(getattr(self, "feature_names_in_", []))
        if names and trained and names != trained:
            raise ValueError(f"{name} has the columns {names}, and the model takes {trained}")
        return table(name, values)

    def _shaped(self, outputs: Floats) -> Floats:
        return outputs[:, 0] if self._dimensions == 1 else outputs
