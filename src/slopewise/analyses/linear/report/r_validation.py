"""Cross-validation in R, for a script that has left an lm in `fit`."""

from collections.abc import Iterator

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.folds import Folds, folds_for
from slopewise.design.rows import Rows
from slopewise.numerics.arrays import Indexes
from slopewise.prose.r.syntax import r_name

_MOST_LISTED = 1_000
_SCORES = """x <- model.matrix(fit); y <- as.numeric(model.response(model.frame(fit)))
if (!is.null(fit$offset)) y <- y - fit$offset
w <- if (is.null(weights(fit))) rep(1, length(y)) else weights(fit)
predicted <- y
for (out in split(seq_along(y), folds)) {
  b <- lm.wfit(x[-out, , drop = FALSE], y[-out], w[-out])$coefficients
  predicted[out] <- x[out, , drop = FALSE] %*% replace(b, is.na(b), 0)
}
mse <- weighted.mean((y - predicted)^2, w)
c(rmse = sqrt(mse), r_squared = 1 - mse / weighted.mean((y - weighted.mean(y, w))^2, w), \
calibration_slope = coef(lm(y ~ predicted, weights = w))[[2]])"""


def r_validation(fit: LinearFit) -> Iterator[str]:
    request, sample = fit.request, fit.rows_for("R code")
    folds, used = folds_for(request, sample.source, fit.design.mask), "data[names(resid(fit)), ]"
    yield "# Cross-validation. A coefficient that the other folds cannot estimate is 0 here."
    if isinstance(request.folds, str):
        yield f"folds <- as.character({used}${r_name(request.folds)})"
    elif fit.n <= _MOST_LISTED and not request.counts and request.se != "HAC":
        numbers = np.concatenate(list(sample.each(lambda rows: _numbers(folds, rows))))
        yield f"folds <- c({', '.join(map(str, numbers))})"
    else:
        units = f"{used}${r_name(request.cluster)}" if request.cluster else "seq_len(nobs(fit))"
        yield "# R draws other folds, so its scores differ a little from the report's."
        yield f"units <- factor({units})"
        yield f"folds <- sample(rep_len(1:{folds.count}, nlevels(units)))[units]"
    yield _SCORES


def _numbers(folds: Folds, rows: Rows) -> Indexes:
    numbers = np.zeros(len(rows), np.intp)
    for fold, (at, _) in folds.split(rows).items():
        numbers[at] = fold + 1
    return numbers
