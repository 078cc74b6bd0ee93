"""The other commands, each beside a peer or a floor."""

import csv
import math
import os
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import powerlaw

from rcbench.measure import BIN, ROOT, overrides, row, study, table, timed
from rcbench.peers import Replica, all_peers

ENSEMBLE, DDE = BIN / "rc_ensemble", BIN / "rc_dde"
FASHION = Path("/usr/share/datasets/fashion-mnist")


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - start) / repeats


def report(job: str, seconds: float, rival: str, rival_seconds: float) -> None:
    row([job, seconds, rival, rival_seconds, rival_seconds / seconds])


def product_seconds(dtype: str) -> float:
    matrix, vector = (
        np.random.default_rng(1).random((2000, 2000)).astype(dtype),
        np.ones(2000, dtype),
    )
    return seconds_of(lambda: matrix @ vector, 300)


def fits() -> None:
    random, sizes = np.random.default_rng(1), np.arange(4, 101)
    values = random.choice(sizes, 200_000, p=sizes**-2.0 / np.sum(sizes**-2.0))
    np.savetxt("sizes.txt", values, fmt="%d")

    def refit() -> float:
        resample = random.choice(values, len(values))
        return powerlaw.Fit(resample, discrete=True, xmin=4, xmax=100, verbose=0).power_law.alpha

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        refit()
        peer = 1000 * seconds_of(refit, 20)
    ours = timed(ENSEMBLE, "fit", "sizes.txt", "--range", "4:100").seconds
    report("`fit`: 200,000 values, 1000 resamples", ours, "powerlaw, extrapolated from 20", peer)


def tables() -> None:
    steps = np.arange(1_000_000)[:, None]
    np.savetxt("rows.csv", np.sin(steps * [0.1, 0.23, 0.37]), fmt="%.8f", delimiter=",")
    million = Path("rows.csv").read_bytes()
    no_pilot = "[ensemble]\ndefaults = fixed\n"
    Path("rows.ini").write_text(no_pilot + "[task.rows]\nfile = rows.csv\nrows = 1:5000\n")
    for millions in (1, 10):
        Path("rows.csv").write_bytes(million * millions)
        ours = timed(ENSEMBLE, "rows.ini", "--dry-run").seconds
        peer = seconds_of(lambda: np.loadtxt("rows.csv", delimiter=","))
        report(f"`--dry-run`: a table of {millions} million rows", ours, "numpy.loadtxt", peer)


def sweeps() -> None:
    settings = {"ensemble.replicas": 30, "output.networks": 1}
    one = study(settings | {"task.threshold": 0.95}, "thresholds").seconds
    report("Sweep: 5 thresholds", study(settings, "thresholds").seconds, "one of its points", one)
    without = study(settings | {"task.threshold": 0.95, "diagnostics.control": False}, "thresholds")
    report("That point, with its controls", one, "without", without.seconds)


def search() -> None:
    small = overrides({"search.trials": 60})
    ours = timed(ENSEMBLE, "search", ROOT / "inputs/search_multi2.ini", "-o", "best.ini", *small)
    with open("best.trials.csv") as file:
        replicas = sum(
            int(trial[key] or 0)
            for trial in csv.DictReader(file)
            for key in ("attempts", "final_attempts")
        )
    peers = all_peers(Replica(500, 0.25, steps=3000, tasks=2), math.inf)
    peer = replicas * min(cost.seconds for cost in peers.values())
    report("`search`: 60 trials", ours.seconds, f"{replicas} replicas in the fastest peer", peer)


def results() -> None:
    study({"ensemble.replicas": 20})

    def copy_with_h5py(safely: bool) -> None:
        values = np.zeros(Path("net.h5").stat().st_size // 8)
        with h5py.File("study.h5") as file, h5py.File("copy.h5", "w") as copy:
            file["networks/heights"][0]
            chunks = (1 << 17,) if safely else None
            copy.create_dataset("A", data=values, chunks=chunks, fletcher32=safely)
        if safely:
            with open("copy.h5") as written:
                os.fsync(written)

    start_up = timed(ENSEMBLE, "--version").seconds
    report(
        "`show --json`", timed(ENSEMBLE, "show", "study.h5", "--json").seconds, "start-up", start_up
    )
    ours = timed(ENSEMBLE, "export", "study.h5", "-o", "net.h5").seconds
    for safely, how in ((False, "as many bytes"), (True, "them with checksums and fsync")):
        report("`export`", ours, f"h5py writing {how}", seconds_of(partial(copy_with_h5py, safely)))
        Path("copy.h5").unlink()
    ours = timed(ENSEMBLE, "forecast", "study.h5", "--steps", 2000).seconds
    report(
        "`forecast`: 20 networks, 2000 steps", ours, "float32 products", 4e4 * product_seconds("f4")
    )
    for scheme in ("map", "ramp"):
        ours = timed(
            DDE, "run", "net.h5", "--scheme", scheme, "--closed", 6100, "--sweep", 0
        ).seconds
        floor = 6100 * product_seconds("f8")
        report(f"`rc_dde run --scheme {scheme}`: 6100 cycles", ours, "float64 products", floor)
    ours = timed(ROOT / "tools/rc_plot", "study.h5", "-o", "report").seconds
    figures = len(list(Path("report").glob("*.png")))
    blank = (
        "import matplotlib.pyplot as p\n"
        f"for _ in range({figures}): p.subplots(); p.savefig('a.png', dpi=200); p.savefig('a.pdf')"
    )
    report(
        "`rc_plot`",
        ours,
        f"{figures} empty figures",
        timed("/usr/bin/python3", "-c", blank).seconds,
    )


def training() -> None:
    if not FASHION.exists():
        row(["`rc_dde train`", "skipped: dataset-fashion-mnist is not installed", "", "", ""])
        return
    files = [FASHION / f"train-{name}-ubyte.gz" for name in ("images-idx3", "labels-idx1")]
    ours = timed(DDE, "train", *files, "-o", "model.h5", "--scheme", "map", "--epochs", 5).seconds
    floor = 0.0
    for precision, flops in (("f4", 4 * 784 * 100), ("f8", 6 * 100 * 100)):
        a = np.ones((1000, 1000), precision)
        floor += 5 * 60000 * flops / 2e9 * seconds_of(partial(np.matmul, a, a), 10)
    report("`rc_dde train --scheme map`: 5 epochs", ours, "its flops at BLAS's rate", floor)


def features() -> None:
    """Fits, tables, sweeps, search, reading results, rc_dde and rc_plot."""
    table("Other commands", "Job", "Seconds", "Beside", "Seconds", "Ratio")
    for part in (fits, tables, sweeps, search, results, training):
        part()
