"""What pandas records in Parquet and Arrow files."""

from datetime import datetime

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet


def _write_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write(table)


WRITERS = {
    "parquet": lambda table, path: parquet.write_table(table, path, row_group_size=7),
    "arrow": lambda table, path: feather.write_feather(table, path, chunksize=7),
    "arrows": _write_stream,
    "in memory": None,
}
FRAME = pd.DataFrame(
    {
        "dose": pd.Categorical([10, 5, 0.5, None] * 10),
        "stage": pd.Categorical(["high", "low", None, "mid"] * 10, ["low", "mid", "high"]),
        "y": range(40),
    }
)


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    def saved(frame, name="data"):
        table = pa.table(frame)
        if not (write := WRITERS[request.param]):
            return table
        write(table, path := str(tmp_path / f"{name}.{request.param}"))
        return path

    return saved


@pytest.mark.parametrize("streamed", [False, True])
def test_a_saved_frame_reads_as_the_frame_does(read, saved, request, streamed):
    frame = FRAME.set_index(pd.RangeIndex(2001, 2081, 2, name="year"))
    expected = read(frame).columns
    if streamed:
        request.getfixturevalue("streaming")
    reading = read(saved(frame))
    assert reading.columns == expected
    assert reading.levels("stage") == ["low", "mid", "high"]
    assert reading.levels("dose") == ["0.5", "5", "10"]
    assert read(saved(frame), "year", exclude=1)["year"] == list(range(2003, 2081, 2))


def test_an_index_is_a_column_only_if_it_has_a_name(read, saved):
    shuffled = FRAME[["y"]].iloc[[3, 0, 1]]
    assert read(saved(shuffled)).columns == {"y": [3, 0, 1]}
    assert read(saved(shuffled.rename_axis("id"), "named"))["id"] == [3, 0, 1]


@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "+02:00", "Asia/Kolkata"])
def test_a_time_zone_becomes_utc(read, saved, zone):
    moments = pa.array([0, 3_600_000], pa.timestamp("ms", zone))
    data = saved({"t": moments, "y": [1, 2]})
    assert read(data, "t")["t"] == [datetime(1970, 1, 1), datetime(1970, 1, 1, 1)]
    assert read(data, "y")["y"] == [1, 2]
    assert read({"t": moments})["t"] == read(data, "t")["t"]


def test_bands_keep_their_names(read):
    frame = pd.DataFrame({"age": pd.cut([12, 1, 5], [0, 2, 10, 20], right=False)})
    assert read(pa.table(frame)).levels("age") == ["[0, 2)", "[2, 10)", "[10, 20)"]


def test_files_that_declare_different_levels(read, tmp_path):
    for name, doses in {"a": [10, 5], "b": [0, 5]}.items():
        frame = pd.DataFrame({"dose": doses, "site": name}).astype("category")
        frame.to_parquet(tmp_path / f"{name}.parquet")
    reading = read(str(tmp_path / "*.parquet"))
    assert reading.columns == {"dose": ["10", "5", "0", "5"], "site": list("aabb")}
    assert reading.levels("dose") == ["0", "5", "10"]
