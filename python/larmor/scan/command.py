"""The arguments of `larmor scan`, and what it does with them."""

import argparse
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

from larmor.errors import BadStudy, exit_status
from larmor.launching import count, read_launcher
from larmor.slurm import Cluster, write_scripts

from .array import array_scripts
from .outcome import exit_status_of, progress_of
from .planning import LOCK, confirm_inputs, plan
from .record import JOB_KEYS, RECORD, Member, Scan, locked
from .running import Machine, check, run_members
from .values import read_lists

USAGE = """larmor scan CASE KEY=VALUE,VALUE,... [KEY=VALUE ...] [-o DIR] [OPTIONS]
       larmor scan DIR [--collect] [OPTIONS]"""
SUMMARY = """Runs a case for each value or combination, and ends with a table and a figure.
Given again, or given the scan's folder, it resumes what is unfinished."""
CLUSTER_DEFAULTS = {"gpus_per_node": 4, "minutes": 24 * 60, "cpus_per_task": 4}


def _parser() -> argparse.ArgumentParser:
    def gpus(text: str) -> int:
        return 0 if text == "0" else count(text)

    parser = argparse.ArgumentParser(prog="larmor scan", usage=USAGE, description=SUMMARY)
    add = parser.add_argument
    add("case", type=Path, metavar="CASE", help="a case file, or the folder of a scan")
    add("words", nargs="*", metavar="KEY=VALUE", help="such as parameters.eta=1e-2,5e-3,2e-3")
    add("-o", "--output", metavar="DIR", help="the scan's folder; by default NAME_scan, here")
    add("--ranks", type=count, default=1, metavar="N", help="of each run (1)")
    add("--jobs", type=count, metavar="N", help="runs at a time (1; under Slurm, any number)")
    add("--launcher", metavar="COMMAND", help="gets -n RANKS added (mpiexec)")
    add("--member", metavar="NAME", help="run only this folder of DIR, as a Slurm task does")

    add = parser.add_argument_group("the table and the figure").add_argument
    window = ("START", "END")
    add("--collect", action="store_true", help="make them from what DIR holds, and run nothing")
    add("--series", nargs="+", metavar="NAME", help="the diagnostics to print and draw")
    add("--average", nargs=2, type=float, metavar=window, help="by default each run's second half")
    add("--fit", nargs=2, type=float, metavar=window, help="when to fit the growth rates")

    add = parser.add_argument_group("on a cluster").add_argument
    add("--slurm", action="store_true", help="write a job array, and DIR/submit.sh to submit it")
    add("--gpus-per-node", type=gpus, metavar="N", help="0 for a cluster of CPUs (4)")
    add("--cpus-per-task", type=count, metavar="N", help="(4)")
    add("--minutes", type=count, metavar="N", help="the time limit of each task (1440)")
    return parser


def _check_options(options: argparse.Namespace) -> None:
    for name in ("average", "fit"):
        if (window := getattr(options, name)) and not window[0] < window[1]:
            raise BadStudy(f"the START of --{name} must come before its END")
    for name in CLUSTER_DEFAULTS:
        if getattr(options, name) is not None and not options.slurm:
            raise BadStudy(f"--{name.replace('_', '-')} needs --slurm")
    if options.slurm and (options.collect or options.member or options.launcher):
        raise BadStudy("--slurm can't be combined with --collect, --member or --launcher")
    if options.output == "":
        raise BadStudy("the name after -o is empty")


@dataclass(frozen=True)
class _Request:
    scan: Scan
    folder: Path
    named: list[Member]

    def unfinished(self) -> list[Member]:
        found = [(one, progress_of(self.scan, self.folder, one)) for one in self.named]
        for member, progress in found:
            if progress.state == "altered":
                home = self.folder / member.name
                raise BadStudy(f"{home} can't be used: {progress.message}. Move it away")
        return [member for member, progress in found if not progress.is_final]

    def save(self) -> None:
        self.scan.save(self.folder)
        for member in self.named:
            (self.folder / member.name).mkdir(exist_ok=True)


def _request(options: argparse.Namespace) -> _Request:
    case = options.case.expanduser()
    if not case.is_dir():
        if "=" in str(case) and not case.exists():
            raise BadStudy("name a case file first, such as config/dynamo.toml")
        if options.member:
            raise BadStudy("--member needs the scan's folder in place of a case")
        folder = Path(options.output or f"{case.stem}_scan").expanduser()
        if options.collect:
            Scan.load(folder)
        scan, named = plan(case, read_lists(options.words), folder)
        return _Request(scan, folder, named)
    scan = Scan.load(case)
    for key, (value, *more) in read_lists(options.words).items():
        if more or key in scan.keys or not key.startswith(JOB_KEYS):
            raise BadStudy(f"to change {key}, name the case: larmor scan {scan.case} ... -o {case}")
        scan.settings[key] = value
    if options.output:
        raise BadStudy(f"{case} is the scan's folder, so -o has no use")
    named = [member for member in scan.members if options.member in (None, member.name)]
    if not named:
        raise BadStudy(f"{case / RECORD} has no member '{options.member}'")
    return _Request(scan, case, named)


def _report(request: _Request, options: argparse.Namespace) -> int:
    from .report import report
    from .results import Choices

    scan, folder = request.scan, request.folder
    with locked(folder / ".report.lock", wait=True):  # the tasks of an array may end together
        report(scan, folder, Choices(options.series, options.average, options.fit))
    return exit_status_of({progress_of(scan, folder, member).state for member in request.named})


def _run_here(program: str, request: _Request, options: argparse.Namespace) -> int:
    from . import report  # noqa: F401  A missing library is better found before the runs.

    scan, folder, members = request.scan, request.folder, request.unfinished()
    launcher = []
    if options.ranks > 1 or options.launcher:
        launcher = [*read_launcher(options.launcher or "mpiexec"), "-n", str(options.ranks)]
    jobs = max(1, min(options.jobs or 1, len(members)))
    machine = Machine(program, launcher, options.ranks, jobs)
    print(f"{len(members)} of {len(request.named)} runs are still to do.", flush=True)
    check(scan, members, machine, ["check"])
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / LOCK):
        request = _request(options)  # another scan may have taken the folder during the checks
        request.save()
        cause = run_members(request.scan, folder, request.unfinished(), machine)
    if cause is None:
        return _report(request, options)
    print("Stopped. The same command goes on from here.", file=sys.stderr)
    return 4 if cause == signal.SIGINT else 75


def _run_task(program: str, request: _Request, options: argparse.Namespace) -> int:
    """The launcher takes the number of ranks from the job."""
    scan, folder, (member,) = request.scan, request.folder, request.named
    machine = Machine(program, read_launcher(options.launcher) if options.launcher else [])
    (folder / member.name).mkdir(exist_ok=True)
    with locked(folder / member.name / LOCK):
        cause = run_members(scan, folder, request.unfinished(), machine)
    status = exit_status_of({progress_of(scan, folder, member).state})
    scan = Scan.load(folder)  # values may have been added since this task began
    others_follow = any(progress_of(scan, folder, one).state == "waiting" for one in scan.members)
    if cause is None and status != 75 and not others_follow:
        # The run's status stands, even if this node's Python can't draw.
        exit_status(lambda: _report(_Request(scan, folder, [member]), options))
    return status


def _write_array(program: str, request: _Request, options: argparse.Namespace) -> int:
    given = {name: getattr(options, name) for name in CLUSTER_DEFAULTS}
    cluster = Cluster(**CLUSTER_DEFAULTS | {key: n for key, n in given.items() if n is not None})
    nodes = cluster.nodes_for(options.ranks) if cluster.gpus_per_node else 1
    scan, folder, members = request.scan, request.folder, request.unfinished()
    if not members:
        return _report(request, options)
    for member in members:
        confirm_inputs(folder, scan, member)
    # Unlike `check`, `plan` needs none of the job's devices or memory.
    planning = ["plan", f"--nodes={nodes}", f"--devices-per-node={options.ranks // nodes}"]
    check(scan, members, Machine(program, []), planning)

    command = [program, "scan", str(folder.resolve())]
    if cluster.gpus_per_node and "parallel.device" not in scan.settings:
        # With "auto", a task whose GPU is broken would crawl on the CPU until its time is up.
        command.append("parallel.device=cuda")
    for name in ("series", "average", "fit"):
        if values := getattr(options, name):
            command += [f"--{name}", *map(str, values)]
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / LOCK):
        _request(options)
        request.save()
        write_scripts(folder, array_scripts(command, members, cluster, options.ranks, options.jobs))
    print(
        f"Wrote an array of {len(members)}. Submit it with {folder / 'submit.sh'} [SBATCH OPTIONS]"
    )
    print(f"To see how far it has come: larmor scan {folder} --collect")
    return 0


def _scan(program: str, options: argparse.Namespace) -> int:
    _check_options(options)
    request = _request(options)
    if options.collect:
        return _report(request, options)
    form = _write_array if options.slurm else _run_task if options.member else _run_here
    return form(program, request, options)


def main(program: str, words: list[str]) -> int:
    options = _parser().parse_intermixed_args(words)
    return exit_status(lambda: _scan(program, options))
