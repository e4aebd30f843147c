"""Tables with fewer rows, so that a refit need not open the data again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from slopewise.design.sample import in_share
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source, TableView, pieces_of
from slopewise.tables.store import without


@dataclass(frozen=True)
class Without(TableView):
    rows: tuple[int, ...]

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        return self.table.select(names, as_labels).mapped(partial(without, rows=self.rows))


@dataclass(frozen=True)
class Thinned(TableView):
    """An evenly spread share of the rows, read once and then held, for trying models on."""

    share: float
    _held: dict[frozenset[str], Source] = field(default_factory=dict)

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        if (key := frozenset(names)) not in self._held:
            source = self.table.select(names, as_labels)
            blocks = list(each_block(source, partial(_few, list(source.schema), self.share)))
            frame = pl.concat(block.frame for block in blocks)
            numbers = np.concatenate([block.row_numbers() for block in blocks])
            self._held[key] = replace(source, pieces=pieces_of(Block(frame, numbers)))
        return self._held[key]


def _few(names: list[str], share: float, block: Block) -> Block:
    return Block(block.frame.select(names), block.rows).filter(in_share(block.row_numbers(), share))
