"""The particles of trajectories, snapshots and checkpoints."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from larmor.lazy import Array, lazy_variable
from larmor.outputs.hdf5 import changed, read_cells, readable_headers, reading, stamp
from larmor.outputs.records import FileName
from larmor.outputs.states import distinct_names, grid_of

Shape = tuple[int, ...]


@dataclass(frozen=True)
class _Frame:
    path: Path
    stamp: object
    t: float
    step: int
    grid: dict[str, Any]
    shapes: dict[str, dict[str, Shape]]  # by species and variable


def _read_frame(path: Path) -> _Frame:
    seen = stamp(path)
    with reading(path) as file:
        names = [name.decode() for name in file["particles"][()]] if "particles" in file else []
        shapes = {name: {key: one.shape for key, one in file[name].items()} for name in names}
        t, step = file.attrs["time"], file.attrs["step"]
        return _Frame(path.absolute(), seen, t, step, grid_of(file), shapes)


def _fetch(frames: Sequence[_Frame], species: str, name: str, positions: Sequence[Array]) -> Array:
    times, particles, *components = positions
    values = np.full([len(axis) for axis in positions], np.nan)
    for row, frame in enumerate(frames[index] for index in times):
        shape = frame.shapes[species].get(name, ())
        if len(shape) != 1 + len(components) or particles[0] >= shape[0]:
            continue
        held = particles[particles < shape[0]]
        with reading(frame.path) as file:
            if stamp(frame.path) != frame.stamp:
                raise changed(frame.path)
            values[row, : len(held)] = read_cells(file[species][name], [held, *components])
    return values


def _join(frames: Sequence[_Frame], species: str) -> xr.Dataset:
    """A resume may have changed the variables, or the number followed. What a file lacks is NaN."""
    shapes = [item for frame in frames for item in frame.shapes[species].items()]
    count, newest = max(shape[0] for _, shape in shapes), dict(shapes)
    coordinates = {
        "t": [frame.t for frame in frames],
        "step": ("t", [frame.step for frame in frames]),
        "particle": range(count),
        "axis": list("xyz"),
    }
    variables = {}
    for name, shown in distinct_names(newest, coordinates).items():
        sizes = {"t": len(frames), "particle": count} | ({"axis": 3} if newest[name][1:] else {})
        variables[shown] = lazy_variable(sizes, float, partial(_fetch, frames, species, name))
    return xr.Dataset(variables, coordinates, frames[-1].grid)


def open_particles(paths: FileName | Iterable[FileName]) -> dict[str, xr.Dataset]:
    """A dataset for each species in these files, against (t, particle), and axis for a vector."""
    files = [Path(name) for name in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    frames = readable_headers(files, _read_frame)
    return {
        species: _join([frame for frame in frames if species in frame.shapes], species)
        for species in dict.fromkeys(name for frame in frames for name in frame.shapes)
    }
