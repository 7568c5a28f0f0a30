"""Seed fields, against NumPy's FFT."""

from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_fields, fields

SIZE = np.array([2, 2, 1]) * np.pi


@pytest.fixture
def case():
    def write(initial):
        Path("model.ac").write_text("field c, d; field vec3 v;")
        Path("case.toml").write_text(
            f"model = 'model.ac'\ngrid = {{ cells = [16, 15, 9], size = {SIZE.tolist()} }}\n"
            f"time.steps = 0\n[initial]\n{initial}\n"
        )
        return "case.toml"

    return write


def transform(folder, names):
    """Wave vectors, and the amplitudes about the box's corner."""
    state = fields(folder)
    cells = state[names[0]].shape[::-1]
    axes = [2 * np.pi * np.fft.fftfreq(n, side / n) for n, side in zip(cells, SIZE, strict=True)]
    k = np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1])
    to_corner = np.exp(-0.5j * np.tensordot(SIZE / cells, k, 1))
    return k, np.stack([np.fft.fftn(state[name], norm="forward") * to_corner for name in names])


def assert_spectrum(k, amplitudes, rms, shell, mode_energy):
    size, energy = np.linalg.norm(k, axis=0), np.sum(abs(amplitudes) ** 2, axis=0)
    inside = (size > shell[0] - 1e-9) & (size < shell[1] + 1e-9)
    expected = np.zeros_like(energy)
    expected[inside] = mode_energy(size[inside])
    assert energy == pytest.approx(expected * rms**2 / expected.sum(), abs=1e-14 * rms**2)


@pytest.mark.parametrize("helicity", [0, 1, -0.5])
def test_the_curl_has_the_rms_spectrum_and_helicity_asked_for(larmor, case, helicity):
    keys = f"rms = 0.3, of = 'curl', shell = [1, 6], slope = 4, peak = 3, helicity = {helicity}"
    larmor("run", case(f"v = {{ {keys} }}"))
    k, v = transform("case", ["vx", "vy", "vz"])
    curl = 1j * np.cross(k, v, axis=0)
    assert_spectrum(k, curl, 0.3, [1, 6], lambda k: (k / 3) ** np.where(k < 3, 4, -5 / 3) / k**2)
    assert abs(np.sum(k * v, axis=0)).max() < 1e-15
    twist = np.sum(curl * v.conj()).real / np.sum(np.linalg.norm(k, axis=0) * abs(v) ** 2)
    assert twist == pytest.approx(2 * helicity / (1 + helicity**2), abs=1e-13)


def test_the_spectrum_of_a_scalar_counts_the_axes_in_use(larmor, case):
    larmor("run", case("c = { rms = 2, shell = [2, 7], slope = -1 }"), "grid.cells=[16,15,1]")
    assert_spectrum(*transform("case", ["c"]), 2, [2, 7], lambda k: k**-2.0)


def test_every_resolution_samples_one_function(larmor, case):
    path = case("c = { rms = 1, shell = [0, 4] }\nv = { rms = 1, shell = [1, 4], helicity = 0.3 }")
    larmor("run", path, "-o", "coarse")
    larmor("run", path, "-o", "fine", "grid.cells=[48,45,27]")
    for name, fine in fields("fine").items():
        assert fine[1::3, 1::3, 1::3] == pytest.approx(fields("coarse")[name], abs=1e-13)


def test_the_bits_do_not_depend_on_the_ranks(larmor, case):
    path = case("v = { rms = 1, shell = [1, 6] }")
    larmor("run", path, "-o", "1")
    for ranks, split in [(3, "[1,3,1]"), (8, "[2,2,2]")]:
        larmor("run", path, "-o", ranks, f"parallel.ranks={split}", ranks=ranks)
        assert_same_fields("1", str(ranks))


def test_fields_and_seeds_draw_different_phases(larmor, case):
    path = case("c = { rms = 1, shell = [4, 7] }\nd = { rms = 1, shell = [4, 7] }")
    larmor("run", path, "-o", "first")
    larmor("run", path, "-o", "second", "seed=2")
    first, second = fields("first"), fields("second")
    assert abs(np.mean(first["c"] * first["d"])) < 0.2
    assert abs(np.mean(first["c"] * second["c"])) < 0.2


def test_expressions_see_the_seed(larmor, case):
    larmor("run", case("c = { rms = 1, shell = [1, 3] }"), "-o", "plain")
    larmor("run", case("c = { rms = 1, shell = [1, 3], then = '2 + c' }\nd = '3 * c'\nvx = 'd'"))
    seed, state = fields("plain")["c"], fields("case")
    assert np.array_equal(state["c"], 2 + seed)
    assert np.array_equal(state["vx"], 3 * seed)


def test_a_resumed_run_seeds_only_its_new_fields(larmor, case):
    path = case("c = { rms = 1, shell = [1, 3] }")
    Path("model.ac").write_text("field c; next c = 2 * c;")
    larmor("run", path, "time.steps=1")
    Path("model.ac").write_text("field c, d; next c = 2 * c;")
    larmor("run", path, "time.steps=2", "initial.d.rms=3", "initial.d.shell=[1,2]", "--resume")
    assert [fields("case")[name].std() for name in "cd"] == pytest.approx([4, 3])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("c = { rms = 1, shell = [1.1, 1.2] }", "is empty: the nearest |k| are 1 and 1.41421"),
        ("c = { rms = 1, shell = [1, 8] }", "needs 17 cells along x, and the grid has 16"),
        ("c = { rms = 1, shell = [3, 1] }", "give the smaller |k| first"),
        ("c = { shell = [1, 2] }", "needs the key 'rms'"),
        ("c = { rms = -1, shell = [1, 2] }", "initial.c.rms must be at least 0"),
        ("c = { rms = 1, shell = [1, 2], slop = 2 }", "did you mean 'slope'"),
        ("c = { rms = 1, shell = [1, 2], tail = 2 }", "give 'peak' too"),
        ("vx = { rms = 1, shell = [1, 2], of = 'curl' }", "'vx' is not a vector"),
        ("w = { rms = 1, shell = [1, 2] }", "'w'"),
        ("v = { rms = 1, shell = [1, 2] }\nvx = 1", "'vx' is set twice"),
    ],
)
def test_refusals(refused, case, line, cause):
    message = refused("run", case(line))
    assert cause in message and "case.toml:" in message
