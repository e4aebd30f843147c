"""Excel and OpenDocument workbooks: choosing the sheet, and reading every digit of its cells."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import fastexcel
import polars as pl

from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.request.base import Request
from slopewise.tables.cells.numbers import Numbers, marks_shown
from slopewise.tables.cells.text import PADDING, Mark, name_key, quoted, tidy
from slopewise.tables.formats import layout
from slopewise.tables.formats.content import Content, damaged
from slopewise.tables.formats.layout import Header, Row
from slopewise.tables.formats.sheet_xml import check_size, column_letters, error_cells
from slopewise.tables.source import Block
from slopewise.tables.store import Columns, Extract, Heading, numbered, without

_HEAD_CELLS = 30_000
_TAIL_ROWS = 100


class WorkbookStore:
    def __init__(self, content: Content, request: Request, needs: Collection[str]) -> None:
        sheet, header, notes = _choose_sheet(content, request, needs)
        rows = sheet.head
        notes += layout.header_notes(sheet.title, rows, header, request)
        whole = len(rows) == sheet.text.height
        tail = None if whole else _rows(sheet.text.slice(len(rows)).tail(_TAIL_ROWS))
        body = rows[header.index + 1 :]
        margins = layout.find_margins(sheet.title, body, tail, ".", request)
        # Cells that are numbers say nothing of how their author writes one.
        written = sheet.text.slice(header.index + 1, 50).fill_null("")
        written = written.select(pl.all().str.replace(r"^.*\.\d*$", ""))
        commas = "," in marks_shown(cells.to_list() for cells in written)
        decimal = request.decimal or ("," if commas else ".")
        self.heading = Heading(
            sheet.title,
            [tidy(name) for name in rows[header.index]],
            mark=Mark(decimal, sure=decimal == ","),
            notes=[*notes, *margins.notes],
        )
        self.sheet, self.first, self.margins = sheet, header.index + 1, margins

    def extract(self, columns: Columns) -> Extract:
        height, commas = self.height() - self.margins.last, self.heading.mark.decimal == ","
        frame = pl.DataFrame(
            self.sheet.column(position, self.first, height, commas).alias(name)
            for name, position in columns.items()
        )
        blank = pl.all().str.strip_chars(PADDING).fill_null("") == ""
        empty = self.sheet.text.slice(self.first, height).select(pl.all_horizontal(blank))
        skip = {*self.margins.others, *(empty.to_series().arg_true() + 1)}
        return Extract([_SheetPart(without(numbered(frame), skip), self, columns)])

    def height(self) -> int:
        return self.sheet.text.height - self.first


@dataclass(frozen=True)
class _SheetPart:
    block: Block
    store: WorkbookStore
    columns: Columns

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        return without(self.block, skip)

    def place(self, row: int, column: str | None) -> str:
        sheet = self.store.sheet
        letters = column_letters(sheet.left + self.columns[column or next(iter(self.columns))])
        return f"{sheet.title}, cell {letters}{self.store.first + row}"


class _Sheet:
    """A sheet from its first line down, and from its first used column, `left`, across."""

    def __init__(self, content: Content, book: fastexcel.ExcelReader, name: str) -> None:
        self.name, self._content, self._book = name, content, book
        several = len(book.sheet_names) > 1
        self.title = f"sheet {quoted(name)} of {content.title}" if several else content.title
        with _opening(content):
            errors = error_cells(content, name)
        sheet = self._load("string")
        self.visible = sheet.visible == "visible"
        self.left = sheet.selected_columns[0].absolute_index if sheet.width else 0
        self.text = sheet.to_polars()
        for column, cells in errors.items():  # fastexcel would leave #DIV/0! empty
            if 0 <= (at := column - self.left) < self.text.width:
                text = self.text.to_series(at).scatter(list(cells), list(cells.values()))
                self.text.replace_column(at, text)

    @cached_property
    def head(self) -> list[Row]:
        return _rows(self.text.head(max(2 * _TAIL_ROWS, _HEAD_CELLS // max(self.text.width, 1))))

    def column(self, position: int, start: int, length: int, commas: bool) -> pl.Series:
        """Numbers if the cells hold nothing else, or else text, with numbers to the last digit."""
        text = self.text.to_series(position).slice(start, length)
        is_number = text.cast(pl.Float64, strict=False).is_not_null()
        if not is_number.any():
            return text
        values = self._values.to_series(position).slice(start, length)
        if commas:  # '1.234' typed as text is not 1.234
            is_number &= self._truths.to_series(position).slice(start, length).is_not_null()
        # Long identifiers and codes such as 007 were typed as text, and must stay as they are.
        is_number &= values.is_not_null() & ~text.str.contains("^(0[0-9]|[0-9]{16,}$)")
        if is_number.sum() == text.count():
            return values
        digits = values.cast(pl.String).str.strip_suffix(".0")
        digits = digits.str.replace(".", ",", literal=True) if commas else digits
        return digits.zip_with(is_number.fill_null(False), text)

    @cached_property
    def _values(self) -> pl.DataFrame:
        """As text, fastexcel keeps only nine decimals."""
        return self._load("float").to_polars()

    @cached_property
    def _truths(self) -> pl.DataFrame:
        """Null for text, but not for a number."""
        return self._load("boolean").to_polars()

    def _load(self, dtype: Literal["string", "float", "boolean"]) -> fastexcel.ExcelSheet:
        with _opening(self._content):
            return self._book.load_sheet(self.name, header_row=None, skip_rows=0, dtypes=dtype)


def _choose_sheet(
    content: Content, request: Request, needs: Collection[str]
) -> tuple[_Sheet, Header, list[Note]]:
    """The sheet that was asked for, or else the only one with the needed columns."""
    with _opening(content):
        check_size(content)
        book = fastexcel.read_excel(content.read(0, content.size))
    names = book.sheet_names if request.sheet is None else [_named(book, request.sheet)]
    found, refusals = [], []
    for name in names:
        try:
            sheet = _Sheet(content, book, name)
        except SlopewiseError as refusal:
            refusals.append(refusal)
            continue
        if header := _header(sheet, request.header, needs):
            found.append((sheet, header))
    # A sheet that cannot be read does not matter if another has the columns.
    if refusals and not any(header.matches or not needs for _, header in found):
        raise refusals[0]
    if not found:
        where = f"Line {request.header} of " if request.header else ""
        what = f"sheet {quoted(names[0])} of " if request.sheet else ""
        raise SlopewiseError(f"{where}{what}{content.title} is empty.", "data")
    ranks = [(header.matches, header.above_values, sheet.visible) for sheet, header in found]
    best = [pair for pair, rank in zip(found, ranks, strict=True) if rank == max(ranks)]
    if len(best) > 1:
        which = "the columns" if max(ranks)[0] else "a table"
        raise SlopewiseError(
            f"Sheets {listing(quoted(sheet.name) for sheet, _ in best)} of {content.title} each "
            f"have {which}. Choose one with {Mention('sheet')}.",
            "sheet",
        )
    sheet, header = best[0]
    return sheet, header, [Note("sheet_chosen", f"Read {sheet.title}.")] * (len(found) > 1)


def _named(book: fastexcel.ExcelReader, typed: str) -> str:
    numbered = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    names = numbered | {name_key(name): name for name in book.sheet_names}
    if name_key(typed) not in names:
        advice = suggestion(typed, book.sheet_names, "sheets")
        raise SlopewiseError(f"There is no sheet {quoted(typed)}. {advice}", "sheet")
    return names[name_key(typed)]


def _header(sheet: _Sheet, line: int | None, needs: Collection[str]) -> Header | None:
    if line is None:
        return layout.find_header(sheet.head, needs)
    found = layout.find_header(sheet.head[line - 1 : line], needs)
    return found and Header(line - 1, found.matches, above_values=True)


def _rows(text: pl.DataFrame) -> list[Row]:
    return [[cell.strip(PADDING) if cell else "" for cell in row] for row in text.iter_rows()]


@contextmanager
def _opening(content: Content) -> Iterator[None]:
    try:
        yield
    except (SlopewiseError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a damaged file can make the reader panic, which is no Exception
        raise damaged(content, "workbook") from None
