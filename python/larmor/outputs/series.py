"""series.csv."""

from pathlib import Path

import numpy as np
import xarray as xr

from larmor.errors import MissingOutput, OutputError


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
