"""A fit as R or SAS prints it, and what each of the numbers there means."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.styles.r_layout import lists_residuals, r_summary
from slopewise.analyses.linear.styles.sas_layout import sas_table
from slopewise.document.blocks import Block, Code, Document, Heading, Paragraph, Table, Text
from slopewise.document.numbers import brief, fixed, number, percent
from slopewise.effects.estimates import Estimate, exists
from slopewise.errors import SlopewiseError, suggestion
from slopewise.prose.labels import label, unit
from slopewise.prose.tables import notes_section
from slopewise.prose.wording import Wording, with_unit

_MOST_EXPLAINED = 20


class _Style(NamedTuple):
    """`columns` are its names for the estimate, its standard error, t and p."""

    title: str
    intercept: str
    columns: tuple[str, str, str, str]


_STYLES = {
    "r": _Style(
        "In the layout of R's summary(lm())",
        "(Intercept)",
        ("Estimate", "Std. Error", "t value", "Pr(>|t|)"),
    ),
    "sas": _Style(
        "In the layout of SAS's PROC REG",
        "Intercept",
        ("Parameter Estimate", "Standard Error", "t Value", "Pr > |t|"),
    ),
}


def styled_document(estimator: Estimator, style: str, explain: bool) -> Document:
    """The numbers are the fit's own, even where that program would give others."""
    if (name := str(style).casefold()) not in _STYLES:
        advice = suggestion(name, _STYLES, "styles")
        raise SlopewiseError(f"There is no style '{style}'. {advice}", "style")
    blocks: list[Block] = [
        Code(
            r_summary(estimator) if name == "r" else sas_table(estimator, _names(estimator, name))
        ),
        *map(Paragraph, _departures(estimator, name)),
        *(_explanation(estimator, name) if explain else ()),
        *notes_section(estimator.notes),
    ]
    return Document(_STYLES[name].title, blocks)


def _names(estimator: Estimator, style: str) -> list[str]:
    intercept = estimator.fit.design.terms.intercept
    return [_STYLES[style].intercept] * intercept + estimator.terms[intercept:]


def _departures(estimator: Estimator, style: str) -> Iterator[str]:
    """Where these numbers are not what that program prints by default."""
    fit, program = estimator.fit, style.upper()
    if robust := estimator.errors_note:
        yield f"{robust} So do the tests. By default, {program} prints classical ones."
    if style != "r":
        return
    if fit.sample is None:
        yield "R would list the residuals too, but they cannot be had from sums."
    if fit.request.counts:
        yield f"This is what R prints for the rows repeated as {fit.request.counts} says."
    if fit.request.sampling_weights:
        yield "The residual standard error is for weights scaled to average 1."
    if fit.spans_constant and not fit.design.terms.intercept:
        yield "R-squared and F are about the mean, as the columns span a constant. R uses 0."
    if fit.design.terms.offsets and fit.df_model:
        yield "R-squared and F are for the outcome less the offset."


def _explanation(estimator: Estimator, style: str) -> Iterator[Block]:
    yield Heading("What each number means")
    if style == "r" and estimator.fit.sample is not None and estimator.fit.df_residual:
        yield Paragraph(_residuals_text(estimator))
    if style == "sas":
        yield Paragraph(
            "DF is 1 for each coefficient that was estimated, and 0 for any that was not."
        )
    names = _names(estimator, style)
    for at, name in enumerate(names[:_MOST_EXPLAINED]):
        row = estimator.coefficients[at]
        texts = [_estimate_text(estimator, at), *_test_texts(row)]
        yield Heading(name, 2)
        yield Table([], list(zip(_STYLES[style].columns, texts, strict=False)), "ll")
    if len(names) > _MOST_EXPLAINED:
        yield Paragraph(
            f"The other {len(names) - _MOST_EXPLAINED:,} rows are read in the same way."
        )
    if style == "r" and (rows := list(_model_rows(estimator))):
        yield Heading("The model as a whole", 2)
        yield Table([], rows, "ll")


def _residuals_text(estimator: Estimator) -> str:
    request = estimator.request
    scaled = ", times the root of its weight" if request.residual_weights else ""
    what = f"A residual is an observed value less its fitted value{scaled}."
    if lists_residuals(estimator.fit):
        return f"{what} With so few, each is listed under its row number."
    return (
        f"{what} Min and Max are the extremes, and half lie between the quartiles 1Q and 3Q. A "
        "median near 0, with quartiles about equally far from it, suggests symmetric errors."
    )


def _estimate_text(estimator: Estimator, at: int) -> str:
    design, value = estimator.fit.design, estimator.coefficients[at].estimate
    if math.isnan(value):
        return "There is none, because earlier columns determine this one."
    layout, outcome = design.layout, label(design.terms.outcome, design.naming)
    outcome += " less the offset" if design.terms.offsets else ""
    units = unit(design.terms.outcome, design.naming)
    term, picks = layout.columns[design.shown][at]
    if term < 0:
        where = " where every other column of the model is 0" if layout.variables else ""
        return f"{with_unit(brief(value), units)} is the fitted mean of {outcome}{where}."
    index, *others = layout.terms.terms[term]
    variable = layout.variables[index]
    shared = sum(bool(set(v.columns) & set(variable.columns)) for v in layout.variables) > 1
    crossed = sum(index in members for members in layout.terms.terms) > 1
    if others or shared or crossed or variable.role == "basis":
        return (
            f"The equation multiplies this column by {brief(value)}. It is one part of an "
            "interaction or a curve, so it is read with the other parts."
        )
    name = label(variable.node, design.naming)
    held = ", with the other predictors fixed" if len(layout.terms.terms) > 1 else ""
    size = with_unit(brief(abs(value)), units)
    differs = f"Mean {outcome} is {size} {'higher' if value >= 0 else 'lower'}"
    if variable.role == "number":
        step = Wording(design, estimator.request.level).step(variable.node, 1)
        return f"{differs} per {step} more {name}{held}."
    if layout.dropped[term][index]:
        reference = layout.levels[index][0]
        return f"{differs} where {name} is {picks[0]} than where it is {reference}{held}."
    rest = " and the model's other terms are 0" if held else ""
    return f"Mean {outcome} is {with_unit(brief(value), units)} where {name} is {picks[0]}{rest}."


def _test_texts(row: Estimate) -> Iterator[str]:
    if not row.std_error > 0:
        if not math.isnan(row.estimate):
            yield "There is no error to estimate it from, so there is no t or p."
        return
    yield f"Between samples, the estimate would vary with an SD of about {number(row.std_error)}."
    yield (
        f"The estimate over its standard error: it lies {fixed(abs(row.statistic), 2)} standard "
        f"errors {'above' if row.statistic > 0 else 'below'} 0."
    )
    yield f"If the coefficient were 0, {_how_often(row.p_value)} would give a t this far from 0."


def _how_often(p: float) -> str:
    return "under 0.01% of samples" if p < 1e-4 else f"{brief(100 * p, 3)}% of samples"


def _model_rows(estimator: Estimator) -> Iterator[tuple[Text, Text]]:
    fit, test = estimator.fit, estimator.overall
    if (estimator.coefficients.p_value < 0.1).any():
        yield "Signif. codes", "Stars mark a p under each cut-off. They do not measure importance."
    if not exists(fit.sigma):
        return
    whose = " for a row of weight 1" if fit.request.weights else ""
    yield (
        "Residual standard error",
        f"s = {number(fit.sigma)}, the estimated SD of the errors{whose}: how far a value "
        "typically lies from its fitted mean.",
    )
    yield (
        "degrees of freedom",
        f"The observations less the coefficients estimated: {fit.n:,} − {fit.solution.rank:,} = "
        f"{fit.df_residual:,}.",
    )
    if fit.df_model and not math.isnan(fit.r_squared):
        about = "its mean" if fit.spans_constant else "zero"
        yield (
            "Multiple R-squared",
            f"The model accounts for {percent(fit.r_squared, 1)} of the outcome's variation about "
            f"{about}.",
        )
        yield (
            "Adjusted R-squared",
            f"{fixed(fit.adj_r_squared, 4)} is that share, less what terms gain by chance.",
        )
    if exists(test.p_value):
        same = (
            " With one term, F is its t squared."
            if test.df == 1 and fit.design.terms.intercept
            else ""
        )
        yield (
            "F-statistic",
            f"{number(test.statistic)} tests all the predictors at once, and is near 1 if none of "
            f"them matters.{same}",
        )
        yield "p-value", f"If none mattered, {_how_often(test.p_value)} would give an F this large."
