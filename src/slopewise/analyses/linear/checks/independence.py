"""Tests of independence, along an order or within clusters."""

import math

import numpy as np

from slopewise.analyses.linear.checks.additions import Test
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.ordered import in_order
from slopewise.design.clusters import ClusterTotals
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import f_upper, normal_upper

_EXACT_BELOW = 100


def durbin_watson(fit: LinearFit) -> Test:
    """Two-sided. As in lmtest, p is exact below 100 rows, and then from two moments."""
    residuals, columns = in_order(fit)
    n, df = len(residuals), fit.df_residual
    statistic = float(np.sum(np.diff(residuals) ** 2) / (residuals @ residuals))
    if df < 2:
        return Test(statistic)
    if columns is None:
        return Test(statistic, 2 * normal_upper(abs(statistic - 2) * math.sqrt(n) / 2))
    if n < _EXACT_BELOW:
        beyond = np.linalg.qr(columns.T, mode="complete").Q[:, len(columns) :]
        steps = np.diff(beyond, axis=0)
        below = _chance_negative(np.linalg.eigvalsh(steps.T @ steps) - statistic)
        return Test(statistic, min(max(2 * min(below, 1 - below), 0), 1))
    steps = np.diff(columns, axis=1)
    inner = steps @ steps.T
    first = 2 * (n - 1) - np.trace(inner)
    second = (
        2 * (3 * n - 4) - 2 * np.sum(np.diff(steps, prepend=0, append=0) ** 2) + np.sum(inner**2)
    )
    mean = first / df
    variance = 2 * (second - first * mean) / (df * (df + 2))
    return Test(statistic, 2 * normal_upper(abs(statistic - mean) / math.sqrt(variance)))


def _chance_negative(weights: Floats) -> float:
    """P(Σ weight × χ²₁ < 0), by Imhof's (1961) integral, taken over log u."""
    step = 0.05
    scaled = np.outer(np.exp(np.arange(-35, 35, step)), weights)
    heights = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(
        -np.log1p(scaled**2).sum(axis=1) / 4
    )
    return float(0.5 - heights.sum() * step / math.pi)


def cluster_test(fit: LinearFit, clusters: ClusterTotals) -> tuple[Test, float]:
    """The one-way F test of the residuals by cluster, and their intraclass correlation."""
    weights, totals = clusters.totals.T[:2]
    count, n = len(weights), fit.n
    between = float(np.sum(totals**2 / weights))
    if count >= n or not 1e-12 * fit.rss < between < fit.rss:  # the model may have taken it all
        return Test(), math.nan
    statistic = between / (count - 1) / ((fit.rss - between) / (n - count))
    sizes = weights * n / weights.sum()
    typical = (n - sizes @ sizes / n) / (count - 1)
    correlation = float((statistic - 1) / (statistic - 1 + typical))
    return Test(statistic, f_upper(statistic, count - 1, n - count)), correlation
