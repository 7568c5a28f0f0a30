"""The look that the page and the movie share."""

import re
from typing import Any

import matplotlib
import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from larmor.lazy import Array

BLUE, RED, GREY = "#1f5fa8", "#c8372d", "#444444"
COLOURS = (BLUE, RED, "#2a8a57", "#d98e04", "#7b4ea3", "#5a9fb5")
MOST_TIME_TICKS = 5

SETTINGS = {
    "font.size": 13,
    "axes.titlesize": 14,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-3, 4),
    "axes.formatter.use_mathtext": True,
    "legend.edgecolor": "none",
    "legend.fontsize": 12,
    "legend.handlelength": 1.5,
    "lines.linewidth": 1.8,
    "savefig.dpi": 100,
}

SYMBOLS = {name: f"\\{name}" for name in ("rho", "nu", "eta", "kappa", "chi")}
SYMBOLS |= {"lnrho": r"\ln\rho", "rhomax": r"\rho_\mathrm{max}"}
SYMBOLS |= {"ekin": r"E_\mathrm{K}", "emag": r"E_\mathrm{M}"}
CURVED_AXES = {
    "cylindrical": {"x": "r", "y": r"\phi"},
    "spherical": {"x": "r", "y": r"\theta", "z": r"\phi"},
}


def _axis_letter(axis: str, system: str | None) -> str:
    return CURVED_AXES.get(system or "", {}).get(axis, axis)


def axis_symbol(axis: str, system: str | None) -> str:
    return f"${_axis_letter(axis, system)}$"


def symbol(name: str, system: str | None = None) -> str:
    """A name as it is printed in a paper, if it is a usual one."""
    if name in SYMBOLS:
        return f"${SYMBOLS[name]}$"
    if parts := re.fullmatch("([uBj])([xyz])", name):
        return f"${parts[1]}_{_axis_letter(parts[2], system)}$"
    if parts := re.fullmatch("([ubj])(rms|max)", name):
        return rf"${parts[1].replace('b', 'B')}_\mathrm{{{parts[2]}}}$"
    return name


def literal(text: str) -> str:
    """A user's text, which matplotlib must not take for mathematics."""
    return text.replace("$", r"\$")


def run_colours(count: int) -> list[Any]:
    """Distinct ones for a few runs, and a sequence for many."""
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    return list(matplotlib.colormaps["turbo"](np.linspace(0.05, 0.95, count)))


def colour_scale(values: Array) -> tuple[str, float, float]:
    """The map and its limits: white at zero for values of both signs."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    largest = max(-low, high)
    if min(-low, high) > 0.01 * largest:
        return "RdBu_r", -largest, largest
    margin = 0.0 if low < high else 0.1 * largest or 1
    return "viridis", low - margin, high + margin


def set_log_x(axes: Any, low: float, high: float) -> None:
    """Over a short range, matplotlib's own labels would run into one another."""
    axes.set_xscale("log")
    if high < 300 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high > 12 * low else (1, 2, 5)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())


def add_colour_bar(axes: Any, picture: Any) -> None:
    bar = axes.figure.colorbar(picture, cax=axes.inset_axes([1.03, 0, 0.04, 1]))
    bar.outline.set_visible(False)
    bar.ax.tick_params(labelsize=11)
    bar.ax.yaxis.set_offset_position("left")
