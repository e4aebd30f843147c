"""P-values that allow for the other tests made beside them. A NaN counts as no test."""

import math

import numpy as np
from scipy import special

from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_two_sided

_DUNNETT_POINTS = 2**15


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def false_discovery(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))][::-1]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum.accumulate(scaled)
    return adjusted


def dunnett(statistic: float, correlation: Floats, df: float) -> float:
    """The chance that any of some correlated t statistics is this far from zero.

    That is Bonferroni's bound times the mean of 1/N, where N of them are that far given that one
    is (Owen, Maximov and Chertkov 2019). So it has about three figures however small it is.
    """
    from scipy.stats import qmc

    alone, count = float(t_two_sided(statistic, df)), len(correlation)
    if not np.isfinite(correlation).all():
        return math.nan
    if not alone > 1e-250:
        return alone * count
    points = qmc.Sobol(count + 1, seed=0).random(_DUNNETT_POINTS).T.clip(1e-12)
    beyond = -special.stdtrit(df, points[0] * alone / 2)
    spread = np.sqrt((df + beyond**2) / special.chdtri(df + 1, points[1]))
    noise, total = special.ndtri(points[2:]) * spread, 0.0
    for one in range(count):
        others = np.arange(count) != one
        shared = correlation[others, one]
        sizes, axes = np.linalg.eigh(correlation[others][:, others] - np.outer(shared, shared))
        rest = shared[:, None] * beyond + axes * np.sqrt(sizes.clip(0)) @ noise
        total += float(np.mean(1 / (1 + (abs(rest) > abs(statistic)).sum(axis=0))))
    return min(alone * total, 1)
