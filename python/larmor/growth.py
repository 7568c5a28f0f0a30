"""Exponential growth and decay in a time series."""

import warnings
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from larmor.errors import OutputError, OutputWarning
from larmor.lazy import Array

CANDIDATE_ENDS = 400
FEWEST_POINTS = 8  # of a window that is found: fewer may lie on a line by chance
SCATTER_FLOOR = 0.01  # in ln; below it, a straighter window is no better than a longer one
SCATTER_POWER = 0.25  # low, or a turbulent dynamo would be fitted over its luckiest stretch
LAST_PHASE_SCATTER = 1.1  # over that of the second half: any more is the transient's tail
ROUND_OFF_E_FOLDS = 12  # single precision ends about here, and a seed's transient before
FLOOR_MARGIN = 2  # in ln
STEADY_DRIFT = 0.25  # of the rate
LEAST_E_FOLDS = 0.2  # with fewer the rate is near zero, and its drift says nothing
ERROR_BLOCKS = 4

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Growth:
    """The fit `initial` · exp(`rate` · (t − `start`)), from `start` to `end`."""

    rate: float
    start: float
    end: float
    initial: float
    scatter: float  # the rms of ln(value / fit)
    drift: float = 0  # the rate over the window's second half, less that over its first
    error: float = 0  # of the rate; NaN with too few points

    @property
    def is_steady(self) -> bool:
        return self.e_folds < LEAST_E_FOLDS or abs(self.drift) <= STEADY_DRIFT * abs(self.rate)

    @property
    def is_clear(self) -> bool:
        """Whether the eye would believe it."""
        return self.is_steady and self.e_folds > max(0.5, 20 * self.scatter)

    @property
    def e_folds(self) -> float:
        return abs(self.rate) * (self.end - self.start)

    def __call__(self, t: ArrayLike) -> Array:
        values: Array = self.initial * np.exp(self.rate * (np.asarray(t) - self.start))
        return values


def window_lines(t: Array, logs: Array, first: Indices, last: Indices) -> tuple[Array, Array]:
    """The rate and the scatter of a fit to each window from `first` up to `last`."""
    x, y = t - t[0], logs - logs[0]

    def mean(values: Array) -> Array:
        sums = np.concatenate([[0], np.cumsum(values)])
        means: Array = (sums[last] - sums[first]) / (last - first)
        return means

    covariance: Array = mean(x * y) - mean(x) * mean(y)
    rate = covariance / (mean(x * x) - mean(x) ** 2)
    return rate, np.sqrt(np.maximum(mean(y * y) - mean(y) ** 2 - rate * covariance, 0))


def _candidate_ends(count: int) -> Indices:
    ends: Indices = np.unique(np.linspace(0, count, CANDIDATE_ENDS).round().astype(np.intp))
    return ends


def _straightest(t: Array, logs: Array, within: slice) -> slice:
    """The window with the most e-folds for its scatter."""
    t, logs = t[within], logs[within]
    ends = _candidate_ends(len(t))
    first, last = (ends[i] for i in np.nonzero(ends - ends[:, None] >= FEWEST_POINTS))
    rate, scatter = window_lines(t, logs, first, last)
    e_folds = np.abs(rate) * (t[last - 1] - t[first])
    best = np.argmax(e_folds / (scatter + SCATTER_FLOOR) ** SCATTER_POWER)
    return slice(within.start + first[best], within.start + last[best])


def _lasting_rise(logs: Array) -> slice | None:
    """The largest rise, if it exceeds a factor e and most of it is still there at the end."""
    top = int(np.argmax(logs - np.minimum.accumulate(logs)))
    bottom = int(np.argmin(logs[: top + 1]))
    rise, fall = logs[top] - logs[bottom], logs[top] - logs[-1]
    lasts = rise > 1 and top - bottom >= FEWEST_POINTS and fall < max(1, rise / 2)
    return slice(bottom, top + 1) if lasts else None


def _last_phase(t: Array, logs: Array) -> slice:
    """The second half of the series, and as much before it as lies near the same line."""
    half = min(int(np.searchsorted(t, (t[0] + t[-1]) / 2)), len(t) - FEWEST_POINTS)
    first = _candidate_ends(half)
    _, scatter = window_lines(t, logs, first, np.full_like(first, len(t)))
    straight = scatter <= LAST_PHASE_SCATTER * scatter[-1] + SCATTER_FLOOR / 10
    start = int(first[np.argmax(straight)])

    # A tail that hides in the scatter still tilts the line.
    return slice(min(2 * start, half), len(t))


def _reaches_round_off(t: Array, logs: Array) -> slice | None:
    """The decay of a series that falls a long way, and then stays level."""
    floor = np.median(logs[-FEWEST_POINTS:])
    above = np.flatnonzero(logs > floor + FLOOR_MARGIN)
    if logs.max() - floor < ROUND_OFF_E_FOLDS or above[-1] < FEWEST_POINTS:
        return None
    stop = above[-1] + 1
    decay = _last_phase(t[:stop], logs[:stop])
    missing_e_folds = -_fit(t[decay], logs[decay]).rate * (t[-1] - t[stop - 1])
    return decay if missing_e_folds > 1.5 * FLOOR_MARGIN else None


def _exponential_phase(t: Array, logs: Array) -> slice:
    """Growth ends in saturation, but a decay begins with its fastest modes."""
    if len(t) <= FEWEST_POINTS:
        return slice(0, len(t))
    if rise := _lasting_rise(logs):
        return _straightest(t, logs, rise)
    return _reaches_round_off(t, logs) or _last_phase(t, logs)


def slope_error(x: Array, y: Array) -> float:
    """The standard error of the slopes of equal parts of the window.

    The formal error of a fit would be far too small, since a series' points are not independent.
    """
    count = min(ERROR_BLOCKS, len(x) - 1)
    ends = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], count + 1)))
    parts = [slice(first, last + 1) for first, last in pairwise(ends)]
    slopes = [np.polyfit(x[part] - x[part][0], y[part], 1)[0] for part in parts]
    return float(np.std(slopes, ddof=1) / np.sqrt(len(slopes))) if len(slopes) > 1 else np.nan


def _fit(t: Array, logs: Array) -> Growth:
    def line(part: slice) -> Array:
        return np.asarray(np.polyfit(t[part] - t[0], logs[part], 1))

    rate, intercept = line(slice(None))
    scatter = np.std(logs - rate * (t - t[0]))
    half = len(t) // 2
    drift = line(slice(half, None))[0] - line(slice(half))[0] if half > 1 else 0
    error = slope_error(t, logs)
    return Growth(*map(float, (rate, t[0], t[-1], np.exp(intercept), scatter, drift, error)))


def positive_logs(
    values: xr.DataArray, start: float | None, end: float | None
) -> tuple[Array, Array]:
    """The times in the window at which a series is positive, and its logarithm there."""
    if values.dims != ("t",):
        raise OutputError(f"a fit needs values against t alone, not {values.dims}")
    t, y = values["t"].values, values.values.astype(float)
    usable = np.isfinite(y) & (y > 0)
    usable &= (t >= (-np.inf if start is None else start)) & (t <= (np.inf if end is None else end))
    if np.count_nonzero(usable) < 2:
        raise OutputError(f"{values.name} has fewer than two positive values to fit")
    return t[usable], np.log(y[usable])


def fit_growth(values: xr.DataArray, start: float | None, end: float | None) -> Growth:
    """As `growth_rate`, but without its warning."""
    t, logs = positive_logs(values, start, end)
    window = _exponential_phase(t, logs) if start is None and end is None else slice(None)
    return _fit(t[window], logs[window])


def growth_rate(
    values: xr.DataArray, start: float | None = None, end: float | None = None
) -> Growth:
    """Fits an exponential to the positive values of a series, by least squares in their logarithm.

    Given neither `start` nor `end`, it looks for the exponential phase itself. It warns if the rate
    is not steady over the fit.
    """
    fit = fit_growth(values, start, end)
    if not fit.is_steady:
        message = (
            f"{values.name} is not exponential from t = {fit.start:g} to {fit.end:g}: its rate, "
            f"{fit.rate:.3g}, changes by {fit.drift:.2g} between the halves of that time"
        )
        warnings.warn(message, OutputWarning, stacklevel=2)
    return fit
