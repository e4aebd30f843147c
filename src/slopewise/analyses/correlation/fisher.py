"""What follows from Fisher's z = atanh(r) being near normal: intervals, tests and comparisons."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import one_sided, t_critical, t_two_sided


class Differences(NamedTuple):
    """For each pair of variables, the test that every group has the same correlation.

    With two groups the statistic is z, and `estimate` is the second's correlation less the first's.
    With more it is χ² on `df`, over the groups that have an interval, and there is no estimate.
    """

    estimate: Floats
    statistic: Floats
    df: Floats
    p_value: Floats
    conf_low: Floats
    conf_high: Floats
    p_holm: Floats


def interval(
    r: Floats, z_error: Floats, level: float, df: Floats | float = math.inf, side: int = 0
) -> tuple[Floats, Floats]:
    """`df` is for an error that is estimated, as a survey's is. A `side` runs on to 1 or −1."""
    z, reach = _fisher(r), t_critical(2 * level - 1 if side else level, df) * z_error
    low, high = np.tanh(z - reach), np.tanh(z + reach)
    return 0 * low - 1 if side < 0 else low, 0 * high + 1 if side > 0 else high


def against(
    rho: float, r: Floats, z_error: Floats, df: Floats | float = math.inf, side: int = 0
) -> tuple[Floats, Floats]:
    """The statistic and p for the hypothesis that the correlation is `rho`, as in `interval`."""
    z = (_fisher(r) - np.arctanh(rho)) / z_error
    p = t_two_sided(z, df)
    return z, one_sided(p, side * z > 0) if side else p


def differences(r: Floats, z_error: Floats, level: float) -> Differences:
    """Independent groups run down `r`. The interval for a difference is Zou's (2007)."""
    z = _fisher(r)
    usable = ~np.isnan(z + z_error)
    weight, z = np.where(usable, z_error**-2, 0), np.where(usable, z, 0)
    df = np.where(usable.sum(axis=0) > 1, usable.sum(axis=0) - 1, np.nan)
    pooled = (weight * z).sum(axis=0) / np.where(df > 0, weight.sum(axis=0), np.nan)
    squares = (weight * (z - pooled) ** 2).sum(axis=0)
    p, absent = special.chdtrc(df, squares), np.full(len(df), np.nan)
    if len(r) > 2:
        return Differences(absent, squares, df, p, absent, absent, holm(p))
    low, high = interval(r, z_error, level)
    below, above, gap = r - low, high - r, r[1] - r[0]
    limits = gap - np.hypot(below[1], above[0]), gap + np.hypot(above[1], below[0])
    return Differences(gap, np.sign(gap) * np.sqrt(squares), absent, p, *limits, holm(p))


def holm(p: Floats) -> Floats:
    """Holm's adjustment over the tests that exist, as R's p.adjust makes it."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def _fisher(r: Floats) -> Floats:
    z: Floats = np.arctanh(np.where(abs(r) < 1, r, np.nan))
    return z
