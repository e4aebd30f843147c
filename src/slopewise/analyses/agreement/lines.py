"""Lines that allow for error in both methods. A slope is tested against 1, an intercept 0."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slopewise.analyses.agreement.indices import correlation, with_limits
from slopewise.analyses.agreement.slopes import Slopes
from slopewise.effects.estimates import Estimate, Estimates
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import normal_quantile, t_two_sided
from slopewise.numerics.ranks import Order

_ROUNDING = 1e-13
# An interval that is too narrow by this factor misses 6% of the time, in place of 5%.
_TOO_NARROW = 1.05


class MethodLine(NamedTuple):
    """`biases` are the line's B − A at some readings of A.

    `published` is Passing and Bablok's own interval for the intercept, if it had to be widened.
    """

    intercept: Estimate
    slope: Estimate
    biases: Sequence[Estimate] = ()
    published: Estimate | None = None


def deming(
    x: Floats, y: Floats, error_ratio: float, level: float, at: Sequence[float] = ()
) -> MethodLine:
    """With jackknife errors. Each left-out line comes from the whole sample's sums."""
    n, whole = len(x), _moments(x, y)
    u, v = x - whole[0], y - whole[1]
    own = np.array([u / n, v / n, u * u, v * v, u * v]) * n / (n - 1)
    left_out = whole[:, None] - own
    # A point that holds nearly all the spread leaves only rounding when it is subtracted.
    for row in np.flatnonzero((own[2:4] > 0.99 * whole[2:4, None]).any(axis=0)):
        left_out[:, row] = _moments(np.delete(x, row), np.delete(y, row))
    line = _deming_line(whole, error_ratio, at)
    errors = _deming_line(left_out, error_ratio, at).std(axis=1) * math.sqrt(n - 1)
    noise = np.full(len(line), _ROUNDING * np.median(abs(y)))
    noise[1] = _ROUNDING * abs(line[1])
    line[abs(line) < noise] = errors[errors < noise] = 0
    intercept, slope, *biases = Estimates.of(line, errors, n - 2, level).rows()
    t = (slope.estimate - 1) / (slope.std_error or math.nan)
    slope = slope._replace(statistic=t, p_value=float(t_two_sided(t, n - 2)))
    return MethodLine(intercept, slope, biases)


def _moments(x: Floats, y: Floats) -> Floats:
    u, v = x - x.mean(), y - y.mean()
    return np.array([x.mean(), y.mean(), u @ u, v @ v, u @ v])


def _deming_line(moments: Floats, error_ratio: float, at: Sequence[float]) -> Floats:
    """The intercept, the slope, and the bias `at` each x.

    The line is at half the angle of (Sxx − Syy, 2Sxy), once y is in units of x's error.
    """
    mean_x, mean_y, xx, yy, xy = moments
    unit = math.sqrt(error_ratio)
    angle = np.arctan2(2 * xy / unit, xx - yy / error_ratio) / 2
    is_vertical = (abs(xy) <= _ROUNDING * np.sqrt(xx) * np.sqrt(yy)) & (xx <= yy / error_ratio)
    slope = np.where(is_vertical, np.nan, unit * np.tan(angle))
    biases = [mean_y - x + slope * (x - mean_x) for x in at]
    return np.array([mean_y - slope * mean_x, slope, *biases])


def passing_bablok(x: Floats, y: Floats, level: float) -> MethodLine:
    """The median slope, where those below −1 count as beyond the steepest and −1 not at all."""
    slopes, n = Slopes.as_typed(x, y), len(x)
    under, over = slopes.around(-1, 1)
    count = slopes.end.below + slopes.vertical - (over.below - under.below)

    def ranked(place: int) -> float:
        rank = over.below + place - 1
        return slopes.ranked(rank, over) if place > 0 and rank < slopes.end.below else math.nan

    def intercept(slope: float) -> float:
        found = float(np.median(y - slope * x))
        return 0.0 if abs(found) < _ROUNDING * np.median(abs(y)) else found

    slope = float(np.mean([ranked(place) for place in {(count + 1) // 2, count // 2 + 1}]))
    reach = -normal_quantile((1 - level) / 2) * math.sqrt(n * (n - 1) * (2 * n + 5) / 18)
    first = round(float(count - reach) / 2)
    low, high = ranked(first), ranked(count - first + 1)
    if first < 1 or math.isnan(high):
        low = high = math.nan
    middle, tilted = intercept(slope), [intercept(low), intercept(high)]
    line = MethodLine(with_limits(middle, *sorted(tilted)), with_limits(slope, low, high))
    if math.isnan(low):
        return line
    least, most = _intercept_limits(x + y, y - slope * x, middle, tilted, level)
    if most - least <= _TOO_NARROW * abs(tilted[1] - tilted[0]) + _ROUNDING * np.median(abs(y)):
        return line
    return line._replace(intercept=with_limits(middle, least, most), published=line.intercept)


def _intercept_limits(
    sizes: Floats, heights: Floats, middle: float, tilted: Sequence[float], level: float
) -> tuple[float, float]:
    """The intercept is the median of `heights`, and is `tilted` at the slope's two limits.

    Passing and Bablok take those for its limits. That leaves out the median's own error, which
    matters unless the readings are far from 0. Here it is the sign test's, and the two are added
    as Zou and Donner (2008) add correlated errors.
    """
    share = min(-float(normal_quantile((1 - level) / 2)) / math.sqrt(4 * len(heights)), 0.5)
    lower, upper = np.quantile(heights, [0.5 - share, 0.5 + share]).tolist()
    # A point's pull on the median is its sign, and on the slope the product of its two ranks.
    across, up = (
        Order.of(np.round(values / (np.ptp(sizes) or 1), 9)).ranks()[0] - (len(values) + 1) / 2
        for values in (sizes, heights)
    )
    r = np.nan_to_num(correlation(np.sign(up), across * up)) * np.sign(tilted[1] - tilted[0])

    def reach(of_tilt: float, of_median: float) -> float:
        one, other = max(of_tilt, 0), max(of_median, 0)
        return math.sqrt(max(one**2 + other**2 + 2 * r * one * other, 0))

    return (
        middle - reach(middle - min(tilted), middle - lower),
        middle + reach(max(tilted) - middle, upper - middle),
    )
