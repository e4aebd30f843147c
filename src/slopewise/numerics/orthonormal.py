"""Gram–Schmidt in column order, worked on cross-products."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Flags, Floats

# Below this share of a column's sum of squares, a float64 pivot is too rough to divide by.
WEAK_PIVOT = 1e-9
_WHOLE = 48


class Orthonormalised(NamedTuple):
    """Column j of the upper triangular `basis` is what earlier kept columns leave of column j.

    It has length 1 if `kept`. Otherwise its own entry is 1, and the rest are minus its regression
    on those columns. `pivots` are the sums of squares that were left.
    """

    basis: Floats
    kept: Flags
    pivots: Floats


def orthonormalise(products: Floats, least: Floats) -> Orthonormalised:
    """R⁻¹ of a Cholesky factor, skipping each column whose pivot is weak or not above `least`."""
    return _recurse(products, np.maximum(least, WEAK_PIVOT * products.diagonal()))


def _recurse(products: Floats, least: Floats) -> Orthonormalised:
    size = len(products)
    if size <= _WHOLE and (whole := _at_once(products, least)):
        return whole
    half = size // 2
    first = _recurse(products[:half, :half], least[:half])
    used = first.basis * first.kept
    shares = used.T @ products[:half, half:]
    second = _recurse(products[half:, half:] - shares.T @ shares, least[half:])
    basis = np.zeros((size, size))
    basis[:half, :half], basis[half:, half:] = first.basis, second.basis
    basis[:half, half:] = -used @ (shares @ second.basis)
    kept = np.concatenate([first.kept, second.kept])
    return Orthonormalised(basis, kept, np.concatenate([first.pivots, second.pivots]))


def _at_once(products: Floats, least: Floats) -> Orthonormalised | None:
    """By LAPACK, when every column before the last is kept."""
    if len(products) == 1:
        pivot = products[0].clip(0)
        kept = pivot > least
        return Orthonormalised(np.array([pivot**-0.5 if kept[0] else [1.0]]), kept, pivot)
    try:
        upper = np.linalg.cholesky(products).T
    except np.linalg.LinAlgError:
        return None
    pivots = upper.diagonal() ** 2
    kept = pivots > least
    if not kept[:-1].all():
        return None
    basis = np.linalg.inv(upper).astype(float, copy=False)
    if not kept[-1]:
        basis[:, -1] *= upper[-1, -1]
        basis[-1, -1] = 1
    return Orthonormalised(basis, kept, pivots)
