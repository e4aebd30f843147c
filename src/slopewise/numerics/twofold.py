"""Arrays with about 32 digits, each number the unevaluated sum of two float64.

Sums and products are the error-free transformations of Knuth and Dekker. Matrix products cut
their operands into slices so short that BLAS multiplies and adds them without rounding, after
Ozaki, Ogita, Oishi and Rump (2012).
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from slopewise.numerics.arrays import Floats, Indexes

_SPLITTER = 2.0**27 + 1
_SLICES = 3


@dataclass(frozen=True, eq=False)
class Twofold:
    """Behaves like an array under + - * @ and indexing, and mixes with plain arrays."""

    high: Floats
    low: Floats

    __array_ufunc__ = None  # makes numpy hand mixed arithmetic over to this class

    @staticmethod
    def of(value: Any) -> "Twofold":
        if isinstance(value, Twofold):
            return value
        high = np.asarray(value, dtype=float)
        return Twofold(high, np.zeros(high.shape))

    @staticmethod
    def of_fractions(rows: list[list[Fraction]]) -> "Twofold":
        high = [[float(cell) for cell in row] for row in rows]
        low = [[float(cell - Fraction(float(cell))) for cell in row] for row in rows]
        return Twofold(np.array(high), np.array(low))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.high.shape

    @property
    def T(self) -> "Twofold":  # noqa: N802
        return Twofold(self.high.T, self.low.T)

    def __len__(self) -> int:
        return len(self.high)

    def __getitem__(self, index: Any) -> "Twofold":
        return Twofold(self.high[index], self.low[index])

    def __setitem__(self, index: Any, value: "Numbers | float") -> None:
        if isinstance(value, Twofold):
            self.high[index], self.low[index] = value.high, value.low
        else:
            self.high[index], self.low[index] = value, 0

    def __neg__(self) -> "Twofold":
        return Twofold(-self.high, -self.low)

    def __add__(self, other: "Numbers | float") -> "Twofold":
        total, error = _two_sum(self.high, rounded(other))
        error += self.low
        if isinstance(other, Twofold):
            error += other.low
        return _renormalised(total, error)

    def __sub__(self, other: "Numbers | float") -> "Twofold":
        return self + -other

    def __rsub__(self, other: Floats | float) -> "Twofold":
        return -self + other

    def __mul__(self, other: "Numbers | float") -> "Twofold":
        factor = rounded(other)
        product, error = _two_product(self.high, factor)
        error += self.low * factor
        if isinstance(other, Twofold):
            error += self.high * other.low
        return _renormalised(product, error)

    def __matmul__(self, other: "Numbers") -> "Twofold":
        """Accurate relative to the largest entries of each row of self and column of other."""
        other = Twofold.of(other)
        bits = _slice_bits(len(other))
        return _sliced_product(_sliced(self, bits, 1), _sliced(other, bits, 0))

    def __rmatmul__(self, other: Floats) -> "Twofold":
        return Twofold.of(other) @ self

    __radd__ = __add__
    __rmul__ = __mul__


Numbers: TypeAlias = Floats | Twofold


def rounded(value: Any) -> Floats:
    """The nearest float64."""
    result: Floats = value.high if isinstance(value, Twofold) else value
    return result


def zeros(shape: tuple[int, ...], like: Numbers) -> Numbers:
    return Twofold.of(np.zeros(shape)) if isinstance(like, Twofold) else np.zeros(shape)


def row_products(rows: Numbers) -> Numbers:
    """rows @ rows.T, at about half the cost."""
    if not isinstance(rows, Twofold):
        product: Floats = np.dot(rows, rows.T)  # unlike @, dot always frees the GIL
        return product
    slices, rests = _sliced(rows, _slice_bits(rows.shape[1]), 1)
    transposed = [part.T for part in slices], [part.T for part in rests]
    return _sliced_product((slices, rests), transposed)


def balanced_product(left: Numbers, right: Numbers, sizes: Floats | None = None) -> Numbers:
    """left @ right, as accurate when the terms of its sums are products of unlike units.

    Column k of `left` is in units of `sizes[k]`. By default `right` holds data, whose rows show
    their own units.
    """
    if not isinstance(left, Twofold) and not isinstance(right, Twofold):
        return left @ right
    left, right = Twofold.of(left), Twofold.of(right)
    if sizes is None:
        down = 1 / _power_above(right.high, axis=1)
        across = right.high.any(axis=1) / down.T
    else:
        down = _power_above(sizes[:, None], axis=1)
        across = 1 / down.T
    scaled = Twofold(left.high * across, left.low * across)
    return scaled @ Twofold(right.high * down, right.low * down)


def totals_by(codes: Indexes, values: Numbers | None, size: int) -> Numbers:
    """The sum of `values`, or the number of rows, for each code."""
    if not isinstance(values, Twofold):
        return np.bincount(codes, values, size).astype(float, copy=False)
    slices, rests = _sliced(values, 52 - len(values).bit_length(), 0)
    total = Twofold.of(np.bincount(codes, rests[1], size))
    for part in slices[1::-1]:
        total += np.bincount(codes, part, size).astype(float, copy=False)
    return total


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _renormalised(large: Floats, small: Floats) -> Twofold:
    high = large + small
    return Twofold(high, small - (high - large))


def _halves(a: Floats) -> tuple[Floats, Floats]:
    spread = a * _SPLITTER
    high = spread - (spread - a)
    return high, a - high


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _power_above(values: Floats, axis: int) -> Floats:
    largest = np.maximum(
        values.max(axis, keepdims=True, initial=0), -values.min(axis, keepdims=True, initial=0)
    )
    power: Floats = np.ldexp(1.0, np.frexp(largest)[1])
    return power


def _slice_bits(terms: int) -> int:
    """So that `_SLICES` sums of `terms` products of two slices fit in 53 bits."""
    return (52 - terms.bit_length()) // 2


_Sliced: TypeAlias = tuple[list[Floats], list[Floats]]


def _sliced(value: Twofold, bits: int, axis: int) -> _Sliced:
    """Slices of `bits` bits each, on a grid shared along `axis`, and what is left after each."""
    grid = _power_above(value.high, axis) * 1.5 * 2.0 ** (52 - bits)
    slices, rests = [], []
    rest = value.high
    for _ in range(_SLICES):
        part = rest + grid
        part -= grid
        rest = rest - part
        slices.append(part)
        rests.append(rest + value.low)
        grid = grid * 2.0**-bits
    return slices, rests


def _sliced_product(left: _Sliced, right: _Sliced) -> Twofold:
    (a1, a2, a3), (_, _, a_rest) = left
    (b1, b2, b3), (after_one, after_two, after_three) = right
    dot = np.dot
    # These are too small for their own rounding to matter. The rest are exact.
    tail = dot(a1, after_three) + dot(a2, after_two) + dot(a3, after_one)
    tail += dot(a_rest, b1 + after_one)
    total = Twofold(*_two_sum(dot(a1, b1), dot(a1, b2) + dot(a2, b1)))
    return total + Twofold(*_two_sum(dot(a1, b3) + dot(a2, b2) + dot(a3, b1), tail))
