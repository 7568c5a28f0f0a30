"""A run's folder."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import xarray as xr

from larmor.errors import MissingOutput, OutputError
from larmor.outputs.named_values import CONSTANT, PARAMETER, values_of
from larmor.outputs.particles import open_particles
from larmor.outputs.records import open_records
from larmor.outputs.series import open_series, with_derived
from larmor.outputs.states import open_state, open_states
from larmor.settings import Settings, stored_settings

NUMBERED_OUTPUTS = (
    "spectra",
    "averages",
    "slices",
    "histograms",
    "structure",
    "snapshots",
    "trajectories",
)

Contents = TypeVar("Contents")


class Groups(dict[str, xr.Dataset]):
    """The datasets of one output, by axis, plane, name or species."""

    def __missing__(self, key: str) -> NoReturn:
        raise MissingOutput(f"there is no '{key}' here, only {', '.join(self)}")


class Run:
    """The outputs in a run's folder.

    Each property looks at the folder anew, so it follows a run that is going. Except for the
    series, values are read only when they are used, and only those selected.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        if not self.folder.is_dir():
            cause = "is a file, not a run's folder" if self.folder.exists() else "doesn't exist"
            raise OutputError(f"{self.folder} {cause}")
        if not self.outputs and not (self.folder / "run.log").exists():
            raise OutputError(f"{self.folder} holds no run: it has no series.csv or other output")

    def __repr__(self) -> str:
        return f"<larmor.Run {self.folder}: {', '.join(self.outputs) or 'no outputs yet'}>"

    @property
    def outputs(self) -> list[str]:
        """The names of the properties for which there are files."""
        files = {"series": "series.csv", "checkpoint": "checkpoint.h5"}
        single = [name for name, file in files.items() if (self.folder / file).is_file()]
        return single + [name for name in NUMBERED_OUTPUTS if self._files(name)]

    @property
    def series(self) -> xr.Dataset:
        """`dt`, the diagnostics, and derived numbers such as `Rm`, against t."""
        return with_derived(open_series(self.folder / "series.csv"), self.folder / "derived.csv")

    @property
    def spectra(self) -> xr.Dataset:
        """Each against (t, k), with planes (t, z, k), and on a shell (t, x, l)."""
        return self._records("spectra")[""]

    @property
    def averages(self) -> Groups:
        """By axis: `averages["z"].Bx` is against (t, z), and `averages["xy"].Bx` (t, y, x)."""
        return self._records("averages")

    @property
    def slices(self) -> Groups:
        """By plane: `slices["xy"].Bx` is against (t, z, y, x), with a z for each plane."""
        return self._records("slices")

    @property
    def histograms(self) -> Groups:
        """By name: `histograms["rho"]` has `counts`, `edges`, `below`, `above` and `nan`."""
        return self._records("histograms")

    @property
    def structure(self) -> Groups:
        """By the axis of the separation l: each structure function is against (t, order, l)."""
        return self._records("structure")

    @property
    def snapshots(self) -> xr.Dataset:
        """Each field against (t, z, y, x)."""
        return open_states(self._required_files("snapshots", "snapshot_every"))

    @property
    def checkpoint(self) -> xr.Dataset:
        """The latest state, against (z, y, x)."""
        return open_state(self._checkpoint_file())

    @property
    def trajectories(self) -> Groups:
        """By species: `trajectories["dust"].position` is against (t, particle, axis)."""
        return self._species(self._required_files("trajectories", "trajectories_every"))

    @property
    def snapshot_particles(self) -> Groups:
        """As `trajectories`, but every particle, at the times of the snapshots."""
        return self._species(self._required_files("snapshots", "snapshot_every"))

    @property
    def particles(self) -> Groups:
        """Those of the latest state, by species, against (particle, axis)."""
        found = self._from_latest_state(lambda path: self._species([path]))
        return Groups({species: values.isel(t=0) for species, values in found.items()})

    @property
    def settings(self) -> Settings:
        """The stored case, as text by dotted key: `settings["parameters.eta"]`."""
        return stored_settings(self.folder)

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of the checkpoint, or else of the newest snapshot. An expression is a string."""
        return values_of(self.latest_state(), PARAMETER)

    @property
    def constants(self) -> dict[str, Any]:
        """The case's `[constants]`, and `kf`, in the same way."""
        return values_of(self.latest_state(), CONSTANT)

    def latest_state(self) -> xr.Dataset:
        """The checkpoint, or if that is missing or damaged the newest snapshot."""
        return self._from_latest_state(open_state)

    def _checkpoint_file(self) -> Path:
        if not (self.folder / "checkpoint.h5").is_file():
            raise MissingOutput(f"{self.folder} has no checkpoint yet")
        return self.folder / "checkpoint.h5"

    def _from_latest_state(self, read: Callable[[Path], Contents]) -> Contents:
        try:
            return read(self._checkpoint_file())
        except OutputError:
            if snapshots := self._files("snapshots"):
                return read(snapshots[-1])
            raise

    def _species(self, files: list[Path]) -> Groups:
        if found := open_particles(files):
            return Groups(found)
        raise MissingOutput(f"{self.folder} has no particles")

    def _files(self, output: str) -> list[Path]:
        files = (self.folder / output).glob("*.h5")
        numbered = [file for file in files if re.fullmatch("[0-9]+", file.stem)]
        return sorted(numbered, key=lambda file: int(file.stem))

    def _required_files(self, output: str, key: str) -> list[Path]:
        if files := self._files(output):
            return files
        raise MissingOutput(f"{self.folder} has no {output}; a run writes them with output.{key}")

    def _records(self, output: str) -> Groups:
        return Groups(open_records(self._required_files(output, f"{output}_every")))
