"""Solve (G + ρI)b = r among the active columns, as columns join and leave."""

import numpy as np
from scipy.linalg import lapack

from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.quadratics import Columns, Quadratic

# Columns have variance 1. One with less than this left is all but determined by the others.
_WEAK_PIVOT = 1e-11
_LEAST_PIVOT = 1e-14


class Cholesky:
    """An upper triangular factor, updated at O(k²) for each column."""

    def __init__(self, problem: Quadratic, ridge: float, members: Indexes) -> None:
        self.problem, self.ridge = problem, ridge
        self.members, self.upper = members[:0], np.zeros((0, 0))
        while len(self.members) < len(members):
            self.add(members[len(self.members) :])

    def add(self, joining: Indexes) -> int:
        """Take the columns before the first that the others determine, and say how many.

        The first is taken even so. The next solution then runs far along the direction that
        leaves the fit unchanged, and shows which member it should replace.
        """
        old, left = len(self.members), self.problem.block(joining, joining)
        left.flat[:: len(joining) + 1] += self.ridge
        shares = self.problem.block(joining, self.members).T
        if old:
            shares = lapack.dtrtrs(self.upper, shares, trans=1, overwrite_b=1)[0]
            left -= shares.T @ shares
        corner, failed_at = lapack.dpotrf(left)
        sound = corner.diagonal()[: failed_at - 1 if failed_at else None] ** 2 > _WEAK_PIVOT
        count = len(sound) if sound.all() else int(sound.argmin())
        if not count:
            count, corner = 1, np.sqrt(left[:1, :1].clip(_LEAST_PIVOT))
        upper = np.zeros((old + count, old + count), order="F")
        upper[:old, :old], upper[:old, old:] = self.upper, shares[:, :count]
        upper[old:, old:] = corner[:count, :count]
        self.members, self.upper = np.concatenate([self.members, joining[:count]]), upper
        return count

    def keep(self, staying: Flags) -> None:
        """The leavers' rows of the factor are folded back into the triangle by reflections."""
        columns = self.upper.T[staying]
        upper, first = columns.compress(staying, axis=1).T, int(staying.argmin())
        if tail := len(upper) - first:
            loose = columns[first:].compress(~staying, axis=1).T
            upper[first:, first:] = lapack.dtpqrt(0, min(tail, 8), upper[first:, first:], loose)[0]
        self.members, self.upper = self.members[staying], upper

    def solve(self, right: Floats) -> Floats:
        if not len(right):
            return right
        halfway = lapack.dtrtrs(self.upper, right, trans=1)[0]
        solution: Floats = lapack.dtrtrs(self.upper, halfway, overwrite_b=1)[0]
        return solution


class Woodbury:
    """For more active columns than rows: (ZZᵀ + ρI)⁻¹ = (I − Z(ZᵀZ + ρI)⁻¹Zᵀ) / ρ."""

    def __init__(self, problem: Columns, ridge: float, members: Indexes) -> None:
        self.values, self.ridge, self.members = problem.values, ridge, members[:0]
        self.kernel = np.zeros((len(problem.outcome),) * 2)
        self.add(members)

    def add(self, joining: Indexes) -> int:
        values = self.values[joining]
        self.kernel += values.T @ values
        self.members = np.concatenate([self.members, joining])
        return len(joining)

    def keep(self, staying: Flags) -> None:
        values = self.values[self.members[~staying]]
        self.kernel -= values.T @ values
        self.members = self.members[staying]

    def solve(self, right: Floats) -> Floats:
        values, system = self.values[self.members], self.kernel.copy()
        system.flat[:: len(system) + 1] += self.ridge
        inner = lapack.dposv(system.T, right @ values, overwrite_a=1)[1]
        solution: Floats = (right - values @ inner) / self.ridge
        return solution
