"""Rows with their gaps filled for now, and the outcome's model as it was last drawn."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from slopewise.analyses.imputation.drawing.columns import Column
from slopewise.analyses.imputation.drawing.regressions import Line, best_line, draw_line
from slopewise.analyses.imputation.drawing.target import Target, has_value
from slopewise.caching import cached_property
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.summary import Summary
from slopewise.numerics.twofold import rounded

_STARTS = 50
_ROWS_TRIED = 1_000


class Completion:
    """The steps of a chain change `values` in place. A missing response holds a mere stand-in."""

    def __init__(
        self, target: Target, columns: Sequence[Column], weights: Floats, rng: Generator
    ) -> None:
        self.target, self.roots, self.rng = target, np.sqrt(weights), rng
        self.columns = {column.name: column for column in columns}
        self.values = {column.name: column.values.copy() for column in columns}
        self.response = self.columns[target.response]
        self.has_outcome = ~np.isnan(self.response.values)
        self.everyone = np.arange(len(weights))
        self._start()
        self.layout = target.layout(self.scope(self.everyone))
        self.line = Line(np.zeros(self.layout.width), 1.0)

    def scope(self, rows: Indexes, tried: Mapping[str, Floats] | None = None) -> Scope:
        """These rows, once for each row of the values that are `tried` in some column."""
        own = {name: values.ravel() for name, values in (tried or {}).items()}
        for values in own.values():
            rows = np.tile(rows, len(values) // len(rows))
        every = {
            name: column.as_value(own[name] if name in own else self.values[name][rows])
            for name, column in self.columns.items()
        }
        return self.target.scope(every, len(rows))

    def summary(self, rows: Indexes, weights: Floats | float = 1.0) -> Summary:
        scope, roots = self.scope(rows), self.roots[rows] * np.sqrt(weights)
        matrices = self.layout.matrices(scope, scope.numbers(self.target.terms.outcome))
        return Summary.of(((matrix, roots[part]) for part, matrix in matrices), self.layout.movable)

    def draw_line(self) -> None:
        """A row with no outcome says nothing of the outcome's model."""
        rows = np.flatnonzero(self.has_outcome)
        summary = self.summary(rows)
        self.line = draw_line(summary.products, len(rows), self.rng)
        self.line.residual[0] -= summary.origin @ self.line.residual

    def fit_line(self, rows: Indexes, weights: Floats | float = 1.0) -> None:
        summary = self.summary(rows, weights)
        self.line = best_line(summary.products, len(rows))
        self.line.residual[0] -= summary.origin @ self.line.residual

    def fit_observed(self, column: Column) -> bool:
        """Take the line of the rows that have this column, if they are enough to trust it."""
        rows = self.observed_rows(column)
        if is_enough := len(rows) >= 2 * self.layout.width:
            self.fit_line(rows)
        return is_enough

    def observed_rows(self, column: Column) -> Indexes:
        """Those that have both this column and the outcome."""
        return np.flatnonzero(self.has_outcome & ~np.isnan(column.values))

    def means(self, rows: Indexes) -> Floats:
        scope = self.scope(rows)
        return scope.numbers(self.target.terms.outcome) - self.residuals(scope)

    def residuals(self, scope: Scope) -> Floats:
        matrices = self.layout.matrices(scope, scope.numbers(self.target.terms.outcome))
        residual = self.line.residual[:, None]
        return np.concatenate([rounded(matrix.times(residual))[0] for _, matrix in matrices])

    def sigmas(self, rows: Indexes) -> Floats:
        return self.line.sigma / self.roots[rows]

    def outcome_slope(self, scope: Scope) -> Floats:
        """How far the outcome moves for each unit of the response's scale."""
        response, outcome = self.response, self.target.terms.outcome
        step, start = response.moments[1], scope.numbers(Name(response.name))
        values = {name: scope.column(name) for name in self.columns}
        values[response.name] = start * np.exp(step) if response.logged else start + step
        moved = self.target.scope(values, scope.height)
        return (moved.numbers(outcome) - scope.numbers(outcome)) / step

    @cached_property
    def is_outcome_straight(self) -> bool:
        """In the response, as log(y) is in a logged y, and post - pre in post."""
        response, rows = self.response, self.everyone[:_ROWS_TRIED]
        if response.form == "nominal" or not self.target.has_numeric_outcome:
            return False
        stops = np.quantile(response.observed, [0, 0.3, 0.6, 1])
        scope = self.scope(rows, {response.name: stops.repeat(len(rows))})
        slopes = self.outcome_slope(scope).reshape(len(stops), -1)
        return bool(slopes.all() and np.allclose(slopes, slopes[0], rtol=1e-6, atol=0))

    def _start(self) -> None:
        """Observed values at random, and others wherever those leave a term undefined."""
        waiting = np.ones(len(self.everyone), bool)
        for _ in range(_STARTS):
            for name, column in self.columns.items():
                rows = column.gaps[waiting[column.gaps]]
                self.values[name][rows] = self.rng.choice(column.observed, len(rows))
            scope = self.scope(self.everyone)
            waiting = ~np.all([has_value(scope, node) for node in self.target.nodes], axis=0)
            if not waiting.any():
                return
