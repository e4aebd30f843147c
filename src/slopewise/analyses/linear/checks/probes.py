"""Columns to try adding to a model: bends in each number, and products of pairs of predictors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.covariates import Covariate, predictors_of
from slopewise.effects.grids import levels_of, moments_of
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name, Node
from slopewise.numerics.arrays import Floats, squares

# Where a model offers more, its strongest predictors are the ones tried.
_MOST_AXES = 50
_MOST_PRODUCTS = 200
_MOST_LEVELS = 6


class Direction(NamedTuple):
    """A predictor as centred columns: a standardised number, or a small factor's dummies."""

    predictor: Covariate
    node: Node
    centre: float = 0
    spread: float = 1
    levels: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else 1

    def columns(self, scope: Scope) -> Floats:
        if not self.levels:
            return (np.nan_to_num(scope.numbers(self.node) - self.centre) / self.spread)[None]
        codes = scope.categories(self.node).recoded({x: k for k, x in enumerate(self.levels)}, 0)
        dummies: Floats = (codes == np.arange(1, len(self.levels))[:, None]) - 1 / len(self.levels)
        return dummies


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
        probes, start = [], 0
        for members in wanted:
            width = 2 if len(members) == 1 else math.prod(axes[k].width for k in members)
            probes.append(Probe(members, slice(start, start := start + width)))
        return Probes(axes, probes)

    @property
    def width(self) -> int:
        return self.probes[-1].at.stop if self.probes else 0

    def fill(self, out: Floats, values: Sequence[Floats]) -> None:
        """`values` has each axis's columns."""
        for probe in self.probes:
            first, last = values[probe.axes[0]], values[probe.axes[-1]]
            if len(probe.axes) == 1:
                _bend(first[0], out[probe.at])
            else:
                np.multiply(
                    first[:, None], last, out=out[probe.at].reshape(len(first), len(last), -1)
                )


def _bend(z: Floats, out: Floats) -> None:
    """z² and z³, less what a line explains of them when z is standard normal."""
    np.square(z, out=out[0])
    out[0] -= 1
    np.multiply(out[0] - 2, z, out=out[1])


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
    return Direction(predictor, node, centre, spread) if spread > 0 and high > low else None
