"""A linear fit as a report: the finding first, then the evidence, then words for a paper."""

from collections.abc import Iterator
from dataclasses import replace

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.figures.catalogue import fit_gallery
from slopewise.analyses.linear.report.paper import method_sentences, refits, result_sentences
from slopewise.analyses.linear.report.r_code import fit_script
from slopewise.analyses.linear.wording.checks import check_blocks
from slopewise.analyses.linear.wording.meaning import error_text, fit_text
from slopewise.analyses.linear.wording.questions import asked_blocks
from slopewise.analyses.linear.wording.screen import lead_block
from slopewise.document.blocks import (
    Block,
    Bullets,
    Document,
    Heading,
    Paragraph,
    Table,
    plain_text,
)
from slopewise.document.gallery import Gallery
from slopewise.effects.answers import Answers
from slopewise.effects.covariates import predictors_of
from slopewise.prose.estimates import estimates_table
from slopewise.prose.meaning import association_text, intercept_text
from slopewise.prose.model import coefficient_table, equation_blocks, report_title
from slopewise.prose.phrases import capitalised
from slopewise.prose.sample import sample_blocks
from slopewise.prose.wording import Wording
from slopewise.results.report import Report

_SHOWING = {"linearity": "partial-residual", "outliers": "added-variable"}

_LONGEST_IN_TEXT = 40  # coefficients; a longer table goes to the end


def fit_report(found: FitAnswers, checks: Checks | None = None) -> Report:
    answers, estimator, fit = found.general, found.estimator, found.estimator.fit
    coefficients, gallery = _coefficients(estimator, "Coefficients"), fit_gallery(answers)
    is_long = len(coefficients.rows) > _LONGEST_IN_TEXT
    estimates = estimates_table(answers)
    with_crude = estimates is not None and len(predictors_of(fit)) > 1
    body: list[Block] = [
        lead_block(answers, checks),
        gallery.figure(),
        *sample_blocks(answers),
        Heading("Estimates"),
        *([estimates] if estimates else []),
        *_shapes(answers, gallery),
        Heading("The model", 2),
        *equation_blocks(fit.design, estimator.coefficients.estimate.tolist()),
        Paragraph("The coefficients are in an appendix.") if is_long else coefficients,
        Bullets([text for text in _model_notes(answers) if text]),
        *asked_blocks(found),
        *(_checks(checks, gallery) if checks else ()),
    ]
    return Report(
        report_title(answers),
        body,
        methods=list(method_sentences(found, checks, with_crude)),
        results=list(result_sentences(found, checks)),
        r_code=fit_script(estimator, answers.calibration),
        appendices=[Document("Coefficients", [coefficients])] if is_long else [],
    )


def _coefficients(estimator: Estimator, caption: str) -> Table:
    table = coefficient_table(estimator)
    rows = [
        [capitalised(plain_text(name), estimator.fit.design.naming), *cells]
        for name, *cells in table.rows
    ]
    return replace(table, rows=rows, caption=caption)


def _shapes(answers: Answers[Estimator], gallery: Gallery) -> Iterator[Block]:
    """A picture of what one number cannot describe, unless the first figure showed it."""
    found = [answers.exposure.adjusted] if answers.exposure else answers.associations
    is_shaped = any(one.form in ("curve", "log") or one.interaction for one in found)
    if is_shaped and gallery.leads_with("forest") and "effects" in gallery.pictures:
        yield gallery.figure("effects")


def _model_notes(answers: Answers[Estimator]) -> Iterator[str]:
    estimator, found = answers.model, answers.associations
    yield from (fit_text(estimator), error_text(estimator))
    if found and not answers.exposure:
        yield intercept_text(estimator)
    if found[1:]:
        words = Wording(estimator.fit.design, answers.request.level)
        yield from (association_text(words, one) for one in found if one.expected)
    if answers.request.randomised:
        yield "Only the exposure was randomised. Any other estimate is an association."
    elif found:
        yield "The estimates are associations, and do not by themselves show a cause."


def _checks(checks: Checks, gallery: Gallery) -> Iterator[Block]:
    yield Heading("Checks of the model", key="checks")
    yield from check_blocks(checks)
    for change, _, refit in refits(checks):
        if len(refit.terms) <= _LONGEST_IN_TEXT:
            yield _coefficients(refit, f"Sensitivity analysis: coefficients {change}")
    wanted = ["checks"]
    if not gallery.leads_with("scatter"):  # which shows a bend or a stray row by itself
        wanted += [name for check, name in _SHOWING.items() if check in checks.assessment.problems]
    yield from (gallery.figure(name) for name in wanted if name in gallery.pictures)
