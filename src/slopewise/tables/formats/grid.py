"""A text file or a sheet as rows of text, before it is known where its table is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, Protocol

import polars as pl

from slopewise.caching import cached_property
from slopewise.tables.cells.dates import is_date
from slopewise.tables.cells.numbers import is_number
from slopewise.tables.cells.text import MISSING, PADDING, quoted

# Cells without their padding. Rows may differ in length.
Row = Sequence[str]
Kind = Literal["value", "text", "empty"]

# A table's shape shows in its first columns, however many follow.
COLUMNS_JUDGED = 200
_ROWS_SAMPLED = 200
_CELLS_SAMPLED = 40_000
_FEWEST_SAMPLED = 5


class Grid(Protocol):
    """Rows are indexed from 0, and lines from 1. A row of text may take several lines."""

    @property
    def height(self) -> int: ...

    @property
    def gaps(self) -> Sequence[int]:
        """The indices of the empty rows, in order."""

    @property
    def headings(self) -> Sequence[int]:
        """The indices of rows that open with a bracket, as [Results] does."""

    def rows(self, start: int, stop: int) -> list[Row]: ...

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        """Whole columns of text without its padding. An empty cell is ''."""

    def line(self, index: int) -> int: ...


@dataclass(frozen=True)
class FrameGrid:
    """A frame of text, with a row for each line of a sheet."""

    text: pl.DataFrame

    @property
    def height(self) -> int:
        return self.text.height

    @cached_property
    def gaps(self) -> Sequence[int]:
        if not self.text.width:
            return []
        blank = pl.all_horizontal(unpadded(pl.all()) == "")
        return self.text.select(blank).to_series().arg_true().to_list()

    @cached_property
    def headings(self) -> Sequence[int]:
        if not self.text.width:
            return []
        return self.text.to_series().str.starts_with("[").arg_true().to_list()

    def rows(self, start: int, stop: int) -> list[Row]:
        rows = self.text[start:stop].iter_rows()
        return [[cell.strip(PADDING) if cell else "" for cell in row] for row in rows]

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        return self.text.select(unpadded(pl.nth(positions))).get_columns()

    def line(self, index: int) -> int:
        return index + 1


def unpadded(cells: pl.Expr) -> pl.Expr:
    return cells.str.strip_chars(PADDING).fill_null("")


def row_at(grid: Grid, index: int) -> Row:
    return grid.rows(index, index + 1)[0]


def first_rows(grid: Grid, start: int, stop: int) -> list[Row]:
    """Enough rows to judge by: fewer, if they are long."""
    rows: list[Row] = []
    stop = min(stop, start + _ROWS_SAMPLED)
    while (at := start + len(rows)) < stop and sum(map(len, rows)) < _CELLS_SAMPLED:
        rows += grid.rows(at, min(stop, at + max(_FEWEST_SAMPLED, len(rows))))
    return rows


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def kinds_of(rows: Sequence[Row]) -> list[Kind]:
    """What each of the first columns mostly holds: numbers and dates, other text, or nothing."""
    kinds: list[Kind] = []
    filled = [row[:COLUMNS_JUDGED] for row in rows if any(row)][:30]
    for column in zip_longest(*filled, fillvalue=""):
        cells = [cell for cell in column if cell not in MISSING]
        values = sum(map(is_value, cells))
        kinds.append("empty" if not cells else "value" if 2 * values >= len(cells) else "text")
    return kinds


def opening(row: Row) -> str:
    """How a message names a row: by its first cell."""
    return quoted(next((cell for cell in row if cell), ""))
