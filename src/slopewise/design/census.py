"""What each column holds, overall and by group: the numbers of `describe` and of Table 1.

A census of one block adds to that of the next, so one scan of any source gives the whole.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import polars as pl

from slopewise.design.rows import Mask
from slopewise.design.sample import Sample
from slopewise.design.selection import Selection
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import Kind, kind_of
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name, Node, spell
from slopewise.formula.values import Coded, number_label
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.quantiles import quantiles
from slopewise.tables.scan import scan
from slopewise.tables.source import Block, Source, level_order

# A survey's total weight is counted out in this many parts, so that weights can be taken as counts.
_PARTS = 2.0**50

MOST_LEVELS = 10_000
MOST_GROUPS = 12
# Quartiles need the values. Past this many in all, each column keeps its distinct values with their
# counts or, if there are still too many, evenly spaced quantiles.
HELD_VALUES = 24_000_000
# Streamed values are held only for their quartiles, and sorting them takes several copies.
_HELD_OF_A_STREAM = 2_000_000
_KEPT_QUANTILES = 50_000


@dataclass(frozen=True, eq=False)
class Numbers:
    """`squares` are about the mean. Infinite values are counted apart, and summarised nowhere.

    For a survey, the mean, spread and quartiles are weighted, and `unweighted` has the rows' own.
    """

    n: int = 0
    missing: int = 0
    infinite: int = 0
    mean: float = math.nan
    squares: float = 0
    low: float = math.inf
    high: float = -math.inf
    whole: bool = True
    held: tuple[tuple[Floats, Floats | None], ...] = ()
    exact: bool = True
    unweighted: "Numbers | None" = None
    _quartiles: list[float] = field(default_factory=list, init=False, repr=False)

    @staticmethod
    def of(values: Floats, counts: Floats | None) -> "Numbers":
        finite, missing, infinite = np.isfinite(values), 0, 0
        if not finite.all():
            missing, infinite = _size(np.isnan(values), counts), _size(np.isinf(values), counts)
            values, counts = values[finite], None if counts is None else counts[finite]
        if not len(values):
            return Numbers(0, missing, infinite)
        low, high, n = float(values.min()), float(values.max()), _size(finite[finite], counts)
        with np.errstate(over="ignore", invalid="ignore"):
            mean = low if low == high else float(np.average(values, weights=counts))
            gaps = values - mean
            squares = float(gaps @ (gaps if counts is None else gaps * counts))
        whole = all(np.array_equal(part, np.floor(part)) for part in (values[:100], values))
        return Numbers(n, missing, infinite, mean, squares, low, high, whole, ((values, counts),))

    def __add__(self, other: "Numbers") -> "Numbers":
        missing, infinite = self.missing + other.missing, self.infinite + other.infinite
        if not self.n or not other.n:
            return replace(self if self.n else other, missing=missing, infinite=infinite)
        n, gap = self.n + other.n, other.mean - self.mean
        return Numbers(
            n,
            missing,
            infinite,
            self.mean + gap * other.n / n,
            self.squares + other.squares + gap * gap * self.n * other.n / n,
            min(self.low, other.low),
            max(self.high, other.high),
            self.whole and other.whole,
            self.held + other.held,
            self.exact and other.exact,
        )

    @property
    def sd(self) -> float:
        return math.sqrt(self.squares / (self.n - 1)) if self.n > 1 else math.nan

    @property
    def quartiles(self) -> list[float]:
        """R's default, type 7. Python 3.11's cached_property would let only one thread work."""
        if self.n and not self._quartiles:
            self._quartiles[:] = quantiles(*self.values(), [0.25, 0.5, 0.75], overwrite=True)
        return self._quartiles or [math.nan] * 3

    def values(self) -> tuple[Floats, Floats | None]:
        values = np.concatenate([part for part, _ in self.held])
        if all(counts is None for _, counts in self.held):
            return values, None
        return values, np.concatenate([np.ones(len(v)) if c is None else c for v, c in self.held])

    @property
    def has_two_values(self) -> bool:
        """Two rows with a value each are no evidence of a code."""
        if self.n <= 2 or self.low == self.high or self.infinite or not self.exact:
            return False
        parts = (part for values, _ in self.held for part in (values[:100], values))
        return all(((part == self.low) | (part == self.high)).all() for part in parts)

    def counted(self, levels: Mapping[str, float]) -> "Categories":
        """How many there are of each of these values."""
        counts: Counter[str] = Counter()
        for values, sizes in self.held:
            counts += Counter({name: _size(values == x, sizes) for name, x in levels.items()})
        found = Categories(self.n, self.missing, counts, levels)
        return self.unweighted.counted(levels).weighted(found) if self.unweighted else found

    def weighted(self, by: "Numbers") -> "Numbers":
        """With the figures of the same values, counted by their weights."""
        squares = by.squares / by.n * self.n if by.n else 0
        figures: dict[str, Any] = {
            "mean": by.mean,
            "squares": squares,
            "held": by.held,
            "exact": by.exact,
        }
        return replace(self, unweighted=self, **figures)

    def histogram(self) -> tuple[Floats, Floats]:
        """Heights and edges. Whole numbers get bars of whole width, or some would be favoured."""
        values, counts = (self.unweighted or self).values()
        bars = min(40, math.ceil(2 * self.n ** (1 / 3)))
        edges = np.linspace(self.low, self.high, bars + 1)
        if self.whole and self.high - self.low < 1e6:
            width = math.ceil((self.high - self.low + 1) / bars)
            edges = self.low - 0.5 + np.arange(0, self.high - self.low + width + 1, width)
        return np.histogram(values, edges, weights=counts)

    def within(self, most: int) -> "Numbers":
        if sum(len(values) for values, _ in self.held) <= most:
            return self
        values, sizes = self._distinct()
        if len(values) <= most // 2:
            return replace(self, held=((values, sizes),))
        ends = np.linspace(0, self.n, min(most // 2, _KEPT_QUANTILES) + 1).round()
        middles = values[np.searchsorted(sizes.cumsum(), (ends[:-1] + ends[1:]) / 2)]
        return replace(self, held=((middles, np.diff(ends)),), exact=False)

    def _distinct(self) -> tuple[Floats, Floats]:
        """With their counts. Bare values are counted first, since a plain sort is the quickest."""
        parts = [(values, counts) for values, counts in self.held if counts is not None]
        if bare := [values for values, counts in self.held if counts is None]:
            values, times = np.unique(np.concatenate(bare), return_counts=True)
            parts.append((values, times.astype(float)))
        values, counts = map(np.concatenate, zip(*parts, strict=True))
        values, places = np.unique(values, return_inverse=True)
        return values, np.bincount(places, counts).astype(float)


@dataclass(frozen=True, eq=False)
class Categories:
    """`counts` is `None` once there are more than `MOST_LEVELS`. `ranks` put levels in order."""

    n: int = 0
    missing: int = 0
    counts: Counter[str] | None = field(default_factory=Counter)
    ranks: Mapping[str, float | None] = field(default_factory=dict)
    weights: Counter[str] | None = None

    def share(self, level: str) -> float:
        """Of the rows with a value or, for a survey, of their weight."""
        sizes = self.weights or self.counts
        return sizes[level] / sizes.total() if sizes and sizes.total() else math.nan

    def weighted(self, by: "Categories") -> "Categories":
        return replace(self, weights=by.counts)

    @staticmethod
    def of(value: Coded, counts: Floats | None) -> "Categories":
        totals = np.bincount(value.codes, counts, len(value.labels) + 1).astype(np.int64)
        present = np.flatnonzero(totals[:-1]).tolist()
        found: Counter[str] = Counter()
        for code in present:
            found[value.labels[code]] += int(totals[code])
        ranks = {value.labels[k]: None if value.ranks is None else value.ranks[k] for k in present}
        return Categories(found.total(), int(totals[-1]), found, ranks)

    def __add__(self, other: "Categories") -> "Categories":
        n, missing = self.n + other.n, self.missing + other.missing
        if self.counts is None or other.counts is None:
            return Categories(n, missing, None)
        if len(counts := self.counts + other.counts) > MOST_LEVELS:
            return Categories(n, missing, None)
        return Categories(n, missing, counts, {**self.ranks, **other.ranks})


@dataclass(frozen=True, eq=False)
class Column:
    """`groups` follow the census's. `levels` are in order, the reference first."""

    node: Node
    kind: Kind
    overall: Numbers | Categories
    groups: Sequence[Numbers | Categories]
    levels: Sequence[str]

    def weighted(self, by: "Column") -> "Column":
        own: list[Any] = [self.overall, *self.groups]
        overall, *groups = (
            a.weighted(b) for a, b in zip(own, [by.overall, *by.groups], strict=True)
        )
        return replace(self, overall=overall, groups=groups)

    def tabulated(self) -> "Column":
        found = self.overall
        if self.kind != "number" or not isinstance(found, Numbers) or not found.has_two_values:
            return self
        if (found.low, found.high) == (0, 1):
            return self
        levels = {number_label(x): x for x in (found.low, found.high)}
        groups = [group.counted(levels) for group in self.groups if isinstance(group, Numbers)]
        return replace(self, overall=found.counted(levels), groups=groups, levels=list(levels))


@dataclass(frozen=True, eq=False)
class Census:
    """`groups` has the size of each group of `by`, with `None` for the rows that lack one."""

    n: int
    by: Node | None
    groups: Mapping[str | None, int]
    columns: Sequence[Column]
    is_weighted: bool = False

    def tabulated(self) -> "Census":
        """For Table 1: a number with two values is counted. One of 0 and 1 keeps its one line."""
        return replace(self, columns=[column.tabulated() for column in self.columns])

    @property
    def notes(self) -> tuple[Note, ...]:
        if all(c.overall.exact for c in self.columns if isinstance(c.overall, Numbers)):
            return ()
        message = "With this many different values, medians and quartiles are close estimates."
        return (Note("approximate_quartiles", message),)


@dataclass(frozen=True, eq=False)
class Count:
    """A census under way. `grouping` counts the groups, and `parts` has each one's columns."""

    by: Node | None
    grouping: Categories
    parts: Mapping[str | None, Sequence[Numbers | Categories]]

    @staticmethod
    def of(
        scope: Scope, nodes: Sequence[Node], by: Node | None, counts: Floats | None = None
    ) -> "Count":
        groups = scope.categories(by) if by else Coded(np.zeros(scope.height, np.intp), ())
        grouping = Categories.of(groups, counts)
        _limit_groups(by, grouping)
        chosen: dict[str | None, Indexes | slice] = {None: slice(None)}
        if by:
            labels = list(grouping.ranks)
            codes = groups.recoded({label: k for k, label in enumerate(labels)}, len(labels))
            chosen = {label: np.flatnonzero(codes == k) for k, label in enumerate([*labels, None])}
        columns = [_summaries(scope, node, list(chosen.values()), counts) for node in nodes]
        parts = {label: [column[k] for column in columns] for k, label in enumerate(chosen)}
        return Count(by, grouping, parts)

    def __add__(self, other: "Count") -> "Count":
        return self.merged(other, HELD_VALUES)

    def merged(self, other: "Count", per_column: int) -> "Count":
        """No column keeps more values than `per_column`."""
        _limit_groups(self.by, grouping := self.grouping + other.grouping)
        parts = {**self.parts, **other.parts}
        for label in self.parts.keys() & other.parts.keys():
            share = min(HELD_VALUES // max(len(parts[label]), 1), per_column)
            most = max(share // len(parts), 2_000)
            totals = map(add, self.parts[label], other.parts[label])
            parts[label] = [x.within(most) if isinstance(x, Numbers) else x for x in totals]
        return Count(self.by, grouping, parts)

    def census(self, nodes: Sequence[Node], selection: Selection) -> Census:
        grouping, groups = self.grouping, dict[str | None, int]()
        if self.by and grouping.counts is not None:
            groups = {x: grouping.counts[x] for x in _ordered(self.by, grouping, selection)}
            groups |= {None: grouping.missing} if grouping.missing else {}
        columns = []
        for index, node in enumerate(nodes):
            overall = reduce(add, (part[index] for part in self.parts.values()))
            levels = _ordered(node, overall, selection) if isinstance(overall, Categories) else []
            each = [self.parts[label][index] for label in groups]
            columns.append(Column(node, kind_of(node, selection.kinds), overall, each, levels))
        return Census(grouping.n + grouping.missing, self.by, groups, columns)


def census_of(sample: Sample, nodes: Sequence[Node], by: Node | None) -> Census:
    """Of the rows that a model used."""
    return take_census(sample.source, sample.design.mask, nodes, by)


def _summaries(
    scope: Scope, node: Node, groups: Sequence[Indexes | slice], counts: Floats | None
) -> Sequence[Numbers | Categories]:
    sizes = [(at, None if counts is None else counts[at]) for at in groups]
    if kind_of(node, scope.kinds) in ("number", "date"):
        values = scope.numbers(node)
        return [Numbers.of(values[at], size) for at, size in sizes]
    if isinstance(node, Name) and node.name not in scope.derived:
        column = scope.frame.get_column(node.name)
        if _is_identifier(column):  # too many texts to bring into Python
            gaps = column.is_null().to_numpy()
            return [Categories(_size(~gaps[at], n), _size(gaps[at], n), None) for at, n in sizes]
    coded = scope.categories(node)
    return [Categories.of(replace(coded, codes=coded.codes[at]), size) for at, size in sizes]


def _is_identifier(column: pl.Series) -> bool:
    return len(column) > MOST_LEVELS and column.drop_nulls().n_unique() > MOST_LEVELS


def _size(chosen: Flags, counts: Floats | None) -> int:
    return int(np.count_nonzero(chosen) if counts is None else counts[chosen].sum())


def _ordered(node: Node, found: Categories, selection: Selection) -> list[str]:
    try:
        return Variable(node, "factor").ordered(found.ranks, selection)
    except SlopewiseError:  # relevel() names a level that these rows lack
        return sorted(found.ranks, key=lambda level: (found.ranks[level] or 0, level_order(level)))


def _limit_groups(by: Node | None, grouping: Categories) -> None:
    if by and len(grouping.ranks) > MOST_GROUPS:
        banding = Mention("derive", f'"group = cut({spell(by)}, 4)"')
        raise SlopewiseError(
            f"{spell(by)} has over {MOST_GROUPS} different values, too many for the columns of a "
            f"table. Group them first: {banding} {Mention('by', 'group')}.",
            "by",
        )


def take_census(source: Source, mask: Mask, nodes: Sequence[Node], by: Node | None) -> Census:
    """Counts repeat a row. Sampling weights weigh the figures, but not the numbers of rows.

    Precision weights say nothing of who was studied, and are left aside.
    """

    def count(block: Block) -> tuple[Count, float]:
        rows = mask.rows(block)
        weight = 0.0 if rows.weights is None else float(rows.weights.sum())
        return Count.of(rows.scope, nodes, by, rows.counts), weight

    merge = partial(Count.merged, per_column=_HELD_OF_A_STREAM if source.streamed else HELD_VALUES)
    total, weight = scan(source, count, lambda a, b: (merge(a[0], b[0]), a[1] + b[1]))
    census = total.census(nodes, mask.selection)
    if mask.weighting is None or mask.weighting.kind != "sampling_weights" or not weight:
        return census

    def weigh(block: Block) -> Count:
        rows = mask.rows(block)
        assert rows.weights is not None
        return Count.of(rows.scope, nodes, by, np.ceil(rows.weights * (_PARTS / weight)))

    weighted = scan(source, weigh, merge).census(nodes, mask.selection).columns
    columns = [own.weighted(other) for own, other in zip(census.columns, weighted, strict=True)]
    return replace(census, columns=columns, is_weighted=True)
