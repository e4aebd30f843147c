"""A least-squares fit with its covariance, as a model of a mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from slopewise.analyses.linear import fitting
from slopewise.analyses.linear.axes import axes_of, complement
from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit, fit_sample
from slopewise.analyses.linear.predictor import LinearPredictor
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.robust import covariance_of, require_consistent
from slopewise.analyses.linear.wording.errors import errors_note, errors_sentences
from slopewise.caching import cached_property
from slopewise.effects.estimates import Estimates, FTest
from slopewise.effects.sides import sided_place
from slopewise.errors import SlopewiseError
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.solve import Solution
from slopewise.numerics.twofold import Numbers, rounded
from slopewise.request.model import side_of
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
        least_squares, shown = self.fit.least_squares, self.fit.design.shown
        values = np.where(
            least_squares.solution.kept[shown], least_squares.coefficients[shown], np.nan
        )
        request, place = self.request, sided_place(self.fit, self.request)
        found = self.covariance.estimates(values, least_squares.root[shown], request.level)
        if place is None:
            return found
        return found.sided(side_of(request.alternative), request.level, only=place)

    @property
    def variances(self) -> Floats:
        """The coefficients' covariance matrix, NaN for any that has no standard error."""
        unknown = 0 * self.coefficients.std_error
        roots = self.fit.least_squares.root[self.fit.design.shown]
        return self.covariance.matrix(roots) + unknown + unknown[:, None]

    @cached_property
    def overall(self) -> FTest:
        """The test that every predictor's coefficient is zero."""
        least_squares, rank = self.fit.least_squares, self.fit.solution.rank
        if self.fit.design.terms.intercept:
            axes = None if self.covariance.meat is None else np.eye(rank)[1:]
            return self.covariance.test(least_squares.effects[1:], axes)
        constant = self.fit.summary.products[0] @ rounded(least_squares.solution.whitener)
        return self.test_along(
            complement(constant[None]) if least_squares.spans_constant else np.eye(rank)
        )

    @cached_property
    def predictor(self) -> LinearPredictor:
        return LinearPredictor.of(self.fit, self.covariance, self.coefficients)

    @property
    def r_squared(self) -> float:
        return self.fit.r_squared

    @property
    def is_exact(self) -> bool:
        return self.fit.least_squares.exact_fit

    @property
    def errors_note(self) -> str | None:
        return errors_note(self.fit, self.covariance)

    def method_sentences(self) -> Iterator[str]:
        return errors_sentences(self.fit, self.covariance)

    def asking(self, request: FitRequest) -> "Estimator":
        """The same fit, for a request that differs only in its questions."""
        return Estimator(replace(self.fit, request=request), self.covariance)

    def with_terms(self, terms: tuple[tuple[int, ...], ...]) -> "Estimator":
        sample = self.fit.rows_for("Another model").with_terms(terms)
        return Estimator.of(fit_sample(self.request, sample, self.fit.table))

    def test(self, rows: Numbers) -> FTest:
        """As car's linearHypothesis. Rows that others imply are dropped, unless they contradict."""
        solution, matrix = self.fit.solution, Matrix.of(rows)
        roots, values = solution.roots(matrix), solution.values(matrix)
        if not solution.estimable(matrix).all():
            mixes = _estimable_mixes(solution, matrix)
            roots, values = mixes @ roots, mixes @ values
        lengths = np.linalg.norm(roots, axis=1)
        if not (said := lengths > 0).any():
            return self.covariance.test(np.zeros(0), roots[:0])
        roots, values = roots[said] / lengths[said, None], values[said] / lengths[said]
        mixing, sizes, axes = np.linalg.svd(roots, full_matrices=False)
        mixing = mixing[:, sizes > 1e-13]
        slack = 1e-8 * abs(values).max()
        if not np.allclose(mixing @ (values @ mixing), values, rtol=0, atol=slack):
            raise SlopewiseError("These hypotheses contradict one another.", "test")
        count = mixing.shape[1]
        return self.covariance.test(values @ mixing / sizes[:count], axes[:count])

    def test_terms(self, terms: Sequence[int]) -> FTest:
        return self.test_along(axes_of(self.fit, terms))

    def test_along(self, axes: Floats) -> FTest:
        """The test that the mean has no part along these orthonormal axes."""
        return self.covariance.test(axes @ self.fit.least_squares.effects, axes)

    def estimates(self, rows: Numbers) -> Estimates:
        """`rows` holds, side by side, shifted rows of the model or combinations of them."""
        solution, matrix = self.fit.solution, Matrix.of(rows)
        values = np.where(solution.estimable(matrix), solution.values(matrix), np.nan)
        return self.covariance.estimates(values, solution.roots(matrix), self.request.level)


def estimate(request: FitRequest, table: Table | None = None) -> Estimator:
    require_consistent(request)
    return Estimator.of(fitting.fit(request, table))


def _estimable_mixes(solution: Solution, rows: Matrix) -> Floats:
    """Weights on the rows, one set to a line, that span all that the data can estimate of them."""
    scales = np.where(solution.lengths > 0, solution.lengths, 1)[:, None]
    units = rounded(rows.full()) / scales
    lengths = np.linalg.norm(units, axis=0)
    spanned, sizes, mixes = np.linalg.svd(units / lengths, full_matrices=False)
    own = sizes > 1e-10  # the rest are implied by these
    relations = rounded(solution.null) * scales
    free, gaps, _ = np.linalg.svd(spanned.T[own] @ (relations / np.linalg.norm(relations, axis=0)))
    weights: Floats = free.T[(gaps > 1e-7).sum() :] @ (mixes[own] / sizes[own, None]) / lengths
    return weights
