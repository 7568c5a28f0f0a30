"""The shock-capturing model. Its standard problems are in test_known_answers.py."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, assert_same_run, fields, series

MATRIX = runpy.run_path(str(ROOT / "scripts" / "layout-matrix"))
RYU_JONES = ROOT / "config/ryu_jones_2a.toml"


def run_tube(larmor, *settings, **initial):
    words = [f"initial.{name}={value}" for name, value in initial.items()]
    larmor("run", RYU_JONES, "grid.cells=[200,1,1]", *words, *settings, "-o", "tube")
    return {name: values.ravel() for name, values in fields("tube").items()}


def test_sod_s_tube_has_the_exact_plateaus_without_a_field(larmor):
    tube = run_tube(
        larmor,
        "parameters.gamma=1.4",
        rho="x < 0 ? 1 : 0.125",
        mom=0,
        b=0,
        energy="total_energy(x < 0 ? 1 : 0.1)",
    )
    assert tube["rho"][[118, 154]] == pytest.approx([0.42632, 0.26557], rel=2e-3)
    assert (tube["momx"] / tube["rho"])[[118, 154]] == pytest.approx(0.92745, rel=2e-3)


def test_a_contact_at_rest_stays_sharp(larmor):
    tube = run_tube(larmor, rho="x < 0 ? 1 : 0.1", mom=0, b="[1,0.5,0]", energy="total_energy(1)")
    assert tube["rho"] == pytest.approx(np.repeat([1, 0.1], 100), abs=1e-13)


def test_a_rotational_discontinuity_at_rest_stays_sharp(larmor):
    field = "x < 0 ? vec3(1, 1, 0) : vec3(1, 0, 1)"
    tube = run_tube(larmor, rho=1, mom=field, b=field, energy="total_energy(1)")
    assert tube["by"] == pytest.approx(np.repeat([1, 0], 100), abs=1e-12)
    assert tube["bz"] == pytest.approx(np.repeat([0, 1], 100), abs=1e-12)


def test_streams_that_part_leave_a_near_vacuum_and_need_no_floor(larmor):
    run_tube(
        larmor,
        "time.end=0.1",
        rho=1,
        mom="unit(0) * (x < 0 ? -3.1 : 3.1)",
        b="[0,0.5,0]",
        energy="total_energy(0.45)",
    )
    rows = series("tube")
    assert 0 < rows["rhomin"][-1] < 0.02 and rows["floors"][-1] == 0


def test_floors_act_and_are_counted(larmor):
    floors = ["parameters.density_floor=0.5", "parameters.pressure_floor=0.2", "time.end=0.05"]
    tube = run_tube(larmor, *floors, rho=1, mom="unit(0) * 2 * sign(x)", energy="total_energy(1)")
    assert tube["rho"].min() == 0.5
    assert series("tube")["floors"][-1] == tube["floored"].sum() > 0
    assert not tube["floored"][:40].any()


@pytest.mark.parametrize("axis", [1, 2])
def test_a_shock_tube_is_the_same_along_every_axis(larmor, axis):
    along_x = run_tube(larmor)
    name = "xyz"[axis]
    larmor(
        "run",
        RYU_JONES,
        f"grid.cells={np.roll([200, 1, 1], axis).tolist()}",
        "grid.origin=-0.5",
        "boundary.x=periodic",
        f"boundary.{name}=outflow",
        f"initial.rho={name} < 0 ? 1.08 : 1",
        f"initial.mom={name} < 0 ? rho * turned(vec3(1.2, 0.01, 0.5), -{axis}) : 0",
        f"initial.b=c * turned(vec3(2, {name} < 0 ? 3.6 : 4, 2), -{axis})",
        f"initial.energy=total_energy({name} < 0 ? 0.95 : 1)",
    )
    assert fields("ryu_jones_2a")["rho"].ravel() == pytest.approx(along_x["rho"], abs=1e-11)


def test_single_precision_agrees_with_double(larmor):
    double = run_tube(larmor)
    single = run_tube(larmor, "grid.precision=single", "--overwrite")
    assert abs(single["rho"] - double["rho"]).mean() < 1e-5


def test_a_supersonic_inflow_replaces_the_gas(larmor):
    inflow = "boundary.x_low=inflow(2, vec3(8, 0, 0), 3, vec3(0, 1, 0))"
    tube = run_tube(larmor, inflow, "time.end=0.4", mom="unit(0) * rho * 8")
    assert tube["rho"] == pytest.approx(2, rel=1e-9)
    assert tube["by"] == pytest.approx(1, rel=1e-9)
    assert series("tube")["pmin"][-1] == pytest.approx(3, rel=1e-9)


def test_an_inflow_takes_a_number_for_a_vector(larmor):
    larmor("check", ROOT / "config/brio_wu.toml", "boundary.x_low=inflow(1, 0, 1, 0)")


@pytest.fixture
def mirrored_vortex():
    """A flow and a field that x = 0, x = 1, y = 0 and y = 1 reflect into themselves."""
    Path("box.toml").write_text(
        """
        model = "ideal_mhd"
        grid = { cells = [16, 12, 1], size = 1 }
        time = { dt = 4e-3, steps = 50 }
        [initial]
        rho = "1 + 0.3 * cos(pi * x)"
        mom = ["sin(pi * x) * cos(2*pi * y)", "sin(pi * y)", 0]
        b = "from_potential(unit(2) * sin(pi * x) * sin(2*pi * y) / 5)"
        energy = "total_energy(1)"
        """
    )


def test_reflecting_walls_stand_for_the_mirror_images(larmor, mirrored_vortex):
    larmor("run", "box.toml", "boundary.x=reflecting", "boundary.y=reflecting")
    larmor("run", "box.toml", "grid.cells=[32,24,1]", "grid.size=2", "-o", "whole")
    for name, values in fields("whole").items():
        assert fields("box")[name] == pytest.approx(values[:, :12, :16], abs=1e-11), name
    rows = series("box")
    assert np.ptp(rows["rhom"]) < 1e-14 and np.ptp(rows["etot"]) < 1e-14


def test_walls_keep_the_divergence_and_the_bits_on_any_layout(larmor, mirrored_vortex):
    words = ["run", "box.toml", "boundary.x=outflow", "boundary.y=reflecting", "time.steps=10"]
    larmor(*words, "parallel.device=cpu")
    assert series("box")["divb"].max() < 1e-14
    doubles = MATRIX["environment_for"](MATRIX["Layout"]((2, 2, 1), overlap=True, seed=1))
    words += ["parallel.device=cuda", "parallel.ranks=[2,2,1]", "-o", "doubles"]
    larmor(*words, ranks=4, env=doubles)
    assert_same_run("box", "doubles")
