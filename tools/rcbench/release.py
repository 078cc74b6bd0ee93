"""This build against an earlier release, which is built from the repository's history."""

import statistics
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rcbench.measure import BIN, ROOT, Settings, overrides, row, table, timed

VERSION, COMMIT = "1.0.0", "82e45a7"
ROUNDS = 3  # single runs differ by more than the 3% that a case may lose
# A processor without AVX-512 would not lend it to BLAS either.
AVX2 = {"RC_KERNEL": "avx2", "OPENBLAS_CORETYPE": "Haswell"}
SPARSE, NOISY = {"reservoir.density": 0.012}, {"training.noise": 0.1}


class Case(NamedTuple):
    replicas: int
    settings: Settings = {}
    env: Mapping[str, str] = {}
    preset: str = "lorenz"


CASES = {
    "Lorenz": Case(20),
    "Lorenz, avx2": Case(8, env=AVX2),
    "density 0.012": Case(30, SPARSE),
    "density 0.002": Case(30, {"reservoir.density": 0.002}),
    "density 0.012, avx2": Case(15, SPARSE, AVX2),
    "100 nodes": Case(500, {"reservoir.nodes": 100}),
    "500 nodes": Case(100, {"reservoir.nodes": 500}),
    "1237 nodes": Case(30, {"reservoir.nodes": 1237}),
    "5000 nodes": Case(2, {"reservoir.nodes": 5000}),
    "10000 nodes, density 0.002": Case(2, {"reservoir.nodes": 10000, "reservoir.density": 0.002}),
    "directed": Case(8, {"reservoir.symmetric": False}),
    "Rossler": Case(10, preset="rossler"),
    "three tasks": Case(5, preset="multi3"),
    "noise of 0.1, which fits no subspace": Case(10, NOISY),
    "that noise, avx2": Case(4, NOISY, AVX2),
    "float64 weights": Case(2, {"reservoir.weights": "float64"}),
}


def build_release() -> Path:
    source = BIN.parent / f"release-{COMMIT}"
    source.mkdir(exist_ok=True)
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    for words in ("-B build -G Ninja", "--build build --target rc_ensemble"):
        subprocess.run(["cmake", *words.split()], cwd=source, stdout=sys.stderr, check=True)
    return source


def seconds_a_replica(programs: Path, inputs: Path, case: Case) -> float:
    settings = {"ensemble.replicas": case.replicas, "ensemble.accept": "all"}
    words = overrides({**settings, "output.example": False, **case.settings})
    Path("study.h5").unlink(missing_ok=True)
    study = inputs / f"{case.preset}.ini"
    run = timed(programs / "rc_ensemble", study, "-o", "study.h5", *words, env=case.env)
    return run.seconds / case.replicas


def release() -> None:
    """A whole replica against release 1.0.0, on its own study files."""
    source = build_release()
    table(f"Seconds a replica, against {VERSION}", "Case", VERSION, "Now", "Ratio")
    for label, case in CASES.items():
        rounds = [
            [
                seconds_a_replica(each, source / "inputs", case)
                for each in (source / "build/bin", BIN)
            ]
            for _ in range(ROUNDS)
        ]
        old, new = map(statistics.median, zip(*rounds, strict=True))
        row([label, old, new, old / new])
