import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import slopewise as sw
from slopewise.cli import slopewise
from slopewise.design import census

CLINIC = "name,kg,m,crp\nAnn,60,1.6,4\nBo,80,2,<0.5\nCy,,1.7,7\nDi,72,1.2,9\n"


def row(description, name):
    return description.columns.filter(column=name).row(0, named=True)


def test_birthweight_is_summarised_as_in_r():
    described = sw.describe("example:birthwt")
    numbers = [row(described, "bwt")[k] for k in ("min", "q1", "median", "mean", "q3", "max", "sd")]
    assert numbers == pytest.approx([709, 2414, 2977, 2944.587, 3487, 4990, 729.2143])
    assert row(described, "race")["summary"] == "black (26), other (67) and white (96)"


def test_each_kind_of_column():
    described = sw.describe(
        {
            "day": [date(2024, 1, 1), None, date(2024, 1, 5)],
            "ill": [True, False, True],
            "size": pl.Series(["small", "large", None], dtype=pl.Enum(["small", "large"])),
            "empty": pl.Series([None] * 3, dtype=pl.Float64),
            "dose": [5, 5, 5],
        },
        derive="ratio = dose / ill",
    )
    assert described.columns.select("type", "missing", "summary").rows() == [
        ("date", 1, "2024-01-01 to 2024-01-05, median 2024-01-03"),
        ("true/false", 0, "FALSE (1) and TRUE (2)"),
        ("category", 1, "small (1) and large (1)"),
        ("number", 3, "no values"),
        ("number", 0, "always 5"),
        ("number", 0, "always 5; 1 infinite"),
    ]


def test_groups_are_the_summaries_of_their_own_rows(study):
    groups = sw.describe(study, ["x", "h"], derive="up = m > 0", by="up").groups
    for group, rows in {"TRUE": pl.col("m") > 0, None: pl.col("m").is_null()}.items():
        own = groups.filter(pl.col("group").eq_missing(group)).drop("group")
        assert_frame_equal(own, sw.describe(study.filter(rows), ["x", "h"]).columns[own.columns])


def test_pieces_change_nothing(study, in_pieces):
    whole = sw.describe(study, by="g", where="t > 100", derive="band = cut(x, 3)")
    in_pieces()
    merged = sw.describe(study, by="g", where="t > 100", derive="band = cut(x, 3)")
    assert_frame_equal(merged.columns, whole.columns, rel_tol=1e-10)
    assert_frame_equal(merged.groups, whole.groups, rel_tol=1e-10)


def test_past_the_limit_quartiles_stay_exact_or_say_that_they_are_not(in_pieces, monkeypatch):
    monkeypatch.setattr(census, "HELD_VALUES", 1)
    in_pieces()
    values = np.random.default_rng(0).normal(size=20_000)
    rounded, fine = sw.describe({"x": values.round(1)}), sw.describe({"x": values})
    assert row(rounded, "x")["q3"] == np.quantile(values.round(1), 0.75)
    assert row(fine, "x")["q3"] == pytest.approx(np.quantile(values, 0.75), abs=0.01)
    assert "close estimates" not in repr(rounded)
    assert [note.code for note in fine.notes] == ["approximate_quartiles"]


def test_names_are_counted_but_not_shown(monkeypatch):
    people = {"name": [f"patient {k}" for k in range(20)]}
    assert row(sw.describe(people), "name")["summary"] == "20 different values"
    monkeypatch.setattr(census, "MOST_LEVELS", 10)
    assert row(sw.describe(people), "name")["levels"] is None


def test_a_refused_column_stops_no_other_and_is_written_as_it_was(tmp_path):
    (tmp_path / "clinic.csv").write_text(CLINIC)
    words = ["describe", str(tmp_path / "clinic.csv"), "--derive", "bmi = kg / m^2", "--json"]
    result = CliRunner().invoke(slopewise, [*words, "--rows", str(tmp_path / "out.csv")])
    columns = {column["column"]: column for column in json.loads(result.stdout)["columns"]}
    assert columns["crp"]["type"] is None
    assert "<0.5" in columns["crp"]["summary"]
    assert (columns["bmi"]["missing"], columns["bmi"]["max"]) == (1, 50)
    assert pl.read_csv(tmp_path / "out.csv").row(1) == ("Bo", 80, 2, "<0.5", 20)


def test_a_refused_column_that_is_needed_stops_it(tmp_path):
    (tmp_path / "clinic.csv").write_text(CLINIC)
    with pytest.raises(sw.SlopewiseError, match=r"<0\.5"):
        sw.describe(tmp_path / "clinic.csv", where="crp > 5")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "x"}, "x has over 12 different values"),
        ({"by": "sight"}, "Did you mean 'site'"),
        ({"columns": ["sight"]}, "Did you mean 'site'"),
    ],
)
def test_refusals(study, options, message):
    with pytest.raises(sw.SlopewiseError, match=message):
        sw.describe(study, **options)


def test_rows_are_never_written_over_the_data(tmp_path):
    (tmp_path / "clinic.csv").write_text(CLINIC)
    with pytest.raises(sw.SlopewiseError, match="input"):
        sw.describe(tmp_path / "clinic.csv").write_rows(tmp_path / "clinic.csv")


def test_table_one_in_a_report(study, tmp_path):
    sw.describe(study, ["m", "h", "day"], by="g").report(tmp_path / "table.md")
    text = " ".join((tmp_path / "table.md").read_text("utf-8").split())
    missing = (study.filter(g=level)["m"].null_count() for level in "aBc")
    assert "Missing | {} | {} | {} | 30 |".format(*missing) in text
    assert "All (n = 300)" in text


def test_no_rows_left_is_described_as_such(study, tmp_path):
    described = sw.describe(study, where="t < 0", by="g")
    described.report(tmp_path / "none.md")
    assert described.n == 0
    assert set(described.columns["summary"]) == {"no values"}


def test_table_one_counts_a_number_with_two_values():
    data = {"sex": list("fffmmm"), "status": [1, 2, 2, 2, 2, None], "age": [1, 2, 3, 1, 1, 3]}
    rows = sw.describe(data, by="sex").document().blocks[0].rows
    assert [list(row) for row in rows[:4]] == [
        ["status, n (%)", "", "", ""],
        ["  1", "1 (33%)", "0 (0%)", "1 (20%)"],
        ["  2", "2 (67%)", "2 (100%)", "4 (80%)"],
        ["  Missing", "0", "1", "1"],
    ]
    assert rows[4][0] == "age, mean (SD)"


@pytest.mark.parametrize("n", [30_001, 60_000])
def test_the_quartiles_of_long_columns_are_numpys(n):
    values = np.random.default_rng(n).lognormal(size=n)
    data = {"x": values, "tied": values.round(), "sorted": np.sort(values)}
    for found in sw.describe(data).columns.iter_rows(named=True):
        expected = np.quantile(data[found["column"]], [0.25, 0.5, 0.75])
        assert [found[k] for k in ("q1", "median", "q3")] == pytest.approx(expected, rel=1e-14)
