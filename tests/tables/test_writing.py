import csv
import os
import sys

import polars as pl
import pytest

from slopewise.errors import SlopewiseError
from slopewise.tables.writing import replacing, write_rows

FRAME = pl.DataFrame({"x": [0.1 + 0.2, -2.0], "g": ["a,b", None]})


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_frames_are_written_one_after_another(tmp_path, suffix):
    write_rows(path := tmp_path / f"rows.{suffix}", iter([FRAME, FRAME]), [])
    assert getattr(pl, f"read_{suffix}")(path).equals(pl.concat([FRAME, FRAME]))
    assert list(tmp_path.iterdir()) == [path]


def test_text_is_never_a_formula(tmp_path):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(1)", " =1", "-3", "a=b"]
    frame = pl.DataFrame({"=name": cells, "level": pl.Series(cells, dtype=pl.Enum(cells))})
    write_rows(path := tmp_path / "rows.csv", [frame], [])
    safe = ["'=1+1", "'+A1", "'-2+3", "'@SUM(1)", "' =1", "-3", "a=b"]
    rows = list(csv.reader(path.read_text().splitlines()))
    assert rows == [["'=name", "level"], *([cell, cell] for cell in safe)]


def test_an_input_is_never_written_over(file, tmp_path):
    path = file("x\n1\n")
    os.link(path, linked := tmp_path / "linked.txt")
    for target, given in [
        (tmp_path / ".." / tmp_path.name / "data.csv", path),
        (linked, str(path)),
        (path, tmp_path / "*.csv"),
    ]:
        with pytest.raises(SlopewiseError, match="is an input"):
            write_rows(target, [FRAME], [FRAME, None, "-", "example:milk", given])
    assert path.read_text() == "x\n1\n"


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SlopewiseError])
@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_failure_leaves_the_old_file_and_nothing_else(file, tmp_path, stop, name):
    def frames():
        yield FRAME
        raise stop("stopped")

    path = file("old", name)
    with pytest.raises(stop):
        write_rows(path, frames(), [])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_places_that_cannot_be_written(tmp_path):
    for path, says in [(tmp_path / "no" / "a.csv", "no folder"), (tmp_path, "it is a folder")]:
        with pytest.raises(SlopewiseError, match=says), replacing(path, []):
            pass
    with pytest.raises(SlopewiseError, match="Cannot write"), replacing(tmp_path / ("a" * 300), []):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are all Unicode")
def test_parquet_under_a_name_that_is_not_utf8(read, tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    frame = pl.DataFrame({"x": [1.5, 2], "g": pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"]))})
    write_rows(folder / "rows.parquet", [frame, frame])
    reading = read(folder / "rows.parquet")
    assert (reading["x"], reading.levels("g")) == ([1.5, 2, 1.5, 2], ["b", "a"])
