"""The F test that several lines share a coefficient, from their separate fits.

Sharing one adds Σ(b − b̄)²/u to the residual squares, where Var b = σ²u. So this is the test of
that term's interaction with the levels, in one model of them all.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl
from scipy import special

from slopewise.analyses.each.apart import PLACE, SAME, Apart, Sameness
from slopewise.analyses.each.batch import errors_of
from slopewise.analyses.each.levels import Levels
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.request import FitRequest
from slopewise.design.layout import Layout
from slopewise.design.sample import Sample
from slopewise.document.blocks import Action
from slopewise.formula.syntax import spell_name
from slopewise.notes import Note, listing

_WEIGHTS = pl.Schema({PLACE: pl.Int64, "term": pl.String, "weight": pl.Float64})
_INTERCEPT = "(Intercept)"


def compare_lines(sample: Sample, apart: Apart) -> Sameness:
    request, column = apart.request, apart.levels.column
    assert isinstance(request, FitRequest)
    assert apart.models is not None
    is_robust = request.cluster or request.strata or errors_of(request) != "classical"
    if is_robust or sample.design.mask.learned:
        why = "these standard errors" if is_robust else "transforms that differ between levels"
        if not apart.levels.are_few:
            return Sameness.absent(f"With {why}, separate fits give no test of their differences.")
        outcome, _, right = sample.design.terms.spelt().partition(" ~ ")
        formula = f"{outcome} ~ ({right}) * factor({spell_name(column)})"
        joint = request.with_questions(anova=2).as_kind(FitRequest, formula=formula)
        return Sameness.absent(f"With {why}, one model tests the differences:", Action.of(joint))
    models = apart.models().filter(pl.col("df_residual") > 0)
    df_residual = int(models["df_residual"].sum())
    if not (rss := float((models["sigma"] ** 2 * models["df_residual"]).sum())):
        return Sameness.absent("The fits are exact, so there is no error to test against.")
    weight, value, pooled = pl.col("weight"), pl.col("estimate"), rss / df_residual
    squares = (weight * (value - (weight * value).sum() / weight.sum()) ** 2).sum()
    found = (
        _weighted(sample.design.layout, apart, models)
        .group_by("term", maintain_order=True)
        .agg(pl.col("label").first(), squares=squares, df=pl.len().cast(pl.Int64) - 1)
        .filter(pl.col("df") > 0, (pl.col("term") != _INTERCEPT) | (len(apart.labels) == 1))
        .with_columns(statistic=pl.col("squares") / pl.col("df") / pooled, df_residual=df_residual)
    )
    if found.is_empty():
        return Sameness.absent("No coefficient can be compared between two levels.")
    p_value = special.fdtrc(found["df"].to_numpy(), df_residual, found["statistic"].to_numpy())
    return Sameness(
        found.with_columns(p_value=p_value).select(SAME.names()).cast(SAME),
        "an F test of the interaction, which takes the residual SDs as equal",
        labels=dict(found.select("term", "label").rows()),
    )


def unlike_notes(whole: Layout, levels: Levels, fitted: Mapping[int, Any]) -> Iterator[Note]:
    unlike = {
        levels.labels[place]: terms
        for place, one in fitted.items()
        if (terms := _unlike(whole, one.estimator.fit) - {_INTERCEPT})
    }
    if unlike:
        terms = set().union(*unlike.values())
        yield Note(
            "not_comparable",
            f"For {levels.column} {listing(unlike)}, a missing reference category or estimate "
            f"changes the meaning of {listing(sorted(terms))}. Such estimates cannot be compared "
            "with other levels', and are in no test of their differences.",
        )


def _weighted(whole: Layout, apart: Apart, models: pl.DataFrame) -> pl.DataFrame:
    """The estimates that can be compared, each with its 1/u, which an exact fit has too."""
    rows = []
    for place, one in apart.levels.fitted(apart.alone).items():
        fit = one.estimator.fit
        unlike = _unlike(whole, fit)
        rows += [
            (place, term, 1 / (root @ root))
            for term, root in zip(fit.design.layout.names, fit.least_squares.root, strict=True)
            if root.any() and term not in unlike
        ]
    together = (
        apart.estimates.filter(~pl.col(PLACE).is_in(list(apart.alone)))
        .join(models.select(PLACE, "sigma"), PLACE)
        .select(PLACE, "term", weight=(pl.col("sigma") / pl.col("std_error")) ** 2)
    )
    weights = pl.concat([together, pl.DataFrame(rows, _WEIGHTS, orient="row")])
    return apart.estimates.join(weights, [PLACE, "term"], maintain_order="left")


def _unlike(whole: Layout, fit: LinearFit) -> set[str]:
    """The coefficients that mean something else in this level than in one with every kind of row.

    They take up the effect of a column that has no estimate, or rest on another reference category.
    """
    layout, solution = fit.design.layout, fit.solution
    columns = {int(at) for k in range(len(solution.aliased)) for at in solution.determinants(k)}
    for variable, (own, every) in enumerate(zip(layout.levels, whole.levels, strict=True)):
        if not own or own[0] == every[0]:
            continue
        against = [
            set(term)
            for term, dropped in zip(layout.terms.terms, layout.dropped, strict=True)
            if variable in term and dropped[variable]
        ]
        changed = [*against, *(term - {variable} for term in against)]
        for term, span in zip(layout.terms.terms, layout.spans, strict=True):
            if set(term) in changed:
                columns.update(span)
    return {layout.names[at] for at in columns}
