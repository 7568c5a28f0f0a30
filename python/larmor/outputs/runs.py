"""Several runs, told apart by the settings in which they differ."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, overload

import numpy as np
import xarray as xr

from larmor.errors import MissingOutput, OutputError
from larmor.outputs.records import FileName
from larmor.outputs.run import Run
from larmor.scan.record import RECORD, Scan
from larmor.settings import Settings, differing_keys, number, short_names, unquoted
from larmor.time_averages import USUAL_BLOCKS, time_average

# These leave the solution as it is, so they make a label only if nothing else differs.
INCIDENTAL = ("output.", "parallel.", "diagnostics.", "time.end", "time.steps", "time.walltime")
MOST_KEYS_IN_LABEL = 3
UNSET = "default"


def _differences(runs: list[Run]) -> list[Settings]:
    cases = [run.settings for run in runs]
    if not all(cases):
        return [{} for _ in runs]
    keys = differing_keys(cases)
    keys = [key for key in keys if not key.startswith(INCIDENTAL)] or keys
    return [{key: unquoted(case.get(key, UNSET)) for key in keys} for case in cases]


def _folder_names(runs: list[Run]) -> list[str]:
    paths = [run.folder.resolve() for run in runs]
    common = os.path.commonpath([path.parent for path in paths])
    return [str(path.relative_to(common)) for path in paths]


def _labels(runs: list[Run], differences: list[Settings]) -> list[str]:
    names, folders = short_names(list(differences[0])), _folder_names(runs)
    if not 0 < len(names) <= MOST_KEYS_IN_LABEL:
        return folders
    labels = [", ".join(f"{names[key]} = {own[key]}" for key in names) for own in differences]
    return [
        label if labels.count(label) == 1 else f"{label} ({folder})"
        for label, folder in zip(labels, folders, strict=True)
    ]


class Runs:
    """A list of runs, which a label can index too."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = list(runs)
        if not self._runs:
            raise OutputError("no run was named")
        paths = [run.folder.resolve() for run in self._runs]
        if repeated := [path for path in paths if paths.count(path) > 1]:
            raise OutputError(f"{repeated[0]} is named twice")
        self.differences = _differences(self._runs)
        self.labels = _labels(self._runs, self.differences)

    def __repr__(self) -> str:
        return f"<larmor.Runs: {'; '.join(self.labels)}>"

    def __len__(self) -> int:
        return len(self._runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self._runs)

    @overload
    def __getitem__(self, key: int | str) -> Run: ...
    @overload
    def __getitem__(self, key: slice) -> "Runs": ...
    def __getitem__(self, key: int | str | slice) -> "Run | Runs":
        if isinstance(key, slice):
            return Runs(self._runs[key])
        if isinstance(key, str) and key not in self.labels:
            raise MissingOutput(f"there is no run '{key}', only {'; '.join(self.labels)}")
        return self._runs[self.labels.index(key) if isinstance(key, str) else key]

    def items(self) -> list[tuple[str, Run]]:
        return list(zip(self.labels, self._runs, strict=True))

    @property
    def series(self) -> xr.Dataset:
        """Against (run, row), since each run has its own times. A short one ends in NaN."""
        tables = [run.series.swap_dims(t="row").reset_coords() for run in self]
        tables = [table.assign_coords(row=range(table.sizes["row"])) for table in tables]
        return self._stack(tables).set_coords(["t", "step"])

    def time_average(
        self, start: float | None = None, end: float | None = None, blocks: int = USUAL_BLOCKS
    ) -> xr.Dataset:
        """Of each run's series, against (run, statistic)."""
        averages = []
        for run in self:
            try:
                averages.append(time_average(run.series, start, end, blocks))
            except OutputError as error:
                raise OutputError(f"{run.folder}: {error}") from None
        return self._stack(averages)

    def _stack(self, parts: list[xr.Dataset]) -> xr.Dataset:
        """Each setting that differs is a coordinate along `run`. What a run lacks is NaN."""
        names = dict.fromkeys(name for part in parts for name in part.data_vars)
        filled = []
        for part in parts:
            blank = xr.full_like(next(iter(part.data_vars.values())), np.nan, float)
            filled.append(part.assign({name: blank for name in names if name not in part}))
        stacked = xr.concat(filled, "run", join="outer")
        coordinates: dict[str, Any] = {"run": self.labels}
        for key, name in short_names(list(self.differences[0])).items():
            texts = [own[key] for own in self.differences]
            numbers = [number(text) for text in texts]
            taken = name in stacked.variables or name == "run"
            coordinates[key if taken else name] = ("run", texts if None in numbers else numbers)
        return stacked.assign_coords(coordinates)


def _runs_in(folder: Path) -> list[Run]:
    if not (folder / RECORD).is_file():
        return [Run(folder)]
    homes = [folder / member.name for member in Scan.load(folder).in_order()]
    if runs := [Run(home) for home in homes if (home / "series.csv").is_file()]:
        return runs
    raise MissingOutput(f"no run of the scan in {folder} has started")


def open(folder: FileName | Iterable[FileName], *more: FileName) -> Any:
    """Opens a run's folder as a `Run`, whether the run has ended or is going.

    Several folders, a list of them or a scan's folder give `Runs`.
    """
    names = [folder] if isinstance(folder, str | os.PathLike) else list(folder)
    paths = [Path(name).expanduser() for name in (*names, *more)]
    if isinstance(folder, str | os.PathLike) and not more and not (paths[0] / RECORD).is_file():
        return Run(folder)
    return Runs(run for path in paths for run in _runs_in(path))
