"""Tail areas and quantiles. scipy.stats is left alone because it takes half a second to import."""

from typing import Any

import numpy as np
from scipy import special

from slopewise.numerics.arrays import Floats


def t_two_sided(statistic: Any, df: Any) -> Floats:
    p: Floats = 2 * special.stdtr(df, -np.abs(statistic))
    return p


def one_sided(two_sided: Any, agrees: Any) -> Floats:
    """A symmetric, continuous test's p for a direction that the estimate `agrees` with, or not."""
    p: Floats = np.where(agrees, two_sided / 2, 1 - two_sided / 2)
    return p


def t_critical(level: float, df: Any) -> Floats:
    """The multiplier of a standard error that gives a two-sided interval at `level`."""
    critical: Floats = -special.stdtrit(df, (1 - level) / 2)
    return critical


def f_upper(statistic: float, df: float, df_residual: float) -> float:
    return float(special.fdtrc(df, df_residual, statistic))


def chi_squared_upper(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, statistic))


def normal_upper(z: float) -> float:
    return float(special.ndtr(-z))


def normal_quantile(p: Any) -> Floats:
    quantile: Floats = special.ndtri(p)
    return quantile
