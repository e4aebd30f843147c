"""Tests, intervals and predictions with every quantity that a hand calculation passes through."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.steps.worked_fit import WorkedFit, worked_columns
from slopewise.caching import cached_property
from slopewise.design.design import offset_of
from slopewise.design.new_rows import open_new, typed_row
from slopewise.effects.answers import Answers
from slopewise.effects.estimates import Estimate
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.numerics.distributions import one_sided, t_critical, t_two_sided
from slopewise.numerics.exact import Fractions, fractions, root
from slopewise.numerics.twofold import rounded
from slopewise.request.predict import PredictRequest

MOST_COEFFICIENTS = 15


class Inferred(NamedTuple):
    """An estimate, its standard error, and the t distribution that they are referred to.

    `side` is the sign that a one-sided test looks for. Only one of the `limits` then counts.
    """

    value: Fraction
    error: Fraction
    df: float
    level: float
    side: int = 0

    @property
    def t(self) -> Fraction:
        return self.value / self.error

    @property
    def p_value(self) -> float:
        p = t_two_sided(float(self.t), self.df)
        return float(one_sided(p, self.side * self.t > 0) if self.side else p)

    @property
    def critical(self) -> Fraction:
        return Fraction(float(t_critical(2 * self.level - 1 if self.side else self.level, self.df)))

    @property
    def limits(self) -> tuple[Fraction, Fraction]:
        return self.value - self.critical * self.error, self.value + self.critical * self.error


class WorkedPrediction(NamedTuple):
    """`values` is the new row as the totals' columns. `weight` is its precision weight.

    `own` is an individual's error, whose degrees of freedom can exceed a clustered mean's.
    """

    values: Fractions
    offset: Fraction
    weight: Fraction | None
    value: Fraction
    mean: Inferred | None
    own: Inferred | None

    @property
    def individual(self) -> Inferred | None:
        if self.mean is None or self.own is None:
            return None
        own = self.own.error * self.own.critical / self.mean.critical
        return self.mean._replace(error=root(own**2 + self.mean.error**2))


@dataclass(frozen=True, eq=False)
class Working:
    """A fit worked again by hand. Robust errors are not hand work, so they are the fit's own."""

    estimator: Estimator
    fit: WorkedFit

    @staticmethod
    def of(estimator: Estimator) -> "Working":
        if (rank := estimator.fit.solution.rank) > MOST_COEFFICIENTS:
            raise SlopewiseError(
                f"The model has {rank:,} coefficients, and the worked solution shows up to "
                f"{MOST_COEFFICIENTS}: past that, no page holds its matrices. Use fewer terms, or "
                f"leave out {Mention('steps')}.",
                "formula",
            )
        working = Working(estimator, WorkedFit.of(estimator.fit))
        if not working._agrees():
            raise SlopewiseError(
                "The columns are so nearly dependent, or the fit so nearly exact, that the hand "
                "formulas would not give the fit's figures. Subtract a round number from each "
                f"predictor, as in I(year - 2000), or leave out {Mention('steps')}.",
                "formula",
            )
        return working

    @property
    def classical(self) -> bool:
        return self.estimator.covariance.kind == "classical"

    @property
    def has_error(self) -> bool:
        """Whether there is random error, and enough is known to estimate it."""
        return self.estimator.fit.sigma > 0

    @cached_property
    def kept(self) -> list[int]:
        """Where each worked coefficient stands among the fit's, some of which may be aliased."""
        return np.flatnonzero(~np.isnan(self.estimator.coefficients.estimate)).tolist()

    @cached_property
    def s(self) -> Fraction:
        fit = self.fit
        scale = fit.n / fit.totals.weight if self.estimator.request.sampling_weights else 1
        return root(fit.mse * scale)

    @cached_property
    def coefficients(self) -> list[Inferred | None]:
        """`None` for a coefficient that has no standard error."""
        pairs = zip(self.fit.coefficients, self.fit.inverse.diagonal(), strict=True)
        return [
            self._inferred(value, spread, row.std_error, row.df, row.side)
            for (value, spread), row in zip(pairs, self._reported, strict=True)
        ]

    def prediction(self, answers: Answers[Estimator]) -> WorkedPrediction | None:
        """`None` unless --at gave a value for every predictor. It is the first person's."""
        if answers.prediction is None or answers.prediction.table["fit"][0] is None:
            return None
        design = self.estimator.fit.design
        request = PredictRequest(data=typed_row(design, answers.request.at).head(1))
        source, new = open_new(design, request)
        row = new.screen(source.pieces[0]())
        _, matrix = next(design.layout.matrices(row.scope, None))
        columns = rounded(matrix.full())[worked_columns(self.estimator.fit)]
        values = np.concatenate([fractions(column) for column in columns])
        offset = fractions(np.zeros(1) + offset_of(design.terms, row.scope))[0]
        weight: Fraction | None = Fraction(1)
        if answers.request.weights:
            given = row.weights
            weight = fractions(given)[0] if given is not None and given[0] > 0 else None
        value = self.fit.fitted(values) + offset
        error = answers.prediction.table["std_error"][0] or math.nan
        df = self.estimator.predictor.covariance.df
        mean, own = self._inferred(value, self.fit.leverage(values), error, df), None
        if mean and weight:
            own = Inferred(Fraction(0), self.s / root(weight), self.fit.df_residual, mean.level)
        return WorkedPrediction(values, offset, weight, value, mean, own)

    @property
    def _reported(self) -> list[Estimate]:
        return [self.estimator.coefficients[at] for at in self.kept]

    def _inferred(
        self, value: Fraction, spread: Fraction, reported: float, df: float, side: int = 0
    ) -> Inferred | None:
        if not reported > 0:
            return None
        error = self.s * root(spread) if self.classical else Fraction(reported)
        return Inferred(value, error, float(df), self.estimator.request.level, side)

    def _agrees(self) -> bool:
        """The fit carries powers and products to more figures than the table's cells have."""
        fit, rss = self.fit, self.estimator.fit.rss
        try:
            spreads = fit.inverse.diagonal() * (fit.mse if self.has_error else fit.sst)
        except ZeroDivisionError:
            return False
        return (not self.has_error or math.isclose(fit.sse, rss, rel_tol=1e-6)) and all(
            spread >= 0
            and math.isclose(value, row.estimate, rel_tol=1e-7, abs_tol=1e-7 * root(spread))
            for value, spread, row in zip(fit.coefficients, spreads, self._reported, strict=True)
        )
