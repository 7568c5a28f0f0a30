"""Writes a study as Slurm jobs, one for each number of GPUs."""

import shlex
from pathlib import Path

from larmor.slurm import LAUNCH, Cluster, job_header, write_scripts

from .study import NETWORK_FILE, Study

SUBMIT = """#!/bin/bash
# Submits every job. Arguments go to sbatch, as in: ./submit.sh --account=dynamo
set -euo pipefail
cd "$(dirname "$0")"
for job in jobs/*.sh; do sbatch "$@" "$job"; done
"""


def job_script(program: str, study: Study, folder: Path, cluster: Cluster, ranks: int) -> str:
    name, output = f"scaling-{ranks}", f"jobs/{ranks:05}.out"
    lines = job_header({"job-name": name, **cluster.request(ranks), "output": output})
    lines += ["#SBATCH --exclusive", "", "# A point that fails leaves the others to run."]
    lines += [f"cd {shlex.quote(str(folder.resolve()))} || exit"]
    lines += [LAUNCH]

    def srun(words: list[str], stem: str, suffix: str) -> str:
        return f'"${{launch[@]}}" {shlex.join([program, *words])} >{stem}{suffix} 2>{stem}.log'

    # Two nodes show both kinds of link, and the smallest job that has them is soonest run.
    spanning = [count for count in study.ranks if cluster.nodes_for(count) > 1]
    if ranks == min(spanning, default=max(study.ranks)):
        lines.append(srun(["doctor", f"--save-network={NETWORK_FILE}"], "points/doctor", ".txt"))
    for point in study.points():
        if point.ranks == ranks:
            done = f"grep -qs '}}$' {point.stem}.json"
            lines.append(f"{done} ||\n    {srun(study.bench(point), point.stem, '.json')}")
    return "\n".join(lines) + "\n"


def write_jobs(program: str, study: Study, folder: Path, cluster: Cluster) -> None:
    scripts = {"submit.sh": SUBMIT}
    for ranks in study.ranks:
        scripts[f"jobs/{ranks:05}.sh"] = job_script(program, study, folder, cluster, ranks)
    study.claim(folder)
    write_scripts(folder, scripts)
