"""A comparison of models as a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slopewise.analyses.compare.nesting import ComparedModels
from slopewise.analyses.compare.r_code import comparison_script
from slopewise.analyses.compare.screen import (
    aic_sentence,
    comparison_finding,
    fit_table,
    formula_table,
    verdicts,
)
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.document.blocks import Block, Heading, Table
from slopewise.document.numbers import fixed
from slopewise.effects.estimates import FTest, exists
from slopewise.notes import listing
from slopewise.prose.intervals import estimate_text
from slopewise.prose.labels import basis_phrases, column_labels, label, term_label, titled
from slopewise.prose.methods import closing_sentence, data_sentences
from slopewise.prose.paper_results import sample_sentence
from slopewise.prose.phrases import MOST_LISTED, capitalised, finding_paragraph
from slopewise.prose.side_by_side import side_by_side
from slopewise.prose.tables import f_phrase, level_name
from slopewise.results.report import Report

_MOST_ROWS = 60


def comparison_report(comparison: ComparedModels) -> Report:
    estimators = [Estimator.of(model.fit) for model in comparison.models]
    fits, tests = zip(*comparison.models, strict=True)
    fit, level = fits[0], comparison.request.level
    tested = (
        "Nested models were compared by F tests, and all" if any(tests) else "They were compared"
    )
    methods = [
        *model_sentences(fits),
        *data_sentences(fit),
        *estimators[0].method_sentences(),
        f"{tested} by Akaike's information criterion (AIC).",
        closing_sentence(level),
    ]
    body: list[Block] = [
        finding_paragraph(comparison_finding(comparison)),
        Heading("The models"),
        formula_table(comparison.request),
        replace(fit_table(comparison), caption="Fit of each model"),
        coefficients_table(estimators),
    ]
    results = [
        *result_sentences(fits, comparison.r_squared_changes, tests, level),
        *aic_sentence(fits, "had", "was"),
    ]
    script = comparison_script(comparison, estimators[0])
    return Report(f"Comparison of models of {outcome_of(fit)}", body, methods, results, script)


def outcome_of(fit: LinearFit) -> str:
    return titled(fit.design.terms.outcome, fit.design.naming)


def model_sentences(fits: Sequence[LinearFit]) -> Iterator[str]:
    """What each model has. One that has all of the model before only adds to it."""
    yield f"Linear models of {outcome_of(fits[0])} were fitted to the same observations."
    before: dict[object, str] = {}
    for number, parts in enumerate(map(_parts, fits), 1):
        if before and before.keys() < parts.keys():
            added = (name for key, name in parts.items() if key not in before)
            yield f"Model {number} added {listing(added, most=MOST_LISTED)}."
        else:
            names = listing(parts.values(), most=MOST_LISTED) or "only an intercept"
            yield f"Model {number} had {names}."
        before = parts
    if bases := dict.fromkeys(phrase for fit in fits for phrase in basis_phrases(fit.design)):
        yield f"The curves took {listing(bases, most=MOST_LISTED)}."


def _parts(fit: LinearFit) -> dict[object, str]:
    """The name of each term and offset, under a key that is the same in any formula."""
    design, terms = fit.design, fit.design.terms
    parts: dict[object, str] = {
        frozenset(terms.variables[index] for index in term): term_label(design, place)
        for place, term in enumerate(terms.terms)
    }
    parts |= {node: f"{label(node, design.naming)} as an offset" for node in terms.offsets}
    return parts if terms.intercept or fit.spans_constant else parts | {None: "no intercept"}


def result_sentences(
    fits: Sequence[LinearFit], changes: Sequence[float], tests: Sequence[FTest | None], level: float
) -> Iterator[str]:
    yield sample_sentence(fits[0])
    shares = [
        f"{fixed(fit.r_squared, 3)} for model {number}"
        + (f" (a change of {fixed(change, 3)})" if exists(change) else "")
        for number, (fit, change) in enumerate(zip(fits, changes, strict=True), 1)
        if exists(fit.r_squared)
    ]
    if shares:
        yield f"R² was {listing(shares, most=len(shares))}."
    for evidence, larger, smaller, test in verdicts(fits, tests, level):
        better = f"model {larger} fitted better than model {smaller}"
        yield f"There was {evidence} that {better}: {f_phrase(test)}."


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
