"""A model's columns divided among folds: as a summary of each fold, or as the rows themselves.

Either can train on some folds and be tested on another. As in a summary, the constant is the first
column, the outcome is the last, and all are measured from `origin`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from slopewise.numerics.arrays import Floats, Indexes, squares
from slopewise.numerics.quadratics import Columns, Gram, Quadratic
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

    def without(self, folds: Collection[int]) -> "Summed":
        """The other folds, as one."""
        wanted = np.array([float(fold not in folds) for fold in range(len(self.products))])
        return Summed(np.tensordot(wanted, self.products, 1)[None], self.origin)

    def moments(self) -> tuple[Floats, Floats]:
        """Each column's mean and mean square."""
        weight = self.products[:, 0, 0].sum()
        return self.products[:, 0].sum(0) / weight, np.einsum("kii->i", self.products) / weight

    def standardised(self, columns: Indexes, centres: Floats, scales: Floats) -> Quadratic:
        """The last of `columns` is the outcome. `centres` are the means, or zeros."""
        total = self.products.sum(axis=0)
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

    def without(self, folds: Collection[int]) -> "Held":
        if not folds:
            return self
        keep = ~np.isin(self.folds, list(folds))
        values = self.values.compress(keep, axis=1)
        return Held(values, self.weights[keep], self.folds[keep], self.origin)

    def moments(self) -> tuple[Floats, Floats]:
        shares = self.weights / self.weights.sum()
        if shares.min() == shares.max():
            return self.values @ shares, squares(self.values, axis=1) * shares[0]
        return self.values @ shares, np.square(self.values) @ shares

    def standardised(self, columns: Indexes, centres: Floats, scales: Floats) -> Quadratic:
        values = self.values.take(columns, axis=0)
        values -= centres[:, None]
        values *= 1 / scales[:, None]
        values *= np.sqrt(self.weights / self.weights.sum())
        problem = Columns(values[:-1], values[-1])
        if len(values) > len(self.weights):
            return problem
        return Gram(problem.values @ problem.values.T, problem.scores)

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
