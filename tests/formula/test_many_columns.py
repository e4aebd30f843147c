"""Many short columns are read together. They must come out as they do one by one."""

from datetime import date
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.formula.values import column_value, plain_numbers

ENDS = {
    pl.Float64: 0.1,
    pl.Float32: 0.1,
    pl.Int64: 2**53 - 1,
    pl.Int32: 2**31 - 1,
    pl.Int16: -(2**15) + 1,
    pl.Int8: -127,
    pl.UInt8: 255,
}


@pytest.mark.parametrize("gap", [None, 1])
def test_no_mix_of_types_loses_a_digit(gap):
    columns = [pl.Series(str(dtype), [end, gap], dtype) for dtype, end in ENDS.items()]
    for pair in combinations(columns, 2):
        frame = pl.DataFrame(pair).with_columns(text=pl.lit("a"), day=date(2020, 1, 1))
        found = plain_numbers(frame, frame.columns)
        assert list(found) == [column.name for column in pair]
        for column in pair:
            np.testing.assert_array_equal(found[column.name], column_value(column), strict=True)


def test_gaps_ranges_and_bases_among_many_columns():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(90, 60)), schema=["y", *(f"x{k}" for k in range(59))])
    frame[3, "x40"] = None
    frame = frame.with_columns(arm=pl.Series(list("abc") * 30))
    fit = sw.lm("y ~ . - x0 + poly(x0, 2, raw = TRUE)", frame)
    rows = frame.drop_nulls().to_dummies("arm", drop_first=True)
    x = rows.drop("y").with_columns(one=1, square=pl.col("x0") ** 2).to_numpy()
    expected = np.linalg.lstsq(x, rows["y"])[0]
    assert sorted(fit.coefficients["estimate"]) == pytest.approx(sorted(expected))
    frame[7, "x58"] = np.inf
    with pytest.raises(sw.SlopewiseError, match=r"x58.*row 8"):
        sw.lm("y ~ .", frame)
