"""Half a mean squared error as a function of the coefficients: ½bᵀGb − cᵀb, plus a constant.

Tall data gives G itself. Wide data gives columns Z, with G = ZZᵀ too large to form. Few of those
ever have a coefficient, so they are screened as they are, and standardised only when taken.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from slopewise.caching import cached_property
from slopewise.numerics.arrays import Floats, Indexes, squares
from slopewise.numerics.orthonormal import orthonormalise

_SINGLE = 2.0**-23


@dataclass(frozen=True, eq=False)
class Gram:
    """`products` is G, and `scores` is c."""

    products: Floats
    scores: Floats

    def taken(self, columns: Indexes) -> "Gram":
        return Gram(self.last_rows(columns, len(columns)), self.scores[columns])

    def last_rows(self, columns: Indexes, count: int) -> Floats:
        """Of G among these columns."""
        return self.products.take(columns[-count:], axis=0).take(columns, axis=1)

    def pull(self, coefficients: Floats, at: Indexes | slice = slice(None)) -> Floats:
        """c − Gb, each column's product with the residual. b is zero but for the columns `at`."""
        return self.scores - coefficients @ self.products[at]

    def most_pull(self, coefficients: Floats, at: Indexes) -> NDArray[np.floating]:
        """A close upper bound on the size of each pull, with a row for each column."""
        return abs(self.pull(coefficients, at)).T

    def given(self, count: int) -> tuple["Gram", Floats]:
        """What the first `count` columns leave of the others, and the regressions on those.

        The regressions have a column for each of the others, and a last one for the outcome.
        """
        basis = _whitener(self.products[:count, :count])
        shares = basis.T @ np.column_stack([self.products[:count, count:], self.scores[:count]])
        explained = shares[:, :-1].T @ shares
        products, scores = self.products[count:, count:], self.scores[count:]
        return Gram(products - explained[:, :-1], scores - explained[:, -1]), basis @ shares

    def ridge(self, strengths: Floats) -> Floats:
        """(G + ρI)⁻¹c, a row for each strength ρ."""
        return _shrunken(self.products, self.scores, strengths)


@dataclass(frozen=True, eq=False)
class Columns:
    """`values` is Z, with a column of the model in each row."""

    values: Floats
    outcome: Floats

    @cached_property
    def scores(self) -> Floats:
        return self.values @ self.outcome

    def last_rows(self, columns: Indexes, count: int) -> Floats:
        values = self.values.take(columns, axis=0)
        return values[-count:] @ values.T

    def residuals(self, coefficients: Floats) -> Floats:
        return self.outcome - coefficients @ self.values

    def pull(self, coefficients: Floats) -> Floats:
        return self.residuals(coefficients) @ self.values.T


@dataclass(frozen=True, eq=False)
class Pool:
    """The columns before any standardising, which all the folds share."""

    values: Floats

    @cached_property
    def lengths(self) -> Floats:
        return np.sqrt(squares(self.values, axis=1))

    @cached_property
    def directions(self) -> NDArray[np.float32]:
        """In single precision, which is twice as fast."""
        found = np.empty(self.values.shape, np.float32)
        np.divide(self.values, np.where(self.lengths, self.lengths, 1)[:, None], out=found)
        return found


@dataclass(frozen=True, eq=False)
class Wide:
    """Z is (the pool's `columns` − `centres`) / `scales` × `roots`. The last is the outcome.

    `roots` are the square roots of the rows' weights, and a row is left out where that is 0.
    """

    pool: Pool
    columns: Indexes
    centres: Floats
    scales: Floats
    roots: Floats

    @cached_property
    def scores(self) -> Floats:
        weighted = self._weighted(self._outcome)
        products = (self.pool.values @ weighted)[self.columns] - self.centres * weighted.sum()
        scores: Floats = (products / self.scales)[:-1]
        return scores

    def taken(self, columns: Indexes) -> Columns:
        return Columns(self._standardised(columns), self._outcome)

    def most_pull(self, coefficients: Floats, at: Indexes) -> NDArray[np.floating]:
        """In single precision, plus twice the most that this can have lost.

        Centred residuals sum to almost nothing, so the centres count only towards what is lost.
        """
        weighted = self._weighted(self.taken(at).residuals(coefficients))
        lost = (len(self.roots) + 4) * _SINGLE * np.linalg.norm(weighted, axis=1)
        lost += abs(weighted.sum(axis=1)) * self.centres.any()
        most = (self.pool.directions @ weighted.astype(np.float32).T).take(self.columns, axis=0)
        np.abs(most, out=most)
        most += lost.astype(np.float32)
        most *= (self.pool.lengths[self.columns] / self.scales).astype(np.float32)[:, None]
        return most[:-1]

    def given(self, count: int) -> tuple["Wide", Floats]:
        first, rest = np.split(self._standardised(np.arange(len(self.columns))), [count])
        basis = _whitener(first @ first.T)
        axes = basis.T @ first
        shares = axes @ rest.T
        rest -= shares.T @ axes
        width, rows = rest.shape
        left = Wide(Pool(rest), np.arange(width), np.zeros(width), np.ones(width), np.ones(rows))
        return left, basis @ shares

    def ridge(self, strengths: Floats) -> Floats:
        """(ZZᵀ + ρI)⁻¹Zy is Z(ZᵀZ + ρI)⁻¹y, which is only as large as the rows are many."""
        values = self._standardised(np.arange(len(self.columns) - 1))
        return _shrunken(values.T @ values, self._outcome, strengths) @ values.T

    @cached_property
    def _rows(self) -> Indexes:
        return np.flatnonzero(self.roots)

    @cached_property
    def _outcome(self) -> Floats:
        outcome: Floats = self._standardised(np.array([-1]))[0]
        return outcome

    def _standardised(self, at: Indexes) -> Floats:
        values = self.pool.values.take(self.columns[at], axis=0).take(self._rows, axis=1)
        values -= self.centres[at, None]
        values *= 1 / self.scales[at, None]
        values *= self.roots[self._rows]
        return values

    def _weighted(self, residuals: Floats) -> Floats:
        """Over all the pool's rows, and times the roots that its columns lack."""
        weighted = np.zeros((*residuals.shape[:-1], len(self.roots)))
        weighted[..., self._rows] = residuals
        return weighted * self.roots


# A whole problem, and one among few enough columns to be solved.
Quadratic: TypeAlias = Gram | Wide
Narrowed: TypeAlias = Gram | Columns


def _whitener(products: Floats) -> Floats:
    basis, kept, _ = orthonormalise(products, np.zeros(len(products)))
    return basis[:, kept]


def _shrunken(products: Floats, right: Floats, strengths: Floats) -> Floats:
    """A direction takes no part where even with the ridge its size is only rounding error."""
    sizes, axes = np.linalg.eigh(products)
    sizes = sizes + strengths[:, None]
    sizes[sizes <= 1e-14 * sizes[:, -1:]] = np.inf
    solutions: Floats = (right @ axes / sizes) @ axes.T
    return solutions
