"""What extra columns Z would add to a fit, from sums over its rows.

Their score Zᵀe, which holds the evidence, always comes from every row. The other sums only set its
scale, so in large data a share of the rows gives them well enough to tell which deserve a scan.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from slopewise.analyses.linear.residuals import Projection, Residuals
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import f_upper
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.orthonormal import WEAK_PIVOT, orthonormalise

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Sums = TypeVar("Sums", bound="DataclassInstance")


def added_by_field(one: Sums, other: Sums) -> Sums:
    """Of two dataclasses whose every field adds up across blocks."""
    return type(one)(*(getattr(one, f.name) + getattr(other, f.name) for f in fields(one)))


class Test(NamedTuple):
    statistic: float = math.nan
    p_value: float = math.nan


class Gain(NamedTuple):
    """What some added columns take from the residual sum of squares, in units of σ²."""

    squares: float
    df: int
    df_residual: int

    @property
    def share(self) -> float:
        """Their partial R²."""
        return self.squares / (self.df + self.df_residual)

    def test(self, inflation: float = 1) -> Test:
        if not self.df or self.df_residual < 1:
            return Test()
        left = max(1 - self.share, 1e-16)
        statistic = self.share / self.df / (left / self.df_residual) / inflation
        return Test(statistic, f_upper(statistic, self.df, self.df_residual))


class Addition(NamedTuple):
    """Columns added to the model, as `effects` along their own orthonormal axes, in units of σ.

    The model's own effects then fall by `overlap` times those. `noise` is the residuals' variance
    where the first column is large, over their variance everywhere.
    """

    gain: Gain
    effects: Floats
    overlap: Floats
    noise: float


class ScaledRows(NamedTuple):
    """Rows of the model. Their residuals, plain and Pearson's, are in units of σ."""

    columns: Matrix
    residual: Floats
    pearson: Floats
    weights: Floats | None

    @staticmethod
    def of(block: Residuals, sigma: float) -> "ScaledRows":
        residual = block.residual * (1 / sigma)
        pearson = residual if block.pearson is block.residual else block.pearson * (1 / sigma)
        return ScaledRows(block.columns, residual, pearson, block.weights)

    @property
    def weighted(self) -> Floats:
        """Each residual times its weight."""
        return self.residual if self.weights is None else self.residual * self.weights


@dataclass(frozen=True, eq=False)
class AddedSums:
    """Zᵀe, XᵀZ, Σz², Σz²e², and ZᵀZ within each group of several columns, end to end.

    Sums from a share of the rows come with that share's own XᵀX, as `model`.
    """

    score: Floats
    cross: Floats
    squares: Floats
    noise: Floats
    within: Floats
    model: Floats | float = 0.0

    @staticmethod
    def of(
        rows: ScaledRows, added: Floats, groups: Sequence[slice], stands_for: Floats | None = None
    ) -> "AddedSums":
        """`added` is overwritten. Each row of a share `stands_for` so many."""
        columns, residual, pearson, weights = rows
        model: Floats | float = 0.0
        if stands_for is not None:
            weights = stands_for if weights is None else weights * stands_for
            model = np.zeros((columns.width, columns.width))
            columns.scaled(np.sqrt(weights)).add_products(model)
        scaled = added if weights is None else added * weights
        score, cross = scaled @ residual, columns.against(scaled)
        if weights is not None:
            added *= np.sqrt(weights)
        several = (added[at] for at in groups if at.stop - at.start > 1)
        within = np.concatenate([[], *(np.dot(group, group.T).ravel() for group in several)])
        np.square(added, out=added)
        return AddedSums(score, cross, added.sum(axis=1), added @ pearson**2, within, model)

    def __add__(self, other: "AddedSums") -> "AddedSums":
        return added_by_field(self, other)

    def additions(self, groups: Sequence[slice], projection: Projection, df: int) -> list[Addition]:
        """One for each group. `df` is that of the fit's residuals."""
        cross, found, start = projection.whitener.T @ self.cross, [], 0
        if isinstance(self.model, np.ndarray):
            share = orthonormalise(projection.whitened(self.model), np.zeros(len(cross)))
            cross = (share.basis * share.kept).T @ cross
        for at in groups:
            width, overlap, squares = at.stop - at.start, cross[:, at], self.squares[at]
            if width > 1:
                own = self.within[start : (start := start + width**2)].reshape(width, width)
                left = orthonormalise(own - overlap.T @ overlap, WEAK_PIVOT * squares)
                basis = left.basis[:, left.kept]
            else:  # the same, in a tenth of the time
                pivot = squares - overlap[:, 0] @ overlap[:, 0]
                basis = pivot[None, pivot > WEAK_PIVOT * squares] ** -0.5
            effects = self.score[at] @ basis
            gain = Gain(float(effects @ effects), len(effects), df - len(effects))
            noise = self.noise[at.start] / squares[0] if squares[0] else 1
            found.append(Addition(gain, effects, overlap @ basis, float(noise)))
        return found
