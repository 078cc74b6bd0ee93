"""Training and forecasting from Python, here and in ReservoirPy, as each one's manual does it."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rc_ensemble as rc
from reservoirpy.nodes import Reservoir, Ridge

from rcbench.measure import row, table
from rcbench.peers import LEAK, RIDGE, WASHOUT, Replica, series, valid_time

TRAINING, CLOSED, DENSITY, ROUNDS = 4000, 1000, 0.1, 5
Forecast = Callable[[], Any]


def ours(nodes: int, past: Any, seed: int, **options: Any) -> Forecast:
    model = rc.Reservoir(nodes=nodes, density=DENSITY, leak=LEAK, spectral_radius=1, input_scale=1)
    model.set_params(bias=0, ridge=RIDGE, washout=WASHOUT, noise=0, scaling="peak")
    model.set_params(seed=seed, **options)
    return partial(model.fit(past).forecast, CLOSED)


def theirs(nodes: int, past: Any, seed: int) -> Forecast:
    reservoir = Reservoir(
        nodes, lr=LEAK, sr=1, rc_connectivity=DENSITY, input_connectivity=1, seed=seed
    )
    readout = Ridge(RIDGE).fit(reservoir.run(past[:-1]), past[1:], warmup=WASHOUT)

    def forecast() -> Any:  # node by node, which is quicker than through its Model
        outputs = [past[-1]]
        for _ in range(CLOSED):
            outputs.append(readout.step(reservoir.step(outputs[-1])))
        return np.array(outputs[1:])

    return forecast


def measured(train: Callable[..., Forecast], nodes: int, orbit: Any) -> list[float]:
    rounds = []
    for seed in range(ROUNDS):
        start = time.process_time()
        forecast = train(nodes, orbit[:TRAINING], seed)
        trained = time.process_time()
        outputs = forecast()
        end = time.process_time()
        rounds.append((trained - start, end - trained, valid_time(outputs, orbit[TRAINING:])))
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def python() -> None:
    """Reservoir.fit and forecast against ReservoirPy, by CPU time."""
    orbit = series(Replica())
    columns = ("Nodes", "Program", "Training (s)", "Forecast (s)", "Valid time")
    table("From Python", *columns, "x training", "x forecast")
    variants: dict[str, Callable[..., Forecast]] = {
        "rc_ensemble": ours,
        "rc_ensemble, directed": partial(ours, symmetric=False),
        "rc_ensemble, directed float64": partial(ours, symmetric=False, weights="float64"),
    }
    for nodes in (100, 500, 2000):
        peer = measured(theirs, nodes, orbit)
        row([nodes, "ReservoirPy", *peer, "", ""])
        for name, train in variants.items():
            own = measured(train, nodes, orbit)
            row([nodes, name, *own, peer[0] / own[0], peer[1] / own[1]])
