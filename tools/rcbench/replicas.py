"""A whole replica on one core, here and in the peers."""

import math
import statistics
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import h5py

from rcbench.measure import Settings, figure, row, study, table
from rcbench.peers import Cost, Replica, all_peers, rclib_replica, reservoirpy

HEADLINE_REPLICAS, HEADLINE_ROUNDS = 40, 3


def seconds_a_replica(
    count: int, env: Mapping[str, str] | None = None, output: str = "study.h5"
) -> float:
    return study({"ensemble.replicas": count}, env=env, output=output).seconds / count


def headline() -> None:
    """The Lorenz study against ReservoirPy and rclib, with nothing extrapolated."""
    by_hand, stock = Replica(), Replica(own_initialiser=True)
    fastest = "ReservoirPy, dense float32, matrix drawn by hand"
    peers: dict[str, Callable[[], Cost]] = {
        "ReservoirPy, default": partial(reservoirpy, stock, False, math.inf, math.inf),
        "rclib": partial(rclib_replica, stock, math.inf),
        "ReservoirPy, dense float32": partial(reservoirpy, stock, True, math.inf, math.inf),
        fastest: partial(reservoirpy, by_hand, True, math.inf, math.inf),
    }
    rounds: dict[str, list[Cost]] = {name: [] for name in peers}
    ours, ours_avx2 = [], []
    for _ in range(HEADLINE_ROUNDS):
        ours_avx2.append(seconds_a_replica(HEADLINE_REPLICAS // 4, {"RC_KERNEL": "avx2"}))
        ours.append(seconds_a_replica(HEADLINE_REPLICAS))
        for name, peer in peers.items():
            rounds[name].append(peer())
    with h5py.File("study.h5") as result:
        kernels = ", ".join(result.attrs[key].decode() for key in ("kernel", "blas_core"))
        valid_time = result["tasks/lorenz"].attrs["median_valid_time"]
    best, avx2 = statistics.median(ours), statistics.median(ours_avx2)
    table("The Lorenz replica", "Program", "Seconds", "Valid time", "Ratio", "Ratio to avx2")
    row([f"rc_ensemble ({kernels})", best, valid_time, "", ""])
    row(["rc_ensemble, RC_KERNEL=avx2", avx2, "the same", "", ""])
    for name, costs in rounds.items():
        seconds, valid = statistics.median(cost.seconds for cost in costs), costs[0].valid_time
        row([name, seconds, "" if math.isnan(valid) else valid, seconds / best, seconds / avx2])

    with ThreadPoolExecutor(2) as pool:
        pair = [pool.submit(seconds_a_replica, HEADLINE_REPLICAS, output=f"{i}.h5") for i in "ab"]
        busy = statistics.mean(each.result() for each in pair)
    row(["Two at once: rc_ensemble", busy, "", "", ""])
    with ProcessPoolExecutor(2) as processes:
        rivals = [processes.submit(peers[fastest]) for _ in range(6)]
        peer_busy = statistics.median(each.result().seconds for each in rivals)
    row([f"Two at once: {fastest}", peer_busy, "", peer_busy / busy, ""])


def shown(cost: Cost) -> str:
    return cost.kind + figure(cost.seconds)


def compare(
    label: str,
    replica: Replica,
    count: int,
    peers: Mapping[str, Cost] | None = None,
    more: Settings | None = None,
    preset: str = "lorenz",
) -> Mapping[str, Cost]:
    settings = {
        "ensemble.replicas": count,
        "ensemble.accept": "all",
        "reservoir.nodes": replica.nodes,
        "reservoir.density": replica.density,
        "reservoir.symmetric": replica.symmetric,
        "training.steps": replica.steps,
        "output.example": False,  # it costs a closed loop once a study, and these are short
    }
    ours = study(settings | dict(more or {}), preset)
    peers = peers or all_peers(replica, patience=1.5)
    seconds, fastest = ours.seconds / count, min(cost.seconds for cost in peers.values())
    row([label, count, seconds, ours.megabytes, *map(shown, peers.values()), fastest / seconds])
    return peers


def start(title: str) -> None:
    table(title, "Case", "Replicas", "Seconds", "MB", "default", "float32", "rclib", "x fastest")


def sizes() -> None:
    """100 to 10,000 nodes."""
    start("Nodes, at density 0.4")
    for nodes, count in [(100, 300), (500, 100), (1237, 20), (5000, 3), (10000, 1)]:
        compare(f"{nodes} nodes", Replica(nodes), count)


def densities() -> None:
    """Densities from 0.002 to 1."""
    start("Density")
    for density in (0.002, 0.012, 0.05, 0.15, 1):
        compare(f"{density}, 2000 nodes", Replica(density=density), 10)
    for nodes, density, count in [(500, 0.02, 100), (5000, 0.002, 3), (10000, 0.002, 2)]:
        compare(f"{density}, {nodes} nodes", Replica(nodes, density), count)


def variants() -> None:
    """Directed, float64, several tasks, long windows, and ten times the steps and the replicas."""
    start("Other settings, at 2000 nodes")
    peers = compare("plain", Replica(), 10)
    compare("10x the replicas", Replica(), 100, peers)
    float64 = {"reservoir.weights": "float64"}
    compare("float64 weights, in the dense peer too", Replica(dense_type="f8"), 3, more=float64)
    compare("window of 5000", Replica(), 8, peers, {"task.window": 5000})
    compare("directed", Replica(symmetric=False), 8)
    compare("10x the steps", Replica(steps=40000), 2)
    compare("three tasks", Replica(density=0.1, steps=3000, tasks=3), 4, preset="multi3")
