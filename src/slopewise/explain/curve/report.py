"""A curve's report: the finding first, then the evidence, text for a paper, and the code."""

from collections.abc import Iterator

from slopewise.diagnostics.curve import CurveChecks
from slopewise.document.blocks import Block, Bullets, Document, Heading, Paragraph
from slopewise.document.numbers import brief
from slopewise.explain.curve import screen
from slopewise.explain.curve.checks import check_blocks
from slopewise.explain.curve.figures import curve_figure
from slopewise.explain.curve.r_code import curve_script
from slopewise.explain.figures.residuals import check_figure
from slopewise.explain.labels import label
from slopewise.explain.phrases import level_percent
from slopewise.explain.report.sections import closing_blocks, paper_blocks
from slopewise.formula.syntax import spell, unwrapped
from slopewise.inference.curve.answers import CurveAnswers
from slopewise.notes import counted, listing
from slopewise.version import VERSION


def curve_report(answers: CurveAnswers, checks: CurveChecks | None) -> Document:
    fit = answers.fit
    blocks: list[Block] = [
        screen.lead_block(answers, checks),
        curve_figure(answers),
        Heading("The curve"),
        *screen.equation_blocks(answers),
        screen.parameter_table(answers),
        *([Bullets(items)] if (items := screen.meanings(fit)) else []),
        Paragraph(screen.error_text(fit)),
        *screen.asked_blocks(answers),
    ]
    if checks:
        blocks += [Heading("Checks"), *check_blocks(answers, checks)]
        blocks += [check_figure(checks.tangent.fit)] if checks.tangent else []
    blocks += [
        *paper_blocks(_methods(answers, checks), _results(answers, checks)),
        *closing_blocks(answers.notes, fit.request, curve_script(fit)),
    ]
    return Document(screen.title(fit), blocks)


def _methods(answers: CurveAnswers, checks: CurveChecks | None) -> Iterator[str]:
    fit, request, design = answers.fit, answers.fit.request, answers.fit.design
    outcome = label(fit.model.outcome, design.naming)
    predictors = [design.naming.label(name) for name in design.predictors]
    weighted = f", weighted by {request.weights}" if request.weights else ""
    yield f"We modelled mean {outcome} as a function of {listing(predictors)},"
    yield f"{spell(unwrapped(fit.model.function.expression))},"
    yield f"by non-linear least squares{weighted}."
    bounds = [f"{name} ≥ {brief(value, 7)}" for name, value in request.lower]
    bounds += [f"{name} ≤ {brief(value, 7)}" for name, value in request.upper]
    if bounds:
        yield f"We constrained {listing(bounds, most=len(bounds))}."
    if request.where:
        yield f"The analysis was restricted to rows where {request.where}."
    method = "the profile likelihood" if request.intervals == "profile" else "Wald's method"
    yield (
        f"{level_percent(request.level)} confidence intervals are by {method} for the "
        "parameters, and by the delta method for the curve."
    )
    if answers.inverse:
        yield f"We read {predictors[0]} off the curve by inverting its bands."
    if checks and checks.tangent:
        yield "We checked the residuals for lack of fit, normality, equal variance and outliers."
    yield f"We used slopewise {VERSION}."


def _results(answers: CurveAnswers, checks: CurveChecks | None) -> Iterator[str]:
    fit = answers.fit
    lost = [(fit.observations.sample.tally.dropped, "for missing values")]
    lost += [(len(set(fit.request.exclude)), "by choice")]
    left_out = listing(f"{count:,} {why}" for count, why in lost if count)
    yield f"The analysis used {counted(fit.n, 'observation')}" + (
        f", after leaving out {left_out}." if left_out else "."
    )
    yield screen.finding(answers)
    yield screen.error_text(fit)
    if checks and (problems := [k for k, found in checks.verdicts.items() if found == "problem"]):
        yield f"The checks found a problem with {listing(problems).replace('_', ' ')}."
