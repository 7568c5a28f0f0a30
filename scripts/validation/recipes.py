"""The commands of docs/recipes.md, given as its reader would give them."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np

from .findings import Findings, above, below, near
from .runs import ROOT, Run, RunFailed, Runner, children_cpu_seconds, read_averages

MOST_COMMANDS = 5


def follow(runner: Runner, heading: str) -> str:
    """Gives what the commands under this heading print."""
    page = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    commands = page.split(f"## {heading}\n")[1].split("```sh\n")[1].split("```")[0]
    if commands.replace("\\\n", "").count("\n") > MOST_COMMANDS:
        raise RunFailed(f"the recipe has more than {MOST_COMMANDS} commands")
    shutil.rmtree(runner.folder, ignore_errors=True)
    for name in ("config", "examples"):
        shutil.copytree(ROOT / name, runner.folder / name)
    folders = [runner.larmor.resolve().parent, os.path.split(sys.executable)[0], os.environ["PATH"]]
    found = {"PATH": os.pathsep.join(map(str, folders)), "PYTHONPATH": str(ROOT / "python")}
    before = children_cpu_seconds()
    job = subprocess.run(
        ["bash", "-ec", commands],
        cwd=runner.folder,
        env={"OMP_NUM_THREADS": "1", **os.environ, **found},
        capture_output=True,
        text=True,
    )
    runner.cpu_seconds += children_cpu_seconds() - before
    if job.returncode != 0:
        raise RunFailed(f"the recipe failed:\n{job.stdout}{job.stderr}")
    (runner.folder / "printed.txt").write_text(job.stdout + job.stderr, encoding="utf-8")
    return job.stdout


def number_after(label: str, printed: str) -> float:
    found = re.findall(label + r"\s*(-?\d[\d.e+-]*\d)", printed)
    if not found:
        raise RunFailed(f"the recipe printed no '{label}':\n{printed}")
    return float(found[-1])


def critical_rm(runner: Runner) -> Findings:
    """With α = urms/3 and η_t = urms/(3 kf), the mode k = 1 grows above Rm = 3/(kf − 1)."""
    printed = follow(runner, "The critical Rm of a dynamo")
    figures = list(runner.folder.glob("critical/*.png"))
    return Findings(
        [
            near("critical Rm, beside mean-field theory", number_after("Rm =", printed), 1.5, 40),
            near("figures drawn", len(figures), 1, 0),
        ]
    )


def refinement(runner: Runner) -> Findings:
    follow(runner, "A saturated run at twice the resolution")
    coarse, fine = Run(runner.folder / "coarse"), Run(runner.folder / "fine")
    return Findings(
        [
            below("growth rate of the parent at its end", coarse.growth_rate("brms", 750), 1e-3),
            near("first brms over the parent's last", fine["brms"][0] / coarse.last("brms"), 1, 1),
            near(
                "first Ohmic heat over the parent's last",
                fine["epsM"][0] / coarse.last("epsM"),
                0.5,
                10,
            ),
            above("last brms over the first", fine.last("brms") / fine["brms"][0], 1),
        ]
    )


def decay(runner: Runner) -> Findings:
    printed = follow(runner, "The decay exponent of helical turbulence")
    return Findings([near("p in emag ∝ t⁻ᵖ", number_after(r"emag\D*?", printed), 2 / 3, 20)])


def layers(runner: Runner) -> Findings:
    follow(runner, "Convection in a stratification from a table")
    folder = runner.folder / "layers"
    z = (np.arange(48) + 0.5) / 32 - 0.5
    table = np.loadtxt(ROOT / "examples/layers.dat")
    first = read_averages(folder, "z/T")[0]
    flux = read_averages(folder, "z/heat_flux")[-1] / 2e-4  # over K |dT/dz| at the start
    still = runner.run("still", ROOT / "examples/layers.toml", "initial.uz=0", "time.end=20")
    return Findings(
        [
            below("first T less the table's", abs(first - np.interp(z, *table.T[:2])).max(), 1e-14),
            below("highest speed if nothing is disturbed", still["umax"].max(), 1e-3),
            above("share of the heat that convection carries at z = 0.5", flux[32], 0.3),
            below("its least share, where plumes overshoot", flux[z < 0.1].min(), 0),
        ]
    )


def transport(runner: Runner) -> Findings:
    """The usual estimates are good to a factor of about two at this Rm."""
    printed = follow(runner, "α and η_t with error bars")
    mean, error = (np.array(line.split()[1:], float) for line in printed.splitlines()[-2:])
    urms = Run(runner.folder / "transport").mean("urms", 50)
    return Findings(
        [
            near("α over −urms/3", mean[0] / (-urms / 3), 1, 50),
            near("η_t over urms/(3 kf)", mean[1] / (urms / 9), 1, 50),
            below("largest relative error", float(abs(error / mean).max()), 0.3),
        ]
    )
