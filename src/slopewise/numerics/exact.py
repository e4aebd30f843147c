"""Arithmetic in fractions, for working that people will check by hand."""

import math
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.arrays import Floats
from slopewise.numerics.twofold import Twofold

Fractions: TypeAlias = NDArray[np.object_]

# A column of up to this many figures is taken to be the decimals that it looks like.
_RECORDED_FIGURES = 13
_ROOT_BITS = 200


def in_units(column: Floats) -> tuple[Floats, Fraction | None]:
    """Decimals as whole multiples of a unit: 5.5 and 6.5 are 11 and 13 halves.

    A column that was never decimal, such as a logarithm, comes back as it is, with no unit.
    """
    largest = float(abs(column).max(initial=0))
    if not 1e-100 < largest < 2**53:
        return column, None
    places = max(0, _RECORDED_FIGURES - 1 - math.floor(math.log10(largest)))
    scaled = column * float(10**places)
    whole = np.rint(scaled)
    if (abs(scaled - whole) > 2.0**-51 * abs(scaled)).any():  # 1.1² is a bit or two off 1.21
        return column, None
    common = int(np.gcd.reduce(whole.astype(np.int64)))
    return whole / common, Fraction(common, 10**places)


def fractions(column: Floats) -> Fractions:
    """The numbers as they were typed: 0.1 is one tenth."""
    values, unit = in_units(column)
    return np.array([Fraction(value) * (unit or 1) for value in values.tolist()], dtype=object)


def cross_products(columns: Floats, weights: Floats | None) -> Fractions:
    """Σw·a·b for each pair of `columns`: exact for decimals, and otherwise to about 30 figures."""
    values, units = zip(*map(in_units, columns), strict=True)
    right = np.array(values)
    left, weight_unit = Twofold.of(right), Fraction(1)
    whole_weights = True
    if weights is not None:
        weights, unit = in_units(weights)
        left, weight_unit, whole_weights = left * weights, unit or Fraction(1), unit is not None
    sums = left @ right.T
    products = np.empty(sums.shape, dtype=object)
    for i, j in zip(*np.triu_indices(len(units)), strict=True):
        total = Fraction(sums.high[i, j]) + Fraction(sums.low[i, j])
        if whole_weights and units[i] and units[j]:
            total = Fraction(round(total))
        products[i, j] = products[j, i] = total * weight_unit * (units[i] or 1) * (units[j] or 1)
    return products


def root(value: Fraction) -> Fraction:
    """The square root: exact if it is a fraction, and otherwise to 60 figures."""
    scaled = (value.numerator * value.denominator) << 2 * _ROOT_BITS
    return Fraction(math.isqrt(scaled), value.denominator << _ROOT_BITS)


def inverse(matrix: Fractions) -> Fractions:
    """Of a positive definite matrix, by Gauss–Jordan elimination."""
    size = len(matrix)
    rows = np.hstack([matrix, np.eye(size, dtype=int).astype(object)])
    for at in range(size):
        pivot = rows[at] / rows[at, at]
        rows = rows - np.outer(rows[:, at], pivot)
        rows[at] = pivot
    return rows[:, size:]
