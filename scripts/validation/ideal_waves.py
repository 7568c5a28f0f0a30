"""The order at which the waves of ideal MHD converge."""

import numpy as np

from .findings import Curve, Findings, Plot, Row, above
from .runs import CONFIG, Runner

MHD_WAVES = {name: [f"constants.wave={name}"] for name in ["fast", "alfven", "slow", "entropy"]}
GAS_WAVES = {
    "sound": ["constants.wave=fast", "constants.B0=0"],
    "shear": ["constants.wave=alfven", "constants.B0=0"],
}


def convergence(
    runner: Runner, label: str, case: str, dimensions: int, sides: list[int], *words: str
) -> tuple[Row, Curve]:
    """The grids are 2n, 2n × n or 2n × n × n, and the order is that between the two finest."""
    errors = []
    for n in sides:
        cells = [2 * n, n if dimensions > 1 else 1, n if dimensions > 2 else 1]
        name = f"{label}_{dimensions}d_{n}"
        run = runner.run(name, CONFIG / f"{case}.toml", f"grid.cells={cells}", *words)
        errors.append(run.last("error"))
    order = float(np.log(errors[-2] / errors[-1]) / np.log(sides[-1] / sides[-2]))
    return (
        above(f"order, {label} in {dimensions}-D", order, 1.9),
        Curve(f"{label}, {dimensions}-D", [2 * n for n in sides], errors, "o-"),
    )


def plot_of(results: list[tuple[Row, Curve]]) -> Plot:
    return Plot("cells along x", "relative error", [curve for _, curve in results], "xy")


def linear(runner: Runner) -> Findings:
    line = [64, 128] if runner.quick else [16, 32, 64, 128, 256]
    box = [16, 32] if runner.quick else [8, 16, 32, 64]
    aligned = [
        convergence(runner, name, "linear_wave", 1, line, *words)
        for name, words in (MHD_WAVES if runner.quick else MHD_WAVES | GAS_WAVES).items()
    ]
    oblique = [
        convergence(runner, name, "linear_wave", 3, box, *MHD_WAVES[name])
        for name in (["fast"] if runner.quick else MHD_WAVES)
    ]
    return Findings([row for row, _ in aligned + oblique], [plot_of(aligned), plot_of(oblique)])


def circular(runner: Runner) -> Findings:
    results = [
        convergence(runner, "Alfvén", "circular_alfven_wave", dimensions, sides)
        for dimensions, sides in [(2, [8, 16, 32, 64, 128]), (3, [8, 16, 32, 64])]
    ]
    return Findings([row for row, _ in results], [plot_of(results)])
