"""An absorbed fit's report: the finding first, then the evidence, and text for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slopewise.analyses.linear.anova import AnovaRow
from slopewise.analyses.within import screen
from slopewise.analyses.within.answers import WithinAnswers
from slopewise.analyses.within.figures import within_gallery
from slopewise.analyses.within.r_code import within_script
from slopewise.analyses.within.sensitivity import WithinChecks
from slopewise.document.blocks import Block, Bullets, Heading, Paragraph, Table
from slopewise.document.numbers import percent
from slopewise.notes import listing
from slopewise.prose.estimates import estimates_table
from slopewise.prose.labels import label
from slopewise.prose.methods import closing_sentence, fitting_sentences
from slopewise.prose.model import report_title
from slopewise.prose.paper_results import finding_sentences
from slopewise.prose.sample import sample_blocks
from slopewise.results.report import Report


def within_report(
    answers: WithinAnswers, anova: Sequence[AnovaRow] | None, checks: WithinChecks | None
) -> Report:
    model, gallery, estimates = answers.model, within_gallery(answers), _estimates(answers)
    remarks = [screen.fit_text(model), screen.error_text(model), screen.comparison_text(model)]
    body: list[Block] = [
        screen.lead_block(answers, checks),
        gallery.figure(),
        *sample_blocks(answers),
        Heading("Estimates"),
        *([estimates] if estimates else []),
        Heading("The model", 2),
        Paragraph(screen.levels_text(model)),
        replace(screen.slope_table(model), caption="Coefficients"),
        Bullets(remarks),
        *screen.asked_blocks(answers, anova),
    ]
    if checks:
        body += [Heading("Checks of the model"), *screen.check_blocks(checks)]
        body += [gallery.figure("checks")] if "checks" in gallery.pictures else []
    with_crude = estimates is not None and len(estimates.header) > 3
    return Report(
        f"{report_title(answers)}, within each {model.unit}",
        body,
        methods=list(_methods(answers, checks, with_crude)),
        results=list(_results(answers, checks)),
        r_code=within_script(model),
    )


def _estimates(answers: WithinAnswers) -> Table | None:
    if (table := estimates_table(answers)) is None:
        return None
    model = answers.model
    remarks = [f"Every estimate compares rows of the same {model.unit}."]
    if len(table.header) > 3:
        remarks.append("Crude ones allow for no other predictor.")
    remarks += [_absorbed_text(answers), model.errors_note or ""]
    return replace(table, footnote=" ".join(filter(None, remarks)))


def _absorbed_text(answers: WithinAnswers) -> str:
    model = answers.model
    names = listing(label(node, model.fit.design.naming) for node in answers.absorbed)
    them = "them" if answers.absorbed[1:] else "it"
    return names and (
        f"Since {names} did not change within any {model.unit}, the intercepts allowed for {them}."
    )


def _methods(answers: WithinAnswers, checks: WithinChecks | None, crude: bool) -> Iterator[str]:
    yield from fitting_sentences(answers, crude)
    if absorbed := _absorbed_text(answers):
        yield absorbed
    if checks:
        yield (
            "Linearity, independence, normality, equal variance and outliers were assessed from "
            "the residuals."
        )
    yield closing_sentence(answers.request.level)


def _results(answers: WithinAnswers, checks: WithinChecks | None) -> Iterator[str]:
    model = answers.model
    sample, *findings = finding_sentences(answers)
    yield sample
    yield (
        f"They came from {model.fit.absorption.levels:,} levels of {model.unit}, and all "
        "comparisons were within a level."
    )
    yield from findings
    yield f"The model accounted for {percent(model.r_squared, 1)} of the variance within levels."
    if checks and checks.problems:
        yield f"The checks found a problem with {listing(checks.problems).replace('_', ' ')}."
        for remedy in checks.remedies:
            outcome = "changed" if remedy.changes else "held"
            yield f"{remedy.title}, as a sensitivity analysis, the conclusions {outcome}."
