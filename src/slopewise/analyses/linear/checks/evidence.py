"""One scan gathers the evidence for every check. All of it adds up across blocks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.additions import AddedSums, Addition
from slopewise.analyses.linear.checks.cells import Cells
from slopewise.analyses.linear.checks.influence import Gauge, Influence
from slopewise.analyses.linear.checks.masking import Held, Holder
from slopewise.analyses.linear.checks.probes import Probes
from slopewise.analyses.linear.checks.profile import Profile, Profiler
from slopewise.analyses.linear.checks.screening import Screen
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.clusters import ClusterTotals, cluster_codes, merged_by_size
from slopewise.design.rows import Rows
from slopewise.numerics.arrays import Floats, Indexes, squares
from slopewise.numerics.shapiro import MOST_VALUES

_MOST_COEFFICIENTS = 40
_ROWS_KEPT = 10
_CLUSTERS_KEPT = 30_000
# In more rows than this, no one row tips a test unless the test was on the edge anyway.
_MOST_ROWS_TO_TIP = 20_000
_RESET = [slice(0, 2)]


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

    `reset` and `added` are sums for the columns of RESET and of the probes.
    `powers` are Σrᵏ for k from 0 to 4, and `size` is Σ|r|.
    `spread` has Σa, Σa² and Σa|r| for the fitted values, each numeric axis, and each coefficient's
    squared pulls. `hc3` is each of those coefficients' HC3 variance over its classical one.
    `pagan_*` are Xᵀu, Σu² and XᵀX without weights, where u is the centred square of e.
    `cells` has `powers` for each cell of the factors, and `held` the rows for a trimmed fit.
    """

    reset: AddedSums
    added: AddedSums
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

    `clusters` has each one's Σw and Σw·e. `cluster_axes` has Σw, then Σw·z and Σw·z² for each
    axis, of the clusters with the lowest keys, which are as good as a random choice.
    """

    fit: LinearFit
    gauge: Gauge
    screen: Screen
    cells: Cells
    evidence: Evidence
    clusters: ClusterTotals | None
    cluster_axes: ClusterTotals | None
    profile: Profile

    @property
    def probes(self) -> Probes:
        return self.screen.probes

    @property
    def reset(self) -> Addition:
        return self.evidence.reset.additions(_RESET, self.gauge.projection, self.fit.df_residual)[0]

    @property
    def additions(self) -> list[Addition]:
        """One for each probe. Unless the `screen` is exact, their sizes are estimates."""
        projection, df = self.gauge.projection, self.fit.df_residual
        return self.evidence.added.additions(self.probes.groups, projection, df)


def survey(fit: LinearFit) -> Survey:
    kept = np.flatnonzero(fit.solution.kept)
    gauge = Gauge.of(fit, kept[kept > 0][:_MOST_COEFFICIENTS])
    screen = Screen.of(fit, Probes.of(fit))
    statistics = fit.least_squares.coefficients[gauge.columns] / gauge.sigma
    statistics /= np.sqrt(squares(fit.least_squares.root[gauge.columns], axis=1))
    cells = Cells.of(fit)
    # Standardising a constant would blow its rounding errors up into a trend.
    varies = fit.model_squares > 1e-12 * fit.rss
    gatherer = _Gatherer(
        gauge,
        screen,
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

    each = fit.rows_for("Checking").each(gatherer.of_rows)
    found = merged_by_size(each, _merged, lambda one: len(one.clusters.keys) if one.clusters else 0)
    assert found.evidence is not None
    return Survey(fit, gauge, screen, cells, found.evidence, *found[1:])


class _Gathered(NamedTuple):
    """There is no `evidence` from a piece with no usable row."""

    evidence: Evidence | None
    clusters: ClusterTotals | None
    cluster_axes: ClusterTotals | None
    profile: Profile


def _merged(one: _Gathered, other: _Gathered) -> _Gathered:
    pairs: Iterable[tuple[Any, Any]] = zip(one, other, strict=True)
    both = _Gathered._make(b if a is None else a if b is None else a + b for a, b in pairs)
    if axes := both.cluster_axes:
        axes = ClusterTotals(axes.keys[:_CLUSTERS_KEPT], axes.totals[:_CLUSTERS_KEPT])
    return both._replace(cluster_axes=axes)


@dataclass(frozen=True, eq=False)
class _Gatherer:
    """Fitted values are standardised by `centre` and `spread`. Residuals are in units of σ."""

    gauge: Gauge
    screen: Screen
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

    def of_rows(self, rows: Rows) -> _Gathered:
        probes, numbers, found = self.screen.probes, rows.block.row_numbers(), []
        values, cells = probes.values(rows.scope), self.cells.codes(rows.scope)
        observed = rows.scope.numbers(self.gauge.projection.layout.terms.outcome)
        summed = np.ones((2 + 2 * len(values), len(rows) if self.cluster else 0))
        for influence in self.gauge.influence(rows):
            part = influence.block.part
            axes = probes.stacked(values, part)
            found.append(self.of_block(influence, axes, numbers[part], observed[part], cells[part]))
            if self.cluster:
                firsts = axes[[place.start for place in probes.places]]
                summed[1, part] = influence.block.residual
                summed[2::2, part], summed[3::2, part] = firsts, firsts**2
        evidence, profile = reduce(add, found) if found else None, self.profiler.of_rows(rows)
        if not self.cluster:
            return _Gathered(evidence, None, None, profile)
        keys, codes = cluster_codes(rows, self.cluster, self.strata)
        if rows.weights is not None:
            summed *= rows.weights
        totals = np.array([np.bincount(codes, column, len(keys)) for column in summed], float).T
        axes = np.delete(totals[:_CLUSTERS_KEPT], 1, axis=1)
        clusters = ClusterTotals(keys, totals[:, :2].copy())
        return _Gathered(evidence, clusters, ClusterTotals(keys[:_CLUSTERS_KEPT], axes), profile)

    def of_block(
        self,
        influence: Influence,
        axes: Floats,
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
        numeric, sizes = axes[: self.screen.probes.numeric], counted * size
        squared, bent = numeric**2, np.array([fitted**2, fitted**2 * fitted])
        pulls = influence.pulls
        tipping = self._tipping(influence, pulls, numbers)
        shares = np.square(pulls, out=pulls)
        inflated = influence.standardized**2 / influence.room
        along = (fitted[None], numeric, shares)
        excess = influence.in_sigmas.pearson**2 - self.mean_square
        precise = block.weights is not None and not block.repeated
        at = np.flatnonzero(~influence.free)[:_ROWS_KEPT]
        return Evidence(
            reset=AddedSums.of(influence.in_sigmas, bent, _RESET),
            added=self.screen.of_block(influence, axes, squared, numbers),
            powers=np.array(
                [counted.sum(), *(copies @ p for p in (judged, square, square * judged, square**2))]
            ),
            size=float(copies @ size),
            spread=np.hstack([_spread(one, counted, sizes) for one in along]),
            hc3=np.dot(shares, np.where(influence.free, copies * inflated, 0)),
            pagan_cross=block.columns.against((copies * excess)[None])[:, 0],
            pagan_squares=float(copies @ excess**2),
            pagan_products=block.products(None) if precise else 0.0,
            extremes=self._extremes(influence, judged, numbers, observed),
            pinned=list(zip(numbers[at].tolist(), block.orthonormal()[:, at].T, strict=True))
            if len(at)
            else [],
            tipping=tipping,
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

    def _extremes(
        self, influence: Influence, judged: Floats, numbers: Indexes, observed: Floats
    ) -> list[Extreme]:
        first = len(judged) - min(_ROWS_KEPT, len(judged))
        furthest = np.where(influence.free, abs(influence.standardized), 0).argmax()
        at = np.union1d(np.argpartition(abs(judged), first)[first:], furthest)
        few = influence.of_rows(at)
        measures = (
            abs(judged[at] / few.sigma_without),
            few.studentized,
            few.cooks_distance,
            numbers[at],
            observed[at],
            observed[at] - few.block.residual,
        )
        rows = (Extreme(*row) for row in zip(*(one.tolist() for one in measures), strict=True))
        return sorted((row for row in rows if row.judged >= 0), reverse=True)

    def _tipping(self, influence: Influence, pulls: Floats, numbers: Indexes) -> list[Tipping]:
        """For each coefficient, the rows whose absence makes its t smallest and largest in size."""
        if self.statistics is None:
            return []
        room = influence.room
        without = self.statistics[:, None] - pulls * (influence.standardized / np.sqrt(room))
        without /= influence.sigma_without * np.sqrt(1 + pulls**2 / room)
        without = np.where(np.isnan(without), self.statistics[:, None], without)
        return [
            Tipping(int(column), int(numbers[at]), float(statistics[at]))
            for column, statistics in zip(self.gauge.columns, without, strict=True)
            for at in (abs(statistics).argmin(), abs(statistics).argmax())
        ]


def _spread(along: Floats, counts: Floats, sizes: Floats) -> Floats:
    """Σa, Σa² and Σa|r|. Nearly always each row counts once, which spares a copy of `along`."""
    counted = along if (counts == 1).all() else along * counts
    return np.array([np.dot(along, counts), np.vecdot(counted, along), np.dot(along, sizes)])
