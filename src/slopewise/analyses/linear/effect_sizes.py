"""Standardised coefficients and predicted R²."""

import math
from dataclasses import dataclass

import numpy as np

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.residuals import FULL_LEVERAGE, Projection
from slopewise.design.rows import Rows
from slopewise.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class EffectSizes:
    """`standardised` is each coefficient times its column's SD over the outcome's: SPSS's Beta."""

    standardised: Floats
    press: float
    predicted_r_squared: float


def effect_sizes(estimator: Estimator) -> EffectSizes:
    fit = estimator.fit
    spreads = np.sqrt(fit.summary.centred().diagonal().clip(0))
    ratios = np.where(spreads > 0, spreads / (spreads[-1] or np.nan), np.nan)
    ratios[0] = np.nan
    standardised = estimator.coefficients.estimate * ratios[fit.design.shown]
    error = press(fit)
    total = fit.model_squares + fit.rss
    return EffectSizes(standardised, error, 1 - error / total if total else math.nan)


def press(fit: LinearFit) -> float:
    """The sum of squared errors when each row is predicted from the others: Σ(e / (1 − h))².

    It is NaN if the others cannot predict some row, or if there are no rows.
    """
    if fit.sample is None:
        return math.nan
    projection = Projection(fit.design.layout, fit.solution)

    def squares(rows: Rows) -> float:
        total = 0.0
        for block in projection.residuals(rows):
            errors = block.pearson / np.where(
                block.leverage < FULL_LEVERAGE, 1 - block.leverage, np.nan
            )
            total += float(errors @ (errors if block.copies is None else errors * block.copies))
        return total

    return fit.sample.scan(squares)
