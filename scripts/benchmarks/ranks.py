"""What communication costs two ranks of 128^3 cells each, on one machine."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from .harness import ONE_CORE, Bench, on_core, run

SIDE = 128
THIN = 3  # planes a rank: the same messages, and next to no computation

# Each rank sends two faces of eight fields, three cells deep, in each of three substeps.
BYTES_A_STEP = 2 * 2 * 8 * 3 * SIDE * SIDE * 8 * 3


NO_THROTTLE = "skipped: throttling a loopback needs root, and ip and tc from iproute2"


def two_ranks(bench: Bench, transport: str) -> list[str]:
    launcher = [bench.mpiexec, "--allow-run-as-root", "-n", "2", "--bind-to", "core"]
    for name, value in {
        "pml": "ob1",
        "btl": f"self,{transport}",
        "btl_tcp_if_include": "lo",
        "oob_tcp_if_include": "lo",
    }.items():
        launcher += ["--mca", name, value]
    return launcher


def stacked(planes: int) -> list[str]:
    return [f"grid.cells=[{SIDE},{SIDE},{2 * planes}]", "parallel.ranks=[1,1,2]", *ONE_CORE]


def two_rank_seconds(
    bench: Bench, transport: str, planes: int, *settings: str, inside: Sequence[str] = ()
) -> float:
    ns = bench.step_ns(*stacked(planes), *settings, prefix=[*inside, *two_ranks(bench, transport)])
    return ns * 1e-9 * SIDE * SIDE * 2 * planes


def side_by_side(bench: Bench) -> dict[str, Any]:
    """The figures of the slower of two independent runs, which share the memory as ranks would."""

    def on(core: int) -> Any:
        command = [*on_core(core), str(bench.larmor), "bench", *ONE_CORE, "--steps=9", "--json"]
        return json.loads(run(command).output)

    with ThreadPoolExecutor() as pool:
        both: list[dict[str, Any]] = list(pool.map(on, (0, 1)))
    return max(both, key=lambda figures: figures["ns_per_cell_step"])


def against_independent_runs(bench: Bench) -> Iterator[str]:
    apart, joined = bench.medians(
        lambda: side_by_side(bench)["ns_per_cell_step"] * 1e-9 * SIDE**3,
        lambda: two_rank_seconds(bench, "vader", SIDE),
    )
    yield (
        f"two ranks keep {apart / joined:.0%} of the speed of two independent runs "
        f"({1e3 * joined:.0f} and {1e3 * apart:.0f} ms a step)"
    )


@contextlib.contextmanager
def throttled_loopback(bytes_a_second: float) -> Iterator[list[str]]:
    """Gives the prefix that runs a command in a network namespace with nothing else in it."""
    name = f"larmor-benchmark-{os.getpid()}"
    inside = ["ip", "netns", "exec", name]
    run(["ip", "netns", "add", name])
    try:
        run([*inside, "ip", "link", "set", "lo", "up"])
        bucket = ["rate", f"{8 * bytes_a_second:.0f}bit", "burst", "256kb", "limit", "16mb"]
        run([*inside, "tc", "qdisc", "add", "dev", "lo", "root", "tbf", *bucket])
        yield inside
    finally:
        run(["ip", "netns", "delete", name])


def can_throttle() -> bool:
    return os.geteuid() == 0 and shutil.which("tc") is not None


def overlap(bench: Bench) -> Iterator[str]:
    if not can_throttle():
        yield NO_THROTTLE
        return

    def computation() -> float:
        return two_rank_seconds(bench, "vader", SIDE)

    with throttled_loopback(BYTES_A_STEP / computation()) as inside:
        computing, thin, thin_throttled, overlapped, serial = bench.medians(
            computation,
            lambda: two_rank_seconds(bench, "vader", THIN),
            lambda: two_rank_seconds(bench, "tcp", THIN, inside=inside),
            lambda: two_rank_seconds(bench, "tcp", SIDE, inside=inside),
            lambda: two_rank_seconds(bench, "tcp", SIDE, "parallel.overlap=false", inside=inside),
        )
    sending = thin_throttled - thin
    yield (
        f"a step takes {overlapped / max(computing, sending):.2f} of the longer of computation "
        f"({1e3 * computing:.0f} ms) and communication ({1e3 * sending:.0f} ms): "
        f"{1e3 * overlapped:.0f} ms, and {1e3 * serial:.0f} ms without overlap"
    )


def planned_seconds(bench: Bench, inside: Sequence[str]) -> float:
    """As a user would: from the probe, and from the speed of a rank that sends nothing."""
    larmor, network = str(bench.larmor), bench.workplace / "network.toml"
    probe = [larmor, "doctor", "--ranks-per-node=1", f"--save-network={network}"]
    run([*inside, *two_ranks(bench, "tcp"), *probe])
    alone = side_by_side(bench)
    plan = [larmor, "plan", *stacked(SIDE), "--nodes=2", "--devices-per-node=1", "--json"]
    plan += [f"--compute-ns={alone['ns_per_cell_step']}", f"--network={network}"]
    plan += [f"--copy-gb-per-s={alone['copy_gb_per_s']}"]
    return float(json.loads(run(plan).output)["forecast"]["step_s"])


def forecast(bench: Bench) -> Iterator[str]:
    if not can_throttle():
        yield NO_THROTTLE
        return
    for megabytes_a_second in (50, 150, 500):
        with throttled_loopback(1e6 * megabytes_a_second) as inside:
            planned, measured = bench.medians(
                partial(planned_seconds, bench, inside),
                partial(two_rank_seconds, bench, "tcp", SIDE, inside=inside),
            )
        yield (
            f"at {megabytes_a_second} MB/s plan is off by {planned / measured - 1:+.1%} "
            f"({1e3 * planned:.0f} ms a step, and {1e3 * measured:.0f} measured)"
        )
