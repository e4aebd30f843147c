"""Parsing one span of a delimited text file."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from slopewise.mentions import Mention
from slopewise.notes import counted
from slopewise.tables.cells.numbers import Numbers, is_number
from slopewise.tables.cells.text import PADDING, first
from slopewise.tables.formats.content import Content
from slopewise.tables.formats.dialect import UTF8
from slopewise.tables.formats.grid import Row, cell_at
from slopewise.tables.formats.headers import repeats
from slopewise.tables.formats.layout import Margins
from slopewise.tables.formats.records import Records, find_records, without_lone_returns
from slopewise.tables.source import Block
from slopewise.tables.store import Columns, RowError, numbered, without

_SEARCHED_FIRST = 32_000


@dataclass(frozen=True)
class TextFile:
    """A row's number of fields must be in `widths`. `header` is as it is written.

    `sound` has each span whose rows are known to be in order, and need no new check.
    """

    content: Content
    separator: str
    encoding: str
    widths: range
    header: Row
    margins: Margins = Margins()  # noqa: RUF009  frozen
    sound: set["Span"] = field(default_factory=set, compare=False)

    def read(self, start: int, stop: int, ends_row: bool) -> bytes:
        """The bytes of a span, after the line end before it."""
        if stop <= start:
            return b"\n"
        data = self.content.read(start - 1, stop) if start else b"\n" + self.content.read(0, stop)
        if not data.startswith(b"\n"):
            data = b"\n" + data[1:]
        return data + b"\n" if ends_row and not data.endswith(b"\n") else data


@dataclass(frozen=True)
class Span:
    """Whole rows, from byte `start` to `stop`."""

    start: int
    stop: int
    rows_before: int = 0
    rows: int = 0
    lines_before: int = 0
    lines: int = 0


@dataclass(frozen=True)
class SpanPart:
    file: TextFile
    span: Span
    columns: Columns

    def read(
        self, skip: Collection[int], numbers: Mapping[str, Numbers], records: Records | None = None
    ) -> Block:
        before, rows = self.span.rows_before, self.span.rows
        if self.span in self.file.sound:
            records, text, is_regular = None, without_lone_returns(self._bytes()), True
        else:
            found = self._records() if records is None else records
            records = self._regular(found)
            text, rows, is_regular = records.data, len(records), found.regular
        data, intact = self._as_utf8(text)
        frame = self._parsed_if_even(data, numbers)
        self.file.margins.ask(range(before + 1, before + rows + 1), skip)
        skip = {*skip, *self.file.margins.skipped}
        may_be_uneven = frame is None or self._may_have_short_rows(frame)
        if frame is None:
            frame = self._parsed(data, numbers, truncate=True)
        skip.update(before + index + 1 for index in self._repeated_headers(frame, records))
        is_even = records is None or not may_be_uneven or self._check_rows(records, skip)
        if is_even and is_regular:
            self.file.sound.add(self.span)
        assert frame.height == rows, "polars must split the rows as they were counted"
        block = without(numbered(frame, before), skip)
        if not intact:
            self._check_letters(block)
        return block

    def place(self, row: int, column: str | None) -> str:
        lines = self._records().lines_before(row - self.span.rows_before - 1)
        return f"{self.file.content.title}, line {self.span.lines_before + lines + 1}"

    def _bytes(self) -> bytes:
        return self.file.read(self.span.start, self.span.stop, ends_row=True)

    def _records(self) -> Records:
        return find_records(self._bytes(), self.file.separator)

    def _regular(self, records: Records) -> Records:
        if (index := records.runaway_quote(self.file.widths[-1])) is not None:
            problem = "A stray quotation mark runs on into the lines below it"
            row = self.span.rows_before + index + 1
            raise RowError(problem, row, None, "Remove the mark, or close it.")
        return records if records.regular else records.made_regular()

    def _repeated_headers(self, frame: pl.DataFrame, records: Records | None) -> Iterator[int]:
        """The indices of rows that are the header again. Its words would leave no column parsed."""
        header, text = self.file.header, None
        for cells in frame:
            name = cell_at(header, self.columns[cells.name])
            if name and cells.dtype == pl.String:
                text = cells, name
            elif name and not is_number(name):
                return
        if text is None or sum(map(bool, header)) < 2:
            return
        cells, name = text
        if cells.str.contains(name, literal=True).any():
            for index in (cells.str.strip_chars(PADDING + '"') == name).arg_true():
                records = self._records() if records is None else records
                if repeats(records.cells(self.file.encoding, index, index + 1)[0], header):
                    yield index

    def _check_rows(self, records: Records, skip: set[int]) -> bool:
        """Refuses a row of the wrong width, and skips an empty one. True if there is neither."""
        empty, counts, widths = records.empty_rows(), records.field_counts(), self.file.widths
        skip.update(self.span.rows_before + index + 1 for index in empty)
        for index in (uneven := np.flatnonzero((counts < widths[0]) | (counts > widths[-1]))):
            if (row := self.span.rows_before + int(index) + 1) not in skip:
                cause = (
                    "A value may be left out, or the file cut short."
                    if counts[index] < widths[0]
                    else "A value may hold the separator without quotes round it."
                )
                found = f"{'is' if counts[index] == 1 else 'are'} {counted(counts[index], 'field')}"
                advice = f"{cause} Correct the row, or leave it out with {Mention('exclude')}."
                raise RowError(f"There {found}, not {widths[-1]},", row, None, advice, "exclude")
        return not empty and not len(uneven)

    def _as_utf8(self, data: bytes) -> tuple[bytes, bool]:
        """The text for polars, and whether every byte could be decoded."""
        if data.isascii():
            return data, True
        try:
            text = data.decode(self.file.encoding)
        except UnicodeDecodeError:
            return data.decode(self.file.encoding, "replace").encode(), False
        return data if self.file.encoding == UTF8 else text.encode(), True

    def _check_letters(self, block: Block) -> None:
        for cells in block.frame.select(pl.col(pl.String)):
            if (garbled := cells.str.contains("\ufffd")).any():
                raise RowError(
                    f"Column '{cells.name}' has text that is not {self.file.encoding}",
                    int(block.rows[first(garbled)]),
                    cells.name,
                    f"Give the file's {Mention('encoding')}, such as cp1252, or save it again as "
                    "UTF-8.",
                    "encoding",
                )

    def _parsed_if_even(self, data: bytes, numbers: Mapping[str, Numbers]) -> pl.DataFrame | None:
        """polars stops at a long row if it reads every column. That can spare counting fields."""
        if len(set(self.columns.values())) == self.file.widths[-1] == self.file.widths[0]:
            with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):
                return self._parsed(data, numbers, truncate=False)
        return None

    def _may_have_short_rows(self, frame: pl.DataFrame) -> bool:
        """A short row leaves a gap in the last column, and an empty one in each of numbers."""
        last = frame[max(self.columns, key=self.columns.__getitem__)]
        return last.has_nulls() or all(c.dtype == pl.String or c.has_nulls() for c in frame)

    def _parsed(self, data: bytes, numbers: Mapping[str, Numbers], truncate: bool) -> pl.DataFrame:
        """Numbers are parsed as they are read, if all are plain. Otherwise they stay text."""
        # Only a column with a decimal point can trust the parser with 1.234.
        has_points = b"." in data
        plain = [name for name in numbers if numbers[name].mark.decimal == "." or not has_points]
        # One column can go by two names, of which only one is a number.
        as_text = {self.columns[name] for name in self.columns.keys() - plain}
        text = {str(position): pl.String for position in range(self.file.widths[-1])}
        wanted = [pl.nth(position).alias(name) for name, position in self.columns.items()]
        scan = partial(
            pl.scan_csv,
            data,
            has_header=False,
            skip_lines=1,
            separator=self.file.separator,
            quote_char='"' if b'"' in data else None,
            missing_columns="insert",
            extra_columns="ignore" if truncate else "raise",
            truncate_ragged_lines=truncate,
        )
        if parsed := [str(at) for at in {self.columns[name] for name in plain} - as_text]:
            for marker in _markers_to_try(data, numbers[plain[0]].conventions.missing):
                fields = scan(
                    schema={**text, **dict.fromkeys(parsed, pl.Float64)},
                    null_values=dict.fromkeys(parsed, marker) if marker else None,
                    decimal_comma=all(numbers[name].mark.decimal == "," for name in plain),
                )
                with suppress(pl.exceptions.ComputeError):
                    return fields.select(wanted).collect(engine="in-memory")
        return scan(schema=text).select(wanted).collect(engine="in-memory")


def _markers_to_try(data: bytes, missing: frozenset[str]) -> Iterator[str | None]:
    """Searching all the text takes longer than parsing it, so its start is tried first."""
    yield (early := _marker_in(data[:_SEARCHED_FIRST], missing))
    if (anywhere := _marker_in(data, missing)) != early:
        yield anywhere


def _marker_in(data: bytes, missing: frozenset[str]) -> str | None:
    """A missing marker that may be in use. polars takes one for each column."""
    markers = sorted(missing - {"", "."}, key=lambda marker: (len(marker), marker))
    # Looking for one byte is many times faster than looking for two.
    initials = {marker.lstrip("#").encode()[:1] for marker in markers}
    if not any(initial in data for initial in initials):
        return None
    return next((marker for marker in markers if marker.encode() in data), None)
