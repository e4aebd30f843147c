"""A comparison of models as a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slopewise.document.blocks import Block, Document, Heading, Paragraph, Table
from slopewise.explain.comparisons import estimate_text
from slopewise.explain.labels import column_labels, titled
from slopewise.explain.linear import errors_text
from slopewise.explain.phrases import capitalised, finding_paragraph
from slopewise.explain.questions import comparison_document
from slopewise.explain.report.paper import (
    closing_sentence,
    data_sentences,
    errors_sentences,
    sample_sentence,
)
from slopewise.explain.report.r_linear import comparison_script
from slopewise.explain.report.sections import closing_blocks, paper_blocks
from slopewise.explain.tables import f_phrase, level_name
from slopewise.inference.comparison import Comparison
from slopewise.inference.estimator import Estimator

_MOST_ROWS = 60


def comparison_report(comparison: Comparison) -> Document:
    estimators = [Estimator.of(model.fit) for model in comparison.models]
    fit, blocks = estimators[0].fit, comparison_document(comparison).blocks
    finding = next(block.text for block in blocks if isinstance(block, Paragraph))
    formulas, tests = (block for block in blocks if isinstance(block, Table))
    outcome = titled(fit.design.terms.outcome, fit.design.naming)
    nested = any(model.test for model in comparison.models)
    tested = "Nested models were compared by F tests, and all" if nested else "They were compared"
    methods = [
        f"Linear models of {outcome} were fitted to the same observations.",
        *data_sentences(fit),
        *errors_sentences(estimators[0]),
        f"{tested} by Akaike's information criterion (AIC).",
        closing_sentence(comparison.request.level),
    ]
    report: list[Block] = [
        finding_paragraph(str(finding) or "These models cannot be ranked."),
        Heading("The models"),
        formulas,
        replace(tests, caption="Fit of each model"),
        _coefficients(estimators),
        *paper_blocks(methods, [sample_sentence(fit), *_tests(comparison), str(finding)]),
        *closing_blocks(
            comparison.notes, comparison.request, comparison_script(comparison, estimators[0])
        ),
    ]
    return Document(f"Comparison of models of {outcome}", report)


def _tests(comparison: Comparison) -> Iterator[str]:
    for earlier, (_, test) in enumerate(comparison.models):
        if test and test.p_value >= 0:
            yield f"Model {earlier + 1} against model {earlier} gave {f_phrase(test)}."


def _coefficients(estimators: Sequence[Estimator]) -> Table:
    rows: dict[tuple[str, str], list[str]] = {}
    for index, estimator in enumerate(estimators):
        names = zip(estimator.terms, column_labels(estimator.fit.design), strict=True)
        for name, estimate in zip(names, estimator.coefficients.rows(), strict=True):
            rows.setdefault(name, [""] * len(estimators))[index] = estimate_text(estimate)
    notes = [errors_text(estimators[0]) or ""]
    if len(rows) > _MOST_ROWS:
        notes.append(f"These are the first {_MOST_ROWS} of {len(rows):,} terms.")
    return Table(
        ["Term", *(f"Model {number}" for number in range(1, len(estimators) + 1))],
        [[capitalised(name), *cells] for (_, name), cells in rows.items()][:_MOST_ROWS],
        "l" + "r" * len(estimators),
        f"Coefficients ({level_name(estimators[0].request.level)})",
        footnote=" ".join(notes).strip() or None,
    )
