"""Finds and declares liblarmor, and turns its codes into exceptions."""

import ctypes
import functools
import os
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path


class SimulationError(RuntimeError):
    """The machine has failed: no GPU, no compiler, a full disk."""


class InputError(SimulationError, ValueError):
    """A mistake in the case or in an argument. Nothing was changed."""


class Diverged(SimulationError):
    """The solution is no longer finite, or its time step has collapsed."""


class Grid(ctypes.Structure):
    _fields_ = (
        ("cells", c_int64 * 3),
        ("first", c_int64 * 3),
        ("extent", c_int64 * 3),
        ("origin", c_double * 3),
        ("spacing", c_double * 3),
    )


class Clock(ctypes.Structure):
    _fields_ = (("step", c_int64), ("time", c_double), ("end", c_double))


Interrupt = CFUNCTYPE(c_int)
ParticleTaker = CFUNCTYPE(None, c_char_p, c_char_p, POINTER(c_double), c_int64, c_int)

# After the simulation, which each of these takes first. They give a code.
_METHODS: dict[str, tuple[type, ...]] = {
    "checkpoint": (c_char_p,),
    "destroy": (),
    "diagnostic": (c_char_p, c_void_p),
    "get_centres": (c_int, c_void_p, c_int64),
    "get_clock": (c_void_p,),
    "get_field": (c_char_p, c_void_p, c_void_p),
    "get_grid": (c_void_p,),
    "set_field": (c_char_p, c_void_p, c_void_p),
    "py_advance": (c_double, Interrupt, c_void_p),
    "py_evaluate": (c_char_p, c_void_p),
    "py_expression_shape": (c_char_p, c_void_p, c_void_p),
    "py_keep_inputs": (),
    "py_merge": (c_char_p, c_void_p, c_int64),
    "py_particles": (ParticleTaker,),
    "py_set": (c_char_p, c_char_p),
    "py_step": (c_int64, Interrupt, c_void_p),
}


def _path() -> Path:
    if named := os.environ.get("LARMOR_LIBRARY"):
        return Path(named)
    here = Path(__file__).resolve().parent
    checkout = here.parents[2]
    folders = [here, Path(os.environ.get("LARMOR_BUILD_DIR", checkout / "build")) / "lib"]
    if checkout.parent.name == "share":  # as `cmake --install` leaves it
        prefix = checkout.parents[1]
        folders += [*prefix.glob("lib*"), *prefix.glob("lib/*-linux-*")]
    for folder in folders:
        if (folder / "liblarmor.so").exists():
            return folder / "liblarmor.so"
    raise SimulationError(
        f"liblarmor.so is not in {folders[1]}; run scripts/build, install Larmor with pip, "
        "or set LARMOR_LIBRARY to that file"
    )


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(_path()))
    except OSError as error:
        raise SimulationError(f"Larmor's library can't be loaded: {error}") from None
    for name, arguments in _METHODS.items():
        getattr(loaded, f"larmor_{name}").argtypes = (c_void_p, *arguments)
    loaded.larmor_message.restype = c_char_p
    loaded.larmor_field_name.restype = loaded.larmor_diagnostic_name.restype = c_char_p
    return loaded


def check(code: int) -> None:
    if code != 0:
        kind = {2: InputError, 3: Diverged}.get(code, SimulationError)
        raise kind(library().larmor_message().decode(errors="replace"))


def c_text(text: "str | os.PathLike[str]") -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InputError(f"{text!r} holds a null character")
    return encoded
