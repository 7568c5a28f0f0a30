"""Checks members and runs them, as processes of this machine."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from larmor.errors import BadStudy
from larmor.launching import PERMISSIONS, cores
from larmor.settings import stored_settings

from .outcome import LOG, Outcome, progress_of
from .planning import confirm_inputs
from .record import Member, Scan

POLL_SECONDS = 0.05

# Open MPI would pin every job to the same first cores.
UNPINNED = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


@dataclass(frozen=True)
class Machine:
    program: str
    launcher: list[str]  # with its options; empty for one rank
    ranks: int = 1
    jobs: int = 1

    def environment(self) -> dict[str, str]:
        threads = max(1, cores() // (self.jobs * self.ranks))
        sharing = {**UNPINNED, "OMP_NUM_THREADS": str(threads)} if self.jobs > 1 else {}
        return {**PERMISSIONS, **sharing, **os.environ}


def _error_in(output: str) -> str:
    """The program's message, which may follow a launcher's warnings."""
    _, found, message = f"\n{output}".partition("\nerror: ")
    return (message.partition("\n-----")[0] if found else output[-300:]).strip()


def check(scan: Scan, members: list[Member], machine: Machine, command: list[str]) -> None:
    """Finds a mistake in the last member before the first has run."""

    def attempt(member: Member) -> None:
        done = subprocess.run(
            [*machine.launcher, machine.program, *command, *scan.words(member)],
            cwd=scan.home,
            env=machine.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        # Any other failure may pass, or be this member's alone, so its run will report it.
        if done.returncode == 2:
            raise BadStudy(f"with {scan.label(member)}: {_error_in(done.stderr)}")

    with ThreadPoolExecutor(machine.jobs) as pool:
        list(pool.map(attempt, members))


class _Job:
    """One member's `larmor run`."""

    def __init__(self, scan: Scan, folder: Path, member: Member, machine: Machine) -> None:
        self.member, self._home = member, (folder / member.name).absolute()
        self._home.mkdir(exist_ok=True)
        known = (Outcome.load(self._home) or Outcome()).settings
        self._outcome = Outcome(ends=scan.ends, settings=known)
        self._outcome.save(self._home)
        self._is_launched, self._was_told = bool(machine.launcher), False
        words = ["run", *scan.words(member), "-o", str(self._home), "--resume"]
        with (self._home / LOG).open("ab") as log:
            self._log_start = log.tell()
            self._process = subprocess.Popen(
                [*machine.launcher, machine.program, *words],
                cwd=scan.home,
                env=machine.environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # A launcher that got the terminal's Ctrl-C would kill its ranks unsaved.
                start_new_session=self._is_launched,
            )

    def stop(self, cause: int) -> None:
        """With a checkpoint. SIGUSR1 is the one signal that launchers pass on."""
        if not self._was_told:
            by_user = cause == signal.SIGINT and not self._is_launched
            self._process.send_signal(signal.SIGINT if by_user else signal.SIGUSR1)
        self._was_told = True

    def has_ended(self) -> bool:
        status = self._process.poll()
        if status is None:
            return False
        message = ""
        if self._was_told and status not in (0, 3, 4, 75):
            status = None  # the signal came before the program was ready for it
        elif status < 0:
            message = f"it was killed: {signal.strsignal(-status)}"
        elif status not in (0, 4, 75):
            message = _error_in(self._output()).partition("\n")[0] or f"exit status {status}"
        settings = stored_settings(self._home)
        replace(self._outcome, status=status, message=message, settings=settings).save(self._home)
        return True

    def _output(self) -> str:
        return (self._home / LOG).read_bytes()[self._log_start :].decode(errors="replace")


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    caught: list[int] = []
    numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    before = {one: signal.signal(one, lambda number, _: caught.append(number)) for one in numbers}
    try:
        yield caught
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)


def run_members(scan: Scan, folder: Path, members: list[Member], machine: Machine) -> int | None:
    """Gives the signal that stopped them, if one did."""
    waiting = list(members)
    jobs: list[_Job] = []
    failure: Exception | None = None
    with _noting_signals() as caught:
        while jobs or (waiting and not caught and not failure):
            if waiting and not caught and not failure and len(jobs) < machine.jobs:
                member = waiting.pop(0)
                place = f"[{len(members) - len(waiting)}/{len(members)}]"
                try:
                    confirm_inputs(folder, scan, member)
                    print(f"{place} {scan.label(member)}", flush=True)
                    jobs.append(_Job(scan, folder, member, machine))
                except (BadStudy, OSError) as error:
                    failure = error  # the members that are running go on to their ends
                continue
            time.sleep(POLL_SECONDS)
            for job in list(jobs):
                if caught:
                    job.stop(caught[0])
                if job.has_ended():
                    jobs.remove(job)
                    if (state := progress_of(scan, folder, job.member).state) != "finished":
                        print(f"{scan.label(job.member)}: {state}", flush=True)
    if failure:
        raise failure
    return caught[0] if caught else None
