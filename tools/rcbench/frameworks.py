"""The peers on PyTorch and JAX beside the others, to see which is the one to beat."""

import math
import os
import time

import numpy as np

from rcbench.measure import row, table
from rcbench.peers import (
    CLOSED_STEPS,
    LEAK,
    RIDGE,
    WASHOUT,
    Clock,
    Cost,
    Replica,
    all_peers,
    draw_matrix,
    series,
)
from rcbench.replicas import shown


def resdag_replica(replica: Replica) -> Cost:
    """Dense float32, with the quick draw of the matrix."""
    import resdag
    import torch

    torch.set_num_threads(1)
    inputs = torch.tensor(series(replica)[: replica.steps + 1], dtype=torch.float32)
    clock = Clock(math.inf)
    matrix = torch.from_numpy(draw_matrix(replica, True, np.random.default_rng(1)))
    model = resdag.ESN(
        replica.nodes,
        spectral_radius=None,
        leak_rate=LEAK,
        washout=WASHOUT,
        alpha=RIDGE,
        topology=lambda nodes, **_: matrix,
        preprocessing=None,
        readout="cholesky",
    )
    model.fit(inputs).forecast(horizon=CLOSED_STEPS)
    return clock.cost()


def orc_replica(replica: Replica, limit: float) -> Cost:
    """Sparse float64, as it advises. Each stage runs twice, so that compiling is not timed."""
    import jax

    jax.config.update("jax_enable_x64", True)
    from orc.forecaster import ESNForecaster, train_ESNForecaster

    inputs, probes = jax.numpy.asarray(series(replica)[: replica.steps + 1]), 50
    model = ESNForecaster(3, replica.nodes, LEAK, Wr_density=replica.density, quadratic=True)
    for _ in range(2):
        start = time.perf_counter()
        model.forecast(probes, jax.numpy.zeros((1, replica.nodes))).block_until_ready()
        at_least = (time.perf_counter() - start) / probes * (replica.steps + CLOSED_STEPS)
    if at_least > limit:
        return Cost(at_least, ">")
    for _ in range(2):
        clock = Clock(math.inf)
        trained, states = train_ESNForecaster(model, inputs, spinup=WASHOUT, beta=RIDGE)
        trained.forecast(CLOSED_STEPS, states[-1]).block_until_ready()
    return clock.cost()


def frameworks() -> None:
    """resdag and OpenReservoirComputing against the other peers; this installs some 6 GB."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # JAX takes every core that it may
    resdag_replica(Replica(nodes=50))  # its first call loads much
    table("Seconds a replica", "Nodes", "Density", "ReservoirPy or rclib", "resdag", "ORC")
    for replica in (Replica(), Replica(density=0.012), Replica(500), Replica(500, 0.02)):
        best = min(cost.seconds for cost in all_peers(replica, math.inf).values())
        others = resdag_replica(replica), orc_replica(replica, best)
        row([replica.nodes, replica.density, best, *map(shown, others)])
    os.sched_setaffinity(0, cores)
