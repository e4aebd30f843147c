"""The covariance of a fit's estimates, and the estimates and tests that follow from it.

Everything is in the coordinates of the orthonormal columns, where the classical covariance is σ²I.
Any linear function of the coefficients has a *root* u there, and its variance is uᵀMu.
"""

import math
from dataclasses import dataclass

import numpy as np

from slopewise.analyses.linear.satterthwaite import Satterthwaite
from slopewise.design.survey import SurveyDesign
from slopewise.effects.estimates import Estimates, FTest
from slopewise.notes import Note
from slopewise.numerics.arrays import Flags, Floats, squares
from slopewise.numerics.distributions import f_upper


@dataclass(frozen=True, eq=False)
class Covariance:
    """M is `meat`, or `variance` times the identity if there is none.

    No variance can be estimated along the rows of `blind`: one row or one cluster decides them.
    """

    kind: str
    variance: float
    df: float
    meat: Floats | None = None
    blind: Floats | None = None
    satterthwaite: Satterthwaite | None = None
    clusters: int | None = None
    notes: tuple[Note, ...] = ()
    survey: SurveyDesign | None = None

    def unseen(self, roots: Floats) -> Flags:
        if self.blind is None:
            return np.zeros(len(roots), dtype=bool)
        unseen: Flags = squares(roots @ self.blind.T, axis=1) > 1e-10 * squares(roots, axis=1)
        return unseen

    def std_errors(self, roots: Floats) -> Floats:
        if self.meat is None:
            errors: Floats = np.sqrt(squares(roots, axis=1)) * math.sqrt(self.variance)
            return errors
        variances = np.einsum("ij,ij->i", roots @ self.meat, roots).clip(0)
        return np.where(self.unseen(roots), np.nan, np.sqrt(variances))

    def matrix(self, roots: Floats) -> Floats:
        return (roots * self.variance if self.meat is None else roots @ self.meat) @ roots.T

    def estimates(self, values: Floats, roots: Floats, level: float) -> Estimates:
        """A NaN among `values` marks one that the model cannot estimate."""
        df = self.df if self.satterthwaite is None else self.satterthwaite.df(roots[:, None])
        errors = self.std_errors(roots) + 0 * values
        # So far below its own error, a value is the arithmetic's rounding of an exact zero.
        return Estimates.of(np.where(abs(values) < 1e-13 * errors, 0, values), errors, df, level)

    def test(self, values: Floats, axes: Floats | None) -> FTest:
        """Wald's test that `values`, along orthonormal `axes` (in rows), are all zero.

        The classical test needs no axes. CR2's and a survey's are referred to Hotelling's T², as
        in clubSandwich's HTZ and in Korn and Graubard (1990).
        """
        count, df = len(values), self.df
        undefined = FTest(math.nan, count, df, math.nan)
        if not count or not self.variance > 0:
            return undefined
        if self.meat is None:
            statistic = float(values @ values) / self.variance / count
            return FTest(statistic, count, df, f_upper(statistic, count, df))
        assert axes is not None
        if count >= (self.clusters or math.inf) or self.unseen(axes).any():
            return undefined
        spreads, directions = np.linalg.eigh(axes @ self.meat @ axes.T)
        scale = float(np.trace(self.meat)) if self.clusters else spreads[-1]
        if spreads[0] <= 1e-12 * scale:
            return undefined
        statistic = float((values @ directions) ** 2 @ (1 / spreads)) / count
        if self.satterthwaite or self.survey:
            eta = float(self.satterthwaite.df(axes[None])[0]) if self.satterthwaite else self.df
            if not (df := eta - count + 1) > 0:
                return undefined
            statistic *= df / eta
        return FTest(statistic, count, df, f_upper(statistic, count, df))
