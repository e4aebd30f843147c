"""The summary of a model's columns: all that least squares needs of the rows.

It is the hand-calculation table (n, Σx, Σy, Σx², Σxy, Σy²) for any number of columns.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.twofold import Numbers, rounded, zeros

# A block of columns, and each row's √weight if there are weights.
Weighted = tuple[Matrix, Floats | None]


@dataclass(frozen=True, eq=False)
class Summary:
    """Weighted cross-products of the columns less `origin`, the constant first, the outcome last.

    An origin near the means keeps the digits that Σx² − (Σx)²/n would cancel.
    """

    products: Floats
    origin: Floats

    @staticmethod
    def of(blocks: Iterable[Weighted], movable: Flags) -> "Summary":
        """The `movable` columns take the first block's means as their origin."""
        width = len(movable)
        products, origin = np.zeros((width, width)), np.zeros(width)
        for index, (matrix, roots) in enumerate(blocks):
            if index == 0:
                origin = origin_near(matrix, movable)
            matrix.shifted(origin).scaled(roots).add_products(products)
        return Summary(products, origin)

    @property
    def weight(self) -> float:
        return float(self.products[0, 0])

    @property
    def means(self) -> Floats:
        means: Floats = self.origin + self.products[0] / self.weight
        return means

    def centred(self) -> Floats:
        """Cross-products about the means."""
        sums = self.products[0]
        centred: Floats = self.products - np.outer(sums, sums / self.weight)
        return centred

    def __add__(self, other: "Summary") -> "Summary":
        """The summary of both sets of rows."""
        if not self.weight:
            return other
        addend = moved(other.products, self.origin - other.origin)
        return Summary(self.products + rounded(addend), self.origin)

    def taken(self, columns: Indexes) -> "Summary":
        return Summary(self.products[np.ix_(columns, columns)], self.origin[columns])

    def placed(self, at: Indexes, width: int) -> "Summary":
        """As columns `at` of a wider model, whose other columns are zero on these rows."""
        products, origin = np.zeros((width, width)), np.zeros(width)
        products[np.ix_(at, at)], origin[at] = self.products, self.origin
        return Summary(products, origin)


def origin_near(matrix: Matrix, movable: Flags) -> Floats:
    """The means of the block's first rows for the `movable` columns, and 0 for the others."""
    origin = np.zeros(len(movable))
    if (sample := rounded(matrix.dense)[:, :2048]).size:
        origin[matrix.dense_at] = sample.sum(axis=1) / sample.shape[1]
    return origin * movable


def moved(products: Numbers, by: Floats) -> Numbers:
    """The cross-products of the columns less `by`. The constant, which is first, cannot move."""
    if not by.any():
        return products
    halfway = products[0] - products[0, 0] * by * 0.5
    change = halfway[:, None] * by
    return products - change - change.T


def total_products(blocks: Iterable[Matrix], width: int, like: Numbers) -> Numbers:
    """XᵀX over the blocks, in the precision of `like`."""
    total = zeros((width, width), like)
    for matrix in blocks:
        matrix.add_products(total)
    return total
