"""A column of any length as a few weighted values, with the same moments or the same quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.bases import recurrence
from slopewise.numerics.quantiles import quantiles

# A block with no more different values than this is kept as it is.
MOST_VALUES = 2_048


@dataclass(frozen=True, eq=False)
class Digest:
    """Each of `values` stands for `weights` rows. The least and the greatest are always there.

    Its quantiles are only near the column's if it is `rough`.
    """

    values: Floats
    weights: Floats
    rough: bool = False

    @staticmethod
    def of(values: Floats, counts: Floats | None) -> "Digest":
        if counts is None:
            distinct, times = np.unique(values, return_counts=True)
            return Digest(distinct, times.astype(float))
        distinct, codes = np.unique(values[counts > 0], return_inverse=True)
        return Digest(distinct, np.bincount(codes, counts[counts > 0]).astype(float))

    @staticmethod
    def joined(parts: Sequence["Digest"]) -> "Digest":
        values, weights = zip(*((part.values, part.weights) for part in parts), strict=True)
        rough = any(part.rough for part in parts)
        return Digest(np.concatenate(values), np.concatenate(weights), rough)

    def keeping_moments(self, degree: int) -> "Digest":
        """Gauss's quadrature: degree + 1 values that match every moment up to twice `degree`."""
        if len(self.values) <= max(MOST_VALUES, degree + 1):
            return self
        terms = recurrence(self.values, self.weights, degree + 1)
        centres, lengths = terms[: degree + 1], terms[degree + 2 : -1]
        jacobi = np.diag(np.subtract(centres, centres[0])) + np.diag(lengths, -1)
        nodes, vectors = np.linalg.eigh(jacobi)
        values = np.r_[self.values[0], nodes + centres[0], self.values[-1]]
        return Digest(values, np.r_[0, self.weights.sum() * vectors[0] ** 2, 0], rough=True)

    def thinned(self) -> "Digest":
        """Each value moves up to the next of a few, past at most 1 / `MOST_VALUES` of the rows."""
        if len(self.values) <= MOST_VALUES:
            return self
        running = self.weights.cumsum()
        kept = np.unique(np.searchsorted(running, np.linspace(0, running[-1], MOST_VALUES + 1)))
        return Digest(self.values[kept], np.diff(running[kept], prepend=0), rough=True)

    def brackets(self, shares: Sequence[float]) -> Floats:
        """From a thinned digest, two rising rows of values between which the quantiles lie."""
        slack = 2 / MOST_VALUES + 2 / self.weights.sum()
        ends = (np.clip(np.sort(shares) + side * slack, 0, 1).tolist() for side in (-1, 1))
        return np.array([quantiles(self.values, self.weights, end) for end in ends])

    def keeping(self, brackets: Floats) -> "Digest":
        """Values outside the brackets move up to the next one, which changes no quantile inside."""
        lows, highs = np.append(brackets, [[np.inf], [np.inf]], axis=1)
        moved = np.maximum(self.values, lows[np.searchsorted(highs, self.values)])
        return Digest.of(np.minimum(moved, np.finfo(float).max), self.weights)
