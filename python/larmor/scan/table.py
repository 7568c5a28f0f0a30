"""A scan's table: in full as CSV, and in short for the terminal."""

import csv
import math
from pathlib import Path

from larmor.files import replacing
from larmor.numerals import with_error
from larmor.settings import number, short_names, unquoted

from .results import Result, Results

Cell = str | float | None

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _setting(text: str) -> Cell:
    value = number(text)
    if value is None:
        return unquoted(text)
    return int(text) if text.isdecimal() else value


def _row(results: Results, result: Result) -> dict[str, Cell]:
    row = {key: _setting(result.member.values[key]) for key in results.scan.keys}
    row |= {"folder": result.member.name, "state": result.progress.state}
    row["t"] = None if result.series is None else float(result.series["t"][-1])
    if fit := result.growth:
        row |= {"growth_of": results.fitted, "growth_rate": fit.rate}
        row |= {"growth_rate_error": fit.error, "fit_start": fit.start, "fit_end": fit.end}
        row |= {"fit_is_steady": str(fit.is_steady).lower()}
    if result.kinematic_rm is not None:
        row["fit_Rm"] = result.kinematic_rm
    if result.window:
        row["average_start"], row["average_end"] = result.window
    for name, (mean, error) in result.averages.items():
        row[f"mean_{name}"], row[f"error_{name}"] = mean, error
    return row


def _for_spreadsheet(cell: Cell) -> Cell:
    """After an apostrophe, a spreadsheet takes -1.5*Omega.z for text and not for a formula."""
    if isinstance(cell, str):
        return "'" + cell if cell.startswith(FORMULA_STARTS) else cell
    return None if cell is None or math.isnan(cell) else cell


def write_csv(results: Results, path: Path) -> None:
    rows = [_row(results, result) for result in results.members]
    columns = list(
        dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    )
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_for_spreadsheet, [*columns, "message"]))
        for row, result in zip(rows, results.members, strict=True):
            cells = [*map(row.get, columns), result.progress.message]
            writer.writerow(map(_for_spreadsheet, cells))


def _short_row(results: Results, result: Result) -> dict[str, str]:
    row = {key: unquoted(value) for key, value in result.member.values.items()}
    row["state"] = result.progress.state
    if result.series is not None:
        row["t"] = f"{float(result.series['t'][-1]):.4g}"
    for name in results.shown:
        if name in result.averages:
            row[f"mean {name}"] = with_error(*result.averages[name])
    if fit := result.growth:
        row["growth rate"] = with_error(fit.rate, fit.error) + ("" if fit.is_steady else " *")
    if result.kinematic_rm is not None:
        row["at Rm"] = f"{result.kinematic_rm:.3g}"
    return row


def print_table(results: Results) -> None:
    rows = [_short_row(results, result) for result in results.members]
    columns = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    rows.insert(0, {name: name for name in columns} | short_names(results.scan.keys))
    widths = {name: max(len(row.get(name, "")) for row in rows) for name in columns}
    print()
    for row in rows:
        print("   ".join(row.get(name, "").ljust(widths[name]) for name in columns).rstrip())
    if any(result.growth and not result.growth.is_steady for result in results.members):
        print(f"* {results.fitted} is not exponential over the fit. Run longer, or give --fit.")
    print()
