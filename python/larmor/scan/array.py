"""Writes a scan as a Slurm array, with a task for each member."""

import shlex
from pathlib import Path

from larmor.slurm import LAUNCH, Cluster, job_header

from .record import Member

SUBMIT = """#!/bin/bash
# Submits the array. Arguments go to sbatch, as in: ./submit.sh --account=dynamo
set -euo pipefail
cd "$(dirname "$0")"
sbatch "$@" jobs/array.sh
"""

# scancel ends this script too, so a task that was cancelled doesn't return to the queue.
ENDING = """if [[ $status -eq 75 ]]; then
    scontrol requeue "$SLURM_JOB_ID" || echo "paused, but not requeued: submit it again" >&2
fi
exit "$status"
"""

CHECKPOINT_SECONDS = 300


def array_scripts(
    command: list[str], members: list[Member], cluster: Cluster, ranks: int, jobs: int | None
) -> dict[str, str]:
    """By their names in the scan's folder. `command` runs the scan in that folder."""
    # A short job would otherwise be told to stop as soon as it starts.
    warning_seconds = min(CHECKPOINT_SECONDS, 60 * cluster.minutes // 5)
    options = {
        "job-name": "larmor-scan",
        "array": f"0-{len(members) - 1}" + (f"%{jobs}" if jobs else ""),
        **cluster.request(ranks),
        "signal": f"USR1@{warning_seconds}",
        "output": Path("jobs", "%A-%a.out"),
        "open-mode": "append",
    }
    task = '--member="${members[SLURM_ARRAY_TASK_ID]}" --launcher="${launch[*]}"'
    lines = [*job_header(options), "#SBATCH --requeue", "", LAUNCH]
    lines += [f"members=({shlex.join(member.name for member in members)})", "status=0"]
    lines += [f"{shlex.join(command)} {task} || status=$?", ENDING]
    return {"submit.sh": SUBMIT, "jobs/array.sh": "\n".join(lines)}
