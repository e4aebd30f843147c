"""Each row's residual and influence, as R's rstandard, rstudent, cooks.distance and dfbetas."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from slopewise.analyses.linear.checks.additions import ScaledRows
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.residuals import FULL_LEVERAGE, Projection, Residuals
from slopewise.caching import cached_property
from slopewise.design.design import offset_of
from slopewise.design.rows import Rows
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Flags, Floats, Indexes, squares
from slopewise.numerics.twofold import rounded


@dataclass(frozen=True, eq=False)
class Gauge:
    """What a worker needs of a fit to measure influence on the coefficients in `columns`.

    `survey_weight` is the mean of the sampling weights, if there are any.
    """

    projection: Projection
    sigma: float
    df: int
    columns: Indexes
    pulls: Floats
    survey_weight: float | None = None

    @staticmethod
    def of(fit: LinearFit, columns: Indexes) -> "Gauge":
        projection, roots = (
            Projection(fit.design.layout, fit.solution),
            fit.least_squares.root[columns],
        )
        pulls = projection.whitener @ (roots.T / np.sqrt(squares(roots, axis=1)))
        sigma = math.sqrt(fit.mean_square) or math.nan
        survey_weight = fit.summary.weight / fit.n if fit.request.sampling_weights else None
        return Gauge(projection, sigma, fit.df_residual, columns, pulls, survey_weight)

    def influence(self, rows: Rows) -> Iterator["Influence"]:
        return (Influence(self, block) for block in self.projection.residuals(rows))


@dataclass(frozen=True, eq=False)
class Influence:
    """Measures are NaN for a row of leverage 1, and for every row of an exact fit."""

    gauge: Gauge
    block: Residuals

    @cached_property
    def in_sigmas(self) -> ScaledRows:
        return ScaledRows.of(self.block, self.gauge.sigma)

    @cached_property
    def free(self) -> Flags:
        return self.block.leverage < FULL_LEVERAGE

    @cached_property
    def room(self) -> Floats:
        """1 − h"""
        return self._where_free(1 - self.block.leverage, np.nan)

    @cached_property
    def standardized(self) -> Floats:
        scaled: Floats = self.in_sigmas.pearson / np.sqrt(self.room)
        return scaled

    @cached_property
    def judged(self) -> Floats:
        """Without survey weights, which say nothing of a row's variance. 0 at leverage 1."""
        judged, mean_weight = self.standardized, self.gauge.survey_weight
        if mean_weight is not None:
            judged = judged * np.sqrt(mean_weight / self.block.precision)
        return self._where_free(judged, 0)

    @cached_property
    def counts(self) -> Floats:
        """How many observations each row gives to the checks."""
        copies = self.block.copies
        return self.free.astype(float) if copies is None else self._where_free(copies, 0)

    def _where_free(self, values: Floats, otherwise: float) -> Floats:
        return values if self.free.all() else np.where(self.free, values, otherwise)

    @cached_property
    def sigma_without(self) -> Floats:
        """The residual SD without the row, as a share of the SD with it."""
        df = self.gauge.df
        left = np.maximum(df - self.standardized**2, 1e-14 * df)
        return np.sqrt(left / (df - 1 if df > 1 else np.nan))

    @cached_property
    def studentized(self) -> Floats:
        return self.standardized / self.sigma_without

    @cached_property
    def cooks_distance(self) -> Floats:
        rank = self.gauge.projection.solution.rank
        return self.standardized**2 * self.block.leverage / (self.room * rank)

    @property
    def dffits(self) -> Floats:
        return self.studentized * np.sqrt(self.block.leverage / self.room)

    @property
    def pulls(self) -> Floats:
        """Each coefficient's least-squares weights on the rows, scaled to a sum of squares of 1."""
        pulls = rounded(self.block.columns.times(self.gauge.pulls))
        if isinstance(precision := self.block.precision, np.ndarray):
            pulls *= np.sqrt(precision)
        return pulls

    def of_rows(self, at: Indexes) -> "Influence":
        """The measures of a few rows, without working them out for the rest."""
        return Influence(self.gauge, self.block.taken(at))

    @property
    def dfbetas(self) -> Floats:
        return self.pulls * (self.studentized / np.sqrt(self.room))


def row_tables(fit: LinearFit, most_dfbetas: int = 200) -> Iterator[pl.DataFrame]:
    """Every used row's measures, a block at a time. DFBETAS cover the first coefficients."""
    sample, layout = fit.rows_for(f"{Mention('rows')}"), fit.design.layout
    gauge = Gauge.of(fit, np.flatnonzero(fit.solution.kept)[:most_dfbetas])
    names = [f"dfbetas_{layout.names[column]}" for column in gauge.columns]

    def tables(rows: Rows) -> list[pl.DataFrame]:
        return [row_table(rows, influence, names) for influence in gauge.influence(rows)]

    for block in sample.each(tables):
        yield from block


def row_table(rows: Rows, influence: Influence, dfbetas: list[str]) -> pl.DataFrame:
    block = influence.block
    offset = offset_of(block.projection.layout.terms, rows.scope)
    columns = {
        "row": rows.block.row_numbers()[block.part],
        "fitted": block.outcome
        - block.residual
        + (offset if isinstance(offset, float) else offset[block.part]),
        "residual": block.residual,
        "leverage": block.leverage,
        "standardized": influence.standardized,
        "studentized": influence.studentized,
        "cooks_distance": influence.cooks_distance,
        "dffits": influence.dffits,
    }
    return pl.DataFrame(
        columns | dict(zip(dfbetas, influence.dfbetas, strict=True)), nan_to_null=True
    )
