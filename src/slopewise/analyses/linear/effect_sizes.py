"""Standardised coefficients, semi-partial correlations and predicted R²."""

import math
from dataclasses import dataclass

import numpy as np

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.residuals import FULL_LEVERAGE, Projection
from slopewise.design.rows import Rows
from slopewise.numerics.arrays import Floats, squares


@dataclass(frozen=True, eq=False)
class EffectSizes:
    """`standardised` is each coefficient times its column's SD over the outcome's: SPSS's Beta."""

    standardised: Floats
    semi_partial: Floats
    press: float
    predicted_r_squared: float


def effect_sizes(estimator: Estimator) -> EffectSizes:
    error, total = press(estimator.fit), estimator.fit.model_squares + estimator.fit.rss
    predicted = 1 - error / total if total else math.nan
    return EffectSizes(standardised(estimator), semi_partial(estimator), error, predicted)


def standardised(estimator: Estimator) -> Floats:
    fit = estimator.fit
    spreads = np.sqrt(fit.summary.centred().diagonal().clip(0))
    ratios = np.where(spreads > 0, spreads / (spreads[-1] or np.nan), np.nan)
    ratios[0] = np.nan
    return estimator.coefficients.estimate * ratios[fit.design.shown]


def semi_partial(estimator: Estimator) -> Floats:
    """The outcome's correlation with what the other columns leave of each one: SPSS's Part.

    It is b / √(Cⱼⱼ × SST), and its square is what R² would lose without the column. Without an
    intercept that ratio is not a correlation, so there is none.
    """
    fit = estimator.fit
    total = fit.model_squares + fit.rss if fit.design.terms.intercept else math.nan
    scales = np.sqrt(squares(fit.least_squares.root, axis=1) * total)
    scales[0] = math.nan
    found: Floats = (
        estimator.coefficients.estimate / np.where(scales > 0, scales, np.nan)[fit.design.shown]
    )
    return found


def press(fit: LinearFit) -> float:
    """The sum of squared errors when each row is predicted from the others: Σ(e / (1 − h))².

    It is NaN if the others cannot predict some row, or if there are no rows.
    """
    if fit.sample is None:
        return math.nan
    projection = Projection(fit.design.layout, fit.solution)

    def of_block(rows: Rows) -> float:
        total = 0.0
        for block in projection.residuals(rows):
            errors = block.pearson / np.where(
                block.leverage < FULL_LEVERAGE, 1 - block.leverage, np.nan
            )
            total += float(errors @ (errors if block.copies is None else errors * block.copies))
        return total

    return fit.sample.scan(of_block)
