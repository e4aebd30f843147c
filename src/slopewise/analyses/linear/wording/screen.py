"""A linear fit as people read it, in the order of the four modelling steps."""

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.wording.checks import check_blocks, checked_finding
from slopewise.analyses.linear.wording.meaning import error_text, fit_text
from slopewise.analyses.linear.wording.questions import asked_blocks
from slopewise.document.blocks import (
    Block,
    Document,
    Heading,
    Paragraph,
)
from slopewise.effects.answers import Answers
from slopewise.notes import distinct
from slopewise.prose.model import coefficient_table, equation_blocks, meaning_blocks
from slopewise.prose.phrases import finding_paragraph, model_title
from slopewise.prose.tables import notes_section


def fit_document(found: FitAnswers, checks: Checks | None = None) -> Document:
    answers, estimator = found.general, found.estimator
    blocks: list[Block] = [
        lead_block(answers, checks),
        Heading("1. The model for the mean"),
        *equation_blocks(estimator.fit.design, estimator.coefficients.estimate.tolist()),
        coefficient_table(estimator),
        Heading("2. The error"),
        Paragraph(error_text(estimator)),
    ]
    evaluation = [Paragraph(text)] if (text := fit_text(estimator)) else []
    if evaluation or checks:
        blocks += [Heading("3. The fit", key="checks"), *evaluation]
        blocks += check_blocks(checks) if checks else ()
    blocks += [
        Heading("4. Estimates and predictions"),
        *meaning_blocks(answers, checked_finding(answers, checks)[0]),
        *asked_blocks(found),
    ]
    notes = distinct(found.notes, checks.notes if checks else ())
    return Document(title(estimator), [*blocks, *notes_section(notes)])


def title(estimator: Estimator) -> str:
    return model_title("Linear regression", estimator.request.formula or "y ~ x", estimator.fit.n)


def lead_block(answers: Answers[Estimator], checks: Checks | None) -> Block:
    """The finding, and whether the checks put it in doubt."""
    return finding_paragraph(*checked_finding(answers, checks))
