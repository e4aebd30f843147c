"""A comparison of models as a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slopewise.analyses.compare.nesting import ComparedModels
from slopewise.analyses.compare.r_code import comparison_script
from slopewise.analyses.compare.screen import (
    comparison_finding,
    fit_table,
    formula_table,
)
from slopewise.analyses.linear.estimator import Estimator
from slopewise.document.blocks import Block, Heading, Table
from slopewise.document.numbers import fixed
from slopewise.effects.estimates import FTest, exists
from slopewise.notes import listing
from slopewise.prose.intervals import estimate_text
from slopewise.prose.labels import column_labels, titled
from slopewise.prose.methods import closing_sentence, data_sentences
from slopewise.prose.paper_results import sample_sentence
from slopewise.prose.phrases import capitalised, finding_paragraph
from slopewise.prose.side_by_side import side_by_side
from slopewise.prose.tables import f_phrase, level_name
from slopewise.results.report import Report

_MOST_ROWS = 60


def comparison_report(comparison: ComparedModels) -> Report:
    estimators = [Estimator.of(model.fit) for model in comparison.models]
    fit, finding = estimators[0].fit, comparison_finding(comparison)
    outcome = titled(fit.design.terms.outcome, fit.design.naming)
    nested = any(model.test for model in comparison.models)
    tested = "Nested models were compared by F tests, and all" if nested else "They were compared"
    methods = [
        f"Linear models of {outcome} were fitted to the same observations.",
        *data_sentences(fit),
        *estimators[0].method_sentences(),
        f"{tested} by Akaike's information criterion (AIC).",
        closing_sentence(comparison.request.level),
    ]
    body: list[Block] = [
        finding_paragraph(finding or "These models cannot be ranked."),
        Heading("The models"),
        formula_table(comparison.request),
        replace(fit_table(comparison), caption="Fit of each model"),
        coefficients_table(estimators),
    ]
    tests = test_sentences([model.test for model in comparison.models])
    results = [sample_sentence(fit), *_r_squared_sentence(comparison), *tests, finding]
    script = comparison_script(comparison, estimators[0])
    return Report(f"Comparison of models of {outcome}", body, methods, results, script)


def _r_squared_sentence(comparison: ComparedModels) -> Iterator[str]:
    each = zip(comparison.models, comparison.r_squared_changes, strict=True)
    parts = [
        f"{fixed(model.fit.r_squared, 3)} for model {number}"
        + (f" (a change of {fixed(change, 3)})" if exists(change) else "")
        for number, (model, change) in enumerate(each, 1)
        if exists(model.fit.r_squared)
    ]
    if parts:
        yield f"R² was {listing(parts, most=len(parts))}."


def test_sentences(tests: Sequence[FTest | None]) -> Iterator[str]:
    for earlier, test in enumerate(tests):
        if test and exists(test.p_value):
            yield f"Model {earlier + 1} against model {earlier} gave {f_phrase(test)}."


def coefficients_table(estimators: Sequence[Estimator]) -> Table:
    def column(estimator: Estimator) -> dict[tuple[str, str], list[str]]:
        names = zip(estimator.terms, column_labels(estimator.fit.design), strict=True)
        cells = ([estimate_text(estimate)] for estimate in estimator.coefficients.rows())
        return dict(zip(names, cells, strict=True))

    rows = side_by_side([column(estimator) for estimator in estimators], 1)
    notes = [estimators[0].errors_note or ""]
    if len(rows) > _MOST_ROWS:
        notes.append(f"These are the first {_MOST_ROWS} of {len(rows):,} terms.")
    return Table(
        ["Term", *(f"Model {number}" for number in range(1, len(estimators) + 1))],
        [
            [capitalised(name, estimators[0].fit.design.naming), *cells]
            for (_, name), cells in rows.items()
        ][:_MOST_ROWS],
        "l" + "r" * len(estimators),
        f"Coefficients ({level_name(estimators[0].request.level)})",
        footnote=" ".join(notes).strip() or None,
    )
