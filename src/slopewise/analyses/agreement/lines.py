"""Lines that allow for error in both methods. A slope is tested against 1, an intercept 0."""

import math
from typing import NamedTuple

import numpy as np

from slopewise.analyses.agreement.slopes import Slopes
from slopewise.effects.estimates import Estimate, Estimates
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import normal_quantile, t_two_sided

_ROUNDING = 1e-13


class MethodLine(NamedTuple):
    intercept: Estimate
    slope: Estimate


def with_limits(value: float, low: float, high: float) -> Estimate:
    """An estimate that has an interval, and no standard error."""
    return Estimate(value, math.nan, math.nan, math.nan, low, high, math.nan)


def deming(x: Floats, y: Floats, error_ratio: float, level: float) -> MethodLine:
    """With jackknife errors. Each left-out line comes from the whole sample's sums."""
    n, whole = len(x), _moments(x, y)
    u, v = x - whole[0], y - whole[1]
    own = np.array([u / n, v / n, u * u, v * v, u * v]) * n / (n - 1)
    left_out = whole[:, None] - own
    # A point that holds nearly all the spread leaves only rounding when it is subtracted.
    for row in np.flatnonzero((own[2:4] > 0.99 * whole[2:4, None]).any(axis=0)):
        left_out[:, row] = _moments(np.delete(x, row), np.delete(y, row))
    line = _deming_line(whole, error_ratio)
    errors = _deming_line(left_out, error_ratio).std(axis=1) * math.sqrt(n - 1)
    noise = _ROUNDING * np.array([np.median(abs(y)), abs(line[1])])
    line[abs(line) < noise] = errors[errors < noise] = 0
    intercept, slope = Estimates.of(line, errors, n - 2, level).rows()
    t = (slope.estimate - 1) / (slope.std_error or math.nan)
    return MethodLine(intercept, slope._replace(statistic=t, p_value=float(t_two_sided(t, n - 2))))


def _moments(x: Floats, y: Floats) -> Floats:
    u, v = x - x.mean(), y - y.mean()
    return np.array([x.mean(), y.mean(), u @ u, v @ v, u @ v])


def _deming_line(moments: Floats, error_ratio: float) -> Floats:
    """The line is at half the angle of (Sxx − Syy, 2Sxy), once y is in units of x's error."""
    mean_x, mean_y, xx, yy, xy = moments
    unit = math.sqrt(error_ratio)
    angle = np.arctan2(2 * xy / unit, xx - yy / error_ratio) / 2
    is_vertical = (abs(xy) <= _ROUNDING * np.sqrt(xx) * np.sqrt(yy)) & (xx <= yy / error_ratio)
    slope = np.where(is_vertical, np.nan, unit * np.tan(angle))
    return np.array([mean_y - slope * mean_x, slope])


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
    middle, (least, most) = intercept(slope), sorted(map(intercept, (low, high)))
    if spans_zero(x):
        below, above = _median_reaches(y - slope * x, level)
        least = middle - math.hypot(max(middle - least, 0), below)
        most = middle + math.hypot(max(most - middle, 0), above)
    return MethodLine(with_limits(middle, least, most), with_limits(slope, low, high))


def spans_zero(x: Floats) -> bool:
    """Passing and Bablok's limits for the intercept are only what tilting the line does to it.

    That is next to nothing when 0 is among the readings, so the median's own error must be added.
    """
    return bool(x.min() < 0 < x.max())


def _median_reaches(values: Floats, level: float) -> tuple[float, float]:
    """How far the sign test's interval runs below and above the median."""
    share = min(-float(normal_quantile((1 - level) / 2)) / math.sqrt(4 * len(values)), 0.5)
    low, middle, high = np.quantile(values, [0.5 - share, 0.5, 0.5 + share]).tolist()
    return middle - low, high - middle
