"""Spectra against the wavenumber, or on a shell against the degree."""

from typing import Any

import numpy as np
import xarray as xr

from larmor.outputs.run import Run
from larmor.plot.layout import Panel
from larmor.plot.style import BLUE, COLOURS, RED, set_log_x

EARLIER_SPECTRA = 8
ROUND_OFF = 1e-26  # of a spectrum's own peak; double precision leaves about 1e-32
FAINTEST_TAIL = 1e-12  # likewise; the few modes of the corner shells would flatten all the rest


def middle_spectra(run: Run) -> xr.Dataset:
    """Against t and k or l, without the mean, which a logarithmic axis has no place for."""
    spectra = run.spectra
    spectra = spectra.isel({"l" if "l" in spectra.dims else "k": slice(1, None)})
    return spectra.isel({axis: spectra.sizes[axis] // 2 for axis in "xyz" if axis in spectra.dims})


def names_to_draw(latest: xr.Dataset) -> dict[str, str]:
    """The power spectra that aren't zero, or else the cross spectra, each with its label."""
    names = [str(name) for name, one in latest.items() if np.any(np.isfinite(one) & (one != 0))]
    powers = [name for name in names if "cross spectrum" not in latest[name].attrs["description"]]
    return {name: name if powers else f"|{name}|" for name in (powers or names)[: len(COLOURS)]}


def draw_spectrum(axes: Any, spectrum: xr.DataArray, **style: Any) -> None:
    """Empty shells are left out, so the axes can span all that is drawn."""
    sizes = np.nan_to_num(np.abs(spectrum.values), posinf=0)
    shown = sizes > ROUND_OFF * sizes.max()
    if not shown.any():
        return
    shown[np.flatnonzero(sizes >= FAINTEST_TAIL * sizes.max())[-1] + 1 :] = False
    around = np.pad(shown, 1)
    alone = shown & ~around[:-2] & ~around[2:]
    if alone.any():
        style |= {"marker": "o", "markersize": 4, "markevery": alone.tolist()}
    (scale,) = spectrum.dims
    k = spectrum[scale].values
    axes.loglog(k, np.where(shown, sizes, np.nan), **style)
    axes.update_datalim([(k[0], sizes.max()), (k[-1], sizes.max())])
    axes.margins(x=0.02)
    set_log_x(axes, *axes.dataLim.intervalx)
    axes.set_xlabel(f"${scale}$")


def spectra_panels(run: Run) -> list[Panel]:
    """The latest spectra, and faintly some earlier ones of the magnetic field."""
    spectra = middle_spectra(run)
    latest = spectra.isel(t=-1).load()
    labels = names_to_draw(latest)
    if not labels:
        return []
    earlier = []
    if "magnetic" in labels:
        times = np.linspace(0, spectra.sizes["t"] - 1, EARLIER_SPECTRA + 2).astype(int)
        earlier = list(spectra["magnetic"].isel(t=np.unique(times)[1:-1]).load())

    def draw(axes: Any) -> None:
        usual = {"kinetic": BLUE, "magnetic": RED}
        others = (colour for colour in COLOURS if colour not in map(usual.get, labels))
        for name, label in labels.items():
            draw_spectrum(axes, latest[name], color=usual.get(name) or next(others), label=label)
        for i, spectrum in enumerate(earlier):
            label = "magnetic, earlier" if i == 0 else ""
            draw_spectrum(axes, spectrum, color=RED, alpha=0.3, linewidth=0.9, label=label)
        axes.set_title(f"Spectra at $t$ = {float(latest['t']):.4g}")
        axes.legend(loc="lower left")

    return [draw]
