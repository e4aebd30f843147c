"""A penalised fit as an R script for glmnet."""

from collections.abc import Iterator

import numpy as np

from slopewise.analyses.penalised.fitting import PenalisedModel
from slopewise.formula.syntax import Name
from slopewise.prose.r.data import r_sample, r_weights
from slopewise.prose.r.syntax import r_expression, r_formula, r_name, r_script, r_strings

# Past this many, plain columns go straight into a matrix: R's formulas give out at some thousands.
_LONGEST_FORMULA = 100


def glmnet_script(model: PenalisedModel) -> str | None:
    """It leaves the model at the chosen λ in `fit`. glmnet cannot fit a single column."""
    if model.design.layout.width < 4:
        return None
    rows = r_sample(model.request, model.table, model.sample)
    return r_script(["library(glmnet)", *rows, *_columns(model), *_fitting(model)])


def _columns(model: PenalisedModel) -> Iterator[str]:
    """x and y for every row, and then which rows are `used`."""
    layout, mask, terms = model.design.layout, model.design.mask, model.design.terms
    kinds = mask.selection.kinds
    names = (v.node.name for v in layout.variables if isinstance(v.node, Name))
    plain = {name for name in names if kinds[name] == "number"}
    if len(plain) == layout.width - 2 > _LONGEST_FORMULA and len(terms.terms[-1]) == 1:
        others = r_strings(name for name in kinds if name not in plain)
        yield f"x <- as.matrix(data[setdiff(names(data), {others})])"
    else:
        formula = r_formula(str(model.request.formula), terms, kinds)
        yield f"frame <- model.frame({formula}, data, na.action = na.pass)"
        yield f"x <- model.matrix(terms(frame), frame){'[, -1]' * terms.intercept}"
    outcome = r_expression(terms.outcome, kinds)
    less = "".join(f" - ({r_expression(offset, kinds)})" for offset in terms.offsets)
    yield f"y <- with(data, as.numeric({outcome}){less})"
    needed = ["x", "y", *(f"data${r_name(name)}" for name in mask.labels)]
    if weights := r_weights(mask):
        yield f"w <- with(data, {weights})"
        needed.append("w")
    yield f"used <- complete.cases({', '.join(needed)})"


def _fitting(model: PenalisedModel) -> Iterator[str]:
    request, penalty, lambdas = model.request, model.penalty, model.lambdas.tolist()
    given = ["x[used, ]", "y[used]", f"alpha = {penalty.mix:g}"]
    if r_weights(model.design.mask):
        given.append("weights = w[used]")
    if not penalty.intercept:
        given.append("intercept = FALSE")
    if penalty.free.any():
        # A matrix's names have backticks only if it came from a formula.
        names = (model.design.layout.names[k] for k in np.flatnonzero(penalty.free))
        bare = r_strings(name.replace("`", "") for name in names)
        yield f'penalised <- !gsub("`", "", colnames(x)) %in% {bare}'
        given.append("penalty.factor = penalised")
    arguments = ", ".join([*given, "thresh = 1e-16", "maxit = 1e7"])
    if len(lambdas) > 1:
        if request.lambda_:
            yield f"lambdas <- c({', '.join(map(repr, lambdas))})"
        else:
            ends = f"log({lambdas[0]!r}), log({lambdas[-1]!r})"
            yield f"lambdas <- exp(seq({ends}, length.out = {len(lambdas)}))"
        yield from _folds(model)
        yield f"cv <- cv.glmnet({arguments}, lambda = lambdas, foldid = folds)\ncv"
    yield f"fit <- glmnet({arguments}, lambda = {lambdas[model.chosen]!r})\ncoef(fit)"


def _folds(model: PenalisedModel) -> Iterator[str]:
    request, count = model.request, model.folds.count
    if isinstance(request.folds, str):
        yield f"folds <- as.integer(factor(data${r_name(request.folds)}[used]))"
        return
    yield "# R draws other folds, so its best lambda may differ from the one fitted below."
    if request.cluster:
        yield f"cluster <- factor(data${r_name(request.cluster)}[used])"
        yield f"folds <- sample(rep_len(1:{count}, nlevels(cluster)))[cluster]"
    else:
        yield f"folds <- sample(rep_len(1:{count}, sum(used)))"
