"""What a scan ends with: its table, its threshold and its figure."""

import sys
from pathlib import Path

from larmor.numerals import with_error
from larmor.settings import short_names

from .curves import Curves, crossings_of, curves_of, points_of
from .figure import write_figure
from .outcome import LOG
from .record import Scan
from .results import Choices, Results, gather
from .table import print_table, write_csv


def _print_crossings(results: Results, curves: Curves) -> None:
    name = short_names(results.scan.keys)[curves.key]
    for curve in curves.all:
        start = f"With {curve.label}, the" if curve.label else "The"
        start += f" growth rate of {results.fitted}"
        points, crossings = points_of(curve), crossings_of(curve)
        if len(points) > 1 and not crossings:
            sign = "positive" if points[0].rate > 0 else "not positive"
            print(f"{start} is {sign} in every finished run, so there is no zero crossing.")
        for crossing in crossings:
            point = crossing.point
            line = f"{start} is zero at {name} = {with_error(point.value, crossing.value_error)}"
            if point.rm is not None:
                line += f": the critical Rm = {with_error(point.rm, crossing.rm_error)}"
            print(line + ("." if crossing.is_steady else ". That rests on a rate marked *."))


def report(scan: Scan, folder: Path, choices: Choices) -> None:
    results = gather(scan, folder, choices)
    curves = curves_of(results)
    print_table(results)
    if results.fitted and curves.names is None:
        _print_crossings(results, curves)
    write_csv(results, folder / "scan.csv")
    write_figure(results, curves, folder / "scan.png")
    print(f"Wrote {folder / 'scan.csv'} and {folder / 'scan.png'}", flush=True)
    for result in results.members:
        if result.progress.message:
            label, log = scan.label(result.member), folder / result.member.name / LOG
            state, message = result.progress.state, result.progress.message
            print(f"error: {label}, {state}: {message} (see {log})", file=sys.stderr)
