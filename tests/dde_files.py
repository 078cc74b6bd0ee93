"""What the tests of rc_dde share."""

import gzip
import io
import struct
from pathlib import Path

import numpy as np
from programs import ROOT, run

EXAMPLES = ROOT / "inputs" / "dde"


def dde(*arguments, **options):
    return run("rc_dde", *arguments, **options)


def refused(words, *arguments):
    message = dde(*arguments, status=2).stderr
    assert words in message
    assert message.count("\n") == 1


def saved(name, values):
    np.savetxt(name, values, fmt="%.17g")
    return name


def columns(*arguments):
    """The CSV that a command prints, by column name."""
    text = dde(*arguments).stdout
    table = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)
    return dict(zip(text.split("\n", 1)[0].split(","), table.T, strict=True))


def outputs(*arguments):
    return np.column_stack(list(columns("run", *arguments, "--csv").values())[1:])


def idx(name, values):
    values = np.asarray(values, np.uint8)
    data = struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape) + values.tobytes()
    Path(name).write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)
    return name
