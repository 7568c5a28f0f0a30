"""The shearing box."""

from pathlib import Path

import larmor as package
import numpy as np
import pytest
from helpers import ROOT, assert_same_fields, fields, on_doubles, records, series, write_case

RUN = ["run", "case.toml"]

# Fast shear and long steps, so that the offset crosses every rank and wraps.
EVERYTHING = """
model = "mhd"
grid = { cells = [12, 11, 10], size = [3, 2.5, 3], origin = -1.5, shear = -4 }
boundary.z = ["stress_free", "vertical_field"]
parameters = { nu = 0.02, eta = 0.02, K = 0.01, nu_shock = 1, Omega = [0, 0, 1] }
initial = { u = "0.1 * vec3(noise(), noise(), noise())", ax = "0.03 * noise()" }
forcing = [
    { amplitude = 0.1, shell = [2, 4] },
    { kind = "ou", amplitude = 0.1, shell = [2, 4], correlation_time = 0.05 },
]
time.steps = 24
"""


def test_the_bits_do_not_depend_on_ranks_device_or_resumes(larmor, same_bits):
    Path("case.toml").write_text(EVERYTHING)
    larmor(*RUN, "-o", "one")
    assert 4 * 3 * series("one")["t"][-1] > 2.5
    for parts in [(1, 3, 1), (2, 1, 2)]:
        same_bits(RUN, parts)
    larmor(*RUN, "time.steps=7", "-o", "resumed")
    larmor(*RUN, "--resume", "-o", "resumed", "parallel.ranks=[1,3,1]", ranks=3)
    assert_same_fields("one", "resumed")

    short = [
        *RUN,
        "time.steps=2",
        "initial.time=0.1",
        "forcing={kind='none'}",
        "parameters.nu_shock=0",
    ]
    larmor(*short, "-o", "one", "--overwrite")
    same_bits(short, (1, 2, 2), "parallel.streams=segment", seed=2)


@pytest.mark.parametrize(
    "grid", [["grid.cells=[9,8,7]"], ["grid.cells=[4,40,3]", "grid.precision=single"]], ids=str
)
def test_every_halo_cell_is_the_same_on_any_layout(larmor, same_bits, grid):
    write_case(
        """
        field c, d;
        ddt c = 0.1 * (c[3, 2, 1] - c[-2, -3, 2] + d[-1, 0, -3]);
        ddt d = ddxy(d);
        next d = d + 0.1 * c[2, 1, 1];
        """,
        """
        grid.shear = 0.7
        initial = { c = "noise()", d = "noise()", time = 0.9 }
        time = { dt = 0.1, steps = 3 }
        """,
    )
    run = [*RUN, *grid]
    larmor(*run, "-o", "one")
    same_bits(run, (1, 1, 1), seed=0)
    same_bits(run, (4, 1, 1), "parallel.transport=shared")
    same_bits(run, (1, 2, 3), "parallel.overlap=false")
    same_bits(run, (1, 1, 2), seed=1)
    same_bits(run, (1, 3, 1), "parallel.streams=segment", seed=2)
    same_bits(run, (2, 2, 1), "parallel.buffers=direct", seed=3, direct=True)


def sheared_wave(shear, more=""):
    write_case(
        "field c, slope; ddt c = 0; next slope = ddx(c); timestep = 10; spectrum power = c;",
        f"""
        constants = {{ kx = "1 - {shear} * 2 * t", wave = "cos(kx * x + 2 * y + z)" }}
        grid = {{ cells = [48, 32, 4], origin = -2, shear = {shear} }}
        initial.c = "wave"
        diagnostics.error = "max(abs(c - wave))"
        diagnostics.slope_error = "max(abs(slope + kx * sin(kx * x + 2 * y + z)))"
        time.end = 1.3
        {more}
        """,
    )


@pytest.mark.parametrize("shear", [-1.5, 1.5])
def test_the_grid_advects_any_model_and_limits_its_step(larmor, shear):
    sheared_wave(shear)
    larmor(*RUN, "time.courant=0.3", "-o", "one")
    found = series("one")
    assert found["error"].max() < 2e-3
    assert found["slope_error"][-1] < 2e-2
    fastest = abs(shear) * (2 * np.pi * (1 - 1 / 96) - 2) / (2 * np.pi / 32)
    assert found["dt"][0] == pytest.approx(1 / (0.1 + fastest / 0.3), rel=1e-12)


def test_a_mean_of_what_depends_on_y_is_differentiated_across_the_sheared_faces(larmor):
    write_case(
        "field c, slope; next slope = ddx(mean_yz(c * cos(y)));",
        """
        grid = { cells = [16, 16, 1], shear = -1 }
        initial = { time = 0.25, c = "cos(t * x + y)" }
        time.steps = 1
        """,
    )
    larmor(*RUN, "-o", "one")
    x = (np.arange(16) + 0.5) * np.pi / 8
    np.testing.assert_allclose(fields("one")["slope"][0, 0], -np.sin(x / 4) / 8, atol=1e-4)


def test_the_shear_joins_the_advective_rate_of_mhd(larmor):
    case = "model = 'mhd'\ngrid = { cells = 8, size = 1, origin = -0.5, shear = -20 }\n"
    Path("case.toml").write_text(case + "initial.uy = 2\ntime.steps = 0")
    larmor(*RUN, "-o", "one")
    rate = 8 * (2 + 20 * 7 / 16 + np.sqrt(3))
    assert series("one")["dt"][0] == pytest.approx(0.9 / rate, rel=1e-12)


@pytest.mark.parametrize("planes", ["", "output.spectra_planes = { z = [0] }"])
def test_a_shearing_wave_lies_in_the_shell_of_its_true_wave_number(larmor, planes):
    sheared_wave(-1.5, "output.spectra_every = 0.26\n" + planes)
    larmor(*RUN, "time.dt=0.005", "-o", "one")
    power = records("one", "spectra", "power").reshape(6, -1)
    k = np.sqrt((1 + 3 * records("one", "spectra", "t")) ** 2 + 4 + (not planes))
    np.testing.assert_allclose(power[range(6), np.rint(k).astype(int)], 0.25, rtol=1e-4)
    np.testing.assert_allclose(power.sum(axis=1), 0.25, rtol=1e-4)
    larmor(*RUN, "time.dt=0.005", "-o", "six", ranks=6)
    assert records("six", "spectra", "power").tobytes() == power.tobytes()
    words = ["initial.time=1.29", "time.dt=0.005"]
    larmor(*RUN, *words, "-o", "cpu")
    larmor(*RUN, *words, "parallel.device=cuda", "-o", "gpu", ranks=2, env=on_doubles())
    on_gpu, on_cpu = (records(folder, "spectra", "power") for folder in ("gpu", "cpu"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=1e-15)


@pytest.mark.parametrize("kind", ["helical", "potential"])
def test_forced_waves_fit_the_sheared_box(larmor, kind):
    write_case(
        "field vec3 u; ddt u = 0; diagnostic d = max(abs(div(u))); "
        "diagnostic o = max(length(curl(u)));",
        f"""
        grid = {{ cells = [32, 32, 16], shear = -1 }}
        forcing = {{ kind = "{kind}", field = "u", amplitude = 1, shell = [1.4, 1.8] }}
        initial.time = 0.37
        time = {{ dt = 1e-5, steps = 6 }}
        """,
    )
    larmor(*RUN, "-o", "one")
    divergence, curl = series("one")["d"][-1], series("one")["o"][-1]
    assert divergence / curl < 1e-3 if kind == "helical" else curl / divergence < 1e-3


def test_python_gives_b_up_to_the_sheared_faces(larmor):
    Path("case.toml").write_text(
        """
        model = "induction"
        grid = { cells = [8, 9, 4], shear = -0.8 }
        parameters.eta = 0.1
        initial.a = "vec3(noise(), noise(), noise())"
        time = { dt = 0.05, steps = 4 }
        output = { snapshot_every = 0.1, snapshot_fields = ["a", "B", "j"] }
        """
    )
    larmor(*RUN, "-o", "one")
    states = package.open("one").snapshots
    for state in (states, states.isel(t=-1)):
        for found in (package.magnetic_field(state), package.current_density(state)):
            for name in found:
                np.testing.assert_allclose(found[name], state[name], atol=1e-13)


def test_a_state_from_another_offset_is_said_to_be_torn(larmor):
    sheared_wave(-1.5)
    larmor(*RUN, "time.end=0.3", "-o", "one")
    restart = [*RUN, "initial.file=one/checkpoint.h5", "initial.c=c", "time.steps=0", "--overwrite"]
    assert "torn by" in larmor(*restart).stderr
    assert "torn by" not in larmor(*restart, "initial.time=0.3").stderr
    assert not larmor(*restart, "initial.time=0.3", "grid.cells=64").stderr
    assert "torn by" in larmor(*RUN, "--resume", "grid.shear=-1", "-o", "one").stderr


@pytest.mark.parametrize(
    ("case", "words", "message"),
    [
        ("mri", ["parameters.B_ext=[0.1,0,0]"], "imposed Bx"),
        ("roberts", ["grid.shear=1", "parameters.B_ext=[0.1,0,0]"], "imposed Bx"),
        ("orszag_tang", ["grid.shear=1"], "lies on faces"),
        ("mri", ["boundary.x=outflow"], "can't have walls in x"),
        ("mri", ["boundary.y=outflow"], "can't have walls in y"),
        ("mri", ["grid.cells=[1,8,8]"], "needs cells along x"),
        ("mri", ["output.spectra_planes={y=0}"], "isn't periodic in x"),
        ("passive_scalar", ["grid.shear=1", "parameters.mean_gradient=[0,1,0]"], "would tilt"),
    ],
)
def test_what_cannot_be_right_is_refused_with_the_reason(refused, case, words, message):
    error = refused("run", ROOT / f"config/{case}.toml", *words)
    assert message in error
    assert "^" in error
