"""What fastexcel does not tell of a zipped workbook: its size, and the cells that hold errors."""

import re
from collections import defaultdict
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile, is_zipfile

from slopewise.errors import SlopewiseError
from slopewise.tables import limits
from slopewise.tables.cells.text import quoted
from slopewise.tables.formats.content import Content

_ADDRESS = rb' r="([A-Z]+)([0-9]+)"'


def check_size(content: Content) -> None:
    size = content.size
    with content.opened() as file:
        if is_zipfile(file):
            size = sum(member.file_size for member in ZipFile(file).infolist())
    if size > limits.WORKBOOK_BYTES:
        raise SlopewiseError(
            f"{content.title} unpacks to over {limits.WORKBOOK_BYTES / 1e9:g} GB, the limit for a "
            "workbook. Save the sheet as CSV, which has none.",
            "data",
        )


def error_cells(content: Content, sheet: str) -> dict[int, dict[int, str]]:
    """Errors such as #DIV/0! in an .xlsx sheet, by column and row from 0.

    A sheet too large to lay out as a grid is refused, which one far-off cell can make it.
    """
    xml = _sheet_xml(content, sheet)
    _check_extent(xml, f"Sheet {quoted(sheet)} of {content.title}")
    errors: dict[int, dict[int, str]] = defaultdict(dict)
    for match in re.finditer(rb' t="e"[^>/]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>([^<]*)', xml):
        if cell := re.search(_ADDRESS, xml[xml.rfind(b"<", 0, match.start()) : match.end()]):
            errors[_column_index(cell[1])][int(cell[2]) - 1] = match[1].decode()
    return errors


def _sheet_xml(content: Content, sheet: str) -> bytes:
    with content.opened() as file:
        if not is_zipfile(file) or "xl/workbook.xml" not in (book := ZipFile(file)).namelist():
            return b""
        sheets = fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        keys = next(entry.attrib.values() for entry in sheets if entry.get("name") == sheet)
        links = fromstring(book.read("xl/_rels/workbook.xml.rels"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") in keys)
        return book.read(target[1:] if target.startswith("/") else f"xl/{target}")


def _check_extent(xml: bytes, title: str) -> None:
    last_row = xml.rfind(b"<row ", 0, max(xml.rfind(b"</c>"), 0))
    if not (row := re.search(rb' r="([0-9]+)"', xml[max(last_row, 0) :][:500])):
        return
    height = int(row[1])
    if height * _column_index(b"XFD") > limits.SHEET_CELLS:
        columns = set(re.findall(rb'<c r="([A-Z]{2,3})[0-9]+"[^>/]*>', xml))
        width = max(map(_column_index, columns), default=0) + 1
        if height * width > limits.SHEET_CELLS:
            raise SlopewiseError(
                f"{title} reaches to cell {column_letters(width - 1)}{height}, past the limit of "
                f"{limits.SHEET_CELLS:,} cells. Clear any stray cells, or save the table as CSV.",
                "data",
            )


def _column_index(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def column_letters(index: int) -> str:
    """0 is A and 26 is AA."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)
