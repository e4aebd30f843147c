"""Fits in the layout, and with the rounding, of SPSS's REGRESSION. Several are its blocks."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slopewise.analyses.linear.effect_sizes import standardised
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.styles.variation import Part, Variation
from slopewise.document.blocks import Block, Heading, Spanner, Table
from slopewise.effects.estimates import FTest, exists
from slopewise.formula.syntax import spell
from slopewise.notes import listing

CONSTANT = "(Constant)"
_MOST_NAMED = 12


class Change(NamedTuple):
    """From the model before. There is no `test` unless one of the two lies within the other."""

    r_squared: float
    test: FTest | None


def spss_tables(models: Sequence[Estimator], changes: Sequence[Change] = ()) -> Iterator[Block]:
    outcome = f"Dependent Variable: {spell(models[0].fit.design.terms.outcome)}"
    yield Heading("Model Summary")
    yield Table(
        ["Model", "R", "R Square", "Adjusted R Square", "Std. Error of the Estimate"],
        _numbered([[_summary(model)] for model in models]),
        "lrrrr",
        footnote=" ".join(_predictors(models)),
    )
    if changes:
        yield Table(
            ["Model", "R Square Change", "F Change", "df1", "df2", "Sig. F Change"],
            _numbered([[_change(change)] for change in changes]),
            "lrrrrr",
            spanners=[Spanner("Change Statistics", 1, 5)],
        )
    yield Heading("ANOVA")
    yield Table(
        ["Model", "", "Sum of Squares", "df", "Mean Square", "F", "Sig."],
        _numbered([_anova(model) for model in models]),
        "llrrrrr",
        footnote=outcome,
    )
    yield Heading("Coefficients")
    yield Table(
        ["Model", "", "B", "Std. Error", "Beta", "t", "Sig."],
        _numbered([list(_coefficients(model)) for model in models]),
        "llrrrrr",
        footnote=outcome,
        spanners=[Spanner("Unstandardized", 2, 2), Spanner("Standardized", 4, 1)],
    )


def _numbered(models: Sequence[Sequence[list[str]]]) -> list[list[str]]:
    """Each model's rows, with its number beside the first."""
    return [
        ["" if at else str(number), *row]
        for number, rows in enumerate(models, 1)
        for at, row in enumerate(rows)
    ]


def _summary(model: Estimator) -> list[str]:
    fit = model.fit
    shares = math.sqrt(fit.r_squared), fit.r_squared, fit.adj_r_squared
    return [*map(_number, shares), _sized(fit.sigma)]


def _predictors(models: Sequence[Estimator]) -> Iterator[str]:
    for number, model in enumerate(models, 1):
        design = model.fit.design
        names = [CONSTANT] * design.terms.intercept + list(design.layout.term_names)
        whose = f" of model {number}" if len(models) > 1 else ""
        yield f"Predictors{whose}: {listing(names, most=_MOST_NAMED)}."


def _change(change: Change) -> list[str]:
    if (test := change.test) is None:
        return [_number(change.r_squared), *"...."]
    df = _number(test.df_residual).removesuffix(".000")
    return [
        _number(change.r_squared),
        _number(test.statistic),
        str(test.df),
        df,
        _sig(test.p_value),
    ]


def _anova(model: Estimator) -> list[list[str]]:
    def cells(part: Part) -> list[str]:
        return [_sized(part.squares), str(part.df), _sized(part.mean_square)]

    variation, test = Variation.of(model.fit), model.overall
    return [
        ["Regression", *cells(variation.model), _number(test.statistic), _sig(test.p_value)],
        ["Residual", *cells(variation.error)],
        ["Total", *cells(variation.total)[:2]],
    ]


def _coefficients(model: Estimator) -> Iterator[list[str]]:
    intercept = model.fit.design.terms.intercept
    names = [CONSTANT] * intercept + model.terms[intercept:]
    for name, row, beta in zip(names, model.coefficients.rows(), standardised(model), strict=True):
        yield [
            name,
            _sized(row.estimate),
            _sized(row.std_error),
            _number(beta) if exists(beta) else "",
            _number(row.statistic),
            _sig(row.p_value),
        ]


def _sig(p: float) -> str:
    return "<.001" if p < 0.001 else _number(p)


def _sized(value: float) -> str:
    """For a number with units, which three decimals could hide."""
    return f"{value:.3E}" if 0 < abs(value) < 0.005 else _number(value)


def _number(value: float) -> str:
    """Three decimals, with no 0 before the point."""
    if math.isnan(value):
        return "."
    if abs(value) >= 1e12:
        return f"{value:.3E}"
    text = f"{value:z.3f}"
    return text.replace("0.", ".") if text.lstrip("-").startswith("0.") else text
