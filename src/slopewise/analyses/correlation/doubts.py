"""Whether one row or a curve makes Pearson's r. One more scan, at any size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from slopewise.analyses.correlation.columns import Columns, Reader
from slopewise.analyses.correlation.correlating import Correlated, Moments
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import f_upper, one_sided, t_two_sided
from slopewise.numerics.orthonormal import orthonormalise
from slopewise.tables.scan import scan
from slopewise.tables.source import Block

_FEWEST_ROWS = 6
_MOST_GROUPS = 4


class DecidingRow(NamedTuple):
    """Pair `at` has this `r` without the row. It is NaN if a variable is then constant."""

    at: int
    row: int
    r: float
    p_value: float


class Curved(NamedTuple):
    """In pair `at`, a cubic accounts for `share` of the variation in the variable `of`."""

    at: int
    of: int
    share: float


@dataclass(frozen=True)
class _Look:
    """`pull` is the most that leaving one row out changes r, and `distance` is that row's D²/n.

    `products` are those of 1, u, u², u³ and v, for the z-scores (u, v) either way round.
    """

    pull: float
    row: int
    r: float
    distance: float
    products: Floats

    def __add__(self, other: "_Look") -> "_Look":
        stronger = other if other.pull > self.pull else self
        return replace(stronger, products=self.products + other.products)


def doubts(correlated: Correlated) -> Iterator[DecidingRow | Curved]:
    """Of the pairs that the Finding spells out: the strongest, or one pair in a few groups."""
    pairs, request = correlated.pairs, correlated.request
    if request.method != "pearson" or request.adjust or not correlated.parts:
        return
    if request.counts or request.design_options:  # the tests below are for a simple sample
        return
    strongest = sorted(correlated.moments, key=lambda one: -abs(pairs.estimate[one.at]))
    in_groups = len(correlated.nodes) == 2 and len(correlated.parts) <= _MOST_GROUPS
    for moments in correlated.moments if in_groups else strongest[:1]:
        at = moments.at
        n, r = float(pairs.n[at]), float(pairs.estimate[at])
        if n >= _FEWEST_ROWS and abs(r) < 1:
            part, sides = correlated.parts[pairs.group[at]], (int(pairs.x[at]), int(pairs.y[at]))
            look = _looked(replace(part, nodes=tuple(part.nodes[k] for k in sides)), moments, n, r)
            found = _deciding_row(look, at, n, r, 1 - request.level, request.side) or _curve(
                look, at, sides, n, r
            )
            yield from [found] if found else ()


def _looked(pair: Columns, moments: Moments, n: float, r: float) -> _Look:
    return scan(pair.source, partial(_look, pair.reader, moments, n, r), _Look.__add__)


def _look(read: Reader, moments: Moments, n: float, r: float, block: Block) -> _Look:
    numbers, values = read(block)
    complete = ~np.isnan(values).any(axis=0)
    x, y = (values[:, complete] - moments.means[:, None]) / moments.sds[:, None]
    if not len(x):
        return _Look(0, 0, r, 0, np.zeros((2, 5, 5)))
    powers = [np.array([np.ones(len(u)), u, u * u, u * u * u, v]) for u, v in ((x, y), (y, x))]
    # Each row's share of the sums of squares and products, which are 1, 1 and r.
    xx, yy, xy = (products * (n / (n - 1) ** 2) for products in (x * x, y * y, x * y))
    left = (1 - xx).clip(0) * (1 - yy).clip(0)
    without = (r - xy) / np.sqrt(np.where(np.maximum(xx, yy) < 1 - 1e-12, left, np.nan))
    pulls = np.nan_to_num(abs(without - r), nan=2)
    at = int(pulls.argmax())
    distance = (xx[at] + yy[at] - 2 * r * xy[at]) / (1 - r * r)
    products = np.array([columns @ columns.T for columns in powers])
    return _Look(pulls[at], int(numbers[complete][at]), without[at].clip(-1, 1), distance, products)


def _deciding_row(
    look: _Look, at: int, n: float, r: float, alpha: float, side: int
) -> DecidingRow | None:
    """It must lie apart from the rest, by Wilks's (1963) test: in few rows, any one moves r."""
    if n * max(1 - look.distance, 0) ** ((n - 3) / 2) >= 0.02:
        return None
    p, p_without = _p_value(r, n, side), _p_value(look.r, n - 1, side)
    tips = (p < alpha) != (p_without < alpha) and look.pull >= 0.05
    return (
        DecidingRow(at, look.row, float(look.r), p_without) if look.pull >= 0.15 or tips else None
    )


def _p_value(r: float, n: float, side: int) -> float:
    p = t_two_sided(r * math.sqrt((n - 2) / max(1 - r * r, 1e-300)), n - 2)
    return float(one_sided(p, side * r > 0) if side else p)


def _curve(look: _Look, at: int, sides: tuple[int, int], n: float, r: float) -> Curved | None:
    """A straight y on a skewed x bends x on y, so that way round a curve must double r²."""
    for products, of, least in zip(look.products, sides[::-1], (0, r * r), strict=True):
        found = orthonormalise(products[:4, :4], 1e-9 * products.diagonal()[:4])
        effects = products[4, :4] @ found.basis[:, found.kept]
        share, df = min(float(effects @ effects / products[4, 4]), 1), len(effects) - 2
        if df > 0 and (gain := share - r * r) > least:
            statistic = gain / df / (max(1 - share, 1e-16) / (n - df - 2))
            p = f_upper(statistic, df, n - df - 2)
            if (p < 0.005 and gain >= 0.1) or (p < 1e-4 and gain >= 4 * r * r):
                return Curved(at, of, share)
    return None
