"""Exponential growth and decay in a time series."""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from larmor.errors import OutputError
from larmor.lazy import Array

CANDIDATE_ENDS = 400
FEWEST_POINTS = 8  # of a window that is found: fewer may lie on a line by chance
SCATTER_FLOOR = 0.01  # in ln; below it, a straighter window is no better than a longer one
SCATTER_POWER = 0.25  # low, or a turbulent dynamo would be fitted over its luckiest stretch


@dataclass(frozen=True)
class Growth:
    """The fit `initial` · exp(`rate` · (t − `start`)), from `start` to `end`."""

    rate: float
    start: float
    end: float
    initial: float
    scatter: float  # the rms of ln(value / fit)

    @property
    def e_folds(self) -> float:
        return abs(self.rate) * (self.end - self.start)

    def __call__(self, t: ArrayLike) -> Array:
        values: Array = self.initial * np.exp(self.rate * (np.asarray(t) - self.start))
        return values


def _exponential_phase(t: Array, logs: Array) -> slice:
    """The window with the most e-folds for its scatter. Growth is preferred to decay."""
    top = int(np.argmax(logs - np.minimum.accumulate(logs)))
    bottom = int(np.argmin(logs[: top + 1]))
    grows = logs[top] - logs[bottom] > 1 and top - bottom >= FEWEST_POINTS
    offset, stop = (bottom, top + 1) if grows else (0, len(t))
    if stop - offset <= FEWEST_POINTS:
        return slice(offset, stop)
    x, y = t[offset:stop] - t[offset], logs[offset:stop] - logs[offset]

    ends = np.unique(np.linspace(0, len(x), CANDIDATE_ENDS).round().astype(int))
    first, last = (ends[i] for i in np.nonzero(ends - ends[:, None] >= FEWEST_POINTS))

    def mean(values: Array) -> Array:
        sums = np.concatenate([[0], np.cumsum(values)])
        means: Array = (sums[last] - sums[first]) / (last - first)
        return means

    covariance: Array = mean(x * y) - mean(x) * mean(y)
    rate = covariance / (mean(x * x) - mean(x) ** 2)
    scatter = np.sqrt(np.maximum(mean(y * y) - mean(y) ** 2 - rate * covariance, 0))
    e_folds = np.abs(rate) * (x[last - 1] - x[first])
    best = np.argmax(e_folds / (scatter + SCATTER_FLOOR) ** SCATTER_POWER)
    return slice(offset + first[best], offset + last[best])


def growth_rate(
    values: xr.DataArray, start: float | None = None, end: float | None = None
) -> Growth:
    """Fits an exponential to the positive values of a series, by least squares in their logarithm.

    Given neither `start` nor `end`, it looks for the exponential phase itself.
    """
    if values.dims != ("t",):
        raise OutputError(f"a growth rate needs values against t alone, not {values.dims}")
    t, y = values["t"].values, values.values.astype(float)
    usable = np.isfinite(y) & (y > 0)
    usable &= (t >= (-np.inf if start is None else start)) & (t <= (np.inf if end is None else end))
    t, logs = t[usable], np.log(y[usable])
    if len(t) < 2:
        raise OutputError(f"{values.name} has fewer than two positive values to fit")
    if start is None and end is None:
        window = _exponential_phase(t, logs)
        t, logs = t[window], logs[window]
    rate, intercept = np.polyfit(t - t[0], logs, 1)
    scatter = np.std(logs - rate * (t - t[0]))
    return Growth(*map(float, (rate, t[0], t[-1], np.exp(intercept), scatter)))
