"""A curve's report: the finding first, then the evidence, text for a paper, and the code."""

from collections.abc import Iterator

from slopewise.analyses.curve import screen
from slopewise.analyses.curve.answers import CurveAnswers
from slopewise.analyses.curve.check_wording import check_blocks
from slopewise.analyses.curve.checks import CurveChecks
from slopewise.analyses.curve.figures import curve_figure
from slopewise.analyses.curve.methods import bounds_text, interval_method, modelling_clause
from slopewise.analyses.curve.r_code import curve_script
from slopewise.analyses.linear.figures.residuals import check_figure
from slopewise.document.blocks import Block, Bullets, Heading, Paragraph
from slopewise.notes import listing
from slopewise.prose.calibration import calibration_methods, calibration_results
from slopewise.prose.figures.calibration import calibration_figure
from slopewise.prose.inverse import inverse_results
from slopewise.prose.methods import SOFTWARE, data_sentences
from slopewise.prose.paper_results import sample_sentence
from slopewise.prose.phrases import level_percent
from slopewise.prose.tables import sentence
from slopewise.results.report import Report


def curve_report(answers: CurveAnswers, checks: CurveChecks | None) -> Report:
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
        *([calibration_figure(answers.calibration)] if answers.calibration else []),
    ]
    if checks:
        blocks += [Heading("Checks of the model"), *check_blocks(answers, checks)]
        blocks += [check_figure(checks.tangent.fit)] if checks.tangent else []
    methods, results = list(_methods(answers, checks)), list(_results(answers, checks))
    return Report(
        screen.title(fit), blocks, methods, results, curve_script(fit, answers.calibration)
    )


def _methods(answers: CurveAnswers, checks: CurveChecks | None) -> Iterator[str]:
    fit, request, design = answers.fit, answers.fit.request, answers.fit.design
    yield sentence(f"{modelling_clause(fit.model, design)}.")
    if bounds := bounds_text(request):
        yield f"The fit was constrained by {bounds}."
    yield from data_sentences(fit)
    yield (
        f"We calculated {level_percent(request.level)} confidence intervals by "
        f"{interval_method(request)} for the parameters, and by the delta method for the curve."
    )
    if answers.inverse:
        predictor = design.naming.label(design.predictors[0])
        yield f"Values of {predictor} were read off the curve by inverting its bands."
    if answers.calibration:
        yield from calibration_methods(answers.calibration)
    if checks and checks.tangent:
        yield "Lack of fit, normality, equal variance and outliers were assessed from residuals."
    yield SOFTWARE


def _results(answers: CurveAnswers, checks: CurveChecks | None) -> Iterator[str]:
    fit = answers.fit
    yield sample_sentence(fit)
    yield screen.estimates_text(answers, "was")
    yield screen.error_text(fit, "The residual SD was")
    if answers.inverse:
        yield from inverse_results(answers.inverse)
    if answers.calibration:
        yield from calibration_results(answers.calibration)
    if checks and (problems := [k for k, found in checks.verdicts.items() if found == "problem"]):
        yield f"The checks found a problem with {listing(problems).replace('_', ' ')}."
