"""Particles: where they are in a slab, and the paths of a few."""

from typing import Any

import numpy as np
import xarray as xr

from larmor.lazy import Array
from larmor.outputs.records import SYSTEM
from larmor.outputs.run import Run
from larmor.plot.layout import Panel
from larmor.plot.style import COLOURS, axis_symbol

AXES = "xyz"
MOST_POINTS = 20_000
THINNEST_SLAB = 0.1  # of the box; any thicker, and sheets and voids hide one another
FEWEST_POINTS = 1500
READ_AT_ONCE = 1 << 20
MOST_PATHS = 6
MOST_PATH_TIMES = 200


def _plane_of(particles: xr.Dataset, wanted: str | None) -> list[int]:
    """The horizontal axis, the vertical and the normal, chosen as for the slices."""
    cells = dict(zip(AXES, particles.attrs["cells"], strict=True))
    plane = wanted or max(("xz", "xy", "yz"), key=lambda two: sum(cells[axis] > 1 for axis in two))
    return [AXES.index(axis) for axis in (*plane, *(set(AXES) - set(plane)))]


def _frame(axes: Any, particles: xr.Dataset, plane: list[int], title: str) -> None:
    low, size = particles.attrs["origin"], particles.attrs["size"]
    across, up, _ = plane
    system = particles.attrs.get(SYSTEM)
    axes.set(xlim=low[across] + [0, size[across]], ylim=low[up] + [0, size[up]], title=title)
    axes.set(xlabel=axis_symbol(AXES[across], system), ylabel=axis_symbol(AXES[up], system))
    axes.set_box_aspect(np.clip(size[up] / size[across], 0.25, 2))
    axes.spines[:].set_visible(True)


def _in_slab(particles: xr.Dataset, normal: int, share: float) -> Array:
    size, count = particles.attrs["size"][normal], particles.sizes["particle"]
    middle = particles.attrs["origin"][normal] + size / 2
    stride = max(1, round(share * count / MOST_POINTS))
    parts = []
    for first in range(0, count, READ_AT_ONCE):
        part = particles["position"].isel(particle=slice(first, first + READ_AT_ONCE)).values
        parts.append(part[(np.abs(part[:, normal] - middle) <= share * size / 2) | (share == 1)])
        parts[-1] = parts[-1][::stride].copy()
    return np.concatenate(parts)


def _slab_panel(species: str, particles: xr.Dataset, wanted: str | None) -> Panel:
    across, up, normal = plane = _plane_of(particles, wanted)
    is_flat = particles.attrs["cells"][normal] == 1
    share = min(max(THINNEST_SLAB, FEWEST_POINTS / particles.sizes["particle"], is_flat), 1)
    points = _in_slab(particles, normal, share)
    if len(points) < share * particles.sizes["particle"] / 10 and len(points) < FEWEST_POINTS:
        share, points = 1, _in_slab(particles, normal, 1)  # they have gathered elsewhere

    def draw(axes: Any) -> None:
        area = np.clip(6000 / max(len(points), 1), 0.5, 20)
        axes.scatter(points[:, across], points[:, up], area, "black", linewidths=0, rasterized=True)
        _frame(axes, particles, plane, f"{species} at $t$ = {float(particles['t']):.4g}")
        if share < 1:
            name = axis_symbol(AXES[normal], particles.attrs.get(SYSTEM))
            axes.set_xlabel(f"{axes.get_xlabel()}   (the middle {share:.0%} in {name})")

    return draw


def particle_panels(run: Run, plane: str | None) -> list[Panel]:
    """Before the first checkpoint or snapshot, the trajectories have the only positions."""
    if {"checkpoint", "snapshots"} & set(run.outputs):
        latest = dict(run.particles)
    else:
        latest = {species: one.isel(t=-1) for species, one in run.trajectories.items()}
    return [_slab_panel(species, particles, plane) for species, particles in latest.items()]


def path_panels(run: Run, wanted: str | None) -> list[Panel]:
    """The recent paths of a few particles of the first species."""
    species, particles = next(iter(run.trajectories.items()))
    recent = particles.isel(t=slice(-MOST_PATH_TIMES, None), particle=slice(MOST_PATHS))
    if recent.sizes["t"] < 2:
        return []
    positions, plane = recent["position"].values, _plane_of(particles, wanted)
    # A line is broken where its particle leaves through a periodic face.
    wraps = np.abs(np.diff(positions, axis=0)) > particles.attrs["size"] / 2
    wraps = wraps[..., plane[:2]].any(axis=-1)

    def draw(axes: Any) -> None:
        for i in range(positions.shape[1]):
            path = np.insert(positions[:, i], np.flatnonzero(wraps[:, i]) + 1, np.nan, axis=0)
            style = {"color": COLOURS[i], "linewidth": 1.2, "markersize": 5, "markevery": [-1]}
            axes.plot(path[:, plane[0]], path[:, plane[1]], "o-", **style)
        _frame(
            axes, particles, plane, f"Paths of {species} since $t$ = {float(recent['t'][0]):.4g}"
        )

    return [draw]
