"""Thousands of small least-squares problems at once, side by side along the last axis.

Each has its own cross-products, of the constant, the columns that all share, and last its own.
Sweeping in a column (Goodnight 1979) adds it to the model, so nested models cost no more than one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Flags, Floats

# A column with less than this share of its squares left is determined by the others.
_ALIASED = 1e-13
# Between the two, cross-products have too few digits, and the problem needs the usual solver.
_DELICATE = 1e-5


@dataclass(frozen=True, eq=False)
class Summaries:
    """`products` are of the columns less `origin`, which is NaN for one with no values yet."""

    products: Floats
    origin: Floats
    n: Floats

    @np.errstate(all="ignore")
    def __add__(self, other: "Summaries") -> "Summaries":
        origin = np.fmax(self.origin, other.origin)
        return Summaries(self._about(origin) + other._about(origin), origin, self.n + other.n)

    def _about(self, origin: Floats) -> Floats:
        by = np.nan_to_num(origin - self.origin)
        change = (self.products[0] - self.products[0, 0] * by / 2)[:, None] * by
        moved: Floats = self.products - change - change.swapaxes(0, 1)
        return moved


@dataclass(frozen=True, eq=False)
class Swept:
    """`residual` weighs the columns to give one. `inverse` is zero outside the model's columns.

    The numbers of a problem that is not `sound` mean nothing.
    """

    residual: Floats
    inverse: Floats
    squares: Floats
    rank: Floats
    sound: Flags


def sweep(
    products: Floats, outcome: int, exposure: Sequence[int], steps: Sequence[Sequence[int]]
) -> Iterator[Swept]:
    """A model for each of `steps`: the constant, the exposure, and the steps' columns so far."""
    lengths = np.sqrt(np.einsum("iij->ij", products))
    scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    table = products * scale * scale[:, None]
    sound, rank = np.isfinite(table).all(axis=(0, 1)), np.zeros(table.shape[-1])
    inside = np.zeros((len(table), 1))
    for number, step in enumerate(steps):
        for column in step if number else [0, *exposure, *step]:
            pivot = table[column, column].copy()
            kept = pivot > _DELICATE
            apart = column not in exposure and abs(table[exposure, column]).max(axis=0) < _DELICATE
            sound = sound & (kept | (apart & (pivot < _ALIASED)))
            reciprocal = np.divide(1, pivot, out=np.zeros_like(pivot), where=kept)
            multiples = table[column] * reciprocal
            table -= multiples[:, None] * table[column]
            table[column] = table[:, column] = multiples
            table[column, column] = -reciprocal
            rank, inside[column] = rank + kept, 1
        weights = scale * inside
        residual = -table[outcome] * weights * lengths[outcome]
        residual[outcome] = 1
        left = table[outcome, outcome]
        inverse = -table * weights * weights[:, None]
        yield Swept(
            residual, inverse, left * lengths[outcome] ** 2, rank, sound & (left > _DELICATE)
        )
