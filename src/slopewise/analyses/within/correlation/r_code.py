"""Repeated-measures correlations as an R script, which leaves a row for each pair in `results`."""

from collections.abc import Iterator

from slopewise.analyses.correlation.columns import Columns, name_of
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.analyses.within.correlation.correlating import WithinCorrelated
from slopewise.prose.r.data import r_data
from slopewise.prose.r.syntax import r_expression, r_name, r_preamble, r_script

_PAIRS = """centred <- function(v, id) v - (rowsum(v, id) / tabulate(id))[id, , drop = FALSE]
results <- do.call(rbind, combn(names(variables), 2, simplify = FALSE, FUN = function(pair) {
  both <- cbind(variables[[pair[1]]], variables[[pair[2]]])
  rows <- complete.cases(both, terms, group); id <- as.integer(factor(group[rows]))
  held <- qr(zapsmall(centred(terms[rows, , drop = FALSE], id), 12))
  left <- qr.resid(held, centred(both[rows, ], id))
  r <- suppressWarnings(cor(left)[1, 2]); df <- sum(rows) - max(id) - held$rank - 1
  data.frame(x = pair[1], y = pair[2], n = sum(rows), df, r)
}))
results$p <- with(results, 2 * pt(-abs(r) * sqrt(df / (1 - r^2)), df))
z <- atanh(results$r); se <- 1 / sqrt(results$df - 1)"""


def within_correlation_script(found: WithinCorrelated) -> str:
    request, columns = found.request, found.grouped.columns
    lines = [
        *r_variables(request, columns),
        f"group <- data${r_name(found.grouped.groups.column)}",
        f"terms <- {r_terms(columns)}",
        _PAIRS,
        f"reach <- qnorm((1 + {request.level!r}) / 2) * se",
        "results$low <- tanh(z - reach); results$high <- tanh(z + reach)",
    ]
    if request.rho:
        lines.append(f"results$p <- 2 * pnorm(-abs(z - atanh({request.rho!r})) / se)")
    return r_script([*lines, "results"])


def r_variables(request: CorrRequest, columns: Columns) -> Iterator[str]:
    """Statements that leave the `data` and its `variables`."""
    selection = columns.mask.selection
    yield from r_preamble(columns.adjustment.variables if columns.adjustment else (), True)
    yield from r_data(request, columns.table, columns.source, selection)
    listed = (f"{r_name(name_of(v))} = {r_expression(v, selection.kinds)}" for v in columns.nodes)
    yield f"variables <- lapply(with(data, list({', '.join(listed)})), as.numeric)"


def r_terms(columns: Columns) -> str:
    """The matrix of the adjustments and a constant, with a row for each of the data's."""
    terms, kinds = columns.adjustment, columns.mask.selection.kinds
    if terms is None:
        return "matrix(1, nrow(data))"
    names = [r_expression(variable, kinds) for variable in terms.variables]
    right = " + ".join(":".join(names[at] for at in term) for term in terms.terms)
    return f"model.matrix(~ {right}, model.frame(~ {right}, data, na.action = na.pass))"
