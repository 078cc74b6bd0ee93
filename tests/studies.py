"""Small studies, and ways to look at their results."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from programs import ENVIRONMENT, ROOT, command, ensemble

SMALL = {
    "ensemble.replicas": 6,
    "reservoir.nodes": 120,
    "training.steps": 1500,
    "validation.steps": 2000,
    "fit.resamples": 50,
    "task.fit_range": "1:10",
}
PROVENANCE = ("@version", "@kernel", "@blas_core", "@ranks")  # how a file was written, not what


def arguments(preset="lorenz", output="out.h5", **changes):
    """A preset made small. In `changes`, section__key stands for section.key."""
    settings = SMALL | {key.replace("__", "."): value for key, value in changes.items()}
    path = ROOT / "inputs" / f"{preset}.ini" if isinstance(preset, str) else preset
    overrides = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    return [path, "-o", output, *overrides]


def study(preset="lorenz", output="out.h5", *flags, ranks=None, status=0, env=None, **changes):
    words = [*arguments(preset, output, **changes), *flags]
    return ensemble(*words, ranks=ranks, status=status, env=env)


def with_sections(preset, text):
    """A copy of a preset with more sections."""
    path = Path("study.ini")
    path.write_text((ROOT / "inputs" / f"{preset}.ini").read_text() + text)
    return path


def computed(done):
    """How many attempts a run says that it computed."""
    return int(re.search(r"(\d+) computed in", done.stderr)[1])


def contents(path, group="/"):
    """Every dataset and attribute in a group, as bytes. The group's own are named @NAME."""
    found = {}

    def visit(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = (item.shape, np.asarray(item[()]).tobytes())
        for key, value in item.attrs.items():
            found[f"{name}@{key}"] = np.asarray(value).tobytes()

    with h5py.File(path) as file:
        visit("", file[group])
        file[group].visititems(visit)
    return {name: value for name, value in found.items() if name not in PROVENANCE}


def assert_same(first, second, ignore=()):
    first, second = (contents(x) if not isinstance(x, dict) else x for x in (first, second))
    names = {name for name in first.keys() | second.keys() if not name.startswith(tuple(ignore))}
    assert any(name.endswith("histogram") for name in names)
    assert not sorted(name for name in names if first.get(name) != second.get(name))


def read(path, name):
    with h5py.File(path) as file:
        return file[name][()]


def attributes(path, name):
    with h5py.File(path) as file:
        return dict(file[name].attrs)


@contextlib.contextmanager
def started(words, ranks=None):
    """A job in the background, which is killed with all its ranks if it is left running."""
    with subprocess.Popen(
        command("rc_ensemble", *words, ranks=ranks),
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as job:
        try:
            yield job
        finally:
            signal_all(job, signal.SIGKILL)


def children(job):
    lists = Path(f"/proc/{job.pid}/task").glob("*/children")
    return [int(pid) for path in lists for pid in path.read_text().split()]


def signal_all(job, number):
    if job.poll() is not None:
        return
    with contextlib.suppress(OSError):
        for pid in [*children(job), job.pid]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)


def wait_for(job, folder, pattern):
    """Until the job has made a file that is not empty. False if it ends first."""
    while job.poll() is None:
        with contextlib.suppress(FileNotFoundError):
            if any(path.stat().st_size for path in Path(folder).glob(pattern)):
                return True
        time.sleep(0.001)
    return False
