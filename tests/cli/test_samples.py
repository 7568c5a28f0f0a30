"""The small models against theory, or against the same calculation in NumPy."""

import itertools
import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from helpers import ROOT, fields, series


@pytest.fixture
def shipped(larmor):
    """Runs the model's case as it ships, and gives the series."""

    def run(name):
        larmor("run", ROOT / "config" / f"{name}.toml")
        return series(name)

    return run


@pytest.fixture
def solve(larmor):
    """Runs a model from arrays or expressions, and gives the last fields. The series is in out/."""

    def run(model, cells, initial, *words):
        Path("own.toml").write_text(f"model = '{model}'\ngrid.cells = {cells}\n")
        with h5py.File("start.h5", "w") as file:
            for name, start in initial.items():
                if isinstance(start, str):
                    words += (f"initial.{name}={json.dumps(start)}",)
                else:
                    file[f"fields/{name}"] = start
            if "fields" in file:
                words += ("initial.file=start.h5",)
        larmor("run", "own.toml", *words, "-o", "out", "--overwrite")
        return {name: values.squeeze() for name, values in fields("out").items()}

    return run


def centres(cells, size=2 * np.pi):
    return (np.arange(cells) + 0.5) * size / cells


def neighbours(array, mode):
    """Gives each offset in {-1, 0, 1}ⁿ with the array as seen from there."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(array, 1, mode), (3,) * array.ndim)
    for offset in itertools.product((-1, 0, 1), repeat=array.ndim):
        yield offset, windows[(..., *np.add(offset, 1))]


def test_a_hot_spot_spreads_as_a_gaussian(shipped):
    rows = shipped("heat")
    assert rows["error"].max() < 1e-5
    np.testing.assert_allclose(rows["Tm"], 2 * np.pi * 0.04 / 6**2, rtol=1e-12)
    x = centres(128, 6) - 3
    spot = 0.04 / 0.24 * np.exp(-(x**2 + x[:, None] ** 2) / (2 * 0.24))
    np.testing.assert_allclose(fields("heat")["T"][0], spot, atol=1e-6)


def test_heat_settles_where_conduction_balances_the_source(solve):
    # -(κ T')' for T = sin x and κ = 2 + cos x.
    words = ["parameters.kappa=2 + cos(x)", "parameters.source=2 * sin(x) + sin(2 * x)"]
    found = solve("heat", [32, 1, 1], {}, *words, "time.end=15")
    np.testing.assert_allclose(found["T"], np.sin(centres(32)), atol=2e-6)


def test_a_pulse_of_sound_is_the_spherical_wave(shipped):
    rows = shipped("acoustic")
    assert rows["error"].max() < 2e-3
    assert np.ptp(rows["energy"]) < 0.01 * rows["energy"][0]
    x = centres(64, 8) - 4
    r = np.sqrt(x**2 + x[:, None] ** 2 + x[:, None, None] ** 2)
    wave = sum(s * np.exp(-((s / 0.4) ** 2) / 2) for s in (r - 2, r + 2)) / (2 * r)
    assert np.abs(fields("acoustic")["p"] - wave).max() < 0.02 * wave.max()


def test_sound_stands_between_rigid_walls(solve):
    words = ["parameters.speed=2", "boundary.x=wall", "time.dt=2e-3", "time.end=1"]
    found = solve("acoustic", [32, 1, 1], {"p": "cos(1.5 * x)"}, *words)
    x = centres(32)
    np.testing.assert_allclose(found["p"], np.cos(1.5 * x) * np.cos(3), atol=2e-5)
    np.testing.assert_allclose(found["ux"], np.sin(1.5 * x) * np.sin(3) / 2, atol=2e-5)


DYED_GAS = ["parameters.entropy=false", "parameters.magnetic=false", "time.dt=0.01", "time.end=2"]


def test_dye_drifts_and_diffuses_while_shear_feeds_it_from_the_gradient(solve):
    # With ν = κ the flow and the dye's response decay alike, so the response is resonant.
    words = ["parameters.nu=0.1", "parameters.kappa=0.1", "parameters.mean_gradient=[3,0,0]"]
    start = {"ux": "0.2 * sin(z)", "uz": "0.5", "cc": "cos(2 * z)"}
    found = solve("passive_scalar", [1, 1, 48], start, *DYED_GAS, *words)
    t = 2
    z = centres(48) - 0.5 * t
    free = np.exp(-0.1 * 4 * t) * np.cos(2 * z)
    fed = -3 * 0.2 * t * np.exp(-0.1 * t) * np.sin(z)
    np.testing.assert_allclose(found["cc"], free + fed, atol=5e-6)


def test_dye_is_conserved_in_a_strong_sound_wave(solve):
    start = {"lnrho": "0.3 * cos(z)", "cc": "cos(z)"}
    solve(
        "passive_scalar",
        [1, 1, 48],
        start,
        *DYED_GAS,
        "parameters={nu=0.1,kappa=0.1,entropy=false,magnetic=false}",
    )
    rows, z = series("out"), centres(48)
    np.testing.assert_allclose(
        rows["rhoccm"], np.mean(np.exp(0.3 * np.cos(z)) * np.cos(z)), atol=1e-6
    )
    assert rows["ccrms"][-1] < 0.9 * rows["ccrms"][0]


def test_turbulence_mixes_dye_at_the_mixing_length_rate(shipped):
    rows = shipped("passive_scalar")
    steady = rows["t"] > 30
    ratio = rows["kappa_t"][steady].mean() / rows["mixing_length_estimate"][steady].mean()
    assert 1 < ratio < 5


def test_a_mixture_separates_and_loses_free_energy(shipped):
    rows = shipped("cahn_hilliard")
    assert np.ptp(rows["cm"]) < 1e-14
    assert np.all(np.diff(rows["free_energy"]) < 0)
    assert np.mean(np.abs(fields("cahn_hilliard")["c"]) > 0.7) > 0.5


def test_small_waves_in_a_mixture_grow_at_the_linear_rate(solve):
    words = ["parameters.mobility=0.5", "parameters.kappa=0.2", "time.end=1"]
    start = {"c": "1e-6 * (cos(x) + cos(2 * x) + cos(3 * x))"}
    found = solve("cahn_hilliard", [64, 1, 1], start, *words)
    k = np.array([1, 2, 3])
    rates = np.log(np.abs(np.fft.rfft(found["c"])[k]) / (32 * 1e-6))
    np.testing.assert_allclose(rates, 0.5 * k**2 * (1 - 0.2 * k**2), rtol=1e-4)


def test_a_step_relaxes_to_the_tanh_interface(solve):
    words = ["grid.size=20", "grid.origin=-10", "boundary.x=wall", "time.end=100"]
    found = solve("cahn_hilliard", [48, 1, 1], {"c": "sign(x)"}, *words)
    np.testing.assert_allclose(found["c"], np.tanh((centres(48, 20) - 10) / 2**0.5), atol=2e-4)
    assert 20 * series("out")["free_energy"][-1] == pytest.approx(8**0.5 / 3, rel=1e-4)


@pytest.mark.parametrize("mode", ["wrap", "symmetric"])
def test_the_filters_are_their_convolutions(solve, mode):
    image = np.random.default_rng(1).random((5, 6, 7))
    walls = [f"boundary.{axis}=wall" for axis in "xyz" if mode != "wrap"]
    found = solve("image_filter", [7, 6, 5], {"image": image, "edges": "0"}, *walls, "time.steps=1")
    blurred, slope = 0, 0
    for offset, shifted in neighbours(image, mode):
        weight = 0.5 ** np.count_nonzero(offset) / 8
        blurred += weight * shifted
        slope += 2 * weight * np.multiply.outer(offset, shifted)
    np.testing.assert_allclose(found["image"], blurred, atol=1e-15)
    np.testing.assert_allclose(found["edges"], np.linalg.norm(slope, axis=0), atol=1e-15)


def test_the_rim_of_a_noisy_disc_is_found(shipped):
    assert np.ptp(shipped("image_filter")["brightness"]) < 1e-14
    x = centres(256, 2) - 1
    pixels_from_rim = 128 * np.abs(np.hypot(x, x[:, None]) - 0.6)
    edges = fields("image_filter")["edges"][0]
    # Eight blurs and Sobel's own difference spread a step with a variance of 8/2 + 1/3.
    assert edges[pixels_from_rim < 0.5].mean() == pytest.approx(
        (2 * np.pi * 13 / 3) ** -0.5, rel=0.05
    )
    assert edges[pixels_from_rim > 8].max() < 0.1


def test_the_r_pentomino_settles_at_116_cells(shipped):
    population = shipped("life")["population"]
    assert (population[0], population[-1]) == (5, 116)


@pytest.mark.parametrize("mode", ["wrap", "constant"])
def test_a_soup_follows_the_rules_of_life(solve, mode):
    alive = np.random.default_rng(1).integers(2, size=(23, 31))
    walls = [f"boundary.{axis}=wall" for axis in "xy" if mode != "wrap"]
    found = solve("life", [31, 23, 1], {"alive": alive}, *walls, "time.steps=30")
    for _ in range(30):
        block = sum(shifted for _, shifted in neighbours(alive, mode))
        alive = np.where(block == 4, alive, block == 3)
    assert alive.any()
    np.testing.assert_array_equal(found["alive"], alive)
