"""The classical tests, as R's shapiro.test, bptest, resettest and outlierTest give them."""

import math
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.evidence import RESET, Survey
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import chi_squared_upper, f_upper, t_two_sided
from slopewise.numerics.orthonormal import orthonormalise
from slopewise.numerics.shapiro import shapiro_wilk


class Test(NamedTuple):
    statistic: float = math.nan
    p_value: float = math.nan


class Gain(NamedTuple):
    """What some added columns take from the residual sum of squares, in units of σ²."""

    squares: float
    df: int
    df_residual: int

    @property
    def share(self) -> float:
        """Their partial R²."""
        return self.squares / (self.df + self.df_residual)

    def test(self, inflation: float = 1) -> Test:
        if not self.df or self.df_residual < 1:
            return Test()
        left = max(1 - self.share, 1e-16)
        statistic = self.share / self.df / (left / self.df_residual) / inflation
        return Test(statistic, f_upper(statistic, self.df, self.df_residual))


class Addition(NamedTuple):
    """Columns added to the model, as `effects` along their own orthonormal axes, in units of σ.

    The model's own effects then fall by `overlap` times those.
    """

    gain: Gain
    effects: Floats
    overlap: Floats


def additions(survey: Survey) -> list[Addition]:
    """For RESET's columns, then for each probe."""
    evidence, found, start = survey.evidence, [], 0
    cross = survey.gauge.projection.whitener.T @ evidence.added_cross
    shifted = (slice(p.at.start + RESET.stop, p.at.stop + RESET.stop) for p in survey.probes.probes)
    for at in (RESET, *shifted):
        width = at.stop - at.start
        own = evidence.added_own[start : (start := start + width**2)].reshape(width, width)
        left = orthonormalise(own - cross[:, at].T @ cross[:, at], 1e-9 * own.diagonal())
        basis = left.basis[:, left.kept]
        effects = evidence.added_score[at] @ basis
        gain = Gain(float(effects @ effects), len(effects), survey.fit.df_residual - len(effects))
        found.append(Addition(gain, effects, cross[:, at] @ basis))
    return found


def classical_tests(survey: Survey, reset: Gain) -> dict[str, Test]:
    return {
        "shapiro_wilk": Test(*shapiro_wilk(residuals(survey)[0])),
        "breusch_pagan": _breusch_pagan(survey),
        "reset": reset.test(),
        "outlier": outlier_test(
            survey, max((abs(e.studentized) for e in survey.evidence.extremes), default=math.nan)
        ),
    }


def residuals(survey: Survey) -> Floats:
    """√w × residual, and the residual that verdicts judge. Empty for a large sample."""
    return np.concatenate([np.zeros((2, 0)), *survey.evidence.residuals], axis=1)


def outlier_test(survey: Survey, studentized: float) -> Test:
    """Bonferroni's bound for the largest studentised residual."""
    p = survey.evidence.powers[0] * t_two_sided(studentized, survey.fit.df_residual - 1)
    return Test(studentized, float(np.minimum(p, 1)))


def _breusch_pagan(survey: Survey) -> Test:
    """Koenker's form: n times the R² of the squared residuals on the predictors."""
    evidence, projection, fit = survey.evidence, survey.gauge.projection, survey.fit
    if fit.solution.rank < 2 or evidence.pagan_squares < 1e-12:
        return Test()
    effects = evidence.pagan_cross @ projection.whitener
    if isinstance(products := evidence.pagan_products, np.ndarray):
        unweighted = orthonormalise(projection.whitened(products), 0 * effects)
        effects = effects @ unweighted.basis[:, unweighted.kept]
    statistic = fit.n * float(effects @ effects) / evidence.pagan_squares
    return Test(statistic, chi_squared_upper(statistic, fit.solution.rank - 1))
