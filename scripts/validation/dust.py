"""Inertial particles: settling, the exchange of momentum, and clustering."""

import h5py
import numpy as np

from .findings import Curve, Findings, Picture, Plot, above, below, near
from .runs import CASES, CONFIG, Array, Runner


def settling(runner: Runner) -> Findings:
    rows, curves = [], []
    for stopping_time in (0.5, 0.001):
        setting = f"parameters.stopping_time={stopping_time}"
        run = runner.run(str(stopping_time), CASES / "settling.toml", setting)
        share = -run["vmz"] / stopping_time
        error = float(abs(share + np.expm1(-run["t"] / stopping_time)).max())
        ratio = f"{stopping_time / 0.1:g} dt"
        rows.append(below(f"error over the terminal speed, stopping in {ratio}", error, 1e-12))
        curves.append(Curve(f"stopping time {ratio}", run["t"], share))
    return Findings(rows, [Plot("t", "speed over the terminal speed", curves)])


def back_reaction(runner: Runner) -> Findings:
    run = runner.run("run", CASES / "back_reaction.toml")
    drift = max(np.ptp(run[f"gas{axis}"] + run[f"vm{axis}"]) for axis in "xyz")
    curves = [Curve("gas", run["t"], run["gasx"]), Curve("dust", run["t"], run["vmx"])]
    return Findings(
        [
            below("change in the momentum of gas and dust", float(drift), 1e-14),
            near("the gas's share of it at the end", run.last("gasx") / run["vmx"][0], 0.5, 2),
        ],
        [Plot("t", "mean velocity along x", curves)],
    )


def crowding(positions: Array) -> float:
    """The variance of the counts in 16³ boxes over their mean, which is 1 for random places."""
    counts = np.histogramdd(positions, 16, [(0, 2 * np.pi)] * 3)[0]
    return float(counts.var() / counts.mean())


def clustering(runner: Runner) -> Findings:
    run = runner.run("run", CONFIG / "dusty_turbulence.toml")
    with h5py.File(run.folder / "checkpoint.h5") as file:
        dust, tracers = (file[f"{name}/position"][...] for name in ("dust", "tracers"))
    layer = dust[dust[:, 2] < 0.5]
    counts = np.histogram2d(layer[:, 1], layer[:, 0], 96, [(0, 2 * np.pi)] * 2)[0]
    return Findings(
        [
            near("variance of the tracers' counts, over Poisson's", crowding(tracers), 1, 10),
            above("the same for as many grains", crowding(dust[: len(tracers)]), 2),
        ],
        [
            Plot("t", "", [Curve("rms concentration", run["t"], run["concentration_rms"])]),
            Picture("grains in a layer", counts),
        ],
    )
