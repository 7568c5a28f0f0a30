"""What the Slurm jobs of scans and of scaling studies share."""

from dataclasses import dataclass
from pathlib import Path

from larmor.errors import BadStudy

# As in scripts/slurm-gpu.sh, which gives the reasons, so that a study times what production runs.
LAUNCH = """export CUDA_DEVICE_MAX_CONNECTIONS=${CUDA_DEVICE_MAX_CONNECTIONS:-32}
launch=(srun --kill-on-bad-exit=0 --wait=120)
if [[ -n ${SLURM_CPUS_PER_TASK:-} ]]; then launch+=("--cpus-per-task=$SLURM_CPUS_PER_TASK"); fi"""


@dataclass(frozen=True)
class Cluster:
    gpus_per_node: int
    minutes: int
    cpus_per_task: int = 4

    def nodes_for(self, ranks: int) -> int:
        if ranks > self.gpus_per_node and ranks % self.gpus_per_node != 0:
            raise BadStudy(f"{ranks} ranks don't fill whole nodes of {self.gpus_per_node} GPUs")
        return max(1, ranks // self.gpus_per_node)

    def request(self, ranks: int) -> dict[str, object]:
        """The options of sbatch. Without GPUs, Slurm chooses the nodes."""
        layout: dict[str, object] = {"ntasks": ranks}
        if self.gpus_per_node:
            nodes = self.nodes_for(ranks)
            each = ranks // nodes
            layout = {"nodes": nodes, "ntasks-per-node": each, "gpus-per-node": each}
        return layout | {"cpus-per-task": self.cpus_per_task, "time": self.minutes}


def job_header(options: dict[str, object]) -> list[str]:
    return ["#!/bin/bash", *(f"#SBATCH --{name}={value}" for name, value in options.items())]


def write_scripts(folder: Path, scripts: dict[str, str]) -> None:
    (folder / "jobs").mkdir(exist_ok=True)
    for name, text in scripts.items():
        (folder / name).write_text(text, encoding="utf-8")
        (folder / name).chmod(0o755)
