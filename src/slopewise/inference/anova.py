"""Analysis of variance. Each term's row tests a set of axes among the orthonormal columns."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.estimator import Estimator, complement
from slopewise.inference.grids import product_rows, variable_means
from slopewise.models.linear import LinearFit, fit_sample
from slopewise.notes import listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.twofold import rounded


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
    if kind == 3 and fit.solved.spans_constant and not fit.design.terms.intercept:
        sample = fit.rows_for("--anova 3").with_terms(fit.design.terms.terms)
        return anova(Estimator.of(fit_sample(fit.request, sample, fit.table)), kind)
    layout = fit.design.layout
    containing = _containing(layout.terms.terms)
    means = variable_means(fit) if kind == 3 and any(containing) else {}
    rows = []
    for term, name in enumerate(layout.term_names):
        if kind == 1:
            axes = _in_turn(fit, term, term + 1)
        elif kind == 3 and containing[term]:
            axes = _marginal(fit, term, containing[term], means)
        else:
            axes = axes_of(fit, [term], containing[term])
        effects = axes @ fit.solved.effects
        squares = float(effects @ effects) if len(axes) else math.nan
        if kind == 2 and containing[term] and estimator.covariance.meat is not None:
            axes = axes_of(fit, [term], containing[term], estimator.covariance.meat)
        test = estimator.test_along(axes)
        share = squares / (squares + fit.rss) if squares + fit.rss > 0 else math.nan
        rows.append(AnovaRow(name, len(axes), squares, test.statistic, test.p_value, share))
    return [*rows, AnovaRow("Residuals", fit.df_residual, fit.rss, math.nan, math.nan, math.nan)]


def axes_of(
    fit: LinearFit, terms: Sequence[int], ignoring: Sequence[int] = (), meat: Floats | None = None
) -> Floats:
    """What `terms` add to a model with all the others, apart from those it is `ignoring`.

    Its estimates are uncorrelated with the ignored terms', under `meat` if the errors are robust.
    """
    count = len(fit.design.layout.spans)
    if meat is None:  # ignored terms at the end of the model are as good as absent
        count = _without_last(count, ignoring)
        ignoring = [term for term in ignoring if term < count]
    both = _beyond_others(fit, [*terms, *ignoring], count)
    if not ignoring or not len(both) or not len(ignored := _beyond_others(fit, ignoring, count)):
        return both
    overlap = (ignored if meat is None else ignored @ meat) @ both.T
    return complement(overlap) @ both


def _without_last(count: int, terms: Collection[int]) -> int:
    """How many of the first `count` terms are left, once those of `terms` at the end are gone."""
    while count - 1 in terms:
        count -= 1
    return count


def _containing(terms: Sequence[tuple[int, ...]]) -> list[list[int]]:
    higher = [(index, set(term)) for index, term in enumerate(terms) if len(term) > 1]
    return [[index for index, members in higher if members > set(term)] for term in terms]


def _in_turn(fit: LinearFit, first: int, stop: int) -> Floats:
    """The axes that these terms add to those before them."""
    kept, spans = fit.solution.kept, fit.design.layout.spans
    start, end = (spans[first].start, spans[stop - 1].stop) if stop > first else (0, 0)
    return np.eye(kept[start:end].sum(), fit.solution.rank, kept[:start].sum())


def _beyond_others(fit: LinearFit, terms: Sequence[int], count: int) -> Floats:
    """In the model of the first `count` terms, the axes orthogonal to all terms but these.

    Terms at the end have their axes already. The rest need the roots of their estimable functions.
    """
    solution, spans = fit.solution, fit.design.layout.spans
    last = _without_last(count, set(terms))
    columns = [column for term in terms if term < last for column in spans[term]]
    if not columns:
        return _in_turn(fit, last, count)
    end = spans[last - 1].stop
    lengths = np.where(solution.lengths > 0, solution.lengths, 1)
    roots = fit.solved.root[columns] * lengths[columns, None]
    roots[:, solution.kept[:end].sum() :] = 0
    if (earlier := solution.aliased < end).any():
        relations = rounded(solution.null)[:, earlier] * lengths[:, None]
        relations = (relations / np.linalg.norm(relations, axis=0))[columns]
        free, sizes, _ = np.linalg.svd(relations)
        roots = free.T[(sizes > 1e-7).sum() :] @ roots
    return np.concatenate([_orthonormal(roots), _in_turn(fit, last, count)])


def _orthonormal(rows: Floats) -> Floats:
    if len(rows) == 1:
        return rows / np.linalg.norm(rows)
    axes: Floats = np.linalg.qr(rows.T).Q.T
    return axes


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
            f"Type 3 sums of squares need every cell, and the data cannot estimate {lacking}: "
            "a cell is empty, or other columns determine it. Use --anova 2.",
            "anova",
        )
    return _orthonormal(fit.solution.roots(rows))
