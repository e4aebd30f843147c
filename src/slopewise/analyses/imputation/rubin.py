"""Rubin's rules. The total covariance is T = W + (1 + 1/M)B, from within and between copies.

As for one fit, everything is in orthonormal coordinates, where a function of the coefficients has
a root u. Its share of variance that is owed to the gaps is λ = (1 + 1/M)uᵀBu / uᵀTu.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from slopewise.analyses.linear.covariance import Covariance
from slopewise.effects.estimates import Estimates, FTest
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import f_upper

# Below this, copies differ only by the rounding of their arithmetic.
_NO_SHARE = 1e-14


@dataclass(frozen=True, eq=False, kw_only=True)
class PooledCovariance(Covariance):
    """`meat` is T, `between` is (1 + 1/M)B, and `df` what complete data would have had."""

    meat: Floats
    between: Floats
    copies: int

    def shares(self, roots: Floats) -> Floats:
        between, total = (
            np.einsum("ij,ij->i", roots @ m, roots) for m in (self.between, self.meat)
        )
        shares: Floats = between / np.where(total > 0, total, np.inf)
        return np.where(shares > _NO_SHARE, shares.clip(max=1 - 1e-9), 0)

    def degrees(self, shares: Floats) -> Floats:
        """Barnard and Rubin's (1999). Where the gaps make no difference, the complete data's."""
        degrees = 1 / (shares**2 / (self.copies - 1) + 1 / (self._adjusted_df * (1 - shares)))
        return np.where(shares > 0, degrees, self.df)

    def estimates(self, values: Floats, roots: Floats, level: float) -> Estimates:
        shares, errors = self.shares(roots), self.std_errors(roots) + 0 * values
        df = self.degrees(shares)
        fraction = np.where(shares > 0, shares + (1 - shares) * 2 / (df + 3), 0) + 0 * errors
        return replace(Estimates.of(values, errors, df, level), fraction_missing=fraction)

    def test(self, values: Floats, axes: Floats | None) -> FTest:
        """D1 (Li, Raghunathan and Rubin 1991). Of one value, it is the square of its t test."""
        assert axes is not None
        within = self.meat - self.between
        alone = Covariance(
            self.kind, self.variance, self.df, within, self.blind, None, self.clusters
        )
        found, count = alone.test(values, axes), len(values)
        if math.isnan(found.statistic):
            return found
        ratios = np.linalg.solve(axes @ within @ axes.T, axes @ self.between @ axes.T)
        if (increase := float(np.trace(ratios)) / count) <= _NO_SHARE:
            return found
        statistic, df = found.statistic / (1 + increase), self._joint_df(count, increase)
        return FTest(statistic, count, df, f_upper(statistic, count, df))

    @property
    def _adjusted_df(self) -> float:
        return self.df * (self.df + 1) / (self.df + 3)

    def _joint_df(self, count: int, increase: float) -> float:
        """Reiter's (2007). Where that does not exist, Barnard and Rubin's, for the average λ."""
        t, complete = count * (self.copies - 1), self._adjusted_df
        a = increase * t / (t - 2) if t > 4 else math.inf
        two, four = complete - 2 * (1 + a), complete - 4 * (1 + a)
        if count == 1 or four <= 0:
            return float(self.degrees(np.array(increase / (1 + increase))))
        terms = (
            two / ((1 + a) ** 2 * four),
            8 * two / ((1 + a) * four**2),
            4 / ((1 + a) * four),
            4 / (four * two),
            16 * two / four**3,
            8 / four**2,
        )
        return 4 + 1 / (1 / four + a**2 * sum(terms) / (t - 4))
