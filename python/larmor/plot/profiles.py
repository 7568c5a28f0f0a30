"""Averages against position: those that the user defined or asks for."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from larmor.errors import OutputError
from larmor.outputs.records import SYSTEM
from larmor.outputs.run import Run
from larmor.plot.layout import Panel
from larmor.plot.sections import SectionView
from larmor.plot.style import BLUE, COLOURS, axis_symbol, symbol

EARLIER_PROFILES = 8
MOST_OF_MODEL = 4

# The shipped models' own averages, which other panels speak for.
USUAL = re.compile("rho|T|p|[uB][xyz]|potential|concentration|(alpha|eta)[12][12]")


def _chosen_names(run: Run, names: list[str], wanted: Sequence[str] | None) -> list[list[str]]:
    """A vector's components share a panel."""

    def components(name: str) -> list[str]:
        return [name] if name in names else [name + axis for axis in "xyz" if name + axis in names]

    if unknown := [name for name in wanted or () if not components(name)]:
        raise OutputError(f"the averages have no '{unknown[0]}', only {', '.join(names)}")
    if wanted:
        return [components(name) for name in dict.fromkeys(wanted)]
    is_own = any(re.match(r"output\.averages(\.|$)", key) for key in run.settings)
    stems = dict.fromkeys(
        name[:-1] if name[-1] in "xyz" and len(components(name[:-1])) == 3 else name
        for name in names
        if is_own or not USUAL.fullmatch(name)
    )
    return [components(stem) for stem in stems][: None if is_own else MOST_OF_MODEL]


def choose_profiles(run: Run, wanted: Sequence[str] | None) -> list[list[xr.DataArray]]:
    """For each panel, averages against t and the axes along which the grid has several cells."""
    found = []
    for group in run.averages.values():
        group = group.squeeze([axis for axis in "xyz" if group.sizes.get(axis) == 1])
        system = {key: text for key, text in group.attrs.items() if key == SYSTEM}
        for names in _chosen_names(run, [str(name) for name in group.data_vars], wanted):
            profiles = [group[name].assign_attrs(system) for name in names]
            if profiles[0].ndim == 3:
                found += [[profile] for profile in profiles]
            elif profiles[0].ndim == 2:
                found.append(profiles)
    return found


def label_profile(axes: Any, profile: xr.DataArray) -> None:
    axes.set_xlabel(axis_symbol(str(profile.dims[-1]), profile.attrs.get(SYSTEM)))
    axes.margins(x=0)


def _curves_panel(profiles: list[xr.DataArray]) -> Panel:
    """The latest, and of a scalar faintly some earlier ones."""
    last = profiles[0].sizes["t"] - 1
    times = np.unique(np.linspace(0, last, EARLIER_PROFILES + 1).astype(int))
    profiles = [one.isel(t=times if len(profiles) == 1 else [last]).load() for one in profiles]
    first, system = profiles[0], profiles[0].attrs.get(SYSTEM)

    def draw(axes: Any) -> None:
        places = first[first.dims[1]]
        for profile, colour in zip(profiles, COLOURS, strict=False):
            axes.plot(places, profile[-1], color=colour, label=symbol(str(profile.name), system))
        for i, values in enumerate(first.values[:-1]):
            label = "earlier" if i == 0 else ""
            axes.plot(places, values, color=BLUE, alpha=0.3, linewidth=0.9, label=label)
        name = symbol(str(first.name), system) if len(profiles) == 1 else str(first.name)[:-1]
        axes.set_title(f"Mean {name} at $t$ = {float(first['t'][-1]):.4g}")
        label_profile(axes, first)
        if len(axes.lines) > 1:
            axes.legend()

    return draw


def _map_panel(axes: Any, average: xr.DataArray) -> None:
    SectionView(axes, average)
    axes.set_title(f"Mean {axes.get_title('left')}", loc="left")


def profile_panels(run: Run, wanted: Sequence[str] | None) -> list[Panel]:
    return [
        _curves_panel(profiles)
        if profiles[0].ndim == 2
        else partial(_map_panel, average=profiles[0].isel(t=[-1]).load())
        for profiles in choose_profiles(run, wanted)
    ]
