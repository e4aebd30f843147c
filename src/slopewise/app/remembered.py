"""A table whose latest selections are kept, so that a changed option does not parse it again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from slopewise.app.memo import Memo
from slopewise.tables.source import Source, TableView


@dataclass(frozen=True, eq=False)
class Remembered(TableView):
    """`stamp` tells this table from the others in the `memo`."""

    stamp: object
    memo: Memo

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        key = self.stamp, list(names), sorted(as_labels)
        return self.memo.recall("selected", key, partial(self.table.select, names, as_labels), 3)
