"""Turbulence with shocks."""

import numpy as np

from .findings import Curve, Findings, Picture, Plot, above, near
from .runs import CONFIG, Runner, read_fields


def transonic(runner: Runner) -> Findings:
    """Solenoidal forcing gives lnρ the variance ln(1 + b² Ma²), with b about 1/3."""
    run = runner.run("run", CONFIG / "transonic.toml", "diagnostics.spread=rms(lnrho-mean(lnrho))")
    start, kf = 5, 1.526
    mach = run.mean("urms", start)
    turnovers = (run.last("t") - start) * mach * kf / (2 * np.pi)
    lnrho = read_fields(run.folder / "checkpoint.h5")["lnrho"]
    b = float(np.sqrt(np.expm1(run.mean("spread", start) ** 2)) / mach)
    return Findings(
        [
            near("rms Mach number", mach, 1, 10),
            above("turnover times, 2π/(urms kf)", turnovers, 20),
            near("b in var(lnρ) = ln(1 + b²Ma²)", b, 1 / 3, 25),
        ],
        [
            Plot(
                "t", "", [Curve(name, run["t"], run[name]) for name in ["umax", "urms", "rhomin"]]
            ),
            Picture("lnρ at the end", lnrho[0]),
        ],
    )
