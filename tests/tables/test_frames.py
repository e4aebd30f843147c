"""Tables in memory."""

import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import slopewise as sw
from slopewise.request.base import Request
from slopewise.tables.opening import open_table

COLUMNS = {
    "x": [1.5, None, 3.0],
    "n": [1, 2, None],
    "g": ["b", None, "A"],
    "ok": [True, None, False],
    "day": [date(2024, 1, 1), None, date(2024, 1, 3)],
}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        lambda columns: {name: np.array(values) for name, values in columns.items()},
        lambda columns: pl.DataFrame(columns).to_dicts(),
        lambda columns: pl.DataFrame(columns).cast({"g": pl.Categorical}),
    ],
)
def test_every_kind_of_table_gives_the_same_columns(read, make):
    reading = read(make(COLUMNS))
    assert reading.columns == COLUMNS
    assert reading.levels("g") == ["A", "b"]


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from slopewise.request.base import Request
from slopewise.tables.opening import open_table
frame = pd.DataFrame({"g": ["b", None], "n": pd.array([1, None]), "c": pd.Categorical(["z", "y"])})
print(open_table(Request(data=frame)).select(["g", "n", "c"]).pieces[0]().frame.rows())
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.strip() == "[('b', 1, 'z'), (None, None, 'y')]", printed.stderr


def test_declared_levels_keep_their_order(read):
    order, values = ["low", "NA", "high"], ["high", None, "low"]
    categorical = pd.DataFrame({"g": pd.Categorical(values, order, ordered=True)})
    for data in (
        categorical,
        pa.table(categorical),
        {"g": pl.Series(values, dtype=pl.Enum(order))},
    ):
        assert (read(data, "g")["g"], read(data, "g").levels("g")) == (values, order)


def test_a_polars_frame_is_not_copied(read):
    values = np.arange(10.0)
    data = pl.DataFrame({"x": values, "u": [[1]] * 10})
    assert np.shares_memory(read(data, "x").frame["x"].to_numpy(), values)


def _edit_columns(data):
    for name in ("y", "x", "g"):
        data[name][0] = data[name][1]


def _edit_pandas(data):
    data.iloc[0] = data.iloc[1]
    data["y"].array[2] = 0


def _edit_polars(data):
    for name in data.columns:
        data[0, name] = data[1, name]


@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (pd.DataFrame, _edit_pandas),
        (pl.DataFrame, _edit_polars),
        (dict, _edit_columns),
        (lambda columns: {k: v.tolist() for k, v in columns.items()}, _edit_columns),
        (lambda columns: {k: pd.Series(v) for k, v in columns.items()}, _edit_columns),
        (lambda columns: {k: pl.Series(v) for k, v in columns.items()}, _edit_columns),
        (lambda columns: np.rec.fromarrays(columns.values(), names=list(columns)), _edit_columns),
    ],
)
def test_editing_the_data_leaves_a_fit_as_it_was(make, edit):
    def data():
        y, x = np.random.default_rng(0).normal(size=(2, 12))
        return make({"y": y, "x": x, "g": np.array(["a", "b"] * 6)})

    untouched, fit = sw.lm("y ~ x + g", data()), sw.lm("y ~ x + g", edited := data())
    table = open_table(Request(data=edited))
    edit(edited)
    assert fit.rows().equals(untouched.rows())
    assert table.select(["g"]).pieces[0]().frame["g"][0] == "a"


@pytest.mark.parametrize("mixed", [False, True])
def test_many_pandas_columns_are_read_as_each_would_be_alone(mixed):
    values = np.random.default_rng(0).normal(size=(6, 60))
    values[1, 3] = np.nan
    data = pd.DataFrame(values, columns=[f"v{k}" for k in range(60)])
    if mixed:
        data = data.astype({"v1": "float32", "v2": "Float64"}).assign(v4=range(6), v5=[*"abcabc"])
    alone = [open_table(Request(data=data)).select([name]).pieces[0]().frame for name in data]
    together = open_table(Request(data=data)).select(list(data)).pieces[0]().frame
    data["v0"].array[2] = 0
    assert together.equals(pl.DataFrame([one.to_series() for one in alone]))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([Decimal("1.5"), 2], [1.5, 2]),
        ({"a": 1, "b": 2}.values(), [1, 2]),
        (pl.Series([Decimal("1.25")]), [1.25]),
        ([timedelta(hours=36)], [1.5]),
        ([time(6, 30)], [6.5]),
        ([None, None], [None, None]),
        ([1, "2.5", float("nan"), pd.NA], [1, 2.5, None, None]),
        ([2**70, 1], [2.0**70, 1]),
        (range(2), [0, 1]),
        ([np.float32(0.5), np.int8(2)], [0.5, 2]),
        (np.ma.array([1, 2], mask=[False, True]), [1, None]),
        (np.array([1.5], ">f8"), [1.5]),
        (np.array([[1.0], [2.0]]), [1, 2]),
        (np.array(["2024-01-01T06:00"], "M8[s]"), [datetime(2024, 1, 1, 6)]),
        ([datetime(2024, 1, 1, 6, tzinfo=UTC)], [datetime(2024, 1, 1, 6)]),
        (pd.Series(pd.to_datetime(["2024-01-01T06:00+02:00"])), [datetime(2024, 1, 1, 4)]),
        (pd.Categorical([2, 1]), ["2", "1"]),
    ],
)
def test_other_types(read, values, expected):
    assert read({"x": values})["x"] == expected


@pytest.mark.parametrize("values", [[[1], [2]], pl.Series([[1]]), np.ones((2, 2)), 3, [1j], "ab"])
def test_cells_that_are_not_single_values_are_refused(refusal, values):
    assert "Column 'x'" in refusal({"x": values})


def test_single_precision_is_kept_only_where_it_limits_the_values(read):
    data = pl.DataFrame({"x": [0.1, 0.2], "year": [2020, None]}).cast(pl.Float32)
    assert read(data).source.schema == {"x": pl.Float32, "year": pl.Float64}


def test_text_in_memory_meets_the_same_checks(read, refusal):
    assert "'?' among its numbers in row 2." in refusal({"x": [1.5, "?", 3]})
    assert read({"x": [70, "?", 70, 70], "y": range(4)}, na="?")["x"] == [70, None, 70, 70]
    assert "case=" in refusal({"g": ["Male", "male"]})
    assert "na=" in refusal({"g": ["EU", "NA"]})


def test_digits_that_the_author_made_text_number_groups(read):
    data = {"clinic": ["2", "1", "2", "1"], "y": [1, 2, 3, 4]}
    assert read(data).levels("clinic") == ["1", "2"]
    assert read(data, as_number="clinic")["clinic"] == [2, 1, 2, 1]
    assert read(data, as_text="y").levels("y") == ["1", "2", "3", "4"]
    assert read({**data, "y": list("1234")})["clinic"] == [2, 1, 2, 1]


def test_names(read, refusal):
    data = {" Gro\u0308ße ": [1], "a": [2], "A": [3], "ab": [4], "Ab": [5], 7: [6]}
    assert read(data, "größe a A 7").columns == {"größe": [1], "a": [2], "A": [3], "7": [6]}
    assert "could be column 'ab' and 'Ab'" in refusal(data, "AB")
    assert "Did you mean" in refusal(data, "grösse2")
    table = open_table(Request(data=data))
    assert (table.find("GRÖSSE"), table.find("AB")) == (" Gro\u0308ße ", None)


def test_no_names_still_give_the_rows():
    source = open_table(Request(data={"g": ["a", "A"]})).select([])
    assert (dict(source.schema), list(source.pieces[0]().rows)) == ({}, [1, 2])


def test_tables_that_are_not_tables(refusal):
    assert "'y' has 1 values" in refusal({"x": [1, 2], "y": [1]})
    assert "not ndarray" in refusal(np.ones((2, 2)))
    assert "no rows" in refusal(pl.DataFrame(schema={"x": pl.Float64}))
    assert "no columns" in refusal({})
    assert "could not be read" in refusal(pl.LazyFrame({"x": ["a"]}).cast(pl.Int8))
