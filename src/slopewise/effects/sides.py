"""Which of a model's tests --alternative makes one-sided.

A direction belongs to one estimate: the hypothesis if there is one, or else the exposure's or the
only predictor's coefficient. Every other test and interval stays two-sided.
"""

from slopewise.effects.covariates import Covariate, exposure_among, predictors_of
from slopewise.effects.model import Fitted
from slopewise.request.model import MeanRequest


def sided_predictor(fit: Fitted, request: MeanRequest) -> Covariate | None:
    """`None` unless a direction was given, and one coefficient is that predictor's whole effect."""
    if not request.alternative or request.test:
        return None
    every, layout = predictors_of(fit), fit.design.layout
    chosen = [exposure_among(fit, every, request.exposure)] if request.exposure else every
    if len(chosen) != 1:
        return None
    term, *others = chosen[0].reach(fit.design)
    is_alone = not others and len(layout.terms.terms[term]) == len(layout.spans[term]) == 1
    return chosen[0] if is_alone else None


def sided_column(fit: Fitted, request: MeanRequest) -> int | None:
    """That predictor's column of the model."""
    predictor = sided_predictor(fit, request)
    return fit.design.layout.spans[predictor.terms[0]].start if predictor else None


def sided_place(fit: Fitted, request: MeanRequest) -> int | None:
    """Its place among the coefficients."""
    column = sided_column(fit, request)
    return None if column is None else column - fit.design.shown.start
