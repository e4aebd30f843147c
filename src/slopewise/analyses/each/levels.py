"""A column's levels, and each one's usual result: that of the same request with a --where."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses import registry
from slopewise.design.groups import Groups, group_numbers
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Call, Name, Node, Number, Quoted, spell
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Indexes
from slopewise.request.base import Request
from slopewise.tables.holding import Need, require_room
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source, Table, TableView, pieces_of

# Up to this many levels are each shown and checked as they would be alone.
MOST_IN_FULL = 30
MOST_LEVELS = 1_000_000
_ONE_BY_ONE = Need(
    "Fitting these levels one by one",
    f"Choose some of them with {Mention('where')}.",
    "each",
)


@dataclass(frozen=True, eq=False)
class Levels:
    """`numbers` are the groups of the `labels`, and `values` what the column holds for each.

    A level is known by its place in these. `usual` is the request, for all the levels together.
    """

    groups: Groups
    labels: list[str]
    numbers: Indexes
    values: Sequence[float] | None
    usual: Request
    table: Table
    _known: dict[int, Any] = field(default_factory=dict)

    @staticmethod
    def of(groups: Groups, usual: Request, table: Table) -> "Levels":
        if groups.count > MOST_LEVELS:
            message = f"{groups.column} has over {MOST_LEVELS:,} values, the limit for"
            raise SlopewiseError(f"{message} {Mention('each')}.", "each")
        scope, node = groups.first_rows(), Name(groups.column)
        coded = scope.categories(node)
        known = ~coded.missing()
        codes = coded.codes[known].tolist()
        _require_distinct(groups.column, [coded.labels[code] for code in codes])
        numbers = dict(zip(codes, group_numbers(scope)[known].tolist(), strict=True))
        by_label = {coded.labels[code]: code for code in numbers}
        ranks = {k: coded.ranks and coded.ranks[code] for k, code in by_label.items()}
        labels = Variable(node, "factor").ordered(ranks, groups.mask.selection)  # type: ignore[arg-type]
        is_text = groups.mask.selection.kinds[groups.column] == "text"
        values: Any = None if is_text else [ranks[label] for label in labels]
        ordered = np.array([numbers[by_label[label]] for label in labels], np.intp)
        return Levels(groups, labels, ordered, values, usual, table)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def column(self) -> str:
        return self.groups.column

    @property
    def are_few(self) -> bool:
        return len(self) <= MOST_IN_FULL

    @property
    def are_domains(self) -> bool:
        """Whether each is a part of a survey, whose errors need the design of all the rows."""
        return bool(
            getattr(self.usual, "strata", None) or getattr(self.usual, "design_options", ())
        )

    def condition(self, place: int) -> Node:
        kind, label = self.groups.mask.selection.kinds[self.column], self.labels[place]
        value: Node = Quoted(label)
        if kind == "logical":
            value = Call(label, ())
        elif kind == "number" and self.values is not None:
            value = Number(float(self.values[place]))
        return Call("==", (Name(self.column), value))

    def request(self, place: int) -> Request:
        """What gives this level's result by itself."""
        own, where = spell(self.condition(place)), self.usual.where
        return replace(self.usual, where=f"({where}) & {own}" if where else own)

    def results(self, places: Iterable[int]) -> dict[int, Any]:
        """Each level's result, or else its refusal. None is worked out twice."""
        places = list(places)
        wanted = [place for place in places if place not in self._known]
        for place, table in zip(wanted, self._tables(wanted), strict=True):
            try:
                self._known[place] = registry.run(self.request(place), table)
            except SlopewiseError as refusal:
                self._known[place] = refusal.with_traceback(None)
        return {place: self._known[place] for place in places}

    def fitted(self, places: Iterable[int]) -> dict[int, Any]:
        """The results of those that have one."""
        found = self.results(places).items()
        return {place: one for place, one in found if not isinstance(one, SlopewiseError)}

    def _tables(self, places: Sequence[int]) -> list[Table]:
        """Just each level's rows, so that the work is not the levels times the rows.

        A few levels of a large file stream. All the rows are needed too if the selection learns
        from them, or if they make up a survey's design.
        """
        selection = self.groups.mask.selection
        parts = [*selection.derived.values(), *([selection.where] if selection.where else [])]
        needs_all = any(learned for _, learned in parts) or self.are_domains
        if not places or needs_all or (self.groups.source.streamed and self.are_few):
            return [self.table] * len(places)
        own = self.groups.rows_of(self.numbers[list(places)], _ONE_BY_ONE)
        held = _Held(self.table, np.sort(np.concatenate(own)))
        return [_SomeRows(held.table, held, rows) for rows in own]


def _require_distinct(column: str, labels: list[str]) -> None:
    if len(set(labels)) < len(labels):
        ((label, _),) = Counter(labels).most_common(1)
        rounding = Mention("derive", f'"group = round({spell(Name(column))}, 10)"')
        raise SlopewiseError(
            f"{column} has values near {label} that differ only past their 15th figure. Round "
            f"them first: {rounding} {Mention('each', 'group')}.",
            "each",
        )


@dataclass(frozen=True, eq=False)
class _Held:
    """Some rows of a table. Each choice of columns is typed once, on all the table's rows."""

    table: Table
    rows: Indexes
    _selected: dict[Any, tuple[Source, Block]] = field(default_factory=dict)

    def select(self, names: Sequence[str], as_labels: Collection[str]) -> tuple[Source, Block]:
        if (key := (tuple(names), frozenset(as_labels))) not in self._selected:
            require_room(len(self.rows) * len(names), _ONE_BY_ONE)
            source = self.table.select(names, as_labels)
            blocks = list(each_block(source, partial(_among, self.rows, list(source.schema))))
            frame = pl.concat([block.frame for block in blocks], rechunk=True)
            self._selected[key] = source, Block(frame, self.rows)
        return self._selected[key]


def _among(rows: Indexes, names: list[str], block: Block) -> Block:
    numbers = block.row_numbers()
    keep = rows.take(np.searchsorted(rows, numbers), mode="clip") == numbers
    return Block(block.frame.select(names), block.rows).filter(keep)


@dataclass(frozen=True, eq=False)
class _SomeRows(TableView):
    """A table of one level's rows, which keep their numbers."""

    held: _Held
    rows: Indexes

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        source, block = self.held.select(names, as_labels)
        frame = block.frame[np.searchsorted(self.held.rows, self.rows)]
        return replace(source, pieces=pieces_of(Block(frame, self.rows)))
