"""A cache-sized block of a model's columns.

Column 0 is always the constant 1, even for a model with no intercept, and the last is the outcome.
Arrays hold one column of the model in each row, so that a column is contiguous.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.twofold import (
    Numbers,
    Twofold,
    balanced_product,
    rounded,
    row_products,
    totals_by,
    zeros,
)

_ROWS_WORTH_AN_IMPORT = 10_000
# So few columns are quicker one by one, and more than a slab are slow to transpose.
_FEW_COLUMNS = 4
_SLAB = 16
_FEW_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Indicators:
    """The columns `at`, of which each row fills at most one: the dummies of a large factor.

    Row i has `values[i]`, or 1, in column `at[codes[i]]`. The code len(at) fills none.
    """

    at: Indexes
    codes: Indexes
    values: Numbers | None

    def totals(self, weights: Numbers | None) -> Numbers:
        """Each column's sum of products with `weights`."""
        return totals_by(self.codes, _product(self.values, weights), len(self.at) + 1)[:-1]

    def against(self, columns: Numbers) -> Numbers:
        """`totals` for each of several columns, side by side."""
        count, height = columns.shape
        is_plain = not isinstance(columns, Twofold) and count > _FEW_COLUMNS
        if is_plain and len(self.at) <= min(_FEW_LEVELS, count / 2):
            filled = self.codes == np.arange(len(self.at))[:, None]
            ones = filled.astype(float) if self.values is None else filled * rounded(self.values)
            return _dot(ones, rounded(columns))
        if not is_plain or height < _ROWS_WORTH_AN_IMPORT:
            totals: Any = zeros((len(self.at), count), columns)
            for index in range(count):
                totals[:, index] = self.totals(columns[index])
            return totals  # type: ignore[no-any-return]
        from scipy.sparse import csc_array  # unlike bincount, its product frees the GIL

        values = np.ones(height) if self.values is None else rounded(self.values)
        shape = (len(self.at) + 1, height)
        dummies = csc_array((values, self.codes, np.arange(height + 1)), shape=shape)
        slabs = np.array_split(rounded(columns), -(-count // _SLAB))
        return np.hstack([np.asarray(dummies @ slab.T) for slab in slabs])[:-1]

    def picked(self, table: Numbers) -> Numbers:
        """For each row, its column's row of `table` times its value. Rows run across."""
        padded = zeros((len(self.at) + 1, *table.shape[1:]), table)
        padded[:-1] = table[self.at]  # type: ignore[assignment]
        if isinstance(padded, Twofold):
            picked: Numbers = padded[self.codes].T
        else:
            picked = padded.T.take(self.codes, axis=-1)
        return picked if self.values is None else picked * self.values


@dataclass(frozen=True, eq=False)
class Matrix:
    """`dense` holds the columns `dense_at`, the constant first and the outcome last."""

    width: int
    dense: Numbers
    dense_at: Indexes
    sparse: tuple[Indicators, ...] = ()

    @staticmethod
    def of(columns: Numbers) -> "Matrix":
        return Matrix(len(columns), columns, np.arange(len(columns)))

    def shifted(self, origin: Floats) -> "Matrix":
        """Less `origin`, which is 0 for indicators. A float64 block is overwritten."""
        dense = self.dense
        dense -= origin[self.dense_at, None]
        return self if dense is self.dense else replace(self, dense=dense)

    def scaled(self, factors: Floats | None) -> "Matrix":
        """Each row times its factor: √w turns plain cross-products into weighted ones."""
        if factors is None:
            return self
        exact = Twofold.of(factors) if isinstance(self.dense, Twofold) else factors
        sparse = tuple(replace(part, values=_product(part.values, exact)) for part in self.sparse)
        return Matrix(self.width, self.dense * factors, self.dense_at, sparse)

    def taken(self, rows: Indexes) -> "Matrix":
        """A float64 copy of these rows."""
        sparse = tuple(
            Indicators(
                part.at, part.codes[rows], None if part.values is None else part.values[rows]
            )
            for part in self.sparse
        )
        return Matrix(self.width, rounded(self.dense).take(rows, axis=1), self.dense_at, sparse)

    def add_products(self, total: Any) -> None:
        """Add XᵀX to `total`. A factor's part comes from counting by its codes."""
        if not self.sparse:
            total[...] += row_products(self.dense)
            return
        total[np.ix_(self.dense_at, self.dense_at)] += row_products(self.dense)
        for index, part in enumerate(self.sparse):
            _add_both_ways(total, np.ix_(part.at, self.dense_at), part.against(self.dense))
            total[part.at, part.at] += part.totals(part.values)
            for other in self.sparse[:index]:
                if other.codes is part.codes:
                    _add_both_ways(total, (part.at, other.at), part.totals(other.values))
                else:
                    _add_both_ways(total, np.ix_(part.at, other.at), _cross_table(part, other))

    def times(self, table: Numbers) -> Numbers:
        """(X · table)ᵀ: a row of results for each column of `table`."""
        if not self.sparse:
            return balanced_product(table.T, self.dense)
        product = balanced_product(table[self.dense_at].T, self.dense)
        for part in self.sparse:
            product += part.picked(table)
        return product

    def total(self, weights: Floats) -> Numbers:
        """Xᵀ · weights, in the block's own precision."""
        total: Any = zeros((self.width,), self.dense)
        total[self.dense_at] = (self.dense @ weights[:, None])[:, 0]
        for part in self.sparse:
            total[part.at] = part.totals(weights)
        return total  # type: ignore[no-any-return]

    def against(self, extra: Floats) -> Floats:
        """Xᵀ · extraᵀ, for further columns that are laid out as `dense` is."""
        total = np.zeros((self.width, len(extra)))
        total[self.dense_at] = _dot(rounded(self.dense), extra)
        for part in self.sparse:
            total[part.at] = rounded(part.against(extra))
        return total

    def quadratic(self, form: Floats) -> Floats:
        """xᵀ · form · x for each row x, without a dense copy of the indicators."""
        dense = rounded(self.dense)
        if not self.sparse:
            return np.einsum("ij,ij->j", form @ dense, dense)  # type: ignore[no-any-return]
        inner = form[np.ix_(self.dense_at, self.dense_at)] @ dense
        total = np.zeros(dense.shape[1])
        for index, part in enumerate(self.sparse):
            inner += rounded(part.picked(2 * form[:, self.dense_at]))
            total += rounded(_product(part.values, part.picked(form.diagonal())))
            for other in self.sparse[:index]:
                cells = np.pad(2 * form[np.ix_(part.at, other.at)], (0, 1))
                both = cells.take(part.codes * cells.shape[1] + other.codes)
                total += rounded(_product(_product(part.values, other.values), both))
        total += np.einsum("ij,ij->j", inner, dense)
        return total

    def full(self) -> Numbers:
        """Every column, indicators included, in order."""
        if not self.sparse:
            return self.dense
        height = self.dense.shape[1]
        columns: Any = zeros((self.width + 1, height), self.dense)
        columns[self.dense_at] = self.dense
        for part in self.sparse:
            at = np.append(part.at, self.width)[part.codes]
            columns[at, np.arange(height)] = 1 if part.values is None else part.values
        return columns[:-1]  # type: ignore[no-any-return]

    def grouped(self, codes: Indexes, groups: int, weights: Floats) -> Floats:
        """Xᵀ · weights within each group of rows."""
        totals = np.zeros((self.width, groups))
        for at, column in zip(self.dense_at, rounded(self.dense), strict=True):
            totals[at] = np.bincount(codes, column * weights, groups)
        for part in self.sparse:
            totals[part.at] = rounded(
                _cross_table(part, Indicators(np.arange(groups), codes, weights))
            )
        return totals


def _dot(columns: Floats, others: Floats) -> Floats:
    """columns · othersᵀ"""
    if 0 < len(others) <= 2:  # BLAS would spend longer on copying the columns than on the sums
        return np.transpose([np.dot(columns, other) for other in others])
    return np.dot(columns, others.T)  # type: ignore[no-any-return]


def _product(one: Numbers | None, other: Numbers | None) -> Numbers | None:
    """`None` stands for all ones."""
    return one if other is None else other if one is None else one * other


def _cross_table(one: Indicators, other: Indicators) -> Numbers:
    rows, columns = len(one.at) + 1, len(other.at) + 1
    cells = one.codes * columns + other.codes
    totals = totals_by(cells, _product(one.values, other.values), rows * columns)
    return totals[np.arange(rows * columns).reshape(rows, columns)[:-1, :-1]]


def _add_both_ways(total: Any, index: tuple[Any, ...], values: Numbers) -> None:
    total[index] += values
    total[index[::-1]] += values
