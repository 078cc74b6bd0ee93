"""One of the library's reservoirs, which every run finds in the state where it was made."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._library import Owned, ReservoirArrays, call, library


def shapes(nodes: int, inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "matrix": (nodes, nodes),
        "input_weights": (inputs, nodes),
        "label_weights": (nodes,),
        "state": (nodes,),
        "readout": (outputs, nodes),
        "scale": (inputs,),
        "offset": (inputs,),
        "target_scale": (outputs,),
        "target_offset": (outputs,),
    }


def kind_of(name: str, arrays: ReservoirArrays) -> Any:
    return ctypes.c_int8 if name == "matrix" and arrays.int8 else ctypes.c_double


class Network:
    def __init__(self, maker: str, *arguments: object) -> None:
        self.handle = Owned("rc_reservoir_free")
        call(maker, *arguments, self.handle)
        self.nodes: int = library().rc_reservoir_nodes(self.handle)
        self.inputs: int = library().rc_reservoir_inputs(self.handle)
        self.outputs: int = library().rc_reservoir_outputs(self.handle)
        self.start = np.empty(self.nodes)
        library().rc_reservoir_get_state(self.handle, self.start.ctypes.data)
        self.lock = threading.RLock()

    @contextmanager
    def at_start(self) -> Iterator[Owned]:
        with self.lock:
            call("rc_reservoir_set_state", self.handle, self.start)
            yield self.handle

    def parts(self) -> dict[str, Any]:
        """Copies of the members of rc_reservoir_arrays."""
        arrays = ReservoirArrays()
        with self.at_start() as handle:
            call("rc_reservoir_to_arrays", handle, arrays)
            parts = {field[0]: getattr(arrays, field[0]) for field in arrays._fields_}
            for name, shape in shapes(self.nodes, self.inputs, self.outputs).items():
                if parts[name]:
                    start = ctypes.cast(parts[name], ctypes.POINTER(kind_of(name, arrays)))
                    parts[name] = np.ctypeslib.as_array(start, shape).copy()
        return parts

    def __reduce__(self) -> tuple[Any, ...]:
        return from_parts, (self.parts(),)


def from_parts(parts: dict[str, Any]) -> Network:
    sized = shapes(parts["nodes"], parts["inputs"], parts["outputs"])
    arrays = ReservoirArrays(**{name: parts[name] for name in parts if name not in sized})
    kept = []
    for name, shape in sized.items():
        if parts.get(name) is not None:
            kept.append(np.require(parts[name], kind_of(name, arrays), ["C", "A"]))
            if kept[-1].shape != shape:
                raise ValueError(f"{name} has the shape {kept[-1].shape}, and not {shape}")
            setattr(arrays, name, kept[-1].ctypes.data)
    return Network("rc_reservoir_from_arrays", arrays)
