"""Incompressible flow: two exact solutions, the onset of convection, and two shipped cases."""

import numpy as np

from .findings import Curve, Findings, Picture, Plot, Row, above, below, near
from .runs import CASES, CONFIG, Runner, read_fields


def shearing_wave(runner: Runner) -> Findings:
    run = runner.run("run", CASES / "incompressible_wave.toml")
    t, ky = run["t"], 2 * np.pi
    kx = -4 * np.pi + 3 * np.pi * t
    integral = ky**2 * t + (kx**3 - kx[0] ** 3) / (9 * np.pi)
    exact = (kx[0] ** 2 + ky**2) / (kx**2 + ky**2) * np.exp(-1e-3 * integral)
    curves = [Curve("ux", t, run["X"]), Curve("theory", t[::3], exact[::3], "k.")]
    return Findings(
        [below("largest error in the amplitude of ux", float(abs(run["X"] - exact).max()), 2e-4)],
        [Plot("t", "amplitude", curves)],
    )


def taylor_green(runner: Runner) -> Findings:
    run = runner.run("run", CASES / "taylor_green.toml")
    return Findings(
        [
            near("decay rate", -run.growth_rate("urms", 0), 0.1, 0.001),
            below("largest error in u, over its amplitude", float(run["error"].max()), 1e-5),
            below("the same for the pressure", float(run["pressure_error"].max()), 1e-4),
            below("largest divergence", float(run["divumax"].max()), 1e-13),
        ]
    )


def onset(runner: Runner, walls: str, critical: float, *words: str) -> Row:
    """The growth rate is nearly linear in Ra, so two runs find where it is zero."""
    tried, rates = [0.98 * critical, 1.02 * critical], []
    for number, rayleigh in enumerate(tried):
        settings = [f"constants.Ra={rayleigh}", f"boundary.z={walls}", *words]
        run = runner.run(f"{walls}{number}", CASES / "onset.toml", *settings)
        rates.append(run.growth_rate("urms", 0.4))
    found = float(np.interp(0, rates, tried))
    return near(f"critical Ra, {walls.replace('_', '-')} walls", found, critical, 0.5)


def rayleigh_benard(runner: Runner) -> Findings:
    rows = [onset(runner, "stress_free", 657.51)]
    rows.append(onset(runner, "no_slip", 1707.76, "constants.k=3.117"))
    if runner.quick:
        return Findings(rows)
    run = runner.run("run", CONFIG / "rayleigh_benard.toml", "grid.stretch={}")
    departure = read_fields(run.folder / "checkpoint.h5")["T"][:, 0]
    heights = (np.arange(len(departure)) + 0.5) / len(departure)
    return Findings(
        [*rows, below("largest divergence at Ra = 1e5", float(run["divumax"].max()), 1e-12)],
        [
            Plot("t", "", [Curve("Nusselt number", run["t"], run["Nu"])]),
            Picture("temperature at the end", departure + 1 - heights[:, None]),
        ],
    )


def abc_dynamo(runner: Runner) -> Findings:
    """Arnold and Korkina (1983) found growth for 1/eta from 8.9 to 17.5."""
    case, words = CONFIG / "abc_dynamo.toml", ["parameters.lorentz_force=false", "time.end=300"]
    below_window = runner.run("weak", case, *words, "parameters.eta=1/7")
    run = runner.run(
        "run", case, 'output.snapshot_fields={B2="dot(B,B)"}', "output.snapshot_every=600"
    )
    energy = read_fields(max(run.folder.glob("snapshots/*.h5")))["B2"]
    return Findings(
        [
            below("growth rate at 1/η = 7", below_window.growth_rate("brms", 50), 0),
            above("growth rate at 1/η = 12", run.growth_rate("brms", 50, 300), 0),
        ],
        [
            Plot("t", "", [Curve(name, run["t"], run[name]) for name in ("urms", "brms")], "y"),
            Picture("B², averaged along z", energy.mean(axis=0)),
        ],
    )
