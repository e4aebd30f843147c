"""A pooled fit as an R script. R cannot repeat our draws, so only a stacked file has one."""

from dataclasses import replace

from slopewise.analyses.imputation.model import PooledModel
from slopewise.prose.r.data import r_sample, r_weights
from slopewise.prose.r.syntax import r_formula, r_name, r_script

_WITHOUT_ORIGINAL = 'copies <- copies[!grepl("^(0|0[.]0|original.*)$", tolower(names(copies)))]'


def pooled_script(model: PooledModel) -> str | None:
    """With classical errors, which are those that mice pools. It leaves the fits in `fits`."""
    fit, request, mask = model.fit, model.request, model.binding.mask
    column, original = getattr(request, "imputations", None), model.copies.original
    if column is None or model.covariance.kind != "classical" or model.copies.shares_rows:
        return None
    assert fit.table is not None
    tally = replace(fit.tally, dropped_rows=1)  # copy 0 has gaps
    whole = replace(fit.rows_for("R code"), source=model.binding.source, tally=tally)
    formula = r_formula(request.formula or "", fit.design.terms, mask.selection.kinds)
    weights = f", weights = {weight}" if (weight := r_weights(mask)) else ""
    lines = [
        *r_sample(request, fit.table, whole),
        "# Every copy takes its knots and centres from the whole file.",
        f"form <- terms(model.frame({formula}, data, na.action = na.pass))",
        f"copies <- split(data, data${r_name(column)}, drop = TRUE)",
        *([_WITHOUT_ORIGINAL] if original else []),
        f"fits <- lapply(unname(copies), function(copy) lm(form, copy{weights}))",
        "pooled <- mice::pool(mice::as.mira(fits))",
        f"summary(pooled, conf.int = TRUE, conf.level = {request.level!r})",
    ]
    return r_script(lines)
