"""series.csv, and derived.csv beside it."""

import warnings
from pathlib import Path

import numpy as np
import xarray as xr

from larmor.errors import MissingOutput, OutputError, OutputWarning

DERIVED = "derived"  # an attribute of the columns of derived.csv


def _parse_row(line: str, columns: int) -> list[float]:
    cells = line.split(",")
    if len(cells) != columns:
        raise ValueError(f"it has {len(cells)} cells, and the header {columns}")
    return [float(cell or "nan") for cell in cells]


def open_series(path: Path) -> xr.Dataset:
    if not path.is_file():
        raise MissingOutput(f"{path} doesn't exist")
    # A line without its end is still being written, or was torn by a kill.
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")[:-1]
    if len(lines) < 2:
        raise MissingOutput(f"{path} has no rows yet")
    names = lines[0].split(",")
    if names[:2] != ["step", "t"]:
        raise OutputError(f"{path} is not a series: its header doesn't start with step,t")
    rows = []
    for number, line in enumerate(lines[1:], start=2):
        try:
            if line:
                rows.append(_parse_row(line, len(names)))
        except ValueError as error:
            raise OutputError(f"line {number} of {path} is damaged: {error}") from None
    step, t, *columns = np.reshape(rows, (-1, len(names))).T
    return xr.Dataset(
        {name: ("t", column) for name, column in zip(names[2:], columns, strict=True)},
        {"t": t, "step": ("t", step.astype(np.int64))},
    )


def with_derived(series: xr.Dataset, path: Path) -> xr.Dataset:
    """Rows match by step, since the file may start later, or be a row ahead in a running job."""
    try:
        derived = open_series(path)
    except OutputError as error:
        if not isinstance(error, MissingOutput):
            warnings.warn(f"{error}. Its columns are left out", OutputWarning, stacklevel=2)
        return series
    row_of = {step: row for row, step in enumerate(derived["step"].values.tolist())}
    rows = [row_of.get(step, -1) for step in series["step"].values.tolist()]
    return series.assign(
        {
            name: ("t", np.append(column.values, np.nan)[rows], {DERIVED: 1})
            for name, column in derived.items()
            if name not in series
        }
    )


def changing_columns(series: xr.Dataset) -> list[str]:
    """The diagnostics, less the conserved ones, which would show only their round-off."""

    def changes(column: xr.DataArray) -> bool:
        values = column.values[np.isfinite(column.values)]
        return bool(values.size and np.ptp(values) > 1e-12 * max(np.abs(values).max(), 1e-3))

    own = {name: column for name, column in series.items() if DERIVED not in column.attrs}
    return [str(name) for name, column in own.items() if name != "dt" and changes(column)]
