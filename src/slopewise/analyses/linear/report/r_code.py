"""Linear models as R scripts."""

import math
from collections.abc import Iterator

import numpy as np

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.report.r_validation import r_validation
from slopewise.analyses.linear.robust import newey_west_lags
from slopewise.design.survey import SurveyDesign
from slopewise.effects.calibration import Calibration
from slopewise.effects.hypotheses import equation_weights
from slopewise.effects.sides import sided_place
from slopewise.formula.syntax import Name, Node
from slopewise.prose.r.calibration import Spread, r_calibration
from slopewise.prose.r.data import r_sample, r_weights
from slopewise.prose.r.syntax import r_expression, r_formula, r_name, r_script
from slopewise.prose.survey import r_survey

_GRADIENT = "model.matrix(delete.response(terms(fit)), at)[, !is.na(coef(fit)), drop = FALSE]"
_CLUSTERS_DF = "length(unique(cluster)) - 1"


def fit_script(estimator: Estimator, calibration: Calibration | None = None) -> str:
    """It leaves the model in `fit`, and prints its coefficients with the same standard errors."""
    fit = estimator.fit
    if fit.sample is None:
        lines = list(_from_sums(fit))
    elif survey := estimator.covariance.survey:
        lines = [*r_design(fit, survey), f"fit <- {r_svyglm(fit)}", *_survey_tests(fit)]
    else:
        lines = [*r_rows(fit), f"fit <- {r_lm(fit)}", *_inference(estimator)]
    if fit.request.alternative and fit.error_known:
        lines += _one_sided(estimator)
    if fit.request.lack_of_fit:
        settings = f"interaction({', '.join(map(r_name, fit.design.predictors))}, drop = TRUE)"
        used = "data[rownames(model.frame(fit)), ]"
        lines.append(f"anova(fit, update(fit, . ~ {settings}, data = {used}))")
    if calibration:
        is_related = fit.request.cluster or estimator.covariance.survey  # and so has its own df
        spread = None if is_related else Spread(_GRADIENT, _covariance(estimator))
        lines += r_calibration(calibration, fit.request.unknown, spread)
    if fit.request.validate and not estimator.covariance.survey:
        lines += r_validation(fit)
    return r_script(lines)


def r_rows(fit: LinearFit) -> Iterator[str]:
    """Among compared models any one will do, since each needs all their variables."""
    request = fit.request
    assert fit.table is not None
    yield from r_sample(request, fit.table, fit.rows_for("R code"))
    if request.se == "HAC" and request.order:
        yield f"data <- data[order(data${r_name(request.order)}), ]"


def r_lm(fit: LinearFit) -> str:
    request, mask, terms = fit.request, fit.design.mask, fit.design.terms
    kinds = mask.selection.kinds
    parts = [r_formula(request.formula or "", terms, kinds), "data = data"]
    if weights := r_weights(mask):
        parts.append(f"weights = {weights}")
    if needed := _others_needed(fit):
        parts.append(f"subset = complete.cases({needed})")
    if (share := _least_share(fit)) < 1e-6:
        parts.append(f"tol = 1e{math.floor(math.log10(share)) - 1}")
    return f"lm({', '.join(parts)})"


def _least_share(fit: LinearFit) -> float:
    """The least part of a column's length that the others leave. Below 1e-7, R would drop it."""
    solution, shown = fit.solution, fit.design.shown
    lengths = np.hypot(solution.lengths, solution.origin * math.sqrt(fit.summary.weight))
    return float(1 / (lengths[shown] * np.linalg.norm(fit.least_squares.root[shown], axis=1)).max())


def _inference(estimator: Estimator) -> Iterator[str]:
    request, covariance = estimator.request, estimator.covariance
    level = "" if request.level == 0.95 else f", level = {request.level!r}"
    if covariance.meat is None:
        yield f"summary(fit)\nconfint(fit{level})"
        return
    if request.cluster:
        yield f"cluster <- data[rownames(model.frame(fit)), ]${r_name(request.cluster)}"
    if covariance.kind == "CR2":
        yield 'tests <- clubSandwich::coef_test(fit, "CR2", cluster = cluster)\ntests'
        return
    errors = _covariance(estimator) + (f", df = {_CLUSTERS_DF}" if covariance.kind == "CR1" else "")
    yield f"tests <- lmtest::coeftest(fit, {errors})\ntests\nconfint(tests{level})"


def _covariance(estimator: Estimator) -> str:
    kind = estimator.covariance.kind
    if estimator.fit.sample is None:
        return "s^2 / ss_xx * matrix(c(ss_xx / n + mean_x^2, -mean_x, -mean_x, 1), 2)"
    if estimator.covariance.survey or estimator.covariance.meat is None:
        return "vcov(fit, complete = FALSE)"
    if kind == "CR2":
        return 'clubSandwich::vcovCR(fit, cluster, "CR2")'
    if kind == "CR1":
        return 'sandwich::vcovCL(fit, cluster = cluster, type = "HC1")'
    if kind == "HAC":
        return (
            f"sandwich::NeweyWest(fit, lag = {newey_west_lags(estimator.fit.n)}, prewhite = FALSE)"
        )
    return f'sandwich::vcovHC(fit, type = "{kind}")'


def _one_sided(estimator: Estimator) -> Iterator[str]:
    """The test that a weighted sum of the coefficients is above, or below, a number."""
    fit, request, covariance = estimator.fit, estimator.request, estimator.covariance
    if (place := sided_place(fit, request)) is None:
        equation = equation_weights(fit.design, request.test[0])
        weights, null = equation[fit.design.shown], float(equation[-1]) + 0
    else:
        weights, null = (np.arange(len(estimator.terms)) == place) + 0.0, 0.0
    weights = weights[~np.isnan(estimator.coefficients.estimate)] + 0
    if fit.sample is None:
        df = "n - 2"
    elif covariance.survey:
        df = "degrees"
    elif covariance.kind == "CR2":
        df = "clubSandwich::linear_contrast(fit, v, t(w))$df"
    else:
        df = _CLUSTERS_DF if covariance.kind == "CR1" else "df.residual(fit)"
    is_greater = request.alternative == "greater"
    values = "estimate" if fit.sample is None else "na.omit(coef(fit))"
    yield "# The one-sided test, and its confidence bound."
    yield f"w <- c({', '.join(f'{one:.15g}' for one in weights)}); v <- {_covariance(estimator)}"
    yield f"gap <- sum(w * {values}){f' - {null:.15g}' if null else ''}"
    yield f"se <- sqrt(drop(w %*% as.matrix(v) %*% w)); df <- {df}"
    p = f"pt(gap / se, df{', lower.tail = FALSE' if is_greater else ''})"
    yield f"c(p = {p}, bound = gap {'-' if is_greater else '+'} qt({request.level!r}, df) * se)"


def _from_sums(fit: LinearFit) -> Iterator[str]:
    sums = {name.casefold(): value for name, value in fit.request.sums or ()}
    yield "; ".join(f"{name} <- {value}" for name, value in sums.items())
    if "r" in sums:
        yield "ss_xx <- (n - 1) * sd_x^2; ss_yy <- (n - 1) * sd_y^2"
        yield "ss_xy <- (n - 1) * r * sd_x * sd_y"
    else:
        yield "mean_x <- x / n; mean_y <- y / n"
        yield "ss_xx <- xx - x^2 / n; ss_xy <- xy - x * y / n"
        if fit.error_known:
            yield "ss_yy <- yy - y^2 / n"
    yield "slope <- ss_xy / ss_xx"
    yield "estimate <- c(intercept = mean_y - slope * mean_x, slope = slope)"
    if not fit.error_known:
        yield "estimate"
        return
    yield "s <- sqrt((ss_yy - slope * ss_xy) / (n - 2))"
    yield "std_error <- s * sqrt(c(1 / n + mean_x^2 / ss_xx, 1 / ss_xx))"
    yield "cbind(estimate, std_error, p = 2 * pt(-abs(estimate / std_error), n - 2))"


def r_design(fit: LinearFit, survey: SurveyDesign) -> Iterator[str]:
    """The survey's `design`, with only the rows that every model of the analysis can use."""
    assert fit.table is not None
    mask = fit.design.mask
    yield from r_survey(fit.request, fit.table, fit.rows_for("R code").source, mask, survey)
    if others := _others_needed(fit):
        yield f"design <- subset(design, complete.cases({others}))"


def r_svyglm(fit: LinearFit) -> str:
    formula = r_formula(
        fit.request.formula or "", fit.design.terms, fit.design.mask.selection.kinds
    )
    return f"survey::svyglm({formula}, design)"


def _survey_tests(fit: LinearFit) -> Iterator[str]:
    yield "summary(fit, df.resid = degrees)"
    yield f"confint(fit, level = {fit.request.level!r}, ddf = degrees)"


def _others_needed(fit: LinearFit) -> str:
    """What a row must have besides the model's own variables, if any row lacks anything."""
    mask, terms = fit.design.mask, fit.design.terms
    own: list[Node] = [terms.outcome, *terms.variables, *terms.offsets]
    if mask.weighting:
        own.append(mask.weighting.node)
    others = [node for node in (*mask.needed, *map(Name, mask.labels)) if node not in own]
    spelt = (r_expression(node, mask.selection.kinds) for node in dict.fromkeys(others))
    return ", ".join(spelt) if fit.tally.dropped_rows else ""
