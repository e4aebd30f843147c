"""In large data, a screen picks the rows that deserve a close look, and a share of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from slopewise.analyses.linear.checks.additions import AddedSums, Addition
from slopewise.analyses.linear.checks.evidence import furthest_out
from slopewise.analyses.linear.checks.influence import Gauge, Influence
from slopewise.analyses.linear.checks.probes import Probe, Probes
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.rows import Rows
from slopewise.design.sample import THINNED_ROWS, in_share
from slopewise.numerics.arrays import Floats, Indexes

# A close look at a row costs about as much as its probes' columns, or as this many.
_LEAST_WIDTH = 32
_MOST_CELLS = 8_000_000
# Fewer probes cost less to try on every row than one more reading of a file would.
_FEWEST_ESTIMATED = 24
# With more columns in the model, a screen would save nothing.
_HIGHEST_RANK = 500
_ROWS_FOR_A_COEFFICIENT = 100
_ORDINARY_SQUARE = 6


@dataclass(frozen=True, eq=False)
class Screen:
    """It lets through `share` of the ordinary rows, and more of any that stand out.

    If it `estimates_probes`, any that show something need a scan of their own.
    """

    share: float
    mean_leverage: float
    estimates_probes: bool

    @staticmethod
    def of(fit: LinearFit, probes: Probes) -> "Screen | None":
        rows = fit.tally.rows
        share = max(THINNED_ROWS, _ROWS_FOR_A_COEFFICIENT * fit.rank) / rows
        is_large = rows * max(probes.width, _LEAST_WIDTH) > _MOST_CELLS
        pays = is_large and share < 0.5 and fit.rank <= _HIGHEST_RANK
        return Screen(share, fit.rank / rows, probes.width >= _FEWEST_ESTIMATED) if pays else None

    def picks(
        self, influence: Influence, squares: Floats, numbers: Indexes
    ) -> tuple[Indexes, Floats]:
        """Rows, and how many each stands for. `squares` are those of the numeric axes.

        Those furthest out come too, but stand for none unless their numbers picked them, so that
        no sum depends on how the rows are cut.
        """
        chances = self._chances(influence, squares)
        drawn = in_share(numbers, chances)
        picked = drawn.copy()
        picked[furthest_out(influence)] = True
        at = np.flatnonzero(picked)
        return at, drawn[at] / np.minimum(chances[at], 1)

    def _chances(self, influence: Influence, squares: Floats) -> Floats:
        """They grow with a row's part in the sums: a rare level's leverage, or a far value's z⁶."""
        block = influence.block
        far = np.maximum(squares.max(axis=0, initial=0), influence.in_sigmas.pearson**2)
        chances: Floats = far * far
        chances *= far
        chances *= self.share / _ORDINARY_SQUARE**3
        leverage = block.leverage if block.copies is None else block.leverage * block.copies
        np.maximum(chances, leverage * (self.share / self.mean_leverage), out=chances)
        return np.maximum(chances, self.share, out=chances)


def on_every_row(
    fit: LinearFit, gauge: Gauge, among: Probes, chosen: Sequence[Probe]
) -> list[Addition]:
    """What a few probes add, by one more scan."""
    probes = among.only(chosen)

    def sums(rows: Rows) -> list[AddedSums]:
        values = probes.values(rows.scope)
        found = [
            probes.sums(influence.in_sigmas, probes.stacked(values, influence.block.part))
            for influence in gauge.influence(rows)
        ]
        return [reduce(add, found)] if found else []

    each = (found for block in fit.rows_for("Checking").each(sums) for found in block)
    return reduce(add, each).additions(probes.groups, gauge.projection, fit.df_residual)
