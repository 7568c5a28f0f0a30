"""Whole runs of the MHD model against theory."""

from pathlib import Path

import numpy as np
import pytest
from helpers import series


def run_mhd(larmor, case, *words):
    Path("case.toml").write_text(f"model = 'mhd'\n{case}")
    larmor("run", "case.toml", "--overwrite", *words)
    return series("case")


def test_mass_and_energy_are_conserved_with_varying_coefficients(larmor):
    rows = run_mhd(
        larmor,
        """
        grid.cells = [32, 32, 1]
        time = { end = 1, dt = 0.005 }
        diagnostics.energy = "mean(rho * dot(u, u) / 2 + rho * cv * T + dot(B, B) / 2)"

        [parameters]
        nu = "0.03 * (1 + 0.8 * sin(x))"
        zeta = "0.03 * (1 + 0.8 * cos(y))"
        eta = "0.03 * (1 + 0.8 * sin(x + y))"
        K = "0.02 * T * (1 + 0.5 * sin(y))"
        chi = "0.02 * (1 + 0.5 * cos(x))"

        [initial]
        lnrho = "0.2 * sin(x - y)"
        ss = "0.1 * cos(x) + 0.1 * sin(y)"
        u = ["0.2 * sin(x + y) + 0.1 * cos(y)", "0.2 * sin(x) + 0.1 * cos(y)", "0.2 * cos(x - y)"]
        a = ["0.2 * cos(x + y)", "0.2 * sin(x)", "0.2 * cos(x) * sin(y)"]
        """,
    )
    dissipated = np.mean(rows["epsK"] + rows["epsM"]) * rows["t"][-1]
    assert dissipated > 1e-3
    assert np.ptp(rows["energy"]) < 1e-4 * dissipated
    assert np.ptp(rows["rhom"]) < 1e-7


# The field lies along x, so the fast wave across it runs along y at the grid's own scale.
@pytest.mark.parametrize("alfven_speed", [2, 20])
def test_the_time_step_is_stable_in_a_strong_field(larmor, alfven_speed):
    rows = run_mhd(
        larmor,
        f"""
        grid.cells = [8, 32, 1]
        parameters = {{ entropy = false, nu = 1e-4, eta = 1e-4, B_ext = [{alfven_speed}, 0, 0] }}
        initial = {{ ux = "1e-6 * noise()", uy = "1e-6 * noise()", uz = "1e-6 * noise()" }}
        time.steps = 2000
        """,
    )
    assert rows["urms"].max() == rows["urms"][0]
    assert rows["dt"].min() > 0.5 * (2 * np.pi / 32) / np.hypot(1, alfven_speed)
