"""Columns to try adding to a model: bends in each number, and products of pairs of predictors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.additions import AddedSums, ScaledRows
from slopewise.analyses.linear.fit import LinearFit
from slopewise.caching import cached_property
from slopewise.effects.covariates import Covariate, predictors_of
from slopewise.effects.grids import levels_of, moments_of
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name, Node
from slopewise.numerics.arrays import Floats, Indexes, squares

# Where a model offers more, its strongest predictors are the ones tried.
_MOST_AXES = 50
_MOST_PRODUCTS = 200
_MOST_LEVELS = 6


class Direction(NamedTuple):
    """A predictor as centred columns: a standardised number, or a small factor's dummies.

    A column that the model reads only through an expression may have gaps in the rows used.
    """

    predictor: Covariate
    node: Node
    centre: float = 0
    spread: float = 1
    levels: tuple[str, ...] = ()
    has_gaps: bool = False

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else 1

    def values(self, scope: Scope) -> Floats | Indexes:
        """Its numbers, or the codes of its levels."""
        if self.levels:
            return scope.categories(self.node).recoded({x: k for k, x in enumerate(self.levels)}, 0)
        numbers = scope.numbers(self.node)
        return np.where(np.isfinite(numbers), numbers, self.centre) if self.has_gaps else numbers

    def fill(self, out: Floats, values: Floats | Indexes) -> None:
        if self.levels:
            np.subtract(
                values == np.arange(1, len(self.levels))[:, None], 1 / len(self.levels), out
            )
        else:
            np.multiply(values - self.centre, 1 / self.spread, out[0])


class Probe(NamedTuple):
    """The square and cube of one axis, or the product of two. `at` is its place among all."""

    axes: tuple[int, ...]
    at: slice


@dataclass(frozen=True)
class Probes:
    axes: Sequence[Direction]
    probes: Sequence[Probe]

    @staticmethod
    def of(fit: LinearFit) -> "Probes":
        strongest = sorted(predictors_of(fit), key=lambda predictor: -own_squares(fit, predictor))
        axes = [axis for p in strongest[: 2 * _MOST_AXES] if (axis := _axis(fit, p))][:_MOST_AXES]
        wanted: list[tuple[int, ...]] = [(k,) for k, axis in enumerate(axes) if not axis.levels]
        room = _MOST_PRODUCTS
        for pair in sorted(combinations(range(len(axes)), 2), key=max):
            one, other = (axes[k] for k in pair)
            apart = not set(one.predictor.terms) & set(other.predictor.terms)
            if apart and (room := room - one.width * other.width) >= 0:
                wanted.append(pair)
        return Probes._placed(axes, wanted)

    @staticmethod
    def _placed(axes: Sequence[Direction], wanted: Sequence[tuple[int, ...]]) -> "Probes":
        probes, start = [], 0
        for members in wanted:
            width = 2 if len(members) == 1 else math.prod(axes[k].width for k in members)
            probes.append(Probe(members, slice(start, start := start + width)))
        return Probes(axes, probes)

    def only(self, chosen: Sequence[Probe]) -> "Probes":
        used = sorted({k for probe in chosen for k in probe.axes})
        wanted = [tuple(map(used.index, probe.axes)) for probe in chosen]
        return Probes._placed([self.axes[k] for k in used], wanted)

    @property
    def width(self) -> int:
        return self.probes[-1].at.stop if self.probes else 0

    @cached_property
    def groups(self) -> list[slice]:
        return [probe.at for probe in self.probes]

    @cached_property
    def numeric(self) -> int:
        """How many axes are numbers."""
        return sum(not axis.levels for axis in self.axes)

    @cached_property
    def places(self) -> list[range]:
        """Each axis's rows in a stack, which has the numbers first."""
        places, start = {}, 0
        for k in sorted(range(len(self.axes)), key=lambda k: bool(self.axes[k].levels)):
            places[k] = range(start, start := start + self.axes[k].width)
        return [places[k] for k in range(len(self.axes))]

    def values(self, scope: Scope) -> list[Floats | Indexes]:
        return [axis.values(scope) for axis in self.axes]

    def stacked(
        self, values: Sequence[Floats | Indexes], rows: slice, roughly: bool = False
    ) -> Floats:
        """The columns of all the axes. Single precision is enough for a screen, and quicker."""
        shape = (sum(map(len, self.places)), rows.stop - rows.start)
        stack: Floats = np.empty(shape, np.float32 if roughly else float)
        for axis, place, own in zip(self.axes, self.places, values, strict=True):
            axis.fill(stack[place.start : place.stop], own[rows])
        return stack

    def columns(self, stack: Floats) -> Floats:
        """A bend is z² and z³, less what a line explains of them when z is standard normal."""
        left, right, bends = self._factors
        columns: Floats = stack[left]
        columns *= stack[right]
        columns[bends] -= 1
        columns[bends + 1] = (columns[bends] - 2) * stack[left[bends]]
        return columns

    def sums(self, rows: ScaledRows, stack: Floats, stands_for: Floats | None = None) -> AddedSums:
        return AddedSums.of(rows, self.columns(stack), self.groups, stands_for)

    def scores(self, stack: Floats, squares: Floats, residuals: Floats) -> Floats:
        """`columns` times the residuals, at the cost of a product of the axes alone."""
        (left, right, bends), total = self._factors, residuals.sum()
        residuals = residuals.astype(stack.dtype)
        weighted = stack * residuals
        scores: Floats = np.dot(weighted, stack.T)[left, right].astype(float)
        cubes = np.vecdot(weighted[: self.numeric], squares) - 3 * (
            stack[: self.numeric] @ residuals
        )
        scores[bends] -= total
        scores[bends + 1] = cubes[left[bends]]
        return scores

    @cached_property
    def _factors(self) -> tuple[Indexes, Indexes, Indexes]:
        """The two rows of a stack that each column is a product of, and where each bend begins."""
        pairs: list[tuple[int, int]] = []
        for probe in self.probes:
            first, last = self.places[probe.axes[0]], self.places[probe.axes[-1]]
            pairs += list(product(first, last)) * (2 if len(probe.axes) == 1 else 1)
        left, right = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
        bends = [probe.at.start for probe in self.probes if len(probe.axes) == 1]
        return left, right, np.array(bends, dtype=np.intp)


def own_squares(fit: LinearFit, predictor: Covariate) -> float:
    """The largest sum of squares that any one of the predictor's columns adds to all the rest."""
    spans, least_squares = fit.design.layout.spans, fit.least_squares
    columns = [c for term in predictor.terms for c in spans[term] if least_squares.solution.kept[c]]
    shares = least_squares.coefficients[columns] ** 2 / squares(least_squares.root[columns], axis=1)
    return float(shares.max(initial=0))


def _axis(fit: LinearFit, predictor: Covariate) -> Direction | None:
    if levels := levels_of(fit.design, predictor.node):
        return (
            Direction(predictor, predictor.node, levels=levels)
            if len(levels) <= _MOST_LEVELS
            else None
        )
    variable, *others = (fit.design.layout.variables[k] for k in predictor.variables)
    if variable.role == "number" and not others:
        node = variable.node  # log(x) is tried on its own scale
    elif isinstance(predictor.node, Name):
        node = predictor.node
    else:
        return None
    low, high = fit.tally.extents[node]
    centre, spread = moments_of(fit, node) or ((low + high) / 2, (high - low) / 5)
    found = Direction(predictor, node, centre, spread, has_gaps=node != variable.node)
    return found if spread > 0 and high > low else None
