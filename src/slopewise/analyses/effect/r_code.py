"""The effects as an R script: one function fits a pair's models, and is called for each pair."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from slopewise.analyses.effect.cohort import mask_needing
from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.plan import Pair, Plan, Term, name_of
from slopewise.analyses.effect.study import Study
from slopewise.analyses.linear.estimator import Estimator
from slopewise.design.naming import Naming
from slopewise.formula.syntax import Name, Node
from slopewise.prose.labels import label
from slopewise.prose.r.data import r_sample, r_weights
from slopewise.prose.r.syntax import r_expression, r_name, r_script, r_string, r_strings
from slopewise.prose.survey import r_survey

_MOST_LISTED = 30
_COEFFICIENTS = """of_term <- function(fit, term) {
  columns <- model.matrix(fit)
  own <- attr(columns, "assign") == match(term, labels(terms(fit)))
  intersect(colnames(columns)[own], names(na.omit(coef(fit))))
}"""
_WALD = """estimates <- function(fit, term = ".exposure") {
  k <- of_term(fit, term)
  estimate <- coef(fit)[k]; std_error <- sqrt(diag(covariance(fit)))[k]
  half <- qt((1 + level) / 2, degrees(fit)) * std_error
  p <- 2 * pt(-abs(estimate / std_error), degrees(fit))
  cbind(estimate, std_error, p, low = estimate - half, high = estimate + half)
}"""
_F_TEST = """f_test <- function(fit, term = ".exposure") {
  k <- of_term(fit, term); b <- coef(fit)[k]
  f <- sum(b * solve(covariance(fit)[k, k], b)) / length(k)
  c(F = f, df = length(k), p = 1 - pf(f, length(k), degrees(fit)))
}"""
_SURVEY_F_TEST = """f_test <- function(fit, term = ".exposure") {  # Korn and Graubard's
  k <- of_term(fit, term); b <- coef(fit)[k]; left <- degrees(fit) - length(k) + 1
  f <- sum(b * solve(covariance(fit)[k, k], b)) / length(k) * left / degrees(fit)
  c(F = f, df = length(k), p = 1 - pf(f, length(k), left))
}"""
_CR2 = """estimates <- function(fit, term = ".exposure") {
  found <- clubSandwich::conf_int(fit, covariance(fit), level, p_values = TRUE)
  with(found[of_term(fit, term), ],
    cbind(estimate = beta, std_error = SE, p = p_val, low = CI_L, high = CI_U))
}
f_test <- function(fit, term = ".exposure") {
  none <- clubSandwich::constrain_zero(of_term(fit, term))
  clubSandwich::Wald_test(fit, none, covariance(fit), test = "HTZ")
}"""
_GROUPS = """  limits <- c(-Inf, quantile(x, 1:{below} / {count}, na.rm = TRUE), Inf)
  rows$.group <- cut(x, limits, paste0("Q", 1:{count}))
  rows$.median <- tapply(x, rows$.group, median)[rows$.group]
  found$groups <- lapply(series(".group"), estimates, ".group")
  found$trend <- lapply(series(".median"), f_test, ".median")"""
_CURVE = """  knots <- quantile(x, c(0.05, 0.35, 0.65, 0.95), na.rm = TRUE)
  rows$.spline <- splines::ns(x, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
  rows$.bend <- rows$.spline[, 1:2]
  found$curve <- f_test(last(".spline"), ".spline")
  found$nonlinearity <- f_test(last(c(".exposure", ".bend")), ".bend")"""
_SUBGROUPS = """  crossed <- c(".exposure", ".subgroup", ".exposure:.subgroup")
  for (name in names(subgroups)) {
    rows$.subgroup <- factor(eval(subgroups[[name]], rows))
    found$interaction[[name]] <- f_test(last(crossed), crossed[3])
    for (one in levels(rows$.subgroup)) {
      rows$.subgroup <- relevel(rows$.subgroup, one)
      found$subgroups[[paste(name, one)]] <- estimates(last(crossed))
    }
  }"""
_SLOPES = """  slopes <- ".exposure:.baseline"
  if (!is.null(baseline)) found$baseline_slopes <- f_test(last(c(".exposure", slopes)), slopes)"""
_DUNNETT = """  if (nlevels(rows$.exposure) > 2) {
    fit <- last(".exposure"); k <- of_term(fit, ".exposure")
    arms <- multcomp::parm(coef(fit)[k], covariance(fit)[k, k], df = degrees(fit))
    found$dunnett <- summary(multcomp::glht(arms))$test$pvalues
  }"""
_MULTIPLICITY = """p <- unlist(lapply(results, function(found) lapply(
  c(tail(found$models, 1), tail(found$groups, 1)), function(table) table[, "p"])))
cbind(p, holm = p.adjust(p, "holm"), fdr = p.adjust(p, "BH"))"""


def effect_script(study: Study) -> str | None:
    """There is none for models that R's lm does not fit."""
    plan, first = study.plan, study.pairs[0]
    if plan.fitter or not isinstance(first.model, Estimator):
        return None
    named = [*plan.outcomes, *plan.exposures, *plan.adjusters, *plan.subgroups]
    named += filter(None, plan.baselines)
    mask, sample = mask_needing(plan, first.model, named), first.model.fit.rows_for("R code")
    if survey := first.model.covariance.survey:
        lines = list(r_survey(plan.request, plan.table, plan.source, mask, survey))
        lines.append("data <- design$variables")
    else:
        whole = replace(sample, source=plan.source, design=replace(sample.design, mask=mask))
        lines = list(r_sample(plan.request, plan.table, whole))
    if plan.request.se == "HAC" and plan.request.order:
        lines.append(f"data <- data[order(data${r_name(plan.request.order)}), ]")
    lines += [*_inference(plan, first.model), *_function(study, r_weights(mask))]
    lines += _wide_calls(plan) if plan.is_wide else _calls(plan, study.pairs)
    return r_script([*lines, "results", *[_MULTIPLICITY] * (plan.size > 1)])


def _inference(plan: Plan, model: Estimator) -> Iterator[str]:
    request, kind = plan.request, model.covariance.kind
    covariance, degrees = "vcov(fit)", "df.residual(fit)"
    if request.strata:
        degrees = f"{model.covariance.df:.0f}  # units less strata"
    elif request.cluster:
        column = r_name(request.cluster)
        yield f"clusters <- function(fit) data[rownames(model.frame(fit)), ]${column}"
        covariance = 'sandwich::vcovCL(fit, clusters(fit), type = "HC1")'
        degrees = "length(unique(clusters(fit))) - 1"
    if kind == "CR2":
        covariance = 'clubSandwich::vcovCR(fit, clusters(fit), "CR2")'
    elif kind == "HAC":
        lag = "floor(4 * (nobs(fit) / 100)^(2 / 9))"
        covariance = f"sandwich::NeweyWest(fit, lag = {lag}, prewhite = FALSE)"
    elif kind.startswith("HC"):
        covariance = f'sandwich::vcovHC(fit, type = "{kind}")'
    yield f"level <- {request.level!r}"
    yield f"covariance <- function(fit) {covariance}"
    yield f"degrees <- function(fit) {degrees}"
    yield _COEFFICIENTS
    if kind == "CR2":
        yield _CR2
    else:
        yield from (_WALD, _SURVEY_F_TEST if kind == "survey" else _F_TEST)


def _function(study: Study, weights: str | None) -> Iterator[str]:
    plan = study.plan
    request, kinds = plan.request, plan.selection.kinds

    def spelt(terms: Iterable[Term]) -> str:
        return r_strings(":".join(r_expression(node, kinds) for node in term) for term in terms)

    steps = ['".baseline"' if plan.baselines else "NULL", *map(spelt, plan.steps)]
    yield f"steps <- list({', '.join(steps)})  # what each model adds"
    if plan.subgroups:
        each = (f"{r_name(name_of(n))} = {_quoted(plan, n)}" for n in plan.subgroups)
        yield f"subgroups <- list({', '.join(each)})"
    roles = ["outcome", "exposure", *["baseline"] * bool(plan.baselines)]
    yield f"analyse <- function({', '.join(roles)}, reference = NULL, per = 1) {{"
    if None in plan.baselines:
        yield "  if (is.null(baseline)) steps[1] <- list(NULL)"
    own = ("outcome" if plan.has_more_outcomes else "exposure") if plan.is_wide else None
    labels = map(Name, (*request.label_columns, *request.order_columns))
    needed = [f"eval({role}, data)" for role in roles if role != own]
    needed += [r_expression(node, kinds) for node in (*plan.adjusters, *labels)]
    needed += [weights] if weights else []
    yield f"  rows <- data[complete.cases({', '.join(_in_data(needed))}), ]"
    yield from (f"  rows$.{role} <- eval({role}, rows)" for role in roles)
    yield (
        "  x <- replace(rows$.exposure, is.na(rows$.outcome), NA)"
        if own
        else "  x <- rows$.exposure"
    )
    yield "  rows$.exposure <- if (is.numeric(x)) x / per else factor(x)"
    yield "  if (!is.null(reference)) rows$.exposure <- relevel(rows$.exposure, reference)"
    yield "  model <- function(k, terms) {"
    yield '    formula <- reformulate(c(terms, unlist(steps[1:k])), ".outcome")'
    if request.strata:
        yield "    domain <- design[rownames(data) %in% rownames(rows), ]"
        yield "    domain$variables <- rows\n    survey::svyglm(formula, domain)\n  }"
    else:
        yield f"    lm(formula, rows{f', weights = {weights}' if weights else ''})\n  }}"
    yield "  series <- function(terms) lapply(seq_along(steps), model, terms)"
    yield "  last <- function(terms) model(length(steps), terms)"
    yield '  found <- list(models = lapply(series(".exposure"), estimates))'
    kinds_tested = set(study.tests["kind"])
    if "overall" in kinds_tested:
        yield '  found$overall <- lapply(series(".exposure"), f_test)'
    if request.groups:
        yield _GROUPS.format(below=request.groups - 1, count=request.groups)
    yield from [_CURVE] * request.curve + [_SUBGROUPS] * bool(plan.subgroups)
    yield from [_SLOPES] * ("baseline_slopes" in kinds_tested)
    if "p_dunnett" in study.estimates.columns:
        if request.cluster:
            yield "  # With CR2 errors, the report gives each arm its own degrees of freedom."
        yield _DUNNETT
    yield "  found\n}"


def _in_data(needed: Sequence[str]) -> list[str]:
    own = [text for text in needed if text.startswith("eval(")]
    others = ", ".join(text for text in needed if text not in own)
    return own + [f"with(data, data.frame({others}))"] * bool(others)


def _quoted(plan: Plan, node: Node | None) -> str:
    return f"quote({r_expression(node, plan.selection.kinds)})" if node else "NULL"


def _setting(plan: Plan, exposure: Node) -> str | None:
    """The step or the reference level, if one was asked for."""
    if exposure in plan.per:
        return f"per = {plan.per[exposure]!r}"
    column = label(exposure, Naming())
    if plan.is_factor(exposure) and (level := plan.selection.references.get(column)):
        return f"reference = {r_string(level)}"
    return None


def _calls(plan: Plan, pairs: Sequence[Estimated]) -> Iterator[str]:
    def arguments(pair: Pair) -> list[str]:
        baseline = [pair.baseline] if plan.baselines else []
        return [_quoted(plan, node) for node in (pair.outcome, pair.exposure, *baseline)]

    yield "results <- list()"
    for found in pairs:
        call = ", ".join(
            filter(None, [*arguments(found.pair), _setting(plan, found.pair.exposure)])
        )
        yield f"results[[{r_string(plan.name_of(found.pair))}]] <- analyse({call})"


def _wide_calls(plan: Plan) -> Iterator[str]:
    """A pair that cannot be fitted is passed over, as it was here."""
    sides = {"outcomes": plan.outcomes, "exposures": plan.exposures, "baselines": plan.baselines}
    yield from (f"{name} <- {_listed(plan, nodes)}" for name, nodes in sides.items() if nodes)
    settings = [
        f"{r_name(r_expression(node, plan.selection.kinds))} = list({setting})"
        for node in plan.exposures
        if (setting := _setting(plan, node))
    ]
    yield f"settings <- list({', '.join(settings)})"
    yield "results <- list()"
    yield "for (i in seq_along(outcomes)) for (exposure in exposures) {"
    yield f"  given <- c(outcomes[i], exposure{', baselines[i]' * bool(plan.baselines)})"
    yield '  name <- paste(given[1:2], collapse = " ~ ")'
    yield "  given <- c(given, settings[[deparse1(exposure, backtick = TRUE)]])"
    yield "  try(results[[name]] <- do.call(analyse, given, quote = TRUE))\n}"


def _listed(plan: Plan, nodes: Sequence[Node | None]) -> str:
    """Thousands of columns are named by those that they are not."""
    columns = list(plan.selection.kinds)
    names = [node.name for node in nodes if isinstance(node, Name)]
    if len(names) < len(nodes) or len(names) <= _MOST_LISTED:
        return f"list({', '.join(_quoted(plan, node) for node in nodes)})"
    chosen = set(names)
    others = [name for name in columns if name not in chosen]
    is_in_order = names == [name for name in columns if name in chosen]
    listed = f"setdiff(names(data), {r_strings(others)})" if is_in_order else r_strings(names)
    return f"lapply({listed}, as.name)"
