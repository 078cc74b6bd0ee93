"""One replica in each peer: build, train, and run the closed loop.

The peers are spared imports, the training data, validation, clusters, fits and files.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import rclib
from reservoirpy.datasets import lorenz
from reservoirpy.mat_gen import uniform
from reservoirpy.nodes import Reservoir, Ridge
from scipy import sparse
from scipy.sparse.linalg import eigs, eigsh

LEAK, RIDGE, WASHOUT, CLOSED_STEPS, DT, LYAPUNOV = 0.85, 1e-7, 100, 6100, 0.05, 1.05


@dataclass(frozen=True)
class Replica:
    nodes: int = 2000
    density: float = 0.4
    symmetric: bool = True
    steps: int = 4000
    tasks: int = 1
    own_initialiser: bool = False
    dense_type: str = "f4"


@dataclass
class Cost:
    seconds: float
    kind: str = ""  # "~" if loops were extrapolated, ">" if it gave up as slower than the limit
    valid_time: float = math.nan


class Clock:
    """Times a replica. A loop that outlasts `patience` is cut short and extrapolated."""

    def __init__(self, patience: float) -> None:
        self.patience, self.skipped, self.start = patience, 0.0, time.perf_counter()

    def loop(self, steps: int, step: Callable[[int], None]) -> int:
        start = time.perf_counter()
        for done in range(1, steps + 1):
            step(done - 1)
            spent = time.perf_counter() - start
            if spent > self.patience:
                self.skipped += spent * (steps - done) / done
                return done
        return steps

    def cost(self, kind: str = "") -> Cost:
        seconds = time.perf_counter() - self.start + self.skipped
        return Cost(seconds, kind or ("~" if self.skipped else ""))


def series(replica: Replica) -> Any:
    steps = replica.steps * replica.tasks + 1000
    orbit = lorenz(steps + 500, rho=35.0, h=DT, rtol=1e-8, atol=1e-8)[500:]
    return orbit / np.abs(orbit).max(axis=0)


def valid_time(outputs: Any, truth: Any) -> float:
    steps = min(len(outputs), len(truth))
    error = np.linalg.norm(outputs[:steps] - truth[:steps], axis=1)
    return float(np.argmax(~(error < 0.4 * np.sqrt(truth.var(axis=0).sum()))) * DT * LYAPUNOV)


def draw_matrix(replica: Replica, dense: bool, random: np.random.Generator) -> Any:
    """By hand is quicker than by ReservoirPy's own initialiser, whose matrices are directed."""
    n = replica.nodes
    if replica.own_initialiser:
        matrix = uniform(n, n, sr=1.0, connectivity=replica.density, seed=random)
        return matrix.toarray().astype(replica.dense_type) if dense else matrix
    if replica.density < 0.05:
        matrix = sparse.random(n, n, replica.density, format="csr", random_state=random)
        matrix.data = 2 * matrix.data - 1
        if replica.symmetric:
            matrix = sparse.triu(matrix) + sparse.triu(matrix, 1).T
    else:
        matrix = 2 * random.random((n, n), np.float32) - 1
        matrix *= random.random((n, n), np.float32) < replica.density
        if replica.symmetric:
            matrix = np.triu(matrix) + np.triu(matrix, 1).T
    solver = eigsh if replica.symmetric else eigs
    matrix = matrix / np.abs(solver(matrix, k=1, tol=1e-4, return_eigenvectors=False))[0]
    if not dense:
        return sparse.csr_array(matrix, dtype=np.float64)
    return (matrix.toarray() if sparse.issparse(matrix) else matrix).astype(
        replica.dense_type, order="C"
    )


def features(states: Any) -> Any:
    squared = states.astype(np.float64)
    squared[..., 1::2] **= 2
    return squared


def reservoirpy(replica: Replica, dense: bool, patience: float, limit: float) -> Cost:
    """Sparse float64 is its default. For dense float32, state and input are cast by hand."""
    u, steps = series(replica), replica.steps * replica.tasks
    dtype = replica.dense_type if dense else "f8"
    closed_steps = CLOSED_STEPS * replica.tasks
    clock, random = Clock(patience), np.random.default_rng(1)
    input_weights = random.uniform(-1, 1, (replica.nodes, 3)).astype(dtype)
    reservoir = Reservoir(W=draw_matrix(replica, dense, random), Win=input_weights, lr=LEAK)
    inputs = u.astype(dtype)
    reservoir.initialize(inputs)
    reservoir.state = {"out": np.zeros(replica.nodes, dtype)}
    states = np.empty((steps, replica.nodes), dtype)

    def drive(step: int) -> None:
        states[step] = reservoir.step(inputs[step])

    built = clock.cost().seconds
    driven = clock.loop(steps, drive)
    at_least = built + (clock.cost().seconds - built) * (1 + closed_steps / steps)
    if at_least > limit:
        return Cost(at_least, ">")
    if driven < steps:  # the regression needs all its rows, and costs the same whatever they hold
        pause = time.perf_counter()
        states[driven:] = random.random((steps - driven, replica.nodes), np.float32)
        clock.start += time.perf_counter() - pause
    readout = Ridge(RIDGE, fit_bias=False).fit(
        features(states[WASHOUT:]), u[WASHOUT + 1 : steps + 1]
    )
    outputs = np.zeros((closed_steps, 3))

    def feed_back(step: int) -> None:
        outputs[step] = readout.step(features(reservoir.state["out"]))
        reservoir.step(outputs[step].astype(dtype))

    clock.loop(closed_steps, feed_back)
    cost = clock.cost()
    cost.valid_time = valid_time(outputs, u[steps:])
    return cost


def rclib_replica(replica: Replica, limit: float) -> Cost:
    """It draws its own, directed, matrix and reads out the plain states."""
    u, steps = series(replica), replica.steps * replica.tasks
    closed_steps = CLOSED_STEPS * replica.tasks
    clock = Clock(math.inf)
    model = rclib.ESN()
    model.add_reservoir(rclib.reservoirs.RandomSparse(replica.nodes, 1.0, replica.density, LEAK))
    solver = "cholesky" if steps > replica.nodes else "dual_cholesky"
    model.set_readout(rclib.readouts.Ridge(RIDGE, include_bias=False, solver=solver))
    reservoir, probes = model.get_reservoir(0), 50
    reservoir.advance(u[:1])
    built = clock.cost().seconds
    clock.loop(probes, lambda step: reservoir.advance(u[step : step + 1]))
    at_least = built + (clock.cost().seconds - built) / probes * (steps + closed_steps)
    if at_least > limit:
        return Cost(at_least, ">")
    clock.start += clock.cost().seconds - built
    model.fit(u[:steps], u[1 : steps + 1], WASHOUT)
    model.predict_generative(u[steps : steps + 1], closed_steps)
    return clock.cost()


def all_peers(replica: Replica, patience: float) -> dict[str, Cost]:
    """The likely winner goes first, so that the others can stop once they are slower."""
    costs: dict[str, Cost] = {}

    def limit() -> float:
        return min((cost.seconds for cost in costs.values()), default=math.inf)

    for dense in [True, False] if replica.density >= 0.1 else [False, True]:
        costs["float32" if dense else "default"] = reservoirpy(replica, dense, patience, limit())
    costs["rclib"] = rclib_replica(replica, limit())
    return {name: costs[name] for name in ("default", "float32", "rclib")}
