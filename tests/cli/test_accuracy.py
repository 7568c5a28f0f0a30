"""Whole runs of small models against theory."""

import numpy as np
import pytest
from helpers import fields, series, write_case


def centres(cells):
    return (np.arange(cells) + 0.5) * 2 * np.pi / cells


@pytest.mark.parametrize("order", [2, 4, 6, 8])
def test_order_in_space(larmor, order):
    write_case(
        "field c; ddt c = -ddx(c) + 0.2 * ddyy(c) + 0.1 * ddxy(c);",
        f"grid.order = {order}\ninitial.c = 'sin(x + y)'\ntime = {{ dt = 2e-4, end = 0.1 }}",
    )
    errors = []
    for cells in [20, 40]:
        larmor("run", "case.toml", f"grid.cells=[{cells},{cells},1]", "--overwrite")
        x = centres(cells)
        exact = np.exp(-0.3 * 0.1) * np.sin(x[None, :] + x[:, None] - 0.1)
        errors.append(np.std(fields("case")["c"][0] - exact))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize(("scheme", "order"), [("rk3", 3), ("ssp_rk2", 2), ("ssp_rk3", 3)])
def test_order_in_time(larmor, scheme, order):
    write_case("field c; ddt c = cos(t) * c^2;", "grid.cells = 1\ninitial.c = 0.5\ntime.end = 1")
    errors = []
    for dt in [0.02, 0.01]:
        larmor("run", "case.toml", f"time.dt={dt}", f"time.scheme={scheme}", "--overwrite")
        errors.append(abs(fields("case")["c"].item() - 1 / (2 - np.sin(1))))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize("helicity", [1, -0.5])
def test_a_kick_from_rest_has_the_power_and_helicity_of_theory(larmor, helicity):
    write_case(
        "field vec3 u; ddt u = vec3(0, 0, 0); forced u with speed 2;",
        f"grid.cells = [12, 10, 9]\ntime.steps = 1\n"
        f"forcing = {{ amplitude = 0.07, helicity = {helicity}, shell = [2.5, 3.5] }}",
    )
    kz, ky, kx = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in [9, 10, 12]), indexing="ij")
    k = np.stack([kx, ky, kz])
    for dt in [0.04, 0.01]:
        larmor("run", "case.toml", f"time.dt={dt}", "--overwrite")
        state = fields("case")
        u = np.stack([np.fft.fftn(state[name], norm="forward") for name in ["ux", "uy", "uz"]])
        power = np.sum(abs(u) ** 2)
        assert power == pytest.approx(0.07**2 * 3.13416 * 2**3 * dt / 2, rel=2e-6)
        assert abs(np.sum(k * u, axis=0)).max() < 1e-15
        twist = np.sum(1j * np.cross(k, u, axis=0) * u.conj()).real
        largest = np.sum(np.linalg.norm(k, axis=0) * abs(u) ** 2)
        assert twist / largest == pytest.approx(2 * helicity / (1 + helicity**2), abs=1e-12)


def test_forcing_works_in_one_dimension(larmor):
    larmor("run", "flow.toml", "grid.cells=[1,16,1]", "initial.ux=0")
    assert series("flow")["urms"][-1] > 0.01
    assert not fields("flow")["uy"].any()
