"""Solve (G + ρI)b = r among the active columns, as columns join and leave, and as ρ changes."""

from typing import TypeAlias

import numpy as np
from scipy.linalg import lapack

from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.quadratics import Columns, Narrowed

# Columns have variance 1. One with less than this left is all but determined by the others.
_WEAK_PIVOT = 1e-11
_LEAST_PIVOT = 1e-14
# Woodbury's form divides by the ridge, and would lose too many digits to a weaker one.
_WEAKEST_WOODBURY = 1e-4
# It also factors afresh for every solution, so it is slower until there are this many to a row.
_MEMBERS_FOR_WOODBURY = 1.4


class Cholesky:
    """An upper triangular factor, updated at O(k²) for each column.

    It is the top left of `_room`, where LAPACK can read it without a copy.
    """

    def __init__(self, problem: Narrowed, ridge: float, members: Indexes) -> None:
        self.problem, self.ridge = problem, ridge
        self.members, self._room = members[:0], np.zeros((0, 0), order="F")
        while len(self.members) < len(members):
            self.add(members[len(self.members) :])

    def with_ridge(self, ridge: float) -> "System":
        return system_for(self.problem, ridge, self.members)

    def add(self, joining: Indexes) -> int:
        """Take the columns before the first that the others determine, and say how many.

        The first is taken even so. The next solution then runs far along the direction that
        leaves the fit unchanged, and shows which member it should replace.
        """
        old, members = len(self.members), np.concatenate([self.members, joining])
        products = self.problem.last_rows(members, len(joining)).T
        shares, left = products[:old], products[old:]
        if self.ridge:
            left.flat[:: len(joining) + 1] += self.ridge
        if old:
            shares = lapack.dtrtrs(self._room[:, :old], shares, trans=1)[0]
            left = left - shares.T @ shares
        corner, failed_at = lapack.dpotrf(left)
        pivots = corner.diagonal()[: failed_at - 1 if failed_at else None].tolist()
        count = next((k for k, pivot in enumerate(pivots) if pivot**2 <= _WEAK_PIVOT), len(pivots))
        if not count:
            count, corner = 1, np.sqrt(left[:1, :1].clip(_LEAST_PIVOT))
        if (new := old + count) > len(self._room):
            self._grow(new + new // 4 + 16)
        self._room[:old, old:new] = shares[:, :count]
        self._room[old:new, old:new] = corner[:count, :count]
        self.members = members[:new]
        return count

    def _grow(self, size: int) -> None:
        room, old = np.zeros((size, size), order="F"), len(self.members)
        room[:old, :old] = self._room[:old, :old]
        self._room = room

    def keep(self, staying: Flags) -> None:
        """The leavers' rows of the factor are folded back into the triangle by reflections."""
        old, first = len(staying), int(staying.argmin())
        self.members, later = self.members[staying], staying[first:]
        if (new := len(self.members)) == first:
            return
        moved = self._room.T[first:old, :old][later]
        tail, loose = moved[:, first:].compress(later, axis=1), moved[:, first:][:, ~later]
        triangle = lapack.dtpqrt(0, min(new - first, 8), tail.T, loose.T, overwrite_a=1)[0]
        self._room[:first, first:new] = moved[:, :first].T
        self._room[first:new, first:new] = triangle

    def solve(self, right: Floats) -> Floats:
        if not len(right):
            return right
        upper = self._room[:, : len(right)]
        halfway = lapack.dtrtrs(upper, right, trans=1)[0]
        solution: Floats = lapack.dtrtrs(upper, halfway, overwrite_b=1)[0]
        return solution


class Woodbury:
    """For more active columns than rows: (ZZᵀ + ρI)⁻¹ = (I − Z(ZᵀZ + ρI)⁻¹Zᵀ) / ρ."""

    def __init__(self, problem: Columns, ridge: float, members: Indexes) -> None:
        self.problem, self.ridge, self.members = problem, ridge, members[:0]
        self.kernel = np.zeros((len(problem.outcome),) * 2)
        self.add(members)

    def with_ridge(self, ridge: float) -> "System":
        if ridge <= _WEAKEST_WOODBURY:
            return Cholesky(self.problem, ridge, self.members)
        self.ridge = ridge
        return self

    def add(self, joining: Indexes) -> int:
        values = self.problem.values[joining]
        self.kernel += values.T @ values
        self.members = np.concatenate([self.members, joining])
        return len(joining)

    def keep(self, staying: Flags) -> None:
        values = self.problem.values[self.members[~staying]]
        self.kernel -= values.T @ values
        self.members = self.members[staying]

    def solve(self, right: Floats) -> Floats:
        values, system = self.problem.values[self.members], self.kernel.copy()
        system.flat[:: len(system) + 1] += self.ridge
        inner = lapack.dposv(system.T, right @ values, overwrite_a=1)[1]
        solution: Floats = (right - values @ inner) / self.ridge
        return solution


System: TypeAlias = Cholesky | Woodbury


def system_for(problem: Narrowed, ridge: float, members: Indexes) -> System:
    if (
        isinstance(problem, Columns)
        and ridge > _WEAKEST_WOODBURY
        and len(members) > _MEMBERS_FOR_WOODBURY * len(problem.outcome)
    ):
        return Woodbury(problem, ridge, members)
    return Cholesky(problem, ridge, members)
