"""An absorbed fit as an R script. It centres the columns, so it runs with any number of levels."""

from collections.abc import Iterator

from slopewise.analyses.linear.report.r_code import r_lm
from slopewise.analyses.within.errors import levels_lie_inside_clusters
from slopewise.analyses.within.model import WithinModel
from slopewise.prose.r.data import r_sample
from slopewise.prose.r.syntax import r_name, r_script

CENTRED = "centred <- function(v) v - (rowsum(w * v, id) / c(rowsum(w, id)))[id, ]"


def within_script(model: WithinModel) -> str:
    """It leaves the coefficients in `tests`."""
    fit, request = model.fit, model.request
    assert fit.table is not None
    groups = fit.absorption.groups
    left_out = ", ".join(map(str, [1, *(fit.solution.aliased + 1).tolist()]))
    offset = " - model.offset(frame)" if fit.design.terms.offsets else ""
    lines = [
        *r_sample(request, fit.table, groups.unnumbered(fit.rows_for("R code"))),
        f"pooled <- {r_lm(fit)}",
        "frame <- model.frame(pooled); used <- data[rownames(frame), ]",
        f"id <- as.integer(factor(used${r_name(groups.column)}))",
        f"w <- {'weights(pooled)' if request.residual_weights else 'rep(1, length(id))'}",
        "# Taking away each level's means is the same as giving each an intercept.",
        CENTRED,
        "x <- model.matrix(update(terms(pooled), ~ . + 1), frame)",
        f"x <- centred(x[, -c({left_out}), drop = FALSE])",
        f"y <- centred(model.response(frame){offset})",
        f"fit <- lm(y ~ x{', weights = w' if request.residual_weights else ''})",
        "df <- length(y) - ncol(x) - max(id)",
        *_inference(model),
    ]
    return r_script(lines)


def _inference(model: WithinModel) -> Iterator[str]:
    request, kind = model.request, model.covariance.kind
    if request.cluster:
        yield f"cluster <- used${r_name(request.cluster)}"
    if kind == "CR2":
        yield 'tests <- clubSandwich::coef_test(fit, "CR2", cluster = cluster)[-1, ]\ntests'
        return
    if kind == "CR1":
        scale = "" if levels_lie_inside_clusters(model.fit) else " * fit$df.residual / df"
        yield f'v <- sandwich::vcovCL(fit, cluster = cluster, type = "HC1"){scale}'
        yield "df <- length(unique(cluster)) - 1"
    elif kind in ("HC2", "HC3"):
        yield "room <- 1 - (hatvalues(fit) - w / sum(w) + w / c(rowsum(w, id))[id])"
        room = "room^2" if kind == "HC3" else "room"
        yield f"omega <- ifelse(room > 1e-9, (w * resid(fit))^2 / {room}, 0)"
        yield "v <- sandwich::vcovHC(fit, omega = omega)"
    elif kind == "classical":
        yield "v <- vcov(fit) * fit$df.residual / df"
    else:
        scale = " * length(y) / df" if kind == "HC1" else ""
        yield f'v <- sandwich::vcovHC(fit, type = "HC0"){scale}'
    yield "tests <- lmtest::coeftest(fit, v, df = df)\ntests[-1, , drop = FALSE]"
    yield f"confint(tests, level = {request.level!r})[-1, ]"
