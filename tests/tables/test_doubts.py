"""Cells that may mean something else are asked about, in the same way at any size."""

from datetime import date

import pytest

import slopewise as sw
from slopewise.tables import limits


@pytest.fixture
def column(file):
    return lambda *cells: file("x,k\n" + "".join(f'"{c}",{k % 5}\n' for k, c in enumerate(cells)))


@pytest.mark.parametrize(
    ("cells", "words", "way_out", "first_two"),
    [
        (["1,2", "1", "2", "2,3", "1"], "ticked", {"as_text": "x"}, ["1,2", "1"]),
        (["1,2", "1", "2", "2,3", "1"], "ticked", {"decimal": ","}, [1.2, 1]),
        (["120/80", "135/85"] * 3, "blood pressure", {"as_text": "x"}, ["120/80", "135/85"]),
        (["F", "Female", "M"], "levels='x=F:Female,M'", {"levels": "x=F:Female,M"}, ["Female"] * 2),
        (["y", "No", "Yes"], "'Yes', and also 'y' in row 1", {"as_text": "x"}, ["y", "No"]),
        (["#NULL!", "a", "b"], "error '#NULL!'", {"missing": "x=#NULL!"}, [None, "a"]),
        (["1:30", "2:15", "0:40"], "minutes and seconds", {"date_format": "h:mm"}, [1.5, 2.25]),
        (["45:00", "1:30:00"], "'45:00' in row 1", {"date_format": "m:ss"}, [0.75, 1.5]),
        (["0:30:00", "soon", "1:00:00"], "among its times", {"missing": "x=soon"}, [0.5, None]),
    ],
)
def test_a_doubt_is_a_question_with_a_way_out(
    read, refusal, column, cells, words, way_out, first_two
):
    path = column(*cells)
    assert words in refusal(path, "x")
    assert read(path, "x", **way_out)["x"][:2] == first_two


@pytest.mark.parametrize(
    "cells",
    [
        ["A", "B", "AB", "O"],
        ["I", "II", "III", "IV"],
        ["A", "B", "C", "Control"],
        ["6/6", "6/9", "6/12"],
        ["1:10", "1:20", "1:40"],
        ["0", "1", "2", "3+"],
    ],
)
def test_categories_that_only_look_like_those_are_read(read, column, cells):
    assert read(column(*cells * 3), "x")["x"] == cells * 3


def test_halves_and_other_decimals_are_not_ticked_boxes(read, column):
    assert read(column("1", "1,5", "2", "2,5", "5", "1"), "x")["x"] == [1, 1.5, 2, 2.5, 5, 1]
    assert read(column("1", "1,2", "2,1", "1"), "x")["x"] == [1, 1.2, 2.1, 1]


def test_times_and_durations_are_hours(read, column):
    reading = read(column("30:15:00", "0:00:04.5", "-1:30:00", "12:30 AM", "1:45:00 pm", ""), "x")
    assert reading["x"] == [30.25, 4.5 / 3600, -1.5, 0.5, 13.75, None]
    assert "counted in hours" in reading.notes


def test_a_year_and_month_are_its_first_day(read, column):
    months = read(column("2002 Jan", "2002 September"), "x")["x"]
    assert months == [date(2002, 1, 1), date(2002, 9, 1)]


def test_dates_that_a_spreadsheet_half_swapped(read, refusal, column):
    path = column("2024-05-01 00:00:00", "19/01/2024", "2024-02-02", "2024-09-02", "23/02/2024")
    assert "swap-back" in refusal(path, "x", date_format="day-first")
    days = [(1, 5), (1, 19), (2, 2), (2, 9), (2, 23)]
    assert read(path, "x", date_format="swap-back")["x"] == [date(2024, *day) for day in days]
    assert read(path, "x", date_format="as-stored")["x"][0] == date(2024, 5, 1)


@pytest.mark.parametrize("form", ["day-first", "%d/%m/%y"])
def test_the_century_of_a_short_year_can_be_fixed(read, column, form):
    reading = read(column("13/01/40", "13/01/41"), "x", latest_year=2040, date_format=form)
    assert [day.year for day in reading["x"]] == [2040, 1941]


@pytest.mark.parametrize("x", ["1,200, 1,500, 2,100", "1,5, 2,5, 3,5", "1,000,2,000,3,000"])
def test_typed_numbers_with_commas_inside_are_asked_about(x):
    with pytest.raises(sw.SlopewiseError, match="could be one number or two"):
        sw.lm(x=x, y="1, 2, 4")


@pytest.mark.parametrize(
    ("early", "late", "last"),
    [
        (["1", "2", "3"], "1,2", "refused"),
        (["10", "27", "31"], "7,25", 7.25),
        (["1.5", "2.25"], "3,5", "refused"),
        (["1.5", "2.25"], "1,414", "refused"),
        (["950.5", "872.25"], "1,414", 1414),
        (["1,5", "2,25"], "2.316", "refused"),
        (["1,5", "2,25"], "−4", -4),
        (["Male", "Female"], "F", "refused"),
        (["a", "b"], "#REF!", "refused"),
        (["TRUE", "FALSE"], "maybe", "refused"),
        (["900000000000000001"], "900000000000000003", 900000000000000003),
    ],
)
@pytest.mark.parametrize("size", ["small", "in parts", "streamed"])
def test_a_late_cell_is_judged_alike_at_any_size(
    read, refusal, column, monkeypatch, request, size, early, late, last
):
    if size == "streamed":
        request.getfixturevalue("streaming")
    elif size == "in parts":
        monkeypatch.setattr(limits, "PIECE_BYTES", 150)
    path = column(*early * 40, late)
    if last == "refused":
        assert f"row {40 * len(early) + 1} " in refusal(path, "x")
    else:
        assert read(path, "x")["x"][-1] == last
