"""Data larger than memory: the same rows, and the same refusals."""

import gzip
import pickle
from datetime import datetime

import polars as pl
import pytest

import slopewise as sw
from slopewise.design import census
from slopewise.errors import SlopewiseError
from slopewise.numerics.progress import reporting_progress
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.formats.content import Content
from slopewise.tables.opening import open_table
from slopewise.tables.scan import each_block

pytestmark = pytest.mark.usefixtures("streaming")

FRAME = pl.DataFrame({"x": range(100), "g": ["a", "b"] * 49 + ["late", "a"]})


def text(cells, last):
    return "id,x\n" + "".join(f"p{i},{cell}\n" for i, cell in enumerate([*cells * 50, last]))


@pytest.fixture(params=["csv", "csv.gz", "parquet", "*.csv", "*.parquet", "lazy"])
def data(request, tmp_path):
    kind = request.param
    if kind == "lazy":
        return FRAME.lazy()
    if kind == "csv.gz":
        (tmp_path / "a.csv.gz").write_bytes(gzip.compress(FRAME.write_csv().encode()))
        return tmp_path / "a.csv.gz"
    suffix = kind.removeprefix("*.")
    parts = {2: FRAME[:30], 9: FRAME[:0], 10: FRAME[30:].select("g", "x")}
    for number, part in (parts if "*" in kind else {1: FRAME}).items():
        getattr(part, f"write_{suffix}")(tmp_path / f"part{number}.{suffix}")
    return tmp_path / f"part*.{suffix}"


def test_streamed_rows_and_their_numbers(read, refusal, data):
    reading = read(data, "x g", exclude=[3, 77])
    assert reading.source.streamed
    assert len(reading.source.pieces) > 2
    assert reading.columns == FRAME.filter(~pl.col("x").is_in([2, 76])).to_dict(as_series=False)
    assert reading.rows == [x + 1 for x in reading["x"]]
    assert "only 100 rows" in refusal(data, "x", exclude=101)


def test_a_piece_can_be_read_alone_in_another_process(data):
    source = open_table(Request(data=data)).select(["x"])
    packed = pickle.dumps(source.pieces[-1])
    block = pickle.loads(packed)()
    assert (block.rows[-1], block.frame["x"][-1]) == (100, 99)
    assert len(packed) < 3_000


def test_a_scan_reads_a_text_file_once(file, monkeypatch):
    monkeypatch.setattr("slopewise.tables.limits.PIECE_BYTES", 200_000)
    monkeypatch.setattr("slopewise.tables.limits.ENCODING_BYTES", 0)
    monkeypatch.setattr("slopewise.tables.scan.WORKERS", 1)
    path, sizes, read = file("x,y\n" + "1.5,2.5\n" * 200_000), [], Content.read
    monkeypatch.setattr(Content, "read", lambda *a: sizes.append(a[2] - a[1]) or read(*a))
    source = open_table(Request(data=path)).select(["x"])
    assert sum(each_block(source, lambda block: len(block.rows))) == 200_000
    assert sum(sizes) < 1.15 * path.stat().st_size


@pytest.mark.parametrize(
    ("cells", "last", "first_value", "last_value"),
    [
        (["1", "2"], "2.6", 1, 2.6),
        (["1", "2"], '"1,234.5"', 1, 1234.5),
        (["1", "2"], "NA", 1, None),
        (["", ""], "word", None, "word"),
        (['"1,234"', "7"], '"0,5"', 1.234, 0.5),
        (["01/02/2024"] * 2, "13/02/2024", datetime(2024, 2, 1), datetime(2024, 2, 13)),
        (["2024-02-01"] * 2, "2024-02-01 06:00", datetime(2024, 2, 1), datetime(2024, 2, 1, 6)),
    ],
)
def test_what_only_the_last_piece_shows(read, file, cells, last, first_value, last_value):
    values = read(file(text(cells, last)), "x")["x"]
    assert (values[0], values[-1]) == (first_value, last_value)


@pytest.mark.parametrize(
    ("cells", "last", "says"),
    [
        (["1", "2"], "<0.5", "'<0.5' among its numbers in row 101 (data.csv, line 102)"),
        (["1", "2"], "3,4", "3 fields, not 2, in row 101"),
        (["1", "2"], '"1,234"', "decimal="),
        (["Male", "Female"], "male", "'Male', and also 'male' in row 101"),
        (["EU", "SA"], "NA", "two-letter codes in row 101"),
        (["TRUE", "FALSE"], "maybe", "'maybe' among TRUE and FALSE in row 101"),
        (["pending"] * 2, "1.5\np,2.5", "'pending' among its numbers in row 1 "),
        (["01/02/2024"] * 2, "", "day-first or month-first"),
    ],
)
def test_a_bad_cell_in_the_last_piece(refusal, file, cells, last, says):
    assert says in refusal(file(text(cells, last)), "x")


def test_merged_levels_take_their_commonest_spelling(read, file):
    path = file("g\n" + "male\n" * 60 + "Male\n" * 90)
    assert set(read(path, case="merge")["g"]) == {"Male"}


def test_a_glob_names_the_file_at_fault(refusal, file, tmp_path):
    file(text(["1", "2"], "3"), "a.csv")
    file(text(["1", "2"], "?"), "b.csv")
    assert "row 202 (row 101 of b.csv, line 102)" in refusal(tmp_path / "*.csv", "x")
    file("id,z\n1,2\n", "b.csv")
    message = refusal(tmp_path / "*.csv", "x")
    assert "b.csv differ from those of a.csv: it lacks 'x', and has 'z'" in message


@pytest.mark.parametrize("memory", [0, 10**9])
def test_files_with_other_types(read, refusal, tmp_path, monkeypatch, memory):
    monkeypatch.setattr("slopewise.tables.limits.MEMORY_BYTES", memory)
    pl.DataFrame({"x": range(9), "d": range(9), "e": None}).write_parquet(tmp_path / "a.parquet")
    pl.DataFrame({"x": [0.5], "d": [True], "e": [2]}).write_parquet(tmp_path / "b.parquet")
    reading = read(tmp_path / "*.parquet", "x e")
    assert (reading["x"], reading["e"]) == ([*range(9), 0.5], [None] * 9 + [2])
    assert "b.parquet" in refusal(tmp_path / "*.parquet", "d")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_that_changes_between_scans_is_refused(read, tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    getattr(FRAME, f"write_{suffix}")(path)
    source = read(path).source
    getattr(FRAME[1:], f"write_{suffix}")(path)
    with pytest.raises(SlopewiseError, match="changed while"):
        list(each_block(source, lambda block: None))


def test_temporary_files_go_with_their_source(read, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    reading = read(FRAME.lazy())
    assert any(tmp_path.iterdir())
    del reading
    assert not any(tmp_path.iterdir())


def test_progress_is_reported(read, file):
    calls = []
    with reporting_progress(lambda done, total: calls.append((done, total))):
        total = len(read(file(text(["1", "2"], "3"))).source.pieces)
    assert calls == [(done, total) for done in range(total + 1)]


def test_a_long_identifier_after_short_ones_is_not_rounded(tmp_path):
    pl.DataFrame({"x": range(100)}).write_csv(tmp_path / "part1.csv")
    pl.DataFrame({"x": [10**17 + 1, 10**17 + 2]}).write_csv(tmp_path / "part2.csv")
    source = open_table(Request(data=tmp_path / "part*.csv")).select(["x"])
    with pytest.raises(SlopewiseError, match="16 digits or more"):
        list(each_block(source, lambda block: None))


def test_dates_that_only_later_rows_show_to_be_swapped_are_asked_about(tmp_path):
    (tmp_path / "part1.csv").write_text("id,day\n" + "1,2024-03-05 00:00:00\n" * 40)
    (tmp_path / "part2.csv").write_text("id,day\n2,25/03/2024\n3,26/03/2024\n")
    with pytest.raises(SlopewiseError, match="swaps the day and month"):
        open_table(Request(data=tmp_path / "part*.csv")).select(["day"])


def test_a_streamed_column_keeps_few_values_for_its_quartiles(file, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_BYTES", 10_000)
    monkeypatch.setattr(census, "_HELD_OF_A_STREAM", 2_000)
    path = file("x\n" + "".join(f"{k % 101}\n" for k in range(101 * 200)))
    [column] = sw.describe(path, missing="x=").described.census.columns
    assert len(column.overall.values()[0]) <= 2_000
    assert column.overall.quartiles == [25, 50, 75]


def test_describe_finds_a_late_bad_cell_in_few_readings(file):
    rows = [",".join("abcdefgh"), *(",".join([f"{k}.5"] * 8) for k in range(30))]
    path, starts = file("\n".join([*rows, "1,2,3,4,5,6,oops,8\n"])), []
    with reporting_progress(lambda done, total: starts.extend([total] * (done == 0))):
        found = sw.describe(path).columns
    assert found.filter(pl.col("type").is_null())["column"].to_list() == ["g"]
    assert starts.count(max(starts)) == 4


def test_r_code_copies_a_large_file_without_a_second_reader_trying_it(file):
    script = sw.describe(file(FRAME.write_csv())).sections().r_code
    assert "plain copy" in script
