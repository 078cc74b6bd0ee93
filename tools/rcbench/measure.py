"""Running a command and timing it, and printing tables."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("RC_BUILD", ROOT / "build")).resolve() / "bin"
Settings = Mapping[str, object]


@dataclass
class Timing:
    seconds: float
    megabytes: float  # the largest resident set of any one process
    stdout: str
    stderr: str


def timed(*words: object, env: Mapping[str, str] | None = None) -> Timing:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        # GNU time, because a child of this process would inherit its far larger peak memory.
        line = ["/usr/bin/time", "-f", "%M", *map(str, words)]
        start = time.perf_counter()
        status = subprocess.call(
            line,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            env={**os.environ, **(env or {})},
        )
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        stdout, stderr = out.read(), err.read()
    if status != 0:
        raise SystemExit(f"{' '.join(line)} ended with status {status}:\n{stderr}")
    return Timing(seconds, int(stderr.split()[-1]) * 1024 / 1e6, stdout, stderr)


def mpirun(ranks: int) -> list[object]:
    return ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []


def overrides(settings: Settings) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def study(
    settings: Settings,
    preset: str = "lorenz",
    ranks: int = 1,
    output: str = "study.h5",
    env: Mapping[str, str] | None = None,
) -> Timing:
    """The whole command, from start-up to the verified file."""
    Path(output).unlink(missing_ok=True)
    words = [BIN / "rc_ensemble", ROOT / "inputs" / f"{preset}.ini", "-o", output]
    return timed(*mpirun(ranks), *words, *overrides(settings), env=env)


def figure(value: float) -> str:
    return f"{value:.3g}" if value < 1000 else f"{value:.0f}"


def row(cells: Iterable[object]) -> None:
    texts = (figure(cell) if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(columns)
    print("|---" * len(columns) + "|")
