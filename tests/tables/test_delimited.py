"""Text files, as people and programs save them."""

import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.opening import open_table

BODY = [
    "P1,Málaga,55,30.4",
    "P2,Genève,44,24.6",
    "P3,Köln,61,27.5",
    "P4,Köln,38,22.1",
    "P5,Málaga,50,25.3",
    "P6,Genève,47,31.8",
]
CLEAN = "\n".join(["id,site,age,bmi", *BODY, ""])
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
COLUMNS = {
    "site": ["Málaga", "Genève", "Köln", "Köln", "Málaga", "Genève"],
    "age": [55, 44, 61, 38, 50, 47],
    "bmi": [30.4, 24.6, 27.5, 22.1, 25.3, 31.8],
}
SAVINGS = {
    "bom": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed ends": CLEAN.replace("\n", "\r", 3).replace("\n", "\r\n", 2).rstrip(),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "cp1252": EUROPEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bars": CLEAN.replace(",", "|"),
    "aligned": " " + CLEAN.replace(",", "   ").replace("\n", " \n"),
    "sep line": "sep=;\n" + EUROPEAN,
    "european title": "Study of age, weight, and site\n\n" + EUROPEAN,
    "spaces": CLEAN.replace(",", " , "),
    "spaced quotes": CLEAN.replace(",Köln", ', "Köln"').replace("P1", '"P, 1"'),
    "stray quotes": CLEAN.replace("P1", "5'11\" tall").replace("P4", "6'1\" tall"),
    "line break": CLEAN.replace("P2", '"two\nlines, ""quoted"""'),
    "title": "Blood pressure,,,\nExported,2026-03-02,,\n,,,\n" + CLEAN,
    "group names": "Who,Who,Measured,Measured\n" + CLEAN,
    "empty rows": CLEAN.replace("P3", "\n,,,\n  \nP3") + ",,,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "rows end in commas": "id,site,age,bmi\n" + "".join(f"{line},\n" for line in BODY),
    "header ends in a comma": CLEAN.replace("bmi", "bmi,"),
    "total": CLEAN + "Total,,295,161.7\n",
    "bare total": CLEAN + ",,295,161.7\n",
    "subtotals": CLEAN.replace("P4", "Subtotal,,160,82.5\nP4") + "Subtotal,,135,79.2\n",
    "statistics": CLEAN + "\nMean,,49.2,26.95\nSD,,8.1,3.7\nMax,,61,31.8\n",
    "footnotes": CLEAN + "Total,,295,161.7\n\nSource: the clinic, 2025\n* measured twice",
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_reads_as_the_clean_file(read, file, saving):
    path = file(SAVINGS[saving])
    assert read(path, "site age bmi").columns == COLUMNS
    unaided = open_table(Request.make(data=path))
    assert unaided.names == ["id", "site", "age", "bmi"]


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_streams_as_the_clean_file(read, file, streaming, monkeypatch, saving):
    monkeypatch.setattr(limits, "PIECE_BYTES", 50)
    assert read(file(SAVINGS[saving]), "site age bmi").columns == COLUMNS


def test_notes_say_what_was_skipped_and_rows_keep_their_numbers(read, file):
    reading = read(file("My study\n" + CLEAN.replace("P3", "\nP3") + "Total,,295,\n"), exclude=1)
    assert reading.rows == [2, 4, 5, 6, 7]
    assert all(word in reading.notes for word in ["'My study'", "row 3", "'Total'"])


@pytest.mark.parametrize(
    "text",
    [
        "surgery,age\nPartial,55\nTotal,61\nPartial,70\nPartial,48\nPartial,52\nTotal,66\n",
        "surgery,age\nPartial,55\nPartial,61\nPartial,70\nPartial,48\nPartial,52\nTotal,66\n",
        "rating,age\nGood,55\nPoor,61\nPoor,70\nGood,48\nGood,52\nAverage,66\n",
        "name,age\nAda,55\nBo,61\nCy,70\nDi,48\nEd,52\nMax,70\n",
        "state,age\nNY,55\nCA,61\nTX,70\nND,48\nOR,52\nSD,7\n",
        "dose,age\n1,55\n1,61\n2,70\n4,48\n8,52\n16,66\n",
        "city,age\nLeeds,55\nYork,61\nHull,70\nBath,48\nEly,52\nNew York,\n",
    ],
)
def test_data_that_only_looks_like_a_footer_is_kept(read, file, text):
    assert read(file(text), "age").rows == [1, 2, 3, 4, 5, 6]


def test_a_long_file_has_its_footer_and_late_oddities_read(read, refusal, file):
    rows = [f"P{i},site {i % 3},{i % 50},{i % 7}" for i in range(1, 20_001)]
    rows[15_000], rows[16_000] = "P,Köln,NA,2.6", ""
    text = "\n".join(["id,site,age,bmi", *rows, "Total,,490000,60000", "", "Source: clinic"])
    reading = read(file(text.encode("cp1252")), "site age bmi")
    assert reading.rows == [row for row in range(1, 20_001) if row != 16_001]
    assert reading.frame.row(15_000) == ("Köln", None, 2.6)
    message = refusal(file(text.replace("P19000,site 1,0,", "P19000,site 1,<5,")), "age")
    assert "row 19000 (data.csv, line 19001)" in message


@pytest.mark.parametrize("names", ["a", "a b c"])
@pytest.mark.parametrize("row", ["4,5", "4,5,6,7", "4,5,6,", "4,5\n4,5,6,7"])
@pytest.mark.parametrize("before", [0, 40])
def test_a_ragged_row_is_refused(refusal, file, monkeypatch, names, row, before):
    monkeypatch.setattr(limits, "PIECE_BYTES", 60)
    path = file("a,b,c\n" + "1,2,3\n" * before + row + "\n7,8,9" * 3)
    assert f"not 3, in row {before + 1} (data.csv, line {before + 2})" in refusal(path, names)


def test_a_ragged_row_can_be_excluded(read, file):
    path = file("a,b\n1,2\n3\n4,5,6\n7,8\n")
    assert read(path, exclude=[2, 3]).columns == {"a": [1, 7], "b": [2, 8]}


def test_lines_count_quoted_line_breaks_and_rows_do_not(refusal, file):
    path = file('Title\nnote,x\n"a\nb",1\nc,2\nd,3\ne,?\n')
    assert "row 4 (data.csv, line 7)" in refusal(path, "x")


@pytest.mark.parametrize(
    ("content", "name", "says"),
    [
        ("", "data.csv", "data.csv is empty"),
        (" \n\n", "data.csv", "data.csv is empty"),
        ("x,y", "data.csv", "no rows in data.csv"),
        ("1,2\n3,4\n", "data.csv", "no column names"),
        ('x,y\n1,a\n2,"b\n3,c\n', "data.csv", "line 3 of data.csv never ends"),
        ('x,y\n1,"a\n2,b\n3,"c" d\n', "data.csv", "quotation mark"),
        ('x,y,z\n1,",5\n2,b,6\n3,",7\n', "data.csv", "quotation mark"),
        ("x,x,y\n1,2,3\n", "data.csv", "Columns 1 and 2"),
        (gzip.compress(CLEAN.encode())[:-20], "data.csv.gz", "cut short"),
        (CLEAN.encode("utf-16")[:-1], "data.csv", "cut short"),
        (bytes(range(256)), "data.csv", "not text"),
        (b"%PDF-1.7\n", "data.csv", "not a kind of file"),
        (CLEAN, "data.xlsx", "named like a workbook"),
        (b"PK\x03\x04" + bytes(50), "data.csv", "is a workbook"),
        (b"PK\x03\x04" + bytes(50), "data.xlsx", "not a readable workbook"),
        (b"PAR1\x15\x04" + bytes(50), "data.parquet", "not a readable Parquet"),
        (b"$FL2" + bytes(50), "data.sav", "not a readable SPSS"),
        ('{"x": 1}\n{"x": ', "data.jsonl", "not a readable JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_broken_file_gets_one_sentence(refusal, file, content, name, says):
    assert says in refusal(file(content, name), "x")


def test_oddities_in_unused_columns_do_not_matter(read, file):
    path = file("x,u,u,,é\n1,<5,a,,é\n2,7,A,?,".encode() + b"\n3,1,a,,b\n")
    assert read(path, "x")["x"] == [1, 2, 3]


def test_text_that_is_not_in_the_given_encoding(read, refusal, file):
    path = file("x,city\n1,Łódź\n".encode("cp1250"))
    assert read(path, "city", encoding="cp1250")["city"] == ["Łódź"]
    assert read(path, "x", encoding="utf-8")["x"] == [1]
    assert "encoding=" in refusal(path, "city", encoding="utf-8")
    assert "no encoding" in refusal(path, "city", encoding="latin-99")


@pytest.mark.parametrize(
    ("text", "encoding"), [("5 µg", "cp1252"), ("Größe", "cp1252"), ("37 °C, Hélène", "cp1252")]
)
def test_encodings_are_found(read, file, text, encoding):
    assert read(file(f"x;w\n1;{text}\n2;{text}\n".encode(encoding)), "w")["w"] == [text] * 2


def test_a_value_spelt_like_a_column_is_not_taken_for_the_header(refusal, file):
    assert "no column 'y'" in refusal(file("yield,smoker\n1,n\n2,y\n3,n\n"), "y")


def test_header_and_separator_can_be_given(read, file):
    path = file("a:b\n2019:2020\n1:2\n")
    assert read(path, header=2, separator=":").columns == {"2019": [1], "2020": [2]}


def test_one_column(read, file):
    assert read(file("birth weight\n1.5\n\n2\n")).columns == {"birth weight": [1.5, 2]}


def test_standard_input(read, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert read("-", "site age bmi").columns == COLUMNS


def test_names_of_files(read, refusal, file, tmp_path):
    assert read(file(CLEAN, "wave [1].csv"), "age")["age"] == COLUMNS["age"]
    assert "Did you mean 'wave [1].csv'" in refusal(tmp_path / "wave 1.csv")
    assert "No file matches" in refusal(tmp_path / "*.sav")
    assert "is a folder" in refusal(tmp_path)


NOTES = st.text('ab ,;"\n\té', max_size=6)
ROWS = st.lists(
    st.tuples(NOTES, st.floats(-1e6, 1e6), st.sampled_from(["a b", "c,d", 'e"f'])),
    min_size=1,
    max_size=12,
)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(
    ROWS,
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(20, 400),
    st.sampled_from([0, 10**9]),
)
def test_what_csv_writes_is_read_back_at_any_piece_size(
    read, rows, separator, ending, quoting, piece, memory
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([("note", "x", "g"), *((note, f"{x:.17e}", g) for note, x, g in rows)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "PIECE_BYTES", piece)
        patch.setattr(limits, "MEMORY_BYTES", memory)
        reading = read(io.StringIO(text.getvalue()), "x g")
    assert reading.columns == {"x": [row[1] for row in rows], "g": [row[2] for row in rows]}
    assert reading.rows == list(range(1, len(rows) + 1))


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.text('xy1.,;" \t\r\n\0é', max_size=40), st.sampled_from(["", "x,y\n", "x,y\n1,2\n"]))
def test_any_text_is_read_or_refused(read, text, start):
    try:
        reading = read(io.StringIO(start + text))
    except SlopewiseError:
        return
    assert len(reading.rows) == reading.frame.height > 0
