"""What stepping from Python costs."""

import sys
from collections.abc import Iterator

from .harness import ROOT, STANDARD_CASE, Bench, on_core, run

# Both ways take turns in one simulation, so that they meet the same memory and the same noise.
STEPPING = """
import sys, time, larmor
settings = {"grid.cells": 32, "parallel.device": "cpu", "parallel.threads": 1}
with larmor.Simulation(sys.argv[1], settings) as sim:
    sim.step(20)
    ratios = []
    for turn in range(15):
        start = time.perf_counter()
        sim.step(20)
        middle = time.perf_counter()
        for step in range(20):
            sim.step()
        ratios.append((time.perf_counter() - middle) / (middle - start))
print(sorted(ratios)[7])
"""


def stepping(bench: Bench) -> Iterator[str]:
    command = [*on_core(-1), sys.executable, "-c", STEPPING, STANDARD_CASE]
    found = {"PYTHONPATH": str(ROOT / "python"), "LARMOR_BUILD_DIR": str(bench.larmor.parents[1])}
    (ratio,) = bench.medians(lambda: float(run(command, found).output))
    yield f"at 32³, a call from Python for each step adds {ratio - 1:.1%}"
