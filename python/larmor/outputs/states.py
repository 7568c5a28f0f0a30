"""Snapshots and checkpoints."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr

from larmor.lazy import Array, lazy_variable
from larmor.outputs.hdf5 import changed, read_cells, readable_headers, reading, stamp
from larmor.outputs.named_values import common_values, read_named_values
from larmor.outputs.records import SYSTEM


@dataclass(frozen=True)
class _State:
    path: Path
    stamp: object
    t: float
    step: int
    centres: dict[str, Array]
    weights: dict[str, tuple[str, Array]]
    fields: dict[str, np.dtype[Any]]
    grid: dict[str, Any]
    named_values: dict[str, str]


def grid_of(file: h5py.File) -> dict[str, Any]:
    grid = {"cells": np.array([len(file[axis]) for axis in "xyz"])}
    grid |= {name: file.attrs[name] for name in ("size", "origin", "order")}
    if "periodic" in file.attrs:
        grid["periodic"] = file.attrs["periodic"].astype(int)
    if "shear" in file.attrs:
        grid["shear"] = file.attrs["shear"]
    if SYSTEM in file.attrs:
        grid[SYSTEM] = file.attrs[SYSTEM].decode()
    return grid


def _read_state(path: Path) -> _State:
    seen = stamp(path)
    with reading(path) as file:
        centres = {axis: file[axis][()] for axis in "zyx"}
        grid = grid_of(file)
        weights = {
            f"weight_{axis}": (axis, one[()]) for axis, one in file.get("weights", {}).items()
        }
        named = read_named_values(file)
        fields = {name: field.dtype for name, field in file["fields"].items()}
        t, step = file.attrs["time"], file.attrs["step"]
        return _State(path.absolute(), seen, t, step, centres, weights, fields, grid, named)


def _fetch(states: Sequence[_State], name: str, dtype: Any, positions: Sequence[Array]) -> Array:
    values = np.empty([len(axis) for axis in positions], dtype)
    for row, index in enumerate(positions[0]):
        state = states[index]
        if name not in state.fields:
            values[row] = np.nan
            continue
        with reading(state.path) as file:
            if stamp(state.path) != state.stamp:
                raise changed(state.path)
            values[row] = read_cells(file["fields"][name], positions[1:])
    return values


def distinct_names(names: Collection[str], coordinates: Collection[str]) -> dict[str, str]:
    """What each name is called in the dataset. A field `x` becomes `x_`."""
    taken = {*names, *coordinates}
    chosen = {}
    for name in names:
        free = name
        while name in coordinates and free in taken:
            free += "_"
        taken.add(free)
        chosen[name] = free
    return chosen


def open_states(paths: Iterable[Path]) -> xr.Dataset:
    """The states of one grid, along t. A field is NaN in those that lack it."""
    states = readable_headers(paths, _read_state)
    newest = states[-1]
    sizes = {"t": len(states)} | {axis: len(values) for axis, values in newest.centres.items()}
    variables = {}
    names = dict.fromkeys(name for state in states for name in state.fields)
    for name, shown in distinct_names(names, [*sizes, "step", *newest.weights]).items():
        dtype = np.result_type(*{state.fields[name] for state in states if name in state.fields})
        variables[shown] = lazy_variable(sizes, dtype, partial(_fetch, states, name, dtype))
    attributes = newest.grid | common_values([state.named_values for state in states])
    times = {"t": [state.t for state in states], "step": ("t", [state.step for state in states])}
    return xr.Dataset(variables, {**times, **newest.centres, **newest.weights}, attributes)


def open_state(path: str | os.PathLike[str]) -> xr.Dataset:
    """One snapshot or checkpoint, with the dimensions (z, y, x)."""
    return open_states([Path(path)]).isel(t=0)
