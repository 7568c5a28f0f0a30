"""Exact solutions between walls."""

import numpy as np

from .findings import Curve, Findings, Plot, above, below, near
from .runs import CASES, CONFIG, Runner


def atmosphere(runner: Runner) -> Findings:
    """The polytrope of the convection case, in one dimension, where it can't overturn."""
    cells = [16, 32, 64]
    words = ["grid.precision=double", "initial.uz.rms=0", "initial.uz.shell=[1,7]", "time.end=50"]
    words += ["output.series_every=0.1"]
    runs = [
        runner.run(f"{n}", CONFIG / "convection.toml", f"grid.cells=[1,1,{n}]", *words)
        for n in cells
    ]
    speeds = [float(run["umax"].max()) for run in runs]
    curves = [
        Curve(f"{n} cells", run["t"][1:], run["umax"][1:])
        for n, run in zip(cells, runs, strict=True)
    ]
    return Findings(
        [
            below("largest Mach number on 64 cells", speeds[-1], 1e-4),
            above("its order of convergence", float(np.log2(speeds[-2] / speeds[-1])), 1.8),
        ],
        [Plot("t", "umax", curves, "y")],
    )


def conductors(runner: Runner) -> Findings:
    rate = -runner.run("run", CASES / "conductors.toml").growth_rate("brms", 0)
    return Findings([near("decay rate, η(π² + k²)", rate, 0.05 * (np.pi**2 + 1), 0.001)])
