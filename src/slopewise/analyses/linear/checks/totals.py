"""The sums that the checks take over every row, however many there are."""

import math
from dataclasses import dataclass

import numpy as np

from slopewise.analyses.linear.checks.additions import AddedSums, added_by_field
from slopewise.analyses.linear.checks.cells import Cells
from slopewise.analyses.linear.checks.influence import Influence
from slopewise.analyses.linear.fit import LinearFit
from slopewise.numerics.arrays import Floats, Indexes

RESET_COLUMNS = [slice(0, 2)]


@dataclass(frozen=True, eq=False)
class Totals:
    """With e the residual, and r the standardised form of it that is judged:

    `reset` has the sums for RESET's columns.
    `pagan_*` are Xᵀu, Σu² and XᵀX without weights, where u is the centred square of e.
    `powers` are Σrᵏ for k from 0 to 4, and `cells` has them for each cell of the factors.
    """

    reset: AddedSums
    pagan_cross: Floats
    pagan_squares: float
    pagan_products: Floats | float
    powers: Floats
    cells: Floats

    def __add__(self, other: "Totals") -> "Totals":
        return added_by_field(self, other)


@dataclass(frozen=True, eq=False)
class Totaller:
    """Fitted values are standardised by `centre` and `spread`. Residuals are in units of σ."""

    cells: Cells
    centre: float
    spread: float
    mean_square: float

    @staticmethod
    def of(fit: LinearFit) -> "Totaller":
        # Standardising a constant would blow its rounding errors up into a trend.
        varies = fit.model_squares > 1e-12 * fit.rss
        return Totaller(
            Cells.of(fit),
            centre=float(fit.summary.means[-1]) if fit.spans_constant else 0,
            spread=math.sqrt(fit.model_squares / fit.summary.weight) if varies else math.inf,
            mean_square=fit.df_residual / fit.n,
        )

    def fitted(self, influence: Influence) -> Floats:
        fitted = influence.block.outcome - influence.block.residual
        fitted -= self.centre
        fitted *= 1 / self.spread
        return fitted

    def of_block(self, influence: Influence, cells: Indexes) -> Totals:
        block, judged, counts = influence.block, influence.judged, influence.counts
        fitted = self.fitted(influence)
        bent = np.empty((2, len(fitted)))
        np.multiply(np.square(fitted, out=bent[0]), fitted, out=bent[1])
        excess = influence.in_sigmas.pearson**2 - self.mean_square
        counted = excess if block.copies is None else excess * block.copies
        is_weighted = block.weights is not None and not block.repeated
        return Totals(
            reset=AddedSums.of(influence.in_sigmas, bent, RESET_COLUMNS),
            pagan_cross=block.columns.against(counted[None])[:, 0],
            pagan_squares=float(counted @ excess),
            pagan_products=block.products(None) if is_weighted else 0.0,
            powers=_powers(judged, counts),
            cells=self.cells.powers(cells, counts, judged),
        )


def _powers(values: Floats, counts: Floats) -> Floats:
    square = values**2
    counted = counts * square
    return np.array(
        [counts.sum(), counts @ values, counts @ square, counted @ values, counted @ square]
    )
