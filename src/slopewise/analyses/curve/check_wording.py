"""A curve's verdicts in words, and what each problem means for its estimates."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from slopewise.analyses.curve.answers import CurveAnswers
from slopewise.analyses.curve.checks import CurveChecks, Omission
from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.curve.request import CurveRequest
from slopewise.analyses.linear.checks.departures import Fan, Judgement
from slopewise.analyses.linear.wording.departures import (
    check_name,
    detail_text,
    tests_text,
    verdict_status,
)
from slopewise.analyses.linear.wording.remedies import advice_on_rows
from slopewise.document.blocks import Action, Block, Paragraph, Strong, Table, Text
from slopewise.document.numbers import fixed, p_equals, percent
from slopewise.formula.logarithms import logarithm
from slopewise.formula.parser import parse_formula
from slopewise.formula.syntax import spell
from slopewise.mentions import Mention
from slopewise.notes import listing, rows_named
from slopewise.prose.intervals import matched

_LARGE_SAMPLE = 50


def reasons(answers: CurveAnswers, checks: CurveChecks) -> dict[str, str]:
    """Why each verdict is what it is. Empty where nothing needs saying."""
    independence = "judge from the design: repeated measures of one subject are related"
    found = {check: _reason(checks, judgement) for check, judgement in checks.judgements.items()}
    return {"form": _form_reason(answers, checks), "independence": independence, **found}


def _reason(checks: CurveChecks, judgement: Judgement) -> str:
    if checks.tangent is None:
        return "an exact fit leaves no residuals" if judgement.detail else "every bound is reached"
    if isinstance(fan := judgement.detail, Fan) and fan.along is not None:
        return "the SD changes along the curve"
    return detail_text(checks.tangent, judgement)


def _form_reason(answers: CurveAnswers, checks: CurveChecks) -> str:
    if (lack := checks.lack_of_fit) and checks.form in ("problem", "minor"):
        name, share = answers.fit.design.naming.label(lack.predictor), percent(lack.share, 1)
        return f"the means stray from the curve along {name} ({share} of the residual variance)"
    if checks.tangent is None:
        return _reason(checks, checks.judgements["outliers"])
    return "too few rows or values to show a fault" if checks.form == "cannot tell" else ""


def check_headline(checks: CurveChecks) -> str:
    problems = [check_name(k).lower() for k, found in checks.verdicts.items() if found == "problem"]
    return (
        f"But the checks found a problem with {listing(problems)}: see below." if problems else ""
    )


def check_blocks(answers: CurveAnswers, checks: CurveChecks) -> Iterator[Block]:
    why = reasons(answers, checks)
    rows: list[list[Text]] = [
        [check_name(check), verdict_status(verdict), why[check]]
        for check, verdict in checks.verdicts.items()
    ]
    tests = tests_text(checks.tests)
    if checks.lack_of_fit:
        tests = f"{tests} Lack of fit: {p_equals(checks.lack_of_fit.test.p_value)}.".strip()
    yield Table([], rows, "lll", footnote=tests or None)
    if checks.form == "problem":
        yield _advice(
            "The form",
            "The estimates describe a curve that the data do not follow. Plot the fit, and try "
            "another shape, or look for groups that need curves of their own.",
        )
    if checks.robust_ratios:  # before any outlier, which a fan can make
        yield from _spread_blocks(answers.fit, checks)
    if checks.omission:
        yield from _omission_blocks(answers, checks.omission)
    if checks.verdicts["normality"] == "problem":
        few = ", and with few rows so are the intervals" if answers.fit.n < _LARGE_SAMPLE else ""
        yield _advice("Non-normal errors", f"The band for one individual is unreliable{few}.")


def _spread_blocks(fit: FittedCurve, checks: CurveChecks) -> Iterator[Block]:
    ratios, logged = (checks.robust_ratios or {}).items(), _on_log_scale(fit)
    sizes = listing(f"{name} by {fixed(ratio, 2)}" for name, ratio in ratios)
    if logged:
        remedy = "As the SD grows with the fitted value, take the logarithm of both sides."
    elif fit.request.weights:
        remedy = (
            f"These {Mention('weights')} do not match the spread. They should be 1 / each row's "
            "variance."
        )
    else:
        remedy = f"Give {Mention('weights')} of 1 / each row's variance."
    if checks.omission:
        remedy += " Do that first: where the spread is wide, an ordinary row can look extreme."
    yield _advice(
        "Unequal variance",
        f"Allowing for it would multiply the SE of {sizes} (by the HC3 formula). The band for one "
        f"individual is unreliable. {remedy}",
    )
    if logged:
        yield Action.of(logged)


def _on_log_scale(fit: FittedCurve) -> CurveRequest | None:
    """Both sides logged, from these estimates, if they are positive and the SD grows with them."""
    y, fitted, request = fit.surface.outcome, fit.fitted, fit.request
    if request.weights or logarithm(fit.model.outcome) or min(y.min(), fitted.min()) <= 0:
        return None
    sizes, upper = abs(y - fitted), fitted > fitted.mean()
    if upper.all() or not upper.any() or sizes[upper].mean() < 1.25 * sizes[~upper].mean():
        return None
    right = parse_formula(str(request.formula)).predictors
    values = fit.bounds.clipped(np.array([float(f"{x:.6g}") for x in fit.point.values]))
    return replace(
        request,
        formula=f"log({spell(fit.model.outcome)}) ~ log({spell(right)})",
        start=tuple(zip(fit.model.parameters, values.tolist(), strict=True)),
        inverse=tuple(math.log(value) for value in request.inverse if value > 0),
    )


def _advice(lead: str, text: str) -> Paragraph:
    return Paragraph((Strong(f"{lead}. "), text))


def _omission_blocks(answers: CurveAnswers, omission: Omission) -> Iterator[Block]:
    lead, before, request = (
        f"Without {rows_named(omission.rows)}",
        answers.coefficients,
        answers.fit.request,
    )
    if omission.values is None:
        yield _advice(lead, "The curve cannot be fitted, so the result rests on what was left out.")
        return
    moves, shifts = abs(omission.values - before.estimate) / before.std_error, []
    for index in np.argsort(-moves)[: np.clip((moves > 1).sum(), 1, 3)]:
        values = before.estimate[index], omission.values[index]
        old, new = matched(*values, error=before.std_error[index])
        shifts.append(f"{answers.fit.model.parameters[index]} was {old} and is now {new}.")
    size = "The estimates move by more" if moves.max() > 1 else "No estimate moves by more"
    yield _advice(
        lead,
        f"{size} than a standard error. {' '.join(shifts)} {advice_on_rows(omission.rows)}",
    )
    yield Action.of(replace(request, exclude=(*request.exclude, *omission.rows)))
