"""What a study measures, and where in its folder each result lies."""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from larmor.errors import BadStudy

FORMAT_VERSION = 1
DEFAULT = "default"
NETWORK_FILE = "network.toml"

Cells = tuple[int, int, int]

# The words that `larmor bench` gets, by the name of each variant that a comparison adds.
COMPARISONS = {
    "mapping": {"rows": "parallel.mapping=rows"},
    "overlap": {"no overlap": "parallel.overlap=false"},
    "corners": {"corners": "--corners"},
    "streams": {"merged": "parallel.streams=merged", "segment": "parallel.streams=segment"},
    "transport": {"shared": "parallel.transport=shared", "rma": "parallel.transport=rma"},
}


@dataclass(frozen=True)
class Series:
    kind: str  # "strong" or "weak"
    cells: Cells  # of the whole grid, or of one rank's part
    order: int | None  # None leaves it to the case
    variant: str = DEFAULT
    change: str | None = None

    def label(self) -> str:
        size = f"{self.cells[0]}³" if len(set(self.cells)) == 1 else "×".join(map(str, self.cells))
        words = [size + (" a rank" if self.kind == "weak" else "")]
        words += [f"order {self.order}"] if self.order else []
        return ", ".join(words + ([self.variant] if self.change else []))

    def default(self) -> "Series":
        return replace(self, variant=DEFAULT, change=None)

    def grid(self, ranks: int) -> Cells:
        """A weak series stacks its parts into nearly a cube, and keeps a flat grid flat."""
        if self.kind == "strong":
            return self.cells
        parts = [1, 1, 1]
        axes = [axis for axis in (2, 1, 0) if self.cells[axis] > 1] or [0]
        for factor in reversed(prime_factors(ranks)):
            parts[min(axes, key=parts.__getitem__)] *= factor
        x, y, z = (count * cells for count, cells in zip(parts, self.cells, strict=True))
        return x, y, z


def prime_factors(number: int) -> list[int]:
    for factor in range(2, math.isqrt(number) + 1):
        if number % factor == 0:
            return [factor, *prime_factors(number // factor)]
    return [number] if number > 1 else []


@dataclass(frozen=True)
class Point:
    series: Series
    ranks: int
    stem: str  # of its files, from the study's folder

    def label(self) -> str:
        return f"{self.series.kind}, {self.series.label()}, on {self.ranks} rank(s)"


@dataclass(frozen=True)
class Study:
    case: list[str]  # the case and its changes, as `larmor bench` takes them
    series: list[Series]
    ranks: list[int]
    steps: int
    split: bool

    def points(self) -> list[Point]:
        return [
            Point(series, ranks, f"points/{series.kind}-{index}-ranks-{ranks}")
            for ranks in self.ranks
            for index, series in enumerate(self.series)
        ]

    def settings(self, point: Point) -> list[str]:
        series = point.series
        words = [*self.case, "grid.cells=[{},{},{}]".format(*series.grid(point.ranks))]
        words += [f"grid.order={series.order}"] if series.order else []
        return words + ([series.change] if series.change else [])

    def bench(self, point: Point) -> list[str]:
        options = ["--json", f"--steps={self.steps}", *(["--split"] if self.split else [])]
        return ["bench", *self.settings(point), *options]

    def claim(self, folder: Path) -> None:
        """Makes the folder this study's. Results that it already has are kept."""
        if (folder / "study.json").exists():
            if Study.load(folder) != self:
                raise BadStudy(f"{folder} holds another study; choose another folder with -o")
        elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise BadStudy(f"{folder} is in use; choose another folder with -o")
        (folder / "points").mkdir(parents=True, exist_ok=True)
        text = json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1)
        (folder / "study.json").write_text(text + "\n")

    @staticmethod
    def load(folder: Path) -> "Study":
        path = folder / "study.json"
        try:
            stored = json.loads(path.read_text())
            if stored.pop("format_version") > FORMAT_VERSION:
                raise BadStudy(f"{path} was written by a newer Larmor")
            series = [Series(**item | {"cells": tuple(item["cells"])}) for item in stored["series"]]
            return Study(**stored | {"series": series})
        except FileNotFoundError:
            raise BadStudy(f"{folder} holds no study: there is no {path}") from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise BadStudy(f"{path} is damaged: {error!r}") from None
