"""Reading HDF5 files that a run may be replacing. None is kept open, and none is locked."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import h5py
import numpy as np

from larmor.errors import OutputError, OutputWarning
from larmor.lazy import Array

FORMAT_VERSION = 1
Header = TypeVar("Header")


@contextmanager
def reading(path: Path, copy: bytes | None = None) -> Iterator[h5py.File]:
    try:
        with h5py.File(io.BytesIO(copy) if copy else path, "r", locking=False) as file:
            if file.attrs.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
                raise OutputError(f"{path} was written by a newer Larmor")
            yield file
    except FileNotFoundError:
        raise OutputError(f"{path} doesn't exist") from None
    except PermissionError:
        raise OutputError(f"{path} can't be read: permission denied") from None
    except (OSError, KeyError, RuntimeError) as error:
        raise OutputError(f"{path} is damaged, half-written or not Larmor's: {error}") from None


def stamp(path: Path) -> tuple[int, int] | None:
    """Differs once the file has been replaced."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def changed(path: Path) -> OutputError:
    return OutputError(f"{path} has changed since it was opened; ask the run for it again")


def readable_headers(paths: Iterable[Path], read: Callable[[Path], Header]) -> list[Header]:
    """Leaves out a damaged file with a warning, unless no file is good."""
    headers, failures = [], []
    for path in paths:
        try:
            headers.append(read(path))
        except OutputError as error:
            failures.append(error)
    if not headers:
        raise failures[0] if failures else OutputError("no file was named")
    for failure in failures:
        warnings.warn(f"{failure}. It is left out", OutputWarning, stacklevel=2)
    return headers


def read_cells(dataset: h5py.Dataset, positions: Sequence[Array]) -> Array:
    """The values at all combinations of rising positions.

    h5py takes a list along one axis only. It goes to the slowest axis with gaps, which saves most.
    """
    key: list[slice | Array] = []
    kept = {}
    for axis, wanted in enumerate(positions):
        first, last = wanted[0], wanted[-1]
        if np.array_equal(wanted, np.arange(first, last + 1)):
            key.append(slice(first, last + 1))
        elif all(isinstance(part, slice) for part in key):
            distinct, kept[axis] = np.unique(wanted, return_inverse=True)
            key.append(distinct)
        else:
            key.append(slice(first, last + 1))
            kept[axis] = wanted - first
    values: Array = dataset[tuple(key)]
    for axis, places in kept.items():
        values = values.take(places, axis)
    return values
