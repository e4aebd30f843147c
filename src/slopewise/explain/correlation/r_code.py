"""Correlations as an R script, which leaves in `results` a row for each pair in each group."""

from collections.abc import Iterator

from slopewise.explain.report.r_data import r_data
from slopewise.explain.report.r_syntax import (
    r_expression,
    r_name,
    r_preamble,
    r_script,
    r_string,
    r_strings,
)
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import Name, names_in
from slopewise.models.correlation.analysis import Analysis
from slopewise.models.correlation.columns import Columns

_Z_ERRORS = {
    "pearson": "1 / sqrt(df - 1)",
    "spearman": "sqrt((1 + r^2 / 2) / (df - 1))",
    "kendall": "sqrt(0.437 / (n - 4))",
}
_EACH_PAIR = """pairs <- combn(names(variables), 2, simplify = FALSE)
each_pair <- function(chosen) do.call(rbind, lapply(pairs, function(pair) {
  x <- variables[[pair[1]]]; y <- variables[[pair[2]]]
  rows <- which(chosen & !is.na(x) & !is.na(y))
  x <- x[rows]; y <- y[rows]
  found <- data.frame(x = pair[1], y = pair[2], n = length(rows), df = NA, r = NA, p = NA)
  if (length(rows) < 3 || all(x == x[1]) || all(y == y[1])) return(found)"""
_T_TEST = "2 * pt(-abs(r) * sqrt(df / (1 - r^2)), df)"


def correlation_script(analysis: Analysis) -> str:
    found = _from_rows(analysis, analysis.columns) if analysis.columns else _from_r(analysis)
    return r_script([*found, *_fisher(analysis)])


def _from_r(analysis: Analysis) -> Iterator[str]:
    request = analysis.request
    given = {name.casefold(): str(value) for name, value in request.sums or ()}
    if request.r and request.n:
        given = {"n": f"c({str(list(request.n))[1:-1]})", "r": f"c({str(list(request.r))[1:-1]})"}
    yield from (f"{name} <- {value}" for name, value in given.items())
    if "r" not in given:
        yield "r <- (xy - x * y / n) / sqrt((xx - x^2 / n) * (yy - y^2 / n))"
    yield f"df <- n - 2\nresults <- data.frame(n, df, r, p = {_T_TEST})"


def _from_rows(analysis: Analysis, columns: Columns) -> Iterator[str]:
    request, selection, by = analysis.request, columns.mask.selection, columns.by
    kinds, terms = selection.kinds, columns.adjustment
    covariates = terms.variables if terms else ()
    labels = {by.name} - set(names_in(*columns.nodes, *covariates)) if isinstance(by, Name) else ()
    yield from r_preamble(covariates, with_gaps=analysis.dropped > 0)
    yield from r_data(request, columns.table, columns.source, selection, labels)
    listed = (
        f"{r_name(name)} = {r_expression(node, kinds)}"
        for name, node in zip(columns.names, columns.nodes, strict=True)
    )
    if all(isinstance(node, Name) and kinds[node.name] != "logical" for node in columns.nodes):
        yield f"variables <- data[{r_strings(columns.names)}]"
    else:
        yield f"variables <- lapply(with(data, list({', '.join(listed)})), as.numeric)"
    chosen = "TRUE"
    if terms:
        values = (f"v{at + 1} = I({r_expression(v, kinds)})" for at, v in enumerate(covariates))
        yield f"terms <- with(data, data.frame({', '.join(values)}))"
        chosen = "complete.cases(terms)"
    yield _EACH_PAIR
    yield from _partial(analysis, columns) if terms else _plain(analysis)
    yield "  found\n}))"
    if by is None:
        yield f"results <- each_pair({chosen})"
        return
    yield f"group <- as.character(with(data, {r_expression(by, kinds)}))"
    if kind_of(by, kinds) == "date":
        yield "group <- as.character(as.Date(as.numeric(group)))"
    yield f"results <- do.call(rbind, lapply({r_strings(analysis.groups)}, function(level)"
    yield f"  cbind(group = level, each_pair({chosen + ' & ' if terms else ''}group == level))))"


def _plain(analysis: Analysis) -> Iterator[str]:
    yield f"  test <- suppressWarnings(cor.test(x, y, method = {r_string(analysis.request.method)}))"
    yield '  found[c("df", "r", "p")] <- c(length(rows) - 2, test$estimate, test$p.value)'


def _partial(analysis: Analysis, columns: Columns) -> Iterator[str]:
    terms, kinds = columns.adjustment, columns.mask.selection.kinds
    assert terms is not None
    ranked = analysis.request.method == "spearman"
    names = [
        f"rank(v{at + 1})" if ranked and kind_of(v, kinds) in ("number", "date") else f"v{at + 1}"
        for at, v in enumerate(terms.variables)
    ]
    right = " + ".join(":".join(names[at] for at in term) for term in terms.terms)
    both = "cbind(rank(x), rank(y))" if ranked else "cbind(x, y)"
    yield f"  fit <- lm({both} ~ {right}, data = terms[rows, , drop = FALSE])"
    yield "  r <- cor(resid(fit))[1, 2]; df <- fit$df.residual - 1"
    yield f'  found[c("df", "r", "p")] <- c(df, r, {_T_TEST})'


def _fisher(analysis: Analysis) -> Iterator[str]:
    request = analysis.request
    yield f"z <- atanh(results$r); se <- with(results, {_Z_ERRORS[request.method]})"
    yield f"reach <- qnorm((1 + {request.level!r}) / 2) * se"
    yield "results$low <- tanh(z - reach); results$high <- tanh(z + reach)"
    if request.rho:
        yield f"results$p <- 2 * pnorm(-abs(z - atanh({request.rho!r})) / se)"
    if len(analysis.pairs.n) > 1:
        yield 'results$p_holm <- p.adjust(results$p, "holm")'
    yield "results"
    if count := len(analysis.groups):
        yield "# The test that the groups have the same correlation, for each pair."
        yield f"z <- matrix(z, ncol = {count}); w <- matrix(1 / se^2, ncol = {count})"
        yield "unusable <- !is.finite(z * w) | w == 0; z[unusable] <- 0; w[unusable] <- 0"
        yield "squares <- rowSums(w * (z - rowSums(w * z) / rowSums(w))^2)"
        yield "p_equal <- pchisq(squares, rowSums(!unusable) - 1, lower.tail = FALSE)\np_equal"
