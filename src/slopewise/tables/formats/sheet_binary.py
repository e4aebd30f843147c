"""The markup of Excel's binary workbooks. Records have their names in MS-XLS and MS-XLSB."""

from collections.abc import Iterator
from enum import IntEnum
from struct import iter_unpack, pack, unpack, unpack_from

from slopewise.tables.formats import compound
from slopewise.tables.formats.markup import Area, Markup, Results, Timed, check_extent, shown_by
from slopewise.tables.formats.package import Package

_XLSB_ROWS, _XLSB_COLUMNS = 2**20, 2**14
_ERRORS = {
    0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A",
    43: "#GETTING_DATA",
}  # fmt: skip


class Xls(IntEnum):
    FORMULA = 0x06
    EOF = 0x0A
    DATE_1904 = 0x22
    BOUND_SHEET = 0x85
    MUL_RK = 0xBD
    XF = 0xE0
    MERGE_CELLS = 0xE5
    LABEL_SST = 0xFD
    NUMBER = 0x203
    LABEL = 0x204
    BOOL_ERR = 0x205
    ROW = 0x208
    RK = 0x27E
    FORMAT = 0x41E
    BOF = 0x809


_XLS_CELLS = {Xls.FORMULA, Xls.MUL_RK, Xls.LABEL_SST, Xls.NUMBER, Xls.LABEL, Xls.BOOL_ERR, Xls.RK}


class Xlsb(IntEnum):
    ROW_HDR = 0
    CELL_RK = 2
    CELL_ERROR = 3
    CELL_REAL = 5
    FMLA_STRING = 8
    FMLA_NUM = 9
    FMLA_ERROR = 11
    FMT = 44
    XF = 47
    BEGIN_SHEET_DATA = 145
    END_SHEET_DATA = 146
    WB_PROP = 153
    BUNDLE_SH = 156
    CALC_PROP = 157
    MERGE_CELL = 176
    BEGIN_CELL_XFS = 617


class _Styled:
    def __init__(self, formats: list[int], codes: dict[int, str], from_1904: bool) -> None:
        self.shown = {at: s for at, number in enumerate(formats) if (s := shown_by(number, codes))}
        self.from_1904 = from_1904

    def note(self, markup: Markup, row: int, column: int, style: int, value: bytes) -> None:
        """Record a number if it is a time. It is a double, or the packed 4 bytes called RK."""
        if shown := self.shown.get(style):
            days = _unpacked(value) if len(value) == 4 else unpack("<d", value)[0]
            markup.times[column][row] = Timed(shown, days)


class XlsBook:
    def __init__(self, data: bytes) -> None:
        self._stream = compound.stream(data, ("workbook", "book"))
        starts, formats, codes, from_1904 = [], [], {}, False
        unicode = unpack_from("<H", self._stream, 4)[0] >= 0x600  # Excel 97 and later
        for kind, body in self._records(0):
            if kind == Xls.BOUND_SHEET:
                starts.append(unpack_from("<I", body)[0])
            elif kind == Xls.XF:
                formats.append(unpack_from("<H", body, 2)[0])
            elif kind == Xls.FORMAT:
                encoding = "utf-16-le" if unicode and body[4] & 1 else "latin-1"
                text = body[5 if unicode else 3 :].decode(encoding, "replace")
                codes[unpack_from("<H", body)[0]] = text
            elif kind == Xls.DATE_1904:
                from_1904 = body[0] == 1
        self._styled = _Styled(formats, codes, from_1904)
        # fastexcel lays out every sheet as it opens the file, so all are checked first.
        self._sheets = [self._read_sheet(start) for start in starts]

    def markup(self, sheet: int) -> Markup:
        return self._sheets[sheet]

    def _read_sheet(self, start: int) -> Markup:
        markup, results = Markup(from_1904=self._styled.from_1904), Results()
        for kind, body in self._records(start):
            if kind in _XLS_CELLS:
                _require(body[3] == 0)  # the format has 256 columns
            if kind in (Xls.NUMBER, Xls.RK) and self._styled.shown:
                row, column, style = unpack_from("<3H", body)
                self._styled.note(markup, row, column, style, body[6:14])
            elif kind == Xls.MUL_RK and self._styled.shown:
                row, first = unpack_from("<2H", body)
                for column, (style, value) in enumerate(iter_unpack("<H4s", body[4:-2]), first):
                    self._styled.note(markup, row, column, style, value)
            elif kind == Xls.FORMULA:
                self._read_formula(body, markup, results)
            elif kind == Xls.BOOL_ERR and body[7]:
                row, column = unpack_from("<2H", body)
                markup.errors[column][row] = _ERRORS[body[6]]
            elif kind == Xls.ROW and body[12] & 0x20:
                row = unpack_from("<H", body)[0]
                markup.hidden.append(range(row, row + 1))
            elif kind == Xls.MERGE_CELLS:
                for top, bottom, left, right in iter_unpack("<4H", body[2:]):
                    markup.merged.append(Area(top, left, bottom, right))
        results.mark_unsaved(markup)
        return markup

    def _read_formula(self, body: bytes, markup: Markup, results: Results) -> None:
        row, column, style, result, flags = unpack_from("<3H8sH", body)
        is_number = result[6:] != b"\xff\xff"
        if is_number:
            self._styled.note(markup, row, column, style, result)
        elif result[0] == 2:
            markup.errors[column][row] = _ERRORS[result[2]]
        empty_text = not is_number and result[0] == 3
        to_recalculate = bool(flags & 3) and not any(result)
        results.add(row, column, like_stand_in=empty_text or to_recalculate)

    def _records(self, at: int) -> Iterator[tuple[int, bytes]]:
        """Those of the part that starts here, without the charts inside it."""
        depth = 0
        while at + 4 <= len(self._stream):
            kind, size = unpack_from("<HH", self._stream, at)
            at += 4 + size
            depth += (kind == Xls.BOF) - (kind == Xls.EOF)
            if depth <= 0:
                return
            if depth == 1:
                yield kind, self._stream[at - size : at]


class XlsbBook:
    def __init__(self, package: Package) -> None:
        self._package = package
        book = list(_records(package.read(package.book)))
        self._links = [_wide_text(body, 8) for kind, body in book if kind == Xlsb.BUNDLE_SH]
        formats: list[int] = []
        codes = {}
        for kind, body in _records(package.styles() or b""):
            if kind == Xlsb.FMT:
                codes[unpack_from("<H", body)[0]] = _wide_text(body, 2)
            elif kind == Xlsb.BEGIN_CELL_XFS:
                formats.clear()  # those before it belong to named styles
            elif kind == Xlsb.XF:
                formats.append(unpack_from("<H", body, 2)[0])
        from_1904 = any(body[0] & 1 for kind, body in book if kind == Xlsb.WB_PROP)
        self._styled = _Styled(formats, codes, from_1904)
        self._stale = any(_is_uncalculated(body) for kind, body in book if kind == Xlsb.CALC_PROP)

    def markup(self, sheet: int) -> Markup:
        markup, row, width = Markup(from_1904=self._styled.from_1904), 0, 0
        path = self._package.path(self._links[sheet])
        bounds, results = [], Results()
        for kind, body in _records(self._package.read(path)):
            if kind == Xlsb.ROW_HDR:
                row = unpack_from("<I", body)[0]
                _require(row < _XLSB_ROWS)
                if body[11] & 0x10:
                    markup.hidden.append(range(row, row + 1))
            elif Xlsb.CELL_RK <= kind <= Xlsb.FMLA_ERROR:
                column, style = unpack_from("<II", body)
                _require(column < _XLSB_COLUMNS)
                width = max(width, column + 1)
                check_extent(row + 1, width)
                if kind in (Xlsb.CELL_ERROR, Xlsb.FMLA_ERROR):
                    markup.errors[column][row] = _ERRORS[body[8]]
                elif kind in (Xlsb.CELL_RK, Xlsb.CELL_REAL, Xlsb.FMLA_NUM):
                    self._styled.note(markup, row, column, style & 0xFFFFFF, body[8:16])
                if self._stale and kind in (Xlsb.FMLA_NUM, Xlsb.FMLA_STRING):
                    result = body[8:16] if kind == Xlsb.FMLA_NUM else body[8:12]  # text's length
                    results.add(row, column, like_stand_in=not any(result))
            elif kind in (Xlsb.BEGIN_SHEET_DATA, Xlsb.END_SHEET_DATA):
                bounds.append(kind)
            elif kind == Xlsb.MERGE_CELL:
                top, bottom, left, right = unpack_from("<4I", body)
                markup.merged.append(Area(top, left, bottom, right))
        _require("chartsheets" in path or bounds == [Xlsb.BEGIN_SHEET_DATA, Xlsb.END_SHEET_DATA])
        results.mark_unsaved(markup)
        return markup


def _is_uncalculated(properties: bytes) -> bool:
    """Whether it names no program that calculated it, or asks to be calculated when opened."""
    engine, flags = unpack_from("<I20xB", properties)
    return not engine or bool(flags & 1)


def _require(sound: bool) -> None:
    """fastexcel can hang on a damaged file, or ask for all the memory."""
    if not sound:
        raise ValueError("the records are damaged")


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(part):
        kind, at = _seven_bits_a_byte(part, at)
        size, at = _seven_bits_a_byte(part, at)
        _require(at + size <= len(part))
        yield kind, part[at : at + size]
        at += size


def _seven_bits_a_byte(part: bytes, at: int) -> tuple[int, int]:
    """A number of up to four bytes, and where it ends."""
    number = 0
    for place in range(4):
        number |= (part[at + place] & 0x7F) << 7 * place
        if part[at + place] < 0x80:
            break
    return number, at + place + 1


def _wide_text(body: bytes, at: int) -> str:
    length = unpack_from("<I", body, at)[0]
    return body[at + 4 : at + 4 + 2 * length].decode("utf-16-le", "replace")


def _unpacked(value: bytes) -> float:
    """An RK number: a whole number or the top of a double, perhaps in hundredths."""
    (bits,) = unpack("<i", value)
    number: float = bits >> 2 if bits & 2 else unpack("<d", pack("<4xi", bits & ~3))[0]
    return number / 100 if bits & 1 else number
