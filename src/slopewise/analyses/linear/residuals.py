"""A fitted model applied to its own rows: what robust errors and every check start from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from slopewise.caching import cached_property
from slopewise.design.design import outcome_of
from slopewise.design.layout import Layout
from slopewise.design.rows import Rows
from slopewise.numerics.arrays import Floats, Indexes, squares
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.solve import Solution
from slopewise.numerics.twofold import rounded

# A row this close to leverage 1 is fitted exactly, whatever its outcome.
FULL_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Residuals:
    """A slice of a block's rows. A row's weight is its `precision` times its `copies`.

    `columns` are the model's own where their cross-products are safe, and otherwise orthonormal.
    Either way, `Projection.whitener` takes them to orthonormal ones.
    """

    projection: "Projection"
    part: slice
    columns: Matrix
    outcome: Floats
    residual: Floats
    weights: Floats | None
    repeated: bool

    @property
    def precision(self) -> Floats | float:
        return 1.0 if self.weights is None or self.repeated else self.weights

    @property
    def copies(self) -> Floats | None:
        return self.weights if self.repeated else None

    @cached_property
    def pearson(self) -> Floats:
        """√w × residual, which has the same variance in every row."""
        unweighted = self.weights is None or self.repeated
        return self.residual if unweighted else self.residual * np.sqrt(self.precision)

    @cached_property
    def leverage(self) -> Floats:
        """Of one observation, even where a row stands for several."""
        if self.projection.solution.squares_safely:
            leverage = self.columns.quadratic(self.projection.inverse)
        else:
            leverage = squares(rounded(self.columns.dense), axis=0)
        if isinstance(self.precision, np.ndarray):
            leverage *= self.precision
        return np.minimum(leverage, 1, out=leverage)

    def orthonormal(self) -> Floats:
        """The rows, before weighting, in coordinates where the weighted columns are orthonormal."""
        return rounded(self.columns.times(self.projection.whitener))

    def taken(self, at: Indexes) -> "Residuals":
        weights = None if self.weights is None else self.weights[at]
        some = self.columns.taken(at), self.outcome[at], self.residual[at], weights
        return Residuals(self.projection, self.part, *some, self.repeated)

    def products(self, factors: Floats | None) -> Floats:
        """The cross-products of `columns`, each row first multiplied by its factor."""
        total = np.zeros((self.columns.width,) * 2)
        self.columns.scaled(factors).add_products(total)
        return total


@dataclass(frozen=True, eq=False)
class Projection:
    """All that a worker needs of a fit. It holds no rows."""

    layout: Layout
    solution: Solution

    @cached_property
    def whitener(self) -> Floats:
        solution = self.solution
        return rounded(solution.whitener) if solution.squares_safely else np.eye(solution.rank)

    @cached_property
    def inverse(self) -> Floats:
        return self.whitener @ self.whitener.T

    def whitened(self, products: Floats) -> Floats:
        """Cross-products of `Residuals.columns` as those of the orthonormal columns."""
        return self.whitener.T @ products @ self.whitener

    def whole_residuals(self, rows: Rows) -> Floats:
        return np.concatenate([block.residual for block in self.residuals(rows)])

    def residuals(self, rows: Rows) -> Iterator[Residuals]:
        solution, outcome = self.solution, outcome_of(self.layout.terms, rows.scope)
        for part, matrix in self.layout.matrices(rows.scope, outcome, solution.delicate):
            matrix = matrix.shifted(solution.origin)
            residual = rounded(matrix.times(solution.residual))[0]
            if not solution.squares_safely:
                matrix = Matrix.of(solution.roots(matrix).T)
            weights = None if rows.weights is None else rows.weights[part]
            yield Residuals(
                self, part, matrix, outcome[part], residual, weights, rows.counts is not None
            )
