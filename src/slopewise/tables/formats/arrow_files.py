"""Parquet and Arrow files with categories, an index or a time zone that polars would lose.

Only such files come here, since pyarrow is slow to import.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import ipc, parquet

from slopewise.tables.cells.numbers import Numbers
from slopewise.tables.formats.arrow_schema import Declared, declared_in, one_order
from slopewise.tables.formats.columnar import Kind, rows_per_part
from slopewise.tables.formats.content import Content, damaged
from slopewise.tables.formats.frames import frame_store, from_arrow
from slopewise.tables.source import Block
from slopewise.tables.store import TEXT_BYTES, Columns, Extract, Heading, Store, numbered, without


class AnnotatedStore:
    """It is read in the file's own groups of rows."""

    def __init__(self, content: Content, kind: Kind) -> None:
        self._content, self._kind = content, kind
        with _opened(content, kind) as file:
            self._schema, heights = _layout(file, kind)
            self._starts = [0, *accumulate(heights)]
            self._declared = declared = declared_in(self._schema, self.height())
        self.heading = Heading(content.title, [*declared.names, *declared.ranges], typed=True)

    def extract(self, columns: Columns) -> Extract:
        rows, starts = rows_per_part(columns), self._starts
        together = groupby(range(len(starts) - 1), lambda group: starts[group] // rows)
        parts = [
            _Groups(self._content, self._kind, self._declared, columns, groups, self._rows(groups))
            for groups in [list(groups) for _, groups in together] or [[]]
        ]
        levels = {name: order for name in columns if (order := self._levels(name, parts))}
        types = [self._schema.types[at] for at in columns.values() if at < len(self._schema)]
        texts = sum("string" in str(dtype) for dtype in types)
        size = self.height() * (TEXT_BYTES * texts + 8 * (len(columns) - texts))
        parts = [replace(part, levels=levels) for part in parts]
        return Extract(parts, size, local=not self._content.shared, levels=levels)

    def height(self) -> int:
        return self._starts[-1]

    def _rows(self, groups: list[int]) -> slice:
        return (
            slice(self._starts[groups[0]], self._starts[groups[-1] + 1]) if groups else slice(0, 0)
        )

    def _levels(self, name: str, parts: Sequence["_Groups"]) -> list[str]:
        """Any group of rows may bring a level of its own."""
        if (position := parts[0].columns[name]) not in self._declared.categories:
            return []
        alone = (replace(part, columns={name: position}) for part in parts)
        dtypes = [part.read((), {}).frame.dtypes[0] for part in alone]
        orders = [dtype.categories.to_list() for dtype in dtypes if isinstance(dtype, pl.Enum)]
        return one_order(orders) if orders else []


@dataclass(frozen=True)
class _Groups:
    content: Content
    kind: Kind
    declared: Declared
    columns: Columns
    groups: list[int]
    rows: slice
    levels: Mapping[str, list[str]] | None = None

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        width, ranges = len(self.declared.names), list(self.declared.ranges.values())
        positions = sorted({at for at in self.columns.values() if at < width})
        found = []
        with _opened(self.content, self.kind) as file:
            stored = self._stored(file, positions) if positions else None
            for name, at in self.columns.items():
                if stored is None or at >= width:
                    index = ranges[at - width][self.rows]
                    found.append(pl.Series(name, np.arange(index.start, index.stop, index.step)))
                else:
                    values, about = stored[positions.index(at)], stored.field(positions.index(at))
                    found.append(from_arrow(name, values, at in self.declared.categories, about))
            levels = (self.levels or {}).items()
            shared = (pl.col(name).cast(pl.String).cast(pl.Enum(order)) for name, order in levels)
            frame = pl.DataFrame(found).with_columns(shared)
        return without(numbered(frame, self.rows.start), skip)

    def place(self, row: int, column: str | None) -> str:
        return self.content.title

    def _stored(self, file: Any, positions: list[int]) -> Any:
        if self.kind == "Parquet":
            reader = parquet.ParquetFile(file)
            names = [reader.schema_arrow.names[at] for at in positions]
            table = reader.read_row_groups(self.groups, names).select(names)
        else:
            reader = ipc.open_file(file, options=ipc.IpcReadOptions(included_fields=positions))
            table = pa.Table.from_batches(map(reader.get_batch, self.groups), reader.schema)
        table.validate(full=True)
        return table


def stream_store(content: Content) -> Store:
    """Arrow's stream format has no index, so it is read whole."""
    with _opened(content, "Arrow") as file:
        table = ipc.open_stream(file).read_all()
        table.validate(full=True)
        return frame_store(table, content.title)


def _layout(file: Any, kind: Kind) -> tuple[Any, list[int]]:
    """The schema, and the height of each group of rows."""
    if kind == "Parquet":
        reader = parquet.ParquetFile(file)
        groups = map(reader.metadata.row_group, range(reader.num_row_groups))
        return reader.schema_arrow, [group.num_rows for group in groups]
    first = ipc.open_file(file, options=ipc.IpcReadOptions(included_fields=[0]))
    batches = map(first.get_batch, range(first.num_record_batches))
    return ipc.open_file(file).schema, [batch.num_rows for batch in batches]


@contextmanager
def _opened(content: Content, kind: Kind) -> Iterator[Any]:
    with content.opened() as file:
        try:
            yield file
        except (pa.ArrowException, pl.exceptions.PolarsError, OSError, UnicodeError, TypeError):
            raise damaged(content, f"{kind} file") from None
