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
    if (furthest_gap := beyond[is_gap].max(initial=0)) < _FAR:
        return False
    is_share = side > 0 and column.bounds[1] in (1, 100)
    is_thin = (column.observed == end).mean() < _THIN and not is_share
    errors = abs(state.residuals(state.scope(rows)) / sigmas)[~is_gap]
    if is_thin and furthest_gap > 2 * errors.max():  # no outlier of the outcome's own, then
        return True
    witnesses = np.argsort(-beyond)[:_MOST_WITNESSES]
    witnesses = witnesses[beyond[witnesses] > (_NEAR if is_thin else _FAR)]
    return bool(bdtrc(is_gap[witnesses].sum() - 1, len(witnesses), is_gap.mean()) < _BY_CHANCE)
