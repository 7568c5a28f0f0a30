"""MHD's stabilisers, its corrections for long runs, and the numbers that it reports."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_run, fields, series

SIZE, CELLS = [6.0, 5.0, 3.0], [10, 9, 8]
SPACING = np.divide(SIZE, CELLS)


def run_mhd(larmor, case, *words, **options):
    Path("case.toml").write_text(f"model = 'mhd'\n{case}")
    return larmor("run", "case.toml", "--overwrite", *words, **options)


def shifted(f, axis, m):
    return np.roll(f, -m, axis=-1 - axis)


def stencil(f, axis, weights):
    return sum(w * shifted(f, axis, m) for m, w in enumerate(weights, -(len(weights) // 2)))


def derivative(f, axis):
    return stencil(f, axis, [-0.5, 0, 0.5]) / SPACING[axis]


def second(f, i, j):
    if i != j:
        return derivative(derivative(f, i), j)
    return stencil(f, i, [1, -2, 1]) / SPACING[i] ** 2


def grad(f):
    return np.stack([derivative(f, axis) for axis in range(3)])


def div(v):
    return sum(derivative(v[axis], axis) for axis in range(3))


def laplace(f):
    return sum(second(f, axis, axis) for axis in range(3))


def grad_div(v):
    return np.stack([sum(second(v[j], i, j) for j in range(3)) for i in range(3)])


def dot(a, b):
    return np.sum(a * b, axis=0)


def sixth(f, axis):
    return stencil(f, axis, [1, -6, 15, -20, 15, -6, 1])


def shock_profile(u):
    q = np.maximum(0, -div(u))
    for axis in range(3):
        q = np.max([shifted(q, axis, m) for m in [-1, 0, 1]], axis=0)
    for axis in range(3):
        q = stencil(q, axis, np.array([1, 6, 15, 20, 15, 6, 1]) / 64)
    return SPACING.min() ** 2 * q


def stabilising_rates(lnrho, u, ss, a, *, nu3, eta3, D3, nu_shock, eta_shock, chi_shock, D_shock):
    """At order 2, with gamma = 5/3, cp = 1.4, mu0 = 0.8 and upwinding."""

    def hyper(f):
        return sum(sixth(f, i) / SPACING[i] ** 6 for i in range(3))

    def upwind(f):
        return sum(abs(u[i]) * sixth(f, i) / (60 * SPACING[i]) for i in range(3))

    def diffusion(f, weight):
        return q * (laplace(f) + dot(grad(weight), grad(f))) + dot(grad(q), grad(f))

    q, j = shock_profile(u), (grad_div(a) - laplace(a)) / 0.8
    lnT = 5 / 3 * ss / 1.4 + 2 / 3 * lnrho - np.log(2 / 3 * 1.4)
    heat = q * (nu_shock * div(u) ** 2 + eta_shock * 0.8 * dot(j, j) / np.exp(lnrho))
    return (
        D3 * hyper(lnrho) + upwind(lnrho) + D_shock * diffusion(lnrho, lnrho),
        nu3 * hyper(u) + nu_shock * (q * (grad_div(u) + div(u) * grad(lnrho)) + div(u) * grad(q)),
        upwind(ss) + heat / np.exp(lnT) + chi_shock * diffusion(lnT, lnrho + lnT),
        eta3 * hyper(a) + eta_shock * (q * laplace(a) + div(a) * grad(q)),
    )


def state(folder):
    f = fields(folder)
    u, a = (np.stack([f[name + axis] for axis in "xyz"]) for name in "ua")
    return f["lnrho"], u, f["ss"], a


def test_each_term_is_that_of_the_formula(larmor):
    names = ["lnrho", "ux", "uy", "uz", "ss", "ax", "ay", "az"]
    case = f"""
        grid = {{ cells = {CELLS}, size = {SIZE}, order = 2 }}
        parameters = {{ cp = 1.4, mu0 = 0.8 }}
        time = {{ dt = 1e-10, steps = 1 }}
        [initial]
        """ + "\n".join(f"{name} = '0.3 * noise()'" for name in names)
    hyper = {"nu3": 1e-4, "eta3": 2e-4, "D3": 3e-4}
    shock = {"nu_shock": 1.0, "eta_shock": 1.5, "chi_shock": 2.0, "D_shock": 0.7}
    words = [f"parameters.{name}={value}" for name, value in (hyper | shock).items()]
    run_mhd(larmor, case, "-o", "off")
    run_mhd(larmor, case, "-o", "on", "parameters.upwind=true", *words)
    expected = stabilising_rates(*state("off"), **hyper, **shock)
    for on, off, rate in zip(state("on"), state("off"), expected, strict=True):
        assert abs(rate).max() > 0.5
        assert abs((on - off) / 1e-10 - rate).max() < 1e-4


def test_colliding_streams_have_the_jump_of_an_isothermal_shock(larmor):
    mach = 2
    run_mhd(
        larmor,
        f"""
        grid = {{ cells = [400, 1, 1], size = 4, origin = -2 }}
        parameters = {{ entropy = false, magnetic = false, nu = 2e-3, nu_shock = 2, upwind = true }}
        initial.ux = "-({mach} - 1 / {mach}) * tanh(sin(pi * x / 2) / 0.02)"
        time.end = 0.5
        """,
    )
    x = (np.arange(400) + 0.5) / 100 - 2
    rho = np.exp(fields("case")["lnrho"].ravel())
    assert rho[abs(abs(x) - 0.12) < 0.04].mean() == pytest.approx(mach**2, rel=0.03)
    assert abs(x[rho > (1 + mach**2) / 2]).max() == pytest.approx(0.5 / mach, abs=0.02)


@pytest.mark.parametrize("stabiliser", ["nu3 = 1e-3", "nu_shock = 1e3"])
def test_the_time_step_allows_for_a_dominant_stabiliser(larmor, stabiliser):
    run_mhd(
        larmor,
        f"""
        grid.cells = [32, 1, 1]
        parameters = {{ entropy = false, magnetic = false, {stabiliser} }}
        initial.ux = "0.1 * noise()"
        time.steps = 200
        """,
    )
    rows = series("case")
    assert rows["urms"].max() == rows["urms"][0]
    assert rows["dt"][0] < 0.05 * 2 * np.pi / 32


LONG_RUN = """
    grid.cells = [12, 1, 10]
    parameters.entropy = false
    parameters.nu = 0.02
    parameters.eta = 0.01
    parameters.nu_shock = 1
    parameters.mean_density = 1.5
    parameters.remove_momentum = true
    initial = { lnrho = { rms = 0.2, shell = [1, 2] }, ux = "0.3 + 0.2 * sin(x + z)" }
    forcing = { amplitude = 0.2, shell = [2, 2] }
    diagnostics.momentum = "length(mean(rho * u))"
    time.steps = 40
    """


def test_mass_and_momentum_are_put_back(larmor):
    run_mhd(larmor, LONG_RUN)
    rows = series("case")
    assert rows["momentum"][0] > 0.2 and rows["momentum"][1:].max() < 1e-15
    assert abs(rows["rhom"][1:] - 1.5).max() < 1e-15
    assert rows["urms"][-1] > 0.05


@pytest.mark.parametrize(("device", "split"), [("cpu", [2, 1, 4]), ("cuda", [3, 1, 1])])
def test_shocks_seeds_and_corrections_give_the_same_bits_anywhere(larmor, device, split):
    run_mhd(larmor, LONG_RUN, "-o", "one")
    words = ["-o", "many", f"parallel.device={device}", f"parallel.ranks={split}"]
    doubles = {"LARMOR_CUDA_LIBRARIES": os.environ["LARMOR_DOUBLES_DIR"]}
    run_mhd(larmor, LONG_RUN, *words, ranks=np.prod(split), env=doubles)
    assert_same_run("one", "many")


def test_the_log_reports_the_reynolds_numbers(larmor):
    output = run_mhd(larmor, LONG_RUN).stdout
    rows = series("case")
    urms, umax = rows["urms"][-1], rows["umax"][-1]
    expected = {"Re": urms / 0.04, "Rm": urms / 0.02, "Pm": 2, "Re_mesh": umax * 0.2 * np.pi / 0.02}
    reported = {name: float(value) for name, value in re.findall(r"(\w+) = ([\d.]+)", output)}
    assert reported == pytest.approx(expected, rel=1e-3)
    assert next(Path("case").glob("*log*")).read_text().count("Rm = ") > 2
    assert "Re" not in rows
