"""Least squares as it is done by hand: from the totals of a table, in exact fractions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.caching import cached_property
from slopewise.design.design import outcome_of
from slopewise.design.rows import Rows
from slopewise.design.sample import Sample
from slopewise.design.sums import Sums
from slopewise.formula.syntax import Node
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.exact import Fractions, cross_products, fractions, inverse, root
from slopewise.numerics.twofold import rounded

# A table of up to `WHOLE_TABLE` rows is kept. Of a longer one, the first `HEAD` are.
WHOLE_TABLE, HEAD = 30, 8
X, Y = 1, -1
_ROWS_AT_ONCE = 32_000


class HandRow(NamedTuple):
    """`values` has the constant 1 first and the outcome last."""

    number: int
    values: Fractions
    weight: Fraction


@dataclass(frozen=True, eq=False)
class Totals:
    """Weighted cross-products of the constant, the predictors and the outcome, in that order.

    `rows` counts the table's rows, of which `first` holds the first few. Typed sums have none.
    """

    products: Fractions
    rows: int = 0
    first: tuple[HandRow, ...] = ()

    @staticmethod
    def of_columns(numbers: Indexes, columns: Floats, weights: Floats | None) -> "Totals":
        head = slice(WHOLE_TABLE)
        values = np.array([fractions(column[head]) for column in columns]).T
        sizes = fractions(np.ones(len(values)) if weights is None else weights[head])
        first = tuple(map(HandRow, numbers[head].tolist(), values, sizes))
        return Totals(cross_products(columns, weights), len(numbers), first)

    @staticmethod
    def of_pairs(x: Floats, y: Floats) -> "Totals":
        """Pairs with a gap are left out, and the others keep their row numbers."""
        complete = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        parts = np.array_split(complete, len(complete) // _ROWS_AT_ONCE + 1)
        columns = ((at + 1, np.array([np.ones(len(at)), x[at], y[at]])) for at in parts)
        return reduce(add, (Totals.of_columns(*part, None) for part in columns))

    @staticmethod
    def of_sums(sums: Sums) -> "Totals":
        means = np.array([Fraction(1), sums.mean_x, sums.mean_y])
        products = sums.n * np.outer(means, means)
        products[1:, 1:] += [[sums.ss_xx, sums.ss_xy], [sums.ss_xy, sums.ss_yy or 0]]
        return Totals(products)

    def __add__(self, other: "Totals") -> "Totals":
        first = (self.first + other.first)[:WHOLE_TABLE]
        return Totals(self.products + other.products, self.rows + other.rows, first)

    def numbered(self, numbers: Indexes) -> "Totals":
        """With the data's own numbers for its first rows."""
        pairs = zip(self.first, numbers.tolist(), strict=False)
        return replace(self, first=tuple(row._replace(number=number) for row, number in pairs))

    @property
    def shown(self) -> tuple[HandRow, ...]:
        return self.first if self.rows <= WHOLE_TABLE else self.first[:HEAD]

    @property
    def weight(self) -> Fraction:
        """n, or the sum of the weights."""
        return Fraction(self.products[0, 0])

    def mean(self, column: int) -> Fraction:
        return Fraction(self.products[0, column] / self.weight)

    def centred(self, one: int, other: int) -> Fraction:
        """The sum of squares or products about the means."""
        return Fraction(self.products[one, other] - self.products[0, one] * self.mean(other))

    @property
    def r(self) -> Fraction:
        return self.centred(X, Y) / root(self.centred(X, X) * self.centred(Y, Y))

    def sd(self, column: int) -> Fraction:
        return root(self.centred(column, column) / (self.weight - 1))


@dataclass(frozen=True, eq=False)
class WorkedFit:
    """`centred` is whether variation is measured about the mean, and not about zero.

    An `exact` fit has no error, whatever the last bits of its data leave over.
    """

    totals: Totals
    n: int
    intercept: bool = True
    centred: bool = True
    exact: bool = False

    @staticmethod
    def of(fit: LinearFit) -> "WorkedFit":
        least_squares = fit.least_squares
        intercept = fit.design.terms.intercept
        return WorkedFit(
            _totals(fit), fit.n, intercept, least_squares.spans_constant, least_squares.exact_fit
        )

    @staticmethod
    def of_line(totals: Totals) -> "WorkedFit":
        """Unweighted. Rows are on a line if they miss it by no more than float64 rounds them."""
        line = WorkedFit(totals, int(totals.weight))
        size = totals.products[Y, Y] + line.coefficients[X] ** 2 * totals.products[X, X]
        return WorkedFit(totals, line.n, exact=line.sse <= (size / 2**102 if totals.rows else 0))

    @property
    def predictors(self) -> slice:
        """The columns of the totals that have coefficients."""
        return slice(0 if self.intercept else 1, -1)

    @property
    def gram(self) -> Fractions:
        """XᵀWX"""
        return self.totals.products[self.predictors, self.predictors]

    @property
    def moments(self) -> Fractions:
        """XᵀWy"""
        return self.totals.products[self.predictors, Y]

    @cached_property
    def inverse(self) -> Fractions:
        return inverse(self.gram)

    @cached_property
    def coefficients(self) -> Fractions:
        solution: Fractions = self.inverse @ self.moments
        return solution

    @property
    def is_line(self) -> bool:
        return self.intercept and len(self.gram) == 2

    def fitted(self, values: Fractions) -> Fraction:
        return Fraction(values[self.predictors] @ self.coefficients)

    def leverage(self, values: Fractions) -> Fraction:
        """xᵀ(XᵀWX)⁻¹x"""
        return Fraction(values[self.predictors] @ self.inverse @ values[self.predictors])

    @cached_property
    def sse(self) -> Fraction:
        left = self.totals.products[Y, Y] - self.coefficients @ self.moments
        return Fraction(0 if self.exact else max(left, 0))

    @property
    def sst(self) -> Fraction:
        return self.totals.centred(Y, Y) if self.centred else Fraction(self.totals.products[Y, Y])

    @property
    def ssr(self) -> Fraction:
        return self.sst - self.sse

    @property
    def df_residual(self) -> int:
        return self.n - len(self.gram)

    @property
    def df_model(self) -> int:
        return len(self.gram) - self.centred

    @property
    def mse(self) -> Fraction:
        return self.sse / self.df_residual

    @property
    def msr(self) -> Fraction:
        return self.ssr / self.df_model

    @property
    def r_squared(self) -> Fraction:
        return self.ssr / self.sst

    @property
    def adj_r_squared(self) -> Fraction:
        return 1 - self.mse / (self.sst / (self.n - self.centred))


def worked_columns(fit: LinearFit) -> Indexes:
    """The constant, the model columns that have estimates, and the outcome."""
    return np.flatnonzero([True, *fit.solution.kept[1:-1], True])


def _totals(fit: LinearFit) -> Totals:
    if fit.sample is None:
        return Totals.of_sums(Sums.of(dict(fit.request.sums or ())))
    return totals_of(fit.sample, worked_columns(fit).tolist())


def totals_of(
    sample: Sample, columns: Sequence[int | Node], where: tuple[int, float] | None = None
) -> Totals:
    """Of the model's columns, by place, and of any other variable of its rows.

    `where` keeps only the rows in which one of the model's columns has that value.
    """
    layout = sample.design.layout

    def parts(rows: Rows) -> Iterator[Totals]:
        numbers = rows.block.row_numbers()
        others = {one: rows.scope.numbers(one) for one in columns if not isinstance(one, int)}
        for part, matrix in layout.matrices(rows.scope, outcome_of(layout.terms, rows.scope)):
            full = rounded(matrix.full())
            kept = slice(None) if where is None else full[where[0]] == where[1]
            values = [full[one] if isinstance(one, int) else others[one][part] for one in columns]
            weights = None if rows.weights is None else rows.weights[part][kept]
            if len(own := numbers[part][kept]):
                yield Totals.of_columns(own, np.array(values)[:, kept], weights)

    blocks = sample.each(lambda rows: list(parts(rows)))
    return reduce(add, (totals for block in blocks for totals in block))
