"""Any stretch of the table's rows, as text. Only the piece that holds them is read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from slopewise.app.memo import Memo
from slopewise.design.inventory import Described, column_in
from slopewise.design.selection import Selected, select
from slopewise.formula.syntax import Name
from slopewise.numerics.arrays import Indexes
from slopewise.request.base import Request
from slopewise.tables.scan import each_block

_LONGEST_CELL = 300


class Row(NamedTuple):
    """`number` is the one that messages use."""

    number: int
    is_used: bool
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Grid:
    """For each piece, `starts` has the place of its first row and `lasts` its last row's number."""

    selected: Selected
    excluded: frozenset[int]
    starts: Indexes
    lasts: Indexes
    memo: Memo = field(default_factory=Memo)

    @staticmethod
    def of(whole: Described, chosen: Request) -> "Grid":
        """A column that was refused is shown as its text, so that the cell can be found."""
        selected = whole.selected
        if whole.refusals or chosen.where:
            request = replace(whole.request, where=chosen.where)
            selected = select(request, whole.table, list(map(Name, whole.names)), whole.refusals)
        ends = each_block(selected.source, lambda b: (len(b.rows), max(b.rows[-1:], default=0)))
        heights, lasts = zip(*ends, strict=True)
        starts = np.cumsum([0, *heights])
        return Grid(selected, frozenset(chosen.exclude), starts, np.maximum.accumulate(lasts))

    @property
    def height(self) -> int:
        return int(self.starts[-1])

    def rows(self, start: int, count: int, names: Sequence[str]) -> list[Row]:
        return list(self._rows(max(start, 0), min(start + count, self.height), names))

    def place_of(self, number: int) -> int | None:
        """Rows such as totals have numbers too, so a row's place may be less than its number."""
        at = int(np.searchsorted(self.lasts, number))
        if at == len(self.lasts):
            return None
        numbers = self.memo.recall("piece", at, self.selected.source.pieces[at]).row_numbers()
        found = np.flatnonzero(numbers == number)
        return int(self.starts[at] + found[0]) if len(found) else None

    def row(self, number: int, names: Sequence[str]) -> list[str] | None:
        place = self.place_of(number)
        return None if place is None else self.rows(place, 1, names)[0].cells

    def _rows(self, start: int, stop: int, names: Sequence[str]) -> Iterator[Row]:
        source, selection, _ = self.selected
        while start < stop:
            at = int(np.searchsorted(self.starts, start, "right")) - 1
            piece = self.memo.recall("piece", at, source.pieces[at])
            block = piece.slice(start - int(self.starts[at]), stop - start)
            scope = selection.scope(block, {})
            used = set(selection.chosen(block).row_numbers().tolist()) - self.excluded
            columns = [list(map(_text, column_in(scope, name))) for name in names]
            for number, *cells in zip(block.row_numbers().tolist(), *columns, strict=True):
                yield Row(number, number in used, cells)
            start += len(block.rows)


def _text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.15g}" if isinstance(value, float) else str(value)[:_LONGEST_CELL]
