"""A curve's verdicts in words, and what each problem means for its estimates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from slopewise.diagnostics.curve import CurveChecks, Omission
from slopewise.diagnostics.verdicts import Fan, Finding
from slopewise.document.blocks import Block, Code, Paragraph, Status, Strong, Table, Text
from slopewise.document.numbers import fixed, p_equals, percent
from slopewise.explain.checks import TONES, check_name, detail_text, tests_text
from slopewise.explain.tables import matched
from slopewise.formula.syntax import spell_name
from slopewise.inference.curve.answers import CurveAnswers
from slopewise.notes import listing


def reasons(answers: CurveAnswers, checks: CurveChecks) -> dict[str, str]:
    """Why each verdict is what it is. Empty where nothing needs saying."""
    independence = "judge from the design: repeated measures of one subject are related"
    found = {check: _reason(checks, finding) for check, finding in checks.findings.items()}
    return {"form": _form_reason(answers, checks), "independence": independence, **found}


def _reason(checks: CurveChecks, finding: Finding) -> str:
    if checks.tangent is None:
        return "an exact fit leaves no residuals" if finding.detail else "every bound is reached"
    if isinstance(fan := finding.detail, Fan) and fan.along is not None:
        return "the SD changes along the curve"
    return detail_text(checks.tangent, finding)


def _form_reason(answers: CurveAnswers, checks: CurveChecks) -> str:
    if (lack := checks.lack_of_fit) and checks.form in ("problem", "minor"):
        name, share = answers.fit.design.naming.label(lack.predictor), percent(lack.share, 1)
        return f"the means stray from the curve along {name} ({share} of the residual variance)"
    if checks.tangent is None:
        return _reason(checks, checks.findings["outliers"])
    return "too few rows or values to show a fault" if checks.form == "cannot tell" else ""


def check_headline(checks: CurveChecks) -> str:
    problems = [check_name(k).lower() for k, found in checks.verdicts.items() if found == "problem"]
    return (
        f"But the checks found a problem with {listing(problems)}: see below." if problems else ""
    )


def check_blocks(answers: CurveAnswers, checks: CurveChecks) -> Iterator[Block]:
    why = reasons(answers, checks)
    rows: list[list[Text]] = [
        [check_name(check), Status(verdict, TONES[verdict]), why[check]]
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
    if checks.omission:
        yield from _omission_blocks(answers, checks.omission)
    if ratios := checks.robust_ratios:
        sizes = listing(f"{name} by {fixed(ratio, 2)}" for name, ratio in ratios.items())
        example = spell_name(answers.fit.design.predictors[0])
        yield _advice(
            "Unequal variance",
            f"Robust (HC3) errors would multiply the SE of {sizes}. The band for one individual is "
            "unreliable. Take the logarithm of both sides, or give --weights of 1 / each row's "
            f"variance, such as '1 / {example}^2' if the SD is proportional to {example}.",
        )
    if checks.verdicts["normality"] == "problem":
        yield _advice(
            "Non-normal errors",
            "The band for one individual is unreliable, and with few rows so are the intervals.",
        )


def _advice(lead: str, text: str) -> Paragraph:
    return Paragraph((Strong(f"{lead}. "), text))


def _omission_blocks(answers: CurveAnswers, omission: Omission) -> Iterator[Block]:
    lead, before, request = f"Without row {omission.row}", answers.coefficients, answers.fit.request
    if omission.values is None:
        yield _advice(lead, "The curve cannot be fitted, so the result rests on that row.")
        return
    moves, shifts = abs(omission.values - before.estimate) / before.std_error, []
    for index in np.argsort(-moves)[: np.clip((moves > 1).sum(), 1, 3)]:
        values = before.estimate[index], omission.values[index]
        old, new = matched(*values, error=before.std_error[index])
        shifts.append(f"{answers.fit.model.parameters[index]} was {old} and is now {new}.")
    size = "The estimates move by more" if moves.max() > 1 else "No estimate moves by more"
    yield _advice(
        lead,
        f"{size} than a standard error. {' '.join(shifts)} Look into that row. Unless it is a "
        "mistake, report the fit with and without it.",
    )
    request = replace(request, exclude=(*request.exclude, omission.row))
    yield Code(request.as_command() if request.data_name else request.as_python())
