"""A network as one delay equation; see docs/dde.md."""

import threading

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Floats, empty, real, square, table, text, whole
from ._library import POLL, Owned, call, library
from ._reservoir import Reservoir


class DelayEquation:
    """`heights[d, i]` modulates, in slot i, the signal of `delays[d]` slots earlier."""

    def __init__(self, handle: Owned, nodes: int, outputs: int) -> None:
        self._handle, self._outputs, self._lock = handle, outputs, threading.Lock()
        self.delays = np.empty(library().rc_dde_delay_count(handle), np.int32)
        self.heights = empty("the heights", len(self.delays), nodes)
        library().rc_dde_modulations(handle, self.delays.ctypes.data, self.heights.ctypes.data)

    def simulate(
        self,
        series: ArrayLike | None = None,
        closed: int = 0,
        *,
        scheme: str = "map",
        alpha: float = 1,
        theta: float = 0.5,
    ) -> tuple[Floats, float]:
        """Runs a cycle for each row of `series`, then `closed` ones in closed loop. Gives the
        output before the first cycle and after each, and the furthest that a node was from the
        network's own."""
        inputs = (None, 0, 0) if series is None else table("series", series)
        timing = text("scheme", scheme), real("alpha", alpha), real("theta", theta)
        closed, distance = whole("closed", closed), np.empty(1)
        outputs = empty("the outputs", 1 + inputs[1] + closed, self._outputs)
        with self._lock:
            call("rc_dde_simulate", self._handle, *timing, *inputs, closed, outputs, distance, POLL)
        return outputs, float(distance[0])


def fold(network: Reservoir | ArrayLike) -> DelayEquation:
    """Of a fitted reservoir, or of a square matrix W, which stands for x <- tanh(W x + input)."""
    handle = Owned("rc_dde_free")
    if isinstance(network, Reservoir):
        fitted = network._fitted()
        with fitted.at_start() as reservoir:
            call("rc_dde_from_reservoir", reservoir, handle)
        return DelayEquation(handle, fitted.nodes, fitted.outputs)
    matrix = square("the matrix", network)
    call("rc_dde_from_matrix", matrix, len(matrix), handle)
    return DelayEquation(handle, len(matrix), len(matrix))
