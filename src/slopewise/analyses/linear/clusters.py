"""Totals by cluster that merge across blocks, whatever the clusters' labels look like."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.design.rows import Rows
from slopewise.formula.syntax import Name
from slopewise.numerics.arrays import Floats, Indexes

Keys = NDArray[np.uint64]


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


def cluster_codes(rows: Rows, column: str) -> tuple[Keys, Indexes]:
    """The block's clusters, as 64-bit hashes of their labels, and each row's place among them."""
    if column in rows.scope.derived:
        coded = rows.scope.categories(Name(column))
        hashes = pl.Series(list(coded.labels), dtype=pl.String).hash().to_numpy()[coded.codes]
    else:
        hashes = rows.scope.frame.get_column(column).hash().to_numpy()
    return np.unique(hashes, return_inverse=True)
