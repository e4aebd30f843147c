"""The outcome's gaps. Nothing else depends on them, so they are drawn once for each copy."""

import numpy as np
from scipy.special import ndtr

from slopewise.analyses.imputation.drawing.columns import Classes
from slopewise.analyses.imputation.drawing.completion import Completion
from slopewise.analyses.imputation.drawing.regressions import draw_rows
from slopewise.numerics.arrays import Floats
from slopewise.numerics.twofold import rounded

# Normal errors will do if they put no more than this share of the draws out of bounds.
_MOST_CLIPPED = 0.01


class ResponseStep:
    """From the model itself, unless its normal errors would give impossible values.

    Then a model of `classes`, on the same terms, chooses among the observed values.
    """

    def __init__(self, state: Completion) -> None:
        self.state, self.column = state, state.response
        self.classes = None if self._is_normal() else self._classes()

    def drawn(self) -> Floats:
        state, column, classes = self.state, self.column, self.classes
        if classes is None:
            return column.from_scale(state.rng.normal(*self._normals())).clip(*column.bounds)
        z = self._terms()
        classes.logit.draw(z[:, state.has_outcome], classes.of_donors, state.rng)
        chosen = draw_rows(classes.logit.log_odds(z[:, column.gaps]), state.rng)
        return classes.values_in(chosen, state.rng)

    def _normals(self) -> tuple[Floats, Floats]:
        """Each gap's mean and SD, on the response's scale."""
        state, column, rows = self.state, self.column, self.column.gaps
        scope = state.scope(rows)
        slope, start = state.outcome_slope(scope), column.on_scale(state.values[column.name][rows])
        return start - state.residuals(scope) / slope, state.sigmas(rows) / abs(slope)

    def _is_normal(self) -> bool:
        if self.column.has_few_values or not self.state.is_outcome_straight:
            return False
        means, spreads = self._normals()
        low, high = self.column.on_scale(np.array(self.column.bounds))
        clipped = ndtr((low - means) / spreads) + ndtr((means - high) / spreads)
        return bool(clipped.mean() < _MOST_CLIPPED)

    def _classes(self) -> Classes:
        state, target = self.state, self.state.target
        marks = self.column.observed
        if target.inputs_of(target.terms.outcome) == [self.column.name]:
            marks = state.scope(np.flatnonzero(state.has_outcome)).numbers(target.terms.outcome)
        return Classes(self.column, marks, state.layout.width - 2)

    def _terms(self) -> Floats:
        """The model's columns, centred, and scaled so that one prior suits them all."""
        matrices = self.state.layout.matrices(self.state.scope(self.state.everyone), None)
        z: Floats = np.hstack([rounded(matrix.full())[1:-1] for _, matrix in matrices])
        scales = np.maximum(z.std(axis=1), np.ptp(z, axis=1) / 4)
        z -= z.mean(axis=1)[:, None]
        z /= np.where(np.ptp(z, axis=1), scales, np.inf)[:, None]
        return z
