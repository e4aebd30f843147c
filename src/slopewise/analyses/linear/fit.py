"""Ordinary and weighted least squares."""

import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from slopewise.analyses.linear.request import FitRequest
from slopewise.design.accounting import row_notes
from slopewise.design.binding import bind, open_for, terms_of
from slopewise.design.design import Design
from slopewise.design.sample import Sample, draw_sample
from slopewise.design.tally import Tally
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Node
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing
from slopewise.numerics.orthonormal import orthonormalise
from slopewise.numerics.solve import LeastSquares, Solution, solve
from slopewise.numerics.summary import Summary
from slopewise.numerics.threads import one_blas_thread
from slopewise.tables.source import Table

_ALIASES_NAMED = 10
# Wide enough to wake BLAS's threads, but too narrow to gain from them.
_MIDDLING_WIDTHS = range(48, 800)


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A fit from sums has no `sample` or `table`, and without Σy² its error is unknown."""

    request: FitRequest
    design: Design
    tally: Tally
    summary: Summary
    least_squares: LeastSquares
    notes: tuple[Note, ...]
    sample: Sample | None = None
    table: Table | None = None
    error_known: bool = True

    @property
    def solution(self) -> Solution:
        return self.least_squares.solution

    @property
    def coordinates(self) -> Solution:
        return self.solution

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def spans_constant(self) -> bool:
        return self.least_squares.spans_constant

    @property
    def n(self) -> int:
        return self.tally.n

    @property
    def df_residual(self) -> int:
        return self.n - self.solution.rank

    @property
    def df_model(self) -> int:
        return self.solution.rank - self.least_squares.spans_constant

    @property
    def rss(self) -> float:
        return self.least_squares.residual_squares if self.error_known else math.nan

    @property
    def model_squares(self) -> float:
        """About the mean if the columns span a constant. R needs an intercept for that."""
        effects = self.least_squares.effects
        if self.design.terms.intercept:
            return float(effects[1:] @ effects[1:])
        if self.least_squares.spans_constant:
            return max(self.least_squares.centred_squares - self.least_squares.residual_squares, 0)
        return float(effects @ effects)

    @property
    def mean_square(self) -> float:
        return self.rss / self.df_residual if self.df_residual else math.nan

    @property
    def sigma(self) -> float:
        """The residual SD. Sampling weights, whose sum is arbitrary, are scaled to average 1."""
        scale = self.n / self.summary.weight if self.request.sampling_weights else 1
        return math.sqrt(self.mean_square * scale)

    @property
    def r_squared(self) -> float:
        total = self.model_squares + self.rss
        return self.model_squares / total if total else math.nan

    @property
    def adj_r_squared(self) -> float:
        if not self.df_residual:
            return math.nan
        return self.r_squared - (1 - self.r_squared) * self.df_model / self.df_residual

    @property
    def log_likelihood(self) -> float:
        """Sampling weights have none."""
        return math.nan if self.request.sampling_weights else log_likelihood(self.rss, self.tally)

    @property
    def aic(self) -> float:
        return 2 * (self.solution.rank + 1) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.n) * (self.solution.rank + 1) - 2 * self.log_likelihood

    def rows_for(self, purpose: str) -> Sample:
        if self.sample is None:
            raise SlopewiseError(
                f"{purpose} needs the rows, and only their sums were given.", "sums"
            )
        return self.sample

    def on(self, sample: Sample) -> "LinearFit":
        return replace(self, sample=sample)


def log_likelihood(rss: float, tally: Tally) -> float:
    """With normal errors. An exact fit's is unbounded."""
    misfit = math.log(2 * math.pi * rss / tally.n) + 1 if rss > 0 else math.nan
    return (tally.log_weights - tally.n * misfit) / 2


def fit_linear(
    request: FitRequest, table: Table | None = None, also: Sequence[Node] = ()
) -> LinearFit:
    """`table` saves opening the data again. Rows must have values for `also` too."""
    table = table or open_for(request)
    binding = bind(request, table, terms_of(request, table), also)
    return fit_sample(request, draw_sample(binding), table)


def fit_sample(request: FitRequest, sample: Sample, table: Table | None) -> LinearFit:
    design, tally, summary = sample.design, sample.tally, sample.summary
    _require_enough_rows(design, tally, summary)
    rescan = partial(sample.exact_products, summary)
    with one_blas_thread() if design.layout.width in _MIDDLING_WIDTHS else nullcontext():
        least_squares = solve(
            summary, design.terms.intercept, sample.rounding(), tally.rows, rescan
        )
    if not least_squares.solution.rank:
        raise SlopewiseError("Every column of the model is zero in the rows used.", "formula")
    notes = (
        *sample.notes,
        *_alias_notes(design, least_squares.solution),
        *exactness_notes(least_squares, tally.n),
    )
    return LinearFit(request, design, tally, summary, least_squares, notes, sample, table)


def _require_enough_rows(design: Design, tally: Tally, summary: Summary) -> None:
    """More coefficients than rows will do only if empty or repeated columns explain the excess."""
    count = design.layout.width - 2 + design.terms.intercept
    if count <= tally.n:
        return
    if design.layout.movable.sum() <= tally.n:
        shown = design.shown
        products = summary.products[shown, shown]
        if orthonormalise(products, 0 * products[0]).kept.sum() < tally.n:
            return
    lost = "".join(f" {note.text}" for note in row_notes(tally))
    raise SlopewiseError(
        f"Too few rows: the model has {counted(count, 'coefficient')} and there are "
        f"{counted(tally.n, 'row')}.{lost} Use fewer terms, or {Mention('penalty', 'lasso')}.",
        "formula",
    )


def _alias_notes(design: Design, solution: Solution) -> Iterator[Note]:
    names, empty = design.layout.names, []
    described = 0
    for index, column in enumerate(solution.aliased):
        earlier = [names[at] for at in solution.determinants(index) if at]
        if not solution.lengths[column] and not solution.origin[column]:
            empty.append(names[column])
        elif (described := described + 1) <= _ALIASES_NAMED:
            why = f"it is determined by {listing(earlier)}" if earlier else "it never varies"
            yield Note("aliased", f"{names[column]} has no estimate, because {why}.")
    if described > _ALIASES_NAMED:
        more = counted(described - _ALIASES_NAMED, "more column")
        yield Note("aliased", f"Earlier columns determine {more}, which have no estimate.")
    if empty:
        yield Note("aliased", f"There is no estimate for {listing(empty)}: zero in every row used.")


def exactness_notes(least_squares: LeastSquares, n: int) -> Iterator[Note]:
    if n == least_squares.solution.rank:
        yield Note(
            "saturated",
            f"With {n:,} coefficients for {n:,} rows, the fit is bound to be exact. There are too "
            "few rows to estimate the error, so there are no standard errors or tests.",
        )
    elif least_squares.exact_fit:
        yield Note(
            "exact_fit",
            "The fit is exact: the predictors determine the outcome, with no random error. "
            "Standard errors are 0, and there is nothing to test.",
        )
