"""The Shapiro–Wilk test, by the approximations of Royston (1992) for 3 to 5,000 values."""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval

from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import normal_quantile, normal_upper

MOST_VALUES = 5_000
# Corrections to the last two weights, as polynomials in 1/√n.
_OUTER = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p-value, or NaN where the test does not apply."""
    n = len(values)
    if not 3 <= n <= MOST_VALUES or not np.ptp(values) > 0:
        return math.nan, math.nan
    ordered = np.sort(values - values.mean())
    ordered /= np.linalg.norm(ordered)
    w = min(float(_weights(n) @ ordered) ** 2, 1 - 1e-16)
    if n == 3:
        return w, max(6 / math.pi * math.asin(math.sqrt(w)) - 2, 0)
    misfit = math.log1p(-w)
    if n <= 11:
        misfit = -math.log(max(0.459 * n - 2.273 - misfit, 1e-300))
        mean = polyval(n, (0.544, -0.39978, 0.025054, -6.714e-4))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(math.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(math.log(n), (-0.4803, -0.082676, 0.0030302))
    return w, normal_upper(float((misfit - mean) / math.exp(log_sd)))


def _weights(n: int) -> Floats:
    scores = normal_quantile((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    scores /= np.linalg.norm(scores)
    if n == 3:
        return scores
    ends = 2 if n > 5 else 1
    outer = np.array([scores[-1 - k] + polyval(n**-0.5, _OUTER[k]) for k in range(ends)])
    inner = scores[ends:-ends]
    inner *= math.sqrt((1 - 2 * outer @ outer) / (inner @ inner))
    return np.concatenate([-outer, inner, outer[::-1]])
