"""How columns are typed."""

from datetime import date, datetime

import polars as pl
import pytest


@pytest.fixture
def column(file):
    """A file whose column x has these cells."""

    def column(*cells, separator="\t"):
        rows = [("id", "x"), *((f"p{i}", cell) for i, cell in enumerate(cells))]
        return file("".join(f'{key}{separator}"{cell}"\n' for key, cell in rows))

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2.5 ", "-3e2", "+.5", "−4"], [1, 2.5, -300, 0.5, -4]),
        (["1,234.5", "987", "12,345,678"], [1234.5, 987, 12345678]),
        (["1.234,5", "987,25", "2.000"], [1234.5, 987.25, 2000]),
        (["1\xa0234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "1,23,456.5"], [1234.5, 123456.5]),
        (["0,931", "1,513"], [0.931, 1.513]),
        (["1.234", "2.071"], [1.234, 2.071]),
        (["1", "", "NA", "N/A", "#N/A", "NaN", ".", " NA "], [1] + [None] * 7),
        (["0.1234567890123456789", "99999999999999999999"], [0.1234567890123456789, 1e20]),
    ],
)
def test_numbers(read, column, cells, values):
    assert read(column(*cells), "x")["x"] == values


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1,234", "2,071"], "\t"),
        (["1,234", "12"], ","),
        (["1.234", "2.071"], ";"),
        (["1.234", "2.071", "3,5"], "\t"),
        (["1.1", "0.9", "1,234"], ","),
    ],
)
def test_a_mark_that_could_be_either_is_refused(refusal, column, cells, separator):
    assert "decimal=" in refusal(column(*cells, separator=separator), "x")


def test_the_option_or_another_column_settles_the_mark(read, column, file):
    assert read(column("1,234", "12"), "x", decimal=",")["x"] == [1.234, 12]
    assert read(column("1,234", "12"), "x", decimal=".")["x"] == [1234, 12]
    assert read(file("x;bmi\n2.078;30,4\n1.950;22,1\n"), "x")["x"] == [2078, 1950]
    assert read(file('x,bmi\n"2,078",30.4\n950,22.1\n'), "x")["x"] == [2078, 950]


@pytest.mark.parametrize("word", ["<0.5", "?", "about 3", "#DIV/0!", "None", "1.2.3", "10²"])
def test_a_word_among_numbers_is_refused_by_its_cell(refusal, column, word):
    message = refusal(column("1.5", "2", word, "4"), "x")
    assert f"'x' has '{word}'" in message
    assert "row 3 (data.csv, line 4)" in message


def test_numbers_outnumbered_by_a_limit_are_still_numbers(refusal, column):
    assert "'<0.5'" in refusal(column(*["<0.5"] * 9, "<0.6", ">9", "1.5"), "x")


def test_ways_out_of_a_word_among_numbers(read, column):
    path = column("1", "2", "3+", "2")
    assert read(path, "x", na="3+")["x"] == [1, 2, None, 2]
    assert read(path, "x", exclude=3).rows == [1, 2, 4]
    assert read(path, "x", as_text="X").levels("x") == ["1", "2", "3+"]


def test_measurements_with_units_are_not_categories_but_doses_are(read, refusal, column):
    assert "as_text=" in refusal(column(*(f"{kg} kg" for kg in range(60, 80))), "x")
    assert "'72.5 kg' in row 1" in refusal(column("72.5 kg", "81 kg", "64 kg", "90 kg"), "x")
    assert read(column("5 mg", "10 mg", "5 mg"), "x").levels("x") == ["10 mg", "5 mg"]
    assert read(column("0", "1-2", "3+", "0"), "x").levels("x") == ["0", "1-2", "3+"]


def test_na_replaces_the_markers_and_matches_numbers_by_value(read, refusal, column):
    reading = read(column("1", "999", "999.0", ""), "x", na="999")
    assert reading["x"] == [1, None, None, None]
    assert "'999' in x" in reading.notes
    assert "'NA'" in refusal(column("1", "2", "NA"), "x", na="999")
    small = pl.DataFrame({"x": pl.Series([1, 99], dtype=pl.Int8), "y": [99.5, 999.0]})
    assert read(small, na=["999", "99.5"]).columns == {"x": [1, 99], "y": [None, None]}


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-02-01", "2024-12-31"),
        ("2024/2/1", "2024/12/31"),
        ("01/02/2024", "31/12/2024"),
        ("2/1/2024", "12/31/2024"),
        ("1.2.2024", "31.12.2024"),
        ("2/1/24", "12/31/24"),
        ("1 Feb 2024", "31 December 2024"),
        ("01-Feb-24", "31DEC2024"),
        ("Feb 1st, 2024", "Tuesday, December 31, 2024"),
        ("2024-02-01 00:00:00", "2024-12-31T00:00:00"),
    ],
)
def test_dates(read, column, cells):
    assert read(column(*cells, "NA"), "x")["x"] == [date(2024, 2, 1), date(2024, 12, 31), None]


def test_times_of_day_and_zones(read, column):
    cells = ["2024-02-01T08:30:15.25+02:00", "1/13/2024 12:05 AM", "1/13/2024 1:05 pm"]
    assert read(column(*cells), "x")["x"] == [
        datetime(2024, 2, 1, 6, 30, 15, 250_000),
        datetime(2024, 1, 13, 0, 5),
        datetime(2024, 1, 13, 13, 5),
    ]


def test_a_birth_year_in_two_digits_is_in_the_past(read, column):
    reading = read(column("12/31/65", "1/13/01"), "x")
    assert reading["x"] == [date(1965, 12, 31), date(2001, 1, 13)]
    assert "two-digit years" in reading.notes


def test_dates_in_doubt_are_refused_until_the_format_is_given(read, refusal, column):
    path = column("01/01/2024", "01/02/2024")
    assert "row 2" in refusal(path, "x")
    assert read(path, "x", date_format="day-first")["x"][1] == date(2024, 2, 1)
    assert read(path, "x", date_format="month-first")["x"][1] == date(2024, 1, 2)
    assert read(path, "x", date_format="%d/%m/%Y")["x"][1] == date(2024, 2, 1)
    assert "date_format= takes" in refusal(path, "x", date_format="european")
    assert "the year" in refusal(column("24/01/05", "24/02/17", "24/03/09"), "x")
    assert read(column("20240201"), "x", date_format="%Y%m%d")["x"] == [date(2024, 2, 1)]


@pytest.mark.parametrize("odd", ["31/02/2024", "12/25/2024", "soon"])
def test_a_cell_that_is_no_date_is_refused(refusal, column, odd):
    message = refusal(column("13/01/2024", "14/01/2024", odd), "x")
    assert odd in message
    assert "row 3" in message


def test_levels_are_tidied_and_sorted_ignoring_case_and_accents(read, column):
    reading = read(column("zebra", " E\u0301cole", "École ", "None", "apple", "Fig", "NA"), "x")
    assert reading.levels("x") == ["apple", "École", "Fig", "None", "zebra"]
    assert reading["x"] == ["zebra", "École", "École", "None", "apple", "Fig", None]


@pytest.mark.parametrize("twin", ["male", "Male.", "Ｍａｌｅ"])
def test_levels_that_may_be_one(read, refusal, column, twin):
    path = column("Male", twin, "Male", "Female")
    assert f"also '{twin}' in row 2" in refusal(path, "x")
    assert read(path, "x", case="merge")["x"] == ["Male", "Male", "Male", "Female"]
    assert len(read(path, "x", case="keep").levels("x")) == 3


def test_na_among_two_capital_codes(read, refusal, column):
    path = column("EU", "NA", "SA")
    assert "na=" in refusal(path, "x")
    assert "na=" in refusal(path, "x", as_labels=["x"])
    assert read(path, "x", na="")["x"] == ["EU", "NA", "SA"]
    assert read(path, "x", na="NA")["x"] == ["EU", None, "SA"]


def test_booleans(read, column):
    assert read(column("TRUE", "false", "NA"), "x")["x"] == [True, False, None]


def test_labels_are_left_as_they_look(read, column):
    cells = ["007", "7", " a", "A", "1/2/2024", "NA", "e\u0301"]
    reading = read(column(*cells), "x", as_labels=["x"])
    assert reading["x"] == ["007", "7", "a", "A", "1/2/2024", None, "é"]


@pytest.mark.parametrize("format", ["%d/%m/%Y", "%d/%m/%y"])
def test_a_short_year_is_recent_whatever_the_format(read, column, format):
    assert [
        day.year for day in read(column("13/02/24", "1/3/98"), "x", date_format=format)["x"]
    ] == [2024, 1998]


def test_the_advice_on_a_stray_word_leaves_the_usual_markers_missing(read, refusal, column):
    path = column("1", "NA", "n.d.", "2")
    assert "missing='x=n.d.'" in refusal(path, "x")
    assert read(path, "x", missing="x=n.d.")["x"] == [1, None, None, 2]
