"""Runs a study from this process, one point after another."""

import os
import subprocess
from pathlib import Path

from larmor.launching import PERMISSIONS

from .results import measured
from .study import NETWORK_FILE, Study


def run_study(program: str, study: Study, folder: Path, launcher: list[str]) -> None:
    def launch(ranks: int, words: list[str], stem: str, suffix: str) -> None:
        command = [*launcher, "-n", str(ranks), program, *words]
        with (
            (folder / f"{stem}{suffix}").open("w") as out,
            (folder / f"{stem}.log").open("w") as log,
        ):
            environment = {**PERMISSIONS, **os.environ}
            subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
                env=environment,
                check=False,
            )

    points = study.points()
    for index, point in enumerate(points, start=1):
        if measured(folder, point):
            continue
        print(f"[{index}/{len(points)}] {point.label()}", flush=True)
        launch(point.ranks, study.bench(point), point.stem, ".json")

    # Ranks that take turns on a core would time the scheduler, and not the network.
    uncrowded = [
        point.ranks
        for point in points
        if (result := measured(folder, point)) and not result["oversubscribed"]
    ]
    if uncrowded and not (folder / NETWORK_FILE).exists():
        print("Timing the network and the device's calls", flush=True)
        probe = ["doctor", f"--save-network={folder / NETWORK_FILE}"]
        launch(max(uncrowded), probe, "points/doctor", ".txt")
