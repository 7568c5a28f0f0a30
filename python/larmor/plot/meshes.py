"""Where the cells of a plane lie in a picture."""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from matplotlib.projections.geo import MollweideAxes

from larmor.lazy import Array
from larmor.outputs.records import SYSTEM
from larmor.plot.style import axis_symbol


@dataclass(frozen=True)
class Mesh:
    """The corners of the cells. A round one is drawn to scale, and has a caption for axes."""

    across: Array
    up: Array
    caption: str = ""


def edges(centres: Array) -> Array:
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])


def _mollweide(theta: Array, phi: Array) -> tuple[Array, Array]:
    """With the grid's middle on the central meridian."""
    longitude = np.clip(phi - phi.mean(), -np.pi, np.pi)
    latitude = np.clip(np.pi / 2 - theta, -np.pi / 2, np.pi / 2)
    points = np.column_stack([longitude.ravel(), latitude.ravel()])
    projected = MollweideAxes.MollweideTransform(1).transform(points)
    return projected[:, 0].reshape(phi.shape), projected[:, 1].reshape(phi.shape)


def mesh_of(field: xr.DataArray) -> Mesh | None:
    """For a field against t and two axes. None if its cells are equal rectangles."""
    vertical, horizontal = (str(name) for name in field.dims[1:])
    plane, system = horizontal + vertical, field.attrs.get(SYSTEM)
    sides = [edges(field[axis].values) for axis in plane]
    first, second = np.meshgrid(*sides)
    (normal,) = set("xyz") - set(plane)
    place = axis_symbol(normal, system)
    caption = f"{place} = {float(field[normal]):.3g}" if normal in field.coords else f"over {place}"
    if (system, plane) == ("spherical", "xy"):
        return Mesh(first * np.sin(second), first * np.cos(second), caption)
    if (system, plane) == ("spherical", "yz"):
        return Mesh(*_mollweide(first, second), caption)
    if (system, plane) in (("spherical", "xz"), ("cylindrical", "xy")):
        return Mesh(first * np.cos(second), first * np.sin(second), caption)
    if all(np.ptp(np.diff(side)) <= 1e-6 * np.ptp(side) for side in sides):
        return None
    return Mesh(first, second)
