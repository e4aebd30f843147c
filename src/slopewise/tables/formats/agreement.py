"""Whether a row's numbers are a statistic of other rows, and how likely that is by chance."""

from dataclasses import dataclass

import numpy as np

from slopewise.caching import cached_property
from slopewise.numerics.arrays import Flags, Floats, Indexes

SUM, MEAN, MEDIAN, DEVIATION = "sum", "mean", "median", "standard deviation"
_QUARTILES = np.array([[0.25], [0.5], [0.75]])


@dataclass(frozen=True)
class Written:
    """A row's numbers, NaN where it has none, and how far rounding may have moved each."""

    values: Floats
    rounding: Floats

    @property
    def filled(self) -> Flags:
        return ~np.isnan(self.values)


@dataclass(frozen=True)
class Agreement:
    """`chance` is about how often a row of data would agree as closely, in so many `columns`."""

    statistic: str
    chance: float
    columns: int
    complete: bool


class Columns:
    """The numbers of some rows. Each is NaN where a cell has none."""

    def __init__(self, numbers: Floats) -> None:
        self._numbers = numbers
        self._sorted = np.sort(numbers, axis=0)
        self._count = (~np.isnan(numbers)).sum(axis=0)
        self._sum = _totals(numbers)
        self._least, self._most = self._ranked(0), self._ranked(self._count - 1)
        self._mean = self._sum / self._count
        self._variance = _totals((numbers - self._mean) ** 2) / (self._count - 1)

    def agreement(self, row: Written, set_apart: bool) -> Agreement | None:
        """The statistic that the row is most surely. A row `set_apart` may miss in some columns."""
        names, statistics = self._statistics
        filled = row.filled
        close = abs(statistics - row.values) <= row.rounding
        # A total may come from values that were rounded only afterwards.
        slack = np.where(row.rounding < 0.1, 1 + np.sqrt(self._count) / 2, 1)
        close[0] = abs(self._sum - row.values) <= row.rounding * slack
        if not close.any():
            return None
        close[0] &= self._could_be_sum(row, set_apart)
        found = []
        for index in np.flatnonzero(close.any(axis=1)):
            agreed = close[index]
            missed = filled & ~agreed
            if names[index] == SUM:  # a row of totals may have rates and means as well
                is_enough = not (missed & self._beyond(row)).any() or missed.sum() <= agreed.sum()
            else:
                is_enough = missed.sum() <= (agreed.sum() if set_apart else 0)
            if is_enough:
                chance = min(1, self._chance(row, agreed) * (1 + missed.sum()) ** 2)
                found.append(Agreement(names[index], chance, int(agreed.sum()), not missed.any()))
        return min(found, key=lambda one: one.chance, default=None)

    def distance_from_sum(self, row: Written, set_apart: bool) -> float:
        """The relative miss in the worst column that the row could be the total of."""
        beyond = self._beyond(row)
        if not beyond.any() or 2 * beyond.sum() < row.filled.sum():
            return np.inf
        miss = np.where(self._could_be_sum(row, set_apart), abs(row.values / self._sum - 1), np.inf)
        return float(miss[beyond].max())

    def is_central(self, row: Written) -> bool:
        """Whether the row could be a weighted mean, wherever it is not a total."""
        is_near = abs(row.values - self._mean) <= np.sqrt(self._variance) / 2
        is_total = abs(row.values / self._sum - 1) <= 0.25
        return bool((is_near | is_total)[row.filled].all())

    def exceeds_sum(self, row: Written) -> bool:
        """Whether, as for the total of a longer table, most of the row outweighs these rows."""
        outweighs = abs(row.values) > _totals(abs(self._numbers))
        return bool(2 * (outweighs & (self._sum != 0)).sum() >= max(1, row.filled.sum()))

    def _beyond(self, row: Written) -> Flags:
        return abs(row.values) > np.maximum(abs(self._least), abs(self._most))

    def _could_be_sum(self, row: Written, set_apart: bool) -> Flags:
        """The top standard of a two-fold series is nearly the sum of the others."""
        if set_apart:
            return self._beyond(row)
        second, third = self._ranked(self._count - 2), self._ranked(self._count - 3)
        doubles = (abs(self._most / second - 2) < 0.3) & (abs(second / third - 2) < 0.3)
        return np.logical_and(self._beyond(row), ~doubles)

    def _ranked(self, ranks: Indexes | int) -> Floats:
        """`ranks` has one for each column, or rows of those."""
        ranked: Floats = self._sorted[np.maximum(ranks, 0), np.arange(len(self._count))]
        return ranked

    def _quartiles(self) -> Floats:
        places = (self._count - 1) * _QUARTILES
        below, above = (self._ranked(side(places).astype(int)) for side in (np.floor, np.ceil))
        quartiles: Floats = below + (above - below) * (places % 1)
        return quartiles

    @cached_property
    def _statistics(self) -> tuple[list[str], Floats]:
        count, deviation = self._count, np.sqrt(self._variance)
        lower, median, upper = self._quartiles()
        named = [
            (SUM, self._sum),
            (MEAN, self._mean),
            (MEDIAN, median),
            (DEVIATION, deviation),
            (DEVIATION, deviation * np.sqrt((count - 1) / count)),
            ("standard error", deviation / np.sqrt(count)),
            ("variance", self._variance),
            ("coefficient of variation", 100 * deviation / self._mean),
            ("coefficient of variation", deviation / self._mean),
            ("geometric mean", np.exp(_totals(np.log(self._numbers)) / count)),
            ("minimum", self._least),
            ("maximum", self._most),
            ("range", self._most - self._least),
            ("lower quartile", lower),
            ("upper quartile", upper),
            ("interquartile range", upper - lower),
            ("count", count),
        ]
        return [name for name, _ in named], np.array([values for _, values in named])

    def _chance(self, row: Written, agreed: Flags) -> float:
        """The width of each cell's rounding, times the density of its column's values there.

        Columns may go together, so it is never less than the share of rows that agree as well.
        """
        distances = abs(self._numbers[:, agreed] - row.values[agreed])
        rounding, count = row.rounding[agreed], self._count[agreed]
        as_close = distances <= rounding
        near = np.minimum(count, np.maximum(2, count // 5))
        reach = np.sort(distances, axis=0)[near - 1, np.arange(len(near))]
        by_density = rounding * near / (count * np.maximum(reach, rounding))
        each = np.maximum(by_density, as_close.sum(axis=0) / count)
        return float(max(each.prod(), as_close.all(axis=1).mean()))


def _totals(numbers: Floats) -> Floats:
    """np.nansum, at a third of its cost on the few rows of a group."""
    totals: Floats = np.where(np.isnan(numbers), 0, numbers).sum(axis=0)
    return totals
