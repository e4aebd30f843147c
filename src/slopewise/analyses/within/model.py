"""An absorbed fit with its covariance, as a model of a mean."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import NoReturn

import numpy as np

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.robust import require_consistent
from slopewise.analyses.within.errors import covariance_within
from slopewise.analyses.within.fit import AbsorbedFit, absorb, fit_within
from slopewise.analyses.within.request import WithinRequest
from slopewise.caching import cached_property
from slopewise.effects.estimates import Estimates, FTest
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats
from slopewise.numerics.twofold import Numbers, rounded
from slopewise.tables.source import Table


@dataclass(frozen=True, eq=False)
class WithinModel(Estimator):
    """A row's constant stands for the levels' intercepts, averaged over the sample."""

    fit: AbsorbedFit

    @staticmethod
    def over(fit: AbsorbedFit) -> "WithinModel":
        return WithinModel(fit, covariance_within(fit))

    @property
    def unit(self) -> str:
        """What a level is called in a sentence."""
        return self.fit.design.naming.label(self.fit.absorption.column)

    @cached_property
    def coefficients(self) -> Estimates:
        """The intercept has its place, and no estimate."""
        least_squares = self.fit.least_squares
        values = np.where(least_squares.solution.kept[:-1], least_squares.coefficients, np.nan)
        values[0] = np.nan
        return self.covariance.estimates(values, least_squares.root, self.request.level)

    @property
    def slopes(self) -> Estimates:
        """The coefficients that are reported."""
        every = self.coefficients
        return Estimates(*(getattr(every, field.name)[1:] for field in fields(every)))

    @property
    def predictor(self) -> NoReturn:
        raise SlopewiseError(f"{Mention('within')} absorbs the intercepts that predictions need.")

    def method_sentences(self) -> Iterator[str]:
        yield (
            f"Each of the {self.fit.absorption.levels:,} levels of {self.unit} had its own "
            "intercept (fixed effects), so the estimates rest on changes within a level alone."
        )
        yield from super().method_sentences()

    def asking(self, request: FitRequest) -> "WithinModel":
        return WithinModel(replace(self.fit, request=request), self.covariance)

    def with_terms(self, terms: tuple[tuple[int, ...], ...]) -> "WithinModel":
        fit = self.fit
        sample = fit.rows_for("Another model").with_terms(terms)
        return WithinModel.over(absorb(self.request, fit.absorption.groups, sample, fit.table))

    def estimates(self, rows: Numbers) -> Estimates:
        return super().estimates(self._centred(rows))

    def test(self, rows: Numbers) -> FTest:
        return super().test(self._centred(rows))

    def _centred(self, rows: Numbers) -> Floats:
        """With shares s of the rows and weights W, the mean intercept's variance is σ²Σs²/W."""
        absorption, summary = self.fit.absorption, self.fit.summary
        centres, given = absorption.layout.centres, rounded(rows)
        shares = centres.sizes / self.fit.n
        centred: Floats = given - np.outer(centres.means @ shares, given[0])
        variance = shares**2 @ (1 / np.where(shares > 0, centres.weights, np.inf))
        centred[0] *= np.sqrt(variance * summary.weight)
        flat = absorption.flat[absorption.flat < len(centred) - 1]
        spreads = np.sqrt(summary.products.diagonal()[flat, None] / summary.weight)
        centred[flat] *= abs(centred[flat]) > 1e-9 * spreads
        return centred


def estimate_within(request: WithinRequest, table: Table | None = None) -> WithinModel:
    require_consistent(request)
    return WithinModel.over(fit_within(request, table))
