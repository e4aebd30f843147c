"""Delimited text as a grid: all of a short file, or the two ends of a long one."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from slopewise.caching import cached_property
from slopewise.errors import SlopewiseError
from slopewise.tables import limits
from slopewise.tables.cells.text import PADDING
from slopewise.tables.formats import dialect
from slopewise.tables.formats.content import Content
from slopewise.tables.formats.grid import Row, unpadded
from slopewise.tables.formats.records import Records, find_records

HEAD_BYTES = 1 << 15
SMALL_FILE_BYTES = 1 << 18
_TAIL_BYTES = 1 << 14
_FEWEST_LINES = 12
_MOST_BYTES = 1 << 29  # reached only by rows that never end


@dataclass(frozen=True)
class TextGrid:
    """The text begins at byte `start` of its file. `omitted` bytes lie before row `seam`."""

    records: Records
    encoding: str
    start: int
    seam: int = 0
    omitted: int = 0
    _rows: dict[int, Row] = field(default_factory=dict)

    @property
    def height(self) -> int:
        return len(self.records)

    @cached_property
    def gaps(self) -> Sequence[int]:
        return self.records.empty_rows()

    @cached_property
    def headings(self) -> Sequence[int]:
        openings = np.frombuffer(self.records.data, np.uint8)[self.records.breaks[:-1] + 1]
        return np.flatnonzero(openings == ord("[")).tolist()

    def rows(self, start: int, stop: int) -> list[Row]:
        indices = range(start, min(stop, self.height))
        if not all(index in self._rows for index in indices):
            for index, cells in enumerate(self.records.cells(self.encoding, start, stop), start):
                self._rows[index] = [cell.strip(PADDING) for cell in cells]
        return [self._rows[index] for index in indices]

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        text = pl.scan_csv(
            self._for_polars,
            has_header=False,
            skip_lines=1,
            separator=self.records.separator,
            schema={str(position): pl.String for position in range(max(positions) + 1)},
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
        )
        return text.select(unpadded(pl.nth(positions))).collect(engine="in-memory").get_columns()

    @cached_property
    def _for_polars(self) -> bytes:
        data = (self.records if self.records.regular else self.records.made_regular()).data
        return data if data.isascii() else data.decode(self.encoding, "replace").encode()

    def line(self, index: int) -> int:
        return self.records.lines_before(index) + 1

    def offset(self, index: int) -> int:
        """The byte of the file at which a row begins."""
        return self.start + int(self.records.breaks[index]) + self.omitted * (index >= self.seam)

    def is_all_quoted(self, index: int) -> bool:
        text = self.records.data[self.records.breaks[index] + 1 : self.records.breaks[index + 1]]
        return bool(re.fullmatch(rb'(?:"[^"]*+"[^"]?)++\s*', text))


def text_grid(content: Content, encoding: str, separator: str | None, lines: int) -> TextGrid:
    """All of a small file. Of a larger one, more than its first `lines` lines, and its last."""
    start = len(codecs.BOM_UTF8) * (content.read(0, 3) == codecs.BOM_UTF8)
    data = _head(content, start, _FEWEST_LINES + lines)
    if separator is None:
        sample = data or content.read(start, start + 4 * SMALL_FILE_BYTES)
        separator = dialect.separator_of(sample.decode(encoding, "replace"))
    else:
        separator = dialect.separator_given(separator)
    head = find_records(b"\n" + data, separator)
    tail = _tail(content, separator) if len(head) else b""
    omitted = content.size - start - len(head.data) + 1 - len(tail)
    if not len(head) or omitted <= 0:
        return whole_grid(content, encoding, separator, start)
    ends = find_records(head.data + _ended(tail), separator)
    return TextGrid(ends, encoding, start, len(head), omitted)


def whole_grid(content: Content, encoding: str, separator: str, start: int) -> TextGrid:
    data = b"\n" + _ended(content.read(start, min(content.size, _MOST_BYTES)))
    records = find_records(data, separator)
    if len(records.data) < len(data) or len(data) + start < content.size:
        raise unclosed(content.title, records.lines + 1)
    return TextGrid(records, encoding, start)


def _ended(data: bytes) -> bytes:
    return data + b"\n" * (bool(data) and not data.endswith(b"\n"))


def _head(content: Content, start: int, lines: int) -> bytes:
    """At least the first `lines` lines, or nothing if the file is hardly longer."""
    size = HEAD_BYTES
    while max(start + size, SMALL_FILE_BYTES) < content.size:
        data = content.read(start, start + size)
        if max(data.count(b"\n"), data.count(b"\r")) > lines or size > limits.ROW_BYTES:
            return data[: max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1]
        size *= 4
    return b""


def _tail(content: Content, separator: str) -> bytes:
    """The last rows. They follow any line that may be in a quote."""
    size = _TAIL_BYTES
    while True:
        lines = content.read(max(0, content.size - size), content.size).splitlines(keepends=True)
        if len(lines) > _FEWEST_LINES or size > min(content.size, limits.ROW_BYTES):
            break
        size *= 4
    doubtful = max((i for i, line in enumerate(lines) if line.count(b'"') % 2), default=0)
    data = b"".join(lines[doubtful + 1 :])
    is_whole = len(find_records(b"\n" + _ended(data), separator).data) > len(data)
    return data if is_whole else b""


def unclosed(title: str, line: int) -> SlopewiseError:
    return SlopewiseError(
        f"The row at line {line} of {title} never ends: a quotation mark is not closed, or the "
        "file is cut short.",
        "data",
    )
