"""The markup of an .xlsx sheet."""

import re
from functools import lru_cache
from html import escape
from string import digits
from xml.etree.ElementTree import fromstring
from xml.parsers import expat

from slopewise.tables import limits
from slopewise.tables.formats.markup import (
    Area,
    Markup,
    Results,
    Shown,
    Timed,
    check_extent,
    shown_by,
)
from slopewise.tables.formats.package import Package

_TRUE = ("1", "true")
# fastexcel gives up on a sheet that has any other, such as #SPILL!.
_CLASSIC_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
# It gives up on these too, which R's openxlsx has written.
_PADDED_NUMBER = rb"v>\s+[-+.0-9]"
# Parsing costs more than reading the values, so a sheet that has none of these is spared it.
_SIGNS = (
    rb"mergeCell",
    rb"hidden\s*=\s*.[1t]",
    rb"ht\s*=\s*.0[.0]*[\"']",
    rb'"e"',
    rb"'e'",
    rb"<f",
    rb":f[\s/>]",
)


class XmlBook:
    def __init__(self, package: Package) -> None:
        self._package = package
        book = fromstring(package.read(package.book))
        self._links = [
            next(link for key, link in sheet.items() if key.rpartition("}")[2] == "id")
            for sheet in book.iterfind("{*}sheets/{*}sheet")
        ]
        self._from_1904 = any(e.get("date1904") in _TRUE for e in book.iterfind("{*}workbookPr"))
        self._stale = any(e.get("fullCalcOnLoad") in _TRUE for e in book.iterfind("{*}calcPr"))
        self._styles = _time_styles(package.styles() or b"<styleSheet/>")

    def markup(self, sheet: int) -> Markup:
        path = self._package.path(self._links[sheet])
        xml = self._package.read(path)
        padded = re.search(_PADDED_NUMBER, xml) is not None
        signs = (re.search(sign, xml) for sign in _SIGNS)
        if not (padded or self._styles or any(signs) or _may_be_vast(xml)):
            return Markup()
        walk = _Walk(self._styles, self._stale, padded)
        markup = walk.through(xml)
        markup.from_1904 = self._from_1904
        if walk.mends:
            markup.mended = self._package.with_part(path, _mended(xml, walk.mends))
        return markup


class _Walk:
    """One pass over a sheet. Text is gathered only in the few cells where it matters."""

    def __init__(self, styles: dict[str, Shown], stale: bool, padded: bool) -> None:
        self.mends: list[tuple[slice, bytes]] = []
        self._styles, self._stale, self._padded = styles, stale, padded
        self._markup, self._results = Markup(), Results()
        self._row = self._column = self._last_row = self._last_column = -1
        self._cell: dict[str, str] = {}
        self._formula = self._past_cells = False
        self._value: list[str] | None = None
        self._value_start = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start

    def through(self, xml: bytes) -> Markup:
        self._parser.Parse(xml, True)
        check_extent(self._last_row + 1, self._last_column + 1)
        self._results.mark_unsaved(self._markup)
        return self._markup

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            self._cell, self._formula, self._value = attributes, False, None
            if address := attributes.get("r"):
                self._row, self._column = _position(address)
            else:
                self._column += 1
        elif tag in ("v", "is", "f") and not self._past_cells:
            self._last_row = max(self._last_row, self._row)
            self._last_column = max(self._last_column, self._column)
            self._formula |= tag == "f"
            cell = self._cell
            special = cell.get("t") == "e" or cell.get("s", "0") in self._styles
            if special or self._formula or self._padded:
                self._parser.EndElementHandler = self._end
                if tag != "f":
                    self._value = []
                    self._parser.CharacterDataHandler = self._text
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if attributes.get("hidden") in _TRUE or float(attributes.get("ht", 1)) == 0:
                self._markup.hidden.append(range(self._row, self._row + 1))
        elif tag == "mergeCell":
            first, _, last = attributes["ref"].replace("$", "").partition(":")
            self._markup.merged.append(Area(*_position(first), *_position(last or first)))
        elif tag in ("conditionalFormatting", "dataValidations", "sparklineGroups"):
            self._past_cells = True  # these have formulas of their own

    def _text(self, text: str) -> None:
        if self._value is not None:
            if not self._value:
                self._value_start = self._parser.CurrentByteIndex
            self._value.append(text)

    def _end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "v":
            self._parser.CharacterDataHandler = None
            value = "".join(self._value or ())
            kind, span = (
                self._cell.get("t", "n"),
                slice(self._value_start, self._parser.CurrentByteIndex),
            )
            if kind == "e" and value and value not in _CLASSIC_ERRORS:
                self.mends.append((span, b"#VALUE!"))
            elif kind == "n" and value != value.strip():
                self.mends.append((span, escape(value.strip()).encode()))
        elif tag == "c":
            self._parser.EndElementHandler = self._parser.CharacterDataHandler = None
            self._record(self._cell.get("t", "n"), "".join(self._value or ()).strip())

    def _record(self, kind: str, value: str) -> None:
        row, column, markup = self._row, self._column, self._markup
        if not value:
            gave_empty_text = kind in ("str", "inlineStr") and self._value is not None
            if self._formula and not gave_empty_text:
                markup.unsaved[column].append(row)
            return
        if kind == "e":
            markup.errors[column][row] = value
            return
        if self._formula and self._stale:
            self._results.add(row, column, like_stand_in=value == "0")
        if kind == "n" and (shown := self._styles.get(self._cell.get("s", "0"))):
            markup.times[column][row] = Timed(shown, float(value))


def _time_styles(xml: bytes) -> dict[str, Shown]:
    styles = fromstring(xml)
    formats = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = {int(one.attrib["numFmtId"]): one.get("formatCode", "") for one in formats}
    numbers = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at): shown for at, n in enumerate(numbers) if (shown := shown_by(n, codes))}


def _may_be_vast(xml: bytes) -> bool:
    """Whether anything in it looks like a column, or a row, far enough out to pass the limit."""
    columns = set(re.findall(rb"r=.([A-Za-z]{2,3})[0-9]", xml))
    width = 1 + max((_column(letters.decode()) for letters in columns), default=25)
    fewest = str(limits.SHEET_CELLS // width)
    far_row = f"(?:[{fewest[0]}-9]|[0-9][0-9])" + "[0-9]" * (len(fewest) - 1)
    return re.search(f"r=.[A-Za-z]*{far_row}".encode(), xml) is not None


def _mended(xml: bytes, mends: list[tuple[slice, bytes]]) -> bytes:
    pieces, done = [], 0
    for span, text in mends:
        pieces += [xml[done : span.start], text]
        done = span.stop
    return b"".join([*pieces, xml[done:]])


def _position(address: str) -> tuple[int, int]:
    letters = address.rstrip(digits)
    return int(address[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(c) - 64) * 26**place for place, c in enumerate(reversed(letters.upper()))) - 1
