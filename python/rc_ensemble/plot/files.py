"""HDF5 groups as plain values. Nothing is read before it is asked for."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from . import BadInput

Array = NDArray[Any]
FORMAT_VERSIONS = {"result": 2, "recording": 2, "dde_network": 1, "dde_model": 1, "dde_run": 1}


@contextmanager
def naming(path: str) -> Iterator[None]:
    """HDF5's own words for a failed checksum do not say where it failed."""
    try:
        yield
    except (OSError, RuntimeError, KeyError) as error:
        raise ValueError(f"{path} does not match its checksum") from error


class Dataset:
    """HDF5 checks most datasets itself; this checks the parts of those that ranks filled."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self.h5, self.shape, self.size = dataset, dataset.shape, dataset.size
        self.parts: Array = np.empty((0, 3), np.uint64)
        self.sound: set[int] | None = None
        if "checksum_column" in dataset.attrs and "checksums" in dataset.parent:
            self.parts = dataset.parent["checksums"][:, dataset.attrs["checksum_column"]]
            self.sound = set()

    def __len__(self) -> int:
        return len(self.h5)

    def check(self, rows: range, sound: set[int]) -> None:
        row = rows.start
        while row < rows.stop:
            (holders,) = np.nonzero((self.parts[:, 0] <= row) & (row < self.parts[:, 1]))
            if len(holders) != 1:
                raise KeyError(row)
            first, row, crc = map(int, self.parts[holders[0]])
            if first not in sound and zlib.crc32(self.h5[first:row]) != crc:
                raise KeyError(first)
            sound.add(first)

    def __getitem__(self, part: Any) -> Any:
        with naming(self.h5.name):
            if self.sound is not None:
                index = (*part, slice(None))[0] if isinstance(part, tuple) else part
                rows = range(len(self))[index]
                self.check(rows if isinstance(rows, range) else range(rows, rows + 1), self.sound)
            return self.h5[part]


class Group:
    def __init__(self, group: h5py.Group) -> None:
        self.h5 = group

    def __contains__(self, name: str) -> bool:
        return name in self.h5

    def member(self, name: str) -> Any:
        path = f"{self.h5.name.rstrip('/')}/{name}"
        with naming(path):
            if name not in self.h5:
                raise ValueError(f"{path} is missing")
            member = self.h5[name]
            return Dataset(member) if isinstance(member, h5py.Dataset) else member

    def group(self, name: str) -> "Group":
        return Group(self.member(name))

    def array(self, name: str, part: Any = ()) -> Array:
        return np.asarray(self.member(name)[part], dtype=float)

    def length(self, name: str) -> int:
        return len(self.member(name))

    def document(self, name: str) -> str:
        return bytes(np.asarray(self.member(name)[()]).item()).decode(errors="replace")

    @cached_property
    def attributes(self) -> set[str]:
        return set(self.h5.attrs)

    def value(self, name: str) -> float | str:
        if name not in self.attributes:
            raise ValueError(f"the attribute '{name}' of {self.h5.name} is missing")
        value = self.h5.attrs[name]
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        return value if isinstance(value, str) else float(value)

    def number(self, name: str) -> float:
        return float(self.value(name))

    def text(self, name: str) -> str:
        """Empty if it is absent."""
        return str(self.value(name)) if name in self.attributes else ""


@contextmanager
def blaming(path: Path | str) -> Iterator[None]:
    """Damage shows as any of these, in h5py or wherever the shapes then disagree."""
    try:
        yield
    except BadInput:
        raise
    except (
        OSError,
        RuntimeError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        ArithmeticError,
        MemoryError,
    ) as error:
        raise BadInput(f"{path} is damaged: {' '.join(str(error).split())}") from error


def open_file(path: Path) -> tuple[str, Group]:
    """The file's kind, "result" or one of rc_dde's, and its root."""
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a file")
        path.open("rb").close()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    with blaming(path):
        if not h5py.is_hdf5(path):
            raise BadInput(f"{path} is not an HDF5 file")
        # Many parallel file systems have no locks. With the usual driver, HDF5 would then refuse
        # the caller's own h5py.File(path).
        root = Group(h5py.File(path, "r", driver="stdio", locking=False))
        kind = root.text("kind") or ("result" if "config" in root else "")
        if kind == "dde_matrices" or ("dde" in root and "modulations" not in root):
            raise BadInput(
                f"{path} has nothing to draw; 'rc_dde fold' or 'run' makes a file that has"
            )
        if kind not in FORMAT_VERSIONS or "format_version" not in root.attributes:
            raise BadInput(f"{path} was not written by rc_ensemble or rc_dde")
        version, latest = root.number("format_version"), FORMAT_VERSIONS[kind]
        if not 1 <= version <= latest:
            raise BadInput(f"{path} has format {version:g}; this rc_plot reads up to {latest}")
        return kind, root
