"""The mean field and the statistics. Each function reads its data, and gives what draws it."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.colors import LogNorm

from larmor.errors import OutputError
from larmor.lazy import Array
from larmor.outputs.records import SYSTEM
from larmor.outputs.run import Run
from larmor.plot.layout import Panel
from larmor.plot.spectra import draw_spectrum
from larmor.plot.style import (
    GREY,
    MOST_TIME_TICKS,
    add_colour_bar,
    axis_symbol,
    colour_scale,
    run_colours,
    symbol,
)

MOST_TIMES = 1000  # of a space-time picture, which has fewer pixels


def _strongest_average(run: Run) -> xr.DataArray | None:
    """The largest component of the mean B along any axis, or else the most uneven profile."""
    profiles = [
        profile
        for axis, group in run.averages.items()
        for profile in group.data_vars.values()
        if len(axis) == 1 and group.sizes[axis] > 1 and group.sizes["t"] > 1
    ]
    magnetic = [profile for profile in profiles if profile.name in ("Bx", "By", "Bz")]
    for candidates in (magnetic, profiles):
        contrasts = np.nan_to_num([np.std(one.isel(t=-1).values) for one in candidates])
        if np.any(contrasts > 0):
            return candidates[int(np.argmax(contrasts))]
    return None


def _butterfly(run: Run) -> xr.DataArray | None:
    """A shell's mean toroidal field against latitude, at the radius where it is strongest."""
    means = run.averages.get("xy")
    if means is None or means.attrs.get(SYSTEM) != "spherical" or "Bz" not in means:
        return None
    strengths = np.abs(means["Bz"].isel(t=-1).values).max(axis=0)
    if min(means.sizes["t"], means.sizes["y"]) < 2 or not np.any(strengths > 0):
        return None
    wings = means["Bz"].isel(x=int(np.argmax(strengths)))
    return wings.assign_coords(y=90 - np.degrees(wings["y"]))


def averages_panels(run: Run) -> list[Panel]:
    """A mean field is drawn over brms, or only the end of its growth would show."""
    butterfly = _butterfly(run)
    profile = _strongest_average(run) if butterfly is None else butterfly
    if profile is None:
        return []
    profile = profile.isel(t=slice(None, None, profile.sizes["t"] // MOST_TIMES + 1))
    name, axis = str(profile.name), str(profile.dims[1])
    system = next(iter(run.averages.values())).attrs.get(SYSTEM)
    t, values, title = profile["t"].values, profile.values, f"Mean {symbol(name, system)}"
    label = axis_symbol(axis, system)
    if butterfly is not None:
        label = f"latitude at $r$ = {float(butterfly['x']):.3g}"
    if name in ("Bx", "By", "Bz") and (brms := _brms_at(run, t)) is not None:
        values, title = values / brms[:, None], f"{title} over {symbol('brms')}"

    def draw(axes: Any) -> None:
        colours, low, high = colour_scale(values)
        picture = axes.pcolormesh(
            t, profile[axis], values.T, cmap=colours, vmin=low, vmax=high, rasterized=True
        )
        add_colour_bar(axes, picture)
        axes.locator_params(axis="x", nbins=MOST_TIME_TICKS)
        axes.set(xlabel="$t$", ylabel=label, title=title, xlim=(t[0], t[-1]))

    return [draw]


def _brms_at(run: Run, t: Array) -> Array | None:
    try:
        series = run.series
    except OutputError:
        return None
    if "brms" not in series:
        return None
    brms = np.interp(t, series["t"], series["brms"])
    return np.where(brms > 0, brms, np.nan)


def histogram_panels(run: Run) -> list[Panel]:
    name, histogram = next(iter(run.histograms.items()))
    latest = histogram.isel(t=-1).load()
    if not np.any(latest["counts"] > 0):
        return []

    def draw(axes: Any) -> None:
        axes.stairs(latest["counts"].values, latest["edges"].values, color=GREY, linewidth=1.5)
        axes.set(xlabel=symbol(name), ylabel="cells", yscale="log", title=f"Histogram {when}")

    def draw_joint(axes: Any) -> None:
        counts = latest["counts"].where(latest["counts"] > 0).values
        edges = latest["edges"].values, latest["edges_against"].values
        scale = LogNorm(1, max(np.nanmax(counts), 10))
        add_colour_bar(axes, axes.pcolormesh(*edges, counts, norm=scale, rasterized=True))
        across, _, up = latest["edges"].attrs["description"].partition(" against ")
        axes.set(xlabel=symbol(across), ylabel=symbol(up), title=f"Joint histogram {when}")

    when = f"at $t$ = {float(latest['t']):.4g}"
    return [draw_joint if "edges_against" in latest else draw]


def structure_panels(run: Run) -> list[Panel]:
    """Each order of the first structure function."""
    axis, functions = next(iter(run.structure.items()))
    latest = next(iter(functions.data_vars.values())).isel(t=-1).load()
    if not np.any(latest > 0):
        return []

    def draw(axes: Any) -> None:
        for one, colour in zip(latest, run_colours(len(latest)), strict=True):
            draw_spectrum(axes, one, color=colour, label=f"{float(one['order']):g}")
        title = f"Structure of {symbol(str(latest.name))} at $t$ = {float(latest['t']):.4g}"
        axes.set(xlabel=f"separation along ${axis}$", title=title)
        axes.legend(title="order", ncol=2, fontsize=10, title_fontsize=10)

    return [draw]
