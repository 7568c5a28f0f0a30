"""inverse_laplace and solenoidal, and the models that rest on them."""

import os
from pathlib import Path

import h5py
import larmor as package
import numpy as np
import pytest
from helpers import (
    ROOT,
    assert_same_fields,
    fields,
    on_doubles,
    particles,
    series,
    write_case,
)

RUN = ["run", "case.toml"]
SOLVE = "field f, p; next p = {}(f);"
PROJECT = """
    field vec3 u;
    field d;
    boundary u = stress_free_image(u);
    next u = solenoidal(u);
    diagnostic worst = max(abs(div(u)));
    diagnostic urms = rms(u);
"""
NOISE = 'initial.u = "vec3(noise(), noise(), noise())"\ntime = { dt = 1, steps = 1 }\n'


def assert_close(first, second, tolerance):
    first, second = fields(first) | particles(first), fields(second) | particles(second)
    assert first.keys() == second.keys()
    for name in first:
        assert np.abs(first[name] - second[name]).max() < tolerance, name


@pytest.mark.parametrize("cells", [[12, 10, 8], [9, 7, 5], [1, 15, 6], [14, 1, 1]], ids=str)
def test_a_periodic_solve_is_numpy_s(larmor, cells):
    size = [2.0, 3.0, 5.0]
    write_case(
        SOLVE.format("inverse_laplace"),
        f"grid = {{ cells = {cells}, size = {size} }}\n"
        'initial.f = "1 + noise()"\ntime = { dt = 1, steps = 1 }',
    )
    larmor(*RUN)
    state = fields("case")
    waves = [2 * np.pi * np.fft.fftfreq(n, side / n) for n, side in zip(cells, size, strict=True)]
    squares = sum(k**2 for k in np.meshgrid(*waves[::-1], indexing="ij"))
    squares[0, 0, 0] = np.inf
    assert np.abs(state["p"] - np.fft.ifftn(-np.fft.fftn(state["f"]) / squares).real).max() < 1e-14


# Along the walled axis w in [0, 1], times cos(2 h) along a periodic one.
BETWEEN_WALLS = {
    "inverse_laplace_dirichlet": ("sin(pi * w)", lambda w: -np.sin(np.pi * w) / (np.pi**2 + 4)),
    "inverse_laplace_neumann": ("cos(pi * w)", lambda w: -np.cos(np.pi * w) / (np.pi**2 + 4)),
    "inverse_laplace": ("1", lambda w: (np.exp(-2 * w) + np.exp(2 * w - 2) - 2) / 8),
}


@pytest.mark.parametrize(
    ("function", "axis", "order", "stretch"),
    [
        ("inverse_laplace", "z", 6, "s"),
        ("inverse_laplace", "x", 4, "(s + s^2) / 2"),
        ("inverse_laplace_dirichlet", "y", 2, "s"),
        ("inverse_laplace_neumann", "z", 6, "(2 * s + s^2) / 3"),
    ],
)
def test_a_solve_between_walls_converges_at_the_grid_s_order(
    larmor, function, axis, order, stretch
):
    source, solution = BETWEEN_WALLS[function]
    across = "y" if axis == "x" else "x"
    write_case(
        SOLVE.format(function),
        f"""
        grid = {{ order = {order}, origin = 0, stretch.{axis} = "{stretch}" }}
        initial.f = "({source.replace("w", axis)}) * cos(2 * {across})"
        time = {{ dt = 1, steps = 1 }}
        """,
    )
    errors = []
    for count in (16, 32):
        cells = [count if name == axis else 6 for name in "xyz"]
        size = [1 if name == axis else 2 * np.pi for name in "xyz"]
        grid = [f"grid.cells={cells}", f"grid.size={size}", f"boundary.{axis}=symmetric"]
        larmor(*RUN, *grid, "--overwrite")
        state = package.open_state("case/checkpoint.h5")
        exact = solution(state[axis]) * np.cos(2 * state[across])
        errors.append(float(abs(state["p"] - exact).max()))
    assert errors[1] < 1e-4
    assert np.log2(errors[0] / errors[1]) > order - 0.7


@pytest.mark.parametrize(
    "grid",
    [
        ["grid.cells=[12,9,8]"],
        ["grid.cells=[8,9,12]", "boundary.z.d=symmetric", "grid.stretch.z=(s+s^2)/2"],
        ["grid.cells=[11,1,8]", "boundary.x.d=symmetric", "grid.order=4"],
    ],
    ids=["periodic", "stretched", "flat"],
)
def test_no_divergence_is_left_in_any_cell(larmor, grid):
    write_case(PROJECT, NOISE + "output.series_every = 1")
    larmor(*RUN, *grid, "time.steps=2")
    worst, urms = series("case")["worst"], series("case")["urms"]
    assert worst[0] > 1
    assert worst[1] < 1e-13 * worst[0]
    assert urms[1] > 0.5 * urms[0]
    assert urms[2] == pytest.approx(urms[1], rel=1e-13)


def test_a_projection_removes_the_gradient_and_keeps_the_curl(larmor):
    write_case(
        "field vec3 u; field d; next d = length(solenoidal(u) - vec3(sin(y), cos(z), 2));",
        'grid.cells = 12\ninitial.u = ["sin(y) + sin(2 * x)", "cos(z)", "2 + cos(z)"]\n'
        "time = { dt = 1, steps = 1 }",
    )
    larmor(*RUN)
    assert fields("case")["d"].max() < 1e-14


def test_the_divergence_at_a_sheared_face_falls_with_the_order(larmor):
    """A third of the box is as far from a whole cell at both sizes."""
    wave = "(x / 3 + y + z)"
    write_case(
        PROJECT,
        f"""
        grid = {{ shear = "-1 / 3", origin = "-pi" }}
        initial = {{ u = ["sin{wave}", "cos{wave}", 0], time = 1 }}
        time = {{ dt = 1e-14, steps = 1 }}
        """,
    )
    worst = []
    for cells in (16, 32):
        larmor(*RUN, f"grid.cells=[{cells},{cells},8]", "--overwrite")
        worst.append(series("case")["worst"][-1])
    assert worst[1] < 1e-6
    assert worst[1] < worst[0] / 2**4.5


CASES = {
    "gravity": ("jeans", "grid.cells=[12,10,9]", "grid.shear=-0.5", "parameters.four_pi_G=1"),
    "convection": ("rayleigh_benard", "grid.cells=[8,6,12]"),
    "sheared_dynamo": ("abc_dynamo", "grid.cells=[10,9,8]", "grid.shear=-0.4"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_bits_do_not_depend_on_ranks_threads_or_resumes(larmor, same_bits, name):
    case, *settings = CASES[name]
    run = ["run", ROOT / "config" / f"{case}.toml", *settings, "time.steps=4"]
    assert "round-off" in larmor(*run, "-o", "one").stdout
    same_bits(run, (1, 1, 1), "parallel.threads=2")
    same_bits(run, (2, 1, 3))
    larmor(*run, "time.steps=1", "-o", "resumed")
    larmor(*run, "--resume", "-o", "resumed", "parallel.ranks=[1,2,1]", ranks=2)
    assert_same_fields("one", "resumed")


def test_the_doubles_agree_with_the_cpu_and_with_themselves(larmor, same_bits):
    case, *settings = CASES["convection"]
    run = ["run", ROOT / "config" / f"{case}.toml", *settings, "time.steps=2"]
    larmor(*run, "-o", "cpu")
    larmor(*run, "-o", "one", "parallel.device=cuda", env=on_doubles(0))
    assert_close("cpu", "one", 1e-13)
    same_bits(run, (1, 1, 2), seed=2)
    same_bits(run, (2, 1, 2), "parallel.buffers=direct", seed=3, direct=True)


def test_single_precision_follows_double(larmor):
    case, *settings = CASES["convection"]
    run = ["run", ROOT / "config" / f"{case}.toml", *settings, "time.steps=4", "time.dt=0.05"]
    larmor(*run, "-o", "double", "initial.T=0.1*cos(pi*x)*sin(pi*z)")
    larmor(*run, "-o", "single", "initial.T=0.1*cos(pi*x)*sin(pi*z)", "grid.precision=single")
    assert np.abs(fields("double")["uz"]).max() > 1e-3
    assert_close("double", "single", 1e-6)


@pytest.mark.parametrize("name", ["gravity_tracers", "gravity_tracers_shear"])
def test_gravity_and_tracers_agree_with_other_codes(larmor, same_bits, name):
    folder = Path(os.environ["LARMOR_REFERENCE_DIR"], name)
    if not folder.exists():
        pytest.skip("the other codes' results are absent")
    run = ["run", folder / "case.toml"]
    larmor(*run, "-o", "one")
    larmor(*run, "-o", "doubles", "parallel.device=cuda", ranks=2, env=on_doubles())
    assert_close("one", "doubles", 1e-11)
    same_bits(run, (2, 2, 2))

    with h5py.File(folder / "expected.h5") as file:
        assert np.abs(particles("one")["tracers/position"] - file["tracers/position"]).max() < 1e-11
    for field, expected in fields(folder / "expected.h5").items():
        assert np.abs(fields("one")[field] - expected).max() < 1e-11, field


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_step_copies_no_field_to_the_host(larmor, ranks):
    """All the steps together may copy less than one field of one rank."""
    words = ['model=["mhd","self_gravity","tracers"]', "particles.count=500", "grid.cells=20"]
    allowed = {"LARMOR_DOUBLE_DOWNLOADS": str(8 * 20**3 // ranks)}
    bench = ["bench", *words, "--steps=4", "parallel.device=cuda"]
    larmor(*bench, ranks=ranks, env=on_doubles(direct=True) | allowed)
    if ranks > 1:
        staged = larmor(*bench, ranks=ranks, env=on_doubles() | allowed, status=1)
        assert "LARMOR_DOUBLE_DOWNLOADS" in staged.stderr


def test_an_unresolved_jeans_length_is_reported(larmor):
    """Four cells are π/2 long, which is the Jeans length where 4πGρ = 16."""
    run = ["run", ROOT / "config/jeans.toml", "grid.cells=[16,1,1]", "initial.lnrho=0"]
    run += ["time.steps=2", "--overwrite"]
    assert "Jeans length" not in larmor(*run, "parameters.four_pi_G=15.9").stderr
    assert "Jeans length" in larmor(*run, "parameters.four_pi_G=16.1").stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("boundary={x='symmetric',y='symmetric'}", "walls on more than one axis"),
        ("grid.stretch.x=s+sin(2*pi*s)/20", "stretched along the periodic axis x"),
        ("boundary.z=symmetric", "fewer cells between its walls"),
    ],
)
def test_other_grids_are_refused(refused, setting, cause):
    write_case(SOLVE.format("inverse_laplace"), "grid.cells = [8, 8, 4]\ntime.dt = 1")
    assert cause in refused(*RUN, "time.steps=1", setting)


@pytest.mark.parametrize("shear", [0, -1e-12])
def test_an_incompressible_model_projects_its_first_state(larmor, shear):
    Path("case.toml").write_text(f"""
        model = "incompressible_mhd"
        grid = {{ cells = [8, 6, 1], shear = {shear} }}
        parameters = {{ magnetic = false, nu = 0.01 }}
        initial.u = ["sin(x)", "cos(x)", 0]
        time.steps = 2
        """)
    larmor(*RUN)
    assert series("case")["divumax"][0] < 1e-12
    assert abs(fields("case")["uy"].mean()) < 1e-12


def test_the_pressure_bears_every_force(larmor):
    Path("case.toml").write_text("""
        model = ["boussinesq", "dust"]
        grid = { cells = [1, 1, 32], origin = 0 }
        parameters = { magnetic = false, nu = 0.01, gravity = [0, 0, -1], dust_density = 2 }
        initial.T = "cos(z)"
        particles.count = 32
        particles.position = [0, 0, "(dust.id + 0.5) * dz"]
        particles.velocity = [0, 0, "cos(dust.position.z)"]
        time = { steps = 0, dt = 1e-6 }
        diagnostics.miss = "max(abs(pressure - 3 * sin(z)))"
        """)
    larmor(*RUN)
    assert series("case")["miss"][0] < 1e-5


def test_gravity_is_right_next_to_an_open_wall(larmor):
    Path("case.toml").write_text("""
        model = ["mhd", "self_gravity"]
        grid = { cells = [1, 1, 16], size = 2, origin = -1 }
        parameters = { magnetic = false, entropy = false, nu = 0.01 }
        boundary.z = "outflow"
        time = { steps = 1, dt = 1e-8 }
        """)
    larmor(*RUN)
    z = (np.arange(16) + 0.5) / 8 - 1
    assert fields("case")["uz"].ravel() / 1e-8 == pytest.approx(-z, abs=1e-6)


def test_an_initial_field_can_be_projected(larmor):
    write_case(PROJECT, "grid.cells = 8\ntime = { dt = 1, steps = 0 }")
    larmor(*RUN, "initial.u=solenoidal(vec3(noise(), noise(), noise()))")
    assert series("case")["worst"][0] < 1e-13
    assert series("case")["urms"][0] > 0.5
