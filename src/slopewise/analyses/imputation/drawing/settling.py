"""How long a chain must run before its first copy, and between one copy and the next.

In a sweep, coefficients follow the imputed values and the values follow them. So a chain keeps
about as much of its past as those values hold of the information on the coefficients. That can
be far more than their share of the rows: a few in a long tail fix a slope.
"""

import math
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import numpy as np

from slopewise.analyses.imputation.drawing.columns import Column
from slopewise.analyses.imputation.drawing.completion import Completion
from slopewise.analyses.imputation.drawing.refusals import too_little_observed
from slopewise.analyses.imputation.drawing.regressions import independent, unscaled_covariance

_FEWEST_SWEEPS, _MOST_SWEEPS = 4, 200
# What one copy should keep of the last, and the most that it may after the longest spacing.
_MEMORY_WANTED, _MEMORY_ALLOWED = 0.03, 0.2
_LEAST_BURN_IN, _SPACINGS_TO_SETTLE = 40, 5
# One far-flung draw can hold most of the information for a sweep, so shares are medians.
_LOOKS = 3


class Pace(NamedTuple):
    burn_in: int
    spacing: int


def settle(state: Completion, sweep: Callable[[int], None], where: str) -> Pace:
    """Run the burn-in. The shares grow as a missing tail fills out, and lengthen it as they do."""
    gappy = [one for one in state.columns.values() if len(one.gaps) and one is not state.response]
    if not gappy:  # then one draw owes nothing to the last
        sweep(1)
        return Pace(1, 1)
    done, spacing = 0, _FEWEST_SWEEPS
    while (left := max(_LEAST_BURN_IN, _SPACINGS_TO_SETTLE * spacing) - done) > 0:
        looks = []
        for times in np.diff(np.linspace(0, max(left, _LOOKS), _LOOKS + 1).round()):
            sweep(int(times))
            done += int(times)
            looks.append(_imputed_shares(state, gappy))
        shares = {column: median(look[column] for look in looks) for column in gappy}
        slowest = max(shares, key=shares.__getitem__)
        if shares[slowest] ** _MOST_SWEEPS > _MEMORY_ALLOWED:
            raise too_little_observed(slowest, where)
        wanted = math.ceil(math.log(_MEMORY_WANTED) / math.log(shares[slowest]))
        spacing = max(spacing, min(wanted, _MOST_SWEEPS))
    return Pace(done, spacing)


def _imputed_shares(state: Completion, gappy: list[Column]) -> dict[Column, float]:
    """Of the rows or, for a number, of the information on its terms if that is more."""
    shares = {column: len(column.gaps) / len(column.values) for column in gappy}
    whole = state.summary(np.flatnonzero(state.has_outcome)).products[:-1, :-1]
    kept = np.flatnonzero(independent(whole))
    with_all = unscaled_covariance(whole[np.ix_(kept, kept)])
    for column in (one for one in gappy if one.form != "nominal"):
        rows = state.observed_rows(column)
        without = unscaled_covariance(state.summary(rows).products[np.ix_(kept, kept)])
        own = np.flatnonzero(np.isin(kept, _columns_reading(state, column.name)))
        ratios = np.linalg.solve(with_all[np.ix_(own, own)], without[np.ix_(own, own)])
        inflation = np.linalg.eigvals(ratios).real.max(initial=1)
        shares[column] = max(shares[column], 1 - 1 / inflation)
    return shares


def _columns_reading(state: Completion, name: str) -> list[int]:
    terms, readers = state.target.terms, state.target.readers(name)
    return [
        place
        for term, span in zip(terms.terms, state.layout.spans, strict=True)
        if any(terms.variables[index] in readers for index in term)
        for place in span
    ]
