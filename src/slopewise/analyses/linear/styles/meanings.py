"""What each number in another program's output means."""

import math
from collections.abc import Iterator

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.styles.r_layout import lists_residuals
from slopewise.analyses.linear.styles.variation import Variation
from slopewise.document.numbers import brief, fixed, number, percent
from slopewise.effects.estimates import Estimate, exists
from slopewise.prose.labels import label, unit
from slopewise.prose.wording import Wording, with_unit


def residuals_text(estimator: Estimator) -> str:
    request = estimator.request
    scaled = ", times the root of its weight" if request.residual_weights else ""
    what = f"A residual is an observed value less its fitted value{scaled}."
    if lists_residuals(estimator.fit):
        return f"{what} With so few, each is listed under its row number."
    return (
        f"{what} Min and Max are the extremes, and half lie between the quartiles 1Q and 3Q. A "
        "median near 0, with quartiles about equally far from it, suggests symmetric errors."
    )


def estimate_text(estimator: Estimator, at: int) -> str:
    design, value = estimator.fit.design, estimator.coefficients[at].estimate
    if math.isnan(value):
        return "There is none, because earlier columns determine this one."
    layout, outcome = design.layout, label(design.terms.outcome, design.naming)
    outcome += " less the offset" if design.terms.offsets else ""
    units = unit(design.terms.outcome, design.naming)
    term, picks = layout.columns[design.shown][at]
    if term < 0:
        where = " where every other column of the model is 0" if layout.variables else ""
        return f"{with_unit(brief(value), units)} is the fitted mean of {outcome}{where}."
    index, *others = layout.terms.terms[term]
    variable = layout.variables[index]
    shared = sum(bool(set(v.columns) & set(variable.columns)) for v in layout.variables) > 1
    crossed = sum(index in members for members in layout.terms.terms) > 1
    if others or shared or crossed or variable.role == "basis":
        return (
            f"The equation multiplies this column by {brief(value)}. It is one part of an "
            "interaction or a curve, so it is read with the other parts."
        )
    name = label(variable.node, design.naming)
    held = ", with the other predictors fixed" if len(layout.terms.terms) > 1 else ""
    size = with_unit(brief(abs(value)), units)
    differs = f"Mean {outcome} is {size} {'higher' if value >= 0 else 'lower'}"
    if variable.role == "number":
        step = Wording(design, estimator.request.level).step(variable.node, 1)
        return f"{differs} per extra {step} of {name}{held}."
    if layout.dropped[term][index]:
        reference = layout.levels[index][0]
        return f"{differs} where {name} is {picks[0]} than where it is {reference}{held}."
    rest = " and the model's other terms are 0" if held else ""
    return f"Mean {outcome} is {with_unit(brief(value), units)} where {name} is {picks[0]}{rest}."


def error_texts(row: Estimate) -> Iterator[str]:
    if not row.std_error > 0:
        if not math.isnan(row.estimate):
            yield "There is no error to estimate it from, so there is no t or p."
        return
    yield f"Between samples, the estimate would vary with an SD of about {number(row.std_error)}."
    yield (
        f"The estimate over its standard error: it lies {fixed(abs(row.statistic), 2)} standard "
        f"errors {'above' if row.statistic > 0 else 'below'} 0."
    )
    yield f"If the coefficient were 0, {how_often(row.p_value)} would give a t this far from 0."


def how_often(p: float) -> str:
    return "under 0.01% of samples" if p < 1e-4 else f"{brief(100 * p, 3)}% of samples"


def beta_text(beta: float) -> str:
    return (
        f"B in SDs: {fixed(beta, 3)} SDs of the outcome per SD of this column. It has no units, "
        "and depends on how widely the sample ranges."
    )


def model_meanings(estimator: Estimator) -> dict[str, str]:
    """By a name that no program uses. A number that does not exist has no entry."""
    fit, found = estimator.fit, {}
    if (estimator.coefficients.p_value < 0.1).any():
        found["stars"] = "Stars mark a p under each cut-off. They do not measure importance."
    if exists(fit.sigma):
        found |= _of_the_error(fit)
        if fit.df_model and exists(fit.r_squared):
            found |= _of_the_shares(fit)
    return found | (_of_the_test(estimator) if exists(estimator.overall.p_value) else {})


def _about(fit: LinearFit) -> str:
    return "its mean" if fit.spans_constant else "zero"


def _of_the_error(fit: LinearFit) -> dict[str, str]:
    variation, whose = Variation.of(fit), " for a row of weight 1" if fit.request.weights else ""
    model, error, total, mean = variation
    weighted = "weighted " if fit.request.weights or fit.request.sampling_weights else ""
    left = f"{fit.n:,} − {fit.solution.rank:,} = {fit.df_residual:,}"
    found = {
        "sigma": f"s = {number(fit.sigma)}, the estimated SD of the errors{whose}: how far a value "
        "typically lies from its fitted mean.",
        "df_residual": f"The observations less the coefficients estimated: {left}.",
        "model": f"{number(model.squares)} is the part of the total that the model accounts for.",
        "error": f"{number(error.squares)} is the part left over: the {weighted}sum of the squared "
        "residuals.",
        "total": f"{number(total.squares)} is the outcome's {weighted}sum of squares about "
        f"{_about(fit)}.",
        "df": f"The model has {model.df:,}, one for each coefficient"
        f"{' but the constant' if fit.spans_constant else ''}. The error has the observations less "
        f"all the coefficients: {left}.",
        "mean_square": f"A sum of squares over its degrees of freedom. The error's, "
        f"{number(error.mean_square)}, is s², the estimated variance of the errors.",
        "mean": f"{number(mean)} is the outcome's {weighted}mean.",
    }
    if exists(share := variation.coefficient_of_variation):
        found["variation"] = (
            f"s is {number(share)}% of that mean. This says something only of an outcome that is "
            "positive and has a true zero."
        )
    return found


def _of_the_shares(fit: LinearFit) -> dict[str, str]:
    tie = ": the correlation of the fitted values with the outcome" if fit.spans_constant else ""
    return {
        "r": f"{fixed(math.sqrt(fit.r_squared), 3)} is the square root of R²{tie}. It is never "
        "negative, whichever way a slope runs.",
        "r_squared": f"The model accounts for {percent(fit.r_squared, 1)} of the outcome's "
        f"variation about {_about(fit)}.",
        "adjusted": f"{fixed(fit.adj_r_squared, 4)} is that share, less what terms gain by chance.",
    }


def _of_the_test(estimator: Estimator) -> dict[str, str]:
    test = estimator.overall
    is_one = test.df == 1 and estimator.fit.design.terms.intercept
    how = "" if estimator.errors_note else " It is the model's mean square over the error's."
    return {
        "f": f"{number(test.statistic)} tests all the predictors at once, and is near 1 if none of "
        f"them matters.{how}{' With one term, F is its t squared.' if is_one else ''}",
        "p": f"If none mattered, {how_often(test.p_value)} would give an F this large.",
    }
