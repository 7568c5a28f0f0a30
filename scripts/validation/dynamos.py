"""Growth rates and saturation of three dynamos."""

from pathlib import Path

import numpy as np

from .findings import Curve, Findings, Picture, Plot, above, below, near
from .runs import CONFIG, REFERENCE, Array, Runner, Series, read_fields

SAVE_B = 'output.snapshot_fields=["B"]'


def magnetic_spectrum(snapshot: Path) -> Array:
    """By shell of k, for a snapshot of B in a cube of side 2π."""
    fields = read_fields(snapshot)
    power = sum(abs(np.fft.fftn(values, norm="forward")) ** 2 for values in fields.values())
    cells = len(fields["Bx"])
    k = np.meshgrid(*[np.fft.fftfreq(cells, 1 / cells)] * 3)
    shell = np.rint(np.linalg.norm(k, axis=0)).astype(int)
    return np.asarray(np.bincount(shell.ravel(), np.ravel(power) / 2), dtype=np.float64)


def helical(runner: Runner) -> Findings:
    case = CONFIG / "dynamo.toml"
    run = runner.run("run", case, "time.end=1000", "output.snapshot_every=100", SAVE_B)
    spectra = [magnetic_spectrum(path) for path in sorted(run.folder.glob("snapshots/*.h5"))]
    saturated = np.mean(spectra[8:], axis=0)
    curves = [Curve(name, run["t"], run[name]) for name in ["urms", "brms"]]
    if (path := REFERENCE / "helical_dynamo_32.csv").exists():
        pencil = Series(path)
        curves += [Curve("Pencil Code", pencil["t"], pencil["urms"], "k:")]
        curves += [Curve("", pencil["t"], pencil["brms"], "k:")]
    k = np.arange(1, 16)
    return Findings(
        [
            near("urms, t = 50–200", run.mean("urms", 50, 200), 0.255, 10),
            near("growth rate of brms, t = 50–200", run.growth_rate("brms", 50, 200), 0.035, 25),
            near("urms, t = 800–1000", run.mean("urms", 800), 0.163, 10),
            near("brms, t = 800–1000", run.mean("brms", 800), 0.233, 10),
            near("share of magnetic energy at k = 1", saturated[1] / saturated.sum(), 0.7, 10),
        ],
        [
            Plot("t", "rms", curves, "y"),
            Plot(
                "k",
                "magnetic energy",
                [Curve(f"t = {100 * n}", k, spectra[n][k]) for n in [2, 3, 5, 10]],
                "xy",
            ),
        ],
    )


def roberts(runner: Runner) -> Findings:
    case = CONFIG / "roberts.toml"
    cells = f"grid.cells={'[24,24,12]' if runner.quick else 32}"
    inverse_etas = [5.4, 5.65, 10]
    runs = [runner.run(f"{n}", case, cells, f"parameters.eta=1/{n}") for n in inverse_etas]
    rates = [run.growth_rate("brms", 30) for run in runs]
    marginal = float(np.interp(0, rates, inverse_etas))
    curves = [
        Curve(f"1/η = {n}", run["t"], run["brms"])
        for n, run in zip(inverse_etas, runs, strict=True)
    ]
    return Findings(
        [
            near("growth rate at η = 0.1", rates[-1], 0.1005, 0.5),
            near("marginal 1/η", marginal, 5.52, 0.5),
        ],
        [Plot("t", "brms", curves, "y")],
    )


def small_scale(runner: Runner) -> Findings:
    """The threshold is near Rm = 35 at Pm = 1, and somewhat lower at larger Pm."""
    case, kf, nu = CONFIG / "small_scale_dynamo.toml", 1.526, 8e-3
    strong = runner.run("above", case, "output.snapshot_every=250", SAVE_B)
    weak = runner.run("below", case, "constants.Pm=0.5", "grid.cells=32", "time.end=150")
    labels = [
        f"Rm = {run.mean('urms', 20) / (nu / Pm * kf):.0f}"
        for run, Pm in [(strong, 4), (weak, 0.5)]
    ]
    field = read_fields(max(strong.folder.glob("snapshots/*.h5")))
    strength = np.sqrt(sum(values[0] ** 2 for values in field.values())) / strong.last("brms")
    curves = [Curve(labels[0], strong["t"], strong["brms"])]
    curves += [Curve(labels[1], weak["t"], weak["brms"])]
    return Findings(
        [
            above(f"growth rate at {labels[0]}", strong.growth_rate("brms", 20), 0.005),
            below(f"growth rate at {labels[1]}", weak.growth_rate("brms", 20), -0.005),
        ],
        [Plot("t", "brms", curves, "y"), Picture(f"|B| / brms at {labels[0]}", strength)],
    )
