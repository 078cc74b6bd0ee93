"""How the speed holds over ranks."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rcbench.measure import BIN, Settings, Timing, mpirun, row, study, table, timed


def two_at_once(settings: Settings) -> float:
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(study, settings, output=f"{name}.h5") for name in "ab"]
        return max(run.result().seconds for run in runs)


def seconds_to_write(run: Timing) -> float:
    found = re.search(r"wrote .* in ([\d.]+) s", run.stderr)
    assert found
    return float(found[1])


def seconds_to_store(size: int) -> float:
    block, start = os.urandom(1 << 20), time.perf_counter()
    with open("floor.bin", "wb") as file:
        for _ in range(size >> 20):
            file.write(block)
        os.fsync(file.fileno())
    return time.perf_counter() - start


def ranks() -> None:
    """One rank, two, and a group of two; and the hand-out's limit."""
    count = 80
    settings = {"ensemble.replicas": count}
    one = study(settings).seconds
    table("Ranks, on 80 Lorenz replicas", "Run", "Seconds", "x one rank")
    row(["1 rank", one, 1.0])
    for label, seconds in [
        ("2 separate runs of 40", two_at_once({"ensemble.replicas": count // 2})),
        ("2 ranks", study(settings, ranks=2).seconds),
        ("a group of 2", study(settings | {"parallel.ranks_per_replica": 2}, ranks=2).seconds),
    ]:
        row([label, seconds, one / seconds])
    print("\n" + timed(*mpirun(2), BIN / "bench_farm").stdout, end="")


def full() -> None:
    """The whole Lorenz study on 2 and on 64 ranks."""
    columns = ("Ranks", "Seconds", "To fit and write", "Plain write of as many bytes")
    table("The Lorenz study", *columns, "MB a rank", "MB of file")
    for count in (2, 64):
        run = study({}, ranks=count)
        size = Path("study.h5").stat().st_size
        writing = [seconds_to_write(run), seconds_to_store(size)]
        row([count, run.seconds, *writing, run.megabytes, size / 1e6])


def large() -> None:
    """One replica of 20,000 nodes, on 1, 2 and 4 ranks."""
    settings = {"ensemble.replicas": 1, "reservoir.nodes": 20000, "output.example": False}
    table("One replica of 20,000 nodes", "Ranks that share it", "Seconds", "MB a rank")
    for k in (1, 2, 4):
        run = study(settings | {"parallel.ranks_per_replica": k}, ranks=k)
        row([k, run.seconds, run.megabytes])
    row(["1, with two such runs at once", two_at_once(settings), ""])
