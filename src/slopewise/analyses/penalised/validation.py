"""Validation of a penalised fit, with the choice of λ nested inside it."""

import math

import numpy as np

from slopewise.analyses.linear.fit import fit_linear
from slopewise.analyses.linear.folds import USUAL_FOLDS
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.validation import (
    LEAST_SQUARES,
    Scores,
    Validation,
    least_squares_scores,
)
from slopewise.analyses.penalised.fitting import PenalisedModel, fit_without
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.numerics.threads import one_blas_thread


def validate_penalised(model: PenalisedModel) -> Validation:
    """Beside least squares, on the same folds."""
    request, n = model.request, model.n
    columns = model.design.layout.width - 2 + model.penalty.intercept
    training = n - math.ceil(n / model.folds.count)
    with one_blas_thread():
        penalised = _nested(model)
    plain, notes = Scores(LEAST_SQUARES), tuple[Note, ...]()
    if columns > training:
        message = (
            f"Least squares cannot fit {columns:,} coefficients to {training:,} training rows."
        )
        notes = (Note("no_least_squares", message),)
    else:
        try:
            plain, notes = least_squares_scores(
                fit_linear(request.as_kind(FitRequest), model.table), model.folds
            )
        except SlopewiseError as refusal:
            notes = (Note("no_least_squares", f"Least squares cannot be compared. {refusal.text}"),)
    nested = len(model.lambdas) > 1
    return Validation(request, model.design, model.folds.count, (penalised, plain), notes, nested)


def _nested(model: PenalisedModel) -> Scores:
    """Each fold is predicted at the λ that cross-validation among the other folds chooses."""
    data, outcome = model.data, model.design.layout.width - 1
    products, sloped = np.zeros((3, 3)), False
    for fold, step in enumerate(_inner_choices(model)):
        path = fit_without([fold], data, model.penalty, model.lambdas[: step + 1])
        columns, errors = path.errors(outcome)
        maps = np.zeros((3, len(columns)))
        maps[0, 0], maps[1, -1], maps[2] = 1, 1, errors[-1]
        products += data.crossed(fold, columns, maps)
        sloped |= bool(path.coefficients[-1, 1:].any())
    columns, errors = model.path.errors(outcome)
    fitted = sum(
        data.crossed(fold, columns, errors[[model.chosen]]).item()
        for fold in range(model.folds.count)
    )
    return Scores.of(str(model.request.penalty), products, fitted, sloped)


def _inner_choices(model: PenalisedModel) -> list[int]:
    """A path fitted without two folds serves each as an inner fold of the other.

    Past `USUAL_FOLDS`, the inner folds are groups of the outer ones.
    """
    count, outcome = model.folds.count, model.design.layout.width - 1
    if len(model.lambdas) == 1:
        return [0] * count
    if count < 3:
        raise SlopewiseError(
            f"{Mention('validate')} needs three folds or more: one to hold out, and two to choose "
            "λ with.",
            "folds",
        )
    groups = [range(first, count, USUAL_FOLDS) for first in range(min(count, USUAL_FOLDS))]
    jobs: dict[frozenset[int], list[tuple[int, set[int]]]] = {}
    for outer in range(count):
        for group in groups:
            if inner := set(group) - {outer}:
                jobs.setdefault(frozenset({outer, *inner}), []).append((outer, inner))
    totals = np.zeros((count, len(model.lambdas)))
    for left_out, tests in jobs.items():
        errors = fit_without(left_out, model.data, model.penalty, model.lambdas).errors(outcome)
        for outer, inner in tests:
            totals[outer] += sum(np.dot(*model.data.squared(fold, *errors)) for fold in inner)
    return [int(step) for step in totals.argmin(axis=1)]
