"""A scan's figure: the growth rates above, and the time averages below."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from larmor.numerals import with_error
from larmor.plot.layout import Panel, in_rows, lay_out, save, styled
from larmor.plot.series import draw_fit, set_time_scale, set_value_scale
from larmor.plot.style import GREY, RED, literal, run_colours, set_log_x, symbol
from larmor.settings import short_names

from .curves import Curve, Curves, between, crossings_of, points_of
from .results import Results

WIDE = 8  # the ratio of the ends, from which an axis is logarithmic
MOST_IN_LEGEND = 12


def _coloured(curves: Curves) -> list[tuple[Curve, Any]]:
    """A lone curve is grey, since the colours stand for the members."""
    colours = run_colours(len(curves.all)) if len(curves.all) != 1 else [GREY]
    return list(zip(curves.all, colours, strict=True))


def _set_x_scale(axes: Any, values: list[float]) -> None:
    if values and min(values) > 0 and max(values) >= WIDE * min(values):
        set_log_x(axes, min(values), max(values))
    else:
        axes.locator_params(axis="x", nbins=4)


def _label_values(axes: Any, results: Results, curves: Curves) -> None:
    axes.set_xlabel(symbol(short_names(results.scan.keys)[curves.key]))
    if curves.names is None:
        _set_x_scale(axes, [place for curve in curves.all for place in curve.places])
    else:
        names = [literal(name) for name in curves.names]
        axes.set_xticks(range(len(names)), names, rotation=20, ha="right")
        axes.set_xlim(-0.5, len(names) - 0.5)


def _histories(axes: Any, results: Results, name: str, colours: dict[str, Any]) -> None:
    members = [(one, one.series) for one in results.members if one.series is not None]
    members = [(one, series) for one, series in members if name in series]
    for result, series in members:
        axes.plot(series["t"], series[name], color=colours[results.scan.label(result.member)])
        if result.growth:
            draw_fit(axes, result.growth)
    set_value_scale(axes, [series[name].values for _, series in members], bool(results.fitted))
    set_time_scale(axes, log=False)
    axes.set_title(symbol(name))


def _rates(axes: Any, results: Results, curves: Curves, against_rm: bool) -> None:
    across = "rm" if against_rm else "value"
    name = "Rm" if against_rm else symbol(short_names(results.scan.keys)[curves.key])
    axes.axhline(0, color=GREY, linewidth=0.8)
    drawn = []
    for curve, colour in _coloured(curves):
        points = points_of(curve)
        fits = [result.growth for result in curve.members if result.growth]
        for point, fit in zip(points, fits, strict=True):
            if (x := getattr(point, across)) is not None:
                drawn.append(x)
                fill = colour if fit.is_steady else "white"
                axes.errorbar(x, fit.rate, fit.error, fmt="o", color=colour, mfc=fill, capsize=3)
        if curves.names is not None:
            axes.plot([], [], "o", color=colour, label=literal(curve.label))
            continue
        path = [between(*pair, share) for pair in pairwise(points) for share in np.linspace(0, 1)]
        places = np.array([getattr(point, across) for point in path], float)
        rates = [point.rate for point in path]
        axes.plot(places, rates, color=colour, linewidth=1.2, label=literal(curve.label), zorder=1)
        for crossing in crossings_of(curve):
            if (x := getattr(crossing.point, across)) is not None:
                error = crossing.rm_error if against_rm else crossing.value_error
                label = f"zero at {name} = {with_error(x, error)}"
                mark = RED if len(curves.all) == 1 else colour
                axes.plot(x, 0, "D", color=mark, markeredgecolor="black", markersize=8, label=label)
    if against_rm:
        axes.set_xlabel("Rm during the fit")
        _set_x_scale(axes, drawn)
    else:
        _label_values(axes, results, curves)
    axes.set_title(f"Growth rate of {symbol(results.fitted or '')}")
    _legend(axes)


def _averages(axes: Any, results: Results, curves: Curves, name: str) -> None:
    rows = []
    for curve, colour in _coloured(curves):
        pairs = zip(curve.places, curve.members, strict=True)
        points = [(place, *one.averages[name]) for place, one in pairs if name in one.averages]
        places, means, errors = np.reshape(points, (-1, 3)).T
        style = "o-" if curves.names is None else "o"
        label = literal(curve.label)
        axes.errorbar(places, means, errors, fmt=style, color=colour, capsize=3, label=label)
        rows.append(means)
    set_value_scale(axes, rows)
    _label_values(axes, results, curves)
    axes.set_title(f"Time average of {symbol(name)}")
    _legend(axes)


def _legend(axes: Any) -> None:
    if 0 < len(axes.get_legend_handles_labels()[0]) <= MOST_IN_LEGEND:
        axes.legend(fontsize=10)


def draw_figure(results: Results, curves: Curves, title: str) -> Any:
    labels = [results.scan.label(one.member) for one in results.members if one.series is not None]
    colours = dict(zip(labels, run_colours(len(labels)), strict=True))
    above: list[Panel] = []
    if results.shown:
        name = results.fitted or results.shown[0]
        above.append(partial(_histories, results=results, name=name, colours=colours))
    if results.fitted and curves.all:
        above.append(partial(_rates, results=results, curves=curves, against_rm=False))
        if any(result.kinematic_rm is not None for result in results.members):
            above.append(partial(_rates, results=results, curves=curves, against_rm=True))
    below: list[Panel] = [
        partial(_averages, results=results, curves=curves, name=name)
        for name in results.shown
        if any(name in one.averages for curve in curves.all for one in curve.members)
    ]
    if not above:
        above = [lambda axes: axes.set(title="No run has a result", xticks=[], yticks=[])]
    rows = in_rows(above + below) if len(above + below) <= 4 else [above, *in_rows(below)]
    return lay_out(rows, literal(title), colours)


def write_figure(results: Results, curves: Curves, path: Path) -> None:
    with styled():
        save(draw_figure(results, curves, path.parent.resolve().name), path)
