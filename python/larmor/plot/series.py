"""Columns of the series against time, with a growth rate or a power law."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from larmor.errors import OutputError
from larmor.growth import Growth, fit_growth, growth_rate
from larmor.lazy import Array
from larmor.numerals import with_error
from larmor.outputs.run import Run
from larmor.outputs.series import changing_columns
from larmor.plot.choices import Choices
from larmor.plot.layout import Panel
from larmor.plot.style import BLUE, MOST_TIME_TICKS, RED, set_log_x, symbol
from larmor.power_laws import PowerLaw, decay_exponent, fit_power_law

Fit = Growth | PowerLaw

MOST_COLUMNS = 3
FEWEST_FITTED = 5
USUAL_COLUMNS = ["urms", "brms"]
ENERGIES = ["ekin", "emag"]  # whose decay exponents papers quote
MAGNETIC = ("brms", "emag")
# What some shipped models are run for, by a column that only that model has.
HEADLINES = {"Nu": "Nu", "egrav": "rhomax", "concentration_rms": "concentration_rms"}


def _positive(series: xr.Dataset, names: Sequence[str]) -> list[str]:
    return [name for name in names if name in series and np.any(series[name] > 0)]


def _can_fit(values: xr.DataArray) -> bool:
    return np.count_nonzero(values.values[values["t"].values > 0] > 0) >= FEWEST_FITTED


def _decays_as_power(series: xr.Dataset, name: str) -> bool:
    """The second half of a power law can pass for an exponential, so both fit the same times."""
    values = series[name]
    if not _can_fit(values):
        return False
    law = fit_power_law(values, None, None)
    lasts = law.end / law.start > series["t"].values[-1] / law.end
    rival = fit_growth(values, law.start, law.end)
    return bool(law.is_clear and law.exponent > 0 and lasts and 3 * law.scatter < rival.scatter)


def has_log_time(run: Run, series: xr.Dataset, choices: Choices) -> bool:
    if choices.time == "log" and np.count_nonzero(series["t"].values > 0) < 2:
        raise OutputError(f"logarithmic time needs rows after t = 0, and {run.folder} has too few")
    if choices.time:
        return choices.time == "log"
    settings = run.settings
    if "output.series_every.per_decade" in settings:
        return np.count_nonzero(series["t"].values > 0) >= 2
    # A dynamo's seed decays as a power too, before it grows.
    if choices.fit or any(key.startswith("forcing.") for key in settings):
        return False
    leading = _positive(series, ENERGIES) or _positive(series, USUAL_COLUMNS)
    name = next(iter(choices.series or leading[::-1] or changing_columns(series)), "")
    return name in series and _decays_as_power(series, name)


def column_groups(series: xr.Dataset, wanted: Sequence[str] | None, log: bool) -> list[list[str]]:
    """The columns of each panel."""
    names = [str(name) for name in series.data_vars]
    if unknown := [name for name in wanted or () if name not in names]:
        raise OutputError(f"the series has no '{unknown[0]}', only {', '.join(names)}")
    if wanted:
        return [[name] for name in wanted]
    changing = changing_columns(series)
    if usual := (log and _positive(series, ENERGIES)) or _positive(series, USUAL_COLUMNS):
        headlines = [name for sign, name in HEADLINES.items() if sign in names and name in changing]
        return [usual, *([name] for name in headlines)]
    return [[name] for name in changing or names[-1:]][:MOST_COLUMNS]


def fits_of(
    series: xr.Dataset, names: list[str], window: Sequence[float] | None, log: bool
) -> dict[str, Fit]:
    """Over the times given, or else those that the eye would believe."""
    fits: dict[str, Fit] = {}
    leading = next((name for name in MAGNETIC if name in names), names[0])
    if window and not log:
        leading = "brms" if "brms" in names else names[0]
        return {leading: growth_rate(series[leading], *window)}
    for name in names:
        values = series[name]
        if window:
            if name == leading or _can_fit(values.sel(t=slice(*window))):
                fits[name] = decay_exponent(values, *window)
        elif not _can_fit(values):
            continue
        elif log and (law := fit_power_law(values, None, None)).is_clear:
            fits[name] = law
        elif name == leading and (log or name in USUAL_COLUMNS):
            growth = fit_growth(values, None, None)
            # Forcing stirs a flow up within a few rows, which is no instability.
            is_rate = name != "urms" or growth.rate * (growth.end - growth.start) > 1
            fits |= {name: growth} if growth.is_clear and is_rate else {}
    return fits


def finding(name: str, fit: Fit) -> str:
    when = f"from t = {fit.start:.4g} to {fit.end:.4g}"
    if isinstance(fit, Growth):
        return f"{name} has the growth rate {with_error(fit.rate, fit.error)}, {when}"
    if fit.exponent < 0:
        return f"{name} grows as t^q with q = {with_error(-fit.exponent, fit.error)}, {when}"
    exponent = with_error(fit.exponent, fit.error)
    return f"{name} decays as t^-p with the exponent p = {exponent}, {when}"


def _caption(fit: Fit) -> str:
    if isinstance(fit, Growth):
        return f"{'growth' if fit.rate > 0 else 'decay'} rate {abs(fit.rate):.3g}"
    return rf"$\propto t^{{{-fit.exponent:.2f} \pm {fit.error:.2f}}}$"


def draw_fit(axes: Any, fit: Fit, label: str = "", style: str = "--") -> None:
    """An exponential is a curve in logarithmic time."""
    t = np.linspace(fit.start, fit.end, 100)
    axes.plot(t, fit(t), style, color="black", linewidth=1.3, label=label)


def set_value_scale(axes: Any, rows: Sequence[Array], fitted: bool = False) -> None:
    values = np.concatenate([*rows, []])
    positive = values[np.isfinite(values) & (values > 0)]
    wide = positive.size > 0 and positive.max() > 30 * positive.min() and not np.any(values < 0)
    if wide or (fitted and positive.size > 0):
        axes.set_yscale("log", nonpositive="mask")


def set_time_scale(axes: Any, log: bool) -> None:
    axes.margins(x=0)
    axes.set_xlabel("$t$")
    if log:
        set_log_x(axes, *axes.dataLim.intervalx)
    else:
        axes.locator_params(axis="x", nbins=MOST_TIME_TICKS)


@dataclass(frozen=True)
class History:
    """One run's series, and its fits by column."""

    series: xr.Dataset
    fits: dict[str, Fit]

    @staticmethod
    def of(series: xr.Dataset, names: list[str], choices: Choices, log: bool) -> "History":
        fits = fits_of(series, names, choices.fit, log)
        return History(series.isel(t=series["t"].values > 0) if log else series, fits)

    def draw(self, axes: Any, name: str, colour: Any, label: str) -> None:
        values = self.series[name]
        axes.plot(values["t"], values, color=colour, marker="o" * (values.size == 1), label=label)


def _columns_panel(history: History, names: list[str], log: bool) -> Panel:
    fits = {name: history.fits[name] for name in names if name in history.fits}

    def draw(axes: Any) -> None:
        for name in names:
            history.draw(axes, name, RED if name in MAGNETIC else BLUE, symbol(name))
        for (name, fit), style in zip(fits.items(), (":", "--")[-len(fits) :], strict=False):
            subject = f"{symbol(name)} " if log and len(names) > 1 else ""
            draw_fit(axes, fit, subject + _caption(fit), style)
        set_value_scale(axes, [history.series[name].values for name in names], bool(fits))
        set_time_scale(axes, log)
        if fits or len(names) > 1:
            axes.legend(fontsize=10 if len(fits) > 1 else None)
        axes.set_title(" and ".join(map(symbol, names)))

    return draw


def series_panels(run: Run, choices: Choices, findings: list[str]) -> list[Panel]:
    """urms and brms together, or in logarithmic time the energies. Others get a panel each."""
    series = run.series
    log = has_log_time(run, series, choices)
    groups = column_groups(series, choices.series, log)
    history = History.of(series, [name for group in groups for name in group], choices, log)
    findings += [finding(name, fit) for name, fit in history.fits.items()]
    return [_columns_panel(history, group, log) for group in groups]
