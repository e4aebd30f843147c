"""Agreement as one number, of which 1 is perfect."""

import math

import numpy as np
from scipy import special

from slopewise.effects.estimates import Estimate
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import normal_quantile


def with_limits(value: float, low: float, high: float) -> Estimate:
    """An estimate that has an interval, and no standard error."""
    return Estimate(value, math.nan, math.nan, math.nan, low, high, math.nan)


def correlation(x: Floats, y: Floats) -> float:
    u, v = x - x.mean(), y - y.mean()
    return float(np.clip(u @ v / (math.sqrt(u @ u) * math.sqrt(v @ v) or math.nan), -1, 1))


def concordance(x: Floats, y: Floats, level: float) -> Estimate:
    """Lin's (1989), with the interval on Fisher's scale as he corrected it in 2000."""
    r, spread = correlation(x, y), float(x.std() * y.std())
    shift = float((y - x).mean()) ** 2 / spread
    accuracy = 2 / (float(x.var() + y.var()) / spread + shift)
    value = r * accuracy
    if (left := 1 - value**2) <= 0:
        return with_limits(value, math.nan, math.nan)
    bias = value**2 * accuracy * shift * (2 * (1 - value) - accuracy * shift / 2)
    variance = ((1 - r**2) * accuracy**2 / left + bias / left**2) / (len(x) - 2)
    reach = -float(normal_quantile((1 - level) / 2)) * math.sqrt(max(variance, 0))
    return with_limits(value, *(math.tanh(math.atanh(value) + side) for side in (-reach, reach)))


def intraclass(x: Floats, y: Floats, level: float) -> Estimate:
    """Shrout and Fleiss's ICC(2,1), with their interval. The mean squares are for two methods."""
    n, differences = len(x), y - x
    people, error = float((x + y).var(ddof=1)) / 2, float(differences.var(ddof=1)) / 2
    methods = n * float(differences.mean()) ** 2 / 2

    def at(ratio: float) -> float:
        """If the people's mean square were this many times as large."""
        total = ratio * people + error + 2 * (methods - error) / n
        return (ratio * people - error) / (total or math.nan)

    value = at(1)
    of_methods, of_error = 2 * value * methods, (n * (1 + value) - 2 * value) * error
    size = math.hypot(of_methods, of_error / math.sqrt(n - 1))
    df, tail = ((of_methods + of_error) / (size or math.nan)) ** 2, (1 + level) / 2
    ratios = 1 / special.fdtri(n - 1, df, tail), special.fdtri(df, n - 1, tail)
    return with_limits(value, *(at(float(ratio)) for ratio in ratios))
