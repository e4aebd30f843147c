"""The classical tests, as R's shapiro.test, bptest, resettest and outlierTest give them."""

import math

import numpy as np

from slopewise.analyses.linear.checks.additions import Test
from slopewise.analyses.linear.checks.gathering import Inspection
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import chi_squared_upper, t_two_sided
from slopewise.numerics.orthonormal import orthonormalise
from slopewise.numerics.shapiro import shapiro_wilk


def classical_tests(inspection: Inspection) -> dict[str, Test]:
    return {
        "shapiro_wilk": Test(*shapiro_wilk(residuals(inspection)[0])),
        "breusch_pagan": _breusch_pagan(inspection),
        "reset": inspection.reset.gain.test(),
        "outlier": outlier_test(
            inspection,
            max((abs(e.studentized) for e in inspection.evidence.extremes), default=math.nan),
        ),
    }


def residuals(inspection: Inspection) -> Floats:
    """√w × residual, and the residual that verdicts judge. Empty for a large sample."""
    return np.concatenate([np.zeros((2, 0)), *inspection.evidence.residuals], axis=1)


def outlier_test(inspection: Inspection, studentized: float) -> Test:
    """Bonferroni's bound for the largest studentised residual."""
    p = inspection.totals.powers[0] * t_two_sided(studentized, inspection.fit.df_residual - 1)
    return Test(studentized, float(np.minimum(p, 1)))


def _breusch_pagan(inspection: Inspection) -> Test:
    """Koenker's form: n times the R² of the squared residuals on the predictors."""
    totals, projection, fit = inspection.totals, inspection.gauge.projection, inspection.fit
    if fit.solution.rank < 2 or totals.pagan_squares < 1e-12:
        return Test()
    effects = totals.pagan_cross @ projection.whitener
    if isinstance(products := totals.pagan_products, np.ndarray):
        unweighted = orthonormalise(projection.whitened(products), 0 * effects)
        effects = effects @ unweighted.basis[:, unweighted.kept]
    statistic = fit.n * float(effects @ effects) / totals.pagan_squares
    return Test(statistic, chi_squared_upper(statistic, fit.solution.rank - 1))
