"""The class Simulation."""

import itertools
import operator
import os
import weakref
from collections.abc import Callable, Mapping
from ctypes import byref, c_char_p, c_double, c_int, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from larmor.simulation import mpi
from larmor.simulation.interrupts import HeldInterrupt
from larmor.simulation.library import (
    Clock,
    Grid,
    InputError,
    Interrupt,
    ParticleTaker,
    c_text,
    check,
    library,
)
from larmor.simulation.settings import assignments, toml_value

Array = NDArray[np.float64]
PathName = str | os.PathLike[str]


def _destroy(handle: c_void_p) -> None:
    if handle and library().larmor_py_mpi_is_running():
        with HeldInterrupt():
            check(library().larmor_destroy(handle))
            mpi.closers.pop(handle.value or 0, None)
            handle.value = None


class Simulation:
    """A case whose time loop is yours. Under mpirun, every rank makes the same calls.

    `case` is a file, or a dict with a file's tables. `overrides` sets keys such as "grid.cells".
    With `resume`, it goes on from that folder's checkpoint, by default with that folder's case.
    `comm` is a communicator of mpi4py; by default all ranks take part.
    """

    def __init__(
        self,
        case: PathName | Mapping[str, object] | None = None,
        overrides: Mapping[str, object] | None = None,
        *,
        resume: PathName | None = None,
        comm: mpi.Communicator | None = None,
    ) -> None:
        if case is None and resume is None:
            raise InputError("give a case, or a folder to resume")
        if not isinstance(overrides or {}, Mapping):
            raise InputError('the overrides are a dict, such as {"grid.cells": 16}')
        source = "\n".join(assignments(case)) if isinstance(case, Mapping) else case
        words = [c_text(line) for line in assignments(overrides or {})]
        self._handle = handle = c_void_p()
        with HeldInterrupt():
            code = library().larmor_py_open(
                mpi.fortran_handle(comm),
                None if source is None else c_text(source),
                isinstance(case, Mapping),
                (c_char_p * (len(words) + 1))(*words),
                None if resume is None else c_text(resume),
                byref(handle),
            )
            check(code)
            mpi.closers[handle.value or 0] = lambda: _destroy(handle)
            rank, size = c_int(), c_int()
            library().larmor_py_ranks(handle, byref(rank), byref(size))
            self.rank, self.ranks = rank.value, size.value
            # Ranks collect their garbage at different times, so several close only when told to.
            if self.ranks == 1:
                weakref.finalize(self, _destroy, handle).atexit = False

        self._call("py_keep_inputs")
        self._grid = Grid()
        self._call("get_grid", byref(self._grid))
        self.shape = tuple(self._grid.cells)[::-1]
        ends = zip(self._grid.first, self._grid.extent, strict=True)
        self.local_slices = tuple(slice(first, first + count) for first, count in ends)[::-1]
        self._local_shape = tuple(self._grid.extent)[::-1]
        self.x, self.y, self.z = map(self._centres, range(3))

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # The others may not have the exception, and a close would wait for them.
        if kind is None or self.ranks == 1:
            self.close()

    def __repr__(self) -> str:
        if not self._handle:
            return "<larmor.Simulation, closed>"
        cells = " x ".join(map(str, self._grid.cells))
        return f"<larmor.Simulation of {cells} cells at step {self.steps}, t = {self.time:g}>"

    def close(self) -> None:
        _destroy(self._handle)

    @property
    def time(self) -> float:
        return float(self._clock().time)

    @property
    def steps(self) -> int:
        """The steps taken since the run began."""
        return int(self._clock().step)

    @property
    def dt(self) -> float:
        """The coming time step."""
        return self.diagnostic("dt")

    @property
    def field_names(self) -> list[str]:
        return self._names(library().larmor_field_name)

    @property
    def diagnostic_names(self) -> list[str]:
        return self._names(library().larmor_diagnostic_name)

    def step(self, count: int = 1) -> None:
        """Takes whole steps. Ctrl-C stops all ranks after the same one."""
        if abs(operator.index(count)) >= 2**63:
            raise InputError(f"can't take {count} steps")
        self._run("py_step", operator.index(count))

    def advance(self, time: float) -> None:
        """Steps until t = `time`, and shortens the last step to land on it."""
        self._run("py_advance", float(time))

    def field(self, name: str, *, local: bool = False) -> Array:
        """A copy, shaped (nz, ny, nx), or (3, nz, ny, nx) for a vector such as "u".

        With `local` it has only this rank's cells, which are `local_slices` of the whole.
        """
        if self._is_vector(name):
            return np.stack([self.field(name + axis, local=local) for axis in "xyz"])
        own = np.empty(self._local_shape)
        self._call("get_field", c_text(name), own.ctypes.data, self._grid.extent)
        return own if local else self._whole(own, f"field({name})")

    def set_field(self, name: str, values: ArrayLike, *, local: bool = False) -> None:
        """Takes an array like those of `field`, one with 1 for some of their sizes, or a number."""
        is_vector = self._is_vector(name)
        shape = ((3,) if is_vector else ()) + (self._local_shape if local else self.shape)
        given = np.asarray(values)
        if given.dtype.kind not in "biuf":
            raise InputError(f"{name} takes real numbers, not values of type {given.dtype}")
        if given.ndim not in (0, len(shape)) or any(
            size not in (1, wanted) for size, wanted in zip(given.shape, shape, strict=False)
        ):
            raise InputError(f"{name} has the shape {shape}, with x last, and not {given.shape}")
        own = np.broadcast_to(given, shape)[(..., *(() if local else self.local_slices))]
        if not is_vector:
            return self._set_own(name, own)
        before = self.field(name, local=True)
        try:
            for axis, component in zip("xyz", own, strict=True):
                self._set_own(name + axis, component)
        except InputError:
            for axis, component in zip("xyz", before, strict=True):
                self._set_own(name + axis, component)
            raise
        return None

    def set_parameter(self, name: str, value: object) -> None:
        """Changes a parameter, a constant, or a key such as "forcing.amplitude"."""
        self._call("py_set", c_text(name), c_text(toml_value(value)))

    def diagnostic(self, name: str) -> float:
        """A column of the series, such as "urms", or a derived number, such as "Rm"."""
        value = c_double()
        self._call("diagnostic", c_text(name), byref(value))
        return value.value

    def evaluate(self, expression: str, *, local: bool = False) -> float | Array:
        """A number for "mean(rho)", and an array as from `field` for "curl(u)"."""
        text, components, is_of_cells = c_text(expression), c_int(), c_int()
        self._call("py_expression_shape", text, byref(components), byref(is_of_cells))
        shape = ((3,) if components.value == 3 else ()) + (self._local_shape if is_of_cells else ())
        values = np.empty(shape)
        self._call("py_evaluate", text, values.ctypes.data)
        if not shape:
            return float(values)
        return (
            self._whole(values, f"evaluate({expression})") if is_of_cells and not local else values
        )

    def particles(self) -> dict[str, dict[str, Array]]:
        """Copies by species and variable, in the order of identity."""
        found: dict[str, dict[str, Array]] = {}

        def take(species: bytes, name: bytes, start: Any, count: int, width: int) -> None:
            values = np.ctypeslib.as_array(start, (count, 3) if width == 3 else (count,))
            found.setdefault(species.decode(), {})[name.decode()] = values.copy()

        self._call("py_particles", ParticleTaker(take))
        return found

    def checkpoint(self, folder: PathName) -> None:
        """Writes the state and the case, for `larmor run --resume` or `larmor branch`."""
        self._call("checkpoint", c_text(folder))

    def _open_handle(self) -> c_void_p:
        if not self._handle:
            raise InputError("the simulation has been closed")
        return self._handle

    def _call(self, name: str, *arguments: object) -> None:
        with HeldInterrupt():
            check(getattr(library(), f"larmor_{name}")(self._open_handle(), *arguments))

    def _run(self, name: str, goal: float) -> None:
        function, was_interrupted = getattr(library(), f"larmor_{name}"), c_int()
        with HeldInterrupt() as held:
            ask = Interrupt(lambda: held.is_pending)
            check(function(self._open_handle(), goal, ask, byref(was_interrupted)))
            held.is_pending |= bool(was_interrupted)

    def _clock(self) -> Clock:
        clock = Clock()
        check(library().larmor_get_clock(self._open_handle(), byref(clock)))
        return clock

    def _names(self, name_at: Callable[[c_void_p, int], bytes | None]) -> list[str]:
        names = (name_at(self._open_handle(), index) or b"" for index in itertools.count())
        return [name.decode() for name in itertools.takewhile(bool, names)]

    def _is_vector(self, name: str) -> bool:
        names = self.field_names
        return name not in names and all(name + axis in names for axis in "xyz")

    def _set_own(self, name: str, values: ArrayLike) -> None:
        packed = np.ascontiguousarray(values, dtype=np.float64)
        self._call("set_field", c_text(name), packed.ctypes.data, self._grid.extent)

    def _merged(self, values: Array, call: str) -> Array:
        self._call("py_merge", c_text(call), values.ctypes.data, values.size)
        return values

    def _whole(self, own: Array, call: str) -> Array:
        if self.ranks == 1:
            return own
        whole = np.zeros(own.shape[:-3] + self.shape)
        whole[(..., *self.local_slices)] = own
        return self._merged(whole, call)

    def _centres(self, axis: int) -> Array:
        centres = np.zeros(self._grid.cells[axis])
        if not any(first for other, first in enumerate(self._grid.first) if other != axis):
            own = centres[self.local_slices[2 - axis]]
            self._call("get_centres", axis, own.ctypes.data, own.size)
        return self._merged(centres, "centres()")
