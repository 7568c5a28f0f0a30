"""What each member of a scan has measured."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import xarray as xr

from larmor.errors import MissingOutput, OutputError, OutputWarning
from larmor.growth import Growth, fit_growth
from larmor.outputs.run import Run
from larmor.outputs.series import changing_columns
from larmor.settings import number
from larmor.time_averages import time_average

from .outcome import Progress, progress_of
from .record import Member, Scan

USUAL_COLUMNS = ("urms", "brms", "Rm")
MOST_COLUMNS = 3
FEWEST_FITTED = 5
SATURATED_SHARE = 0.05  # of the kinetic energy


@dataclass(frozen=True)
class Choices:
    series: Sequence[str] | None = None
    average: Sequence[float] | None = None
    fit: Sequence[float] | None = None


@dataclass
class Result:
    member: Member
    progress: Progress
    numbers: dict[str, float | None]  # the scanned values, where they are numbers
    series: xr.Dataset | None = None
    is_kinematic: bool = False
    window: tuple[float, float] | None = None
    averages: dict[str, tuple[float, float]] = field(default_factory=dict)  # mean and error
    growth: Growth | None = None
    kinematic_rm: float | None = None  # over the growth's window: saturation lowers urms


@dataclass(frozen=True)
class Results:
    scan: Scan
    members: list[Result]
    shown: list[str]  # the columns to print and draw
    fitted: str | None


def _number(run: Run | None, key: str, text: str) -> float | None:
    """The run has worked out a parameter that was given as an expression, such as 1/12."""
    if number(text) is not None or run is None or not key.startswith("parameters."):
        return number(text)
    try:
        return number(str(run.parameters.get(key.removeprefix("parameters."))))
    except OutputError:
        return None


def _read(scan: Scan, folder: Path, member: Member) -> Result:
    progress, run, series = progress_of(scan, folder, member), None, None
    # The rows before a blow-up would give averages that mean nothing.
    if progress.state not in ("waiting", "diverged", "altered"):
        try:
            run = Run(folder / member.name)
            series = run.series
            series = series.where(np.isfinite(series))  # Rm is infinite at η = 0
        except OutputError as error:
            if progress.state == "finished":
                progress = Progress("failed", str(error))
    numbers = {key: _number(run, key, text) for key, text in member.values.items()}
    is_kinematic = run is not None and run.settings.get("parameters.lorentz_force") == "false"
    return Result(member, progress, numbers, series, is_kinematic)


def _average(result: Result, series: xr.Dataset, window: Sequence[float] | None) -> None:
    t = series["t"].values
    start, end = window or (min((t[0] + t[-1]) / 2, t[max(len(t) - 2, 0)]), t[-1])
    found = time_average(series.drop_vars("dt", errors="ignore"), start, end)
    used = t[(t >= start) & (t <= end)]
    result.window = float(used[0]), float(used[-1])
    result.averages = {
        str(name): (float(one[0]), float(one[1]))
        for name, one in found.items()
        if np.isfinite(one[0])
    }


def _is_saturated(series: xr.Dataset, fit: Growth) -> bool:
    """Such a field is level however far above the threshold, so it would fake a zero crossing."""
    if fit.e_folds > 1 or "emag" not in series or "ekin" not in series:
        return False
    window = series.sel(t=slice(fit.start, fit.end))
    return bool(window["emag"].mean() > SATURATED_SHARE * window["ekin"].mean() > 0)


def _fit(result: Result, series: xr.Dataset, name: str, window: Sequence[float] | None) -> None:
    """Near its threshold a dynamo has a rate of zero, which is no clear exponential, but counts."""
    if name not in series or np.count_nonzero(series[name].values > 0) < FEWEST_FITTED:
        return
    fit = fit_growth(series[name], *(window or (None, None)))
    if name == "brms" and not result.is_kinematic and _is_saturated(series, fit):
        raise OutputError("the field is saturated over the fit")
    result.growth = fit
    if "Rm" in series:
        rm = float(time_average(series[["Rm"]], fit.start, fit.end)["Rm"][0])
        result.kinematic_rm = rm if np.isfinite(rm) else None


def _columns(tables: list[xr.Dataset], wanted: Sequence[str] | None) -> list[str]:
    names = list(dict.fromkeys(str(name) for table in tables for name in table.data_vars))[1:]
    if tables and (unknown := [name for name in wanted or () if name not in names]):
        raise MissingOutput(
            f"the series has no '{unknown[0]}', only {', '.join(names)}. The runs are kept"
        )
    usual = [
        name
        for name in USUAL_COLUMNS
        if any(name in one and np.any(one[name] > 0) for one in tables)
    ]
    changing = dict.fromkeys(name for table in tables for name in changing_columns(table))
    return list(dict.fromkeys(wanted or usual or list(changing or names)[:MOST_COLUMNS]))


def gather(scan: Scan, folder: Path, choices: Choices) -> Results:
    members = [_read(scan, folder, member) for member in scan.in_order()]
    shown = _columns([one.series for one in members if one.series is not None], choices.series)
    fitted = "brms" if "brms" in shown else next(iter(shown), None)
    for result in members:
        if result.series is None:
            continue
        try:
            if fitted:
                _fit(result, result.series, fitted, choices.fit)
        except OutputError as error:
            _warn(scan, result, f"no growth rate: {error}")
        try:
            _average(result, result.series, choices.average)
        except OutputError as error:
            _warn(scan, result, f"no averages: {error}")

    # Another quantity than brms has a rate only if it is asked for, or plain in some member.
    is_plain = any(result.growth and result.growth.is_clear for result in members)
    if not (fitted == "brms" or choices.fit or is_plain):
        for result in members:
            result.growth = result.kinematic_rm = None
    has_rates = any(result.growth for result in members)
    return Results(scan, members, shown, fitted if has_rates else None)


def _warn(scan: Scan, result: Result, text: str) -> None:
    if result.progress.state == "finished":
        warnings.warn(f"{scan.label(result.member)} has {text}", OutputWarning, stacklevel=2)
