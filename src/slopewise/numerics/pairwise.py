"""Means, spreads and Pearson's r for every pair of columns, each on the rows where both are known.

Nothing is kept squared, so values of 1e-170 or 1e170 are as good as any others.
"""

from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Flags, Floats, Indexes

_CELLS_AT_ONCE = 65_536
_FEWEST_ROWS_AT_ONCE = 768
# A pair whose centred squares are less than this share of its raw ones is worked out again.
_MOST_CANCELLATION = 1e-2
# A standard deviation this small, as a share of the mean, is the rounding of a constant.
_ROUNDING = 3e-16


def every_pair(count: int) -> tuple[Indexes, Indexes]:
    """The two places in each pair, in the order 1–2, 1–3, …, 2–3, …"""
    places = np.arange(count)
    first, second = np.nonzero(places[:, None] < places)
    return first, second


@dataclass(frozen=True, eq=False)
class Pairwise:
    """Entry [i, j] describes column i, on the rows where columns i and j are both known.

    Its mean is `origin` + `offset`, held apart so that timestamps keep their digits in a merge.
    `spread` is √Σ(x − x̄)², and `r` is 0 where either spread is.
    """

    n: Floats
    origin: Floats
    offset: Floats
    spread: Floats
    r: Floats

    @staticmethod
    def of(columns: Floats, weights: Floats | None = None) -> "Pairwise":
        """`columns` has a row for each variable, with NaN where it is missing.

        With `weights`, a row counts that many times, in `n` too.
        """
        found, doubtful = _from_products(columns, weights)
        again = np.argwhere(np.triu(doubtful | doubtful.T, 1)) if doubtful.any() else ()
        for i, j in again:
            pair = columns[[i, j]]
            both = ~np.isnan(pair).any(axis=0)
            alone, _ = _from_products(pair[:, both], None if weights is None else weights[both])
            for name in ("origin", "offset", "spread", "r"):
                whole, part = getattr(found, name), getattr(alone, name)
                whole[i, j], whole[j, i] = part[0, 1], part[1, 0]
        return found

    @property
    def mean(self) -> Floats:
        return self.origin + self.offset

    @property
    def constant(self) -> Flags:
        constant: Flags = self.spread <= _ROUNDING * abs(self.mean) * np.sqrt(self.n)
        return constant

    def __add__(self, other: "Pairwise") -> "Pairwise":
        """Of both sets of rows: the spread within each, and that between their means."""
        n = self.n + other.n
        origin = np.where(self.n > 0, self.origin, other.origin)
        gap = (other.origin - origin) + (other.offset - self.offset)
        share = _ratio(other.n, n)
        between = gap * np.sqrt(self.n * share)
        spread = np.hypot(np.hypot(self.spread, other.spread), between)
        r = np.zeros_like(n)
        for part, its_r in ((self.spread, self.r), (other.spread, other.r), (between, 1.0)):
            weight = _ratio(part, spread)
            r += its_r * weight * weight.T
        return Pairwise(n, origin, self.offset + gap * share, spread, r)


def _from_products(columns: Floats, weights: Floats | None) -> tuple[Pairwise, Flags]:
    """All pairs at once, and the entries whose rows lie too far from their column's origin."""
    low = np.fmin.reduce(columns, axis=1, initial=np.inf)
    high = np.fmax.reduce(columns, axis=1, initial=-np.inf)
    varies = high > low
    origin = _middles(columns, np.where(high >= low, low, 0))
    # A power of two rounds nothing, and brings every shifted value between -1 and 1.
    unit = np.ldexp(1.0, np.frexp(np.where(varies, high - low, 1))[1].clip(-1000))[:, None]
    n, sums, squares, products = _products(columns, origin[:, None], 1 / unit, weights)
    offset = _ratio(sums, n)
    centred = (squares - sums * offset).clip(0)
    spread = np.sqrt(centred)
    r = _ratio(products - sums * offset.T, spread * spread.T)
    doubtful = (centred <= _MOST_CANCELLATION * squares + 1e-200) & varies[:, None] & (n > 0)
    origins = np.repeat(origin[:, None], len(columns), axis=1)
    return Pairwise(n, origins, offset * unit, spread * unit, r), doubtful


def _middles(columns: Floats, otherwise: Floats) -> Floats:
    """A value near each column's median."""
    if not columns.size:
        return otherwise
    few = np.sort(columns[:, :: max(1, columns.shape[1] // 64)], axis=1)  # NaN sorts last
    known = (few == few).sum(axis=1)
    return np.where(known > 0, few[np.arange(len(few)), known // 2], otherwise)


def _products(columns: Floats, origin: Floats, scale: Floats, weights: Floats | None) -> Floats:
    """n, Σx, Σx² and Σxy. A missing value counts as 0, and a 0/1 matrix picks each pair's rows."""
    width, height = columns.shape
    n, sums, squares, products = totals = np.zeros((4, width, width))
    step = max(_FEWEST_ROWS_AT_ONCE, _CELLS_AT_ONCE // width)
    for start in range(0, height, step):
        x = columns[:, start : start + step] - origin
        x *= scale
        if (present := x == x).all() and weights is None:
            square = x @ x.T
            n += x.shape[1]
            sums += x.sum(axis=1)[:, None]
            squares += square.diagonal()[:, None]
            products += square
            continue
        ones, counters = present.astype(np.float64), present.astype(np.float32)
        np.fmax(x, -1.0, out=x)  # a faster way to be rid of NaN than assigning through a mask
        x *= ones
        if weights is None:
            n += counters @ counters.T
            products += x @ x.T
        else:
            ones *= weights[start : start + step]
            n += counters @ ones.T
            products += x @ (x * ones).T
        sums += x @ ones.T
        squares += np.square(x, out=x) @ ones.T
    return totals


def _ratio(top: Floats, bottom: Floats) -> Floats:
    ratio: Floats = np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
    return ratio
