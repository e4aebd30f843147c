"""Separate fits as R scripts, which leave each level's result in the list `each`."""

from collections.abc import Iterator
from dataclasses import replace

from slopewise.analyses.correlation.columns import Columns
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.analyses.curve.r_code import nls_arguments
from slopewise.analyses.each.apart import Apart
from slopewise.analyses.each.batch import errors_of
from slopewise.analyses.each.levels import MOST_IN_FULL
from slopewise.analyses.each.sharing import MOST_COMPARED
from slopewise.analyses.linear.clustered import FEW_CLUSTERS
from slopewise.analyses.linear.report.r_code import r_lm
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.within.correlation.r_code import r_terms, r_variables
from slopewise.design.sample import Sample
from slopewise.prose.r.data import r_sample
from slopewise.prose.r.syntax import r_expression, r_name, r_script, r_string

# Questions that a level's own script answers.
_IN_OWN_SCRIPT = frozenset({"lack_of_fit", "calibrate", "unknown"})
_CR1 = 'sandwich::vcovCL(fit, cluster = cluster, type = "HC1"), df = length(unique(cluster)) - 1'
_CR2 = 'clubSandwich::coef_test(fit, "CR2", cluster = cluster)'
_HAC = "sandwich::NeweyWest(fit, lag = floor(4 * (nobs(fit) / 100)^(2 / 9)), prewhite = FALSE)"
_SHARED = """# Each parameter in turn is shared, while the others stay each level's own.
own <- do.call(rbind, lapply(each, coef)); k <- nrow(own); model <- formula(each[[1]])
data <- data[!is.na(data$.level), ]
rss <- sum(sapply(each, deviance)); df <- sum(sapply(each, df.residual))
same <- sapply(colnames(own), function(name) {
  apart <- setdiff(colnames(own), name)
  indexed <- sapply(apart, function(one) call("[", as.name(one), quote(.level)))
  model[[3]] <- do.call(substitute, list(model[[3]], as.list(indexed)))
  start <- as.list(as.data.frame(own)); start[[name]] <- median(start[[name]])
  joint <- try(nls(model, data, start{more}, algorithm = "port"))
  shared <- if (inherits(joint, "nls")) deviance(joint) else NA
  statistic <- (shared - rss) / (k - 1) / (rss / df)
  c(statistic = statistic, p = pf(statistic, k - 1, df, lower.tail = FALSE))
})
t(same)"""


def lines_script(apart: Apart, sample: Sample) -> str:
    if apart.levels.are_domains or _IN_OWN_SCRIPT.intersection(apart.request.questions()):
        return _one_by_one(apart)
    (first,) = apart.levels.fitted(apart.places[:1]).values()
    fit, column = replace(first.estimator.fit, tally=sample.tally), r_name(apart.levels.column)
    lines = list(_rows(apart, sample))
    if fit.request.se == "HAC":
        lines.append(f"data <- data[order(data${r_name(fit.request.order)}), ]")
    lines += [
        f"each <- lapply(split(data, data${column}, drop = TRUE), function(data) try({{",
        f"  fit <- {r_lm(fit)}",
        *(f"  {line}" for line in _inference(fit.request)),
        "}))\neach",
    ]
    return r_script(lines)


def _one_by_one(apart: Apart) -> str:
    """Each level's own script, which starts from all the rows."""
    results = apart.levels.fitted(apart.places[:MOST_IN_FULL]).values()
    return "\n\n".join([*_cut(apart, len(results)), *(one.sections().r_code for one in results)])


def _cut(apart: Apart, count: int) -> Iterator[str]:
    if count < len(apart.places):
        yield f"# These are the first {count} of {len(apart.places):,} levels."


def _rows(apart: Apart, sample: Sample) -> Iterator[str]:
    return r_sample(apart.request, apart.levels.table, apart.levels.groups.unnumbered(sample))


def _inference(request: FitRequest) -> Iterator[str]:
    kind = errors_of(request)
    errors = _HAC if kind == "HAC" else f'sandwich::vcovHC(fit, type = "{kind}")'
    if request.cluster:
        yield f"cluster <- data[rownames(model.frame(fit)), ]${r_name(request.cluster)}"
        if request.se == "CR2":
            yield _CR2
            return
        if request.se is None:
            yield f"if (length(unique(cluster)) < {FEW_CLUSTERS}) return({_CR2})"
        errors = _CR1
    elif kind == "classical":
        yield f"list(coef(summary(fit)), confint(fit, level = {request.level!r}))"
        return
    yield f"tests <- lmtest::coeftest(fit, {errors})"
    yield f"list(tests, confint(tests, level = {request.level!r}))"


def curves_script(apart: Apart, sample: Sample) -> str:
    """nls() needs a close start, so each level has a call of its own."""
    kinds, lines = sample.design.mask.selection.kinds, list(_rows(apart, sample))
    curves = apart.levels.fitted(apart.places[:MOST_COMPARED])
    lines += _cut(apart, len(curves))
    lines.append("each <- list(); data$.level <- NA")
    for number, (place, curve) in enumerate(curves.items(), 1):
        formula, _, *rest = nls_arguments(curve.answers.fit)
        arguments = ", ".join([formula, f"data[data$.level %in% {number}, ]", *rest])
        condition = r_expression(apart.levels.condition(place), kinds)
        lines.append(f"data$.level[with(data, which({condition}))] <- {number}")
        lines.append(f"each[[{r_string(apart.levels.labels[place])}]] <- nls({arguments})")
    lines.append("lapply(each, function(fit) coef(summary(fit)))")
    if curve.request.intervals == "profile":
        lines.append(
            f"lapply(each, function(fit) try(confint(fit, level = {apart.request.level})))"
        )
    if apart.same.tests.height and not (curve.request.lower or curve.request.upper):
        weights = "".join(f", {one}" for one in rest if one.startswith("weights = "))
        lines.append(_SHARED.replace("{more}", weights))
    return r_script(lines)


def correlations_script(apart: Apart, columns: Columns) -> str:
    request = apart.request
    assert isinstance(request, CorrRequest)
    if request.counts or request.design_options:
        return _one_by_one(apart)
    lines = [
        *r_variables(request, columns),
        f"terms <- {r_terms(columns)}",
        f"levels <- split(seq_len(nrow(data)), data${r_name(apart.levels.column)}, drop = TRUE)",
        "each <- lapply(levels, function(rows) combn(variables, 2, function(pair) {",
        "  rows <- rows[complete.cases(pair[[1]][rows], pair[[2]][rows], terms[rows, ])]",
        "  x <- pair[[1]][rows]; y <- pair[[2]][rows]",
        *(f"  {line}" for line in _coefficient(request)),
        "}, simplify = FALSE))\neach",
    ]
    return r_script(lines)


def _coefficient(request: CorrRequest) -> Iterator[str]:
    if not request.adjust:
        method = f"method = {r_string(request.method)}, conf.level = {request.level!r}"
        yield f"try(suppressWarnings(cor.test(x, y, {method})))"
        return
    yield "both <- cbind(x, y); held <- terms[rows, , drop = FALSE]"
    if request.method == "spearman":
        yield "both[] <- apply(both, 2, rank); held[] <- apply(held, 2, rank)"
    yield "held <- qr(held); r <- cor(qr.resid(held, both))[1, 2]; df <- length(x) - held$rank - 1"
    yield "c(r = r, df = df, p = 2 * pt(-abs(r) * sqrt(df / (1 - r^2)), df))"
