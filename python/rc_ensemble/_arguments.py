"""A caller's values as the library takes them. C would silently cut a number or a text short."""

import math
import numbers
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Range = str | tuple[int, int | None]
LARGEST_INT = 2**31 - 1


def whole(name: str, value: Any, most: int = LARGEST_INT) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not 0 <= int(value) <= most:
        raise ValueError(f"{name} must be from 0 to {most}, not {value}")
    return int(value)


def real(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def text(name: str, value: Any) -> bytes:
    if not isinstance(value, str | numbers.Real | np.bool_):
        raise TypeError(f"{name} must be a number or a text, not {type(value).__name__}")
    if not str(value).isprintable():
        raise ValueError(f"{name} cannot be {value!r}")
    return str(value).encode()


def range_text(name: str, bounds: Range) -> bytes:
    if isinstance(bounds, str):
        return text(name, bounds)
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        raise TypeError(f"{name} must be (low, high), (low, None), 'auto' or 'auto:'")
    low, high = ("" if end is None else whole(name, end, 2**53) for end in bounds)
    return f"{low}:{high}".encode()


def require_room(name: str, shape: tuple[int, ...]) -> None:
    """Linux grants more memory than it has, and kills the process that then fills it."""
    if max(shape, default=0) > LARGEST_INT:
        raise ValueError(f"{name} has the shape {shape}, and an axis holds at most {LARGEST_INT}")
    needed, memory = 8 * math.prod(shape), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    if needed > memory:
        raise MemoryError(
            f"{name} of shape {shape} needs {needed / 1e9:.3g} GB, of {memory / 1e9:.3g} in all"
        )


def empty(name: str, *shape: int) -> Floats:
    require_room(name, shape)
    return np.empty(shape)


def floats(name: str, values: ArrayLike, *dimensions: int) -> Floats:
    """Finite and contiguous, and a copy only if need be."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is sparse; pass {name}.toarray()")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is not rectangular: {error}") from None
    if array.ndim == 0:
        raise TypeError(f"{name} must be an array of numbers, not {type(values).__name__}")
    if array.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise ValueError(f"{name} has the shape {array.shape}; its dimensions must be {wanted}")
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    require_room(name, array.shape)

    def place(flat: int) -> str:
        index = np.unravel_index(flat, array.shape)
        columns = column_names(values)
        column = f" (column {columns[index[1]]!r})" if columns else ""
        return f"{name}[{', '.join(map(str, index))}]{column}"

    if array.dtype == object:
        for flat, value in enumerate(array.flat):
            if not isinstance(value, numbers.Real | np.bool_):
                raise TypeError(f"{place(flat)} is {value!r:.60}, and not a real number")
    elif array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    array = np.require(array, np.float64, ["C", "A"])
    if not (finite := np.isfinite(array)).all():
        first = int(finite.argmin())
        raise ValueError(f"{place(first)} is {'NaN' if np.isnan(array.flat[first]) else 'inf'}")
    return array


def table(name: str, values: ArrayLike) -> tuple[Floats, int, int]:
    """With its rows and columns. One dimension is one column, and the array keeps its shape."""
    array = floats(name, values, 1, 2)
    return array, len(array), array.size // len(array)


def square(name: str, values: Any) -> Floats:
    if hasattr(values, "toarray"):
        require_room(name, values.shape)
        values = values.toarray()
    array = floats(name, values, 2)
    if array.shape[0] != array.shape[1]:
        raise ValueError(f"{name} must be square, and has the shape {array.shape}")
    return array


def column_names(values: object) -> list[str]:
    """Those of a data frame, if they are texts."""
    names = list(getattr(values, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []
