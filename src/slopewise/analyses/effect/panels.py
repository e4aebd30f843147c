"""A panel: many columns that each join the same others in a model, on their own complete rows.

One scan gives every model's cross-products. Robust errors take one more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from slopewise.analyses.effect.sweeping import Summaries, Swept
from slopewise.design.clusters import ClusterTotals, cluster_codes
from slopewise.design.layout import Layout
from slopewise.design.rows import Mask, Rows
from slopewise.numerics.arrays import Flags, Floats
from slopewise.numerics.twofold import rounded
from slopewise.tables.source import Block

_CELLS_AT_ONCE = 250_000  # so that they stay in the processor's cache


class Batch(NamedTuple):
    """Some of the panel's columns in some rows, each less its origin and with 0 for a gap."""

    columns: slice
    values: Floats
    present: Flags
    origin: Floats


class Scores(NamedTuple):
    """For each problem, the sandwich of the exposure's coefficients and the greatest leverage."""

    covariance: Floats
    leverage: Floats

    def merged(self, other: "Scores") -> "Scores":
        return Scores(self.covariance + other.covariance, np.fmax(self.leverage, other.leverage))


@dataclass(frozen=True)
class Panel:
    """It holds no rows. The outcome is the layout's, unless the panel's columns are `outcomes`.

    A column with an infinite value gets numbers that are not finite, and spoils no other.
    """

    mask: Mask
    layout: Layout
    names: list[str]
    outcomes: bool

    @property
    def width(self) -> int:
        return self.layout.width + (not self.outcomes)

    @np.errstate(all="ignore")
    def summaries(self, block: Block) -> Summaries:
        rows = self.mask.rows(block)
        parts = [self._summaries(rows, part, shared) for part, shared in self._shared(rows)]
        return reduce(add, parts) if parts else self._empty()

    @np.errstate(all="ignore")
    def scores(
        self,
        models: Sequence[Swept],
        origin: Floats,
        wanted: Sequence[int],
        power: float,
        block: Block,
    ) -> list[Scores]:
        """White's sandwich, with each residual divided by (1 − leverage) to this `power`."""
        rows, count = self.mask.rows(block), len(self.names)
        found = [Scores(np.zeros((len(wanted),) * 2 + (count,)), np.zeros(count)) for _ in models]
        for part, shared, batch in self._batches_about(rows, origin):
            weights = 1.0 if rows.weights is None else rows.weights[part]
            repeated = rows.counts is not None
            for model, total in zip(models, found, strict=True):
                leverage = _leverage(model, shared, batch) * (1 if repeated else weights)
                errors = _combined(model.residual, shared, batch) * batch.present
                errors *= np.sqrt(weights) if repeated else weights
                errors /= (1 - leverage).clip(1e-12) ** power if power else 1
                pulls = np.array([_combined(model.inverse[k], shared, batch) for k in wanted])
                pulls *= errors
                total.covariance[..., batch.columns] += np.einsum("aji,bji->abj", pulls, pulls)
                highest = total.leverage[batch.columns]
                np.fmax(highest, leverage.max(axis=1), out=highest)
        return found

    @np.errstate(all="ignore")
    def cluster_scores(
        self, models: Sequence[Swept], origin: Floats, wanted: Sequence[int], block: Block
    ) -> ClusterTotals:
        """For each cluster, model and wanted column: its score, and its part in the estimate."""
        from scipy.sparse import csr_array

        rows = self.mask.rows(block)
        keys, codes = cluster_codes(rows, self.mask.labels[0])
        totals = np.zeros((len(keys), len(models), len(wanted), 2, len(self.names)))
        for part, shared, batch in self._batches_about(rows, origin):
            size = shared.shape[1]
            weights = np.ones(size) if rows.weights is None else rows.weights[part]
            summing: Any = csr_array((weights, (codes[part], np.arange(size))), (len(keys), size))
            for number, model in enumerate(models):
                errors = _combined(model.residual, shared, batch)
                for place, column in enumerate(wanted):
                    pulls = _combined(model.inverse[column], shared, batch) * batch.present
                    totals[:, number, place, 0, batch.columns] += summing @ (pulls * errors).T
                    totals[:, number, place, 1, batch.columns] += summing @ (pulls * pulls).T
        return ClusterTotals(keys, totals)

    def _empty(self) -> Summaries:
        shape = (self.width, len(self.names))
        return Summaries(np.zeros((self.width, *shape)), np.full(shape, np.nan), np.zeros(shape[1]))

    def _summaries(self, rows: Rows, part: slice, shared: Floats) -> Summaries:
        found, size = self._empty(), len(shared)
        centre = shared.mean(axis=1) * self.layout.movable[:size]
        found.origin[:size], shared = centre[:, None], shared - centre[:, None]
        weights = None if rows.weights is None else rows.weights[part]
        weighted = shared if weights is None else shared * weights
        first, second = np.triu_indices(size)
        pairs = weighted[first] * shared[second]
        for at, values, present, origin in self._batches(rows, part):
            products = found.products[..., at]
            products[first, second] = products[second, first] = pairs @ present.T.astype(float)
            products[-1, :-1] = products[:-1, -1] = weighted @ values.T
            heavy = values if weights is None else values * weights
            products[-1, -1] = np.einsum("ji,ji->j", heavy, values)
            found.origin[-1, at] = origin
            counts_itself = weights is None or rows.counts is not None
            found.n[at] = products[0, 0] if counts_itself else present.sum(axis=1)
        return found

    def _shared(self, rows: Rows) -> Iterator[tuple[slice, Floats]]:
        outcome = None if self.outcomes else rows.scope.numbers(self.layout.terms.outcome)
        for part, matrix in self.layout.matrices(rows.scope, outcome) if len(rows) else ():
            yield part, rounded(matrix.full())[: self.width - 1]

    def _batches(self, rows: Rows, part: slice, origin: Floats | None = None) -> Iterator[Batch]:
        frame = rows.block.frame
        frame = frame if part.stop - part.start == frame.height else frame[part]
        step = max(1, _CELLS_AT_ONCE // frame.height)
        for start in range(0, len(self.names), step):
            at = slice(start, start + step)
            values = frame[self.names[at]].to_numpy(writable=True).T.astype(float, copy=False)
            own = np.fmax.reduce(values, axis=1) if origin is None else origin[at]
            gaps = np.isnan(values)
            values -= own[:, None]
            np.putmask(values, gaps, 0)
            yield Batch(at, values, ~gaps, own)

    def _batches_about(self, rows: Rows, origin: Floats) -> Iterator[tuple[slice, Floats, Batch]]:
        for part, shared in self._shared(rows):
            shifted = shared - origin[:-1, :1]
            for batch in self._batches(rows, part, origin[-1]):
                yield part, shifted, batch


def _combined(weights: Floats, shared: Floats, batch: Batch) -> Floats:
    """Each problem's own weighted sum of its columns, in each row."""
    weights = weights[:, batch.columns]
    total: Floats = weights[:-1].T @ shared + weights[-1][:, None] * batch.values
    return total


def _leverage(model: Swept, shared: Floats, batch: Batch) -> Floats:
    first, second = np.triu_indices(len(shared))
    inverse = model.inverse[first, second, batch.columns]
    pairs = shared[first] * shared[second] * np.where(first == second, 1, 2)[:, None]
    leverage: Floats = inverse.T @ pairs
    if model.inverse[-1, -1].any():
        doubled = np.vstack([2 * model.inverse[-1, :-1], model.inverse[-1, -1:]])
        leverage += batch.values * _combined(doubled, shared, batch)
    return leverage * batch.present
