"""What workbooks record beside their values, in each of their formats."""

import re
import struct
from datetime import date, datetime
from io import BytesIO
from random import Random
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter

from slopewise.design.naming import Naming
from slopewise.errors import SlopewiseError
from slopewise.prose.edits import edit_sentences
from slopewise.request.base import Request
from slopewise.tables.formats.markup import shown_by

# One sheet in every format. Its second row is hidden, and its first two doses are one cell.
NAMES = ["dose", "stay", "seen", "ratio"]
STAYS, SEEN, RATIOS = [1.25, 0.5, 70.5], [0.25, 0.5, 1.25], [1.0, 2.0, "#DIV/0!"]
NUMBER_FORMATS = [0, 46, 20]  # General, [h]:mm:ss and h:mm
ROWS = list(zip([5.0, None, 10.0], STAYS, SEEN, RATIOS, strict=True))
STYLES = [0, 1, 2, 0]


def zipped(parts):
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def unzipped(data):
    archive = ZipFile(BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def written(fill, **options):
    with xlsxwriter.Workbook(packed := BytesIO(), {"in_memory": True, **options}) as book:
        fill(book.add_worksheet("S"), lambda code: book.add_format({"num_format": code}))
    return packed.getvalue()


def xlsx():
    def fill(sheet, style):
        sheet.write_row("A1", NAMES)
        sheet.merge_range("A2:A3", 5)
        sheet.write("A4", 10)
        sheet.write_column("B2", STAYS, style(46))
        sheet.write_column("C2", SEEN, style(20))
        sheet.write_column("D2", RATIOS[:2])
        sheet.write_formula("D4", "=1/0", None, "#DIV/0!")
        sheet.set_row(2, options={"hidden": True})

    return written(fill)


def xlsx_with_prefixes():
    parts = unzipped(xlsx())
    xml = re.sub(rb"<(/?)(?=[a-zA-Z])", rb"<\1x:", parts["xl/worksheets/sheet1.xml"])
    parts["xl/worksheets/sheet1.xml"] = xml.replace(b"xmlns=", b"xmlns:x=").replace(b'"', b"'")
    return zipped(parts)


def ods():
    def cell(value, style, more=""):
        if value is None:
            return "<table:covered-table-cell/>"
        if isinstance(value, str):
            more = ' table:formula="of:=1/0"' if value.startswith("#") else ""
            told = 'office:value-type="string"'
        elif style:
            told = f'office:value-type="time" office:time-value="PT{value * 24:.0f}H00M00S"'
        else:
            told = f'office:value-type="float" office:value="{value}"'
            more = ' table:number-rows-spanned="2"' if value == 5 else ""
        start = f'<table:table-cell table:style-name="ce{style}" {told}{more}>'
        return f"{start}<text:p>{value}</text:p></table:table-cell>"

    shown = ["visible", "visible", "filter", "visible"]
    rows = "".join(
        f'<table:table-row table:visibility="{how}">{"".join(map(cell, row, STYLES))}'
        "</table:table-row>"
        for row, how in zip([NAMES, *ROWS], shown, strict=True)
    )
    spaces = {name: name for name in ("office", "table", "text", "style")} | {"number": "datastyle"}
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>"
        '<number:time-style style:name="N1" number:truncate-on-overflow="false"><number:hours/>'
        '</number:time-style><style:style style:name="ce1" style:data-style-name="N1"/>'
        '</office:automatic-styles><office:body><office:spreadsheet><table:table table:name="S">'
        f'{rows}<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def xls():
    def record(kind, layout="", *values):
        body = struct.pack(f"<{layout}", *values)
        return struct.pack("<HH", kind, len(body)) + body

    def opening(start):
        styles = b"".join(record(0xE0, "HH16x", 0, number) for number in NUMBER_FORMATS)
        sheet = record(0x85, "IxxBx1s", start, 1, b"S")
        return record(0x809, "HH12x", 0x600, 5) + styles + sheet + record(0x0A)

    cells = [record(0x208, "H10xI", 2, 0x20)]
    cells += [
        record(0x204, f"4Hx{len(name)}s", 0, at, 0, len(name), name.encode())
        for at, name in enumerate(NAMES)
    ]
    for row, values in enumerate(ROWS, 1):
        for at, (value, style) in enumerate(zip(values, STYLES, strict=True)):
            if isinstance(value, str):
                cells.append(record(0x205, "3HBB", row, at, 0, 7, 1))
            elif style == 1:  # in hundredths, as an RK number
                cells.append(record(0x27E, "3Hi", row, at, style, round(100 * value) << 2 | 3))
            elif value is not None:
                cells.append(record(0x203, "3Hd", row, at, style, value))
    cells.append(record(0xE5, "5H", 1, 1, 2, 0, 0))
    sheet = record(0x809, "HH12x", 0x600, 0x10) + b"".join(cells) + record(0x0A)
    return compound_file((opening(len(opening(0))) + sheet).ljust(4096, b"\0"))


def compound_file(stream):
    """Sector 0 is the table of sectors, 1 is the directory, and 2 to 9 are the stream."""

    def entry(name, kind, child, start, size):
        spelt = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBx3i36xiQ", spelt, len(spelt), kind, -1, -1, child, start, size)

    header = struct.pack("<8s16x5H10x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9i", 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    table = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    entries = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, len(stream))
    return (
        header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + entries.ljust(512, b"\0") + stream
    )


def xlsb(results=(), engine=0, calculate_on_load=False):
    """`results` are those of formulas in a further column."""

    def record(kind, layout="", *values, texts=()):
        body = struct.pack(f"<{layout}", *values)
        body += b"".join(struct.pack("<I", len(text)) + text.encode("utf-16-le") for text in texts)
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(body)])
            + body
        )

    cells = [
        record(0, "I13x", 0),
        *(record(6, "II", at, 0, texts=[n]) for at, n in enumerate(NAMES)),
        *([record(6, "II", len(NAMES), 0, texts=["bmi"])] if results else []),
    ]
    for row, values in enumerate(ROWS, 1):
        cells.append(record(0, "I7xB5x", row, 0x10 if row == 2 else 0))
        for at, (value, style) in enumerate(zip(values, STYLES, strict=True)):
            if isinstance(value, str):
                cells.append(record(3, "IIB", at, 0, 7))
            elif value is not None:
                cells.append(record(5, "IId", at, style, value))
        if results:
            cells.append(record(9, "IId10x", len(NAMES), 0, results[row - 1]))
    sheet = [record(148, "4I", 0, 3, 0, 3), record(145), *cells, record(146)]
    styles = [record(47, "HH12x", 0, number) for number in NUMBER_FORMATS]
    book = [
        record(156, "II", 0, 1, texts=["r1", "S"]),
        record(144),
        record(157, "I20xH", engine, calculate_on_load),
        record(132),
    ]
    links = "".join(
        f'<Relationship Id="r{number}" Type="relationships/{kind}" Target="{target}"/>'
        for number, kind, target in [
            (1, "worksheet", "worksheets/1.bin"),
            (2, "styles", "styles.bin"),
        ]
    )
    return zipped(
        {
            "xl/workbook.bin": b"".join(book),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>",
            "xl/styles.bin": b"".join([record(617, "I", 3), *styles, record(618)]),
            "xl/worksheets/1.bin": b"".join([*sheet, record(176, "4I", 1, 2, 0, 0)]),
        }
    )


FORMATS = [xlsx, xlsx_with_prefixes, ods, xls, xlsb]


@pytest.mark.parametrize("make", FORMATS)
def test_every_format_gives_its_markup(read, refusal, file, make):
    path = file(make(), "book")
    assert "1 hidden row of book (row 2)" in refusal(path, "dose")
    reading = read(path, "dose stay seen", hidden="keep")
    assert reading.columns == {"dose": [5, 5, 10], "stay": STAYS, "seen": [6, 12, 30]}
    assert "stay holds times, counted in days" in reading.notes
    assert "seen holds times, counted in hours" in reading.notes
    assert "'#DIV/0!' among its numbers in row 3" in refusal(path, "ratio", hidden="keep")
    reading = read(path, "stay", hidden="skip")
    assert reading.rows == read(path, "stay", exclude=2).rows == [1, 3]
    assert "Left out 1 hidden row" in reading.notes
    assert "held no data" not in reading.notes


@pytest.mark.parametrize("make", FORMATS)
def test_a_damaged_workbook_is_read_or_refused(read, file, make):
    random, whole, refused = Random(1), make(), 0
    parts = unzipped(whole) if whole.startswith(b"PK") else {"": whole}
    names = [name for name in parts if not re.search("theme|docProps|Types", name)]
    for _ in range(60):
        name = random.choice(names)
        part = bytearray(parts[name])
        for _ in range(random.choice([1, 1, 5])):
            at = random.randrange(len(part.rstrip(b"\0")))
            part[at] = random.choice([random.randrange(256), *b"019AZ-"])
        try:
            read(
                file(zipped(parts | {name: part}) if name else part, "book"),
                hidden="keep",
                exclude=3,
            )
        except SlopewiseError:
            refused += 1
    assert 0 < refused < 60


def test_methods_tell_of_hidden_rows():
    assert "rows hidden in the spreadsheet" in next(
        edit_sentences(Request(hidden="skip"), Naming())
    )
    assert not list(edit_sentences(Request(hidden="keep"), Naming()))


def test_only_a_workbook_has_hidden_rows(refusal, file):
    assert "hidden rows, and data.csv is delimited text" in refusal(file("x\n1\n"), hidden="skip")


@pytest.fixture
def sheet(tmp_path):
    def sheet(rows, merged=""):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for area in merged.split():
            book.active.merge_cells(area)
        book.save(path := tmp_path / "book.xlsx")
        return path

    return sheet


BODY = [["a", 120, 80, 115], ["b", 131, 85, 122], ["c", 142, 93, 138]]


@pytest.mark.parametrize("merged", ["A1:A2 B1:C1", "B1:C1"])
@pytest.mark.parametrize("needs", ["", "id", "dbp"])
def test_headings_in_two_tiers(read, sheet, merged, needs):
    rows = [["id", "Before", None, "After", None], [None, "sbp", "dbp", "sbp", "pulse"]]
    path = sheet(rows + [[*row, 60] for row in BODY], f"{merged} D1:E1")
    whole = {"id": list("abc"), "Before sbp": [120, 131, 142], "dbp": [80, 85, 93]}
    whole |= {"After sbp": [115, 122, 138], "pulse": [60] * 3}
    assert read(path, needs).columns == ({needs: whole[needs]} if needs else whole)


def test_one_heading_over_two_columns(read, sheet):
    rows = [["id", "bp", None, "after"], *BODY]
    assert list(read(sheet(rows, "B1:C1")).columns) == ["id", "bp 1", "bp 2", "after"]


def test_cells_merged_only_for_their_looks(read, sheet):
    rows = [["x", None, "y"], [], [1, None, 2], [], [3, None, 5], []]
    reading = read(sheet(rows, "A1:B2 C1:C2 A3:B4 C3:C4 A5:B6 C5:C6"), "x y")
    assert reading.columns == {"x": [1, 3], "y": [2, 5]}


def test_a_heading_that_reaches_down_takes_no_row_of_data(read, sheet):
    rows = [["id", "sbp", "dbp", "remarks"], *(row[:3] for row in BODY)]
    assert read(sheet(rows, "D1:D2"), "sbp")["sbp"] == [120, 131, 142]


def test_a_cell_merged_across(read, sheet):
    rows = [["id", "left", "right"], ["a", 1.5], ["Site B"], ["b", 2, 3], ["c", 4, 6]]
    reading = read(sheet(rows, "B2:C2 A3:C3"), "right")
    assert [value for value in reading["right"] if value] == [1.5, 3, 6]


def test_formulas_with_no_saved_value(read, refusal, sheet, file):
    path = sheet([["x", "y"], [1, 2], [2, "=A3*2"], [3, 7], ["=A4+1", "=A5*2"]])
    assert "no saved value in row 2 (book.xlsx, cell B3)" in refusal(path, "y")
    assert "no saved value in row 4" in refusal(path, "x")
    assert read(path, "y", exclude=[2, 4])["y"] == [2, 7]
    assert read(path, "y", exclude=4, correct="y:2=4")["y"] == [2, 4, 7]

    def fill(sheet, style):
        sheet.write_row("A1", ["zeroed", "saved"])
        for row in range(1, 4):
            sheet.write_formula(row, 0, "=1+1")
            sheet.write_formula(row, 1, "=ROW()-2", None, row - 1)

    path = file(written(fill), "book.xlsx")
    assert "no saved value in row 1" in refusal(path, "zeroed")
    assert read(path, "saved")["saved"] == [0, 1, 2]


def test_numbers_saved_with_padding(read, sheet, file):
    parts = unzipped(sheet([["x"], [41], [5.5], [100]]).read_bytes())
    name = "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace(b">41<", b"> 41<").replace(b">5.5<", b">  5.5 <")
    assert read(file(zipped(parts), "book.xlsx"))["x"] == [41, 5.5, 100]


def test_a_formula_that_gave_empty_text_is_missing(read, sheet, file):
    parts = unzipped(sheet([["x", "y"], [1, 2], [2, '=""'], [4, 3]]).read_bytes())
    name = "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace(b'r="B3"', b'r="B3" t="str"')
    assert read(file(zipped(parts), "book.xlsx"), "y")["y"] == [2, None, 3]


def test_a_new_kind_of_error_stops_only_its_own_column(read, refusal, file):
    parts = unzipped(xlsx())
    name = "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace(b"#DIV/0!", b"#SPILL!")
    path = file(zipped(parts), "book.xlsx")
    assert read(path, "stay", hidden="keep")["stay"] == STAYS
    assert "'#SPILL!' among its numbers" in refusal(path, "ratio", hidden="keep")


@pytest.mark.parametrize(("from_1904", "serial"), [(False, 45352), (True, 43890)])
def test_serial_numbers_that_the_file_calls_dates(read, file, from_1904, serial):
    def fill(sheet, style):
        sheet.write_row("A1", ["chinese", "clock", "plain"])
        sheet.write_column("A2", [serial, serial + 1], style(31))
        sheet.write_column("B2", [serial + 0.5, serial + 0.75], style("h:mm"))
        sheet.write_column("C2", [serial, serial + 1])

    assert read(file(written(fill, date_1904=from_1904), "book.xlsx")).columns == {
        "chinese": [date(2024, 3, 1), date(2024, 3, 2)],
        "clock": [datetime(2024, 3, 1, 12), datetime(2024, 3, 1, 18)],
        "plain": [serial, serial + 1],
    }


def test_times_among_other_cells(read, refusal, file):
    def book(other):
        def fill(sheet, style):
            sheet.write_column("A1", ["t", -0.5, 1 / 3, other, 2], style("[h]:mm"))
            sheet.write("A4", other)

        return file(written(fill), "book.xlsx")

    assert read(book("NA"))["t"] == [-0.5, 1 / 3, None, 2]
    assert read(book("36:00:00"))["t"] == [-0.5, 1 / 3, 1.5, 2]
    assert "row 3" in refusal(book(8))


@pytest.mark.parametrize(
    ("shown", "codes"),
    [
        ("elapsed", ["[h]:mm", "[mm]:ss", "mm:ss.0", 'd "days" h:mm', "[Red][hh]:mm;@"]),
        ("clock", ["hh:mm", "[$-F400]h:mm:ss\\ AM/PM", 'h"h"mm']),
        (
            None,
            ["General", '0.0 "hours"', "0\\h", "dd/mm hh:mm", "yyyy-mm-dd", "0.0E+00", "[$CHF] 0"],
        ),
    ],
)
def test_what_a_number_format_shows(shown, codes):
    assert [shown_by(164, {164: code}) for code in codes] == [shown] * len(codes)


def test_formulas_that_a_binary_workbook_never_calculated(read, refusal, file):
    for made in (xlsb([0, 0, 0]), xlsb([0, 0, 0], 191029, calculate_on_load=True)):
        assert "no saved value in row 1" in refusal(file(made, "book"), "bmi", hidden="keep")
    assert read(file(xlsb([0, 0, 0], 191029), "book"), "bmi", hidden="keep")["bmi"] == [0, 0, 0]
    assert read(file(xlsb([0, 21, 0]), "book"), "bmi", hidden="keep")["bmi"] == [0, 21, 0]
