"""What a check found: rows of the table, and the panels of a figure."""

from dataclasses import dataclass, field
from typing import Literal

from numpy.typing import ArrayLike

from .runs import Array


@dataclass
class Row:
    quantity: str
    expected: str
    measured: float
    passed: bool

    def __str__(self) -> str:
        verdict = "ok" if self.passed else "FAILED"
        return f"{self.quantity}: {self.measured:.4g}, expected {self.expected}: {verdict}"


def near(quantity: str, measured: float, expected: float, percent: float) -> Row:
    passed = abs(measured - expected) <= abs(expected) * percent / 100
    return Row(quantity, f"{expected:.4g} ± {percent:g}%", measured, passed)


def below(quantity: str, measured: float, bound: float) -> Row:
    return Row(quantity, f"< {bound:g}", measured, measured < bound)


def above(quantity: str, measured: float, bound: float) -> Row:
    return Row(quantity, f"> {bound:g}", measured, measured > bound)


@dataclass
class Curve:
    label: str
    x: ArrayLike
    y: ArrayLike
    style: str = "-"  # a format of matplotlib's plot()


@dataclass
class Plot:
    x_label: str
    y_label: str
    curves: list[Curve]
    logarithmic: Literal["", "y", "xy"] = ""


@dataclass
class Picture:
    title: str
    values: Array


@dataclass
class Findings:
    rows: list[Row]
    panels: list[Plot | Picture] = field(default_factory=list)
