"""A curve in the order of the four modelling steps."""

import math
from collections.abc import Iterator

from slopewise.analyses.curve.answers import CurveAnswers
from slopewise.analyses.curve.check_wording import check_blocks, check_headline
from slopewise.analyses.curve.checks import CurveChecks
from slopewise.analyses.curve.dates import as_date, is_date
from slopewise.analyses.curve.equation import typeset
from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.curve.model import Use
from slopewise.design.design import Design
from slopewise.design.naming import Naming
from slopewise.document.blocks import (
    Block,
    Bullets,
    Document,
    Equation,
    Heading,
    Paragraph,
    Table,
)
from slopewise.document.maths import maths
from slopewise.document.numbers import brief, fixed, number
from slopewise.formula.syntax import unwrapped, walk
from slopewise.mentions import Mention
from slopewise.notes import listing
from slopewise.prose.calibration import calibration_findings
from slopewise.prose.intervals import lopsided_estimate, lopsided_limits, matched
from slopewise.prose.labels import label, unit
from slopewise.prose.phrases import finding_paragraph, model_title
from slopewise.prose.predictions import at_example
from slopewise.prose.questions import predicting_blocks
from slopewise.prose.tables import level_name, notes_section
from slopewise.prose.wording import with_unit

_LONGEST_EQUATION = 80  # names, numbers and operations
_MOST_IN_FINDING = 4


def curve_document(answers: CurveAnswers, checks: CurveChecks | None = None) -> Document:
    fit = answers.fit
    blocks: list[Block] = [
        lead_block(answers, checks),
        Heading("1. The model for the mean"),
        *equation_blocks(answers),
        parameter_table(answers),
        Heading("2. The error"),
        Paragraph(error_text(fit)),
    ]
    if fit.rss or checks:
        blocks.append(Heading("3. The fit", key="checks"))
        if fit.rss:
            blocks.append(
                Paragraph(
                    f"AIC = {fixed(fit.aic, 1)}. Among models of these rows, lower is better."
                )
            )
        blocks += check_blocks(answers, checks) if checks else ()
    blocks.append(Heading("4. Estimates and predictions"))
    asked = answers.prediction or answers.inverse or answers.calibration
    if items := [*meanings(fit), *(() if asked else _invitations(fit.design))]:
        blocks.append(Bullets(items))
    return Document(title(fit), [*blocks, *asked_blocks(answers), *notes_section(answers.notes)])


def title(fit: FittedCurve) -> str:
    kind = fit.model.whole.curve.title if fit.model.whole else "Non-linear regression"
    return model_title(kind, fit.request.formula or "", fit.n)


def lead_block(answers: CurveAnswers, checks: CurveChecks | None) -> Paragraph:
    return finding_paragraph(finding(answers), check_headline(checks) if checks else "")


def finding(answers: CurveAnswers) -> str:
    of_calibration = calibration_findings(answers.calibration) if answers.calibration else []
    return of_calibration[0] if of_calibration else estimates_text(answers)


def estimates_text(answers: CurveAnswers, verb: str = "is") -> str:
    """The half-life or doubling time if there is one, then the first few parameters."""
    fit, whole = answers.fit, answers.fit.model.whole
    rows = list(zip(fit.model.parameters, answers.coefficients.rows(), strict=True))
    parts = [
        f"{name} {verb} "
        + _amount(answers, row.estimate, row.conf_low, row.conf_high, _unit(fit, name))
        for name, row in rows[:_MOST_IN_FINDING]
    ]
    text = listing(parts) + ("; the table has the rest." if rows[_MOST_IN_FINDING:] else ".")
    if whole and (duration := answers.duration):
        amount = _amount(answers, *duration[1:], _x_unit(fit, whole))
        return f"The {duration.name} {verb} {amount}. In the fitted curve, {text}"
    return f"In the fitted curve, {text}"


def _amount(answers: CurveAnswers, estimate: float, low: float, high: float, units: str) -> str:
    if not answers.fit.rss:
        return with_unit(brief(estimate, 7), units)
    shown = with_unit(lopsided_estimate(estimate, low, high), units)
    return (
        f"{shown} ({level_name(answers.fit.request.level)} {lopsided_limits(estimate, low, high)})"
    )


def _unit(fit: FittedCurve, name: str) -> str:
    whole = fit.model.whole
    if whole is None or name not in whole.own:
        return ""
    units = {"x": _x_unit(fit, whole), "y": unit(fit.model.outcome, fit.design.naming)}
    return units.get(whole.own[name].unit, "")


def _x_unit(fit: FittedCurve, use: Use) -> str:
    return "days" if is_date(use.x, fit.observations) else unit(use.x, fit.design.naming)


def equation_blocks(answers: CurveAnswers) -> Iterator[Block]:
    """In its parameters, then with their values. Nothing for a long one."""
    fit = answers.fit
    expression = unwrapped(fit.model.function.expression)
    if sum(1 for _ in walk(expression)) > _LONGEST_EQUATION:
        return
    # Each value keeps the figures that the curve needs, however uncertain the value is.
    pulls = abs(fit.point.values) * fit.point.lengths / fit.surface.length
    digits = min(15, 4 + round(math.log10(max(1, *pulls))))
    names = fit.model.parameters
    values = {name: brief(x, digits) for name, x in zip(names, fit.point.values, strict=True)}
    outcome = label(fit.model.outcome, Naming())
    yield Equation(
        [maths("hat({}) = {}", outcome, typeset(expression, given)) for given in ({}, values)]
    )


def parameter_table(answers: CurveAnswers) -> Table:
    fit, rows = answers.fit, []
    for name, row in zip(fit.model.parameters, answers.coefficients.rows(), strict=True):
        units, limits = _unit(fit, name), lopsided_limits(row.estimate, row.conf_low, row.conf_high)
        estimate, error = matched(row.estimate, row.std_error, error=row.std_error)
        if fit.rss:  # with the figures that it has in the finding
            estimate = lopsided_estimate(row.estimate, row.conf_low, row.conf_high)
        rows.append([f"{name} ({units})" if units else name, estimate, error, limits])
    header = ["Parameter", "Estimate", "SE", level_name(fit.request.level)]
    method = "Intervals are from the profile likelihood, so they need not be symmetric."
    method = method if fit.request.intervals == "profile" else "Intervals are Wald's: ± t × SE."
    return Table(header, rows, "lrrr", footnote=method if fit.rss else None)


def error_text(fit: FittedCurve, lead: str = "Residual SD s =") -> str:
    if not fit.rss:
        return "There is no random error: the fit is exact."
    size = with_unit(number(fit.sigma), unit(fit.model.outcome, fit.design.naming))
    scope = ", for a row of weight 1" if fit.request.weights else ""
    return f"{lead} {size}, on {fit.df_residual:,} degrees of freedom{scope}."


def meanings(fit: FittedCurve) -> list[str]:
    """What a named curve's parameters stand for."""
    if (whole := fit.model.whole) is None or fit.oddity:
        return []
    x, y = (label(node, fit.design.naming) for node in (whole.x, fit.model.outcome))
    if whole.first_day is not None:
        x = f"time in days since {as_date(whole.first_day)}"
    return [f"{name} is {one.meaning.format(x=x, y=y)}." for name, one in whole.own.items()]


def asked_blocks(answers: CurveAnswers) -> Iterator[Block]:
    return predicting_blocks(answers.prediction, answers.inverse, answers.calibration)


def _invitations(design: Design) -> Iterator[str]:
    yield f"To predict, add {at_example(design)}"
    if design.ranges and not design.predictors[1:]:
        yield (
            f"To read {design.predictors[0]} off the curve, add {Mention('inverse')} and the "
            "outcomes."
        )
