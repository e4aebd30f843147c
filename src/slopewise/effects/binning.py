"""Counts of rows in a grid of cells, which add up across blocks with no edges agreed beforehand.

A cell's sides are powers of two, and start at multiples of themselves. Any two grids then nest,
so the total does not depend on how the rows were cut into blocks.
"""

import math
from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Floats, Indexes

_FEWEST_TO_SMOOTH = 20
_SMOOTH_POINTS = 40


@dataclass(frozen=True)
class Cells:
    """Along one axis: up to `most` cells that cover `low` to `high`, and more than half as many."""

    low: float
    high: float
    most: int

    @property
    def side(self) -> float:
        finest = max(abs(self.low), abs(self.high), 1e-290) * 2.0**-40
        return 2.0 ** math.ceil(math.log2(max((self.high - self.low) / self.most, finest)))

    @property
    def edges(self) -> Floats:
        first, last = (math.floor(end / self.side) for end in (self.low, self.high))
        return np.arange(first, last + 2, dtype=np.float64) * self.side

    @property
    def middles(self) -> Floats:
        return self.edges[:-1] + self.side / 2

    def of(self, values: Floats) -> Indexes:
        return (np.floor(values / self.side) - math.floor(self.low / self.side)).astype(np.intp)

    def __or__(self, other: "Cells") -> "Cells":
        return Cells(min(self.low, other.low), max(self.high, other.high), self.most)


@dataclass(frozen=True, eq=False)
class Binned:
    counts: Floats
    across: Cells
    up: Cells

    @staticmethod
    def of(x: Floats, y: Floats, copies: Floats | None, most: tuple[int, int]) -> "Binned":
        """There is at least one row, and every value is finite."""
        across, up = (
            Cells(float(v.min()), float(v.max()), k) for v, k in zip((x, y), most, strict=True)
        )
        return Binned(_counted(x, y, copies, across, up), across, up)

    def __add__(self, other: "Binned") -> "Binned":
        across, up = self.across | other.across, self.up | other.up
        return Binned(self._within(across, up) + other._within(across, up), across, up)

    def _within(self, across: Cells, up: Cells) -> Floats:
        if np.array_equal(across.edges, self.across.edges) and np.array_equal(
            up.edges, self.up.edges
        ):
            return self.counts
        i, j = np.nonzero(self.counts)
        return _counted(self.across.middles[i], self.up.middles[j], self.counts[i, j], across, up)

    def smoothed(self) -> tuple[Floats, Floats] | None:
        """The trend of y in x: local straight lines with tricube weights (Cleveland 1979).

        It leaves out R's steps against outliers, since a fault in a few rows is worth seeing.
        """
        sizes = self.counts.sum(axis=1)
        present, total = sizes > 0, sizes.sum()
        if total < _FEWEST_TO_SMOOTH or present.sum() < 6:
            return None
        x, sizes = self.across.middles[present], sizes[present]
        y = self.counts[present] @ self.up.middles / sizes
        trimmed = min(20, total / 50)  # the last few rows cannot show a trend
        ends = np.interp([trimmed, total - trimmed], sizes.cumsum(), x)
        at = np.linspace(ends[0], ends[1], _SMOOTH_POINTS)
        gaps = (x - at[:, None]) / self.across.side
        nearest = np.argsort(abs(gaps), axis=1)
        share = min(0.75, 3 * total**-0.27)  # a tenth of the rows at 300,000
        reached = np.maximum((sizes[nearest].cumsum(axis=1) < share * total).sum(axis=1), 4)
        reach = np.sort(abs(gaps), axis=1)[np.arange(len(at)), reached] + 1
        weights = sizes * np.clip(1 - (abs(gaps) / reach[:, None]) ** 3, 0, 1) ** 3
        weights /= weights.sum(axis=1, keepdims=True)
        centre = (weights * gaps).sum(axis=1)
        spread = gaps - centre[:, None]
        slope = (weights * spread) @ y / (weights * spread**2).sum(axis=1)
        return at, weights @ y - slope * centre


def _counted(x: Floats, y: Floats, copies: Floats | None, across: Cells, up: Cells) -> Floats:
    shape = len(across.edges) - 1, len(up.edges) - 1
    flat = np.bincount(across.of(x) * shape[1] + up.of(y), copies, shape[0] * shape[1])
    return flat.reshape(shape).astype(float)
