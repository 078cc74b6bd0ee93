"""librc_core through ctypes: include/rc in Python's terms. A call releases the GIL."""

import ctypes
import json
import os
import threading
from collections.abc import Generator
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

OK, BAD_INPUT, STOPPED = 0, 2, 75
PollCall = ctypes.CFUNCTYPE(c_int, c_void_p)


class Poll(ctypes.Structure):
    _fields_ = [("call", PollCall), ("context", c_void_p)]


class ClusterSpec(ctypes.Structure):
    _fields_ = [("threshold", c_double), ("rule", c_int), ("absolute", c_bool)]


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Estimate(ctypes.Structure):
    _fields_ = fields(c_double, "value low high standard_error")


class Span(ctypes.Structure):
    _fields_ = fields(c_double, "low high")


class ForecastTest(ctypes.Structure):
    _fields_ = [("rows", c_int), *fields(c_double, "error last_row_error linear_error coverage")]


class ReservoirArrays(ctypes.Structure):
    _fields_ = [
        *fields(c_int, "nodes inputs outputs"),
        *fields(c_bool, "int8 symmetric"),
        *fields(c_double, "density leak gain label shift"),
        *fields(c_void_p, "matrix input_weights label_weights state readout scale offset"),
        *fields(c_void_p, "target_scale target_offset"),
    ]


class RecordingOptions(ctypes.Structure):
    _fields_ = [
        ("clusters", ClusterSpec),
        *fields(c_char_p, "only events range sizes durations"),
        ("event_threshold", c_double),
        *fields(c_int, "window bin lags resamples"),
        ("seed", c_uint64),
    ]


Doubles, Integers = np.dtype(np.float64), np.dtype(np.int32)  # an array of them, or None
HANDLE, OUT, POLL, TEXTS = c_void_p, POINTER(c_void_p), POINTER(Poll), POINTER(c_char_p)
TABLE = [Doubles, c_int, c_int]
FIT = [c_char_p, c_int, c_uint64, POLL, POINTER(Estimate), OUT]
ARGUMENTS: dict[str, list[Any]] = {
    "rc_free": [c_void_p],
    "rc_reservoir_train_on": [Doubles, c_int, TEXTS, *TABLE, Doubles, c_int, POLL, OUT],
    "rc_reservoir_choose": [TEXTS, *TABLE, Doubles, c_int, POLL, OUT],
    "rc_reservoir_free": [HANDLE],
    "rc_reservoir_nodes": [HANDLE],
    "rc_reservoir_inputs": [HANDLE],
    "rc_reservoir_outputs": [HANDLE],
    "rc_reservoir_run": [HANDLE, *TABLE, Doubles, Doubles, POLL],
    "rc_reservoir_forecast": [HANDLE, c_int, Doubles, Doubles, POLL],
    "rc_reservoir_get_state": [HANDLE, Doubles],
    "rc_reservoir_set_state": [HANDLE, Doubles],
    "rc_reservoir_to_arrays": [HANDLE, POINTER(ReservoirArrays)],
    "rc_reservoir_from_arrays": [POINTER(ReservoirArrays), OUT],
    "rc_series_forecast": [*TABLE, c_int, c_double, *[Doubles] * 3, POINTER(ForecastTest), POLL],
    "rc_find_clusters": [*TABLE, POINTER(ClusterSpec), POLL, Integers, Integers, Integers],
    "rc_fit_sizes": [Doubles, Doubles, c_size_t, *FIT],
    "rc_fit_histograms": [Integers, c_int, c_int, *FIT],
    "rc_fit_common_span": [POINTER(Span), c_int, POINTER(Span)],
    "rc_fit_curve": [
        *[Integers, c_int, c_int, Integers, c_int, Span, c_int, c_uint64],
        *[POINTER(Estimate), POINTER(Estimate), POINTER(c_double)],
    ],
    "rc_fit_renew": [c_char_p, Doubles, c_int, OUT],
    "rc_analyse": [Doubles, c_size_t, c_int, c_bool, POINTER(RecordingOptions), POLL, OUT],
    "rc_dde_from_reservoir": [HANDLE, OUT],
    "rc_dde_from_matrix": [Doubles, c_int, OUT],
    "rc_dde_free": [HANDLE],
    "rc_dde_delay_count": [HANDLE],
    "rc_dde_modulations": [HANDLE, Integers, Doubles],
    "rc_dde_simulate": [
        HANDLE,
        c_char_p,
        c_double,
        c_double,
        *TABLE,
        c_int,
        Doubles,
        Doubles,
        POLL,
    ],
}


@cache
def library() -> ctypes.CDLL:
    """An installed package holds it, and a checkout has it in the build folder."""
    package = Path(__file__).resolve().parent
    path = package / "librc_core.so"
    if not path.exists():
        path = Path(os.environ.get("RC_BUILD", package.parents[1] / "build")).resolve() / path.name
    try:
        loaded = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(f"{error}; build it, or name the build folder in RC_BUILD") from error
    for name, arguments in ARGUMENTS.items():
        getattr(loaded, name).argtypes = [
            c_void_p if isinstance(kind, np.dtype) else kind for kind in arguments
        ]
    loaded.rc_error_message.restype = c_char_p
    loaded.rc_fit_common_span.restype = c_bool
    return loaded


def watch_signals(caught: list[BaseException]) -> Generator[int, object, None]:
    """Python runs its signal handlers as this resumes, and so within the `try`. A function could
    be interrupted on entry, where ctypes would print the exception and lose it."""
    try:
        yield OK
        while True:
            yield OK
    except GeneratorExit:
        raise
    except BaseException as error:
        caught.append(error)
    while True:
        yield STOPPED


def converted(kind: Any, value: Any) -> Any:
    """Not left to ctypes, which would turn a Ctrl-C during its conversions into another error."""
    if not isinstance(kind, np.dtype) or value is None:
        return value
    if value.dtype != kind or not (value.flags.c_contiguous and value.flags.aligned):
        raise TypeError(f"the library needs a contiguous array of {kind}")
    return value.ctypes.data


def call(name: str, *arguments: object) -> None:
    """Fills the place of `POLL` among the arguments, and turns a failure into an exception."""
    caught: list[BaseException] = []
    poll = None
    if threading.current_thread() is threading.main_thread():  # no other receives signals
        watcher = watch_signals(caught)
        next(watcher)
        poll = Poll(PollCall(watcher.send))
    pairs = zip(ARGUMENTS[name], arguments, strict=True)
    values = [poll if value is POLL else converted(kind, value) for kind, value in pairs]
    status = getattr(library(), name)(*values)
    if caught:
        raise caught.pop()
    if status != OK:
        message = library().rc_error_message().decode(errors="replace")
        if message.startswith("out of memory"):
            raise MemoryError(message)
        raise (ValueError if status == BAD_INPUT else RuntimeError)(message)


class Owned(c_void_p):
    """What the library allocates, and `free` releases."""

    def __init__(self, free: str = "rc_free") -> None:
        self.free = getattr(library(), free)

    def __del__(self) -> None:
        if self.value:
            self.free(self)


def call_for_text(name: str, *arguments: object) -> str:
    text = Owned()
    call(name, *arguments, text)
    return ctypes.string_at(text).decode()


def call_for_json(name: str, *arguments: object) -> Any:
    return json.loads(call_for_text(name, *arguments))
