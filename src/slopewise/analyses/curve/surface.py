"""The sum of squares as a function of the parameters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import lapack

from slopewise.analyses.curve.function import Function, blocks, taken
from slopewise.caching import cached_property
from slopewise.formula.syntax import Node
from slopewise.numerics.arrays import Floats, Indexes

_EPSILON = float(np.finfo(float).eps)
# Anything larger counts as infinite, and anything under its reciprocal as 0.
HUGE = 1e290


@dataclass(frozen=True, eq=False)
class Point:
    """The residuals r and their slopes J at `values`, turned to axes in which r is the first.

    That leaves p + 1 rows in place of n, with the same ‖r‖, JᵀJ and Jᵀr: all that a search needs.
    `size` is ‖r‖, or infinite where the curve or a slope is undefined.
    """

    values: Floats
    size: float
    slopes: Floats

    @cached_property
    def lengths(self) -> Floats:
        """Of the columns of J, with 1 in place of 0."""
        lengths: Floats = np.hypot.reduce(self.slopes)
        return np.where(lengths > 0, lengths, 1)

    @property
    def residuals(self) -> Floats:
        residuals = np.zeros(len(self.slopes))
        residuals[0] = self.size
        return residuals


@dataclass(frozen=True, eq=False)
class Surface:
    """The rows that a curve is fitted to. `roots` are the square roots of their weights."""

    function: Function
    inputs: Sequence[Any]
    outcome: Floats
    roots: Floats | None
    n: int

    @property
    def rows(self) -> int:
        return len(self.outcome)

    @property
    def df(self) -> int:
        return self.n - len(self.function.parameters)

    @property
    def known(self) -> dict[Node, Any]:
        return dict(zip(self.function.inputs, self.inputs, strict=True))

    @cached_property
    def length(self) -> float:
        """Of the weighted outcome."""
        return float(
            np.linalg.norm(self.outcome if self.roots is None else self.outcome * self.roots)
        )

    @property
    def rounding(self) -> float:
        """The size of residuals that rounding alone could leave."""
        return 16 * _EPSILON * self.length

    @np.errstate(all="ignore")
    def at(self, values: Floats) -> Point:
        """By the QR decomposition of [r J], a block of rows at a time."""
        width = len(values) + 1
        triangle = np.zeros((width, width))
        for part in blocks(self.rows):
            outcome = self.outcome[part]
            stack = np.empty((width, width + len(outcome)))
            stack[:, :width], block = triangle.T, stack[:, width:]
            curve, *slopes = self.function(values, taken(self.inputs, part))
            np.subtract(outcome, curve, out=block[0])
            for row, slope in enumerate(slopes, 1):
                block[row] = slope
            if self.roots is not None:
                block *= self.roots[part]
            # The rows on top are triangular already, so LAPACK leaves zeros below their diagonal.
            triangle = lapack.dgeqrf(stack.T, overwrite_a=True)[0][:width]
        if not (abs(triangle) < HUGE).all():
            return Point(values, math.inf, np.zeros((width, width - 1)))
        triangle = triangle * math.copysign(1, triangle[0, 0]) * (abs(triangle) > 1 / HUGE)
        return Point(values, float(triangle[0, 0]), triangle[:, 1:])

    def only(self, rows: Indexes, n: int) -> "Surface":
        roots = None if self.roots is None else self.roots[rows]
        inputs = taken(self.inputs, rows)
        return replace(self, inputs=inputs, outcome=self.outcome[rows], roots=roots, n=n)

    def thinned(self, most: int) -> "Surface":
        """Up to `most` rows, chosen at random but always alike."""
        if self.rows <= most:
            return self
        return self.only(np.random.default_rng(0).choice(self.rows, most, replace=False), most)
