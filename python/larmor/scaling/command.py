"""The arguments of `larmor scaling`, and what each of its three forms does."""

import argparse
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from larmor.errors import BadStudy
from larmor.launching import cores, count, read_launcher
from larmor.slurm import Cluster

from . import local, results, slurm
from .study import COMPARISONS, DEFAULT, Cells, Series, Study

OVERVIEW = """usage: larmor scaling [run] [CASE] [KEY=VALUE ...] [OPTIONS]   measure here, and draw
       larmor scaling slurm [CASE] [KEY=VALUE ...] [OPTIONS]   write jobs for GPU nodes
       larmor scaling collect DIR                              draw what has finished

A study times `larmor bench` on several numbers of ranks. Without a case it takes the standard
benchmark. Each form has its own --help."""


def counts(text: str) -> list[int]:
    return sorted({count(item) for item in text.split(",")})


def grids(text: str) -> list[Cells]:
    found = []
    for item in text.split(","):
        sides = [count(side) for side in item.split("x")]
        if len(sides) not in (1, 3):
            raise argparse.ArgumentTypeError(f"'{item}' is no grid, such as 128 or 256x256x1")
        x, y, z = sides * (3 // len(sides))
        found.append((x, y, z))
    return list(dict.fromkeys(found))


def variants(text: str) -> dict[str, str]:
    if "=" in text:
        return {text: text}
    if unknown := set(text.split(",")) - COMPARISONS.keys():
        choices = ", ".join(COMPARISONS)
        raise argparse.ArgumentTypeError(f"'{min(unknown)}' is none of {choices} or KEY=VALUE")
    return {name: word for item in text.split(",") for name, word in COMPARISONS[item].items()}


def doubling(most: int) -> list[int]:
    return sorted({most, *(2**power for power in range(most.bit_length()))})


def study_parser(form: str, ranks: list[int]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"larmor scaling {form}")
    add = parser.add_argument
    add("case", nargs="*", metavar="CASE or KEY=VALUE", help="as for larmor bench")
    add("-o", dest="folder", type=Path, default=Path("scaling"), help="the folder (scaling)")
    add("--ranks", type=counts, default=ranks, help=f"({','.join(map(str, ranks))})")
    add("--strong", type=grids, default=[], metavar="GRIDS", help="whole grids, as 256,512x512x64")
    add("--weak", type=grids, default=[], metavar="GRIDS", help="one rank's part of the grid")
    add("--orders", type=counts, default=[None], help="stencil orders, as 2,4,6,8")
    add(
        "--compare",
        type=variants,
        action="append",
        default=[],
        metavar="WHAT",
        help=f"add series with one change: {','.join(COMPARISONS)}, or a KEY=VALUE",
    )
    add("--split", action="store_true", help="into computation, packing, exchange and waiting")
    add("--steps", type=count, default=20, help="to time at each point (20)")
    return parser


def study_from(options: argparse.Namespace, defaults: list[str], strong: str, weak: str) -> Study:
    if not options.strong and not options.weak:
        options.strong, options.weak = grids(strong), grids(weak)
    changes: dict[str, str | None] = {DEFAULT: None}
    for more in options.compare:
        changes.update(more)
    series = [
        Series(kind, cells, order, variant, change)
        for kind in ("strong", "weak")
        for cells in getattr(options, kind)
        for order in options.orders
        for variant, change in changes.items()
    ]
    # Jobs start elsewhere, so the case's path is made absolute. A later change wins over a default.
    files = [str(Path(word).resolve()) for word in options.case if "=" not in word]
    case = [*files, *defaults, *(word for word in options.case if "=" in word)]
    return Study(case, series, options.ranks, options.steps, options.split)


def check(program: str, study: Study) -> None:
    """Finds a mistake in any series now, and not after a wait in the queue."""
    for point in study.points()[: len(study.series)]:
        words = [word for word in study.settings(point) if word != "--corners"]
        command = [program, "plan", *words, "--nodes=1", "--devices-per-node=1"]
        planned = subprocess.run(command, capture_output=True, text=True, check=False)
        if planned.returncode != 0:
            raise BadStudy(planned.stderr.strip().removeprefix("error: "))


def collect(program: str, folder: Path) -> bool:
    """Whether any point has a result."""
    study = Study.load(folder)
    found = results.gather(program, study, folder)
    results.print_table(found)
    if found:
        results.write_table(found, folder / "results.csv")
        print(f"\nWrote {folder / 'results.csv'}")
        if find_spec("matplotlib"):
            from .figures import draw_all

            for path in draw_all(found, folder):
                print(f"Wrote {path}")
        else:
            print(f"No figures: install matplotlib for {sys.executable}, and collect again")
    missing = [point for point in study.points() if not results.measured(folder, point)]
    for point in missing:
        print(
            f"No result for {point.label()}: {results.why_missing(folder, point)}", file=sys.stderr
        )
    return bool(found)


def run_form(program: str, words: list[str]) -> bool:
    parser = study_parser("run", doubling(max(cores(), 4)))
    parser.add_argument("--launcher", default="mpiexec", help="gets -n RANKS added (mpiexec)")
    options = parser.parse_intermixed_args(words)
    study = study_from(options, ["parallel.threads=1"], strong="128", weak="64")
    launcher = read_launcher(options.launcher)
    check(program, study)
    study.claim(options.folder)
    local.run_study(program, study, options.folder, launcher)
    return collect(program, options.folder)


def slurm_form(program: str, words: list[str]) -> bool:
    parser = study_parser("slurm", doubling(64))
    parser.add_argument("--gpus-per-node", type=count, default=4, help="(4)")
    parser.add_argument("--cpus-per-task", type=count, default=4, help="(4)")
    parser.add_argument("--minutes", type=count, default=30, help="each job's time limit (30)")
    options = parser.parse_intermixed_args(words)
    study = study_from(options, ["parallel.device=cuda"], strong="256,512,1024", weak="256")
    check(program, study)
    folder = options.folder
    cluster = Cluster(options.gpus_per_node, options.minutes, options.cpus_per_task)
    slurm.write_jobs(program, study, folder, cluster)
    print(
        f"Wrote {len(study.ranks)} jobs. Submit them with {folder / 'submit.sh'} [SBATCH OPTIONS]"
    )
    print(f"and when they have run: larmor scaling collect {folder}")
    return True


def collect_form(program: str, words: list[str]) -> bool:
    parser = argparse.ArgumentParser(prog="larmor scaling collect")
    parser.add_argument("folder", type=Path, metavar="DIR")
    return collect(program, parser.parse_args(words).folder)


def main(program: str, words: list[str]) -> int:
    forms = {"run": run_form, "slurm": slurm_form, "collect": collect_form}
    if words in (["-h"], ["--help"]):
        print(OVERVIEW)
        return 0
    form, *rest = words if words and words[0] in forms else ["run", *words]
    try:
        return 0 if forms[form](program, rest) else 1
    except (BadStudy, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadStudy) else 1
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        return 4
