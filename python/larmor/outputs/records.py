"""Spectra, averages, slices and histograms: files of consecutive records, joined along t."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from larmor.errors import OutputWarning
from larmor.lazy import Array, lazy_variable
from larmor.outputs.hdf5 import changed, read_cells, readable_headers, reading, stamp

FileName = str | os.PathLike[str]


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
    inputs: list[bytes]
    t: Array
    step: Array
    coordinates: dict[str, list[float]]
    arrays: dict[str, _Layout]


def _inputs_of(folder: Path) -> list[bytes]:
    """The stored case and model of the run that has this folder of records."""
    run = folder.absolute().parent
    files = [*run.glob("case*.toml"), *run.glob("model_source/**/*.ac")]
    return [file.read_bytes() for file in sorted(files)]


def _has_only_grown(segment: _Segment, t: Array) -> bool:
    """A resume may also have taken records back, and another run may have the same times."""
    same_times = np.array_equal(t, segment.t[: len(t)])
    return same_times and _inputs_of(segment.path.parent) == segment.inputs


def _read_segment(inputs_of: Callable[[Path], list[bytes]], path: Path) -> _Segment:
    seen, inputs = stamp(path), inputs_of(path.parent)
    with reading(path) as file:
        coordinates = {
            name: file[name][()].tolist() for name in file.attrs["coordinates"].decode().split()
        }
        arrays = {}
        for name in file.attrs["arrays"].decode().split():
            array = file[name]
            sizes = tuple(zip(array.attrs["dimensions"].decode().split(), array.shape, strict=True))
            arrays[name] = _Layout(array.attrs["description"].decode(), sizes[1:], array.dtype)
        t, step = file["t"][()], file["step"][()]
        return _Segment(path.absolute(), seen, inputs, t, step, coordinates, arrays)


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
        with reading(segment.path) as file:
            t = file["t"][: rows[-1] + 1]
            is_same = stamp(segment.path) == segment.stamp or _has_only_grown(segment, t)
            if len(t) <= rows[-1] or not is_same:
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
    return xr.Dataset(variables, {"t": t, "step": ("t", step), **coordinates})


def open_records(paths: FileName | Iterable[FileName]) -> dict[str, xr.Dataset]:
    """A dataset for each group in these files, such as "xy". Spectra are in the group ""."""
    names = [paths] if isinstance(paths, str | os.PathLike) else paths
    segments = readable_headers(map(Path, names), partial(_read_segment, cache(_inputs_of)))
    groups = dict.fromkeys(_group_of(name) for one in segments for name in one.arrays)
    return {group: _join(segments, group) for group in groups}
