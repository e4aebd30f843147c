"""Totals by cluster that merge across blocks, whatever the clusters' labels look like."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.design.rows import Rows
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name
from slopewise.numerics.arrays import SCATTERING, Floats, Indexes

Keys = NDArray[np.uint64]
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class ClusterTotals:
    """`totals[g]` belongs to the cluster `keys[g]`. Keys are sorted."""

    keys: Keys
    totals: Floats

    def __add__(self, other: "ClusterTotals") -> "ClusterTotals":
        keys = np.unique(np.concatenate([self.keys, other.keys]), return_counts=True)[0]
        totals = np.zeros((len(keys), *self.totals.shape[1:]))
        totals[np.searchsorted(keys, self.keys)] = self.totals
        totals[np.searchsorted(keys, other.keys)] += other.totals
        return ClusterTotals(keys, totals)


def merged_by_size(
    results: Iterable[Result],
    merge: Callable[[Result, Result], Result],
    size: Callable[[Result], int],
) -> Result:
    """As `reduce`, for results that grow. Merging like with like spares much copying."""
    waiting: list[Result] = []
    for result in results:
        waiting.append(result)
        while waiting[1:] and 2 * size(waiting[-1]) >= size(waiting[-2]):
            waiting[-2:] = [merge(*waiting[-2:])]
    return reduce(merge, waiting)


def cluster_codes(rows: Rows, column: str, strata: str | None = None) -> tuple[Keys, Indexes]:
    """The block's clusters, as keys, and each row's place among them.

    A survey numbers its units afresh in each of its `strata`.
    """
    keys = label_keys(rows.scope, column)
    if strata:
        # Unscattered, a unit and a stratum with one label would cancel.
        keys = keys ^ (label_keys(rows.scope, strata) * SCATTERING)
    return np.unique(keys, return_inverse=True)


def label_keys(scope: Scope, column: str) -> Keys:
    """A 64-bit hash of each row's label."""
    if column in scope.derived:
        coded = scope.categories(Name(column))
        return pl.Series([*coded.labels, None], dtype=pl.String).hash().to_numpy()[coded.codes]
    return scope.frame.get_column(column).hash().to_numpy()
