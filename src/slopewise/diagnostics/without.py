"""A table less some rows, so that a refit need not read the data again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from slopewise.tables.source import Block, Piece, Source, Table
from slopewise.tables.store import without


@dataclass(frozen=True)
class Without:
    table: Table
    rows: tuple[int, ...]

    @property
    def names(self) -> Sequence[str]:
        return self.table.names

    def find(self, name: str) -> str | None:
        return self.table.find(name)

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        source = self.table.select(names, as_labels)
        return replace(
            source, pieces=[partial(_without, piece, self.rows) for piece in source.pieces]
        )


def _without(piece: Piece, rows: tuple[int, ...]) -> Block:
    return without(piece(), rows)
