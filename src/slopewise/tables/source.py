"""A source: typed rows that can be read again, piece by piece."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol
from unicodedata import combining, normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.notes import Note

if TYPE_CHECKING:
    from slopewise.tables.cluster import Cluster

# Enough to spread polars' cost per call, and small beside the data.
CELLS_PER_PIECE = 2_000_000
FEWEST_ROWS_PER_PIECE = 25_000

# The unheaded first column in which R and pandas name the rows. It is used only if asked for.
ROW_NAMES = "row_names"
# The code of a note that may explain why no row is complete.
REDCAP = "redcap"


@dataclass(frozen=True)
class Block:
    """Rows in file order, with their numbers as the user counts them."""

    frame: pl.DataFrame
    rows: range | NDArray[np.int64]

    def row_numbers(self) -> NDArray[np.int64]:
        rows = self.rows
        return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows

    def slice(self, start: int, length: int) -> "Block":
        return Block(self.frame.slice(start, length), self.rows[start : start + length])

    def filter(self, keep: NDArray[np.bool_]) -> "Block":
        return Block(self.frame.filter(keep), self.row_numbers()[keep])


Piece = Callable[[], Block]


class Audit(Protocol):
    """A check that no single piece can make. It rides along with every scan."""

    def observe(self, block: Block) -> Any: ...

    def merge(self, earlier: Any, later: Any) -> Any: ...

    def check(self, findings: Any) -> None: ...


class StreamedPieces(list[Piece]):
    """Pieces that read a file at each call: on the workers of `cluster`, if there is one."""

    def __init__(
        self, pieces: Iterable[Piece], cluster: "Cluster | None", audit: Audit | None
    ) -> None:
        super().__init__(pieces)
        self.cluster, self.audit = cluster, audit


@dataclass(frozen=True)
class Counting:
    """How a file's rows stand to observations.

    Each was repeated by the column `file_weight`, if there is one. `units_rows` are none at all.
    """

    file_weight: str | None = None
    units_rows: tuple[int, ...] = ()

    def excluded(self, rows: Iterable[int]) -> list[int]:
        """Of the rows that --exclude names, the observations."""
        return sorted(set(rows).difference(self.units_rows))


@dataclass(frozen=True)
class Source:
    """The columns that an analysis uses, under the names that the user typed.

    A column is a number (any integer or float type; null and NaN are missing), Boolean, Date,
    Datetime, Enum (levels in their order) or String (levels sort by `level_order`).
    There is always at least one piece. `labels` and `units` are what the file says of its columns.
    `codes` are the user's for missing values, and the values left in `vouched` columns are real.
    """

    schema: Mapping[str, pl.DataType]
    pieces: Sequence[Piece]
    notes: tuple[Note, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    codes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    vouched: Collection[str] = ()
    counting: Counting = Counting()

    @property
    def streamed(self) -> bool:
        """Whether each scan reads the data again, because it is not held in memory."""
        return isinstance(self.pieces, StreamedPieces)

    def mapped(self, change: Callable[[Block], Block]) -> "Source":
        """With each block changed as it is read."""
        pieces: list[Piece] = [partial(_changed, piece, change) for piece in self.pieces]
        if isinstance(self.pieces, StreamedPieces):
            pieces = StreamedPieces(pieces, self.pieces.cluster, self.pieces.audit)
        return replace(self, pieces=pieces)


def _changed(piece: Piece, change: Callable[[Block], Block]) -> Block:
    return change(piece())


class Table(Protocol):
    """Data that has been found but not typed, so that unused columns can never stop an analysis."""

    @property
    def names(self) -> Sequence[str]:
        """The columns, as the data spells them."""

    @property
    def pandas_index(self) -> Any:
        """What labelled the rows when the data was given, if it came from pandas."""

    def height(self) -> int:
        """The number of the last row."""

    def find(self, name: str) -> str | None:
        """The column that `name` means: itself, or the only one that differs from it in case."""

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        """These columns typed, without --exclude's rows, or a refusal that names the cell.

        Columns in `as_labels` only tell groups apart, so any mix of text and numbers will do.
        """


def pieces_of(block: Block) -> list[Piece]:
    """Cut rows that are in memory into pieces. Nothing is copied."""
    height, width = block.frame.shape
    size = max(FEWEST_ROWS_PER_PIECE, min(CELLS_PER_PIECE // max(width, 1), -(-height // 8)))
    if height <= size:
        return [partial(_itself, block)]
    count = -(-height // size)
    size = -(-height // (count + count % 2))  # an even number of equal pieces shares out well
    return [partial(block.slice, start, size) for start in range(0, height, size)]


def _itself(block: Block) -> Block:
    return block


def level_order(level: str) -> tuple[str, str, str]:
    """A sort key for text levels: alphabetical, ignoring accents and case unless they decide."""
    folded = level.casefold()
    if folded.isascii():
        return folded, folded, level.swapcase()
    bare = "".join(c for c in normalize("NFD", folded) if not combining(c))
    return bare, folded, level.swapcase()


@dataclass(frozen=True, eq=False)
class TableView:
    """Another table's columns and rows. A subclass says how to `select` from it."""

    table: Table

    @property
    def names(self) -> Sequence[str]:
        return self.table.names

    @property
    def pandas_index(self) -> Any:
        return self.table.pandas_index

    def height(self) -> int:
        return self.table.height()

    def find(self, name: str) -> str | None:
        return self.table.find(name)
