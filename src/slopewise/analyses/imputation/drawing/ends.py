"""Whether a number ends where its observed values do, as a score does, or only seems to.

A count whose high values are all missing looks like a short scale. The outcome tells them apart:
the rows whose outcomes call for values beyond the end are then the very ones with gaps.
"""

from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from slopewise.analyses.imputation.drawing.columns import Column
from slopewise.analyses.imputation.drawing.completion import Completion

# An end that so small a share of the values reach may be a tail that is thinning out.
_THIN = 0.05
# How far an outcome lies beyond what the end predicts, in SDs of the error.
_NEAR, _FAR = 1, 4
_MOST_WITNESSES = 20
_BY_CHANCE = 0.001


def with_true_ends(column: Column, state: Completion) -> Column:
    """The same column, less any bound that the outcome shows to be false. 0 always holds."""
    if column.form == "nominal" or not state.fit_observed(column):
        return column
    low, high = column.bounds
    is_positive = column.observed.min() >= 0
    sides = [side for side in ((1,) if is_positive else (-1, 1)) if _goes_on(column, state, side)]
    bounds = (-np.inf if -1 in sides else low, np.inf if 1 in sides else high)
    return replace(column, bounds=bounds, goes_on=tuple(sides)) if sides else column


def _goes_on(column: Column, state: Completion, side: int) -> bool:
    rows, end = np.flatnonzero(state.has_outcome), side * (side * column.observed).max()
    is_gap, sigmas = np.isnan(column.values[rows]), state.sigmas(rows)
    at_end, further = (
        state.residuals(state.scope(rows, {column.name: np.full(len(rows), value)})) / sigmas
        for value in (end, end + side * column.observed.std())
    )
    beyond = np.nan_to_num(at_end * np.sign(at_end - further))
    furthest = beyond[is_gap].max(initial=0)
    worst_error = (abs(state.residuals(state.scope(rows))) / sigmas)[~is_gap].max()
    bound = column.bounds[side > 0]
    # No pile marks this end, and a geometric tail stays there unless some row needs more.
    if np.isinf(bound) and column.whole and not column.logged:
        return bool(furthest > max(worst_error - _NEAR, _NEAR))
    is_thin = (column.observed == end).mean() < _THIN and not (side > 0 and bound in (1, 100))
    if furthest < _FAR:
        return False
    if is_thin and furthest > 2 * worst_error:  # and so is no outlier of the outcome's own
        return True
    witnesses = np.argsort(-beyond)[:_MOST_WITNESSES]
    witnesses = witnesses[beyond[witnesses] > (_NEAR if is_thin else _FAR)]
    return bool(bdtrc(is_gap[witnesses].sum() - 1, len(witnesses), is_gap.mean()) < _BY_CHANCE)
