"""A close look at rows: at all of them or, in large data, at those that a screen lets through."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.additions import AddedSums, added_by_field
from slopewise.analyses.linear.checks.influence import Gauge, Influence
from slopewise.analyses.linear.checks.masking import Held, Holder
from slopewise.analyses.linear.checks.probes import Probes
from slopewise.analyses.linear.checks.spread import SpreadSums
from slopewise.analyses.linear.checks.totals import Totaller
from slopewise.analyses.linear.fit import LinearFit
from slopewise.numerics.arrays import Floats, Indexes, squares
from slopewise.numerics.shapiro import MOST_VALUES

_ROWS_KEPT = 10
# In more rows than this, no one row tips a test unless the test was on the edge anyway.
_MOST_ROWS_TO_TIP = 20_000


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


class Slice(NamedTuple):
    """Rows to look at. One that a screen let through `stands_for` so many, and otherwise for 1."""

    influence: Influence
    axes: Floats
    numbers: Indexes
    observed: Floats
    stands_for: Floats | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """`added` has the sums for the probes' columns, and `held` the rows for a trimmed fit.

    `spread` is along the fitted values, each numeric axis, and each coefficient's squared pulls.
    `hc3` is each of those coefficients' HC3 variance over its classical one.
    """

    added: AddedSums
    spread: SpreadSums
    hc3: Floats
    extremes: list[Extreme]
    pinned: list[tuple[int, Floats]]
    tipping: list[Tipping]
    residuals: list[Floats]
    held: list[Held]

    def __add__(self, other: "Evidence") -> "Evidence":
        both = added_by_field(self, other)
        return replace(both, extremes=sorted(both.extremes, reverse=True)[:_ROWS_KEPT])


@dataclass(frozen=True, eq=False)
class Examiner:
    """`statistics` has the coefficients' t, where one row might tip them."""

    probes: Probes
    totaller: Totaller
    holder: Holder | None
    statistics: Floats | None
    keeps_residuals: bool

    @staticmethod
    def of(fit: LinearFit, gauge: Gauge, probes: Probes) -> "Examiner":
        errors = gauge.sigma * np.sqrt(squares(fit.least_squares.root[gauge.columns], axis=1))
        may_tip = fit.n <= _MOST_ROWS_TO_TIP and not fit.request.counts
        statistics = fit.least_squares.coefficients[gauge.columns] / errors if may_tip else None
        return Examiner(probes, Totaller.of(fit), Holder.of(fit), statistics, fit.n <= MOST_VALUES)

    def of_slice(self, rows: Slice) -> Evidence:
        influence, axes, numbers, _, stands_for = rows
        counts = influence.counts if stands_for is None else influence.counts * stands_for
        numeric, pulls = axes[: self.probes.numeric], influence.pulls
        shares = pulls**2
        along = np.vstack([self.totaller.fitted(influence), numeric, shares])
        inflated = np.where(influence.free, influence.standardized**2 / influence.room, 0)
        return Evidence(
            added=self.probes.sums(influence.in_sigmas, axes, stands_for),
            spread=SpreadSums.of(along, abs(influence.judged), counts, stands_for),
            hc3=shares @ (counts * inflated),
            extremes=_extremes(rows),
            pinned=_pinned(influence, numbers),
            tipping=self._tipping(influence, pulls, numbers),
            residuals=[_written_out(influence)] if self.keeps_residuals else [],
            held=[self.holder.of_block(influence, numbers, numeric)] if self.holder else [],
        )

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
            for column, statistics in zip(influence.gauge.columns, without, strict=True)
            for at in (abs(statistics).argmin(), abs(statistics).argmax())
        ]


def furthest_out(influence: Influence) -> Indexes:
    """The rows whose judged residuals are largest, and that with the largest standardised one."""
    sizes = abs(influence.judged)
    count = min(_ROWS_KEPT, len(sizes))
    # So many stretches each have a row this far out, which spares sorting the rest.
    least = sizes[: len(sizes) - len(sizes) % count].reshape(count, -1).max(axis=1).min()
    at = np.flatnonzero(~(sizes < least))
    at = at[np.argsort(-sizes[at], kind="stable")[:count]]
    if influence.gauge.survey_weight is None:
        return at
    return np.union1d(at, np.where(influence.free, abs(influence.standardized), 0).argmax())


def _extremes(rows: Slice) -> list[Extreme]:
    at = furthest_out(rows.influence)
    few, observed = rows.influence.of_rows(at), rows.observed[at]
    measures = (
        abs(few.judged / few.sigma_without),
        few.studentized,
        few.cooks_distance,
        rows.numbers[at],
        observed,
        observed - few.block.residual,
    )
    found = (Extreme(*row) for row in zip(*(one.tolist() for one in measures), strict=True))
    return sorted((row for row in found if not math.isnan(row.judged)), reverse=True)


def _pinned(influence: Influence, numbers: Indexes) -> list[tuple[int, Floats]]:
    """Rows of leverage 1, each with its direction in the fit's orthonormal coordinates."""
    if not len(at := np.flatnonzero(~influence.free)[:_ROWS_KEPT]):
        return []
    return list(zip(numbers[at].tolist(), influence.block.taken(at).orthonormal().T, strict=True))


def _written_out(influence: Influence) -> Floats:
    """Pearson's residuals and the judged ones, each as often as its row counts."""
    block = influence.block
    both = np.array([block.pearson, np.where(influence.free, influence.judged, np.nan)])
    return both if block.copies is None else np.repeat(both, block.copies.astype(int), axis=1)
