"""A fit's error, and how much of the outcome it accounts for."""

import math

from slopewise.analyses.linear.estimator import Estimator
from slopewise.document.numbers import brief, fixed, number, percent
from slopewise.effects.estimates import exists
from slopewise.formula.logarithms import logarithm
from slopewise.prose.labels import label, unit
from slopewise.prose.tables import f_phrase
from slopewise.prose.wording import Wording, with_unit


def error_text(estimator: Estimator, df: float | None = None) -> str:
    """`df` is for an SD that has fewer degrees of freedom than the fit's residuals."""
    fit, design = estimator.fit, estimator.fit.design
    if fit.sigma == 0:
        return "There is no random error: the fit is exact."
    if math.isnan(fit.sigma):
        return "The residual SD cannot be estimated: see the notes."
    units = unit(design.terms.outcome, design.naming)
    size = with_unit(number(fit.sigma), units)
    text = f"Residual SD s = {size}, on {df or fit.df_residual:,.0f} degrees of freedom"
    if fit.request.weights:
        return f"{text}, for a row of weight 1. A row of weight w has SD s/√w."
    if Wording(design, fit.request.level).is_probability:  # whose residuals are far from normal
        return f"{text}."
    if log := logarithm(design.terms.outcome):
        within = f"a factor of {brief(log.base ** min(2 * fit.sigma, 300), 3)}"
    else:
        within = f"2s = {with_unit(brief(2 * fit.sigma, 3), units)}"
    return f"{text}: about 95% of values should lie within {within} of their prediction."


def fit_text(estimator: Estimator) -> str:
    fit, test, share = estimator.fit, estimator.overall, estimator.fit.r_squared
    if not fit.df_model or math.isnan(share):
        return ""
    about = "" if fit.spans_constant else " about zero (not about its mean)"
    about += " beyond the offset" if fit.design.terms.offsets else ""
    decimals = 0 if 0.01 < share < 0.99 or share == 1 else 2
    adjusted = f" (adjusted {fixed(fit.adj_r_squared, 3)})" if fit.df_residual else ""
    text = (
        f"R² = {fixed(share, 3)}{adjusted}: the model accounts for {percent(share, decimals)} of "
        f"the variation in {label(fit.design.terms.outcome, fit.design.naming)}{about}."
    )
    return f"{text} {f_phrase(test)}." if exists(test.p_value) else text
