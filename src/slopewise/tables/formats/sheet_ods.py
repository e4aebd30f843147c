"""The markup of an OpenDocument spreadsheet. Its sheets share one part, so all are read at once."""

import re
from itertools import product
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from slopewise.tables.formats.markup import Area, Markup, Shown, Timed, check_extent

_OASIS = "{urn:oasis:names:tc:opendocument:xmlns:"
_TABLE, _OFFICE = f"{_OASIS}table:1.0}}", f"{_OASIS}office:1.0}}"
_STYLE, _NUMBER = f"{_OASIS}style:1.0}}", f"{_OASIS}datastyle:1.0}}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?")
_ERROR = re.compile(r"#[A-Z/0_]+[!?]?|Err:\d+")


class OpenBook:
    def __init__(self, *parts: IO[bytes]) -> None:
        self._sheets: list[Markup] = []
        self._elapsed: set[str | None] = set()  # names of number formats, then of cells' styles
        self._start_sheet()
        for part in parts:
            for _, element in iterparse(part):
                self._read(element)

    def markup(self, sheet: int) -> Markup:
        return self._sheets[sheet]

    def _start_sheet(self) -> None:
        self._markup, self._row, self._width = Markup(), 0, 0
        self._column_styles: list[str | None] = []

    def _read(self, element: Element) -> None:
        if element.tag == f"{_TABLE}table-row":
            self._read_row(element)
            element.clear()
        elif element.tag == f"{_TABLE}table-column":
            count = min(_count(element, "columns-repeated"), 2**14 - len(self._column_styles))
            self._column_styles += [element.get(f"{_TABLE}default-cell-style-name")] * count
        elif element.tag == f"{_TABLE}table":
            self._sheets.append(self._markup)
            self._start_sheet()
        elif element.tag == f"{_NUMBER}time-style":
            unwrapped = element.get(f"{_NUMBER}truncate-on-overflow") == "false"
            if unwrapped or element.find(f"{_NUMBER}hours") is None:
                self._elapsed.add(element.get(f"{_STYLE}name"))
        elif element.get(f"{_STYLE}data-style-name", "") in self._elapsed:
            self._elapsed.add(element.get(f"{_STYLE}name"))

    def _read_row(self, row: Element) -> None:
        rows = range(self._row, self._row + _count(row, "rows-repeated"))
        self._row, column = rows.stop, 0
        if row.get(f"{_TABLE}visibility", "visible") != "visible":
            self._markup.hidden.append(rows)
        for cell in row:
            columns = range(column, column + _count(cell, "columns-repeated"))
            column = columns.stop
            if len(cell) or cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula"):
                self._width = max(self._width, column)
                check_extent(rows.stop, self._width)
                self._read_cell(cell, rows, columns)

    def _read_cell(self, cell: Element, rows: range, columns: range) -> None:
        markup, kind = self._markup, cell.get(f"{_OFFICE}value-type")
        down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
        formula = f"{_TABLE}formula" in cell.attrib
        text = "".join(cell.itertext()).strip() if formula or kind == "string" else ""
        for row, column in product(rows, columns):
            if down or across:
                markup.merged.append(Area(row, column, row + down, column + across))
            if cell.get(_CALC_TYPE) == "error" or (formula and _ERROR.fullmatch(text)):
                markup.errors[column][row] = text or "#VALUE!"
            elif formula and kind is None and not len(cell):
                markup.unsaved[column].append(row)
            elif kind == "time":
                days = _days(cell.attrib[f"{_OFFICE}time-value"])
                markup.times[column][row] = Timed(self._shown(cell, column), days)

    def _shown(self, cell: Element, column: int) -> Shown:
        default = self._column_styles[column] if column < len(self._column_styles) else None
        return "elapsed" if cell.get(f"{_TABLE}style-name", default) in self._elapsed else "clock"


def _count(element: Element, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)


def _days(duration: str) -> float:
    """From ISO 8601's PT30H15M00S."""
    if not (found := _DURATION.fullmatch(duration)):
        raise ValueError(duration)
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    return (-1 if found[1] else 1) * (days + hours / 24 + minutes / 1440 + seconds / 86_400)
