"""Spectra, averages and the other analyses: files of consecutive records, joined along t."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from larmor.errors import OutputWarning
from larmor.lazy import Array, lazy_variable
from larmor.outputs.hdf5 import changed, read_cells, readable_headers, reading, stamp
from larmor.outputs.named_values import common_values, read_named_values

FileName = str | os.PathLike[str]

SYSTEM = "coordinate_system"  # an attribute of a curved grid's outputs
LARGEST_GROWING_BYTES = 8 << 20  # a run starts a new file at 4 MiB of values


@dataclass(frozen=True)
class _Layout:
    """Of one record of an array."""

    description: str
    sizes: tuple[tuple[str, int], ...]
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class _Segment:
    path: Path
    stamp: object
    copy: bytes | None
    t: Array
    step: Array
    coordinates: dict[str, list[float]]
    arrays: dict[str, _Layout]
    attributes: dict[str, str]


def _copy_if_growing(path: Path) -> bytes | None:
    """A run replaces its newest file with each record, so that one is kept as it is now."""
    try:
        return path.read_bytes() if path.stat().st_size <= LARGEST_GROWING_BYTES else None
    except OSError:
        return None


def _read_segment(newest: Sequence[Path], path: Path) -> _Segment:
    seen, copy = stamp(path), _copy_if_growing(path) if path in newest else None
    with reading(path, copy) as file:
        coordinates = {
            name: file[name][()].tolist() for name in file.attrs["coordinates"].decode().split()
        }
        arrays = {}
        for name in file.attrs["arrays"].decode().split():
            array = file[name]
            sizes = tuple(zip(array.attrs["dimensions"].decode().split(), array.shape, strict=True))
            arrays[name] = _Layout(array.attrs["description"].decode(), sizes[1:], array.dtype)
        t, step = file["t"][()], file["step"][()]
        attributes = {key: text.decode() for key, text in file.attrs.items() if key == SYSTEM}
        attributes |= read_named_values(file)
        return _Segment(path.absolute(), seen, copy, t, step, coordinates, arrays, attributes)


def _group_of(name: str) -> str:
    return name.rpartition("/")[0]


def _coordinates_in(segment: _Segment, group: str) -> dict[str, list[float]]:
    return {
        name.rpartition("/")[2]: values
        for name, values in segment.coordinates.items()
        if _group_of(name) == group
    }


def _fetch(
    segments: Sequence[_Segment], name: str, layout: _Layout, positions: Sequence[Array]
) -> Array:
    records, *within = positions
    parts, start = [], 0
    for segment in segments:
        rows = records[(records >= start) & (records < start + len(segment.t))] - start
        start += len(segment.t)
        if rows.size == 0:
            continue
        if segment.arrays.get(name) != layout:
            parts.append(np.full([len(rows), *map(len, within)], np.nan))
            continue
        with reading(segment.path, segment.copy) as file:
            if not segment.copy and stamp(segment.path) != segment.stamp:
                raise changed(segment.path)
            parts.append(read_cells(file[name], [rows, *within]))
    return np.concatenate(parts)


def _join(segments: Sequence[_Segment], group: str) -> xr.Dataset:
    """A resumed run may have changed what it records. The newest form of each array counts."""
    holders = [one for one in segments if group in map(_group_of, one.arrays)]
    coordinates = _coordinates_in(holders[-1], group)
    alike = [one for one in holders if _coordinates_in(one, group) == coordinates]
    if len(alike) < len(holders):
        warnings.warn(
            f"{len(holders) - len(alike)} files in {holders[0].path.parent} have other planes "
            "than the newest, and are left out; larmor.open_records opens them",
            OutputWarning,
            stacklevel=2,
        )
    t = np.concatenate([one.t for one in alike])
    step = np.concatenate([one.step for one in alike])
    layouts = {name: layout for one in alike for name, layout in one.arrays.items()}
    variables = {}
    for name, layout in layouts.items():
        if _group_of(name) != group:
            continue
        has_gaps = any(one.arrays.get(name) != layout for one in alike)
        variables[name.rpartition("/")[2]] = lazy_variable(
            {"t": len(t), **dict(layout.sizes)},
            np.promote_types(layout.dtype, np.float32) if has_gaps else layout.dtype,
            partial(_fetch, alike, name, layout),
            layout.description,
        )
    attributes = common_values([one.attributes for one in alike])
    joined = xr.Dataset(variables, {"t": t, "step": ("t", step), **coordinates}, attributes)
    for suffix in ("", "_against"):
        if f"edge{suffix}" in joined.dims:
            centres = _bin_centres(joined[f"edges{suffix}"].variable, f"bin{suffix}")
            joined.coords[f"centres{suffix}"] = centres
    return joined


def _bin_centres(edges: xr.Variable, dimension: str) -> xr.Variable:
    def fetch(positions: Sequence[Array]) -> Array:
        rows: Array = edges[positions[0]].values
        return np.take((rows[:, :-1] + rows[:, 1:]) / 2, positions[1], axis=1)

    return lazy_variable({"t": edges.shape[0], dimension: edges.shape[1] - 1}, float, fetch)


def open_records(paths: FileName | Iterable[FileName]) -> dict[str, xr.Dataset]:
    """A dataset for each group in these files, such as "xy". Spectra are in the group ""."""
    files = [Path(name) for name in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    segments = readable_headers(files, partial(_read_segment, files[-1:]))
    groups = dict.fromkeys(_group_of(name) for one in segments for name in one.arrays)
    return {group: _join(segments, group) for group in groups}
