"""Compared models as an R script."""

from slopewise.analyses.compare.nesting import ComparedModels
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.report.r_code import r_lm, r_rows
from slopewise.prose.r.syntax import r_script


def comparison_script(comparison: ComparedModels, first: Estimator) -> str:
    fits = [model.fit for model in comparison.models]
    names = [f"model{number}" for number in range(1, len(fits) + 1)]
    lines = [f"{name} <- {r_lm(fit)}" for name, fit in zip(names, fits, strict=True)]
    lines.append(f"AIC({', '.join(names)})")
    covariance = first.covariance
    if any(model.test for model in comparison.models):
        if covariance.meat is not None:
            lines.append(
                f"# These F tests are classical. The report's use {covariance.kind} errors."
            )
        lines.append(f"anova({', '.join(names)})")
    return r_script([*r_rows(fits[0]), *lines])
