"""Starts MPI if nobody has, and ends it after the simulations that are still open."""

import atexit
import functools
import sys
from collections.abc import Callable
from ctypes import byref, c_int, c_void_p
from typing import Protocol

from larmor.simulation.library import InputError, SimulationError, check, library


class Communicator(Protocol):
    """One of mpi4py's."""

    def py2f(self) -> int: ...


# In the order of their making, which all ranks share.
closers: dict[int, Callable[[], None]] = {}


def _end(session: c_void_p) -> None:
    # The other ranks may never join one that dies of an exception. Its launcher will stop them.
    if hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
        return
    if library().larmor_py_mpi_is_running():
        for close in reversed([*closers.values()]):
            close()
    library().larmor_py_stop(session)


@functools.cache
def _world() -> int:
    theirs = sys.modules.get("mpi4py.MPI")
    is_theirs_running = theirs is not None and theirs.Is_initialized() and not theirs.Is_finalized()
    if is_theirs_running and not library().larmor_py_mpi_is_running():
        raise SimulationError(
            "mpi4py uses another MPI library than Larmor does; install it with Larmor's, as in "
            "pip install --no-binary mpi4py mpi4py"
        )
    session, world = c_void_p(), c_int()
    check(library().larmor_py_start(byref(session), byref(world)))
    atexit.register(_end, session)
    return world.value


def fortran_handle(comm: Communicator | None) -> int:
    """The one form of a communicator that every MPI library has alike."""
    world = _world()
    if comm is None:
        return world
    if not hasattr(comm, "py2f"):
        raise InputError(f"comm must be a communicator of mpi4py, not {comm!r}")
    return comm.py2f()
