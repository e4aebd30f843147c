"""A fit with its covariance: estimates and tests of any linear function of the coefficients."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slopewise.inference.covariance import Covariance, Estimates, FTest
from slopewise.inference.robust import covariance_of, require_consistent
from slopewise.models import fitting
from slopewise.models.linear import LinearFit
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.twofold import Numbers, rounded
from slopewise.request.fit import FitRequest
from slopewise.tables.source import Table


@dataclass(frozen=True, eq=False)
class Estimator:
    fit: LinearFit
    covariance: Covariance

    @staticmethod
    def of(fit: LinearFit) -> "Estimator":
        return Estimator(fit, covariance_of(fit))

    @property
    def request(self) -> FitRequest:
        return self.fit.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.fit.notes + self.covariance.notes

    @property
    def terms(self) -> list[str]:
        """The coefficients' names."""
        return self.fit.design.layout.names[self.fit.design.shown]

    @cached_property
    def coefficients(self) -> Estimates:
        solved, shown = self.fit.solved, self.fit.design.shown
        values = np.where(solved.solution.kept[shown], solved.coefficients[shown], np.nan)
        return self.covariance.estimates(values, solved.root[shown], self.request.level)

    @cached_property
    def overall(self) -> FTest:
        """The test that every predictor's coefficient is zero."""
        solved, rank = self.fit.solved, self.fit.solution.rank
        if self.fit.design.terms.intercept:
            axes = None if self.covariance.meat is None else np.eye(rank)[1:]
            return self.covariance.test(solved.effects[1:], axes)
        constant = self.fit.summary.products[0] @ rounded(solved.solution.whitener)
        return self.test_along(
            complement(constant[None]) if solved.spans_constant else np.eye(rank)
        )

    def test_along(self, axes: Floats) -> FTest:
        """The test that the mean has no part along these orthonormal axes."""
        return self.covariance.test(axes @ self.fit.solved.effects, axes)

    def estimates(self, rows: Numbers) -> Estimates:
        """`rows` holds, side by side, shifted rows of the model or combinations of them."""
        solution, matrix = self.fit.solution, Matrix.of(rows)
        values = np.where(solution.estimable(matrix), solution.values(matrix), np.nan)
        return self.covariance.estimates(values, solution.roots(matrix), self.request.level)


def estimate(request: FitRequest, table: Table | None = None) -> Estimator:
    require_consistent(request)
    return Estimator.of(fitting.fit(request, table))


def complement(axes: Floats) -> Floats:
    """Orthonormal rows that span all that the independent rows of `axes` do not."""
    whole: Floats = np.linalg.qr(axes.T, mode="complete").Q
    return whole.T[len(axes) :]
