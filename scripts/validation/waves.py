"""Waves whose speed and damping are known exactly."""

import numpy as np

from .findings import Curve, Findings, Plot, near
from .runs import CASES, CONFIG, Runner


def alfven(runner: Runner) -> Findings:
    """Short runs with a small step give the error in space, and a whole period the damping."""
    case = CONFIG / "alfven_wave.toml"
    cells = [32, 48] if runner.quick else [16, 24, 32, 48]
    rows, curves = [], []
    for order in [6] if runner.quick else [2, 4, 6, 8]:
        words = [f"grid.order={order}", "time.end=0.02", "time.dt=5e-4"]
        errors = [
            runner.run(f"{order}_{n}", case, f"grid.cells={n}", *words).last("error") for n in cells
        ]
        slope = np.log(errors[-2] / errors[-1]) / np.log(cells[-1] / cells[-2])
        rows.append(near(f"convergence at order {order}", slope, order, 3))
        curves.append(Curve(f"order {order}", cells, errors, "o-"))
    run = runner.run("period", case)
    rows.append(near("damping rate, ηk²", -run.growth_rate("urms", 0), 0.01 * 3**2, 0.1))
    return Findings(rows, [Plot("cells along a side", "relative error of u", curves, "xy")])


def sound(runner: Runner) -> Findings:
    rate = -runner.run("run", CASES / "sound_wave.toml").growth_rate("urms", 0)
    k, nu, zeta = 2, 0.003, 0.002
    return Findings(
        [near("damping rate, k²(4ν/3 + ζ)/2", rate, k**2 * (4 * nu / 3 + zeta) / 2, 0.2)]
    )
