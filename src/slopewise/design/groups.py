"""Rows in groups, of any number: each row's group, and the groups' means.

A factor's levels become columns, so they are limited. Here a group is only a number, which rides
along with the rows as one more column, and so reaches every scan.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap

import numpy as np
import polars as pl

from slopewise.design.binding import Binding
from slopewise.design.design import outcome_of
from slopewise.design.layout import Layout
from slopewise.design.rows import Mask, Rows
from slopewise.design.sample import Sample
from slopewise.formula.scope import Scope
from slopewise.formula.values import Coded
from slopewise.mentions import Mention
from slopewise.numerics.arrays import SCATTERING, Flags, Floats, Indexes
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.rounding import DOUBLE
from slopewise.numerics.twofold import Twofold, rounded
from slopewise.tables.holding import Need, hold, require_room
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source

_GROUP = "(group number)"
_CELLS_AT_ONCE = 2_000_000
_NO_KEY = -(2**63)
_TOTALS = Need(
    "Keeping totals for every group",
    f"Use fewer terms, or choose some of the groups with {Mention('where')}.",
    "formula",
)

# For each total, what some rows add to it, if anything. The rows go by their slice of a block,
# or by their groups' numbers.
_Values = Sequence[Floats | None]
Addends = tuple[slice, _Values]
_Placed = tuple[Indexes, _Values]


@dataclass(frozen=True, eq=False)
class Groups:
    """`source` and `mask` have the rows' group numbers, which follow no order of the labels.

    Some of the `count` groups may have no usable row. `plain` is the source as it was.
    """

    column: str
    count: int
    source: Source
    mask: Mask
    plain: Source

    @staticmethod
    def of(column: str, source: Source, mask: Mask) -> "Groups":
        keys = partial(_keys, column, mask)
        if source.streamed:
            known = _distinct(each_block(source, lambda block: keys(block).unique()))
            numbered = source.mapped(partial(_looked_up, keys, known.to_numpy()))
            count = len(known)
        else:
            blocks = [piece() for piece in source.pieces]
            count, numbers = _numbered(np.concatenate([keys(block).to_numpy() for block in blocks]))
            ends = np.cumsum([block.frame.height for block in blocks])
            parts = np.split(numbers, ends[:-1])
            pieces = [partial(_with_numbers, *pair) for pair in zip(blocks, parts, strict=True)]
            numbered = replace(source, pieces=pieces)
        kinds = {**mask.selection.kinds, _GROUP: "number"}
        return Groups(
            column,
            count,
            replace(numbered, schema={**source.schema, _GROUP: pl.Int64()}),
            replace(mask, selection=replace(mask.selection, kinds=kinds)),
            source,
        )

    def numbered(self, binding: Binding) -> Binding:
        """So that a sample drawn from it has the rows' group numbers."""
        return replace(binding, source=self.source, mask=self.mask)

    def totals(
        self, sample: Sample, height: int, addends: Callable[[Rows], Iterable[Addends]]
    ) -> Floats:
        """One scan, which gives `height` totals for each group. Groups run across."""
        count = self.count
        require_room(count * height, _TOTALS)

        totals = np.zeros((height, count))
        for parts in sample.each(partial(_condensed, count, height, addends)):
            _add(totals, parts)
        return totals

    def among(self, sample: Sample, chosen: Indexes, rows: float) -> Rows:
        """For a picture: the chosen groups' rows, thinned if they number many thousands."""
        source = sample.source.mapped(partial(_only, chosen))
        tally = replace(sample.tally, rows=max(int(rows), 1))
        return replace(sample, source=source, tally=tally).thinned

    def first_rows(self) -> Scope:
        """One row of each group that the selection keeps."""
        selection = self.mask.selection

        def first(block: Block) -> pl.DataFrame:
            frame = selection.chosen(block).frame.select(list(names))
            return frame.filter(frame[_GROUP].is_first_distinct())

        names, seen, parts = list(self.source.schema), np.zeros(self.count, bool), []
        for frame in each_block(self.source, first):
            numbers = frame[_GROUP].to_numpy()
            parts.append(frame.filter(~seen[numbers]))
            seen[numbers] = True
        frame = pl.concat(parts)
        return selection.scope(Block(frame, range(frame.height)), {})

    def rows_of(self, chosen: Indexes, need: Need) -> list[Indexes]:
        """The row numbers of each of these groups, usable or not."""

        def pair(block: Block) -> list[Indexes]:
            block = _only(chosen, block)
            return [block.frame[_GROUP].to_numpy(), block.row_numbers()]

        numbers, rows = hold(each_block(self.source, pair), need)
        order = np.argsort(numbers, kind="stable")
        ends = np.searchsorted(numbers[order], [chosen, chosen + 1])
        return [rows[order[start:stop]] for start, stop in ends.T]

    def unnumbered(self, sample: Sample) -> Sample:
        """With just the data's own columns, as R's code must name them."""
        return replace(sample, source=self.plain)


def group_numbers(scope: Scope) -> Indexes:
    return scope.frame.get_column(_GROUP).to_numpy()


@dataclass(frozen=True, eq=False)
class GroupMeans:
    """For each group: its observations, their weight, and the columns' means less `origin`."""

    sizes: Floats
    weights: Floats
    means: Floats
    origin: Floats

    @staticmethod
    def of(groups: Groups, sample: Sample) -> "GroupMeans":
        layout, origin = sample.design.layout, sample.summary.origin
        precise = sample.design.mask.weighting is not None and sample.design.mask.counts is None

        def addends(rows: Rows) -> Iterator[Addends]:
            outcome = outcome_of(layout.terms, rows.scope)
            for part, columns in _dense(layout, rows.scope, outcome, origin):
                if rows.weights is not None:
                    columns *= rows.weights[part]
                yield part, [*columns, np.ones(columns.shape[1])] if precise else list(columns)

        totals = groups.totals(sample, layout.width + precise, addends)
        weights = totals[0].copy()
        means = totals[: layout.width]
        means /= np.where(weights > 0, weights, 1)
        means[0] = 0  # the constant stays as it is
        return GroupMeans(totals[-1] if precise else weights, weights, means, origin)


@dataclass(frozen=True, eq=False, kw_only=True)
class CentredLayout(Layout):
    """Each column less its group's mean. What a fit leaves of these, it would leave of the columns
    themselves if every group had an intercept (Frisch and Waugh 1933).

    `flat` columns are zero, since they vary within no group. `constants`, if given, has each
    group's value for the constant column.
    """

    centres: GroupMeans
    flat: Indexes | None = None
    constants: Floats | None = None

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @staticmethod
    def of(layout: Layout, centres: GroupMeans) -> "CentredLayout":
        return CentredLayout(layout.terms, layout.variables, layout.levels, centres=centres)

    def matrices(
        self, scope: Scope, outcome: Floats | None, exact: bool = False
    ) -> Iterator[tuple[slice, Matrix]]:
        numbers, centres = group_numbers(scope), self.centres
        for part, columns in _dense(self, scope, outcome, centres.origin):
            for column, means in zip(columns[1:], centres.means[1:], strict=True):
                column -= means.take(numbers[part])
            if self.flat is not None:
                columns[self.flat] = 0
            if self.constants is not None:
                columns[0] = self.constants.take(numbers[part])
            yield part, Matrix.of(Twofold.of(columns) if exact else columns)


def only_rounding(centred: Floats, shifted: Floats, raw: Floats) -> Flags:
    """From three sums of squares: whether centring left nothing but rounding errors."""
    return centred <= 1e-21 * shifted + DOUBLE**2 * raw


def _dense(
    layout: Layout, scope: Scope, outcome: Floats | None, origin: Floats
) -> Iterator[tuple[slice, Floats]]:
    """The model's own columns less `origin`, with a large factor's dummies written out."""
    step = max(1, _CELLS_AT_ONCE // layout.width)
    for part, matrix in Layout.matrices(layout, scope, outcome):
        matrix = matrix.shifted(origin)
        if not matrix.sparse:
            yield part, rounded(matrix.dense)
            continue
        for start in range(part.start, part.stop, step):
            stop = min(start + step, part.stop)
            some = matrix.taken(np.arange(start, stop) - part.start)
            yield slice(start, stop), rounded(some.full())


def _condensed(
    count: int, height: int, addends: Callable[[Rows], Iterable[Addends]], rows: Rows
) -> list[_Placed]:
    """A block's addends, added up as far as that makes them fewer."""
    if not len(rows):
        return []
    numbers = group_numbers(rows.scope)
    parts = ((numbers[part], values) for part, values in addends(rows))
    if np.count_nonzero(numbers[1:] != numbers[:-1]) < min(count, len(rows) / 4):
        return list(starmap(_by_runs, parts))
    if count > len(rows) / 2:
        return list(parts)
    own = np.zeros((height, count))
    for part in parts:
        _add(own, [part])
    return [(np.arange(count), list(own))]


def _by_runs(numbers: Indexes, values: _Values) -> _Placed:
    starts = _run_starts(numbers)
    sums = [None if one is None else np.add.reduceat(one, starts) for one in values]
    return numbers[starts], sums


def _run_starts(values: Indexes) -> Indexes:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def _add(totals: Floats, parts: Sequence[_Placed]) -> None:
    for at, total in enumerate(totals):  # one total at a time stays in the cache
        for numbers, values in parts:
            if (value := values[at]) is not None:
                np.add.at(total, numbers, value)


def _keys(column: str, mask: Mask, block: Block) -> pl.Series:
    """A whole number that is the same for a label in every block: itself, or a 64-bit hash."""
    if column not in mask.selection.derived:
        labels = block.frame.get_column(column)
    elif isinstance(value := mask.selection.scope(block, {}).column(column), Coded):
        labels = pl.Series([*value.labels, None], dtype=pl.String).gather(value.codes)
    else:
        labels = pl.Series(value)
    if labels.dtype.is_integer() or isinstance(labels.dtype, pl.Enum):
        return labels.to_physical().cast(pl.Int64, wrap_numerical=True).fill_null(_NO_KEY)
    return labels.hash().reinterpret(signed=True)


def _numbered(keys: Indexes) -> tuple[int, Indexes]:
    """How many different keys there are, and a number below that for each."""
    if not len(keys):
        return 0, keys
    least = int(keys.min())
    if (span := int(keys.max()) - least + 1) <= 4 * len(keys):  # near enough together for a table
        return _without_gaps(keys - least if least else keys, span)
    if np.count_nonzero(keys[1:] != keys[:-1]) >= len(keys) / 2:
        return _by_hashing(keys)
    starts = _run_starts(keys)  # a group's rows are usually together
    if np.diff(np.sort(runs := keys[starts])).all():
        count, numbers = len(runs), np.arange(len(runs))
    else:
        count, numbers = _numbered(runs)
    return count, numbers.repeat(np.diff(starts, append=len(keys)))


def _without_gaps(places: Indexes, span: int) -> tuple[int, Indexes]:
    is_used = np.zeros(span, bool)
    is_used[places] = True
    ranks = np.cumsum(is_used) - 1
    return int(ranks[-1]) + 1, places if is_used.all() else ranks.take(places)


def _by_hashing(keys: Indexes) -> tuple[int, Indexes]:
    """Each key claims the slot that its leading bits name. Those that lose it try again.

    A slot holds its owner's other bits and then its number, so that one look-up gives both.
    """
    bits, mixed = (len(keys) // 3 + 1).bit_length(), keys.view(np.uint64) * SCATTERING
    slots, rest = (mixed >> (64 - bits)).view(np.int64), mixed << bits
    table = np.ones(2**bits, np.uint64)  # no `rest` is odd
    table[slots] = rest
    used = np.flatnonzero(table != 1)
    table[used] |= np.arange(len(used), dtype=np.uint64)
    rest ^= table.take(slots)
    count, numbers = len(used), rest.view(np.int64)
    if len(losers := np.flatnonzero(rest >= 2**bits)):
        more, theirs = _by_hashing(mixed[losers].view(np.int64))
        count, numbers[losers] = count + more, count + theirs
    return count, numbers


def _distinct(parts: Iterable[pl.Series]) -> pl.Series:
    """Repeats are cleared only when the list has doubled, which keeps the work linear."""
    kept, size, limit = list[pl.Series](), 0, _CELLS_AT_ONCE
    for part in parts:
        kept.append(part)
        if (size := size + len(part)) > limit:
            kept = [pl.concat(kept).unique()]
            require_room(size := len(kept[0]), _TOTALS)
            limit = max(limit, 2 * size)
    return pl.concat(kept).unique().sort()


def _looked_up(keys: Callable[[Block], pl.Series], known: Indexes, block: Block) -> Block:
    return _with_numbers(block, np.searchsorted(known, keys(block).to_numpy()))


def _with_numbers(block: Block, numbers: Indexes) -> Block:
    return Block(block.frame.hstack([pl.Series(_GROUP, numbers, pl.Int64)]), block.rows)


def _only(chosen: Indexes, block: Block) -> Block:
    return block.filter(np.isin(block.frame[_GROUP].to_numpy(), chosen))
