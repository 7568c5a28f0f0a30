"""`larmor import`: turns a snapshot of the Pencil Code into a state file."""

import argparse
from pathlib import Path

from larmor.errors import exit_status


def main(program: str, words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="larmor import",
        description="Turns a periodic snapshot of the Pencil Code into a file for initial.file.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="the run's folder, or its data/")
    parser.add_argument(
        "-o", "--output", type=Path, default="state.h5", metavar="FILE", help="default: state.h5"
    )
    parser.add_argument(
        "--snapshot", default="var.dat", metavar="NAME", help="such as VAR3; default: var.dat"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    options = parser.parse_args(words)

    def command() -> None:
        from larmor.pencil.convert import convert

        print(convert(options.folder, options.snapshot, options.output, options.overwrite))

    return exit_status(command)
