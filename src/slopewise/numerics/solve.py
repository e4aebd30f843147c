"""Least squares from a summary: fast when that is safe, exact when it is not.

The outcome is treated as one more column. What the predictors leave of it is the residual, so one
orthonormalisation gives the coefficients, the residual sum of squares and the covariance.
"""

from dataclasses import dataclass

import numpy as np

from slopewise.caching import cached_property
from slopewise.numerics.arrays import Flags, Floats, Indexes, squares
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.orthonormal import Orthonormalised, orthonormalise
from slopewise.numerics.refine import Rescan, refine
from slopewise.numerics.rounding import DOUBLE, Rounding
from slopewise.numerics.summary import Summary
from slopewise.numerics.twofold import Numbers, Twofold, balanced_product, rounded

_EPSILON = 2.0**-53
# Past this growth, later work on the rows would lose over four digits in float64.
_DELICATE = 1e4
# Forms in (XᵀX)⁻¹ square the growth.
_SQUARE_IS_SAFE = 1e3


@dataclass(frozen=True, eq=False)
class Solution:
    """Maps from a row of columns less `origin` to what a fit needs of that row.

    With X the shifted columns and the outcome y last among them:
    X · `residual` is y − ŷ, X · `whitener` is orthonormal, and X · `null` is zero.
    `null` has a column for each of the `aliased` columns, which earlier ones determine.
    The maps are Twofold only if float64 would lose digits in applying them.
    """

    origin: Floats
    kept: Flags
    aliased: Indexes
    residual: Numbers
    whitener: Numbers
    null: Numbers
    lengths: Floats

    @property
    def rank(self) -> int:
        return self.whitener.shape[1]

    @property
    def delicate(self) -> bool:
        return isinstance(self.residual, Twofold)

    @cached_property
    def squares_safely(self) -> bool:
        """Whether XᵀX and its inverse can stand in for the orthonormal columns."""
        growth = squares(rounded(self.whitener) * self.lengths[:, None], axis=0) ** 0.5
        return not self.delicate and bool(growth.max(initial=0) < _SQUARE_IS_SAFE)

    def values(self, rows: Matrix) -> Floats:
        """xᵀb for each shifted row x, less whatever its outcome column holds."""
        values: Floats = 0 - rounded(rows.times(self.residual))[0]
        return values

    def roots(self, rows: Matrix) -> Floats:
        """A row u for each row x, such that uᵀu is xᵀ(XᵀX)⁻¹x."""
        return rounded(rows.times(self.whitener)).T

    def estimable(self, rows: Matrix) -> Flags:
        """A row is estimable if it obeys each relation that holds among the fitted columns."""
        if not len(self.aliased):
            return np.ones(rows.dense.shape[1], dtype=bool)
        gaps, null = abs(rounded(rows.times(self.null))), abs(rounded(self.null))
        # Sizes are judged in each column's own units, so that no choice of units hides a gap.
        typical = np.where(self.lengths > 0, self.lengths / self.lengths[0], abs(self.origin))
        reach = np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)[:-1]
        sizes = (abs(rounded(rows.full()))[:-1] * reach[:, None]).max(axis=0)
        return np.asarray((gaps <= 1e-7 * np.outer(typical @ null, sizes)).all(axis=0))

    def determinants(self, index: int) -> Indexes:
        """The earlier columns that determine the `index`th aliased column."""
        shares = abs(rounded(self.null)[:, index]) * self.lengths
        shares[self.aliased[index]] = 0
        return np.flatnonzero(shares > 1e-7 * shares.max())


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """`coefficients` has a zero for each column that is not kept, and `root` a row of zeros.

    root · rootᵀ is (XᵀX)⁻¹. `effects` are y's coordinates along the orthonormal columns.
    `spans_constant` is true for an intercept and for columns, such as `0 + group`, that hide one.
    """

    solution: Solution
    coefficients: Floats
    root: Floats
    effects: Floats
    residual_squares: float
    centred_squares: float
    spans_constant: bool
    exact_fit: bool


def solve(
    summary: Summary, intercept: bool, rounding: Rounding, rows: float, rescan: Rescan
) -> LeastSquares:
    """`rescan` is called only when the summary holds too few digits for this model."""
    width = len(summary.origin)
    lengths = summary.products.diagonal() ** 0.5
    # Without an intercept the constant goes after the predictors, to see whether they span it.
    order = np.arange(width) if intercept else np.r_[1 : width - 1, 0, width - 1]
    barred = np.zeros(width)
    barred[-1 if intercept else -2 :] = np.inf
    first = orthonormalise(
        summary.products if intercept else _square(summary.products, order), barred
    )
    if not intercept:
        back = np.argsort(order)
        first = Orthonormalised(_square(first.basis, back), first.kept[back], first.pivots[back])
    tolerance = 3e-13 if rows * width <= 200_000 else 1e-10 if width <= 500 else 1e-9
    growth = 1.5 * squares(first.basis * lengths[:, None], axis=0) ** 0.5
    if _is_safe(first, growth, summary, intercept, rounding, rows, tolerance):
        return _least_squares(first.basis, first, summary.products, summary.origin, intercept)
    products = rescan(None)
    basis, last = refine(products, summary.origin, order, intercept, rounding, rescan, tolerance)
    return _least_squares(basis, last, products, summary.origin, intercept)


def _square(matrix: Floats, order: Indexes) -> Floats:
    return matrix[np.ix_(order, order)]


def _is_safe(
    found: Orthonormalised,
    growth: Floats,
    summary: Summary,
    intercept: bool,
    rounding: Rounding,
    rows: float,
    tolerance: float,
) -> bool:
    """Whether the first-order error of every estimate, relative to it or its SE, is tolerable.

    Each cross-product is off by about ε·|xᵢ|·|xⱼ|. Column j of the basis magnifies that by
    `growth[j]`, the size of the terms that cancel in it, whose errors add as if at random.
    """
    basis, kept, pivots = found
    products, origin = summary.products, summary.origin
    lengths = products.diagonal() ** 0.5
    worst = (growth * kept).max()
    if _EPSILON * worst**2 > tolerance or _EPSILON * growth[-1] ** 2 >= tolerance * pivots[-1]:
        return False
    noise = rounding.rough(basis, lengths + abs(origin) * lengths[0])
    if (noise * kept).max() > 0.1 or noise[-1] ** 2 > 0.01 * pivots[-1]:
        return False
    if not kept[1:-1].all():
        # Counts leave no room for doubt: a dummy that other dummies all but determine, they do.
        weak = 1 + np.flatnonzero(~kept[1:-1])
        shares = abs(basis[:, weak]) * lengths[:, None] * (rounding.relative > 0)[:, None]
        if (shares > 1e-9 * lengths[weak]).any() or (pivots > 1e-13 * growth**2)[weak].any():
            return False
    raw = basis.copy()
    raw[0] -= origin @ basis
    spreads = squares(raw * kept, axis=1) ** 0.5
    errors = _EPSILON * worst * growth[-1] * spreads
    sizes = np.maximum(abs(raw[:, -1]), spreads * (pivots[-1] / rows) ** 0.5)
    errors[0] += _EPSILON * intercept * (abs(origin) @ abs(basis[:, -1]))
    return bool((errors <= tolerance * sizes).all())


def _least_squares(
    basis: Numbers, found: Orthonormalised, products: Numbers, origin: Floats, intercept: bool
) -> LeastSquares:
    kept, pivots = found.kept, found.pivots
    lengths = rounded(products).diagonal() ** 0.5
    aliased = 1 + np.flatnonzero(~kept[1:-1])
    raw = rounded(basis).copy()
    raw[0] = rounded(basis[:1] - balanced_product(origin[None], basis, lengths))[0]
    effects = rounded(balanced_product(products[-1:], basis, lengths))[0, kept]
    weight, total = products[0, 0], products[0, -1]
    centred = float(rounded(products[-1, -1] * weight - total * total) / rounded(weight))
    coefficients, root = 0 - raw[:-1, -1], raw[:-1, kept]
    if pivots[-1] == 0:  # in an exact fit, what the outcome's rounding could make up is zero
        noise = DOUBLE * (lengths[-1] + abs(origin[-1]) * lengths[0])
        coefficients[abs(coefficients) < noise * squares(root, axis=1) ** 0.5] = 0
    maps = basis
    if isinstance(basis, Twofold):
        growth = lengths @ abs(basis.high)
        if (growth * kept).max() < _DELICATE and growth[-1] ** 2 < _DELICATE**2 * pivots[-1]:
            maps = basis.high
    return LeastSquares(
        Solution(origin, kept, aliased, maps[:, -1:], maps[:, kept], maps[:, aliased], lengths),
        coefficients,
        root,
        effects,
        float(pivots[-1]),
        centred,
        spans_constant=intercept or bool(pivots[0] < 1e-12 * lengths[0] ** 2),
        exact_fit=bool(pivots[-1] == 0),
    )
