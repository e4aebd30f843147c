"""An absorbed fit as people read it, in the order of the four modelling steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slopewise.analyses.linear.anova import AnovaRow
from slopewise.analyses.linear.wording.departures import check_name, verdict_status
from slopewise.analyses.linear.wording.questions import anova_blocks
from slopewise.analyses.within.answers import WithinAnswers
from slopewise.analyses.within.model import WithinModel
from slopewise.analyses.within.sensitivity import WithinChecks
from slopewise.document.blocks import (
    Action,
    Block,
    Bullets,
    Document,
    Heading,
    Paragraph,
    Table,
    Text,
)
from slopewise.document.numbers import fixed, number, percent
from slopewise.effects.estimates import exists
from slopewise.notes import counted
from slopewise.prose.finding import finding_text
from slopewise.prose.labels import column_labels, label, unit
from slopewise.prose.meaning import MOST_IN_A_SENTENCE, association_text, effects_table
from slopewise.prose.phrases import finding_paragraph, model_title
from slopewise.prose.questions import comparing_blocks
from slopewise.prose.tables import estimate_table, f_phrase, notes_section
from slopewise.prose.wording import Wording, with_unit


def within_document(
    answers: WithinAnswers, anova: Sequence[AnovaRow] | None, checks: WithinChecks | None
) -> Document:
    model = answers.model
    blocks: list[Block] = [
        lead_block(answers, checks),
        Heading("1. The model for the mean"),
        Paragraph(levels_text(model)),
        slope_table(model),
        Heading("2. The error"),
        Paragraph(error_text(model)),
        Heading("3. The fit", key="checks"),
        Paragraph(fit_text(model)),
        *(check_blocks(checks) if checks else ()),
        Heading("4. Estimates"),
        *_meaning_blocks(answers, within_finding(answers, checks.headline if checks else "")),
        *asked_blocks(answers, anova),
        *notes_section(answers.notes),
    ]
    kind = f"Regression within {model.fit.absorption.column}"
    return Document(model_title(kind, model.request.formula or "", model.fit.n), blocks)


def within_finding(answers: WithinAnswers, warning: str = "") -> str:
    lead = f"Within each {answers.model.unit},"
    text = finding_text(answers, f"{lead} {warning}")
    return f"{lead} {text[:1].lower()}{text[1:]}"


def lead_block(answers: WithinAnswers, checks: WithinChecks | None) -> Paragraph:
    warning = checks.headline if checks else ""
    return finding_paragraph(within_finding(answers, warning), warning)


def levels_text(model: WithinModel) -> str:
    absorption = model.fit.absorption
    sizes = absorption.sizes[absorption.sizes > 0]
    fewest, most = sizes.min(), counted(sizes.max(), "row")
    each = most if fewest == sizes.max() else f"{fewest:,.0f} to {most}"
    return (
        f"Each {model.unit} has its own intercept, which is not shown: "
        f"{counted(absorption.levels, 'level')}, with {each} each."
    )


def slope_table(model: WithinModel) -> Table:
    names, flat = column_labels(model.fit.design)[1:], model.fit.absorption.flat
    table = estimate_table(
        "Term", names, model.slopes.rows(), model.request.level, footnote=model.errors_note
    )
    blanks = [""] * (len(table.header) - 2)
    rows = [
        [row[0], "absorbed", *blanks] if column in flat else row
        for column, row in enumerate(table.rows, 1)
    ]
    return replace(table, rows=rows)


def error_text(model: WithinModel) -> str:
    fit = model.fit
    if model.is_exact:
        return "There is no random error: the fit is exact."
    size = with_unit(number(fit.sigma), unit(fit.design.terms.outcome, fit.design.naming))
    scope = ", for a row of weight 1" if model.request.weights else ""
    return (
        f"Residual SD within each {model.unit} s = {size}, on {fit.df_residual:,} degrees of "
        f"freedom{scope}."
    )


def fit_text(model: WithinModel) -> str:
    fit, test = model.fit, model.overall
    outcome = label(fit.design.terms.outcome, fit.design.naming)
    text = (
        f"Within R² = {fixed(fit.r_squared, 3)}: the model accounts for {percent(fit.r_squared)} "
        f"of the variation in {outcome} within each {model.unit}."
    )
    return f"{text} {f_phrase(test)}." if exists(test.p_value) else text


def comparison_text(model: WithinModel) -> str:
    return (
        f"Each {model.unit} is compared with itself, so whatever stays the same within one, "
        "measured or not, is allowed for. What changes alongside a predictor may still confound it."
    )


def check_blocks(checks: WithinChecks) -> Iterator[Block]:
    rows: list[list[Text]] = [
        [check_name(name), verdict_status(one.verdict), one.reason]
        for name, one in checks.judgements.items()
    ]
    yield Table([], rows, "lll")
    for remedy in checks.remedies:
        yield from (Paragraph(remedy.message), Action.of(remedy.request))


def asked_blocks(answers: WithinAnswers, anova: Sequence[AnovaRow] | None) -> Iterator[Block]:
    if anova and answers.request.anova:
        yield from anova_blocks(answers.model, anova, answers.request.anova)
    yield from comparing_blocks(answers)
    if answers.means:
        yield Paragraph(
            f"The means are for these levels of {answers.model.unit}. Their intervals, unlike the "
            "differences', leave out how far another sample's would differ."
        )


def _meaning_blocks(answers: WithinAnswers, said: str) -> Iterator[Block]:
    model = answers.model
    words, found = Wording(model.fit.design, model.request.level), answers.associations
    yield Paragraph(comparison_text(model))
    if answers.exposure:
        found = [answers.exposure.adjusted]
        if answers.exposure.adjustments:
            yield Paragraph(f"Before adjustment: {association_text(words, answers.exposure.crude)}")
    if texts := [text for one in found if (text := association_text(words, one))[1:] not in said]:
        yield Bullets(texts)
    for one in found:
        if len(one.effects) > MOST_IN_A_SENTENCE:
            yield effects_table(words, one, f"By {words.name(one.predictor.node)}")
