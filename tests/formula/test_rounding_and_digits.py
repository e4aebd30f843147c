"""Where the last digit decides: round(), single precision and identifiers."""

from pathlib import Path

import polars as pl
import pytest

import slopewise as sw

IDS = [900000000000000001 + k // 3 for k in range(12)]


def test_round_gives_the_answers_of_r():
    answers = pl.read_csv(Path(__file__).with_name("rounding.csv"), infer_schema_length=None)
    for (digits,), cases in answers.group_by("digits"):
        rows = sw.describe(cases, "x", derive=f"ours = round(x, {digits})").rows()
        assert rows["ours"].to_list() == cases["rounded"].to_list()


@pytest.mark.parametrize(
    ("where", "n"),
    [
        ("dose == 0.3", 2),
        ("dose > 0.3", 1),
        ("dose %in% c(0.1, 0.7)", 2),
        ("cut(dose, c(0, 0.3, 1)) == '(0,0.3]'", 3),
        ("factor(dose) == '0.3'", 2),
        ("dose == double", 4),
    ],
)
def test_a_single_precision_number_is_the_decimal_that_was_typed(where, n):
    doses = pl.Series([0.1, 0.3, 0.3, 0.7])
    frame = pl.DataFrame({"dose": doses.cast(pl.Float32), "double": doses})
    assert sw.describe(frame, where=where).n == n


@pytest.fixture
def people(tmp_path):
    lines = (f"{who},{who}999,0{2134 + k % 2},{k * k % 7}\n" for k, who in enumerate(IDS))
    (path := tmp_path / "people.csv").write_text("id,longer,zip,y\n" + "".join(lines))
    return path


@pytest.mark.parametrize(
    ("where", "n"),
    [
        ("id == 900000000000000001", 3),
        ("id != '900000000000000001'", 9),
        ("id %in% c(900000000000000002, 900000000000000003)", 6),
        ("id > 900000000000000003", 3),
        ("longer == 900000000000000001999", 3),
        ("zip == '02134'", 6),
        ("zip == 02134", 6),
    ],
)
def test_identifiers_survive_where(people, where, n):
    assert sw.describe(people, where=where).n == n


def test_identifiers_survive_in_written_rows_and_as_levels(people, tmp_path):
    sw.describe(people, where="y < 9").write_rows(tmp_path / "rows.csv")
    written = pl.read_csv(tmp_path / "rows.csv", infer_schema=False).drop("y")
    assert written.equals(pl.read_csv(people, infer_schema=False).drop("y"))
    terms = sw.lm("y ~ factor(id)", people).coefficients["term"].to_list()
    assert terms[1:] == [f"factor(id){who}" for who in IDS[3::3]]
