"""Delimited text: finding its table, and cutting it into parts at the ends of rows."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from threading import Lock
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.cells.numbers import Numbers, is_number
from slopewise.tables.formats import dialect, headers, layout
from slopewise.tables.formats.content import Content
from slopewise.tables.formats.grid import Row
from slopewise.tables.formats.records import Records, find_records
from slopewise.tables.formats.sections import Section, find_sections
from slopewise.tables.formats.spans import Span, SpanPart, TextFile
from slopewise.tables.formats.text_grid import (
    HEAD_BYTES,
    SMALL_FILE_BYTES,
    TextGrid,
    text_grid,
    unclosed,
    whole_grid,
)
from slopewise.tables.source import Block
from slopewise.tables.store import TEXT_BYTES, Columns, Extract, Heading

_WIDE = 1_000  # with so many columns, a part costs more than its rows


class DelimitedStore:
    def __init__(self, content: Content, request: Request, needs: Collection[str]) -> None:
        content, encoding, notes = dialect.byte_text(content, request.encoding)
        title = content.title
        grid, sections = _sections(content, encoding, request, needs)
        separator = grid.records.separator
        place = layout.find_place(title, grid, sections, request)
        if _has_row_names(grid, place):
            place = replace(place, header=["", *place.header])
        names, more_notes = layout.find_names(title, grid, place)
        mark = dialect.mark_of(place.sample, separator)
        widths = _widths(
            names, place.sample, may_be_short=len(sections) > 1 or place.stop < grid.height
        )
        file = TextFile(content, separator, encoding, widths, place.header)
        start = min(grid.offset(place.first), content.size)
        top = Span(start=0, stop=start, lines=grid.line(place.first) - 1)

        @cache
        def rows_omitted() -> int:
            last = _Cutter(file, top, grid.offset(grid.seam)).last()
            return last.rows_before + last.rows - (grid.seam - place.first)

        def unabridged(index: int) -> int:
            return index if index < grid.seam else index + rows_omitted()

        decimal = request.decimal or mark.decimal or "."
        is_abridged = grid.omitted and place.stop >= grid.seam
        contents = layout.find_contents(
            title, grid, place, decimal, request, unabridged if is_abridged else None
        )
        notes = [*notes, *place.notes, *more_notes, *contents.notes]
        heading = Heading(title, names, mark=mark, notes=notes)
        self.heading = heading.with_units_row(layout.find_units(place, names, request))
        self._rows_below = place.stop - contents.stop
        self._first_rows = place.sample[:20]
        self._rough_height = content.size * grid.height / len(grid.records.data)
        end = min(grid.offset(contents.stop), content.size)
        self._cutter = _Cutter(replace(file, margins=contents.margins), top, end)

    def extract(self, columns: Columns) -> Extract:
        parts = [_UncutPart(self._cutter, i, columns) for i in range(len(self._cutter.goals))]
        size = self._rough_height * sum(map(self._bytes_per_cell, columns.values()))
        return Extract(parts, size, local=not self._cutter.file.content.shared)

    def _bytes_per_cell(self, position: int) -> int:
        cells = [row[position] for row in self._first_rows if position < len(row)]
        return 8 if any(map(is_number, cells)) else TEXT_BYTES + max(map(len, cells), default=0)

    def height(self) -> int:
        last = self._cutter.last()
        return last.rows_before + last.rows + self._rows_below


class _Cutter:
    """Finds where each part begins, and the number of its first row.

    Both depend on all the text before, so parts are cut in order, by the first scan that reads
    them. That scan keeps the bytes, and so reads the file only once.
    """

    def __init__(self, file: TextFile, header: Span, end: int) -> None:
        self.file = file
        # A small first part shows which columns the others can parse straight to numbers.
        is_long = end > SMALL_FILE_BYTES and file.widths[-1] < _WIDE
        first = header.stop + min(HEAD_BYTES if is_long else end, limits.PIECE_BYTES)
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

    def last(self) -> Span:
        return self.cut(len(self.goals) - 1)[0]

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
            raise unclosed(content.title, lines_before + records.lines + 1)
        self._spans.append(
            Span(
                start=start,
                stop=min(start + len(records.data) - 1, stop),
                rows_before=previous.rows_before + previous.rows,
                rows=len(records),
                lines_before=lines_before,
                lines=records.lines,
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


def _sections(
    content: Content, encoding: str, request: Request, needs: Collection[str]
) -> tuple[TextGrid, list[Section]]:
    """A long file is looked at whole only if its two ends show more than one plain table."""
    line = request.header if isinstance(request.header, int) else 0
    grid = text_grid(content, encoding, request.separator, line)
    sections = find_sections(grid, request, needs)
    if grid.omitted and content.size > limits.LAYOUT_BYTES:
        sections = [one for one in sections if one.header.index + 1 < grid.seam]
    elif grid.omitted and not _is_plain(content, grid, sections, request, needs):
        grid = whole_grid(content, encoding, grid.records.separator, grid.start)
        sections = find_sections(grid, request, needs)
    if not sections:
        if line:
            raise SlopewiseError(f"Line {line} of {content.title} has no column names.", "header")
        raise SlopewiseError(f"{content.title} is empty.", "data")
    return grid, sections


def _is_plain(
    content: Content,
    grid: TextGrid,
    sections: Sequence[Section],
    request: Request,
    needs: Collection[str],
) -> bool:
    if len(sections) != 1 or sections[0].stop < grid.height or sections[0].header.index:
        return False
    place = layout.find_place(content.title, grid, sections, request)
    lacks_columns = place.header and sections[0].header.matches < len(needs)
    is_even = len(set(grid.records.field_counts()[1:].tolist()) - {1}) < 2
    if lacks_columns or not is_even or not all(place.header[1:]):
        return False
    decimal = request.decimal or dialect.mark_of(place.sample, grid.records.separator).decimal
    closely = content.size < limits.LAYOUT_BYTES // 8
    return not layout.may_have_summaries(grid, place, decimal or ".", closely)


def _has_row_names(grid: TextGrid, place: layout.Place) -> bool:
    if not place.header:
        return False
    is_quoted = grid.is_all_quoted(place.first - 1)
    is_usual_for_r = is_quoted or grid.records.separator in "\t "
    return is_usual_for_r and headers.lacks_first_name(place.header, place.sample, is_quoted)


def _widths(names: Row, body: Sequence[Row], may_be_short: bool) -> range:
    """How many fields a row may have. The header, or every row, may end in spare separators.

    An instrument that writes several tables may leave off the empty fields at a row's end.
    """
    named = max((column for column, name in enumerate(names) if name), default=0) + 1
    usual = Counter(len(row) for row in body if any(row)).most_common(1)
    width = usual[0][0] if usual else len(names)
    if width >= len(names):
        return range(max(1, width), max(1, width) + 1)
    return range(min(width, named) if may_be_short else named, len(names) + 1)
