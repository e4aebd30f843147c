"""The slopes between every two points, in order, without listing them all.

Sort the points by y − tx. As t passes the slope between two points, they change places. So the
slopes between two values of t are the inversions between two orders, which can be counted or
sampled in n log n steps. Samples narrow the range until few enough slopes are left to list.

Coordinates are whole numbers, so ties are exact.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slopewise.caching import cached_property
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.progress import checkpoint

# Products of two of these, and their differences, fit in 64 bits. Larger ones are Python's own.
_LARGEST_SMALL = 2**30
_MOST_DECIMALS = 150
_FEWEST_SAMPLED = 10_000

Whole = NDArray[Any]


class Cut(NamedTuple):
    """The points' order on one side of a slope, and how many slopes are `below` that place."""

    order: Indexes
    below: int


@dataclass(frozen=True, eq=False)
class Slopes:
    """The points are sorted by x, then y. Two with the same x have no slope here."""

    x: Whole
    y: Whole

    @staticmethod
    def as_typed(x: Floats, y: Floats) -> "Slopes":
        """From the decimals, to the 15 figures that a spreadsheet keeps."""
        typed = [Decimal(f"{value:.15g}") for value in (*x.tolist(), *y.tolist())]
        places = min(max(-int(value.as_tuple().exponent) for value in typed), _MOST_DECIMALS)
        whole = np.array([int(value.scaleb(places)) for value in typed], dtype=object)
        if abs(whole).max() < _LARGEST_SMALL:
            whole = whole.astype(np.int64)
        across, up = whole.reshape(2, -1)
        order = np.lexsort((up, across))
        return Slopes(across[order], up[order])

    @cached_property
    def vertical(self) -> int:
        """How many pairs of different points have the same x."""
        same_x = self.x[1:] == self.x[:-1]
        return _pairs_in_runs(same_x) - _pairs_in_runs(same_x & (self.y[1:] == self.y[:-1]))

    @cached_property
    def end(self) -> Cut:
        """Above every slope."""
        order = np.argsort(-self.x, kind="stable")
        return Cut(order, _count_inversions(order))

    def around(self, rise: int, run: int) -> tuple[Cut, Cut]:
        """Just below and just above a slope. `run` is positive."""
        heights = self.y * run - self.x * rise
        order = np.argsort(heights, kind="stable")
        before = Cut(order, _count_inversions(order))
        is_level = heights[order[1:]] == heights[order[:-1]]
        ranks = np.empty_like(order)
        ranks[order] = np.cumsum(np.r_[False, ~is_level])
        order = self.end.order[np.argsort(ranks[self.end.order], kind="stable")]
        return before, Cut(order, _count_inversions(order))

    def ranked(self, rank: int, low: Cut) -> float:
        """The slope that has `rank` others below it. It lies above `low`."""
        high, rng, size = self.end, np.random.default_rng(0), max(2 * len(self.x), _FEWEST_SAMPLED)
        while True:
            count = high.below - low.below
            share = min(size / count, 1)
            rise, run = self._between(low, high, share, rng)
            slopes = (rise / run).astype(float)
            order, expected = np.argsort(slopes), (rank - low.below) / count * len(slopes)
            if share == 1:
                return float(slopes[order[rank - low.below]])
            for margin in (-1.5 * math.sqrt(size), 1.5 * math.sqrt(size)):
                pivot = order[int(np.clip(expected + margin, 0, len(order) - 1))]
                before, after = self.around(int(rise[pivot]), int(run[pivot]))
                if rank < before.below:
                    high = before
                    break
                if rank < after.below:
                    return float(slopes[pivot])
                low = after

    def _between(
        self, low: Cut, high: Cut, share: float, rng: np.random.Generator
    ) -> tuple[Whole, Whole]:
        """The rise and run of about this share of the slopes between two cuts."""
        places, lefts, rights = np.argsort(high.order)[low.order], [], []
        for smaller, counts, starts, regrouped in _inversions(places):
            total = int((ends := counts.cumsum())[-1])
            if share == 1:
                picks = np.arange(total)
            else:
                picks = np.sort(rng.integers(max(total, 1), size=round(total * share)))
            owner = ends.searchsorted(picks, side="right")
            lefts.append(regrouped[starts[owner] + ends[owner] - 1 - picks])
            rights.append(smaller[owner])
        left, right = high.order[np.concatenate(lefts)], high.order[np.concatenate(rights)]
        return self.y[right] - self.y[left], self.x[right] - self.x[left]


def _inversions(permutation: Indexes) -> Iterator[tuple[Indexes, Indexes, Indexes, Indexes]]:
    """A radix sort from the top bit, which meets each inversion at the bit that decides it.

    For each bit: the values in which it is 0; how many that differ first in this bit come before
    each; and where those start in the last array, the values as now regrouped.
    """
    values = permutation
    for bit in reversed(range(int(len(values) - 1).bit_length())):
        checkpoint()
        is_set = (values & (1 << bit)) != 0
        at = np.flatnonzero(~is_set)
        smaller, larger = values[at], values[is_set]
        # Each full group has 2^bit values of each kind, and only the last group is not full.
        places = np.arange(len(at))
        earlier = places >> bit << bit
        values = np.empty_like(values)
        values[places + earlier] = smaller
        values[places[: len(larger)] + earlier[: len(larger)] + (1 << bit)] = larger
        yield smaller, at - places - earlier, 2 * earlier + (1 << bit), values


def _count_inversions(permutation: Indexes) -> int:
    return sum(int(counts.sum()) for _, counts, _, _ in _inversions(permutation))


def _pairs_in_runs(repeats: NDArray[np.bool_]) -> int:
    """`repeats` says whether each value after the first equals the one before."""
    lengths = np.diff(np.flatnonzero(np.r_[True, ~repeats, True]))
    return int((lengths * (lengths - 1) // 2).sum())
