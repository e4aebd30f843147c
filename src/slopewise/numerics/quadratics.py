"""Half a mean squared error as a function of the coefficients: ½bᵀGb − cᵀb, plus a constant.

Tall data gives G itself. Wide data gives columns Z, with G = ZZᵀ too large to form.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.orthonormal import orthonormalise

_SINGLE = 2.0**-23
Rough: TypeAlias = NDArray[np.floating]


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

    def rough_pull(self, coefficients: Floats, at: Indexes) -> tuple[Rough, Floats]:
        """A column of pulls for each row of coefficients, and the most that they can be off."""
        return self.pull(coefficients, at).T, np.zeros(len(coefficients))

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
    """`values` has a column of the model in each row."""

    values: Floats
    outcome: Floats

    @cached_property
    def scores(self) -> Floats:
        return self.values @ self.outcome

    def taken(self, columns: Indexes) -> "Columns":
        return Columns(self.values.take(columns, axis=0), self.outcome)

    def last_rows(self, columns: Indexes, count: int) -> Floats:
        values = self.values.take(columns, axis=0)
        return values[-count:] @ values.T

    def pull(self, coefficients: Floats) -> Floats:
        return (self.outcome - coefficients @ self.values) @ self.values.T

    def rough_pull(self, coefficients: Floats, at: Indexes) -> tuple[Rough, Floats]:
        """In single precision, which is twice as fast."""
        residuals = self.outcome - coefficients @ self.values.take(at, axis=0)
        values, longest = self._single
        lost = (len(self.outcome) + 4) * _SINGLE * longest * np.linalg.norm(residuals, axis=1)
        return values @ residuals.astype(np.float32).T, lost

    @cached_property
    def _single(self) -> tuple[NDArray[np.float32], float]:
        """The values, and the greatest length of a column."""
        values = self.values.astype(np.float32)
        return values, float(np.sqrt(np.vecdot(values, values).max()))

    def given(self, count: int) -> tuple["Columns", Floats]:
        first, rest = self.values[:count], np.vstack([self.values[count:], self.outcome])
        basis = _whitener(first @ first.T)
        axes = basis.T @ first
        shares = axes @ rest.T
        rest -= shares.T @ axes
        return Columns(rest[:-1], rest[-1]), basis @ shares

    def ridge(self, strengths: Floats) -> Floats:
        """(ZZᵀ + ρI)⁻¹Zy is Z(ZᵀZ + ρI)⁻¹y, which is only as large as the rows are many."""
        return _shrunken(self.values.T @ self.values, self.outcome, strengths) @ self.values.T


Quadratic: TypeAlias = Gram | Columns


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
