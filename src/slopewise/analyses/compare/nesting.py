"""Compare models on the rows that they can all use."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slopewise.analyses.compare.request import CompareRequest
from slopewise.analyses.linear.axes import complement
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit, fit_linear
from slopewise.analyses.linear.residuals import Projection
from slopewise.analyses.linear.robust import require_consistent
from slopewise.design.binding import terms_of
from slopewise.design.design import offset_of
from slopewise.design.rows import Rows
from slopewise.design.selection import table_for
from slopewise.effects.estimates import FTest
from slopewise.errors import SlopewiseError
from slopewise.formula.derivatives import substituted
from slopewise.formula.syntax import Name, Node, names_in, spell
from slopewise.formula.terms import DOT, Terms, mentioned
from slopewise.notes import Note, distinct
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import f_upper
from slopewise.tables.source import Table


class Compared(NamedTuple):
    """`test` is against the model before, if one of the two lies within the other."""

    fit: LinearFit
    test: FTest | None


@dataclass(frozen=True, eq=False)
class ComparedModels:
    request: CompareRequest
    models: Sequence[Compared]
    notes: tuple[Note, ...]

    @property
    def r_squared_changes(self) -> list[float]:
        fits = [model.fit for model in self.models]
        return r_squared_changes([fit.r_squared for fit in fits], fits)


def r_squared_changes(shares: Sequence[float], fits: Sequence[LinearFit]) -> list[float]:
    """Each R² less the one before, if both fits make it a share of the same total.

    An offset, or the lack of an intercept, makes another total.
    """
    totals = pairwise(fit.model_squares + fit.rss for fit in fits)
    changes = (
        after - before if math.isclose(*both, rel_tol=1e-7) else math.nan
        for (before, after), both in zip(pairwise(shares), totals, strict=True)
    )
    return [math.nan, *changes]


def compare_models(request: CompareRequest, table: Table | None = None) -> ComparedModels:
    """As in R's anova(), each classical F divides by the largest model's residual variance."""
    table, every = one_outcome(request, table)
    needed = list(
        {
            node: None
            for terms in every
            for node in (terms.outcome, *terms.variables, *terms.offsets)
        }
    )
    fits = [fit_linear(one, table, needed) for one in request.fits()]
    largest = min(fits, key=lambda fit: fit.df_residual)
    pairs = (sorted(pair, key=lambda fit: fit.solution.rank) for pair in pairwise(fits))
    tests = [None, *(_nested_test(small, large, largest) for small, large in pairs)]
    notes = distinct(*(fit.notes for fit in fits), nesting_notes(tests, "Compare their AIC."))
    each = zip(fits, tests, strict=True)
    return ComparedModels(request, [Compared(f, t if t and t.df else None) for f, t in each], notes)


def one_outcome(request: CompareRequest, table: Table | None) -> tuple[Table, list[Terms]]:
    """The table and each model's terms, or a refusal if the models cannot be compared."""
    if len(request.formulas) < 2:
        raise SlopewiseError("Give two or more formulas to compare.", "formulas")
    requests = request.fits()
    require_consistent(requests[0])
    table = table or table_for(
        request, [n for text in request.formulas for n in mentioned(text) if n != DOT]
    )
    every = [terms_of(one, table) for one in requests]
    if len(outcomes := {_spelt(terms.outcome, table): None for terms in every}) > 1:
        raise SlopewiseError(
            f"The models have different left sides ({' and '.join(outcomes)}), so neither their "
            "sums of squares nor their AIC can be compared.",
            "formulas",
        )
    return table, every


def nesting_notes(tests: Sequence[FTest | None], advice: str) -> Iterator[Note]:
    for number, test in enumerate(tests[1:], start=1):
        these = f"models {number} and {number + 1}"
        if test is None:
            why = f"Neither of {these} is a special case of the other"
            yield Note("not_nested", f"{why}, so there is no F test. {advice}")
        elif not test.df:
            yield Note("same_model", f"The formulas of {these} give the same fit.")


def _spelt(outcome: Node, table: Table) -> str:
    """With each column as the data spells it: v and V may be one column, or two."""
    own = {name: Name(table.find(name) or name) for name in names_in(outcome)}
    return spell(substituted(outcome, own))


def wald_test(small: LinearFit, large: Estimator) -> FTest | None:
    """Nesting is judged by the columns, not their names: x lies within poly(x, 2) and ns(x, 3)."""
    overlap, offset_size = _overlap(small, large.fit)
    within, offset = overlap[:, :-1], overlap[:, -1]
    lacking = small.solution.rank - (within**2).sum()
    if lacking > 1e-7 or offset_size - offset @ offset > 1e-9 * offset_size:
        return None
    axes = complement(within.T)
    values = axes @ (large.fit.least_squares.effects - offset + _shift(large.fit))
    return large.covariance.test(values, axes)


def _nested_test(small: LinearFit, large: LinearFit, largest: LinearFit) -> FTest | None:
    estimator = Estimator.of(large)
    test = wald_test(small, estimator)
    if not test or estimator.covariance.meat is not None or not largest.mean_square > 0:
        return test
    statistic, df = test.statistic * large.mean_square / largest.mean_square, largest.df_residual
    return FTest(statistic, test.df, df, f_upper(statistic, test.df, df))


def _shift(fit: LinearFit) -> Floats:
    """What the outcome's origin took from its effects."""
    shift = np.zeros(fit.solution.rank)
    shift[0] = fit.solution.origin[-1] * math.sqrt(fit.summary.weight)
    return shift


def _overlap(small: LinearFit, large: LinearFit) -> tuple[Floats, float]:
    """In the large model's axes: the small one's, then the difference between their offsets."""
    designs = small.design, large.design
    projections = [Projection(fit.design.layout, fit.solution) for fit in (small, large)]
    shape = large.solution.rank, small.solution.rank + 1

    def products(rows: Rows) -> tuple[Floats, float]:
        total, size = np.zeros(shape), 0.0
        step = max(1, 4_000_000 // shape[0])
        for start in range(0, len(rows), step):
            block = rows.block.slice(start, step)
            parts = [design.mask.rows(block, known_complete=True) for design in designs]
            inner, outer = (
                np.concatenate([one.orthonormal() for one in projection.residuals(part)], axis=1)
                for projection, part in zip(projections, parts, strict=True)
            )
            first, second = (
                offset_of(d.terms, p.scope) for d, p in zip(designs, parts, strict=True)
            )
            offset = np.zeros(len(block.rows)) + first - second
            weights = 1 if parts[0].weights is None else parts[0].weights
            total += (outer * weights) @ np.vstack([inner, offset]).T
            size += float(offset * weights @ offset)
        return total, size

    return large.rows_for("compare").scan(products, lambda a, b: (a[0] + b[0], a[1] + b[1]))
