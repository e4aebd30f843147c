"""Profile intervals for a curve's parameters.

Hold one parameter at a value and refit the rest. The value is in the interval if the sum of squares
rises by less than (tσ)² (Bates and Watts 1988, section 6.1). R's confint() interpolates the same
limits from a few points; here they are solved for.
"""

import math
from typing import NamedTuple

import numpy as np

from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.curve.search import Search
from slopewise.analyses.curve.surface import Point
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_critical

_MOST_REFITS = 45
_FAR = 1e3  # standard errors


class BetterFitError(Exception):
    """A profile reached a lower sum of squares, so the fit was only a local minimum."""

    def __init__(self, values: Floats) -> None:
        self.values = values


class _Stop(NamedTuple):
    """A refit at `distance` standard errors. `rise` is the profile t, which grows at `rate`."""

    distance: float
    point: Point
    rise: float
    rate: float


def profile_limits(fit: FittedCurve) -> Floats:
    """A row of lower limits and a row of upper ones. NaN where the data set no limit."""
    indexes = range(len(fit.point.values))
    with np.errstate(all="ignore"):
        return np.array([[_limit(fit, index, side) for index in indexes] for side in (-1, 1)])


def _limit(fit: FittedCurve, index: int, side: int) -> float:
    """Newton's method on the profile t, walking out from the estimate and bisecting if need be."""
    estimate, bound = fit.point.values[index], fit.bounds[side > 0][index]
    unit = side * fit.sigma * math.hypot(*fit.root[index])
    critical = float(t_critical(fit.request.level, fit.df_residual))
    room, zero, outside = (bound - estimate) / unit, -estimate / unit, math.inf
    inside, distance = _Stop(0, fit.point, 0, 1), critical
    for _ in range(_MOST_REFITS):
        if inside.distance >= room:
            return float(bound)
        distance = min(distance, room)
        stop = _refit(fit, index, unit, distance, inside.point)
        if stop.rise < critical and _leaps(inside, stop, zero):
            distance = inside.distance + (distance - inside.distance) / 3
            continue
        newton = distance + (critical - stop.rise) / stop.rate if stop.rate > 0 else math.inf
        if abs(stop.rise - critical) < 1e-3 * critical and abs(newton / distance - 1) < 1e-3:
            return float(estimate + unit * min(newton, room))
        if stop.rise < critical:
            inside = stop
        else:
            outside = distance
        if inside.distance > _FAR and inside.rate * inside.distance < 1e-2:
            break  # the profile has levelled off
        if outside - inside.distance < 1e-3 * min(inside.distance, abs(zero - inside.distance)):
            # The refit that seemed to be outside may have begun too far away. Try past it.
            outside = math.inf
        furthest = min(outside, 5 * max(inside.distance, critical))
        if inside.distance < newton < furthest:
            distance = newton
        elif inside.distance < zero < outside < math.inf:
            # A parameter that cannot change sign may still fall by many powers of ten.
            distance = zero - (zero - inside.distance) / 10
        else:
            distance = (inside.distance + furthest) / 2
    return math.nan


def _leaps(inside: _Stop, stop: _Stop, zero: float) -> bool:
    """Whether a long step may have jumped a ridge, as from a positive Km to a negative one."""
    step = stop.distance - inside.distance
    if inside.rate <= 0:
        return False
    if inside.distance < zero < stop.distance and step > 1e-3 * zero:
        return not 0.5 < stop.rate / inside.rate < 2
    if step < 0.02 * max(inside.distance, 1):
        return False
    return stop.rate <= 0 or stop.rise < inside.rise


def _refit(fit: FittedCurve, index: int, unit: float, distance: float, near: Point) -> _Stop:
    surface, sigma = fit.surface, fit.sigma
    value = fit.point.values[index] + unit * distance
    bounds = fit.bounds.holding(index, value)
    search = Search(surface, bounds, precision=1e-3, effort=60)
    # The others first follow as they would if the curve were linear in its parameters.
    others = np.arange(len(near.values)) != index
    along = np.linalg.lstsq(near.slopes * (others / near.lengths), near.slopes[:, index])[0]
    follow = along / near.lengths * (near.values[index] - value)
    start = surface.at(bounds.clipped(near.values + follow))
    if start.size > math.hypot(fit.point.size, 2 * sigma * distance):
        start = min(start, surface.at(bounds.clipped(near.values)), key=lambda point: point.size)
    if start.size == math.inf:
        return _Stop(distance, start, math.inf, math.nan)
    point = search.least(start, near=True).point
    excess = (point.size - fit.point.size) * (point.size + fit.point.size) / sigma**2
    if excess < -1e-3:
        raise BetterFitError(point.values)
    rise = math.sqrt(max(excess, 1e-12))
    residuals = point.residuals - point.slopes @ search.step(point)[0]
    slope = float(point.slopes[:, index] @ residuals)
    return _Stop(distance, point, rise, -unit * slope / sigma**2 / rise)
