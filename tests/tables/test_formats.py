"""Workbooks, statistical packages' files, and columnar files."""

from datetime import date

import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from slopewise.tables import limits

TABLE = pl.DataFrame(
    {
        "y": [1.2345678901234e-12, 2.5, None, 1.234, 1e15],
        "site": ["Köln", "Bern", "Köln", None, "Bern"],
        "visit": [date(2024, 1, day) for day in (1, 2, 3, 4, 5)],
    }
)
WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "xlsx": pl.DataFrame.write_excel,
    "parquet": pl.DataFrame.write_parquet,
    "arrow": pl.DataFrame.write_ipc,
    "arrows": pl.DataFrame.write_ipc_stream,
    "jsonl": pl.DataFrame.write_ndjson,
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(read, refusal, tmp_path, suffix):
    path = tmp_path / f"table.{suffix}"
    WRITERS[suffix](TABLE, path)
    reading = read(path, "y site visit")
    assert reading.columns == TABLE.to_dict(as_series=False)
    assert reading.levels("site") == ["Bern", "Köln"]
    assert read(path, "Y", exclude=[1, 5]).rows == [2, 3, 4]
    assert "only 5 rows" in refusal(path, "y", exclude=6)
    if suffix != "csv":
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 - 1])
        assert f"table.{suffix} is not a readable" in refusal(path, "y site visit")


@pytest.fixture
def workbook(tmp_path):
    def workbook(corner=(0, 0), **sheets):
        with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(corner[0] + index, corner[1], row)
        return path

    return workbook


def test_a_table_away_from_a1_with_a_title_and_totals(read, refusal, workbook):
    rows = [["Study"], [], ["id", "x"], ["a", 1], [], ["b", " 2.5"], ["c", 3], ["Total", 6.5]]
    reading = read(workbook((2, 27), Data=rows), "x")
    assert (reading["x"], reading.rows) == ([1, 2.5, 3], [1, 3, 4])
    rows[5][1] = "<2"
    assert "row 3 (book.xlsx, cell AC8)" in refusal(workbook((2, 27), Data=rows[:-1]), "x")


def test_the_sheet_with_the_columns_is_read(read, refusal, workbook):
    codebook = [["variable", "meaning"], ["x", "dose"], ["y", "effect"]]
    path = workbook(Codebook=codebook, Wave1=[["x", "y"], [1, 2]], Wave2=[["x", "z"], [3, 4]])
    assert read(path, "x z")["x"] == [3]
    assert "'Wave1'" in read(path, "y").notes
    assert "'Wave1' and 'Wave2'" in refusal(path, "x")
    assert read(path, "x", sheet="wave2")["x"] == read(path, "x", sheet=3)["x"] == [3]
    assert "Did you mean 'Wave2'" in refusal(path, "x", sheet="Wave 2")


def test_numbers_typed_as_text_beside_real_ones(read, workbook):
    rows = [["x", "z", "id"], ["30,4", 1.234, "007"], [1.234, 2.071, 7], ["22,1", "1,5", 8]]
    reading = read(workbook(Data=rows), as_labels=["id"])
    assert reading.columns == {
        "x": [30.4, 1.234, 22.1],
        "z": [1.234, 2.071, 1.5],
        "id": ["007", "7", "8"],
    }


def test_errors_and_charts_in_a_workbook(read, refusal, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$B$2:$B$3"})
        book.add_chartsheet().set_chart(chart)
        sheet = book.add_worksheet("Data")
        for index, row in enumerate([["x", "y"], [1, 2], [3, 4]]):
            sheet.write_row(index, 1, row)
        sheet.write_formula("B4", "=1/0", None, "#DIV/0!")
        sheet.write_formula("C4", "=NA()", None, "#N/A")
    assert "'#DIV/0!' among its numbers in row 3" in refusal(path, "x")
    assert read(path, "y")["y"] == [2, 4, None]


def test_a_workbook_past_the_limits(refusal, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write("XFD1048576", "stray")
    assert "reaches to cell XFD1048576" in refusal(path, "x")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    assert "the limit for a workbook" in refusal(path, "x")


@pytest.fixture
def spss(tmp_path):
    def spss(values, labels, **options):
        frame, path = pl.DataFrame({"x": values}), tmp_path / "study.sav"
        pyreadstat.write_sav(frame, path, variable_value_labels={"x": labels}, **options)
        return path

    return spss


def test_value_labels_are_levels_in_code_order(read, spss):
    labels = {1: "never", 2: "former", 3: "current", 9: "refused"}
    path = spss([3, 1, 9, 2], labels, column_labels=["Smoking"], missing_ranges={"x": [9]})
    reading = read(path, "X")
    assert reading["X"] == ["current", "never", None, "former"]
    assert reading.levels("X") == ["never", "former", "current"]
    assert reading.source.labels == {"X": "Smoking"}
    assert "Read 9 as missing" in reading.notes
    assert read(path, as_number="x")["x"] == [3, 1, None, 2]


def test_codes_stay_apart_without_labels_of_their_own(read, spss):
    assert read(spss([1, 2, 3], {1: "a", 2: "b"})).levels("x") == ["a", "b", "3"]
    assert read(spss([1, 2], {1: "a", 2: "a"})).levels("x") == ["a (1)", "a (2)"]


def test_a_measurement_with_a_few_labels_stays_numeric(read, refusal, spss):
    assert read(spss([0, 3, 5, 10], {0: "none", 10: "worst"}))["x"] == [0, 3, 5, 10]
    reading = read(spss([55, 999, 61, 47], {999: "not asked"}))
    assert reading["x"] == [55, None, 61, 47]
    assert "999 ('not asked')" in reading.notes
    path = spss([55, 999, 61, 47], {999: "nicht gefragt"})
    assert "missing='x=999'" in refusal(path)
    assert read(path, na="999")["x"] == [55, None, 61, 47]
    assert read(path, missing="x=")["x"] == [55, 999, 61, 47]


def test_a_word_among_json_numbers(refusal, file):
    path = file('{"x": 1, "u": [1]}\n{"x": 2.5, "u": {}}\n{"x": "<1"}\n', "data.jsonl")
    assert "'<1' among its numbers in row 3" in refusal(path, "x")


def test_examples_have_labels_and_units(read, refusal):
    source = read("example:birthwt", "BWT race").source
    assert (source.labels["BWT"], source.units) == ("birth weight", {"BWT": "g"})
    assert "only sums" in refusal("example:calories")


@pytest.mark.parametrize(
    "said",
    [{"sheet": 2}, {"separator": ";"}, {"header": 3}, {"encoding": "cp1250"}, {"keep_rows": 1}],
)
def test_an_option_for_another_kind_of_data_is_refused(refusal, tmp_path, said):
    frame = pl.DataFrame({"x": [1, 2]})
    frame.write_parquet(tmp_path / "a.parquet")
    assert f"{next(iter(said))}= is for" in refusal(tmp_path / "a.parquet", **said)
    assert "a table in memory" in refusal(frame, **said)
