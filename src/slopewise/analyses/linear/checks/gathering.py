"""One scan gathers what every check needs. All of it adds up across blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.additions import AddedSums, Addition
from slopewise.analyses.linear.checks.cells import Cells
from slopewise.analyses.linear.checks.evidence import Evidence, Examiner, Slice
from slopewise.analyses.linear.checks.influence import Gauge
from slopewise.analyses.linear.checks.probes import Probes
from slopewise.analyses.linear.checks.profile import Profile, Profiler
from slopewise.analyses.linear.checks.screening import Screen
from slopewise.analyses.linear.checks.totals import RESET_COLUMNS, Totals
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.clusters import ClusterTotals, cluster_codes, merged_by_size
from slopewise.design.rows import Mask, Rows
from slopewise.numerics.arrays import Floats, Indexes

_MOST_COEFFICIENTS = 40
_CLUSTERS_KEPT = 30_000


@dataclass(frozen=True, eq=False)
class Inspection:
    """What was gathered, with what it takes to read it.

    `clusters` has each one's Σw and Σw·e. `cluster_axes` has Σw, then Σw·z and Σw·z² for each
    axis, of the clusters with the lowest keys, which are as good as a random choice.
    """

    fit: LinearFit
    gauge: Gauge
    probes: Probes
    screen: Screen | None
    cells: Cells
    totals: Totals
    evidence: Evidence
    clusters: ClusterTotals | None
    cluster_axes: ClusterTotals | None
    profile: Profile

    @property
    def reset(self) -> Addition:
        projection, df = self.gauge.projection, self.fit.df_residual
        return self.totals.reset.additions(RESET_COLUMNS, projection, df)[0]

    @property
    def additions(self) -> list[Addition]:
        """One for each probe. The `screen` says whether their sizes are estimates."""
        projection, df = self.gauge.projection, self.fit.df_residual
        return self.evidence.added.additions(self.probes.groups, projection, df)


def inspected(fit: LinearFit) -> Inspection:
    kept = np.flatnonzero(fit.solution.kept)
    gauge, probes = Gauge.of(fit, kept[kept > 0][:_MOST_COEFFICIENTS]), Probes.of(fit)
    gatherer = _Gatherer(
        fit.design.mask,
        gauge,
        Examiner.of(fit, gauge, probes),
        Screen.of(fit, probes),
        Profiler.of(fit),
        fit.request.cluster,
        fit.request.strata,
    )
    each = fit.rows_for("Checking").each(gatherer.of_rows)
    found = merged_by_size(each, _merged, lambda one: len(one.clusters.keys) if one.clusters else 0)
    assert found.totals is not None
    assert found.evidence is not None
    added = found.added or found.evidence.added
    if found.scores is not None:
        added = replace(added, score=found.scores)
    return Inspection(
        fit,
        gauge,
        probes,
        gatherer.screen,
        gatherer.examiner.totaller.cells,
        found.totals,
        replace(found.evidence, added=added),
        found.clusters,
        found.cluster_axes,
        found.profile,
    )


class _Gathered(NamedTuple):
    """A piece with no usable row has only a `profile`.

    Behind a screen, every row still gives the probes' sums, as `added`, or at least their `scores`.
    """

    profile: Profile
    totals: Totals | None = None
    evidence: Evidence | None = None
    added: AddedSums | None = None
    scores: Floats | None = None
    clusters: ClusterTotals | None = None
    cluster_axes: ClusterTotals | None = None


def _merged(one: _Gathered, other: _Gathered) -> _Gathered:
    pairs: Iterable[tuple[Any, Any]] = zip(one, other, strict=True)
    both = _Gathered._make(b if a is None else a if b is None else a + b for a, b in pairs)
    if axes := both.cluster_axes:
        axes = ClusterTotals(axes.keys[:_CLUSTERS_KEPT], axes.totals[:_CLUSTERS_KEPT])
    return both._replace(cluster_axes=axes)


@dataclass(frozen=True, eq=False)
class _Gatherer:
    mask: Mask
    gauge: Gauge
    examiner: Examiner
    screen: Screen | None
    profiler: Profiler
    cluster: str | None
    strata: str | None

    def of_rows(self, rows: Rows) -> _Gathered:
        profile = self.profiler.of_rows(rows)
        if not len(rows):
            return _Gathered(profile)
        probes, totaller, screen = self.examiner.probes, self.examiner.totaller, self.screen
        cells = totaller.cells.codes(rows.scope)
        by_cluster = np.ones((2 + 2 * len(probes.axes), len(rows) if self.cluster else 0))
        totals, evidence, added, scores, picked, stands_for = [], [], [], [], [], []
        for some in self._slices(rows):
            influence, part = some.influence, some.influence.block.part
            totals.append(totaller.of_block(influence, cells[part]))
            if screen is None:
                evidence.append(self.examiner.of_slice(some))
            else:
                squares = some.axes[: probes.numeric] ** 2
                if screen.estimates_probes:
                    scores.append(probes.scores(some.axes, squares, influence.in_sigmas.weighted))
                else:
                    added.append(probes.sums(influence.in_sigmas, some.axes))
                at, sizes = screen.picks(influence, squares, some.numbers)
                picked.append(at + part.start)
                stands_for.append(sizes)
            if self.cluster:
                firsts = some.axes[[place.start for place in probes.places]]
                by_cluster[1, part] = influence.block.residual
                by_cluster[2::2, part], by_cluster[3::2, part] = firsts, firsts**2
        if screen is not None:
            few = self._slices(
                self._taken(rows, np.concatenate(picked)), np.concatenate(stands_for)
            )
            evidence = list(map(self.examiner.of_slice, few))
        return _Gathered(
            profile,
            reduce(add, totals),
            reduce(add, evidence),
            reduce(add, added) if added else None,
            reduce(add, scores) if scores else None,
            *self._by_cluster(rows, by_cluster),
        )

    def _slices(self, rows: Rows, stands_for: Floats | None = None) -> Iterator[Slice]:
        probes, numbers = self.examiner.probes, rows.block.row_numbers()
        values = probes.values(rows.scope)
        roughly = stands_for is None and self.screen is not None and self.screen.estimates_probes
        observed = rows.scope.numbers(self.gauge.projection.layout.terms.outcome)
        for influence in self.gauge.influence(rows):
            part = influence.block.part
            sizes = None if stands_for is None else stands_for[part]
            axes = probes.stacked(values, part, roughly)
            yield Slice(influence, axes, numbers[part], observed[part], sizes)

    def _taken(self, rows: Rows, at: Indexes) -> Rows:
        return self.mask.rows(self.mask.selection.taken(rows.block, at), known_complete=True)

    def _by_cluster(
        self, rows: Rows, columns: Floats
    ) -> tuple[ClusterTotals, ClusterTotals] | tuple[None, None]:
        if not self.cluster:
            return None, None
        keys, codes = cluster_codes(rows, self.cluster, self.strata)
        if rows.weights is not None:
            columns *= rows.weights
        totals = np.array([np.bincount(codes, column, len(keys)) for column in columns], float).T
        axes = np.delete(totals[:_CLUSTERS_KEPT], 1, axis=1)
        return ClusterTotals(keys, totals[:, :2].copy()), ClusterTotals(keys[:_CLUSTERS_KEPT], axes)
