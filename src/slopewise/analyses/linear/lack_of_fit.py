"""The lack-of-fit test: the residual sum of squares is pure error plus lack of fit.

Pure error is the spread among replicates, which no model of those predictors can explain.
"""

from typing import NamedTuple

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.residuals import Projection
from slopewise.effects.replicates import replicates
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import listing
from slopewise.numerics.distributions import f_upper
from slopewise.tables.holding import Need

_TEST = Mention("lack_of_fit")
_CURVE = (
    f"To look for a bend, compare this model with a curve, or test one with {Mention('anova', 2)}."
)


class LackOfFit(NamedTuple):
    """`df_residual` is pure error's. `settings` counts the predictors' distinct combinations."""

    statistic: float
    df: int
    df_residual: int
    p_value: float
    sum_sq: float
    pure_error_sum_sq: float
    settings: int


def lack_of_fit(estimator: Estimator) -> LackOfFit:
    """As R's anova() of the model and one with a mean for each setting of its predictors."""
    fit, names = estimator.fit, listing(estimator.fit.design.predictors)
    sample = fit.rows_for(f"{_TEST}")
    if estimator.covariance.kind != "classical":
        raise _refusal(
            "takes replicates as independent, with equal variance or as "
            f"{Mention('weights')} say, and {estimator.covariance.kind} errors do not. {_CURVE}"
        )
    if not names:
        raise _refusal("needs a model with a predictor.")
    residuals = Projection(fit.design.layout, fit.solution).whole_residuals
    need = Need("The lack-of-fit test", _CURVE, "lack_of_fit")
    found = replicates(sample, residuals, need)
    settings = len(found.n)
    df, df_pure = settings - fit.rank, fit.n - settings
    if not df_pure:
        raise _refusal(f"needs replicates, and no two rows have the same {names}. {_CURVE}")
    if df < 1:
        raise _refusal(
            f"has nothing to test: the model already has a mean for each of the {settings:,} "
            f"settings of {names}."
        )
    misfit, pure = float(found.weight @ found.mean**2), float(found.squares.sum())
    if estimator.is_exact or pure <= 1e-24 * fit.rss:
        raise _refusal(
            f"has no pure error to test against: rows with the same {names} have the same "
            f"{fit.design.outcome}. They may be copies of one row."
        )
    statistic = misfit / df / (pure / df_pure)
    return LackOfFit(
        statistic, df, df_pure, f_upper(statistic, df, df_pure), misfit, pure, settings
    )


def _refusal(reason: str) -> SlopewiseError:
    return SlopewiseError(f"{_TEST} {reason}", "lack_of_fit")
