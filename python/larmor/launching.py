"""Starting the program on several ranks of this machine."""

import argparse
import os
import shlex
import shutil

from larmor.errors import BadStudy

# Open MPI 4 and 5 would refuse more ranks than cores, and a container's root.
PERMISSIONS = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def cores() -> int:
    return len(os.sched_getaffinity(0))


def read_launcher(text: str) -> list[str]:
    words = shlex.split(text)
    if not words or not shutil.which(words[0]):
        raise BadStudy(f"can't find the launcher '{text}'; name one with --launcher")
    return words


def count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 10_000_000:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 to 10000000")
    return int(text)
