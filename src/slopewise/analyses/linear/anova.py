"""Analysis of variance. Each term's row tests a set of axes among the orthonormal columns."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.axes import axes_of, in_turn, orthonormal_rows
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit, fit_sample
from slopewise.effects.estimates import FTest
from slopewise.effects.grids import product_rows, variable_means
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.matrix import Matrix


class AnovaRow(NamedTuple):
    term: str
    df: int
    sum_sq: float
    statistic: float
    p_value: float
    partial_eta_squared: float


def anova(estimator: Estimator, kind: int) -> list[AnovaRow]:
    """Type 1 takes the terms in order; type 2 each after those that do not contain it, as in car.

    Type 3 takes each after all the others, averaged equally over other factors' levels and at
    other numbers' means. With robust errors, F is Wald's for the same hypothesis.
    """
    fit = estimator.fit
    if kind == 3 and fit.spans_constant and not fit.design.terms.intercept:
        sample = fit.rows_for(f"{Mention('anova', 3)}").with_terms(fit.design.terms.terms)
        return anova(Estimator.of(fit_sample(fit.request, sample, fit.table)), kind)
    rows = []
    names = fit.design.layout.term_names
    for name, (axes, test) in zip(names, term_tests(estimator, kind), strict=True):
        effects = axes @ fit.least_squares.effects
        squares = float(effects @ effects) if len(axes) else math.nan
        share = squares / (squares + fit.rss) if squares + fit.rss > 0 else math.nan
        rows.append(AnovaRow(name, len(axes), squares, test.statistic, test.p_value, share))
    return [*rows, AnovaRow("Residuals", fit.df_residual, fit.rss, math.nan, math.nan, math.nan)]


def term_tests(estimator: Estimator, kind: int) -> Iterator[tuple[Floats, FTest]]:
    """Each term's axes, and its test."""
    fit, meat, clusters = estimator.fit, estimator.covariance.meat, estimator.covariance.clusters
    containing = _containing(fit.design.terms.terms)
    means = variable_means(fit) if kind == 3 and any(containing) else {}
    for term in range(len(containing)):
        if kind == 1:
            axes = in_turn(fit, term, term + 1)
        elif kind == 3 and containing[term]:
            axes = _marginal(fit, term, containing[term], means)
        else:
            axes = axes_of(fit, [term], containing[term])
        # car makes a term's test independent of those above it under the robust covariance.
        # Clusters estimate that so roughly that most tests of a true hypothesis could reject it.
        tested = axes
        if kind == 2 and containing[term] and meat is not None and not clusters:
            tested = axes_of(fit, [term], containing[term], meat)
        yield axes, estimator.test_along(tested)


def _containing(terms: Sequence[tuple[int, ...]]) -> list[list[int]]:
    higher = [(index, set(term)) for index, term in enumerate(terms) if len(term) > 1]
    return [[index for index, members in higher if members > set(term)] for term in terms]


def _marginal(fit: LinearFit, term: int, containing: list[int], means: dict[int, Floats]) -> Floats:
    """The term's own contrasts, with the other variables of the terms above it averaged out."""
    layout = fit.design.layout
    weights = {k: np.full((1, len(x)), 1 / len(x)) for k, x in enumerate(layout.levels) if x}
    weights |= {index: mean[None] for index, mean in means.items()}
    picks = [layout.columns[column].picks for column in layout.spans[term]]
    for place, index in enumerate(layout.terms.terms[term]):
        choices = layout.choices(index)
        position = {choice: at for at, choice in enumerate(choices)}
        weights[index] = np.eye(len(choices))[[position[pick[place]] for pick in picks]]
        weights[index][:, 0] -= layout.dropped[term].get(index, 0)
    rows = Matrix.of(product_rows(layout, weights, [term, *containing]))
    if not fit.solution.estimable(rows).all():
        lacking = listing(layout.names[column] for column in fit.solution.aliased)
        raise SlopewiseError(
            f"Type 3 sums of squares need every cell, and the data cannot estimate {lacking}: a "
            f"cell is empty, or other columns determine it. Use {Mention('anova', 2)}.",
            "anova",
        )
    return orthonormal_rows(fit.solution.roots(rows))
