"""The MHD model's walls against theory."""

from pathlib import Path

import numpy as np
import pytest
from helpers import fields, series, snapshots

# T = 3 - z, and rho = T^1.25 under a gravity of 0.9.
POLYTROPE = """
    grid = { cells = [1, 1, 16], size = 1 }
    parameters = { magnetic = false, gravity = [0, 0, -0.9], nu = 0.01, K = 0.01 }
    initial.lnrho = "1.25 * log(3 - z)"
    initial.ss = "cv * (log((3 - z) * (gamma - 1)) - (gamma - 1) * lnrho)"
    time.end = 2
    boundary.z = [
        "stress_free", "perfect_conductor", { fixed_temperature = "3 - z" }, "hydrostatic"
    ]
    boundary.z_low = { fixed_flux = "K" }
"""


def run_between_walls(larmor, case, *words):
    Path("case.toml").write_text(f"model = 'mhd'\n{case}")
    larmor("run", "case.toml", "--overwrite", *words)
    return series("case")


@pytest.mark.parametrize("entropy", ["false", "true"])
def test_an_isothermal_atmosphere_stays_at_rest_to_round_off(larmor, entropy):
    rows = run_between_walls(
        larmor,
        f"""
        grid = {{ cells = [1, 1, 16], size = 1 }}
        parameters = {{ entropy = {entropy}, gravity = [0, 0, -2], nu = 0.01, chi = 0.01 }}
        time.end = 2
        boundary.z = ["stress_free", "perfect_conductor"]
        """,
        *(
            ["initial.lnrho=-2 * gamma * z", "initial.ss=2 * (gamma - 1) * z"]
            if entropy == "true"
            else ["initial.lnrho=-2 * z"]
        ),
    )
    assert rows["umax"].max() < 1e-13


def test_a_polytrope_stays_at_rest_to_a_truncation_error_that_converges(larmor):
    speeds = [
        run_between_walls(larmor, POLYTROPE, f"grid.cells=[1,1,{cells}]")["umax"].max()
        for cells in (16, 32)
    ]
    # Cells are 1/16 of the layer, and its scale height is above 0.8: the force is wrong by O(h^2).
    assert speeds[0] < (1 / 16 / 0.8) ** 2 / 100
    assert speeds[1] < speeds[0] / 4


def test_the_temperature_is_fixed_whatever_the_density_does(larmor):
    probes = "{ bottom = '(T[0, 0, -1] - T) / dz', top = '(T[0, 0, 1] + T) / 2' }"
    words = [f"output.snapshot_fields={probes}", "output.snapshot_every=1", "time.end=0"]
    walls = ["boundary.z_high={ lnrho = 'extrapolated' }", "initial.ss=0.3 + z^2 / 10"]
    run_between_walls(larmor, POLYTROPE, *words, *walls, "initial.lnrho=-z")
    seen = fields(snapshots("case")[0])
    assert seen["bottom"].flat[0] == pytest.approx(1, rel=1e-12)
    assert seen["top"].flat[-1] == pytest.approx(2, rel=1e-12)


@pytest.mark.parametrize(
    "walls, initial, column, error",
    [
        ("'stress_free', 'perfect_conductor'", "ay = '1e-6 * cos(x) * sin(z)'", "brms", -1),
        ("'stress_free', 'vertical_field'", "ay = '1e-6 * cos(x) * cos(z)'", "brms", -1),
        ("'no_slip', 'vertical_field'", "uy = '1e-6 * cos(x) * sin(z)'", "urms", -1),
        (
            "'stress_free', 'vertical_field'",
            "ux = '1e-9 * sin(x) * cos(z)', uz = '-1e-9 * cos(x) * sin(z)'",
            "urms",
            -1
            + 63 / 6,  # mixed differences see twice the wavenumber, and enter through grad_div / 3
        ),
    ],
    ids=["perfect conductor", "vertical field", "no slip", "stress free"],
)
def test_a_mode_between_walls_decays_at_the_exact_rate(larmor, walls, initial, column, error):
    rows = run_between_walls(
        larmor,
        f"""
        grid = {{ cells = [32, 1, 16], size = ["2 * pi", 1, "pi"] }}
        parameters = {{ entropy = false, nu = 0.05, eta = 0.05 }}
        initial = {{ {initial} }}
        time = {{ end = 2, dt = 0.02 }}
        boundary.z = [{walls}]
        """,
    )
    rate = -np.polyfit(rows["t"], np.log(rows[column]), 1)[0]
    # All that is wrong is what a periodic grid gets wrong: a multiple of (kh)^6 / 560 = 1e-7.
    assert rate / (0.05 * 2) - 1 == pytest.approx(error * (np.pi / 16) ** 6 / 560, rel=0.05)


def test_a_uniform_flow_and_field_leave_through_an_outflow(larmor):
    rows = run_between_walls(
        larmor,
        """
        grid.cells = [16, 1, 1]
        parameters = { nu = 0.05, eta = 0.05 }
        initial = { ux = 0.5, az = "-0.3 * x" }
        time.end = 2
        boundary.x = "outflow"
        """,
    )
    np.testing.assert_allclose(rows["brms"], 0.3, rtol=1e-12)
    np.testing.assert_allclose(rows["urms"], 0.5, rtol=1e-12)


def test_forcing_works_between_walls(larmor):
    rows = run_between_walls(
        larmor,
        """
        grid.cells = 12
        parameters = { entropy = false, magnetic = false, nu = 0.05 }
        forcing = { amplitude = 0.1, shell = [1, 1.5] }
        time = { steps = 1, dt = 0.01 }
        boundary.z = ["stress_free", "perfect_conductor"]
        """,
    )
    mean_k = (6 + 12 * np.sqrt(2)) / 18
    assert rows["urms"][-1] ** 2 == pytest.approx(0.1**2 * mean_k * 0.01 / 2, rel=1e-12)
