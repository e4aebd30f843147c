"""Ranks, and how Spearman's rho is distributed when two variables are independent."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyval2d
from scipy import special

from slopewise.numerics.arrays import Flags, Floats, Indexes

MOST_COUNTED = 9

# The Edgeworth series of Best and Roberts (1975), AS 89. Entry [i, j] multiplies z²ⁱ / nʲ.
_EDGEWORTH = np.array(
    [
        [0.2274, 0.2531, 0.1745],
        [-0.0758, 0.1033, 0.3932],
        [0, -0.0879, -0.0151],
        [0, 0.0072, -0.0831],
        [0, 0, 0.0131],
        [0, 0, -0.00046],
    ]
)


@dataclass(frozen=True, eq=False)
class Order:
    """A column sorted once, so that any of its rows can be ranked without sorting again.

    `places` gives each row's place among the distinct values, from 1. Missing is 0.
    """

    places: Indexes

    @staticmethod
    def of(values: Floats) -> "Order":
        known = np.flatnonzero(values == values)
        rows = np.argsort(values) if len(known) == len(values) else known[np.argsort(values[known])]
        ordered = values[rows]
        rises = np.ones(len(rows), dtype=bool)
        np.not_equal(ordered[1:], ordered[:-1], out=rises[1:])
        places = np.zeros(len(values), dtype=np.intp)
        places[rows] = np.cumsum(rises)
        return Order(places)

    def ranks(self, rows: Flags | Indexes | slice = slice(None)) -> tuple[Floats, bool]:
        """The ranks of these known rows among themselves, ties averaged, and whether any tie."""
        places = self.places[rows]
        sizes = np.bincount(places)
        return (np.cumsum(sizes) - (sizes - 1) / 2)[places], bool(sizes.max(initial=0) > 1)


def spearman_p(rho: Floats, n: Floats, side: int) -> Floats:
    """For ranks without ties: counted up to `MOST_COUNTED` pairs, and by a series beyond.

    It is one-sided for the sign `side`, or two-sided if that is 0.
    """
    expected = (n**3 - n) / 6
    far = np.rint(
        expected * (1 + (side * rho if side else abs(rho)))
    )  # Σd², reflected into the upper tail
    z = ((far - 1) / expected - 1) * np.sqrt(n - 1)
    correction = z / n * polyval2d(z**2, 1 / n, _EDGEWORTH) * np.exp(-(z**2) / 2)
    tail = special.ndtr(-z) + correction
    for at in np.flatnonzero(n <= MOST_COUNTED):
        tail[at] = _spearman_shares(int(n[at]))[int(far[at]) :].sum()
    p: Floats = (tail if side else 2 * tail).clip(0, 1)
    return p


@cache
def _spearman_shares(n: int) -> Floats:
    """The share of all n! orders that gives each Σd², built up over the sets of ranks in use."""
    ways = np.zeros((2**n, (n**3 - n) // 3 + 1))
    ways[0, 0] = 1
    for used in range(2**n - 1):
        for rank in (rank for rank in range(n) if not used >> rank & 1):
            step = (rank - used.bit_count()) ** 2
            ways[used | 1 << rank, step:] += ways[used, : ways.shape[1] - step]
    shares: Floats = ways[-1] / math.factorial(n)
    return shares
