"""A streamed file is read no more often than the manual says."""

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.numerics.progress import reporting_progress
from slopewise.tables import limits


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    monkeypatch.setattr(limits, "PIECE_BYTES", 200_000)
    x, z, error = np.random.default_rng(1).normal(size=(3, 60_000))
    groups = ["b", "c"] * 29_500 + ["a"] * 1_000
    frame = pl.DataFrame({"id": range(60_000), "y": x + error, "x": x, "z": z, "g": groups})
    frame.write_csv(tmp_path / "data.csv", float_precision=4)
    return tmp_path / "data.csv"


def readings(work):
    starts = []
    with reporting_progress(lambda done, total: starts.append(done == 0)):
        work()
    return sum(starts)


@pytest.mark.parametrize("formula", ["y ~ x + z + g", "y ~ x * z * g"])
def test_a_fit_reads_once_and_its_checks_once_more(path, formula):
    assert readings(lambda: sw.lm(formula, path).to_dict()) == 1
    assert readings(lambda: sw.lm(formula, path).check().to_dict()) == 2


def test_describing_a_curve_takes_one_look_at_its_values(path):
    assert readings(lambda: sw.lm("y ~ x + I(x^2)", path)) == 1
    assert readings(lambda: sw.lm("y ~ x + I(x^2)", path).to_dict()) == 2


def test_a_spline_reads_twice_for_its_knots(path):
    assert readings(lambda: sw.lm("y ~ ns(x, 3)", path)) == 3


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("odd", ['7,1.5,"a"', " , , ", '"",,""', "", '8,2.5,a"', "y,x,g"])
def test_a_second_reading_has_the_rows_of_the_first(tmp_path, monkeypatch, end, odd):
    lines = ["y,x,g", *(f'{k * k % 17},{k % 11}.5,"{"ab"[k % 2]}"' for k in range(3_000))]
    lines[2_000] = odd
    (path := tmp_path / "data.csv").write_bytes(end.join(lines).encode())
    held = sw.lm("y ~ x + g", path).rows()
    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    monkeypatch.setattr(limits, "PIECE_BYTES", 9_000)
    streamed = sw.lm("y ~ x + g", path).rows()
    assert streamed["row"].equals(held["row"])
    assert np.allclose(streamed["residual"], held["residual"])
