"""Runs larmor, and takes medians of sides that alternate."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STANDARD_CASE = str(ROOT / "config/benchmark.toml")
ONE_CORE = ("parallel.device=cpu", "parallel.threads=1")

Side = Callable[[], float]


@dataclass
class Finished:
    output: str
    seconds: float
    peak_bytes: int


def run(command: Sequence[str], environment: Mapping[str, str] | None = None) -> Finished:
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, **(environment or {})}
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    return Finished(output, time.perf_counter() - start, 1024 * usage.ru_maxrss)


def on_core(index: int) -> list[str]:
    """A prefix that keeps a command on one of the cores that we may use."""
    return ["taskset", "--cpu-list", str(sorted(os.sched_getaffinity(0))[index])]


@dataclass
class Bench:
    larmor: Path
    mpiexec: str
    rounds: int
    peers: list[tuple[str, int, str]]
    case: str | None
    workplace: Path

    def step_ns(self, *settings: str, prefix: Sequence[str] = (), steps: int = 9) -> float:
        """What `larmor bench` gives, in nanoseconds per cell per step."""
        command = [*prefix, str(self.larmor), "bench", *settings, "--json", f"--steps={steps}"]
        return float(json.loads(run(command).output)["ns_per_cell_step"])

    def one_core(self, *settings: str, steps: int = 9) -> Side:
        return lambda: self.step_ns(*settings, *ONE_CORE, prefix=on_core(-1), steps=steps)

    def run_case(self, *settings: str) -> Finished:
        folder = str(self.workplace / "run")
        return run([str(self.larmor), "run", STANDARD_CASE, *ONE_CORE, *settings, "-o", folder])

    def medians(self, *sides: Side) -> list[float]:
        turns = [[side() for side in sides] for _ in range(self.rounds)]
        return [statistics.median(values) for values in zip(*turns, strict=True)]
