"""A penalised fit's report, with paragraphs to paste into a paper."""

from collections.abc import Iterator

from slopewise.analyses.linear.wording.validation import (
    folding_text,
    validation_methods,
    validation_results,
)
from slopewise.analyses.penalised import screen
from slopewise.analyses.penalised.answers import PenalisedAnswers
from slopewise.analyses.penalised.figures import penalised_gallery
from slopewise.analyses.penalised.r_code import glmnet_script
from slopewise.document.blocks import Block, Heading
from slopewise.document.numbers import brief
from slopewise.notes import counted, listing
from slopewise.prose.labels import term_label, titled
from slopewise.prose.methods import SOFTWARE, data_sentences
from slopewise.prose.paper_results import sample_sentence
from slopewise.prose.phrases import finding_paragraph
from slopewise.results.report import Report

_MOST_NAMED = 15


def penalised_report(answers: PenalisedAnswers) -> Report:
    model = answers.model
    figures = {name: [one.make()] for name, one in penalised_gallery(model).pictures.items()}
    body: list[Block] = [
        finding_paragraph(screen.finding(answers)),
        Heading("The model"),
        *screen.model_blocks(model),
        *figures.get("path", ()),
        Heading("The strength of the penalty"),
        *screen.choice_blocks(model),
        *figures.get("cv", ()),
        *screen.asked_blocks(answers),
    ]
    methods, results = list(_methods(answers)), list(_results(answers))
    return Report(screen.title(model), body, methods, results, glmnet_script(model))


def _methods(answers: PenalisedAnswers) -> Iterator[str]:
    model = answers.model
    design, request, count = model.design, model.request, len(model.design.layout.spans)
    candidates, method = counted(count, "candidate term"), screen.method_phrase(model)
    if count <= _MOST_NAMED:
        candidates += f" ({listing((term_label(design, k) for k in range(count)), most=count)})"
    if request.penalty == "elastic-net":
        method += f" (mixing parameter α = {brief(model.penalty.mix)})"
    outcome = titled(design.terms.outcome, design.naming)
    yield f"We predicted {outcome} from {candidates} by {method}."
    yield "Columns were standardised for fitting, and coefficients are given in their own units."
    if free := screen.unpenalised_terms(model):
        yield f"We did not penalise {listing(term_label(design, k) for k in free)}."
    yield from data_sentences(model)
    how = folding_text(request, model.folds.count)
    if len(model.lambdas) > 1:
        yield (
            f"The penalty λ was chosen from {len(model.lambdas):,} values as the one with the "
            f"least mean squared error in cross-validation over {how}."
        )
    else:
        yield f"The penalty was fixed at λ = {brief(model.lambdas[0], 6)}."
        if model.curve:
            yield f"Its error was estimated by cross-validation over {how}."
    if answers.validation:
        yield from validation_methods(answers.validation)
    yield "No p-values are given, since the usual ones do not hold for penalised estimates."
    yield SOFTWARE


def _results(answers: PenalisedAnswers) -> Iterator[str]:
    model = answers.model
    yield sample_sentence(model)
    if len(model.lambdas) > 1:
        yield f"Cross-validation chose λ = {brief(model.lambdas[model.chosen], 3)}."
    yield screen.selection_text(model, past=True)
    if model.curve:
        yield f"The outcome's SD was {screen.spread_text(model)}."
    if answers.validation:
        yield from validation_results(answers.validation)
    elif model.curve:
        error = screen.in_units(model, model.curve.mse[model.chosen] ** 0.5)
        caveat = ", in the folds that chose λ" if len(model.lambdas) > 1 else ""
        yield f"The cross-validated root mean squared error was {error}{caveat}."
