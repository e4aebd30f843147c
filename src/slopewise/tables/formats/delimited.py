"""Delimited text: finding its table, and cutting it into parts at the ends of rows."""

import codecs
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.cells.numbers import Numbers, is_number
from slopewise.tables.cells.text import PADDING, tidy
from slopewise.tables.formats import dialect, layout
from slopewise.tables.formats.content import Content
from slopewise.tables.formats.layout import Header, Row
from slopewise.tables.formats.records import Records, find_records
from slopewise.tables.formats.spans import Span, SpanPart, TextFile
from slopewise.tables.source import Block
from slopewise.tables.store import TEXT_BYTES, Columns, Extract, Heading

_SMALL_FILE_BYTES = 1 << 18  # looked at whole; of a larger file, only the head and the tail
_HEAD_BYTES = 1 << 15
_TAIL_BYTES = 1 << 13
_FEWEST_HEAD_ROWS = 50


class DelimitedStore:
    def __init__(self, content: Content, request: Request, needs: Collection[str]) -> None:
        content, encoding = dialect.byte_text(content, request.encoding)
        title = content.title
        start = len(codecs.BOM_UTF8) * (content.read(0, 3) == codecs.BOM_UTF8)
        data, whole = _head(content, start, _FEWEST_HEAD_ROWS + (request.header or 0))
        encoding = encoding or dialect.encoding_of(data)
        if request.separator is None:
            separator = dialect.separator_of(data.decode(encoding or dialect.UTF8, "replace"))
        else:
            separator = dialect.separator_given(request.separator)
        head = find_records(data, separator)
        if whole and len(head.data) < len(data):
            raise _unclosed(title, head.lines + 1)
        rows = _rows(head, encoding)
        header = _header(title, head, rows, request.header, needs)
        notes = layout.header_notes(title, rows, header, request)
        if encoding not in (None, dialect.UTF8, request.encoding and encoding):
            message = (
                f"Read {title} as {encoding} text. If letters look wrong, give "
                f"{Mention('encoding')}."
            )
            notes.append(Note("encoding", message))

        names, body = rows[header.index], rows[header.index + 1 :]
        mark = dialect.mark_of(body, separator)
        tail_start, tail = (start - 1, head) if whole else _tail(content, separator)
        last_rows = None if whole else _rows(tail, encoding)
        decimal = request.decimal or mark.decimal or "."
        margins = layout.find_margins(title, body, last_rows, decimal, request)
        self.heading = Heading(
            title, [tidy(name) for name in names], mark=mark, notes=[*notes, *margins.notes]
        )
        self._rows_below = margins.last
        self._first_rows = body[:20]
        self._rough_height = content.size * len(head) / len(head.data)
        self._cutter = _Cutter(
            TextFile(content, separator, _widths(names, body), margins.others),
            Span(
                start=0,
                stop=min(start + int(head.breaks[header.index + 1]), content.size),
                lines=head.lines_before(header.index + 1),
                encoding=encoding,
            ),
            end=min(tail_start + int(tail.breaks[-1 - margins.last]) + 1, content.size),
        )

    def extract(self, columns: Columns) -> Extract:
        parts = [_UncutPart(self._cutter, i, columns) for i in range(len(self._cutter.goals))]
        size = self._rough_height * sum(map(self._bytes_per_cell, columns.values()))
        return Extract(parts, size, local=not self._cutter.file.content.shared)

    def _bytes_per_cell(self, position: int) -> int:
        cells = [row[position] for row in self._first_rows if position < len(row)]
        return 8 if any(map(is_number, cells)) else TEXT_BYTES + max(map(len, cells), default=0)

    def height(self) -> int:
        last, _ = self._cutter.cut(len(self._cutter.goals) - 1)
        return last.rows_before + last.rows + self._rows_below


class _Cutter:
    """Finds where each part begins, and the number of its first row.

    Both depend on all the text before, so parts are cut in order, by the first scan that reads
    them. That scan keeps the bytes, and so reads the file only once.
    """

    def __init__(self, file: TextFile, header: Span, end: int) -> None:
        self.file = file
        # A small first part shows which columns the others can parse straight to numbers.
        first = header.stop + min(
            _HEAD_BYTES if end > _SMALL_FILE_BYTES else end, limits.PIECE_BYTES
        )
        self.goals = [*range(first, end, limits.PIECE_BYTES), end]
        self._spans = [header]
        self._lock = Lock()

    def cut(self, index: int) -> tuple[Span, Records | None]:
        """A part's span, and its rows if they had to be read to find it."""
        records = None
        with self._lock:
            while len(self._spans) <= index + 1:
                records = self._cut_next()
            return self._spans[index + 1], records

    def _cut_next(self) -> Records:
        previous, content = self._spans[-1], self.file.content
        start, last = previous.stop, len(self._spans) == len(self.goals)
        stop = max(start, self.goals[len(self._spans) - 1])
        if not last:  # ending at a line end usually saves copying the text to cut it
            stop = min(stop + content.read(stop, stop + 4096).find(b"\n") + 1, self.goals[-1])
        data = self.file.read(start, stop, ends_row=last)
        records = find_records(data, self.file.separator)
        lines_before = previous.lines_before + previous.lines
        if len(data) - len(records.data) > (0 if last else limits.ROW_BYTES):
            raise _unclosed(content.title, lines_before + records.lines + 1)
        self._spans.append(
            Span(
                start=start,
                stop=min(start + len(records.data) - 1, stop),
                rows_before=previous.rows_before + previous.rows,
                rows=len(records),
                lines_before=lines_before,
                lines=records.lines,
                encoding=previous.encoding or dialect.encoding_of(records.data),
            )
        )
        return records


@dataclass(frozen=True)
class _UncutPart:
    cutter: _Cutter
    index: int
    columns: Columns

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        span, records = self.cutter.cut(self.index)
        return SpanPart(self.cutter.file, span, self.columns).read(skip, numbers, records)

    def place(self, row: int, column: str | None) -> str | None:
        span, _ = self.cutter.cut(self.index)
        return SpanPart(self.cutter.file, span, self.columns).place(row, column)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is sent the finished span."""
        return SpanPart, (self.cutter.file, self.cutter.cut(self.index)[0], self.columns)


def _head(content: Content, start: int, lines: int) -> tuple[bytes, bool]:
    """At least the first `lines` lines, after a newline, and whether that is the whole file."""
    size = _HEAD_BYTES
    while max(start + size, _SMALL_FILE_BYTES) < content.size:
        data = content.read(start, start + size)
        if max(data.count(b"\n"), data.count(b"\r")) > lines or size > limits.ROW_BYTES:
            return b"\n" + data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1], False
        size *= 4
    data = content.read(start, content.size)
    return b"\n" + data + b"\n" * (not data.endswith(b"\n")), True


def _tail(content: Content, separator: str) -> tuple[int, Records]:
    """The last rows, and where their text begins. They follow any line that may be in a quote."""
    lines = content.read(content.size - _TAIL_BYTES, content.size).splitlines(keepends=True)
    doubtful = max((i for i, line in enumerate(lines) if line.count(b'"') % 2), default=0)
    data = b"".join(lines[doubtful + 1 :])
    ending = b"\n" * (bool(data) and not data.endswith(b"\n"))
    records = find_records(b"\n" + data + ending, separator)
    if len(records.data) <= len(data):
        return content.size - 1, find_records(b"\n", separator)
    return content.size - len(data) - 1, records


def _rows(records: Records, encoding: str | None) -> list[Row]:
    return [[c.strip(PADDING) for c in row] for row in records.cells(encoding or dialect.UTF8)]


def _header(
    title: str, head: Records, rows: list[Row], line: int | None, needs: Collection[str]
) -> Header:
    if line is None:
        if header := layout.find_header(rows, needs):
            return header
        if not rows:
            raise _unclosed(title, 1)
        raise SlopewiseError(f"{title} is empty.", "data")
    index = next((i for i in range(len(rows)) if head.lines_before(i) + 1 >= line), None)
    if index is None or not any(rows[index]):
        raise SlopewiseError(f"Line {line} of {title} has no column names.", "header")
    return Header(index, matches=0, above_values=True)


def _widths(names: Row, body: list[Row]) -> range:
    """How many fields a row may have. The header, or every row, may end in spare separators."""
    named = max(column for column, name in enumerate(names) if name) + 1
    usual = Counter(len(row) for row in body if any(row)).most_common(1)
    width = usual[0][0] if usual else len(names)
    if width > len(names) and not any(any(row[len(names) :]) for row in body if len(row) == width):
        return range(width, width + 1)
    return range(named if width < len(names) else len(names), len(names) + 1)


def _unclosed(title: str, line: int) -> SlopewiseError:
    return SlopewiseError(
        f"The row at line {line} of {title} never ends: a quotation mark is not closed, or the "
        "file is cut short.",
        "data",
    )
