"""Bland and Altman's limits of agreement, on differences or on ratios."""

import math
from typing import NamedTuple

import numpy as np

from slopewise.analyses.agreement.indices import correlation
from slopewise.effects.estimates import Estimate, Estimates
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import normal_quantile, t_two_sided
from slopewise.numerics.ranks import Order

_Z = float(normal_quantile(0.975))
_ROUNDING = 1e-12
# Among this many pairs, one difference that is not the same as all the rest is a stray.
_FEWEST_ALIKE = 10
# A trend with this share of the differences' variance widens the limits by a fifth.
_LARGE_DRIFT = 0.3


class Limits(NamedTuple):
    """95% of differences lie between `lower` and `upper`, whatever the intervals' level."""

    bias: Estimate
    lower: Estimate
    upper: Estimate

    @staticmethod
    def of(differences: Floats, level: float) -> "Limits":
        n, sd = len(differences), differences.std(ddof=1)
        if sd <= _ROUNDING * abs(differences.mean()):
            sd = 0
        of_limit = 1 / n + _Z**2 / (2 * (n - 1))
        values = differences.mean() + np.array([0, -_Z, _Z]) * sd
        errors = sd * np.sqrt([1 / n, of_limit, of_limit])
        bias, *limits = Estimates.of(values, errors, n - 1, level).rows()
        return Limits(bias, *(one._replace(statistic=math.nan, p_value=math.nan) for one in limits))

    def as_ratios(self) -> "Limits":
        """From those of the logarithms."""
        return Limits._make(
            one._replace(
                estimate=math.exp(one.estimate),
                std_error=math.nan if one.std_error else 0,
                conf_low=math.exp(one.conf_low),
                conf_high=math.exp(one.conf_high),
            )
            for one in self
        )

    @property
    def width(self) -> float:
        return self.upper.estimate - self.lower.estimate


def differences_of(a: Floats, b: Floats) -> Floats:
    """All the same, if only the readings' rounding tells them apart."""
    differences = b - a
    is_fixed = np.ptp(differences) <= 8 * np.spacing(max(abs(a).max(), abs(b).max()))
    return np.full(len(a), differences.mean()) if is_fixed else differences


def growth_of_spread(a: Floats, b: Floats) -> float:
    """The correlation of size with how far a difference is from the differences' trend.

    It is Spearman's, or Pearson's with the squares (Koenker 1981), whichever is nearer 0. One wild
    pair misleads Pearson's. Ties mislead Spearman's, and Pearson's without the squares, since the
    least trend puts equal differences in order of size.
    """
    size, differences = a + b - (a + b).mean(), b - a - (b - a).mean()
    distance = abs(differences - size * (size @ differences / (size @ size or 1)))
    if distance.max() <= _ROUNDING * abs(a).max():
        return 0
    of_ranks = correlation(Order.of(size).ranks()[0], Order.of(distance).ranks()[0])
    of_squares = correlation(size, (distance / distance.max()) ** 2)
    return float(np.nan_to_num(min(of_ranks, of_squares, key=abs)))


def is_clear(r: float, n: int, alpha: float = 0.05) -> bool:
    """Whether a correlation is above 0, by a one-sided test."""
    t = r * math.sqrt((n - 2) / max(1 - r**2, _ROUNDING))
    return r > 0 and float(t_two_sided(t, n - 2)) / 2 < alpha


def drift(sizes: Floats, differences: Floats) -> int:
    """1 if the differences rise with size, and -1 if they fall, enough to widen the limits."""
    if not np.ptp(differences) > _ROUNDING * abs(differences).max():
        return 0
    r = correlation(sizes, differences)
    return int(np.sign(r)) if r**2 >= _LARGE_DRIFT and is_clear(abs(r), len(sizes), 0.005) else 0


def stray(differences: Floats, level: float) -> int | None:
    """The place of a difference that is far from the rest, and widens the limits by a fifth."""
    n, at = len(differences), int(abs(differences - differences.mean()).argmax())
    others = np.delete(differences, at)
    if not (without := Limits.of(others, level).width):
        return at if n >= _FEWEST_ALIKE and Limits.of(differences, level).width else None
    t = (differences[at] - others.mean()) / (others.std(ddof=1) * math.sqrt(n / (n - 1)))
    is_far = n * t_two_sided(t, n - 2) < 0.01
    return at if is_far and Limits.of(differences, level).width > 1.2 * without else None
