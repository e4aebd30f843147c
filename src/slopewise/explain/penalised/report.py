"""A penalised fit's report, with paragraphs to paste into a paper."""

import math
from collections.abc import Iterator

from slopewise.document.blocks import Block, Document, Heading
from slopewise.document.numbers import brief, fixed
from slopewise.explain.labels import term_label, titled
from slopewise.explain.penalised import screen
from slopewise.explain.penalised.figures import FIGURES, has_figures
from slopewise.explain.penalised.r_code import glmnet_script
from slopewise.explain.report.paper import data_sentences, sample_sentence
from slopewise.explain.report.sections import SOFTWARE, closing_blocks, paper_blocks
from slopewise.explain.validation import folding_text
from slopewise.inference.penalised.answers import PenalisedAnswers
from slopewise.notes import counted, listing

_MOST_NAMED = 15


def penalised_report(answers: PenalisedAnswers) -> Document:
    model = answers.model
    path, curve = ([draw(model)] if has_figures(model) else [] for draw in FIGURES.values())
    blocks: list[Block] = [
        screen.finding_block(answers),
        Heading("The model"),
        *screen.model_blocks(model),
        *path,
        Heading("The strength of the penalty"),
        *screen.choice_blocks(model),
        *curve,
        *screen.asked_blocks(answers),
        *paper_blocks(_methods(answers), _results(answers)),
        *closing_blocks(answers.notes, model.request, glmnet_script(model)),
    ]
    return Document(screen.title(model), blocks)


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
    if answers.validation and answers.validation.nested:
        yield "To validate the model, the choice of λ was repeated within each training set."
    yield "No p-values are given, since the usual ones do not hold for penalised estimates."
    yield SOFTWARE


def _results(answers: PenalisedAnswers) -> Iterator[str]:
    model = answers.model
    yield sample_sentence(model)
    if len(model.lambdas) > 1:
        yield f"Cross-validation chose λ = {brief(model.lambdas[model.chosen], 3)}."
    yield screen.selection_text(model)
    if model.curve:
        yield screen.error_text(answers)
    for scores in answers.validation.scores if answers.validation else ():
        if scores.rmse >= 0:
            slope = f" and the calibration slope {fixed(scores.calibration_slope, 2)}"
            slope = "" if math.isnan(scores.calibration_slope) else slope
            yield (
                f"For the {scores.model.replace('-', ' ')} model, the cross-validated R² was "
                f"{fixed(scores.r_squared, 2)}{slope}."
            )
