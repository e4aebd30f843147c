"""Parquet, Arrow, JSON Lines and lazy frames: what polars can read a column at a time."""

import json
import math
import re
from base64 import b64decode
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.tables import limits
from slopewise.tables.cells.numbers import Numbers
from slopewise.tables.cells.text import Mark
from slopewise.tables.formats.content import Content, Scratch, damaged, file_content
from slopewise.tables.source import Block
from slopewise.tables.store import (
    TEXT_BYTES,
    Columns,
    Extract,
    Heading,
    HeldPart,
    Part,
    numbered,
    without,
)

Kind = Literal["Parquet", "Arrow"]

_JSON_LINES_WITH_NAMES = 10_000
_ANNOTATIONS = rb'[-+]\d\d:\d\d|"categorical"|__index_level_|"range", ?"name": ?[^ n]'


class ColumnarStore:
    def __init__(self, content: Content, kind: Kind) -> None:
        self._content, self._kind = content, kind
        with _scanning(content, kind) as frame:
            schema = frame.collect_schema()
            self.heading = Heading(content.title, schema.names(), typed=True)
            self._bytes = [TEXT_BYTES if isinstance(x, pl.String) else 8 for x in schema.dtypes()]
            self._height: int = frame.select(pl.len()).collect().item()

    def extract(self, columns: Columns) -> Extract:
        rows = rows_per_part(columns)
        size = self._height * sum(self._bytes[position] for position in columns.values())
        parts = [
            _Slice(self._content, self._kind, columns, start, rows, before=start)
            for start in range(0, max(self._height, 1), rows)
        ]
        # A row group that two parts share is read twice.
        whole = _Slice(self._content, self._kind, columns, 0, self._height, before=0)
        return Extract(parts, size, local=not self._content.shared, at_once=[whole])

    def height(self) -> int:
        return self._height


@dataclass(frozen=True)
class _Slice:
    content: Content
    kind: Kind
    columns: Columns
    start: int
    length: int
    before: int

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        with _scanning(self.content, self.kind) as frame:
            rows = frame.slice(self.start, self.length).select(_chosen(self.columns)).collect()
        rows.columns = list(self.columns)
        return without(numbered(rows, self.before), skip)

    def place(self, row: int, column: str | None) -> str:
        return self.content.title


class LazyStore:
    """A query is run once, because another run may cost as much and give another order of rows.

    If its result outgrows memory, it waits in private temporary files.
    """

    def __init__(self, frame: pl.LazyFrame) -> None:
        self._frame = frame
        self._height: int | None = None
        with _running_query():
            self.heading = Heading("the data", frame.collect_schema().names(), typed=True)

    def extract(self, columns: Columns) -> Extract:
        query = self._frame.select(_named(columns))
        parts: list[Part] = []
        scratch, height, size = None, 0, 0.0
        with _running_query():
            for frame in query.collect_batches(chunk_size=rows_per_part(columns)):
                size += frame.estimated_size()
                if size <= limits.MEMORY_BYTES // 4:
                    parts.append(HeldPart(numbered(frame, height)))
                else:
                    scratch = scratch or Scratch()
                    frame.write_ipc(path := scratch.path / f"{height}.arrow")
                    content = file_content(path, "the data", scratch)
                    stored = {name: position for position, name in enumerate(columns)}
                    parts.append(_Slice(content, "Arrow", stored, 0, frame.height, height))
                height += frame.height
            parts = parts or [HeldPart(numbered(query.clear().collect()))]
        self._height = height
        return Extract(parts, math.inf if scratch else 0)

    def height(self) -> int:
        if self._height is None:
            with _running_query():
                self._height = int(self._frame.select(pl.len()).collect().item())
        return self._height


class JsonLinesStore:
    """Values are read as text and typed like a CSV file's, so that one odd value is named."""

    def __init__(self, content: Content) -> None:
        self._content = content
        with content.opened() as file:
            lines = (line for line in islice(file, _JSON_LINES_WITH_NAMES) if line.strip())
            try:
                names = {name: None for line in lines for name in dict.keys(json.loads(line))}
            except (ValueError, TypeError, RecursionError):
                raise damaged(content, "JSON Lines file, with one object on each line") from None
        self.heading = Heading(content.title, list(names), mark=Mark(".", sure=True))

    def extract(self, columns: Columns) -> Extract:
        names = {name: self.heading.names[position] for name, position in columns.items()}
        frame = self._read(names.values())
        frame = pl.DataFrame(frame[spelt].alias(name) for name, spelt in names.items())
        return Extract([HeldPart(numbered(frame), self.heading.title)])

    def height(self) -> int:
        return self._read(self.heading.names[:1]).height

    def _read(self, names: Collection[str]) -> pl.DataFrame:
        text = self._content.read(0, self._content.size).removeprefix(b"\xef\xbb\xbf")
        try:
            return pl.read_ndjson(text, schema=dict.fromkeys(names, pl.String))
        except pl.exceptions.PolarsError:
            raise damaged(self._content, "JSON Lines file") from None


def is_annotated(content: Content, kind: Kind) -> bool:
    """Whether its Arrow schema may hold categories, pandas' index, or an offset for a zone."""
    if kind == "Parquet":
        with content.opened() as file:
            try:
                about = pl.read_parquet_metadata(file)
                schema = b64decode(about.get("ARROW:schema", "")) + about.get("pandas", "").encode()
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError):
                raise damaged(content, "Parquet file") from None
    else:
        footer = int.from_bytes(content.read(max(content.size - 10, 0), content.size - 6), "little")
        schema = content.read(max(content.size - 10 - footer, 0), content.size)
    if re.search(_ANNOTATIONS, schema):
        return True
    with _scanning(content, kind) as frame:
        return any(isinstance(x, pl.Categorical) for x in frame.collect_schema().dtypes())


def rows_per_part(columns: Columns) -> int:
    return max(4 * limits.PIECE_BYTES // (8 * len(columns)), 1)


def _named(columns: Columns) -> list[pl.Expr]:
    return [pl.nth(position).alias(name) for name, position in columns.items()]


def _chosen(columns: Columns) -> list[pl.Expr]:
    """In order. One expression is much faster than thousands, but takes no column twice."""
    positions = list(columns.values())
    return [pl.nth(positions)] if len(set(positions)) == len(positions) else _named(columns)


@contextmanager
def _scanning(content: Content, kind: Kind) -> Iterator[pl.LazyFrame]:
    scan = pl.scan_parquet if kind == "Parquet" else pl.scan_ipc
    with content.opened() as file:  # polars takes only those names that are UTF-8
        try:
            yield scan(file, glob=False, hive_partitioning=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise damaged(content, f"{kind} file") from None


@contextmanager
def _running_query() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SlopewiseError(f"The lazy frame could not be read: {cause}", "data") from None
