"""Power laws in time, as of decaying turbulence."""

import warnings
from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from larmor.errors import OutputError, OutputWarning
from larmor.growth import STEADY_DRIFT, positive_logs, slope_error, window_lines
from larmor.lazy import Array

SAMPLES = 120  # even in ln t, among which a window is sought
ONSET = 0.3  # in ln: until the series has changed by this much, it is still on its plateau
SHORTEST_SPAN = np.log(2)
CLEAR_SPAN = np.log(3)
FEWEST_POINTS = 4
SCATTER_FLOOR = 0.003  # in ln; below it, a straighter window is no better than a longer one
SCATTER_POWER = 0.4  # a bend's scatter grows as the span squared, so over 1/2 short windows win
LEAST_DRIFT = 0.02  # any less is no bend, even if the exponent is near zero


@dataclass(frozen=True)
class PowerLaw:
    """The fit `initial` · (t / `start`)^(−`exponent`), from `start` to `end`."""

    exponent: float
    error: float
    start: float
    end: float
    initial: float
    scatter: float  # the rms of ln(value / fit)
    drift: float  # the exponent over the second half of the window in ln t, less that in the first

    @property
    def is_steady(self) -> bool:
        return abs(self.drift) <= max(STEADY_DRIFT * abs(self.exponent), LEAST_DRIFT)

    @property
    def is_clear(self) -> bool:
        """Whether the eye would believe it."""
        span = np.log(self.end / self.start)
        change = abs(self.exponent) * span
        return bool(self.is_steady and span >= CLEAR_SPAN and change > max(0.3, 20 * self.scatter))

    def __call__(self, t: ArrayLike) -> Array:
        values: Array = self.initial * (np.asarray(t) / self.start) ** -self.exponent
        return values


def _after_plateau(logs: Array) -> int:
    """The first point well past the peak, or for a rising series well past the trough."""
    falling = logs if logs.max() - logs[-1] > ONSET else -logs
    peak = int(np.argmax(falling))
    return peak + int(np.argmax(falling[peak:] < falling[peak] - ONSET))


def _straight_part(x: Array, logs: Array) -> slice:
    """The window that is longest in x = ln t for its scatter."""
    onset = _after_plateau(logs)
    onset = min(onset, int(np.searchsorted(x, x[-1] - SHORTEST_SPAN, "right")) - 1)
    onset = max(0, min(onset, len(x) - FEWEST_POINTS))
    even = np.linspace(x[onset], x[-1], SAMPLES)
    points = np.searchsorted(x, even)
    long_enough = even - even[:, None] >= SHORTEST_SPAN
    first, last = np.nonzero(long_enough & (points - points[:, None] >= FEWEST_POINTS))
    if first.size == 0:
        return slice(onset, None)
    _, scatter = window_lines(even, np.interp(even, x, logs), first, last + 1)
    best = np.argmax((last - first) / (scatter + SCATTER_FLOOR) ** SCATTER_POWER)
    return slice(points[first[best]], points[last[best]] + 1)


def _line(x: Array, logs: Array) -> Array:
    """Each decade has the same weight, whether the outputs are even in t or in ln t."""
    return np.asarray(np.polyfit(x - x[0], logs, 1, w=np.sqrt(np.gradient(x))))


def fit_power_law(values: xr.DataArray, start: float | None, end: float | None) -> PowerLaw:
    """As `decay_exponent`, but without its warning."""
    t, logs = positive_logs(values, start, end)
    t, logs = t[t > 0], logs[t > 0]
    if len(t) < 3:
        raise OutputError(f"{values.name} has fewer than three positive values after t = 0 to fit")
    if start is None and end is None:
        window = _straight_part(np.log(t), logs)
        t, logs = t[window], logs[window]
    x = np.log(t)
    slope, intercept = _line(x, logs)
    residuals = logs - intercept - slope * (x - x[0])
    scatter = np.sqrt(np.average(residuals**2, weights=np.gradient(x)))
    half = int(np.clip(np.searchsorted(x, (x[0] + x[-1]) / 2), 1, len(x) - 2))
    drift = _line(x[: half + 1], logs[: half + 1])[0] - _line(x[half:], logs[half:])[0]
    found = (-slope, slope_error(x, logs), t[0], t[-1], np.exp(intercept), scatter, drift)
    return PowerLaw(*map(float, found))


def decay_exponent(
    values: xr.DataArray, start: float | None = None, end: float | None = None
) -> PowerLaw:
    """Fits t^(−exponent) to the positive values of a series, by least squares in the logarithms.

    Given neither `start` nor `end`, it looks for the straight part itself. It warns if the exponent
    is not steady over the fit.
    """
    fit = fit_power_law(values, start, end)
    if not fit.is_steady:
        message = (
            f"{values.name} is not a power law from t = {fit.start:g} to {fit.end:g}: "
            f"its exponent, {fit.exponent:.3g}, changes by {fit.drift:.2g} between the halves"
        )
        warnings.warn(message, OutputWarning, stacklevel=2)
    return fit
