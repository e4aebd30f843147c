"""Scans on a real Dask cluster, on loopback."""

import json
import os
import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

import numpy as np
import polars as pl
import pytest
from distributed import LocalCluster, rpc
from polars.testing import assert_frame_equal
from threadpoolctl import threadpool_info

import slopewise as sw
from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.tables import cluster, limits
from slopewise.tables.opening import open_table
from slopewise.tables.scan import each_block

pytestmark = pytest.mark.usefixtures("streaming")

FRAME = pl.DataFrame({"x": range(200), "g": ["a", "b\nc"] * 100})


@pytest.fixture(scope="module")
def environment():
    return {name: value for name, value in os.environ.items() if "PYTEST" not in name}


@pytest.fixture(scope="module")
def client(environment):
    with cluster.connected("local", workers=2) as local:
        yield local.client


@pytest.fixture
def path(file):
    return file(FRAME.write_csv())


def source_of(data, scheduler):
    return open_table(Request(data=data, scheduler=scheduler)).select(["x", "g"])


@pytest.mark.parametrize("name", ["data.csv", "*.parquet"])
def test_workers_read_the_same_rows(read, client, path, name):
    FRAME[:50].write_parquet(path.with_name("a.parquet"))
    FRAME[50:].write_parquet(path.with_name("b.parquet"))
    reading = read(path.with_name(name), scheduler=client)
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

    def fitted(data, scheduler=None):
        found = sw.lm(formula, data, scheduler=scheduler, **options).check().to_dict()
        rows = [*found["coefficients"], *found["tests"].values(), *found["anova"][:-1]]
        return [row["statistic"] for row in rows] + [
            row["std_error"] for row in found["coefficients"]
        ]

    path, expected = file(frame.write_csv()), fitted(frame)
    np.testing.assert_allclose(fitted(path), expected, rtol=1e-10)
    np.testing.assert_allclose(fitted(path, client), expected, rtol=1e-10)


def test_a_worker_with_other_versions_is_refused(client, path, monkeypatch):
    monkeypatch.setattr(pl, "__version__", "0.1")
    with pytest.raises(SlopewiseError, match=r"worker has slopewise .* this computer has .* 0\.1"):
        list(each_block(source_of(path, client), lambda block: None))


def test_every_analysis_runs_on_dask(client, file, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "PIECE_BYTES", 4_000)
    x, z, error = np.random.default_rng(2).normal(size=(3, 300))
    frame = pl.DataFrame({"y": x + z * z + error, "x": x, "z": z, "g": ["a", "b", "c"] * 100})
    frame[7, "y"] = 60.0
    path = file(frame.write_csv())
    for analyse in (
        lambda *data, **how: sw.corr(*data, "x", "y", adjust="z", **how).pairs,
        lambda *data, **how: sw.corr(*data, method="spearman", **how).pairs,
        lambda *data, **how: sw.describe(*data, by="g", **how).columns,
        lambda *data, **how: sw.compare(["y ~ x", "y ~ x + g"], *data, **how).models,
        lambda *data, **how: (
            sw.curve("y ~ a * x + b * z^2", *data, start="a=1,b=1", **how).coefficients
        ),
        lambda *data, **how: sw.lm("y ~ .", *data, penalty="lasso", validate=True, **how).cv,
        lambda *data, **how: sw.lm("y ~ x * g", *data, **how).means("g"),
        lambda *data, **how: sw.lm("y ~ x", *data, within="g", se="HC3", **how).check().rows(),
        lambda *data, **how: sw.lm("y ~ x", *data, each="g", se="HC3", **how).coefficients,
        lambda *data, **how: sw.lm("y ~ x + z", *data, **how).check().refits[0].rows(),
        lambda *data, **how: sw.lm("y ~ x + z", frame).predict(*data, **how),
    ):
        assert_frame_equal(analyse(path, scheduler=client), analyse(frame), rel_tol=1e-10)
    sw.lm("y ~ x * g + ns(z, 2)", path, scheduler=client).report(tmp_path / "report.md")
    assert "Client" not in (tmp_path / "report.md").read_text("utf-8")


def test_data_in_memory_is_not_sent(client):
    source = source_of(FRAME, client)
    assert set(each_block(source, lambda block: os.getpid())) == {os.getpid()}
    assert "analysed here" in source.notes[-1].message


def test_refusals_come_back_from_workers(refusal, client, file):
    late = refusal(file(FRAME.write_csv() + "?,a\n"), scheduler=client)
    assert "row 201 (data.csv, line 302)" in late
    assert "also 'A' in row 201" in refusal(file(FRAME.write_csv() + "1,A\n"), scheduler=client)


def test_a_path_that_workers_cannot_see(client, path):
    source = source_of(path, client)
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

    assert sum(each_block(source_of(path, client), total)) == FRAME["x"].sum()
    assert stopped.exists()


def test_the_callers_environment_is_as_it_was(client, environment):
    client.restart_workers(list(client.nthreads())[:1])
    deadline = time.monotonic() + 10
    while any(one.process.status.name != "running" for one in client.cluster.workers.values()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert {name: os.environ[name] for name in os.environ if "PYTEST" not in name} == environment

    def blas_threads():
        return {library["num_threads"] for library in threadpool_info()}

    assert list(client.run(blas_threads).values()) == [{1}, {1}]


def test_a_local_cluster_admits_nobody_without_its_key(client):
    async def identity(address, **how):
        async with rpc(address, timeout=0.3, **how) as server:
            return await server.identity()

    keyless = ssl.create_default_context(cadata=client.security.tls_ca_file)
    keyless.check_hostname = False
    workers = client.scheduler_info()["workers"]
    for address in (client.scheduler.address, *next((k, v["nanny"]) for k, v in workers.items())):
        assert address.startswith("tls://127.0.0.1:")
        keyed = client.security.get_connection_args("client")
        assert client.sync(identity, address, connection_args=keyed)["type"]
        with pytest.raises(OSError, match="before comm was established"):
            client.sync(identity, address, connection_args={"ssl_context": keyless})


def test_a_local_cluster_serves_no_pages(client):
    info = client.scheduler_info()
    for server in (info, *info["workers"].values()):
        for page in ("/health", "/metrics", "/info/main/logs.html", "/json/identity.json"):
            with closing(HTTPConnection("127.0.0.1", server["services"]["dashboard"])) as web:
                web.request("GET", page)
                assert web.getresponse().status == 404


def test_a_scheduler_is_found_by_its_address():
    own = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, processes=False, **own) as running,
        cluster.connected(running.scheduler_address, workers=0) as found,
    ):
        assert list(found.in_order(abs, [-1, 2])) == [1, 2]


def test_a_scheduler_without_workers(path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    with (
        cluster.connected("local", workers=0) as empty,
        pytest.raises(SlopewiseError, match="no workers"),
    ):
        list(each_block(source_of(path, empty.client), lambda block: None))


def test_an_unreachable_scheduler(path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(SlopewiseError, match="No Dask scheduler"):
            source_of(path, f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_the_command_starts_and_stops_its_own_workers(path):
    command = [sys.executable, "-m", "slopewise", "fit", path, "x ~ g", "--json"]
    done = subprocess.run([*command, "--scheduler", "local"], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout)["coefficients"][1]["estimate"] == pytest.approx(1)


def test_without_the_extra(path, monkeypatch):
    monkeypatch.delitem(sys.modules, "slopewise.tables.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SlopewiseError, match="needs Dask"):
        source_of(path, "local")
