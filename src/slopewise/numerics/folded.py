"""A model's columns divided among folds: as a summary of each fold, or as the rows themselves.

Either can train on some folds and be tested on another. As in a summary, the constant is the first
column, the outcome is the last, and all are measured from `origin`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from slopewise.caching import cached_property
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.quadratics import Gram, Pool, Quadratic, Wide
from slopewise.numerics.summary import Summary, moved
from slopewise.numerics.twofold import rounded


@dataclass(frozen=True, eq=False)
class Summed:
    """`products[k]` has the weighted cross-products of fold k."""

    products: Floats
    origin: Floats

    @staticmethod
    def of(summaries: Sequence[Summary]) -> "Summed":
        origin = summaries[0].origin
        products = [rounded(moved(one.products, origin - one.origin)) for one in summaries]
        return Summed(np.stack(products), origin)

    def moments(self, without: Collection[int] = ()) -> tuple[Floats, Floats]:
        """Each column's mean and mean square, `without` some folds."""
        wanted = _others(without, len(self.products))
        sums, squares = wanted @ self.products[:, 0], wanted @ self.products.diagonal(0, 1, 2)
        return sums / sums[0], squares / sums[0]

    def standardised(
        self, without: Collection[int], columns: Indexes, centres: Floats, scales: Floats
    ) -> Quadratic:
        """The last of `columns` is the outcome. `centres` are the means, or zeros."""
        total = np.einsum("k,kij->ij", _others(without, len(self.products)), self.products)
        products = total[np.ix_(columns, columns)] / total[0, 0] - np.outer(centres, centres)
        products /= scales
        products /= scales[:, None]
        return Gram(np.ascontiguousarray(products[:-1, :-1]), products[-1, :-1])

    def squared(self, fold: int, columns: Indexes, maps: Floats) -> tuple[Floats, Floats]:
        """For each map, a row of mean squares of that mix of the columns; and their weights.

        A summary has only one mean square to give, that of the whole fold.
        """
        products = self.products[fold]
        totals = np.einsum("ij,ij->i", maps @ products[np.ix_(columns, columns)], maps)
        return totals.clip(0)[:, None] / products[0, 0], products[0, :1]

    def crossed(self, fold: int, columns: Indexes, maps: Floats) -> Floats:
        """The fold's weighted cross-products of these mixes of the columns."""
        products: Floats = self.products[fold][np.ix_(columns, columns)]
        return maps @ products @ maps.T


@dataclass(frozen=True, eq=False)
class Held:
    """`values` has a column of the model in each row. Its observation i is in fold `folds[i]`."""

    values: Floats
    weights: Floats
    folds: Indexes
    origin: Floats

    def moments(self, without: Collection[int] = ()) -> tuple[Floats, Floats]:
        sums, squares = _others(without, self._totals.shape[1]) @ self._totals
        return sums / sums[0], squares / sums[0]

    def standardised(
        self, without: Collection[int], columns: Indexes, centres: Floats, scales: Floats
    ) -> Quadratic:
        weights = self.weights * ~np.isin(self.folds, list(without))
        problem = Wide(self._pool, columns, centres, scales, np.sqrt(weights / weights.sum()))
        if len(columns) > np.count_nonzero(weights):
            return problem
        every = problem.taken(np.arange(len(columns) - 1))
        return Gram(every.values @ every.values.T, every.scores)

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self.values)

    @cached_property
    def _totals(self) -> Floats:
        """Each fold's weighted sums of the columns, and then of their squares."""
        totals = np.empty((2, self.folds.max() + 1, len(self.values)))
        for fold in range(totals.shape[1]):
            rows = np.flatnonzero(self.folds == fold)
            values, weights = self.values.take(rows, axis=1), self.weights[rows]
            totals[:, fold] = values @ weights, np.square(values) @ weights
        return totals

    def squared(self, fold: int, columns: Indexes, maps: Floats) -> tuple[Floats, Floats]:
        mixes, weights = self._mixed(fold, columns, maps)
        return mixes**2, weights

    def crossed(self, fold: int, columns: Indexes, maps: Floats) -> Floats:
        mixes, weights = self._mixed(fold, columns, maps)
        return (mixes * weights) @ mixes.T

    def _mixed(self, fold: int, columns: Indexes, maps: Floats) -> tuple[Floats, Floats]:
        rows = np.flatnonzero(self.folds == fold)
        return maps @ self.values[np.ix_(columns, rows)], self.weights[rows]


Folded: TypeAlias = Summed | Held


def _others(folds: Collection[int], count: int) -> Floats:
    """For each of `count` folds, 0 if it is one of these, and otherwise 1."""
    return np.array([float(fold not in folds) for fold in range(count)])
