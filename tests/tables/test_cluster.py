"""Scans on a real Dask cluster, on loopback."""

import os
import socket
import sys
import time

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.tables import cluster, limits
from slopewise.tables.opening import open_table
from slopewise.tables.scan import each_block, running_on

pytestmark = pytest.mark.usefixtures("streaming")

FRAME = pl.DataFrame({"x": range(200), "g": ["a", "b\nc"] * 100})


@pytest.fixture(scope="module")
def client():
    with cluster.connected("local", workers=2) as local:
        yield local.client


@pytest.fixture
def path(file):
    return file(FRAME.write_csv())


def source_of(data):
    return open_table(Request(data=data)).select(["x", "g"])


@pytest.mark.parametrize("name", ["data.csv", "*.parquet"])
def test_workers_read_the_same_rows(read, client, path, name):
    FRAME[:50].write_parquet(path.with_name("a.parquet"))
    FRAME[50:].write_parquet(path.with_name("b.parquet"))
    with running_on(client.scheduler.address):
        reading = read(path.with_name(name))
        readers = set(each_block(reading.source, lambda block: os.getpid()))
    assert reading.columns == FRAME.to_dict(as_series=False)
    assert reading.rows == list(range(1, 201))
    assert os.getpid() not in readers


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ year + I(year^2) + I(year^3) + g", {}),
        ("y ~ ns(year, df = 3) + g", {"se": "HC3"}),
        ("y ~ year", {"cluster": "clinic"}),
    ],
)
def test_a_fit_is_the_same_in_memory_streamed_and_on_dask(
    client, file, monkeypatch, formula, options
):
    monkeypatch.setattr(limits, "PIECE_BYTES", 4_000)
    random = np.random.default_rng(1)
    frame = pl.DataFrame(
        {
            "y": random.normal(size=400),
            "year": random.uniform(1990, 2020, 400),
            "g": ["m", "z"] * 190 + ["late"] * 20,
            "clinic": [f"c{row % 60}" for row in range(400)],
        }
    )

    def fitted(data):
        return sw.lm(formula, data, **options).coefficients.select("estimate", "std_error")

    path, expected = file(frame.write_csv()), fitted(frame)
    np.testing.assert_allclose(fitted(path), expected, rtol=1e-10)
    with running_on(client):
        np.testing.assert_allclose(fitted(path), expected, rtol=1e-10)


def test_data_in_memory_is_not_sent(client):
    with running_on(client):
        assert set(each_block(source_of(FRAME), lambda block: os.getpid())) == {os.getpid()}


def test_refusals_come_back_from_workers(refusal, client, file):
    with running_on(client):
        assert "row 201 (data.csv, line 302)" in refusal(file(FRAME.write_csv() + "?,a\n"))
        assert "also 'A' in row 201" in refusal(file(FRAME.write_csv() + "1,A\n"))


def test_a_path_that_workers_cannot_see(client, path):
    with running_on(client):
        source = source_of(path)
        list(each_block(source, lambda block: None))
        path.unlink()
        with pytest.raises(SlopewiseError, match=r"data\.csv.*Every Dask worker must see"):
            list(each_block(source, lambda block: None))


def test_a_worker_stopped_in_mid_scan_loses_nothing(client, path):
    stopped = path.with_name("stopped")

    def total(block):
        if 100 in block.rows and not stopped.exists():
            stopped.touch()
            os._exit(1)
        time.sleep(0.01)
        return block.frame["x"].sum()

    with running_on(client):
        assert sum(each_block(source_of(path), total)) == FRAME["x"].sum()
    assert stopped.exists()


def test_a_scheduler_without_workers(path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    with (
        cluster.connected("local", workers=0) as empty,
        running_on(empty.client),
        pytest.raises(SlopewiseError, match="no workers"),
    ):
        list(each_block(source_of(path), lambda block: None))


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(SlopewiseError, match="No Dask scheduler"), running_on(address):
            pass


def test_a_callers_client_is_left_open(client):
    with running_on(client):
        pass
    assert client.status == "running"


def test_without_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "slopewise.tables.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SlopewiseError, match=r"slopewise\[dask\]"), running_on("local"):
        pass
