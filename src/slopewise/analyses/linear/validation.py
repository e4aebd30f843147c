"""How well a model predicts rows that it was not fitted to."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.folds import Folding, Folds, folds_for
from slopewise.analyses.linear.residuals import Projection
from slopewise.design.design import Design
from slopewise.design.rows import Rows
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.numerics.orthonormal import orthonormalise
from slopewise.tables.holding import Need, require_room

LEAST_SQUARES = "least squares"
# Training rows with less than this share of a direction's spread cannot estimate it.
_UNSEEN = 1e-9


class Scores(NamedTuple):
    """Of all the held-out predictions together. The apparent ones are of the fit to every row.

    R² is 1 − SSE/SST, about the overall mean. The calibration slope is that of the outcome's
    regression on its prediction. Any offset is first taken from both.
    """

    model: str
    rmse: float = math.nan
    r_squared: float = math.nan
    calibration_slope: float = math.nan
    apparent_rmse: float = math.nan
    apparent_r_squared: float = math.nan

    @staticmethod
    def of(model: str, products: Floats, fitted_squares: float, sloped: bool) -> "Scores":
        """`products` crosses the constant, the outcome and the held-out error.

        Predictions that are not `sloped` differ only by fold, and so have no calibration.
        """
        means = products[0] / products[0, 0]
        (total, shared), (_, error) = (products / products[0, 0] - np.outer(means, means))[1:, 1:]
        mse, apparent = (max(x, 0) / products[0, 0] for x in (products[2, 2], fitted_squares))
        spread, total = total - 2 * shared + error, total if total > 0 else math.nan
        slope = (total - shared) / spread if sloped and spread > 1e-12 * total else math.nan
        return Scores(model, mse**0.5, 1 - mse / total, slope, apparent**0.5, 1 - apparent / total)


@dataclass(frozen=True, eq=False)
class Validation:
    """`nested` is whether λ was chosen afresh within each training set."""

    request: Folding
    design: Design
    folds: int
    scores: tuple[Scores, ...]
    notes: tuple[Note, ...]
    nested: bool = False

    @property
    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self.scores, schema=list(Scores._fields), orient="row").fill_nan(None)


def validate(fit: LinearFit) -> Validation:
    sample = fit.rows_for(f"{Mention('validate')}")
    folds = folds_for(fit.request, sample.source, fit.design.mask)
    scores, notes = least_squares_scores(fit, folds)
    notes = (*folds.notes, *notes)
    if fit.request.order and not (fit.request.cluster or isinstance(fit.request.folds, str)):
        message = (
            f"The folds are shuffled. If rows that are close in {fit.request.order} are alike, "
            f"validation flatters the model: give {Mention('folds')} a column of periods."
        )
        notes += (Note("shuffled_in_time", message),)
    return Validation(fit.request, fit.design, folds.count, (scores,), notes)


def least_squares_scores(fit: LinearFit, folds: Folds) -> tuple[Scores, tuple[Note, ...]]:
    """Each training fit is the whole fit plus a correction, worked on its orthonormal columns.

    So it is as accurate as the fit, however ill-conditioned the model's own columns are.
    """
    rank, effects = fit.solution.rank, fit.least_squares.effects
    need = Need(f"Validating {rank:,} coefficients", f"Use fewer {Mention('folds')}.", "folds")
    require_room(folds.count * (rank + 2) ** 2, need)
    projection = Projection(fit.design.layout, fit.solution)
    by_fold = fit.rows_for(f"{Mention('validate')}").scan(
        partial(_fold_products, projection, folds)
    )
    whitener = np.pad(projection.whitener, 1)
    whitener[0, 0] = whitener[-1, -1] = 1
    by_fold = whitener.T @ by_fold @ whitener
    whole, products, blind = by_fold.sum(axis=0), np.zeros((3, 3)), 0
    for held_out in by_fold:
        training = whole - held_out
        mean = (training[0, 1:-1] @ effects + training[0, -1]) / training[0, 0]
        flat = whole[0, 1:-1] * mean * fit.spans_constant
        correction, unseen = _correction(training, flat - effects)
        maps = np.array([np.r_[1, 0 * effects, 0], np.r_[0, effects, 1], np.r_[0, -correction, 1]])
        products += maps @ held_out @ maps.T
        blind += unseen
    if fit.least_squares.exact_fit and not blind:
        products[2], products[:, 2] = 0, 0
    scores = Scores.of(LEAST_SQUARES, products, fit.rss, fit.df_model > 0)
    return scores, tuple(_blind_notes(blind, folds.count))


def _fold_products(projection: Projection, folds: Folds, rows: Rows) -> Floats:
    """Each fold's cross-products of the constant, `Residuals.columns` and the residual."""
    size, shares = len(projection.whitener) + 2, folds.split(rows)
    products = np.zeros((folds.count, size, size))
    for block in projection.residuals(rows):
        for fold, share in shares.items():
            at, weights = share.within(block.part)
            roots = np.ones(len(at)) if weights is None else np.sqrt(weights)
            columns = block.columns.taken(at).scaled(None if weights is None else roots)
            ends, total = np.stack([roots, block.residual[at] * roots]), products[fold]
            sides = columns.against(ends)
            columns.add_products(total[1:-1, 1:-1])
            total[1:-1, :: size - 1] += sides
            total[:: size - 1, 1:-1] += sides.T
            total[:: size - 1, :: size - 1] += ends @ ends.T
    return products


def _correction(training: Floats, to_mean: Floats) -> tuple[Floats, bool]:
    """What to add to the whole fit's coefficients, and whether some were beyond estimating.

    Those must forget what the held-out rows taught the whole fit. They follow `to_mean`, the
    correction that would predict the training rows' mean everywhere. No choice of coding alters it.
    """
    products, pull = training[1:-1, 1:-1], training[1:-1, -1]
    basis, kept, _ = orthonormalise(products, np.full(len(pull), _UNSEEN))
    if kept.all():
        return basis @ (pull @ basis), False
    sizes, axes = np.linalg.eigh(products)
    seen, unseen = axes[:, sizes > _UNSEEN], axes[:, sizes <= _UNSEEN]
    return seen @ (pull @ seen / sizes[sizes > _UNSEEN]) + unseen @ (to_mean @ unseen), True


def _blind_notes(blind: int, folds: int) -> Iterator[Note]:
    if blind:
        yield Note(
            "not_estimable_in_fold",
            f"In {blind} of the {folds} folds, least squares could not estimate every coefficient "
            "from the other rows, as when a level occurs in one fold only. Such rows were "
            "predicted as near the mean as the rest of the fit allows.",
        )
