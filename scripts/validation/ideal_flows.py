"""Ideal MHD in periodic boxes, where the invariants must hold to round-off."""

import numpy as np

from .findings import Curve, Findings, Picture, Plot, Row, below, near
from .runs import CONFIG, Array, Run, Runner, read_fields

ROUND_OFF = 1e-13


def invariants(run: Run, label: str = "", floors_act: bool = False) -> list[Row]:
    mass, energy = run["rhom"][0], run["etot"][0]
    momentum = np.sqrt(2 * mass * energy)
    scales = {"rhom": mass} | {f"momm{axis}": momentum for axis in "xyz"}
    drift = max(float(np.ptp(run[name]) / scale) for name, scale in scales.items())
    divergence = float(run["divb"].max() / run["bmax"].max())
    # The pressure floor adds energy, so it is conserved between the records where none acted.
    unfloored = np.diff(run["floors"]) == 0
    change = float(abs(np.cumsum(np.diff(run["etot"])[unfloored])).max() / energy)
    when = " while no floor acts" if floors_act else ""
    return [
        *([] if floors_act else [below(f"{label}floors used", run.last("floors"), 1)]),
        below(f"{label}relative drift of mass and momentum", drift, ROUND_OFF),
        below(f"{label}relative drift of energy{when}", change, ROUND_OFF),
        below(f"{label}largest h∇·B, over bmax", divergence, ROUND_OFF),
    ]


def last_snapshot(run: Run) -> dict[str, Array]:
    return read_fields(max((run.folder / "snapshots").glob("*.h5")))


def middle(values: Array, axis: int = 0) -> Array:
    return np.array(values.take(values.shape[axis] // 2, axis), dtype=np.float64)


def magnetic_pressure(fields: dict[str, Array]) -> Array:
    square: Array = fields["Bx"] ** 2 + fields["By"] ** 2 + fields["Bz"] ** 2
    return square / 2


def pictures(fields: dict[str, Array]) -> list[Plot | Picture]:
    shown = {"ρ": fields["rho"], "p": fields["p"], "B²/2": magnetic_pressure(fields)}
    return [Picture(title, middle(values)) for title, values in shown.items()]


def half_turn(fields: dict[str, Array]) -> Row:
    rho = fields["rho"]
    asymmetry = float(abs(rho - rho[::-1, ::-1, ::-1]).max() / rho.max())
    return below("asymmetry of ρ about the centre", asymmetry, 1e-9)


def run_to_the_end(
    runner: Runner, name: str, end: float, quick_cells: str, floors_act: bool = False
) -> Findings:
    words = [f"grid.cells={quick_cells}"] if runner.quick else []
    run = runner.run("run", CONFIG / f"{name}.toml", *words)
    fields = last_snapshot(run)
    rows = [near("time reached", run.last("t"), end, 0), *invariants(run, floors_act=floors_act)]
    return Findings([*rows, half_turn(fields)], pictures(fields))


def orszag_tang(runner: Runner) -> Findings:
    return run_to_the_end(runner, "orszag_tang", 0.5, "[64,64,1]")


def rotor(runner: Runner) -> Findings:
    return run_to_the_end(runner, "rotor", 0.15, "[64,64,1]")


def blast(runner: Runner) -> Findings:
    return run_to_the_end(runner, "blast", 0.02, "[32,48,32]", floors_act=True)


def field_loop(runner: Runner) -> Findings:
    """Truncation may only take energy from the loop, and only a divergence could give it a Bz."""
    flat = runner.run("2d", CONFIG / "field_loop.toml")
    tilted = runner.run("3d", CONFIG / "field_loop_3d.toml")
    rows = [below("2-D: largest Bz, over bmax", flat["bzmax"].max() / flat["bmax"][0], ROUND_OFF)]
    curves = []
    for label, run in [("2-D", flat), ("3-D", tilted)]:
        energy = run["emag"] / run["emag"][0]
        rows += invariants(run, f"{label}: ")
        rows.append(below(f"{label}: largest rise of emag", float(np.diff(energy).max()), 0))
        curves.append(Curve(label, run["t"], energy))
    return Findings(
        rows,
        [
            Picture("B²/2 in 2-D", middle(magnetic_pressure(last_snapshot(flat)))),
            Picture("B²/2 in 3-D, at z = 0", middle(magnetic_pressure(last_snapshot(tilted)))),
            Plot("t", "emag, over its start", curves),
        ],
    )
