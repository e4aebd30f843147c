"""What a penalised fit found: on the screen, and as parts of its report."""

import math
from collections.abc import Iterator

import numpy as np

from slopewise.analyses.linear.wording.validation import folding_text, validation_blocks
from slopewise.analyses.penalised.answers import PenalisedAnswers
from slopewise.analyses.penalised.fitting import PenalisedModel
from slopewise.analyses.penalised.predictor import PenalisedPredictor
from slopewise.document.blocks import Block, Document, Heading, Paragraph, Table
from slopewise.document.numbers import brief, number
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.numerics.arrays import Indexes
from slopewise.prose.labels import column_labels, label, term_label, unit
from slopewise.prose.model import equation_blocks
from slopewise.prose.phrases import finding_paragraph, model_title
from slopewise.prose.questions import predicting_blocks
from slopewise.prose.tables import notes_section, sentence
from slopewise.prose.wording import with_unit

_MOST_ROWS = 40
_PAST = {
    "leaves": "left",
    "drops": "dropped",
    "shrinks": "shrank",
    "predicts": "predicted",
    "keeps": "kept",
    "are": "were",
}
_NAMES = {"lasso": "lasso", "ridge": "ridge regression", "elastic-net": "elastic net"}


def penalised_document(answers: PenalisedAnswers) -> Document:
    model = answers.model
    blocks: list[Block] = [
        finding_paragraph(finding(answers)),
        Heading("The model"),
        *model_blocks(model),
        Heading("The strength of the penalty", key="cv"),
        *choice_blocks(model),
        *asked_blocks(answers),
    ]
    return Document(title(model), [*blocks, *notes_section(answers.notes)])


def method_name(model: PenalisedModel) -> str:
    return _NAMES[str(model.request.penalty)]


def method_phrase(model: PenalisedModel) -> str:
    """'the lasso', but 'ridge regression'"""
    return method_name(model) if model.request.penalty == "ridge" else f"the {method_name(model)}"


def title(model: PenalisedModel) -> str:
    return model_title(sentence(method_name(model)), str(model.request.formula), model.n)


def finding(answers: PenalisedAnswers) -> str:
    return f"{selection_text(answers.model)} {error_text(answers)}".strip()


def by_size(model: PenalisedModel, step: int) -> Indexes:
    """The model columns whose coefficients are not zero, the largest per SD first."""
    sizes = abs(model.coefficients(step)) * model.scales[:-1]
    return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]


def labels_of(model: PenalisedModel) -> list[str]:
    """One for each model column, the constant among them."""
    return [*([] if model.penalty.intercept else [""]), *column_labels(model.design)]


def unpenalised_terms(model: PenalisedModel) -> list[int]:
    return [k for k, span in enumerate(model.design.layout.spans) if model.penalty.free[span.start]]


def selection_text(model: PenalisedModel, past: bool = False) -> str:
    def verb(present: str) -> str:
        return _PAST[present] if past else present

    design, layout = model.design, model.design.layout
    owners = [layout.columns[column].term for column in by_size(model, model.chosen)]
    free = unpenalised_terms(model)
    kept = [term for term in dict.fromkeys(owners) if term not in free]
    total, outcome = len(layout.spans) - len(free), label(design.terms.outcome, design.naming)
    names = listing((term_label(design, term) for term in kept[:8]), len(kept))
    lead = f"To predict {outcome}, {method_phrase(model)}"
    noun = "other term" if free else "term"
    if free:
        spared = listing(term_label(design, term) for term in free)
        lead += f" {verb('leaves')} {spared} unpenalised and"
    every = {1: f"the only {noun}", 2: f"both {noun}s"}.get(total, f"all {total:,} {noun}s")
    if not kept:
        return f"{lead} {verb('drops')} {every}."
    if model.chosen == 0 and not model.request.lambda_:
        reason = f"a weaker penalty {verb('predicts')} no better"
        return f"{lead} {verb('shrinks')} {every} to nearly 0, since {reason}."
    amount = every if len(kept) == total else f"{len(kept):,} of {counted(total, noun)}"
    order = f". From the largest effect per SD down, they {verb('are')}" if len(kept) > 1 else ":"
    return f"{lead} {verb('keeps')} {amount}{order} {names}."


def error_text(answers: PenalisedAnswers) -> str:
    model = answers.model
    if model.curve is None:
        return ""
    rmse = math.sqrt(model.curve.mse[model.chosen])
    error = in_units(model, answers.validation.scores[0].rmse if answers.validation else rmse)
    return f"Its cross-validated error (RMSE) is {error}, against an SD of {spread_text(model)}."


def in_units(model: PenalisedModel, size: float) -> str:
    return with_unit(brief(size, 3), unit(model.design.terms.outcome, model.design.naming))


def spread_text(model: PenalisedModel) -> str:
    beyond = " beyond the offset" if model.design.terms.offsets else ""
    return in_units(model, model.outcome_sd) + beyond


def model_blocks(model: PenalisedModel) -> Iterator[Block]:
    predictor, estimates = PenalisedPredictor.unsmeared(model), model.coefficients(model.chosen)
    if 0 < model.kept[model.chosen] <= _MOST_ROWS:
        named = dict(zip(model.design.layout.names, estimates.tolist(), strict=True))
        names = predictor.design.layout.names[predictor.design.shown]
        yield from equation_blocks(predictor.design, [named.get(x) or math.nan for x in names])
    yield coefficient_table(model)


def coefficient_table(model: PenalisedModel) -> Table:
    """Every column in order, or of a long model only the largest that were kept."""
    curve, labels, total = model.curve, labels_of(model), model.design.layout.width - 2
    estimates, kept = model.coefficients(model.chosen), model.kept[model.chosen]
    columns = list(range(1, total + 1))
    footnote = "Per SD is the estimate times its column's SD, so that sizes can be compared."
    if total > _MOST_ROWS:
        columns = by_size(model, model.chosen)[:_MOST_ROWS].tolist()
        shown = f"the {len(columns)} largest of the" if kept > len(columns) else "the"
        footnote += (
            f" Shown are {shown} {counted(kept, 'column')} kept; {Mention('json')} has all "
            f"{total:,}."
        )
    sparing = None
    if curve and curve.within_one_se != curve.best:
        sparing = model.coefficients(curve.within_one_se)
    rows = []
    for column in [0] * model.penalty.intercept + columns:
        value, mark = estimates[column], " (unpenalised)" if model.penalty.free[column] else ""
        per_sd = number(value * model.scales[column], 3) if column and value else ""
        rows.append([labels[column] + mark, _estimate(value, column), per_sd])
        rows[-1] += [] if sparing is None else [_estimate(sparing[column], column)]
    header = ["Term", "Estimate", "Per SD", "At the one-SE λ"][: 3 if sparing is None else 4]
    return Table(header, rows, "l" + "r" * (len(header) - 1), footnote=footnote)


def _estimate(value: float, column: int) -> str:
    return number(value) if value or not column else "dropped"


def choice_blocks(model: PenalisedModel) -> Iterator[Block]:
    curve, mix = model.curve, model.penalty.mix
    share = f" The lasso's share of the penalty is {brief(mix)}." if 0 < mix < 1 else ""
    given = f"λ = {brief(model.lambdas[0], 6)}, as given.{share}"
    if curve is None:
        yield Paragraph(f"{given} Leave out {Mention('lambda_')} to choose it by cross-validation.")
        return
    how, steps = folding_text(model.request, model.folds.count), {"As given": 0}
    if len(model.lambdas) == 1:
        yield Paragraph(f"{given} It was cross-validated on {how}.")
    else:
        steps = {"Least error (used)": curve.best, "Largest within one SE": curve.within_one_se}
        ends = " to ".join(brief(value, 3) for value in model.lambdas[[0, -1]])
        yield Paragraph(
            f"{len(model.lambdas):,} values of λ from {ends} were cross-validated on {how}.{share}"
        )
    rows = [
        [name, number(model.lambdas[step]), f"{model.kept[step]:,}"]
        + [number(x) for x in (curve.mse[step], curve.std_error[step], curve.mse[step] ** 0.5)]
        for name, step in steps.items()
    ]
    footnote = None
    if len(model.lambdas) > 1 and not model.request.validate:
        footnote = (
            f"The least of many errors is a little optimistic. {Mention('validate')} allows for "
            "that."
        )
    header = ["Choice", "λ", "Columns kept", "Mean squared error", "Its SE", "RMSE"]
    yield Table(header, rows, "lrrrrr", footnote=footnote)


def asked_blocks(answers: PenalisedAnswers) -> Iterator[Block]:
    if answers.validation:
        yield from validation_blocks(answers.validation)
    yield from predicting_blocks(answers.prediction)
