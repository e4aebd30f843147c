"""Rows that hide one another: leaving out any one changes little, since the rest hold the fit.

Least trimmed squares (Rousseeuw 1984) finds the fit of most rows, from fixed starts so that their
order cannot matter. The others then rejoin if it predicts them, as in Hadi and Simonoff (1993).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.influence import Influence
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.sample import in_share
from slopewise.numerics.arrays import Flags, Floats, Indexes, squares
from slopewise.numerics.distributions import f_upper
from slopewise.numerics.twofold import rounded

_ROWS_HELD = 4_000
_MOST_COLUMNS = 40
_MOST_HIDDEN = 50
# A few rows can hold a fit only by leverage, so rows with this much are held whatever the share.
_HIGH_LEVERAGE = 0.01
_TRIMMED = 0.45
_FAR = 4.0
_GAP = 1.4
_MOST_STEPS = 8


class Masked(NamedTuple):
    """Each of `rows` lies at least `distance` SDs from the fit of the others."""

    rows: tuple[int, ...]
    distance: float
    p_value: float


class Held(NamedTuple):
    """Some rows in the fit's orthonormal coordinates, with residuals in units of σ."""

    numbers: Indexes
    residuals: Floats
    columns: Floats
    axes: Floats

    @staticmethod
    def joined(blocks: Sequence["Held"]) -> "Held":
        return Held._make(np.concatenate(parts, axis=-1) for parts in zip(*blocks, strict=True))

    def deletion(self, gone: Flags) -> tuple[Floats, float]:
        """What leaving rows out takes from the fit's effects, and from its residual squares."""
        columns, residuals = self.columns[:, gone], self.residuals[gone]
        deleted = np.linalg.lstsq(np.eye(len(residuals)) - columns.T @ columns, residuals)[0]
        return columns @ deleted, float(residuals @ deleted)


@dataclass(frozen=True)
class Holder:
    share: float

    @staticmethod
    def of(fit: LinearFit) -> "Holder | None":
        """Survey weights, and counts too many to write out, leave no rows of equal standing."""
        share, request = _ROWS_HELD / fit.n, fit.request
        unequal = request.sampling_weights or (request.counts and share < 1)
        suits = fit.df_model and fit.rank <= min(_MOST_COLUMNS, fit.n / 3)
        return Holder(share) if suits and not unequal else None

    def of_block(self, influence: Influence, numbers: Indexes, axes: Floats) -> Held:
        block = influence.block
        at = np.flatnonzero(in_share(numbers, self.share) | (block.leverage > _HIGH_LEVERAGE))
        if block.copies is not None:
            at = np.repeat(at, block.copies[at].astype(int))
        columns = rounded(block.columns.taken(at).times(block.projection.whitener))
        return Held(
            numbers[at],
            block.pearson[at] / influence.gauge.sigma,
            columns * np.sqrt(np.broadcast_to(block.precision, len(numbers))[at]),
            axes[:, at],
        )


def masked_rows(
    fit: LinearFit, blocks: list[Held], slopes: Indexes, plain: Sequence[int]
) -> Masked | None:
    """Two or more rows that lie far from the fit of the rest, and hold a slope out of place.

    They must move it by two standard errors more than the `plain` outliers do, which show singly.
    """
    if not blocks or not len(slopes):
        return None
    held = Held.joined(blocks)
    kept, distances = _rejoined(held, _trimmed(held))
    leverage = squares(held.columns, axis=0)
    if fit.n > _ROWS_HELD:  # only those with leverage are all here
        kept |= leverage <= _HIGH_LEVERAGE
    apart = _beyond_gap(distances, kept)
    if not 2 <= (count := int(apart.sum())) <= min(_MOST_HIDDEN, fit.n / 3):
        return None
    shift, taken = held.deletion(apart)
    shift -= held.deletion(np.isin(held.numbers, plain))[0]
    roots, df = fit.least_squares.root[slopes], fit.df_residual - count
    variance = max(fit.df_residual - taken, 1e-12) / df
    moves = abs(roots @ shift) / np.sqrt(squares(roots, axis=1) * variance)
    # The search could have picked any rows, but there are few ways to pick ones with such leverage.
    peers = int(np.sum(leverage >= leverage[apart].min() * (1 - 1e-9)))
    choices = min(math.comb(len(apart), count), math.comb(peers, count) * peers * count)
    p = f_upper(taken / count / variance, count, df) * choices
    if p >= 0.01 or moves.max() < 2:
        return None
    return Masked(tuple(np.unique(held.numbers[apart]).tolist()), float(distances[apart].min()), p)


def _beyond_gap(distances: Floats, kept: Flags) -> Flags:
    """Of the rows not kept, all that lie beyond a clear gap. A long tail has none."""
    ordered = np.sort(distances)[::-1]
    beyond = min(np.sum(distances > distances[kept].max()), _MOST_HIDDEN)
    gaps = np.flatnonzero(ordered[:beyond] >= _GAP * ordered[1 : beyond + 1])
    apart: Flags = distances >= (ordered[gaps[-1]] if len(gaps) else np.inf)
    return apart


def _refit(held: Held, kept: Flags) -> tuple[Floats, Floats]:
    """Every row's residual from the fit of those kept, and that fit's inverse cross-products."""
    columns = held.columns[:, kept]
    # The ridge leaves a level with no rows unknown, so that its rows rejoin.
    inverse = np.asarray(np.linalg.inv(columns @ columns.T + 1e-10 * np.eye(len(columns))), float)
    return held.residuals - inverse @ (columns @ held.residuals[kept]) @ held.columns, inverse


def _trimmed(held: Held) -> Flags:
    """The rows of the closest fit to just over half of them."""
    rank, n = held.columns.shape
    count = n - math.floor(_TRIMMED * (n - rank))

    def smallest(sizes: Floats) -> Flags:
        chosen: Flags = sizes <= np.partition(sizes, count - 1)[count - 1] * (1 + 1e-9)
        return chosen

    def concentrated(start: Floats) -> tuple[float, Flags]:
        kept = smallest(start)
        for _ in range(_MOST_STEPS):
            sizes = _refit(held, kept)[0] ** 2
            if np.array_equal(kept, kept := smallest(sizes)):
                break
        return float(sizes[kept].mean()), kept

    starts = [held.residuals**2, squares(held.columns, axis=0)]
    if len(held.axes):
        gaps = abs(held.axes - np.median(held.axes, axis=1, keepdims=True))
        typical = np.quantile(gaps, 0.75, axis=1, keepdims=True)
        starts.append((gaps / np.where(typical > 0, typical, np.inf)).max(axis=0))
    return min(map(concentrated, starts), key=lambda found: found[0])[1]


def _rejoined(held: Held, kept: Flags) -> tuple[Flags, Floats]:
    """The rows that belong together, and every row's distance from their fit, in SDs."""
    while True:
        residuals, inverse = _refit(held, kept)
        leverage = ((inverse @ held.columns) * held.columns).sum(axis=0)
        variance = np.sum(residuals[kept] ** 2) / max(kept.sum() - len(inverse), 1)
        room = np.where(kept, 1, 1 + leverage)
        distances = abs(residuals) / np.sqrt(max(variance, 1e-12) * room)
        if np.array_equal(kept, kept := kept | (distances < _FAR)):
            return kept, distances
