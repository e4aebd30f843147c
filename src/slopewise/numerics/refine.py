"""The exact path: orthonormalise again and again, on cross-products with twice the digits.

Each round applies the basis so far to the cross-products, which leaves a problem better
conditioned by up to nine digits. If even 32 digits run out, the rows are read again through the
basis. Every answer is that of exact arithmetic on the float64 inputs, to about 15 digits.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.orthonormal import Orthonormalised, orthonormalise
from slopewise.numerics.rounding import Rounding
from slopewise.numerics.twofold import Twofold, balanced_product, rounded

# The Twofold cross-products of the shifted columns times a basis, or of the columns themselves.
Rescan: TypeAlias = Callable[[Twofold | None], Twofold]

_SINGLY, _DOUBLY = 1e-16, 1e-31  # relative errors of float64 and of Twofold cross-products
_MOST_ROUNDS = 16


def refine(
    products: Twofold,
    origin: Floats,
    order: Indexes,
    intercept: bool,
    rounding: Rounding,
    rescan: Rescan,
    tolerance: float,
) -> tuple[Twofold, Orthonormalised]:
    """The basis, with which columns it keeps and their pivots: exactly 0 if others determine them.

    Columns are taken in `order`. The outcome is never kept, nor the constant without `intercept`.
    """
    barred = np.zeros(len(order), dtype=bool)
    barred[0], barred[-1] = not intercept, True
    while True:
        attempt = _Refinement(products, origin, order, barred, rounding, rescan)
        mistaken = attempt.run(tolerance / 100)
        if mistaken is None:
            pivots = np.where(attempt.determined, 0, attempt.left**2)
            return attempt.basis, Orthonormalised(attempt.basis.high, attempt.kept, pivots)
        barred[mistaken] = True


class _Refinement:
    """`basis` applies to the shifted columns; `local` to the columns that `scanned` sums up."""

    def __init__(
        self,
        products: Twofold,
        origin: Floats,
        order: Indexes,
        barred: Flags,
        rounding: Rounding,
        rescan: Rescan,
    ) -> None:
        width = len(order)
        self.products, self.origin, self.order, self.barred = products, origin, order, barred
        self.rounding, self.rescan = rounding, rescan
        self.floors = rounding.floors(products)
        self.floors[-1] = 0  # an outcome may be as close to a line as its own digits can show
        lengths = products.high.diagonal() ** 0.5
        self.raw_lengths = lengths + abs(origin) * lengths[0]
        self.scanned = products
        self.basis = self.local = Twofold.of(np.eye(width))
        self.left = lengths  # an upper bound on the length of what is left of each column
        self.kept = np.zeros(width, dtype=bool)
        self.determined = lengths == 0

    def run(self, tolerance: float) -> int | None:
        """Refine to the end, or return a column that was divided by and proved to be rounding."""
        current, ever_kept = self.products.high, self.kept
        for _ in range(_MOST_ROUNDS):
            growth = self.step(current)
            flagged = self.left <= self.noise()
            ever_kept = ever_kept | self.kept
            for column in self.order[(flagged & ever_kept)[self.order]][:1]:
                return int(column)
            self.determined |= flagged
            open_ = ~self.determined
            rough = open_ & (_SINGLY * growth**2 > tolerance * self.left**2)
            rough |= open_ & ~self.kept & ~self.barred
            if (_DOUBLY * self.reach() ** 2 > 10 * _SINGLY * self.left**2)[open_].any():
                self.scanned, self.local = self.rescan(self.basis), Twofold.of(np.eye(len(rough)))
                current = self.scanned.high
            elif rough.any() or current is self.products.high:
                current = self.transformed(~self.kept | (rough & self.kept).any())
            else:
                return None
        raise SlopewiseError(
            "The model's columns are too nearly dependent to tell apart. "
            "Use poly() or ns() in place of high raw powers."
        )

    def step(self, current: Floats) -> Floats:
        """Orthonormalise once more. Returns the size of the terms that cancelled in each column."""
        order, back = self.order, np.argsort(self.order)
        reach = self.reach()
        least = np.where(self.barred | self.determined, np.inf, 1e4 * _DOUBLY * reach**2)
        least = np.maximum(least, self.noise() ** 2)
        found = orthonormalise(current[np.ix_(order, order)], least[order])
        change, self.kept = found.basis[np.ix_(back, back)], found.kept[back]
        changed = (change != np.eye(len(order))).any(axis=0)
        lengths = abs(current.diagonal()) ** 0.5
        for target in {self.basis, self.local}:
            is_first = current is self.products.high
            part = change[:, changed]
            target[:, changed] = part if is_first else balanced_product(target, part, lengths)
        growth: Floats = lengths @ abs(change)
        doubt = 10 * _SINGLY * growth**2 + _DOUBLY * self.reach() ** 2
        self.left = np.where(self.kept, 1, np.maximum(found.pivots[back], doubt) ** 0.5)
        return growth

    def reach(self) -> Floats:
        """The size of the terms that cancel in each column, since the rows were last read."""
        reach: Floats = self.scanned.high.diagonal() ** 0.5 @ abs(self.local.high)
        return reach

    def noise(self) -> Floats:
        """How much of each column of the basis could be the rounding of the inputs."""
        noise = self.rounding.rough(self.basis.high, self.raw_lengths)
        if (close := noise > 0.01 * self.left).any():
            noise[close] = self.rounding.traced(self.basis[:, close], self.products, self.origin)
        return np.maximum(noise, self.floors * abs(self.basis.high.diagonal()))

    def transformed(self, columns: Flags) -> Floats:
        """The cross-products of the basis columns. Those not in `columns` are already right."""
        lengths = self.scanned.high.diagonal() ** 0.5
        inner = balanced_product(self.scanned, self.local[:, columns], lengths)
        block = rounded(balanced_product(inner.T, self.local, lengths)).T
        current = np.eye(len(columns))
        current[:, columns], current[columns] = block, block.T
        return current
