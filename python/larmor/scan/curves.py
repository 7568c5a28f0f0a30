"""The finished members as curves against one scanned key, and where the growth rate is zero."""

import math
from dataclasses import dataclass
from itertools import pairwise

from larmor.settings import canonical, short_names, unquoted

from .results import Result, Results


@dataclass(frozen=True)
class Curve:
    label: str  # the values of the other scanned keys
    places: list[float]  # rising; for values that aren't numbers, their places in a list
    members: list[Result]


@dataclass(frozen=True)
class Curves:
    key: str
    names: list[str] | None  # of the places, if the values aren't numbers
    all: list[Curve]


@dataclass(frozen=True)
class Point:
    value: float
    rate: float
    rm: float | None


@dataclass(frozen=True)
class Crossing:
    point: Point
    value_error: float
    rm_error: float
    is_steady: bool  # whether both of its neighbours are exponential


def curves_of(results: Results) -> Curves:
    """Against the first key whose values are all numbers."""
    keys = results.scan.keys
    members = [one for one in results.members if one.progress.state == "finished"]
    numeric = [key for key in keys if all(one.numbers[key] is not None for one in members)]
    key = (numeric or keys)[0]
    names = list(dict.fromkeys(unquoted(one.member.values[key]) for one in members))
    others = {other: name for other, name in short_names(keys).items() if other != key}

    def place(result: Result) -> float:
        return (
            (result.numbers[key] or 0)
            if numeric
            else names.index(unquoted(result.member.values[key]))
        )

    families: dict[tuple[str, ...], list[Result]] = {}
    for result in members:
        family = tuple(canonical(result.member.values[other]) for other in others)
        families.setdefault(family, []).append(result)
    curves = []
    for found in families.values():
        values = found[0].member.values
        label = ", ".join(f"{name} = {unquoted(values[other])}" for other, name in others.items())
        curves.append(Curve(label, sorted(map(place, found)), sorted(found, key=place)))
    return Curves(key, None if numeric else names, curves)


def points_of(curve: Curve) -> list[Point]:
    pairs = zip(curve.places, curve.members, strict=True)
    return [Point(place, one.growth.rate, one.kinematic_rm) for place, one in pairs if one.growth]


def between(first: Point, second: Point, share: float) -> Point:
    """The rate is linear in the value, as γ = αk − (η + η_t)k² is in η.

    Rm is a power of the value where it can be, which is exact for Rm ∝ 1/η.
    """
    value = first.value + share * (second.value - first.value)
    rate = first.rate + share * (second.rate - first.rate)
    if first.rm is None or second.rm is None:
        return Point(value, rate, None)
    if min(first.value, second.value, first.rm, second.rm) <= 0 or first.value == second.value:
        return Point(value, rate, first.rm + share * (second.rm - first.rm))
    power = math.log(second.rm / first.rm) / math.log(second.value / first.value)
    return Point(value, rate, first.rm * (value / first.value) ** power)


def crossings_of(curve: Curve) -> list[Crossing]:
    fits = [result.growth for result in curve.members if result.growth]
    found = []
    for (first, one), (second, other) in pairwise(zip(points_of(curve), fits, strict=True)):
        if (first.rate > 0) == (second.rate > 0):
            continue
        gap = first.rate - second.rate
        share = first.rate / gap
        share_error = math.hypot((1 - share) * one.error, share * other.error) / abs(gap)
        point, step = between(first, second, share), 1e-6
        nearby = between(first, second, share + step)
        value_error = abs(second.value - first.value) * share_error
        rm_error = abs((nearby.rm or 0) - (point.rm or 0)) / step * share_error
        found.append(Crossing(point, value_error, rm_error, one.is_steady and other.is_steady))
    return found
