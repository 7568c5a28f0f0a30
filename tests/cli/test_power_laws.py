"""Decay exponents of series whose true exponent is known."""

import larmor as lm
import numpy as np
import pytest
import xarray as xr
from larmor.errors import OutputWarning

LOGARITHMIC = np.concatenate([[0], np.geomspace(0.01, 1000, 51)])
EVEN = np.linspace(0, 1000, 4001)


def fit_to(t, values, *window):
    return lm.decay_exponent(xr.DataArray(values, {"t": t}, name="emag"), *window)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("t", [LOGARITHMIC, EVEN], ids=["logarithmic", "even"])
@pytest.mark.parametrize(
    ("exponent", "cutoff"), [(2 / 3, np.inf), (2 / 3, 700), (10 / 7, 700), (-2 / 3, np.inf)]
)
def test_the_fit_leaves_out_the_plateau_and_the_final_decay(t, exponent, cutoff):
    fit = fit_to(t, (1 + t**2) ** (-exponent / 2) * np.exp(-((t / cutoff) ** 3) / 2))
    assert fit.exponent == pytest.approx(exponent, rel=0.02)
    assert fit(30) == pytest.approx(30**-exponent, rel=0.03)


def test_the_error_is_the_scatter_between_runs_that_wander():
    t, random = np.geomspace(1, 1000, 121), np.random.default_rng(1)
    fits = [fit_to(t, np.exp(np.cumsum(random.normal(0, 0.004, 121))) / t, 1) for _ in range(200)]
    errors = np.array([fit.error for fit in fits])
    assert np.std([fit.exponent for fit in fits]) == pytest.approx(
        np.sqrt(np.mean(errors**2)), 0.25
    )


def test_an_exponential_gets_a_warning_and_too_few_points_an_error():
    with pytest.warns(OutputWarning, match="emag is not a power law"):
        fit_to(EVEN, np.exp(-EVEN / 100))
    with pytest.raises(lm.OutputError, match="fewer than three"):
        fit_to(EVEN, 1 + EVEN, 0, 0.5)
