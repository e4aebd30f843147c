"""The outcome's gaps. Nothing else depends on them, so they are drawn once for each copy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from slopewise.analyses.imputation.drawing.classes import Classes
from slopewise.analyses.imputation.drawing.columns import Form
from slopewise.analyses.imputation.drawing.completion import Completion
from slopewise.analyses.imputation.drawing.regressions import draw_rows
from slopewise.numerics.arrays import Floats
from slopewise.numerics.twofold import rounded

# Normal errors will do if they put no more than this share of the draws out of bounds.
_MOST_CLIPPED = 0.01
_GRID = 2_000


def response_step(state: Completion) -> "ByLine | ByClass":
    can_invert = not state.response.has_few_values and _inverse(state)
    return ByLine(state) if can_invert else ByClass(state)


class _Inverse(NamedTuple):
    """From outcomes, such as log(y), to the response in each gap, and those that have one."""

    response: Callable[[Floats], Floats]
    ends: Floats


def _inverse(state: Completion) -> _Inverse | None:
    column, outcome = state.response, state.target.terms.outcome
    if state.is_outcome_straight:
        scope = state.scope(column.gaps)
        start = column.on_scale(state.values[column.name][column.gaps])
        slope, now = state.outcome_slope(scope), scope.numbers(outcome)
        ends = now + slope * (column.on_scale(np.array(column.bounds))[:, None] - start)
        return _Inverse(lambda to: column.from_scale(start + (to - now) / slope), ends)
    if column.form == "nominal" or state.target.inputs_of(outcome) != [column.name]:
        return None
    # Any other steady function of one column, such as sqrt(y), is read back from a table.
    seen = column.observed
    wide = np.linspace(seen.min() - np.ptp(seen), seen.max() + 4 * np.ptp(seen), _GRID)
    grid = np.union1d(seen, wide.clip(*column.bounds))
    table = state.scope(state.everyone[:1], {column.name: grid}).numbers(outcome)
    grid, table = grid[np.isfinite(table)], table[np.isfinite(table)]
    way = int(np.sign(table[-1] - table[0]))
    if not way or (way * np.diff(table) <= 0).any():
        return None

    def response(to: Floats) -> Floats:
        values = np.interp(to, table[::way], grid[::way])
        return values.round() if column.whole else values

    return _Inverse(response, table[[0, -1], None])


class ByLine:
    """The model's mean, plus a normal error unless that would often give an impossible value.

    Then the error is the residual of a row with a similar mean, under the Bayesian bootstrap.
    """

    def __init__(self, state: Completion) -> None:
        self.state, self.rows, inverse = state, state.response.gaps, _inverse(state)
        assert inverse
        low, high = np.sort(inverse.ends, axis=0)
        means, sigmas = state.means(self.rows), state.sigmas(self.rows)
        clipped = (ndtr((low - means) / sigmas) + ndtr((means - high) / sigmas)).mean()
        self.form: Form = "normal" if clipped < _MOST_CLIPPED else "matched"

    def drawn(self) -> Floats:
        state, inverse = self.state, _inverse(self.state)
        assert inverse
        if self.form == "normal":
            outcomes = state.rng.normal(state.means(self.rows), state.sigmas(self.rows))
        else:
            outcomes = self._matched()
        return inverse.response(outcomes).clip(*state.response.bounds)

    def _matched(self) -> Floats:
        state, known = self.state, np.flatnonzero(self.state.has_outcome)
        weights = state.rng.standard_exponential(len(known))
        state.fit_line(known, weights)
        theirs, means = state.means(known), state.means(self.rows)
        order = np.argsort(theirs, kind="stable")
        width = min(2 * round(len(known) ** 0.5), len(known))
        # Rows that share a mean, as a group's do, are all equally near.
        below, above = theirs[order].searchsorted(means), theirs[order].searchsorted(means, "right")
        places = state.rng.integers(below, above + 1)
        firsts = (places - width // 2).clip(0, len(known) - width)
        totals = np.append(0, weights[order].cumsum())
        chosen = np.searchsorted(totals, state.rng.uniform(totals[firsts], totals[firsts + width]))
        donors = known[order[(chosen - 1).clip(0)]]
        errors = state.residuals(state.scope(donors)) * state.roots[donors]
        outcomes: Floats = means + errors / state.roots[self.rows]
        return outcomes


class ByClass:
    """For an outcome of few values: an observed one, by a logistic model of the same terms."""

    def __init__(self, state: Completion) -> None:
        self.state, column, target = state, state.response, state.target
        marks = column.observed
        if target.inputs_of(target.terms.outcome) == [column.name]:
            marks = state.scope(np.flatnonzero(state.has_outcome)).numbers(target.terms.outcome)
        self.classes = Classes(column, marks, state.layout.width - 2)
        self.form: Form = "nominal" if self.classes.is_nominal else "ordered"

    def drawn(self) -> Floats:
        state, classes, z = self.state, self.classes, self._terms()
        classes.logit.draw(z[:, state.has_outcome], classes.of_donors, state.rng)
        chosen = draw_rows(classes.logit.log_odds(z[:, state.response.gaps]), state.rng)
        return classes.values_in(chosen, state.rng)

    def _terms(self) -> Floats:
        """The model's columns, centred, and scaled so that one prior suits them all."""
        matrices = self.state.layout.matrices(self.state.scope(self.state.everyone), None)
        z: Floats = np.hstack([rounded(matrix.full())[1:-1] for _, matrix in matrices])
        scales = np.maximum(z.std(axis=1), np.ptp(z, axis=1) / 4)
        z -= z.mean(axis=1)[:, None]
        z /= np.where(np.ptp(z, axis=1), scales, np.inf)[:, None]
        return z
