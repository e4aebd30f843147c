"""A table less one row, so that a refit need not read the data again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from slopewise.tables.source import Block, Piece, Source, Table


@dataclass(frozen=True)
class Without:
    table: Table
    row: int

    @property
    def names(self) -> Sequence[str]:
        return self.table.names

    def find(self, name: str) -> str | None:
        return self.table.find(name)

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        source = self.table.select(names, as_labels)
        return replace(
            source, pieces=[partial(_without, piece, self.row) for piece in source.pieces]
        )


def _without(piece: Piece, row: int) -> Block:
    block = piece()
    return block.filter(block.row_numbers() != row) if row in block.rows else block
