"""The studentised range, by quadrature. scipy's takes a tenth of a second for each quantile."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from slopewise.numerics.arrays import Floats

_STEP = 0.01
_RANGES = np.arange(0, 56, _STEP)


def range_upper(q: float, groups: int, df: float) -> float:
    """P(range of `groups` standard normals / s > q), where s² is a χ² on `df` over `df`."""
    if not (q >= 0 and df > 0):
        return math.nan
    # The integrand is smooth in log s and dies away at both ends, which suits the trapezoid rule.
    spread = min(1 / math.sqrt(2 * df), 0.25)
    peak = -0.5 * math.log1p(q * q / (2 * df))
    logs = np.arange(peak - 10 * spread - 36 / df, min(peak + 28 * spread, 14 * spread), spread / 4)
    scale = math.log(2) + df / 2 * math.log(df / 2) - special.gammaln(df / 2) - df / 2
    density = scale + df * (logs - np.expm1(2 * logs) / 2)
    tails = _log_tail(q * np.exp(logs), groups)
    return min(float(np.exp(density + tails).sum() * spread / 4), 1)


def range_quantile(level: float, groups: int, df: float) -> float:
    if not df > 0:
        return math.nan
    # One pair alone, and Bonferroni over all the pairs, bracket it.
    shares = np.array([1, 2 / (groups * (groups - 1))]) * (1 - level) / 2
    low, high = -math.sqrt(2) * special.stdtrit(df, shares)
    for _ in range(40):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if range_upper(middle, groups, df) > 1 - level else (low, middle)
    return float(low)


def _log_tail(ranges: Floats, groups: int) -> Floats:
    """By cubic interpolation in a table."""
    table = _table(groups)
    place = np.minimum(ranges / _STEP, len(table) - 3)
    at = np.maximum(place.astype(int), 1)
    t = place - at
    before, here, after, last = (table[at + k] for k in (-1, 0, 1, 2))
    outer = t * (t - 1) * ((t + 1) * last - (t - 2) * before) / 6
    tail: Floats = outer + (t + 1) * (t - 2) * ((t - 1) * here - t * after) / 2
    return tail


@lru_cache(maxsize=8)
def _table(groups: int) -> Floats:
    """log P(range > w): the greatest is at z, and not all the others lie within w of it."""
    w = _RANGES[:, None]
    z = w / 2 + np.arange(-8, 8, 0.2)
    below = special.log_ndtr(z)
    apart = np.exp(special.log_ndtr(z - w) - below).clip(1e-300, 1 - 1e-16)
    some = np.log(-np.expm1((groups - 1) * np.log1p(-apart)))
    terms = (
        math.log(0.2 * groups / math.sqrt(2 * math.pi)) - z * z / 2 + (groups - 1) * below + some
    )
    table: Floats = np.logaddexp.reduce(terms, axis=1)
    return table
