"""The onset of convection in a weakly stratified layer, against the Boussinesq theory."""

from math import pi, sqrt

from .findings import Curve, Findings, Plot, Row, near
from .runs import CONFIG, Runner


def find_onset(runner: Runner, taylor: float, k: float) -> tuple[Row, list[Curve]]:
    """For rolls of wavenumber k, from growth rates on either side of the theory's threshold."""
    theory = ((pi**2 + k**2) ** 3 + pi**2 * taylor) / k**2
    cells = 16 if runner.quick else 32
    words = [
        f"constants.Ta={taylor}",
        "constants.drop=0.1",
        f"grid.cells=[{cells},1,{cells}]",
        f"grid.size=[{2 * pi / k},1,1]",
        "grid.precision=double",
        "initial.uz.rms=1e-6",
        f"initial.uz.shell=[{k},{k}]",
        "diagnostics.rolls=rms(ux)",
        "time.end=600",
    ]
    rates, curves = [], []
    for factor in [0.95, 1.05]:
        rayleigh = f"constants.Ra={factor * theory}"
        run = runner.run(f"{taylor}_{factor}", CONFIG / "convection.toml", rayleigh, *words)
        rates.append(run.growth_rate("rolls", 400))
        label = f"Ta = {taylor}, Ra = {factor * theory:.0f}"
        curves.append(Curve(label, run["t"][50:], run["rolls"][50:]))
    measured = theory * (0.95 - 0.1 * rates[0] / (rates[1] - rates[0]))
    return near(f"critical Ra at Ta = {taylor}", measured, theory, 5), curves


def onset(runner: Runner) -> Findings:
    """Without rotation the threshold is 27π⁴/4."""
    layers = [(0, pi / sqrt(2))] if runner.quick else [(0, pi / sqrt(2)), (1000, 3.71)]
    found = [find_onset(runner, taylor, k) for taylor, k in layers]
    curves = [curve for _, pair in found for curve in pair]
    return Findings([row for row, _ in found], [Plot("t", "rms of ux", curves, "y")])
