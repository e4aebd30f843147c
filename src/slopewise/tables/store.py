"""What a format gives: named columns of untyped cells, in parts that can be read on their own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.notes import Note
from slopewise.tables.cells.numbers import Numbers
from slopewise.tables.cells.text import Mark
from slopewise.tables.source import Block, Counting

# The columns to read: the name that each is to have, and its position.
Columns = Mapping[str, int]

# About what a cell of text takes in memory while it is being typed.
TEXT_BYTES = 24


class PlacedError(SlopewiseError):
    """A refusal that says where in the file it is. `column` is the one at fault, if only one is."""

    def __init__(self, text: str, option: str | None = None, column: str | None = None) -> None:
        super().__init__(text, option)
        self.column = column


class RowError(SlopewiseError):
    """A refusal of a row, or of its cell in `column`. The table adds where in the file that is."""

    def __init__(
        self, problem: str, row: int, column: str | None, advice: str, option: str | None = None
    ) -> None:
        super().__init__(f"{problem} in row {row}. {advice}", option)
        self.problem, self.row, self.column, self.advice = problem, row, column, advice

    def placed(self, place: str | None) -> PlacedError:
        where = f"row {self.row} ({place})" if place else f"row {self.row}"
        return PlacedError(f"{self.problem} in {where}. {self.advice}", self.option, self.column)


class Part(Protocol):
    """Consecutive rows. If its store can be streamed, a part can be pickled and read elsewhere."""

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        """The rows that are neither empty nor in `skip`.

        `numbers` are the columns expected to be numbers. They may come back parsed, or as text.
        """

    def place(self, row: int, column: str | None) -> str | None:
        """Where in its file a row or a cell of this part is."""


@dataclass(frozen=True)
class Extract:
    """Some columns of a store. `size` is about their bytes in memory, if they can be streamed.

    A `local` extract is not in a file that another process could read. `at_once` holds the
    same rows in fewer parts, where that is a faster way to load them all. Rows that are
    `left_out` held data, and a note says why no part has them. `levels` are those of the
    columns that the file declares as categories.
    """

    parts: Sequence[Part]
    size: float = 0
    local: bool = True
    notes: Sequence[Note] = ()
    at_once: Sequence[Part] = ()
    left_out: Sequence[int] = ()
    levels: Mapping[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Heading:
    """What is known of a table before its columns are read. `title` is for messages."""

    title: str
    names: Sequence[str]
    typed: bool = False
    mark: Mark = Mark()  # noqa: RUF009  frozen
    notes: Sequence[Note] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    counting: Counting = Counting()  # noqa: RUF009  frozen

    def with_units_row(self, units: Mapping[str, str]) -> "Heading":
        if not units:
            return self
        notes = [*self.notes, Note("units_row", "Row 1 holds the columns' units, and is not data.")]
        return replace(self, units=units, notes=notes, counting=Counting(units_rows=(1,)))


class Store(Protocol):
    @property
    def heading(self) -> Heading: ...

    def extract(self, columns: Columns) -> Extract: ...

    def height(self) -> int:
        """The number of the last row. A text file has to be read to find it."""


@dataclass(frozen=True)
class HeldPart:
    """Rows that are in memory already."""

    block: Block
    title: str | None = None

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        return without(self.block, skip)

    def place(self, row: int, column: str | None) -> str | None:
        return self.title


def numbered(frame: pl.DataFrame, before: int = 0) -> Block:
    return Block(frame, range(before + 1, before + 1 + frame.height))


def without(block: Block, rows: Collection[int]) -> Block:
    if not rows:
        return block
    keep = ~np.isin(block.row_numbers(), list(rows))
    return block if keep.all() else block.filter(keep)
