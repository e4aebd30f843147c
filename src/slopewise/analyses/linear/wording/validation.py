"""Cross-validated performance, for a linear or a penalised fit."""

import math
from collections.abc import Iterator

from slopewise.analyses.linear.folds import Folding
from slopewise.analyses.linear.validation import Scores, Validation
from slopewise.document.blocks import Block, Heading, Paragraph, Table
from slopewise.document.numbers import brief, fixed, number, percent
from slopewise.effects.estimates import exists
from slopewise.notes import listing
from slopewise.prose.labels import unit
from slopewise.prose.tables import sentence
from slopewise.prose.wording import with_unit

# Smaller differences, as a share of the RMSE, or of a calibration slope from 1, go unremarked.
_NOTABLE_ERROR = 0.02
_NOTABLE_SLOPE = 0.1


def validation_blocks(validation: Validation) -> Iterator[Block]:
    rows = [
        [
            sentence(scores.model.replace("-", " ")),
            number(scores.rmse),
            fixed(scores.r_squared, 3),
            fixed(scores.calibration_slope, 2),
            number(scores.apparent_rmse),
            fixed(scores.apparent_r_squared, 3),
        ]
        for scores in validation.scores
    ]
    how = folding_text(validation.request, validation.folds)
    nested = " λ was chosen afresh without each fold." if validation.nested else ""
    yield Heading("Validation", 2)
    yield Table(
        ["Model", "RMSE", "R²", "Calibration slope", "Apparent RMSE", "Apparent R²"],
        rows,
        "lrrrrr",
        footnote=f"Each row is predicted by a fit to the other folds: {how}.{nested} Apparent "
        "values are for the rows that the model was fitted to, and flatter it.",
    )
    yield Paragraph(validation_text(validation))


def folding_text(request: Folding, count: int) -> str:
    """'10 folds drawn at random'"""
    if isinstance(request.folds, str):
        return f"the {count} folds in {request.folds}"
    whole = f", with each cluster of {request.cluster} kept whole" if request.cluster else ""
    return f"{count} folds drawn at random{whole}"


def validation_text(validation: Validation) -> str:
    design, (own, *rivals) = validation.design, validation.scores
    size = with_unit(brief(own.rmse, 3), unit(design.terms.outcome, design.naming))
    parts = [f"On rows that it has not seen, the model's typical error (RMSE) is {size}"]
    if own.r_squared > 0:
        beyond = " beyond the offset" if design.terms.offsets else ""
        share = percent(own.r_squared, 0 if 0.01 < own.r_squared < 0.99 else 2)
        parts[0] += f", and it accounts for {share} of the variation{beyond}."
        parts += _calibration(own.calibration_slope)
    else:
        parts[0] += ": it predicts no better than the mean alone."
    parts += [_comparison(own, rival) for rival in rivals if not math.isnan(rival.rmse)]
    return " ".join(parts)


def validation_methods(validation: Validation) -> Iterator[str]:
    how = folding_text(validation.request, validation.folds)
    yield (
        f"The predictions were validated internally by cross-validation over {how}: each "
        "observation was predicted by a fit to the other folds."
    )
    if validation.nested:
        yield "The choice of λ was repeated within each training set."
    yield (
        "These predictions were pooled to give the root mean squared error (RMSE), R² and the "
        "calibration slope, which is that of the regression of observed on predicted values."
    )


def validation_results(validation: Validation) -> Iterator[str]:
    design, tested = validation.design, [one for one in validation.scores if exists(one.rmse)]
    units = unit(design.terms.outcome, design.naming)
    for scores in tested:
        rmse, apparent = (
            with_unit(number(x, 3), units) for x in (scores.rmse, scores.apparent_rmse)
        )
        parts = [f"the cross-validated RMSE was {rmse} (apparent {apparent})"]
        if exists(scores.r_squared):
            share, flattered = (fixed(x, 2) for x in (scores.r_squared, scores.apparent_r_squared))
            parts.append(f"R² was {share} (apparent {flattered})")
        if exists(scores.calibration_slope):
            parts.append(f"the calibration slope was {fixed(scores.calibration_slope, 2)}")
        lead = f"for the {scores.model.replace('-', ' ')} model, " if validation.scores[1:] else ""
        yield sentence(f"{lead}{listing(parts)}.")


def _calibration(slope: float) -> Iterator[str]:
    if slope < 1 - _NOTABLE_SLOPE:
        yield "A calibration slope below 1 means that its predictions are too extreme."
    elif slope > 1 + _NOTABLE_SLOPE:
        yield "A calibration slope above 1 means that its predictions are too near the mean."


def _comparison(penalised: Scores, plain: Scores) -> str:
    if abs(penalised.rmse - plain.rmse) <= _NOTABLE_ERROR * plain.rmse:
        return "The penalty made little difference: least squares predicts about as well."
    if penalised.rmse < plain.rmse:
        gain = percent(1 - penalised.rmse / plain.rmse)
        return f"The penalty helped: the error is {gain} smaller than with least squares."
    gain = percent(1 - plain.rmse / penalised.rmse)
    return f"The penalty did not help: with least squares the error is {gain} smaller."
