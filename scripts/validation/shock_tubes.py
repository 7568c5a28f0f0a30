"""Riemann problems of ideal MHD, in one dimension."""

import numpy as np

from .findings import Curve, Findings, Plot, Row, below, near
from .runs import CONFIG, REFERENCE, Array, Runner, Unavailable, read_fields


def profiles(runner: Runner, case: str, cells: int) -> dict[str, Array]:
    run = runner.run(f"{case}_{cells}", CONFIG / f"{case}.toml", f"grid.cells=[{cells},1,1]")
    fields = read_fields(run.folder / "checkpoint.h5")
    lines = {name: values.ravel() for name, values in fields.items()}
    return {"x": (np.arange(cells) + 0.5) / cells - 0.5, **lines}


def against_athena(rho: Array, exact: Array, athenas_error: float) -> Row:
    """Athena++'s errors are those with HLLD and linear reconstruction. Ours may be 10% larger."""
    quantity = f"mean error of ρ on {rho.size} cells, over Athena++'s {athenas_error:g}"
    return below(quantity, float(abs(rho - exact).mean()) / athenas_error, 1.1)


def exact_density_2a(x: Array) -> Array:
    speeds = [-0.95787, 0.25968, 0.57538, 0.90211, 2.2638]
    plateaus = np.array([1.08, 1.4903, 1.6343, 1.4735, 1.3090, 1])
    return np.array(plateaus[np.searchsorted(speeds, x / 0.2)], dtype=np.float64)


def ryu_jones_2a(runner: Runner) -> Findings:
    rows = []
    for cells, athenas_error in [(512, 2.6e-3)] if runner.quick else [(256, 4.7e-3), (512, 2.6e-3)]:
        tube = profiles(runner, "ryu_jones_2a", cells)
        x, exact = tube["x"], exact_density_2a(tube["x"])
        rows.append(against_athena(tube["rho"], exact, athenas_error))
    return Findings(
        rows,
        [
            Plot("x", "ρ", [Curve("512 cells", x, tube["rho"], "."), Curve("exact", x, exact)]),
            Plot("x", "", [Curve(name, x, tube[name]) for name in ["by", "bz"]]),
        ],
    )


def ryu_jones_4a(runner: Runner) -> Findings:
    """A switch-on shock that compresses by r makes By² = (r − 1)(γ + 1 − (γ − 1)r − γβ) Bx²."""
    tube = profiles(runner, "ryu_jones_4a", 512)
    x, gamma, beta = tube["x"], 5 / 3, 0.2
    behind = (x > 0.26) & (x < 0.32)
    r = tube["rho"][behind].mean() / 0.2
    expected = float(np.sqrt((r - 1) * (gamma + 1 - (gamma - 1) * r - gamma * beta)))
    return Findings(
        [near("By behind the switch-on shock", float(tube["by"][behind].mean()), expected, 1)],
        [Plot("x", "", [Curve(name, x, tube[name]) for name in ["rho", "by"]])],
    )


def brio_wu(runner: Runner) -> Findings:
    path = REFERENCE / "brio_wu_400.csv"
    if not path.is_file():
        raise Unavailable("Athena++'s solution is not at hand")
    fine = np.genfromtxt(path, delimiter=",", names=True)
    tube = profiles(runner, "brio_wu", 400)
    x = tube["x"]
    return Findings(
        [against_athena(tube["rho"], fine["rho"], 3.1e-3)],
        [
            Plot(
                "x",
                name,
                [Curve("400 cells", x, tube[name], "."), Curve("Athena++, 12,800", x, fine[name])],
            )
            for name in ["rho", "by"]
        ],
    )
