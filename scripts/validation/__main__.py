"""Runs problems with known answers, and rewrites their rows and figures in docs/validation.md."""

import argparse
import sys
from pathlib import Path

from . import CHECKS, page
from .runs import ROOT, RunFailed, Runner, Unavailable


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/validate", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: " + ", ".join(CHECKS))
    parser.add_argument("--larmor", type=Path, default=ROOT / "build/bin/larmor")
    parser.add_argument(
        "--runs", type=Path, default=ROOT / "build/validation", help="where the runs are kept"
    )
    parser.add_argument(
        "--reuse", action="store_true", help="keep finished runs, and resume unfinished ones"
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in CHECKS:
            parser.error(f"there is no check '{name}'; the choices are {', '.join(CHECKS)}")
    if not options.larmor.is_file():
        parser.error(f"{options.larmor} doesn't exist; run scripts/build, or give --larmor")
    return options


def main() -> int:
    options = read_options()
    failed = []
    for name in options.names or CHECKS:
        runner = Runner(options.larmor, options.runs / name, reuse=options.reuse)
        try:
            findings = CHECKS[name](runner)
        except Unavailable as reason:
            print(f"{name}: skipped, since {reason}")
            continue
        except RunFailed as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed.append(name)
            continue
        print(f"{name}: {runner.cpu_seconds:.0f} core-seconds")
        print(*(f"  {row}" for row in findings.rows), sep="\n", flush=True)
        page.record(name, findings)
        if not all(row.passed for row in findings.rows):
            failed.append(name)
    if failed:
        print("failed:", ", ".join(failed), file=sys.stderr)
    return 1 if failed else 0


sys.exit(main())
