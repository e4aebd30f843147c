"""Compared models as an R script."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from slopewise.analyses.compare.nesting import ComparedModels
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.report.r_code import r_design, r_lm, r_rows, r_svyglm
from slopewise.prose.r.syntax import r_script


def comparison_script(comparison: ComparedModels, first: Estimator) -> str:
    fits = [model.fit for model in comparison.models]
    names = [f"model{number}" for number in range(1, len(fits) + 1)]
    if survey := first.covariance.survey:
        return r_script([*r_design(fits[0], survey), *_survey_models(names, fits)])
    lines = [f"{name} <- {r_lm(fit)}" for name, fit in zip(names, fits, strict=True)]
    lines.append(f"AIC({', '.join(names)})")
    lines.append(f"sapply(list({', '.join(names)}), function(model) summary(model)$r.squared)")
    covariance = first.covariance
    if any(model.test for model in comparison.models):
        if covariance.meat is not None:
            lines.append(
                f"# These F tests are classical. The report's use {covariance.kind} errors."
            )
        lines.append(f"anova({', '.join(names)})")
    return r_script([*r_rows(fits[0]), *lines])


def _survey_models(names: Sequence[str], fits: Sequence[LinearFit]) -> Iterator[str]:
    """A model's test is of the coefficients that the one before lacks."""
    yield from (f"{name} <- {r_svyglm(fit)}" for name, fit in zip(names, fits, strict=True))
    yield "wald <- function(small, large) {"
    yield "  x <- model.matrix(large); kept <- qr(qr.solve(x, model.matrix(small)))"
    yield "  h <- t(qr.Q(kept, complete = TRUE)[, -seq_len(kept$rank), drop = FALSE])"
    yield "  b <- h %*% coef(large); f <- sum(b * solve(h %*% vcov(large) %*% t(h), b)) / nrow(h)"
    yield "  left <- degrees - nrow(h) + 1; f <- f * left / degrees  # Korn and Graubard"
    yield "  c(F = f, df = nrow(h), p = pf(f, nrow(h), left, lower.tail = FALSE))\n}"
    yield from (f"wald({small}, {large})" for small, large in pairwise(names))
