"""Tracers, dust, and particles with rules of the user's own."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from helpers import assert_same_fields, fields, on_doubles, particles, series, write_case

RUN = ["run", "case.toml"]
FROZEN = """
    field c;
    particles dots;
    field dots.seen;
    next dots.seen = sample(c, dots);
"""
FALLING = """
    field n;
    particles dots;
    field vec3 dots.velocity;
    ddt dots.position = dots.velocity;
    next dots.velocity = dots.velocity * wall_signs(dots.position);
    diagnostic number = mean(deposit(1, dots)) * Lx * Ly * Lz;
    diagnostic speed = rms(dots.velocity);
"""

# Fast shear and long steps, so that particles cross every rank and every side.
EVERYTHING = """
model = ["mhd", "dust", "tracers"]
grid = { cells = [12, 11, 10], size = [3, 2.5, 3], origin = -1.5, shear = -4 }
boundary.z = "stress_free"
parameters = { nu = 0.05, magnetic = false, entropy = false, dust_density = 0.1 }
initial.u = "0.1 * vec3(noise(), noise(), noise())"
particles.count = 700
particles.dust = { interpolation = "cubic", velocity = "vec3(noise(), noise(), noise())" }
time.steps = 8
output = { trajectories_every = 0.02, trajectories_count = 50, trajectories = ["rho"] }
"""


def trajectories(folder):
    return [particles(path) for path in sorted(Path(folder).glob("trajectories/*.h5"))]


def test_the_bits_do_not_depend_on_ranks_device_or_resumes(larmor, same_bits):
    Path("case.toml").write_text(EVERYTHING)
    larmor(*RUN, "-o", "one")
    same_bits(RUN, (1, 1, 1), "parallel.threads=2")
    same_bits(RUN, (2, 2, 1), "parallel.buffers=direct", seed=3, direct=True)
    same_bits(RUN, (1, 3, 2))
    larmor(*RUN, "time.steps=3", "-o", "resumed", ranks=2)
    larmor(*RUN, "--resume", "-o", "resumed", "parallel.ranks=[3,1,1]", ranks=3)
    assert_same_fields("one", "resumed")
    assert len(trajectories("one")) > 2
    assert trajectories("one")[0]["dust/rho"].shape == (50,)
    for folder in ("other", "resumed"):
        np.testing.assert_equal(trajectories(folder), trajectories("one"))


def test_sixty_four_ranks_hold_fewer_particles_than_ranks(larmor, same_bits):
    write_case(
        FALLING + "next n = inverse_laplace(deposit(1, dots));",
        "grid.cells = 12\ntime = { dt = 1, steps = 2 }\n"
        'particles = { count = 40, velocity = "9 * vec3(noise(), noise(), noise())" }',
    )
    larmor(*RUN, "-o", "one")
    same_bits(RUN, (4, 4, 4))


@pytest.mark.parametrize(("interpolation", "order"), [("linear", 2), ("cubic", 4), ("quintic", 6)])
def test_interpolation_converges_at_its_order(larmor, interpolation, order):
    write_case(
        FROZEN,
        f"""
        grid.stretch.z = "s + sin(2 * pi * s) / 20"
        initial.c = "sin(x + 1) * cos(y) * sin(z)"
        particles = {{ count = 3000, interpolation = "{interpolation}" }}
        time = {{ dt = 1, steps = 1 }}
        """,
    )
    errors = []
    for cells in (16, 32):
        larmor(*RUN, f"grid.cells={cells}", "--overwrite")
        found = particles("case")
        x, y, z = found["dots/position"].T
        errors.append(np.std(found["dots/seen"] - np.sin(x + 1) * np.cos(y) * np.sin(z)))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.25)


@pytest.mark.parametrize("scheme", ["rk3", "ssp_rk3"])
def test_tracers_circle_in_a_prescribed_flow(larmor, scheme):
    Path("case.toml").write_text(f"""
        model = ["induction", "tracers"]
        grid = {{ cells = 8, size = 4, origin = -2 }}
        parameters = {{ u = ["-y", "x", 0], eta = 0.01 }}
        particles = {{ count = 5, position = ["0.3 * tracers.id", 0, 0.5] }}
        time = {{ dt = 0.01, steps = 100, scheme = "{scheme}" }}
        """)
    larmor(*RUN)
    expected = np.outer(0.3 * np.arange(5), [np.cos(1), np.sin(1), 0]) + np.array([0, 0, 0.5])
    # Third order leaves a relative error of t dt³ / 24.
    assert np.abs(particles("case")["tracers/position"] - expected).max() < 1.2 * 1e-6 / 24


def test_particles_bounce_off_walls_and_wrap_under_shear(larmor):
    write_case(
        FALLING,
        """
        grid = { cells = 8, size = 1, origin = -0.5, shear = -1 }
        boundary.z = "symmetric"
        particles = { count = 1, position = [0.2, 0.1, 0.3], velocity = [0.5, 0, 0.4] }
        time = { dt = 0.125, steps = 8 }
        """,
    )
    larmor(*RUN, ranks=2)
    found = particles("case")
    # y = 0.1 + S (0.2 t + 0.25 t²), and the image beyond x = 0.5 is shifted by S Lx t, a whole box.
    assert found["dots/position"][0] == pytest.approx([-0.3, -0.35, 0.3], abs=1e-14)
    assert list(found["dots/velocity"][0]) == [0.5, 0, -0.4]


def test_a_bounce_under_gravity_keeps_the_energy(larmor):
    Path("case.toml").write_text("""
        model = ["incompressible_mhd", "dust"]
        grid = { cells = [1, 1, 8], size = 1, origin = 0 }
        boundary.z = "stress_free"
        parameters = { magnetic = false, nu = 0.01, stopping_time = 1e12, gravity = [0, 0, -1] }
        particles = { count = 20, position = [0, 0, "0.02 + 0.1 * uniform()"] }
        time = { dt = 0.05, steps = 100 }
        diagnostics.energy = "mean(dust.position.z + dust.velocity.z^2 / 2)"
        """)
    larmor(*RUN)
    assert np.ptp(series("case")["energy"]) < 1e-11


@pytest.mark.parametrize(
    "grid",
    [
        ["grid.shear=-0.7", "initial.time=0.3", "grid.precision=single"],
        ["boundary.x=symmetric", "boundary.z=symmetric", "grid.stretch.z=(s+s^2)/2"],
        ["grid.cells=[1,9,8]"],
    ],
    ids=["sheared", "walled", "flat"],
)
def test_a_deposit_keeps_every_particle(larmor, grid):
    write_case(
        FALLING,
        "grid.cells = [7, 9, 8]\ntime = { dt = 0.5, steps = 4 }\noutput.series_every = 0.5\n"
        'particles = { count = 1000, velocity = "vec3(noise(), noise(), noise())" }',
    )
    larmor(*RUN, *grid, ranks=2)
    tolerance = 1e-6 if "grid.precision=single" in grid else 1e-13
    assert series("case")["number"] == pytest.approx(1000, rel=tolerance)


def test_a_deposit_has_the_weights_of_cloud_in_cell(larmor):
    write_case(
        FALLING + "next n = deposit(2, dots);",
        "grid = { cells = 8, size = 8, origin = 0 }\ntime = { dt = 1, steps = 1 }\n"
        "particles = { count = 1, position = [0.25, 3.5, 5.0] }",
    )
    larmor(*RUN)
    expected = np.zeros((8, 8, 8))
    expected[4:6, 3, 0], expected[4:6, 3, 7] = 0.75, 0.25
    assert np.abs(fields("case")["n"] - expected).max() < 1e-14


CROWDING = """
    grid = { cells = 8, size = 8, origin = 0 }
    particles = { count = 200000, velocity = "(vec3(1, 1, 1) - dots.position) / 20" }
    time = { dt = 1, steps = 19 }
    parallel.ranks = [1, 2, 2]
"""
DRIFTING = "field n; particles dots; field vec3 dots.velocity; ddt dots.position = dots.velocity;"


def test_a_crowded_rank_gets_more_room_or_stops_with_a_checkpoint(larmor):
    write_case(DRIFTING, CROWDING)
    larmor(*RUN, "-o", "one", ranks=4)
    found = particles("one")
    assert np.abs(found["dots/position"] - 1 + found["dots/velocity"]).max() < 1e-13
    assert len(np.unique(found["dots/velocity"], axis=0)) == 200000

    scarce = on_doubles() | {"LARMOR_DOUBLE_MEMORY": str(24 << 20)}
    stopped = larmor(*RUN, "parallel.device=cuda", ranks=4, env=scarce, status=1)
    assert "crowding" in stopped.stderr
    larmor(*RUN, "--resume", ranks=4)
    assert_same_fields("one", "case")


def test_a_model_may_have_diagnostics_of_particles_alone(larmor):
    write_case(
        DRIFTING + "diagnostic top = max(dots.position.z); diagnostic all = sum(dots.id);",
        "grid.cells = 8\ntime = { dt = 1, steps = 2 }\n"
        'particles = { count = 10, position = [0, 0, "dots.id / 10"], velocity = [0, 0, 0.25] }',
    )
    larmor(*RUN, ranks=2)
    assert series("case")["top"][-1] == pytest.approx(1.4)
    assert series("case")["all"][-1] == 45


def test_a_file_s_particles_start_a_run(larmor, refused):
    write_case(DRIFTING, "grid.cells = 8\ntime = { dt = 1, steps = 1 }\ninitial.file = 'in.h5'")
    start = np.array([[0.5, 1, 2], [3, 2, 1]])
    with h5py.File("in.h5", "w") as file:
        file["fields/n"], file["dots/position"] = np.zeros((8, 8, 8)), start
    assert "lacks /dots/velocity" in refused(*RUN)
    larmor(*RUN, "particles.velocity=[0.125,0,0]")
    assert np.abs(particles("case")["dots/position"] - start - [0.125, 0, 0]).max() < 1e-15


def test_particles_that_are_not_finite_stop_the_run(larmor):
    write_case(
        DRIFTING + "ddt dots.velocity = vec3(sqrt(1.5 - t), 0, 0);",
        "grid.cells = 8\ntime = { dt = 1, steps = 3 }\nparticles.count = 10",
    )
    assert "dots" in larmor(*RUN, status=3, ranks=2).stderr


def test_the_plan_counts_particles_and_transforms(larmor):
    def plan(models, *more):
        words = ["plan", f"model={json.dumps(models)}", "grid.cells=1024", *more, "--json"]
        return json.loads(larmor(*words, "--nodes=16", "--devices-per-node=4").stdout)

    bare = plan(["mhd"])
    full = plan(["mhd", "self_gravity", "tracers"], "particles.count=100000000")
    assert full["transform_bytes"] > 8 * 1024**3 / 64
    assert full["particle_bytes"] > 0
    assert full["memory_bytes"] - bare["memory_bytes"] > (8 * 1024**3 + 32 * 1e8) / 64


@pytest.mark.parametrize(
    ("rule", "settings", "cause"),
    [
        ("", [], "say how many"),
        ("", ["particles.cuont=5"], "'count'"),
        ("", ["particles.dost.count=5"], "no particles 'dost'"),
        ("ddt dots.velocity = vec3(n, 0, 0);", ["particles.count=5"], "sample(..., dots)"),
        ("ddt n = dots.position.x;", ["particles.count=5"], "deposit()"),
        ("ddt dots.id = 1;", ["particles.count=5"], "can't change"),
        ("diagnostic d = rms(div(dots.velocity));", ["particles.count=5"], "no neighbours"),
    ],
)
def test_mistakes_are_refused_with_their_cause(refused, rule, settings, cause):
    write_case(DRIFTING + rule, "grid.cells = 8\ntime = { dt = 1, steps = 1 }")
    assert cause in refused(*RUN, *settings)
