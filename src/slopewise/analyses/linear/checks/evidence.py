"""One scan gathers the evidence for every check. All of it adds up across blocks."""

import math
from dataclasses import dataclass, fields
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.cells import Cells
from slopewise.analyses.linear.checks.influence import Gauge, Influence
from slopewise.analyses.linear.checks.masking import Held, Holder
from slopewise.analyses.linear.checks.probes import Probes
from slopewise.analyses.linear.checks.profile import Profile, Profiler
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.clusters import ClusterTotals, cluster_codes
from slopewise.design.rows import Rows
from slopewise.numerics.arrays import Floats, Indexes, squares
from slopewise.numerics.shapiro import MOST_VALUES

_MOST_COEFFICIENTS = 40
_ROWS_KEPT = 10
# In more rows than this, no one row tips a test unless the test was on the edge anyway.
_MOST_ROWS_TO_TIP = 20_000
RESET = slice(0, 2)


class Extreme(NamedTuple):
    """One of the rows with the largest residuals. `judged` is the size that verdicts go by."""

    judged: float
    studentized: float
    cooks_distance: float
    row: int
    observed: float
    fitted: float


class Tipping(NamedTuple):
    """A coefficient's t without one row."""

    column: int
    row: int
    statistic: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """With e the residual and r its standardised form:

    `added_*` are sums for the probe columns Z, after the two of RESET: XᵀZ, Zᵀe, each probe's ZᵀZ,
    and Σz²e². `powers` are Σrᵏ for k from 0 to 4, and `size` is Σ|r|.
    `spread` has Σa, Σa² and Σa|r| for the fitted values, each numeric axis, and each coefficient's
    squared pulls. `hc3` is each of those coefficients' HC3 variance over its classical one.
    `pagan_*` are Xᵀu, Σu² and XᵀX without weights, where u is the centred square of e.
    `cells` has `powers` for each cell of the factors, and `held` the rows for a trimmed fit.
    """

    added_cross: Floats
    added_score: Floats
    added_own: Floats
    added_noise: Floats
    powers: Floats
    size: float
    spread: Floats
    hc3: Floats
    pagan_cross: Floats
    pagan_squares: float
    pagan_products: Floats | float
    extremes: list[Extreme]
    pinned: list[tuple[int, Floats]]
    tipping: list[Tipping]
    residuals: list[Floats]
    cells: Floats
    held: list[Held]

    def __add__(self, other: "Evidence") -> "Evidence":
        merged = {f.name: getattr(self, f.name) + getattr(other, f.name) for f in fields(self)}
        merged["extremes"] = sorted(merged["extremes"], reverse=True)[:_ROWS_KEPT]
        return Evidence(**merged)


@dataclass(frozen=True, eq=False)
class Survey:
    """The evidence, with what it takes to read it.

    `clusters` has each one's Σw and Σw·e, then Σw·z and Σw·z² for each axis.
    """

    fit: LinearFit
    gauge: Gauge
    probes: Probes
    cells: Cells
    evidence: Evidence
    clusters: ClusterTotals | None
    profile: Profile


def survey(fit: LinearFit) -> Survey:
    kept = np.flatnonzero(fit.solution.kept)
    gauge, probes = Gauge.of(fit, kept[kept > 0][:_MOST_COEFFICIENTS]), Probes.of(fit)
    statistics = fit.least_squares.coefficients[gauge.columns] / gauge.sigma
    statistics /= np.sqrt(squares(fit.least_squares.root[gauge.columns], axis=1))
    cells = Cells.of(fit)
    # Standardising a constant would blow its rounding errors up into a trend.
    varies = fit.model_squares > 1e-12 * fit.rss
    gatherer = _Gatherer(
        gauge,
        probes,
        cells,
        Holder.of(fit),
        centre=float(fit.summary.means[-1]) if fit.spans_constant else 0,
        spread=math.sqrt(fit.model_squares / fit.summary.weight) if varies else math.inf,
        mean_square=fit.df_residual / fit.n,
        survey_weight=fit.summary.weight / fit.n if fit.request.sampling_weights else None,
        statistics=statistics if fit.n <= _MOST_ROWS_TO_TIP and not fit.request.counts else None,
        keep_residuals=fit.n <= MOST_VALUES,
        cluster=fit.request.cluster,
        strata=fit.request.strata,
        profiler=Profiler.of(fit),
    )

    def merge(one: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(
            b if a is None else a if b is None else a + b for a, b in zip(one, other, strict=True)
        )

    return Survey(
        fit, gauge, probes, cells, *fit.rows_for("Checking").scan(gatherer.of_rows, merge)
    )


@dataclass(frozen=True, eq=False)
class _Gatherer:
    """Fitted values are standardised by `centre` and `spread`. Residuals are in units of σ."""

    gauge: Gauge
    probes: Probes
    cells: Cells
    holder: Holder | None
    centre: float
    spread: float
    mean_square: float
    survey_weight: float | None
    statistics: Floats | None
    keep_residuals: bool
    cluster: str | None
    strata: str | None
    profiler: Profiler

    def of_rows(self, rows: Rows) -> tuple[Evidence | None, ClusterTotals | None, Profile]:
        axes = [axis.columns(rows.scope) for axis in self.probes.axes]
        numbers, found, residuals = rows.block.row_numbers(), [], np.zeros(len(rows))
        observed = rows.scope.numbers(self.gauge.projection.layout.terms.outcome)
        cells = self.cells.codes(rows.scope)
        for influence in self.gauge.influence(rows):
            part = influence.block.part
            own_axes = [axis[:, part] for axis in axes]
            found.append(
                self.of_block(influence, own_axes, numbers[part], observed[part], cells[part])
            )
            residuals[part] = influence.block.residual
        clusters = None
        if self.cluster:
            keys, codes = cluster_codes(rows, self.cluster, self.strata)
            weights = np.ones(len(rows)) if rows.weights is None else rows.weights
            summed = [
                np.ones(len(rows)),
                residuals,
                *(axis[0] ** power for axis in axes for power in (1, 2)),
            ]
            totals = [np.bincount(codes, weights * values, len(keys)) for values in summed]
            clusters = ClusterTotals(keys, np.transpose(totals))
        return reduce(add, found) if found else None, clusters, self.profiler.of_rows(rows)

    def of_block(
        self,
        influence: Influence,
        axes: list[Floats],
        numbers: Indexes,
        observed: Floats,
        cells: Indexes,
    ) -> Evidence:
        block = influence.block
        copies = np.ones(len(numbers)) if block.copies is None else block.copies
        fitted = (block.outcome - block.residual - self.centre) / self.spread
        # Survey weights say nothing of a row's variance, so its residual is judged without them.
        unweighting = (
            1 if self.survey_weight is None else np.sqrt(self.survey_weight / block.precision)
        )
        judged = np.where(influence.free, influence.standardized * unweighting, 0)
        counted, size, square = copies * influence.free, abs(judged), judged**2
        numeric = [
            axis[0] for axis, spec in zip(axes, self.probes.axes, strict=True) if not spec.levels
        ]
        pulls = influence.pulls**2
        against = np.vstack([fitted, *numeric, pulls])
        sums = against @ np.transpose([counted, counted * size])
        excess = (block.pearson / self.gauge.sigma) ** 2 - self.mean_square
        precise = block.weights is not None and not block.repeated
        at = np.flatnonzero(~influence.free)[:_ROWS_KEPT]
        return Evidence(
            *self._added(influence, fitted, axes),
            powers=np.array(
                [counted.sum(), *(copies @ p for p in (judged, square, square * judged, square**2))]
            ),
            size=float(copies @ size),
            spread=np.array([sums[:, 0], against**2 @ counted, sums[:, 1]]),
            hc3=pulls @ (copies * np.nan_to_num(influence.standardized**2 / influence.room)),
            pagan_cross=block.columns.against((copies * excess)[None])[:, 0],
            pagan_squares=float(copies @ excess**2),
            pagan_products=block.products(None) if precise else 0.0,
            extremes=self._extremes(influence, judged, numbers, observed),
            pinned=list(zip(numbers[at].tolist(), block.orthonormal()[:, at].T, strict=True))
            if len(at)
            else [],
            tipping=self._tipping(influence, numbers),
            residuals=[
                np.repeat(
                    [block.pearson, np.where(influence.free, judged, np.nan)],
                    copies.astype(int),
                    axis=1,
                )
            ]
            if self.keep_residuals
            else [],
            cells=self.cells.powers(cells, counted, judged),
            held=[self.holder.of_block(influence, numbers, numeric)] if self.holder else [],
        )

    def _added(
        self, influence: Influence, fitted: Floats, axes: list[Floats]
    ) -> tuple[Floats, Floats, Floats, Floats]:
        block = influence.block
        added = np.empty((RESET.stop + self.probes.width, len(fitted)))
        added[RESET] = fitted**2, fitted**2 * fitted
        self.probes.fill(added[RESET.stop :], axes)
        columns, residual = block.columns, block.residual / self.gauge.sigma
        if block.weights is not None:
            roots = np.sqrt(block.weights)
            added *= roots
            columns, residual = columns.scaled(roots), residual * roots
        rest = added[RESET.stop :]
        groups = [added[RESET], *(rest[probe.at] for probe in self.probes.probes)]
        own = np.concatenate([np.dot(group, group.T).ravel() for group in groups])
        cross, score = columns.against(added), added @ residual
        np.square(added, out=added)
        return cross, score, own, added @ (block.pearson / self.gauge.sigma) ** 2

    def _extremes(
        self, influence: Influence, judged: Floats, numbers: Indexes, observed: Floats
    ) -> list[Extreme]:
        block, count = influence.block, min(_ROWS_KEPT, len(judged))
        at = np.argpartition(-abs(judged), count - 1)[:count]
        at = np.union1d(at, np.nan_to_num(abs(influence.standardized)).argmax())
        measures = (
            abs(judged / influence.sigma_without),
            influence.studentized,
            influence.cooks_distance,
            numbers,
            observed,
            observed - block.residual,
        )
        rows = (
            Extreme(*row) for row in zip(*(values[at].tolist() for values in measures), strict=True)
        )
        return sorted((row for row in rows if row.judged >= 0), reverse=True)

    def _tipping(self, influence: Influence, numbers: Indexes) -> list[Tipping]:
        """For each coefficient, the rows whose absence makes its t smallest and largest in size."""
        if self.statistics is None:
            return []
        pulls, room = influence.pulls, influence.room
        without = self.statistics[:, None] - pulls * (influence.standardized / np.sqrt(room))
        without /= influence.sigma_without * np.sqrt(1 + pulls**2 / room)
        without = np.where(np.isnan(without), self.statistics[:, None], without)
        return [
            Tipping(int(column), int(numbers[at]), float(statistics[at]))
            for column, statistics in zip(self.gauge.columns, without, strict=True)
            for at in (abs(statistics).argmin(), abs(statistics).argmax())
        ]
