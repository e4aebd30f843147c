"""A workbook's sheets as grids: every digit of their values, with what their markup adds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from io import BytesIO
from typing import Literal, Protocol
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl

from slopewise.caching import cached_property
from slopewise.errors import SlopewiseError
from slopewise.notes import Note
from slopewise.numerics.arrays import Flags
from slopewise.tables import limits
from slopewise.tables.cells.text import PADDING, quoted
from slopewise.tables.formats.content import Content, damaged
from slopewise.tables.formats.markup import Area, ExtentError, Markup, Timed, check_extent
from slopewise.tables.formats.package import Package
from slopewise.tables.formats.sheet_binary import XlsbBook, XlsBook
from slopewise.tables.formats.sheet_ods import OpenBook
from slopewise.tables.formats.sheet_xml import XmlBook

# A cell shown as a time of day that holds more days than this has a date in it too.
_MOST_DAYS_ON_A_CLOCK = 10_000
_TIME = r"^(-?)([0-9]+):([0-5][0-9]):([0-5][0-9](?:\.[0-9]+)?)$"


class _Markups(Protocol):
    def markup(self, sheet: int) -> Markup: ...


class Book:
    def __init__(self, content: Content) -> None:
        self.content = content
        _check_size(content, content.size)
        data = content.read(0, content.size)
        with _opening(content, content.title):
            self.markups = _markups(content, data)
            self.reader = fastexcel.read_excel(data)
        self.names = self.reader.sheet_names


class Sheet:
    """A sheet from its first line down, and from its first used column, `left`, across.

    In `text`, a merged cell has its value in its first cell only, and a formula with no saved
    value is empty. Columns are counted from `left`.
    """

    def __init__(self, book: Book, name: str) -> None:
        self.name, self._content = name, book.content
        title = book.content.title
        self.title = f"sheet {quoted(name)} of {title}" if len(book.names) > 1 else title
        with _opening(self._content, f"Sheet {quoted(name)} of {title}"):
            self._markup = markup = book.markups.markup(book.names.index(name))
            self._reader = fastexcel.read_excel(markup.mended) if markup.mended else book.reader
            sheet = self._load("string")
            self.visible = sheet.visible == "visible"
            self.left = sheet.selected_columns[0].absolute_index if sheet.width else 0
            # Formulas with no value may lie below the last row that has one.
            self._height = max([sheet.height, *(max(r) + 1 for r in markup.unsaved.values())])
            check_extent(self._height, sheet.width)
            self.text = self._with_markup(self._grid(sheet))
            self.merged = self._merged_within()

    def hidden(self) -> Flags:
        flags = np.zeros(self._height, bool)
        for rows in self._markup.hidden:
            flags[rows.start : rows.stop] = True
        return flags

    def unsaved(self, position: int) -> list[int]:
        """The rows of a column's formulas that have no saved value."""
        return sorted(self._markup.unsaved.get(self.left + position, ()))

    def column(
        self, name: str, position: int, rows: range, commas: bool
    ) -> tuple[pl.Series, list[Note]]:
        """Numbers if the cells hold nothing else, or else text, with numbers to the last digit."""
        areas = [area for area in self.merged if self._fills(area, position, rows)]

        def cells(grid: pl.DataFrame) -> pl.Series:
            return _spread(grid, position, areas).slice(rows.start, len(rows)).alias(name)

        text, notes = cells(self.text), []
        if areas:
            message = f"Each merged cell in {name} gives its value to all the cells that it covers."
            notes.append(Note("merged_cells", message))
        values = text.cast(pl.Float64, strict=False)
        is_number = values.is_not_null()
        unit = self._time_unit(position, rows)
        if unit and not values.fill_null(0).ne(0).any():  # a bare 8 among times has no known unit
            values = _seconds(text) / (3_600 if unit == "hours" else 86_400)
            is_number = values.is_not_null()
            notes.append(Note("time_as_number", f"{name} holds times, counted in {unit}."))
        elif is_number.any():
            values = cells(self._values)
            if commas:  # '1.234' typed as text is not 1.234
                is_number &= cells(self._truths).is_not_null()
            # Long identifiers and codes such as 007 were typed as text, and must stay as they are.
            is_number &= values.is_not_null() & ~text.str.contains("^(0[0-9]|[0-9]{16,}$)")
        else:
            return text, notes
        if is_number.sum() == text.count():
            return values.alias(name), notes
        digits = values.cast(pl.String).str.strip_suffix(".0")
        digits = digits.str.replace(".", ",", literal=True) if commas else digits
        return digits.zip_with(is_number.fill_null(False), text).alias(name), notes

    def _fills(self, area: Area, position: int, rows: range) -> bool:
        """Whether a merged cell gives its value to cells of this column that lack one."""
        if not (area.left <= position <= area.right and area.top in rows):
            return False
        if area.left == area.right or position == area.left:
            return area.bottom > area.top
        # A row that is one wide cell and nothing else is a subheading.
        return sum(cell is not None for cell in self.text.row(area.top)) > 1

    def _time_unit(self, position: int, rows: range) -> str | None:
        """The format decides it, so that two files of one study agree whatever their values."""
        times = self._markup.times.get(self.left + position, {})
        shown = {time.shown for row, time in times.items() if row in rows and not _is_date(time)}
        return "days" if "elapsed" in shown else "hours" if shown else None

    def _with_markup(self, text: pl.DataFrame) -> pl.DataFrame:
        markup = self._markup
        for column in {*markup.times, *markup.errors, *markup.unsaved}:
            if 0 <= (at := column - self.left) < text.width:
                cells: dict[int, str | None] = {
                    **_written(markup.times.get(column, {}), markup.from_1904),
                    **markup.errors.get(column, {}),
                    **dict.fromkeys(markup.unsaved.get(column, ())),
                }
                rows = sorted(row for row in cells if 0 <= row < text.height)
                values = pl.Series([cells[row] for row in rows], dtype=pl.String)
                text.replace_column(at, text.to_series(at).scatter(rows, values))
        return text

    def _merged_within(self) -> list[Area]:
        height, width = self.text.shape
        areas = [
            Area(top, left - self.left, min(bottom, height - 1), min(right - self.left, width - 1))
            for top, left, bottom, right in self._markup.merged
            if 0 <= top <= min(bottom, height - 1) and 0 <= left - self.left < width
        ]
        covered = sum((a.bottom - a.top + 1) * max(a.right - a.left + 1, 0) for a in areas)
        if covered > 2 * height * width:
            raise ValueError("merged cells overlap")
        return areas

    @cached_property
    def _values(self) -> pl.DataFrame:
        """As text, fastexcel keeps only nine decimals."""
        return self._grid(self._load("float"))

    @cached_property
    def _truths(self) -> pl.DataFrame:
        """Null for text, but not for a number."""
        return self._grid(self._load("boolean"))

    def _load(self, dtype: Literal["string", "float", "boolean"]) -> fastexcel.ExcelSheet:
        with _opening(self._content, self.title):
            return self._reader.load_sheet(self.name, header_row=None, skip_rows=0, dtypes=dtype)

    def _grid(self, sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
        grid = sheet.to_polars()
        return pl.concat([grid, grid.clear(self._height - grid.height)], rechunk=False)


def _spread(grid: pl.DataFrame, position: int, areas: list[Area]) -> pl.Series:
    """A column with the values of the merged cells that cover it."""
    cells = grid.to_series(position)
    for left in {area.left for area in areas}:
        sources = np.full(grid.height, -1)
        for area in areas:
            if area.left == left:
                sources[area.top : area.bottom + 1] = area.top
        covered = pl.Series(sources >= 0)
        cells = grid.to_series(left).gather(sources).zip_with(covered, cells)
    return cells


def _is_date(time: Timed) -> bool:
    return time.shown == "date" or (time.shown == "clock" and time.days > _MOST_DAYS_ON_A_CLOCK)


def _written(times: Mapping[int, Timed], from_1904: bool) -> dict[int, str]:
    """Dates as fastexcel writes them, and times as h:mm:ss."""
    origin = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    written = {}
    for row, time in times.items():
        if not abs(time.days) < 2_900_000:  # no date is so far off, so it is some other number
            written[row] = str(time.days)
            continue
        milliseconds = round(time.days * 86_400_000)
        if _is_date(time):
            written[row] = str(origin + timedelta(milliseconds=max(milliseconds, 0)))
        else:
            minutes, rest = divmod(abs(milliseconds), 60_000)
            clock = f"{minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}".removesuffix(".000")
            written[row] = f"-{clock}" if milliseconds < 0 else clock
    return written


def _seconds(text: pl.Series) -> pl.Series:
    parts = text.str.strip_chars(PADDING).str.extract_groups(_TIME).struct.unnest()
    sign, hours, minutes, seconds = parts.get_columns()
    total = 3_600 * hours.cast(pl.Float64) + 60 * minutes.cast(pl.Float64)
    total += seconds.cast(pl.Float64)
    return (-total).zip_with((sign == "-").fill_null(False), total)


def _markups(content: Content, data: bytes) -> _Markups:
    if not data.startswith(b"PK"):
        return XlsBook(data)
    archive = ZipFile(BytesIO(data))
    _check_size(content, sum(member.file_size for member in archive.infolist()))
    if "content.xml" in (names := archive.namelist()):
        return OpenBook(*(archive.open(p) for p in ("styles.xml", "content.xml") if p in names))
    package = Package(archive)
    return XlsbBook(package) if package.book.endswith(".bin") else XmlBook(package)


def _check_size(content: Content, size: int) -> None:
    if size > limits.WORKBOOK_BYTES:
        raise SlopewiseError(
            f"{content.title} unpacks to over {limits.WORKBOOK_BYTES / 1e9:g} GB, the limit for a "
            "workbook. Save the sheet as CSV, which has none.",
            "data",
        )


@contextmanager
def _opening(content: Content, title: str) -> Iterator[None]:
    try:
        yield
    except (SlopewiseError, KeyboardInterrupt, SystemExit):
        raise
    except ExtentError as cell:
        raise SlopewiseError(
            f"{title} reaches to cell {cell}, past the limit of {limits.SHEET_CELLS:,} cells. "
            "Clear any stray cells, or save the table as CSV.",
            "data",
        ) from None
    except BaseException:  # a damaged file can make the reader panic, which is no Exception
        raise damaged(content, "workbook") from None
