"""Fields on faces, periodic and between walls."""

import numpy as np
import pytest
from helpers import assert_same_run, fields, series, write_case

# Sound on a staggered grid.
SOUND = """
import staggered;
field p;
field vec3 v on faces;
ddt p = -face_div(v);
ddt v = -face_grad(p);
boundary rigid { p = mirror(p); v = reflect(mirror(v)); }
boundary open { p = -mirror(p); v = -reflect(mirror(v)); }
diagnostic divergence = max(abs(face_div(v)));
"""
UNIT_BOX = "grid = { cells = [8, 6, 4], size = 1 }\ntime = { dt = 1e-3, steps = 0 }\n"


def test_each_component_starts_from_its_own_face(larmor):
    write_case(SOUND, UNIT_BOX + "initial.v = 'vec3(1, 1, 1) * (x + 10 * y + 100 * z)'")
    larmor("run", "case.toml")
    z, y, x = np.meshgrid(*((np.arange(n) + 0.5) / n for n in [4, 6, 8]), indexing="ij")
    for name, shift in {"vx": 1 / 16, "vy": 10 / 12, "vz": 100 / 8}.items():
        assert fields("case")[name] == pytest.approx(x + 10 * y + 100 * z - shift, abs=1e-13)


@pytest.mark.parametrize("walls", [[], ["boundary.x=open", "boundary.z=open"]])
def test_a_field_from_a_potential_has_no_divergence(larmor, walls):
    potential = "vec3(exp(sin(2*pi * (y + z))), cos(2*pi * (x - z))^3, sin(2*pi * (x + 2 * y)))"
    write_case(SOUND, UNIT_BOX + f"initial.v = 'from_potential({potential})'")
    larmor("run", "case.toml", *walls)
    assert abs(fields("case")["vx"]).max() > 1
    assert series("case")["divergence"][0] < 1e-13


@pytest.mark.parametrize(("wall", "mode"), [("rigid", "cos"), ("open", "sin")])
def test_a_standing_wave_has_the_frequency_of_the_staggered_grid(larmor, wall, mode):
    write_case(SOUND, UNIT_BOX + f"initial.p = '{mode}(pi * x) * {mode}(2*pi * y)'")
    words = ["run", "case.toml", f"boundary.x={wall}", f"boundary.y={wall}"]
    larmor(*words, "time.steps=200")
    kx, ky = 16 * np.sin(np.pi / 16), 12 * np.sin(2 * np.pi / 12)
    omega = np.hypot(kx, ky)
    along_y = getattr(np, mode)(2 * np.pi * (np.arange(6) + 0.5) / 6)[:, None]
    faces = np.pi * np.arange(9) / 8
    along_x = np.sin(faces) if wall == "rigid" else -np.cos(faces)
    exact = kx / omega * np.sin(omega * 0.2) * along_x * along_y
    state = fields("case")
    assert state["vx"][0] == pytest.approx(exact[:, :-1], abs=1e-7)
    assert state["vx_upper"][0] == pytest.approx(exact[:, 1:], abs=1e-7)

    larmor(*words, "time.steps=90", "parallel.ranks=[2,2,1]", "-o", "parts", ranks=4)
    larmor(*words, "time.steps=200", "parallel.ranks=[3,1,1]", "-o", "parts", "--resume", ranks=3)
    assert_same_run("case", "parts")


def test_a_face_on_a_wall_takes_the_wall_s_value(larmor):
    write_case(SOUND, UNIT_BOX + "boundary.x = ['rigid', { vx = 'value(0.5)' }]")
    larmor("run", "case.toml", "time.steps=1")
    state = fields("case")
    assert (state["vx"][..., 0] == 0.5).all() and (state["vx_upper"][..., -1] == 0.5).all()


@pytest.mark.parametrize(
    ("model", "case", "message"),
    [
        ("field c on faces;", "", "only a vector can lie on faces"),
        (SOUND + "forced v with speed 1;", "", "cannot lie on faces"),
        (SOUND + "field vx_upper;", "boundary.x = 'outflow'", "another field has that name"),
        (SOUND, "initial.v = 'from_potential(unit(2) * p)'", "only a function of position"),
        (SOUND, "initial.v = { rms = 1, shell = [6, 7] }", "this field lies on faces"),
    ],
)
def test_what_faces_cannot_do_is_refused(refused, model, case, message):
    write_case(model, UNIT_BOX + case)
    assert message in refused("run", "case.toml")


def test_a_stored_face_field_is_not_interpolated_or_given_new_walls(larmor, refused):
    write_case(SOUND, UNIT_BOX)
    larmor("run", "case.toml", "-o", "first")
    words = ["run", "case.toml", "initial.file=first/checkpoint.h5"]
    assert "use the same grid.cells" in refused(*words, "grid.cells=16")
    assert "lacks vx_upper" in refused(*words, "boundary.x=rigid")
