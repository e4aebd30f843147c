"""A predictor's gaps, drawn from f(x | the other predictors) × f(outcome | all the predictors).

The second factor is the model to be fitted, with its products and curves as they are. That is
what makes chained equations compatible with it (Bartlett, Seaman, White and Carpenter 2015).
"""

from collections.abc import Sequence

import numpy as np

from slopewise.analyses.imputation.drawing.classes import Classes, Tail
from slopewise.analyses.imputation.drawing.columns import Column
from slopewise.analyses.imputation.drawing.completion import Completion
from slopewise.analyses.imputation.drawing.ends import with_true_ends
from slopewise.analyses.imputation.drawing.regressions import ROWS_AT_A_TIME, draw_line, draw_rows
from slopewise.analyses.imputation.drawing.target import has_value
from slopewise.formula.syntax import Name
from slopewise.numerics.arrays import Floats, Indexes

_TRIES, _TRIES_IN_A_TAIL = 6, 30
# Distances into a tail, in its mean lengths.
_FAR_STARTS = np.geomspace(1, 10_000, 40)


def predictor_steps(state: Completion) -> list["NormalStep | ClassStep"]:
    columns = [column for column in state.columns.values() if column is not state.response]
    if not (gappy := [column for column in columns if len(column.gaps)]):
        return []
    covariates = Covariates(columns, state)
    return [
        (NormalStep if column.form == "normal" else ClassStep)(Gaps(state, column), covariates)
        for column in [with_true_ends(column, state) for column in gappy]
    ]


class Covariates:
    """The predictors as they predict one another: the rows of `z` after the constant, and zzᵀ."""

    def __init__(self, columns: Sequence[Column], state: Completion) -> None:
        self.values = state.values
        blocks = [column.as_predictors(self.values[column.name]) for column in columns]
        self.z = np.vstack([np.ones(len(state.everyone)), *blocks])
        self.products = self.z @ self.z.T
        stops = 1 + np.cumsum([column.width for column in columns])
        self.spans = {
            column.name: slice(stop - column.width, stop)
            for column, stop in zip(columns, stops, strict=True)
        }

    def others(self, column: Column) -> Indexes:
        return np.delete(np.arange(len(self.z)), self.spans[column.name])

    def update(self, column: Column) -> None:
        span = self.spans[column.name]
        self.z[span, column.gaps] = column.as_predictors(self.values[column.name][column.gaps])
        self.products[span] = self.z[span] @ self.z.T
        self.products[:, span] = self.products[span].T


class Gaps:
    """One predictor's gaps, in `batches` of rows, and the outcome's say in what fills them."""

    def __init__(self, state: Completion, column: Column) -> None:
        self.state, self.column, self.values = state, column, state.values[column.name]
        readers, outcome = state.target.readers(column.name), state.target.terms.outcome
        self.computed = [node for node in readers if not isinstance(node, Name)]
        self.rescales_outcome = outcome in readers and state.is_outcome_straight
        self.batches = np.array_split(column.gaps, -(-len(column.gaps) // ROWS_AT_A_TIME))

    def choose(self, rows: Indexes, tried: Floats, log_prior: Floats | float = 0) -> Indexes:
        """Keep one of the values `tried` in each row, by its prior and the outcome's likelihood.

        The row's present value must be among them. The step is then exact, however few they are.
        """
        state, scope = self.state, self.state.scope(rows, {self.column.name: tried})
        fit = -0.5 * (state.residuals(scope).reshape(tried.shape) / state.sigmas(rows)) ** 2
        if self.rescales_outcome:  # as a baseline does, in a percentage change
            fit += np.log(abs(state.outcome_slope(scope))).reshape(tried.shape)
        possible = np.isfinite(fit) & self.column.allows(tried)
        for node in self.computed:
            possible &= has_value(scope, node).reshape(tried.shape)
        fit = np.where(possible, fit * state.has_outcome[rows] + log_prior, -np.inf)
        chosen = draw_rows(fit, state.rng)
        self.values[rows] = tried[chosen, np.arange(len(rows))]
        return chosen

    def near(self, rows: Indexes, reach: Floats, count: int) -> Floats:
        """The present values, and others about a hub, so that each might have proposed the rest."""
        column, rng = self.column, self.state.rng
        hub = rng.normal(column.on_scale(self.values[rows]), reach)
        others = hub + reach * rng.standard_normal((count, len(rows)))
        return np.vstack([self.values[rows], column.from_scale(others)])


class NormalStep:
    """For a number that is normal on its scale, given the other predictors."""

    def __init__(self, gaps: Gaps, covariates: Covariates) -> None:
        self.gaps, self.covariates, column = gaps, covariates, gaps.column
        self.is_straight = gaps.state.target.is_straight_in(column.name, column.logged)
        self.others = covariates.others(column)
        order = np.append(self.others, covariates.spans[column.name].start)
        self.square = np.ix_(order, order)

    def draw(self) -> None:
        gaps, covariates = self.gaps, self.covariates
        centre, spread = gaps.column.moments
        line = draw_line(covariates.products[self.square], len(gaps.values), gaps.state.rng)
        draw = self._directly if self.is_straight else self._by_trial
        for rows in gaps.batches:
            means = centre - spread * (line.residual[:-1] @ covariates.z[:, rows][self.others])
            draw(rows, means, spread * line.sigma)
        covariates.update(gaps.column)

    def _directly(self, rows: Indexes, means: Floats, sd: float) -> None:
        """The product of two normal densities is normal. A draw out of bounds is rejected."""
        state, column, values = self.gaps.state, self.gaps.column, self.gaps.values
        ends = np.array([means, means + sd])
        scope = state.scope(rows, {column.name: np.exp(ends) if column.logged else ends})
        here, there = state.residuals(scope).reshape(2, -1) / state.sigmas(rows)
        slope = (there - here) * state.has_outcome[rows]
        precision = 1 + slope**2
        scores = (state.rng.standard_normal(len(rows)) * precision**0.5 - here * slope) / precision
        drawn = column.from_scale(means + sd * scores)
        values[rows] = np.where(column.allows(drawn), drawn, values[rows])

    def _by_trial(self, rows: Indexes, means: Floats, sd: float) -> None:
        """Among values from the whole prior, and then among near ones, for a sharp likelihood."""
        gaps, column, rng = self.gaps, self.gaps.column, self.gaps.state.rng
        anywhere = column.from_scale(means + sd * rng.standard_normal((_TRIES, len(rows))))
        gaps.choose(rows, np.vstack([gaps.values[rows], anywhere]))
        near = gaps.near(rows, sd * 10 ** rng.uniform(-1.5, 0, len(rows)), _TRIES)
        gaps.choose(rows, near, -0.5 * ((column.on_scale(near) - means) / sd) ** 2)


class ClassStep:
    """For a factor, or a number that no normal distribution resembles."""

    def __init__(self, gaps: Gaps, covariates: Covariates) -> None:
        self.gaps, self.covariates, column = gaps, covariates, gaps.column
        self.others = covariates.others(column)[1:]  # the classes have their own intercepts
        self.classes = Classes(column, column.on_scale(column.observed), len(self.others))
        self.tails = self.classes.open_tails()
        donors, first = np.unique(column.observed, return_index=True)
        self.of_rows = self.classes.of_donors[first][np.searchsorted(donors, gaps.values)]
        for tail in self.tails:
            self._start_in(tail)

    def draw(self) -> None:
        gaps, classes, rng = self.gaps, self.classes, self.gaps.state.rng
        z = self.covariates.z[self.others]
        classes.logit.draw(z, self.of_rows, rng)
        for tail in self.tails:
            tail.draw_length(gaps.column.on_scale(gaps.values[self.of_rows == tail.code]), rng)
        for rows in gaps.batches:
            every = np.repeat(np.arange(len(classes.sizes))[:, None], len(rows), axis=1)
            tried = classes.values_in(every, rng)
            for tail in self.tails:
                distances = tail.side * rng.exponential(tail.length, len(rows))
                tried[tail.code] = gaps.column.from_scale(tail.edge + distances)
            tried[self.of_rows[rows], np.arange(len(rows))] = gaps.values[rows]
            self.of_rows[rows] = gaps.choose(rows, tried, classes.logit.log_odds(z[:, rows]))
            if classes.is_grouped or self.tails:
                self._within_classes(rows)
        self.covariates.update(gaps.column)

    def _within_classes(self, rows: Indexes) -> None:
        """Or a row that the outcome holds in one class would keep its first value."""
        gaps, rng, classes = self.gaps, self.gaps.state.rng, self.of_rows[rows]
        tried = self.classes.values_in(np.tile(classes, (3, 1)), rng)
        tried[0] = gaps.values[rows]
        in_tails = np.isin(classes, [tail.code for tail in self.tails])
        gaps.choose(rows, np.where(in_tails, tried[0], tried))
        for tail in self.tails:
            if len(inside := rows[classes == tail.code]):
                near = gaps.near(inside, self._reach(tail, inside), _TRIES_IN_A_TAIL)
                gaps.choose(inside, near, tail.log_density(gaps.column.on_scale(near)))

    def _reach(self, tail: Tail, rows: Indexes) -> Floats:
        """A few times the room that the outcome leaves a value, judged without the value itself.

        These rows fix the slope, so the chain moves no faster than they do.
        """
        column, state = self.gaps.column, self.gaps.state
        ends = tail.edge + tail.side * np.array([0, max(tail.length, column.moments[1])])
        tried = (np.exp(ends) if column.logged else ends).repeat(len(rows))
        here, there = state.residuals(state.scope(rows, {column.name: tried})).reshape(2, -1)
        slope = np.nan_to_num((there - here) / np.ptp(ends) / state.sigmas(rows))
        room = 1 / np.hypot(slope * state.has_outcome[rows], 1 / tail.length)
        reach: Floats = room * 10 ** state.rng.uniform(0.1, 0.6, len(rows))
        return reach.clip(min=0.5) if tail.is_whole else reach

    def _start_in(self, tail: Tail) -> None:
        """Move rows far out at once, if the line of the rows that have this column puts them there.

        From an observed value, they would pass for outliers and take hundreds of sweeps to arrive.
        """
        gaps, column, state = self.gaps, self.gaps.column, self.gaps.state
        if not state.fit_observed(column):
            return
        far = tail.edge + tail.side * tail.length * _FAR_STARTS[:, None]
        log_prior = np.vstack([0, tail.log_density(far) - np.log(len(column.values))])
        for rows in gaps.batches:
            tried = np.vstack([gaps.values[rows], column.from_scale(far).repeat(len(rows), axis=1)])
            self.of_rows[rows[gaps.choose(rows, tried, log_prior) > 0]] = tail.code
