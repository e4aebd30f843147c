"""The extra-sum-of-squares test that several curves share a parameter.

Held at any one value, the parameter leaves each level a search of its own. So the joint fit is a
search along one line, for the least total of the levels' own least sums of squares.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.curve.search import Search
from slopewise.analyses.curve.surface import Point
from slopewise.analyses.each.apart import SAME, Apart, Sameness
from slopewise.mentions import Mention
from slopewise.numerics.distributions import f_upper

MOST_COMPARED = 200
_MOST_STEPS = 40
_MOST_HALVINGS = 8
_EFFORT = 300


class _Held(NamedTuple):
    """Every level's best point with the parameter at `value`, and their total squares."""

    value: float
    points: list[Point]
    squares: float


def compare_curves(apart: Apart) -> Sameness:
    if len(apart.places) > MOST_COMPARED:
        return Sameness.absent(
            f"Only up to {MOST_COMPARED} curves are tested for a shared parameter. Choose some "
            f"with {Mention('where')}."
        )
    fits = [one.answers.fit for one in apart.levels.fitted(apart.places).values()]
    if len({fit.model.function.expression for fit in fits}) > 1:
        return Sameness.absent("The curves count time from different days, so none is compared.")
    rss, df_residual = sum(fit.rss for fit in fits), sum(fit.df_residual for fit in fits)
    if not rss:
        return Sameness.absent("The fits are exact, so there is no error to test against.")
    df, rows = len(fits) - 1, []
    for index, name in enumerate(fits[0].model.parameters):
        extra = max(shared_squares(fits, index) - rss, 0)
        statistic = extra / df / (rss / df_residual) if math.isfinite(extra) else math.nan
        rows.append((name, statistic, df, df_residual, f_upper(statistic, df, df_residual)))
    tests = pl.DataFrame(rows, SAME, orient="row").fill_nan(None)
    return Sameness(tests, "the extra-sum-of-squares F test, which takes the residual SDs as equal")


def shared_squares(fits: Sequence[FittedCurve], index: int) -> float:
    """The least residual sum of squares with this parameter the same in every fit."""
    own = [fit.point for fit in fits]
    values = np.array([point.values[index] for point in own])
    precisions = 1 / np.array([fit.root[index] @ fit.root[index] for fit in fits])
    trials = {np.average(values, weights=precisions), *np.quantile(values, [0.25, 0.5, 0.75])}
    best = min((_holding(fits, own, index, value) for value in trials), key=_squares)
    for _ in range(_MOST_STEPS if math.isfinite(best.squares) else 0):
        step, gain = _step(fits, best.points, index)
        if not gain > 1e-12 * best.squares:
            break
        halved = (best.value + step / 2**k for k in range(_MOST_HALVINGS))
        tried = (_holding(fits, best.points, index, value) for value in halved)
        if (better := next((one for one in tried if one.squares < best.squares), None)) is None:
            break
        best = better
    return best.squares


def _squares(held: _Held) -> float:
    return held.squares


def _holding(fits: Sequence[FittedCurve], near: list[Point], index: int, value: float) -> _Held:
    bounds, points = fits[0].bounds, []
    value = min(max(value, bounds.lower[index]), bounds.upper[index])
    for fit, start in zip(fits, near, strict=True):
        values = start.values.copy()
        values[index] = value
        point = fit.surface.at(values)
        if math.isfinite(point.size):
            search = Search(fit.surface, bounds.holding(index, value), 1e-6, _EFFORT)
            point = search.least(point, near=True).point
        points.append(point)
    return _Held(value, points, sum(point.size**2 for point in points))


def _step(fits: Sequence[FittedCurve], points: list[Point], index: int) -> tuple[float, float]:
    """Gauss–Newton's, along what each level's other parameters cannot mimic, and what it saves."""
    pull = curvature = 0.0
    for fit, point in zip(fits, points, strict=True):
        free = fit.bounds.free(point)
        free[index] = False
        others, own = (point.slopes / point.lengths)[:, free], point.slopes[:, index]
        left = own - others @ np.linalg.lstsq(others, own)[0]
        pull += float(left @ point.residuals)
        curvature += float(left @ left)
    return (pull / curvature, pull**2 / curvature) if curvature > 0 else (0.0, 0.0)
