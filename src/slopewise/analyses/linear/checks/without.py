"""A table less some rows, so that a refit need not read the data again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from slopewise.tables.source import Source, Table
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
        return self.table.select(names, as_labels).mapped(partial(without, rows=self.rows))
