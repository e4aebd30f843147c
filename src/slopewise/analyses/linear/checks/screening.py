"""Trying the probes on a fit: all of them on every row or, in large data, by screening first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from slopewise.analyses.linear.checks.additions import AddedSums, Addition, ScaledRows
from slopewise.analyses.linear.checks.influence import Gauge, Influence
from slopewise.analyses.linear.checks.probes import Probe, Probes
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.rows import Rows
from slopewise.design.sample import THINNED_ROWS, in_share
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.summary import total_products
from slopewise.numerics.twofold import rounded

# With fewer columns to try, or more in the model, a screen would save nothing.
_FEWEST_SCREENED = 24
_HIGHEST_RANK = 500
_ROWS_FOR_A_COEFFICIENT = 100
_ORDINARY_SQUARE = 6


@dataclass(frozen=True, eq=False)
class Screen:
    """`share` of the ordinary rows is used, and more of any that stand out, at less weight."""

    probes: Probes
    share: float
    mean_leverage: float

    @staticmethod
    def of(fit: LinearFit, probes: Probes) -> "Screen":
        share = max(THINNED_ROWS, _ROWS_FOR_A_COEFFICIENT * fit.rank) / fit.tally.rows
        pays = share < 0.5 and probes.width >= _FEWEST_SCREENED and fit.rank <= _HIGHEST_RANK
        return Screen(probes, share if pays else 1, fit.rank / fit.tally.rows)

    @property
    def is_exact(self) -> bool:
        return self.share == 1

    def of_block(
        self, influence: Influence, axes: Floats, squares: Floats, numbers: Indexes
    ) -> AddedSums:
        """`squares` are those of the numeric axes."""
        probes, rows = self.probes, influence.in_sigmas
        if self.is_exact:
            return AddedSums.of(rows, probes.columns(axes), probes.groups)
        chances = self._chances(influence, squares)
        at = np.flatnonzero(in_share(numbers, chances))
        weights = (1 if rows.weights is None else rows.weights[at]) / chances[at]
        few = ScaledRows(rows.columns.taken(at), rows.residual[at], rows.pearson[at], weights)
        sums = AddedSums.of(few, probes.columns(axes.take(at, axis=1)), probes.groups)
        model = total_products([few.columns.scaled(np.sqrt(weights))], few.columns.width, weights)
        weighted = rows.residual if rows.weights is None else rows.residual * rows.weights
        return replace(sums, score=probes.scores(axes, squares, weighted), model=rounded(model))

    def _chances(self, influence: Influence, squares: Floats) -> Floats:
        """They grow with a row's part in the sums: a rare level's leverage, or a far value's z⁶."""
        block = influence.block
        far = np.maximum(squares.max(axis=0, initial=0), influence.in_sigmas.pearson**2)
        far /= _ORDINARY_SQUARE
        leverage = block.leverage if block.copies is None else block.leverage * block.copies
        standing = np.maximum(far * far * far, leverage / self.mean_leverage)
        chances: Floats = (standing * self.share).clip(self.share, 1)
        return chances


def on_every_row(
    fit: LinearFit, gauge: Gauge, among: Probes, chosen: Sequence[Probe]
) -> list[Addition]:
    """What a few probes add, by one more scan."""
    probes = among.only(chosen)

    def sums(rows: Rows) -> list[AddedSums]:
        values = probes.values(rows.scope)
        found = [
            AddedSums.of(
                influence.in_sigmas,
                probes.columns(probes.stacked(values, influence.block.part)),
                probes.groups,
            )
            for influence in gauge.influence(rows)
        ]
        return [reduce(add, found)] if found else []

    each = (found for block in fit.rows_for("Checking").each(sums) for found in block)
    return reduce(add, each).additions(probes.groups, gauge.projection, fit.df_residual)
