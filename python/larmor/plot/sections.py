"""Pictures of fields on a plane, or along a line."""

import warnings
from collections.abc import Sequence
from functools import reduce
from itertools import islice
from operator import add
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.colors import Normalize

from larmor.errors import MissingOutput, OutputError, OutputWarning
from larmor.lazy import Array
from larmor.magnetic import current_density, magnetic_field
from larmor.outputs.records import SYSTEM
from larmor.outputs.run import Run
from larmor.outputs.states import open_states
from larmor.plot.meshes import Mesh, mesh_of
from larmor.plot.style import BLUE, add_colour_bar, axis_symbol, colour_scale, symbol

MOST_FIELDS = 4


def _choose_names(source: xr.Dataset, wanted: Sequence[str] | None) -> list[str]:
    names = [str(name) for name in source.data_vars]
    if wanted:
        if unknown := [name for name in wanted if name not in names]:
            raise OutputError(f"there is no field '{unknown[0]}', only {', '.join(names)}")
        return list(dict.fromkeys(wanted))
    usual = [name for name in ("rho", "lnrho", "T", "p", "uz", "Bx", "By", "Bz") if name in names]
    ignored = {"ax", "ay", "az", "jx", "jy", "jz"}
    vectors = [name for name in names if name[:-1] in ("u", "B")]
    ignored |= {"floored", *(name for name in names if name.endswith("_upper"))}
    ignored |= {name for name in names if name.startswith("time_mean_")}
    own = [name for name in names if name not in {*usual, *vectors, *ignored}]
    density = [name for name in usual if name == "rho"]
    ranked = dict.fromkeys([*density, *own, *usual, *vectors] or names)
    varying = (name for name in ranked if _varies(source[name].isel(t=-1).values))
    return list(islice(varying, MOST_FIELDS)) or list(ranked)[:1]


def _varies(values: Array) -> bool:
    finite = values[np.isfinite(values)]
    return bool(finite.size and np.ptp(finite) > 0)


def _best_plane(planes: dict[str, xr.Dataset]) -> str:
    """The one with the most axes of over one cell. In a box, one that has the vertical."""
    ranked = [plane for plane in ("xz", "xy", "yz") if plane in planes]
    return max(ranked, key=lambda plane: sum(planes[plane].sizes[axis] > 1 for axis in plane))


def _with_magnetic_field(states: xr.Dataset) -> xr.Dataset:
    try:
        derived = {**magnetic_field(states), **current_density(states)}
    except OutputError:
        return states
    return states.assign(
        {name: new.variable for name, new in derived.items() if name not in states}
    )


def _planes_of(run: Run, output: str) -> dict[str, xr.Dataset]:
    if output == "slices":
        return run.slices
    states = run.snapshots if output == "snapshots" else open_states([run.folder / "checkpoint.h5"])
    return dict.fromkeys(("xy", "xz", "yz"), _with_magnetic_field(states))


def choose_sections(
    run: Run, fields: Sequence[str] | None, plane: str | None, moving: bool = False
) -> xr.Dataset:
    """The middle plane of the first output that has what is asked for, against t."""
    outputs = ("slices", "snapshots") if moving else ("slices", "checkpoint", "snapshots")
    failures = []
    for output in (name for name in outputs if name in run.outputs):
        try:
            planes = _planes_of(run, output)
            chosen = plane or _best_plane(planes)
            (normal,) = set("xyz") - set(chosen)
            section = planes[chosen].isel({normal: planes[chosen].sizes[normal] // 2})
            names = _choose_names(section, fields)
        except OutputError as error:
            failures.append(OutputError(f"{output}: {error}"))
            continue
        if not (fields or plane):
            for failure in failures:
                warnings.warn(str(failure), OutputWarning, stacklevel=2)
        flat = [axis for axis in chosen if section.sizes[axis] == 1][:1]
        system = {key: text for key, text in section.attrs.items() if key == SYSTEM}
        return xr.Dataset({name: section[name].assign_attrs(system) for name in names}).squeeze(
            flat
        )
    if failures:
        raise failures[0]
    raise MissingOutput(f"{run.folder} has no slices; a run writes them with output.slices_every")


def shell_sections(run: Run) -> list[xr.DataArray]:
    """A spherical run's equator, a meridian and a sphere, each with what it shows best."""
    favourites = {"xz": ("T", "ux"), "xy": ("Bz", "uz"), "yz": ("Bx", "ux")}
    found = []
    for plane, names in favourites.items():
        for wanted in (*([name] for name in names), None):
            try:
                field = next(iter(choose_sections(run, wanted, plane).data_vars.values()))
            except OutputError:
                continue
            if field.ndim == 3 and _varies(field.isel(t=-1).values):
                found.append(field)
                break
    return found


def column_density(run: Run, plane: str | None) -> list[xr.DataArray]:
    """Of a self-gravitating gas in a box, whose cores would mostly lie outside any one slice."""
    state = run.latest_state()
    is_box = min(state.attrs["cells"]) > 1 and SYSTEM not in state.attrs
    if not (is_box and "lnrho" in state and "four_pi_G" in run.parameters):
        return []
    (normal,) = set("xyz") - set(plane or "xz")
    logs = (state["lnrho"].isel(z=[k]) for k in range(state.sizes["z"]))
    layers = (layer.copy(data=np.exp(layer.values)) for layer in logs)
    if normal == "z":
        total = reduce(add, (layer.sum("z") for layer in layers))
    else:
        total = xr.concat([layer.sum(normal) for layer in layers], "z")
    width = state.attrs["size"]["xyz".index(normal)] / state.sizes[normal]
    column = (total * width).assign_coords({normal: float(state[normal].mean())})
    return [column.rename("column density").expand_dims("t")]


def faces(centres: Array) -> tuple[float, float]:
    half = (centres[-1] - centres[0]) / (len(centres) - 1) / 2
    return centres[0] - half, centres[-1] + half


class SectionView:
    """One field on a pair of axes, whose time can be changed."""

    def __init__(self, axes: Any, field: xr.DataArray) -> None:
        self._axes, self._field = axes, field
        *vertical, horizontal = (str(name) for name in field.dims[1:])
        self._system = field.attrs.get(SYSTEM)
        self._mesh = mesh_of(field) if vertical else None
        axes.set_xlabel(axis_symbol(horizontal, self._system))
        if vertical:
            axes.set_ylabel(axis_symbol(vertical[0], self._system))
        if self._mesh:
            self._draw_mesh(self._mesh)
        elif vertical:
            extent = (*faces(field[horizontal].values), *faces(field[vertical[0]].values))
            ratio = (extent[3] - extent[2]) / (extent[1] - extent[0])
            self._artist = axes.imshow(
                np.zeros(field.shape[1:]), origin="lower", extent=extent, aspect="auto"
            )
            axes.set_box_aspect(np.clip(ratio, 0.25, 2))
            add_colour_bar(axes, self._artist)
        else:
            centres = field[horizontal].values
            (self._artist,) = axes.plot(centres, np.zeros(len(centres)), color=BLUE)
        self.show(-1)

    def _draw_mesh(self, mesh: Mesh) -> None:
        axes, blank = self._axes, np.zeros(self._field.shape[1:])
        self._artist = axes.pcolormesh(mesh.across, mesh.up, blank, rasterized=True)
        if mesh.caption:
            axes.set(aspect="equal", xticks=[], yticks=[], xlabel=mesh.caption, ylabel="")
            axes.spines[:].set_visible(False)
        else:
            axes.set_box_aspect(np.clip(np.ptp(mesh.up) / np.ptp(mesh.across), 0.25, 2))
        add_colour_bar(axes, self._artist)

    def show(self, index: int) -> None:
        """The scale follows each frame, since a field may grow by many orders."""
        frame = self._field.isel(t=index)
        values = frame.values
        if self._mesh:
            colours, low, high = colour_scale(values)
            self._artist.set(array=values, cmap=colours, norm=Normalize(low, high))
        elif values.ndim == 2:
            colours, low, high = colour_scale(values)
            self._artist.set(data=values, cmap=colours, norm=Normalize(low, high))
            self._artist.set_interpolation(
                "nearest" if np.all(values == values.round()) else "bilinear"
            )
        else:
            self._artist.set_ydata(values)
            self._axes.relim()
            self._axes.autoscale_view()
        name = symbol(str(frame.name), self._system)
        self._axes.set_title(f"{name} at $t$ = {float(frame['t']):.4g}")
