"""A pooled fit's report: the finding first, then the gaps, the evidence, and text for a paper."""

from collections.abc import Iterator
from dataclasses import replace

from slopewise.analyses.imputation.answers import PooledAnswers
from slopewise.analyses.imputation.figures import pooled_gallery
from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.r_code import pooled_script
from slopewise.analyses.imputation.wording import screen
from slopewise.analyses.imputation.wording.methods import CHECKED, COMPLETE_TOO
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.wording.meaning import error_text, fit_text
from slopewise.document.blocks import Block, Bullets, Heading, Paragraph, Table
from slopewise.document.numbers import percent
from slopewise.effects.associations import associations, exposure
from slopewise.effects.covariates import predictors_of
from slopewise.effects.estimates import exists
from slopewise.notes import listing
from slopewise.prose.estimates import estimates_table
from slopewise.prose.meaning import effects_text, is_short
from slopewise.prose.methods import closing_sentence, fitting_sentences
from slopewise.prose.model import coefficient_table, equation_blocks, report_title
from slopewise.prose.paper_results import finding_sentences, sample_sentence
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.sample import sample_table
from slopewise.prose.wording import Wording
from slopewise.results.passages import Cite, caption_of
from slopewise.results.report import Report


def pooled_report(found: PooledAnswers, checks: Checks | None) -> Report:
    answers, model = found.general, found.model
    gallery, estimates = pooled_gallery(answers), estimates_table(answers)
    with_crude = estimates is not None and len(predictors_of(model.fit)) > 1
    figure, table_one = gallery.figure(), _table_one(model)
    coefficients = replace(coefficient_table(model), caption="Coefficients")
    compared = screen.imputation_table(model, screen.coefficient_lines(model))
    asked = list(screen.asked_blocks(found))
    body: list[Block] = [
        finding_paragraph(*screen.finding_parts(found, checks)),
        figure,
        Heading("The sample"),
        Paragraph(sample_sentence(model.fit)),
        *table_one,
        Heading("Missing values"),
        *screen.gap_blocks(model),
        *([gallery.figure("imputed")] if "imputed" in gallery.pictures else []),
        Heading("Estimates"),
        *([estimates] if estimates else []),
        Heading("The model", 2),
        *equation_blocks(model.fit.design, model.coefficients.estimate.tolist()),
        coefficients,
        compared,
        *screen.precision_blocks(found.doubt, found.request, len(model.copies)),
        Bullets([text for text in (fit_text(model), error_text(model, model.sigma_df)) if text]),
        *asked,
    ]
    exhibits = [
        figure,
        *table_one,
        *([estimates] if estimates else []),
        coefficients,
        compared,
        *asked,
    ]
    cited = Cite(list(filter(None, map(caption_of, exhibits))), "Details are in")
    if checks:
        body += [Heading("Checks of the model"), *screen.check_blocks(found.request, checks)]
        body += [gallery.figure("checks")] if "checks" in gallery.pictures else []
    return Report(
        f"{report_title(answers)}, with multiple imputation",
        body,
        methods=list(_methods(found, checks, with_crude)),
        results=[*_results(found, checks), cited],
        r_code=pooled_script(model),
    )


def _table_one(model: PooledModel) -> list[Table]:
    """Of what was observed."""
    if model.observed and (table := sample_table(model.fit.on(model.observed))).rows:
        return [table]
    return []


def _methods(found: PooledAnswers, checks: Checks | None, with_crude: bool) -> Iterator[str]:
    yield from fitting_sentences(found.general, with_crude)
    if found.model.fewer_rows:
        yield COMPLETE_TOO
    if checks:
        yield CHECKED
    yield closing_sentence(found.request.level)


def _complete_sentences(model: PooledModel) -> Iterator[str]:
    """The exposure's estimate, or the one predictor's. The table has any others."""
    if (complete := model.fewer_rows) is None:
        return
    request, rows = model.request, f"the {complete.fit.n:,} complete observations alone"
    found = (
        [exposure(complete, request.exposure).adjusted]
        if request.exposure
        else associations(complete)
    )
    if len(found) == 1 and is_short(found[0]):
        words = Wording(complete.fit.design, request.level)
        yield f"In {rows}, {effects_text(words, found[0], 'was')}"
    else:
        yield f"Estimates from {rows} are tabulated for comparison."


def _results(found: PooledAnswers, checks: Checks | None) -> Iterator[str]:
    model = found.model
    yield from finding_sentences(found.general)
    if model.fit.df_model and exists(model.r_squared):
        yield f"The model accounted for {percent(model.r_squared, 1)} of the variance."
    yield from _complete_sentences(model)
    if fractions := [one for one in model.coefficients.fraction_missing if one > 0]:
        yield f"The fraction of missing information was at most {percent(max(fractions))}."
    if found.doubt:
        yield f"Monte Carlo error could change the conclusion on {listing(found.doubt.names)}."
    if checks and checks.assessment.problems:
        problems = listing(checks.assessment.problems).replace("_", " ")
        yield f"The checks found a problem with {problems}."
