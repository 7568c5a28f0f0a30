"""B and j from the vector potential, with the stencils of acc/lib/differences.ac."""

import itertools
from collections.abc import Sequence
from functools import partial
from math import comb, prod

import numpy as np
import xarray as xr

from larmor.errors import OutputError
from larmor.lazy import Array, lazy_variable
from larmor.outputs.named_values import PARAMETER, values_of
from larmor.outputs.records import SYSTEM

AXES = "xyz"

# A weighted sum: each term is a component of A, its offsets along (x, y, z), and a weight.
Terms = list[tuple[str, Array, float]]


class _Differences:
    """Central differences of A on a state's grid. An axis of one cell has no derivatives."""

    def __init__(self, state: xr.Dataset) -> None:
        self.cells = state.attrs["cells"]
        self.spacing = state.attrs["size"] / self.cells
        reach = int(state.attrs["order"]) // 2
        self.weights = {
            m: (-1) ** (m + 1) * comb(2 * reach, reach + m) / (m * comb(2 * reach, reach))
            for m in range(-reach, reach + 1)
            if m != 0
        }

    def first(self, component: int, axis: int, scale: float) -> Terms:
        scale /= self.spacing[axis]
        return self._terms(component, [({axis: m}, w * scale) for m, w in self.weights.items()])

    def second(self, component: int, i: int, j: int, scale: float) -> Terms:
        scale /= self.spacing[i] * self.spacing[j]
        points = []
        for m, first_weight in self.weights.items():
            weight = 2 * first_weight / m * scale
            if i == j:
                points += [({i: m}, weight), ({i: 0}, -weight)]
            else:
                points += [({i: m, j: m}, weight / 4), ({i: m, j: -m}, -weight / 4)]
        return self._terms(component, points)

    def _terms(self, component: int, points: list[tuple[dict[int, int], float]]) -> Terms:
        return [
            ("a" + AXES[component], np.array([shift.get(axis, 0) for axis in range(3)]), weight)
            for shift, weight in points
            if all(self.cells[axis] > 1 for axis in shift)
        ]


def _lagrange(points: Sequence[int], at: float) -> list[float]:
    return [prod((at - n) / (m - n) for n in points if n != m) for m in points]


def _values_at(field: xr.Variable, wanted: Sequence[Array], order: int) -> Array:
    """At all combinations of rising cells, which may lie beyond walls.

    Files have no ghost cells, so these come from the polynomial through the order + 1 cells next
    to the wall. A central difference of that is a one-sided difference.
    """
    for i, (cells, count) in enumerate(zip(wanted, field.shape, strict=True)):
        if cells[0] >= 0 and cells[-1] < count:
            continue
        points = range(min(order + 1, count))
        inside = cells[(cells >= 0) & (cells < count)]
        sources: list[tuple[Array, Array | None]] = [(inside, None)] if inside.size else []
        if cells[0] < 0:
            sources.insert(0, (np.array(points), cells[cells < 0]))
        if cells[-1] >= count:
            sources.append((np.array(points) + count - len(points), cells[cells >= count]))
        parts = []
        for source, ghosts in sources:
            part = _values_at(field, [*wanted[:i], source, *wanted[i + 1 :]], order)
            if ghosts is not None:
                weights = [_lagrange(points, ghost - source[0]) for ghost in ghosts]
                part = np.moveaxis(np.tensordot(weights, part, (1, i)), 0, i)
            parts.append(part)
        return np.concatenate(parts, i)
    values: Array = field[tuple(wanted)].values.astype(float)
    return values


def _evaluate(
    state: xr.Dataset, terms: Terms, constant: float, positions: Sequence[Array]
) -> Array:
    dimensions = state["ax"].dims
    total = np.full([len(axis) for axis in positions], constant, float)
    for name, group in itertools.groupby(terms, key=lambda term: term[0]):
        _, offsets, weights = zip(*group, strict=True)
        reached = []  # for each dimension, the cells of each term
        for i, dimension in enumerate(dimensions):
            if dimension not in tuple(AXES):
                reached.append(np.tile(positions[i], (len(weights), 1)))
                continue
            axis, cells = AXES.index(str(dimension)), state.sizes[dimension]
            shifted = np.add.outer(np.array(offsets)[:, axis], positions[i])
            reached.append(shifted % cells if state.attrs["periodic"][axis] else shifted)
        needed = [np.unique(cells) for cells in reached]
        values = _values_at(state[name].variable, needed, int(state.attrs["order"]))
        for weight, *cells_of_term in zip(weights, *reached, strict=True):
            total += weight * values[np.ix_(*map(np.searchsorted, needed, cells_of_term))]
    return total


def _slid(terms: Terms, state: xr.Dataset, column: int, time: float) -> Terms:
    """The terms of one x, with those beyond the x faces of a shearing box interpolated along y."""
    cells, size = state.attrs["cells"], state.attrs["size"]
    offset = -state.attrs["shear"] * size[0] * time % size[1] * cells[1] / size[1]
    points = range(-2, 4)
    slid: Terms = []
    for name, shift, weight in terms:
        side = (column + shift[0]) // cells[0]
        whole, fraction = divmod(side * offset, 1)
        for m, share in zip(points, _lagrange(points, fraction), strict=True) if side else [(0, 1)]:
            slid.append((name, shift + np.array([0, int(whole) + m, 0]), weight * share))
    return slid


def _evaluate_sheared(
    state: xr.Dataset, terms: Terms, constant: float, positions: Sequence[Array]
) -> Array:
    total = _evaluate(state, terms, constant, positions)
    if not state.attrs.get("shear") or state.attrs["cells"][1] == 1:
        return total
    order = [str(dimension) for dimension in state["ax"].dims]
    reach, along_x = int(state.attrs["order"]) // 2, order.index("x")
    times = np.atleast_1d(state["t"])[positions[order.index("t")] if "t" in order else [0]]
    for i, column in enumerate(positions[along_x]):
        if reach <= column < state.attrs["cells"][0] - reach:
            continue
        for n, time in enumerate(times):
            chosen = {"x": slice(i, i + 1), "t": slice(n, n + 1)}
            place = tuple(chosen.get(dimension, slice(None)) for dimension in order)
            part = [cells[own] for cells, own in zip(positions, place, strict=True)]
            total[place] = _evaluate(state, _slid(terms, state, column, time), constant, part)
    return total


def _check(state: xr.Dataset) -> None:
    if not all("a" + axis in state for axis in AXES):
        raise OutputError("this state has no vector potential: ax, ay and az")
    if not {"cells", "size", "order", "periodic"} <= set(state.attrs):
        raise OutputError("this is no snapshot or checkpoint, or it has lost its attributes")
    if SYSTEM in state.attrs:
        raise OutputError(
            "these differences need a uniform Cartesian grid; let the run work out the values, "
            'with output.snapshot_fields = ["B", "j"]'
        )
    for axis, cells in zip(AXES, state.attrs["cells"], strict=True):
        if state.sizes.get(axis) != cells or np.any(np.diff(state[axis]) <= 0):
            raise OutputError(
                f"derivatives need the whole {axis} axis: select from the result instead"
            )


def _constant(state: xr.Dataset, name: str, default: object) -> Array:
    value = values_of(state, PARAMETER).get(name, default)
    if isinstance(value, str):
        raise OutputError(f"{name} is not constant ({value}); try larmor.open_state on one file")
    return np.array(value, float)


def _vector(state: xr.Dataset, name: str, terms: list[Terms], constants: Array) -> xr.Dataset:
    sizes = {str(dimension): size for dimension, size in state["ax"].sizes.items()}
    variables = {
        name + axis: lazy_variable(
            sizes, float, partial(_evaluate_sheared, state, terms[i], constants[i])
        )
        for i, axis in enumerate(AXES)
    }
    return xr.Dataset(variables, state.coords, state.attrs)


def magnetic_field(state: xr.Dataset) -> xr.Dataset:
    """Bx, By and Bz of B = ∇×A + B_ext, for snapshots or a checkpoint.

    Only the cells that are used get computed. Next to a wall the differences are one-sided.
    """
    _check(state)
    d = _Differences(state)
    terms = [d.first(k, j, 1) + d.first(j, k, -1) for j, k in ((1, 2), (2, 0), (0, 1))]
    return _vector(state, "B", terms, _constant(state, "B_ext", [0, 0, 0]))


def current_density(state: xr.Dataset) -> xr.Dataset:
    """jx, jy and jz of j = (∇∇·A − ∇²A)/μ0, in the same way as `magnetic_field`."""
    _check(state)
    d = _Differences(state)
    scale = 1 / float(_constant(state, "mu0", 1))
    terms = [
        d.second(j, i, j, scale)
        + d.second(k, i, k, scale)
        + d.second(i, j, j, -scale)
        + d.second(i, k, k, -scale)
        for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1))
    ]
    return _vector(state, "j", terms, np.zeros(3))
