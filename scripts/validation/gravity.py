"""Self-gravity: Jeans' instability, a sheet at rest, and a collapse."""

import numpy as np

from .findings import Curve, Findings, Picture, Plot, above, below, near
from .runs import CASES, CONFIG, Array, Runner, read_fields


def jeans_amplitude(k: int, t: Array) -> Array:
    """From rest, with λ² + (4/3)νk²λ + k² − 4πGρ = 0."""
    first, second = np.roots([1, 4 / 3 * 0.01 * k**2, k**2 - 2]).astype(complex)
    both = second * np.exp(first * t) - first * np.exp(second * t)
    return np.asarray(np.real(both / (second - first)))


def jeans(runner: Runner) -> Findings:
    rows, curves = [], []
    for k, kind, percent in [(1, "growing", 0.001), (2, "oscillating", 0.02)]:
        run = runner.run(kind, CASES / "jeans_mode.toml", f"constants.k={k}")
        exact = jeans_amplitude(k, run["t"])
        quantity = f"amplitude of the {kind} mode at t = 4"
        rows.append(near(quantity, run.last("amplitude"), exact[-1], percent))
        curves.append(Curve(f"k = {k}", run["t"], abs(run["amplitude"])))
        curves.append(Curve("theory" if k == 2 else "", run["t"][::10], abs(exact[::10]), "k."))
    if runner.quick:
        return Findings(rows)
    collapse = runner.run("collapse", CONFIG / "jeans.toml")
    column = np.exp(read_fields(collapse.folder / "checkpoint.h5")["lnrho"]).mean(axis=0)
    return Findings(
        [*rows, above("highest density of the collapse", collapse.last("rhomax"), 20)],
        [Plot("t", "amplitude", curves, "y"), Picture("log column density", np.log10(column))],
    )


def sheet(runner: Runner) -> Findings:
    rows = []
    stretch = "grid.stretch={z='s + sin(2 * pi * s) / 20'}"
    for name, words in [("cut at 1.5 H", []), ("stretched, at 3 H", ["constants.half=3", stretch])]:
        run = runner.run(name.split()[0].strip(","), CASES / "sheet.toml", *words)
        rows.append(below(f"error in ∂Φ/∂z, {name}", float(run["error"][0]), 1e-5))
        rows.append(below(f"highest Mach number, {name}", float(run["umax"].max()), 1e-5))
    return Findings(rows)
