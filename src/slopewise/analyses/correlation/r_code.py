"""Correlations as an R script, which leaves in `results` a row for each pair in each group."""

from collections.abc import Iterator

from slopewise.analyses.correlation.columns import Columns, name_of
from slopewise.analyses.correlation.correlating import Correlated
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.formula.kinds import Kinds, kind_of
from slopewise.formula.syntax import Name
from slopewise.formula.terms import Terms
from slopewise.prose.r.data import r_data, weighted_rows
from slopewise.prose.r.syntax import r_expression, r_name, r_preamble, r_script, r_string, r_strings
from slopewise.prose.survey import r_survey

_Z_ERRORS = {
    "pearson": "1 / sqrt(df - 1)",
    "spearman": "sqrt((1 + r^2 / 2) / (df - 1))",
    "kendall": "sqrt(0.437 / (n - 4))",
}
_EACH_PAIR = """pairs <- combn(names(variables), 2, simplify = FALSE)
each_pair <- function(chosen) do.call(rbind, lapply(pairs, function(pair) {
  x <- variables[[pair[1]]]; y <- variables[[pair[2]]]
  rows <- which(chosen & !is.na(x) & !is.na(y))
  x <- x[rows]; y <- y[rows]; n <- length(rows); df <- r <- p <- NA
  if (n >= 3 && any(x != x[1]) && any(y != y[1])) {"""
_PAIR_FOUND = "  }}\n  data.frame(x = pair[1], y = pair[2], n, df, r, p{})\n}}))"
_T = "r * sqrt(df / (1 - r^2))"


def correlation_script(correlated: Correlated) -> str:
    """Where one call of cor.test gives the whole answer, the script is that call."""
    request, columns = correlated.request, correlated.columns
    if columns is None:
        return r_script([*_from_r(correlated), *_fisher(correlated)])
    if not correlated.line or request.rho:
        return r_script(
            [*_variables(correlated, columns), *_pairs(correlated), *_fisher(correlated)]
        )
    options = f"conf.level = {request.level!r}{_alternative(request)}"
    test = f"test <- cor.test(variables[[1]], variables[[2]], {options})"
    return r_script([*_variables(correlated, columns), test, "test"])


def _alternative(request: CorrRequest) -> str:
    return f", alternative = {r_string(request.alternative)}" if request.alternative else ""


def _tail(request: CorrRequest, statistic: str, family: str = "t", df: str = ", df") -> str:
    if request.side:
        return f"p{family}({statistic}{df}{', lower.tail = FALSE' if request.side > 0 else ''})"
    return f"2 * p{family}(-abs({statistic}){df})"


def _from_r(correlated: Correlated) -> Iterator[str]:
    request = correlated.request
    given = {name.casefold(): str(value) for name, value in request.sums or ()}
    if request.r and request.n:
        given = {"n": f"c({str(list(request.n))[1:-1]})", "r": f"c({str(list(request.r))[1:-1]})"}
    yield from (f"{name} <- {value}" for name, value in given.items())
    if "r" not in given:
        yield "r <- (xy - x * y / n) / sqrt((xx - x^2 / n) * (yy - y^2 / n))"
    yield f"df <- n - 2\nresults <- data.frame(n, df, r, p = {_tail(request, _T)})"


def _variables(correlated: Correlated, columns: Columns) -> Iterator[str]:
    """Statements that leave the `variables`, and any `terms` and `group`."""
    selection, terms, by = columns.mask.selection, columns.adjustment, columns.by
    kinds, covariates = selection.kinds, terms.variables if terms else ()
    if columns.survey:
        yield from r_survey(
            correlated.request, columns.table, columns.source, columns.mask, columns.survey
        )
        yield "data <- design$variables"
    else:
        yield from r_preamble(covariates, with_gaps=correlated.dropped > 0)
        yield from r_data(correlated.request, columns.table, columns.source, selection)
        yield from weighted_rows(columns.mask, any_weightless=False)
    if all(isinstance(node, Name) and kinds[node.name] != "logical" for node in columns.nodes):
        yield f"variables <- data[{r_strings(columns.names)}]"
    else:
        listed = (f"{r_name(name_of(v))} = {r_expression(v, kinds)}" for v in columns.nodes)
        yield f"variables <- lapply(with(data, list({', '.join(listed)})), as.numeric)"
    if covariates:
        values = (f"v{at + 1} = I({r_expression(v, kinds)})" for at, v in enumerate(covariates))
        yield f"terms <- with(data, data.frame({', '.join(values)}))"
    if by is not None:
        group = f"with(data, {r_expression(by, kinds)})"
        yield f"group <- {f'as.Date({group})' if kind_of(by, kinds) == 'date' else group}"


def _pairs(correlated: Correlated) -> Iterator[str]:
    request, columns = correlated.request, correlated.columns
    yield _EACH_PAIR.replace("df <- r", "se <- df <- r") if request.design_options else _EACH_PAIR
    if columns and columns.survey:
        yield from _by_design(request, columns)
    elif columns and columns.adjustment:
        ranked = request.method == "spearman"
        yield f"    model <- {_model(columns.adjustment, columns.mask.selection.kinds, ranked)}"
        yield "    fit <- lm(model, data = terms[rows, , drop = FALSE])"
        yield "    r <- cor(resid(fit))[1, 2]; df <- fit$df.residual - 1"
        yield f"    p <- {_tail(request, _T)}"
    else:
        options = f"method = {r_string(request.method)}{_alternative(request)}"
        yield f"    test <- suppressWarnings(cor.test(x, y, {options}))"
        yield "    r <- unname(test$estimate); df <- n - 2; p <- test$p.value"
    yield _PAIR_FOUND.format(", se" if request.design_options else "")
    complete = ["complete.cases(terms)"] if request.adjust else []
    if not correlated.groups:
        yield f"results <- each_pair({''.join(complete) or 'TRUE'})"
        return
    yield f"results <- do.call(rbind, lapply({r_strings(correlated.groups)}, function(level)"
    yield f"  cbind(group = level, each_pair({' & '.join([*complete, 'group == level'])}))))"


def _by_design(request: CorrRequest, columns: Columns) -> Iterator[str]:
    """The delta method on the weighted means of the residuals' squares and product."""
    yield "    part <- design[rows, ]; w <- weights(part); df <- degrees"
    if terms := columns.adjustment:
        model = _model(terms, columns.mask.selection.kinds, ranked=False)
        yield f"    e <- resid(lm({model}, terms[rows, , drop = FALSE], weights = w))"
    else:
        yield "    e <- resid(lm(cbind(x, y) ~ 1, weights = w))"
    yield (
        "    m <- survey::svymean(cbind(xx = e[, 1]^2, yy = e[, 2]^2, xy = e[, 1] * e[, 2]), part)"
    )
    yield (
        "    z <- survey::svycontrast(m, quote(log((sqrt(xx * yy) + xy) / (sqrt(xx * yy) - xy)) / "
        "2))"
    )
    yield f"    r <- tanh(z[[1]]); se <- survey::SE(z)[[1]]; p <- {_tail(request, 'z[[1]] / se')}"


def _model(terms: Terms, kinds: Kinds, ranked: bool) -> str:
    names = [
        f"rank(v{at + 1})" if ranked and kind_of(v, kinds) in ("number", "date") else f"v{at + 1}"
        for at, v in enumerate(terms.variables)
    ]
    right = " + ".join(":".join(names[at] for at in term) for term in terms.terms)
    return f"{'cbind(rank(x), rank(y))' if ranked else 'cbind(x, y)'} ~ {right}"


def _fisher(correlated: Correlated) -> Iterator[str]:
    request = correlated.request
    error, family, df = _Z_ERRORS[request.method], "norm", ""
    if request.design_options:
        error, family, df = "se", "t", ", degrees"
    yield f"z <- atanh(results$r); se <- with(results, {error})"
    share = repr(request.level) if request.side else f"(1 + {request.level!r}) / 2"
    low = "-1" if request.side < 0 else "tanh(z - reach)"
    high = "1" if request.side > 0 else "tanh(z + reach)"
    yield f"reach <- q{family}({share}{df}) * se"
    yield f"results$low <- {low}; results$high <- {high}"
    if request.rho:
        yield f"results$p <- {_tail(request, f'(z - atanh({request.rho!r})) / se', family, df)}"
    if len(correlated.pairs.n) > 1:
        yield 'results$p_holm <- p.adjust(results$p, "holm")'
    yield "results"
    if count := len(correlated.groups):
        yield "# The test that the groups have the same correlation, for each pair."
        yield f"z <- matrix(z, ncol = {count}); w <- matrix(1 / se^2, ncol = {count})"
        yield "unusable <- !is.finite(z * w) | w == 0; z[unusable] <- 0; w[unusable] <- 0"
        yield "squares <- rowSums(w * (z - rowSums(w * z) / rowSums(w))^2)"
        yield "p_equal <- pchisq(squares, rowSums(!unusable) - 1, lower.tail = FALSE)\np_equal"
