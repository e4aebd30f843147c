"""Kendall's tau-b for every pair of columns, each on the rows where both are known."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slopewise.numerics.arrays import Flags, Floats
from slopewise.numerics.pairwise import every_pair
from slopewise.numerics.ranks import Order
from slopewise.numerics.threads import one_blas_thread

_SIGNS_AT_ONCE = 1_000_000
_SHORTEST_PRODUCT = 1_000

# As `map`, perhaps on several threads.
Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


class Concordance(NamedTuple):
    """An entry for each pair of columns, in the order 1–2, 1–3, …, 2–3, …

    `z` is concordant less discordant pairs of rows, over its standard deviation given the ties.
    """

    tau: Floats
    z: Floats
    tied: Flags


def concordance(columns: Floats, n: Floats, wanted: Flags, each: Map = map) -> Concordance:
    """`n` counts each pair's rows. Those `wanted` have three or more, and both columns vary."""
    x, y = every_pair(len(columns))
    n = np.where(wanted, n, np.nan)
    twos, threes = n * (n - 1), n * (n - 1) * (n - 2)
    tied_twos, tied_threes = _ties(columns)
    untied = (twos - tied_twos[x, y]) * (twos - tied_twos[y, x])
    if _is_quicker_by_signs(*columns.shape):
        with one_blas_thread():
            tau = 2 * _scores(columns, each)[x, y] / np.sqrt(untied)
    else:
        tau = np.full(len(n), np.nan)
        pairs = [(columns[x[at]], columns[y[at]]) for at in np.flatnonzero(wanted)]
        tau[wanted] = list(each(lambda pair: _by_sorting(*pair), pairs))
    variance = (threes - tied_threes[x, y]) * (threes - tied_threes[y, x]) / (9 * threes)
    variance += untied / (2 * twos)
    tied = wanted & (tied_twos[x, y] + tied_twos[y, x] > 0)
    return Concordance(tau, tau * np.sqrt(untied / variance) / 2, tied)


def exact_p(tau: Floats, n: Floats, side: int) -> Floats:
    """For rows without ties. It is one-sided for the sign `side`, or two-sided if that is 0."""
    against = np.rint(n * (n - 1) / 4 * (1 - (side * tau if side else abs(tau)))).astype(np.intp)
    tail = np.empty(len(n))
    for size in np.unique(n):
        tail[n == size] = np.cumsum(_inversion_shares(int(size)))[against[n == size]]
    p: Floats = (tail if side else 2 * tail).clip(max=1)
    return p


@cache
def _inversion_shares(n: int) -> Floats:
    """The share of all n! orders with each number of discordant pairs. Row n adds 0 to n − 1."""
    return np.convolve(_inversion_shares(n - 1), np.full(n, 1 / n)) if n > 1 else np.ones(1)


def _is_quicker_by_signs(width: int, height: int) -> bool:
    """Rough nanoseconds. Signs take time by the square of the rows, but serve all the columns."""
    pairs = width * (width - 1) / 2
    return height**2 / 2 * (1.5 * width + pairs / 50) < pairs * (250_000 + 150 * height)


def _scores(columns: Floats, each: Map) -> Floats:
    """Concordant less discordant pairs of rows: Σ sign(xᵢ − xⱼ)·sign(yᵢ − yⱼ), a matrix product.

    Round a circle of an odd number of rows, two rows are less than half a turn apart in just one
    direction. A missing value, or the row added to make the number odd, has no sign.
    """
    width, height = len(columns), columns.shape[1] | 1
    # Small whole numbers are compared several times faster. A missing value is 0 where it would
    # need to be the greater, and past every other where it would need to be the less.
    greater = np.zeros((width, height), np.min_scalar_type(height + 1))
    greater[:, : columns.shape[1]] = [Order.of(column).places for column in columns]
    less = np.where(greater > 0, greater, height + 1)
    turned_greater, turned_less = (
        sliding_window_view(np.tile(one, 2), height, axis=1)[:, 1 : height // 2 + 1]
        for one in (greater, less)
    )
    step = max(_SIGNS_AT_ONCE // width, _SHORTEST_PRODUCT) // height + 1

    def of_turns(start: int) -> Floats:
        signs = (greater[:, None] > turned_less[:, start : start + step]).view(np.int8)
        signs -= (less[:, None] < turned_greater[:, start : start + step]).view(np.int8)
        flat = signs.reshape(width, -1).astype(np.float32)  # its sums are exact up to 2²⁴
        return np.asarray(flat @ flat.T)

    scores = np.zeros((width, width))
    for some in each(of_turns, range(0, height // 2, step)):
        scores += some
    return scores


def _by_sorting(x: Floats, y: Floats) -> float:
    from scipy.stats import kendalltau

    if not (rows := (x == x) & (y == y)).all():
        x, y = x[rows], y[rows]
    return float(kendalltau(x, y, method="asymptotic").statistic)


def _ties(columns: Floats) -> Floats:
    """Σt(t − 1) and Σt(t − 1)(t − 2), where t rows share a value.

    Entry [i, j] of each is for column i, on the rows where column j is known too.
    """
    known = columns == columns
    gappy = ~known.all(axis=1)
    known, sums = known[gappy], np.zeros((2, len(columns), len(columns)))
    for at, column in enumerate(columns):
        ordered = np.sort(column)
        if not (repeats := ordered[1:] == ordered[:-1]).any():
            continue
        starts = np.flatnonzero(np.append(True, ~repeats))  # each NaN is a value of its own
        sums[:, at] = _falling(np.diff(starts, append=len(column))[None].astype(float))
        if gappy.any():
            sizes = np.add.reduceat(known[:, np.argsort(column)], starts, axis=1, dtype=float)
            sums[:, at, gappy] = _falling(sizes)
    return sums


def _falling(sizes: Floats) -> Floats:
    twos = sizes * (sizes - 1)
    return np.array([twos.sum(axis=1), (twos * (sizes - 2)).sum(axis=1)])
