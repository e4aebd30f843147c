"""Who is let in, and what is left behind. Every request goes to the app that the test started."""

import asyncio
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlsplit

import pytest
from starlette.routing import Router
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from slopewise.app.state import State
from slopewise.app.tabs import Tabs
from slopewise.app.uploads import file_name


def ask(app, path="", method="GET", body=None, **headers):
    """`path` is below the app's address, unless it starts with a slash."""
    address = urlsplit(app.address)
    with closing(HTTPConnection(address.netloc, timeout=30)) as connection:
        path = path if path.startswith("/") else address.path + path
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.read()
        return response


def origin_of(app):
    return f"http://{urlsplit(app.address).netloc}"


def socket_of(app, name="", **options):
    return connect(f"{app.address.replace('http', 'ws', 1)}socket?tab={name}", **options)


@contextmanager
def tab(app, name=""):
    """A tab's name, and a function that sends an event and gives the page that it leads to."""

    def page():
        while "page" not in (message := json.loads(socket.recv(30))):
            pass
        return message["page"]

    def send(**event):
        socket.send(json.dumps({"serial": next(serials), **event}))
        return page()

    with socket_of(app, name, origin=origin_of(app)) as socket:
        greeting = json.loads(socket.recv(30))
        serials = count(greeting["serial"] + 1)
        page()
        yield greeting["tab"], send


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_the_page_is_on_loopback_and_forbids_other_addresses(app):
    response = ask(app)
    assert (urlsplit(app.address).hostname, response.status) == ("127.0.0.1", 200)
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert response.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["/", "/static/app.js", "/wrong/", "/%C3%A9/", "/socket"])
def test_nothing_is_served_without_the_token(app, path):
    assert ask(app, path).status == 403


@pytest.mark.parametrize(
    "headers", [{"Host": "other.invalid"}, {"Origin": "http://other.invalid"}, {"Origin": "null"}]
)
def test_the_token_is_not_enough_under_another_name(app, headers):
    assert ask(app, **headers).status == 403


@pytest.mark.parametrize("origin", [None, "http://other.invalid", "http://127.0.0.1"])
def test_only_the_page_itself_may_connect(app, origin):
    with pytest.raises(InvalidStatus, match="403"):
        socket_of(app, origin=origin)


def test_an_upload_needs_an_origin_a_length_and_a_tab(app):
    with tab(app) as (session, _):
        path, origin = f"tab/{session}/upload?name=a.csv", origin_of(app)
        assert ask(app, path, "PUT", b"a,b\n").status == 403
        assert (
            ask(app, path, "PUT", Origin=origin, **{"Transfer-Encoding": "chunked"}).status == 422
        )
        assert ask(app, "tab/other/upload", "PUT", b"a,b\n", Origin=origin).status == 404
        assert ask(app, path, "PUT", b"a,b\n", Origin=origin).status == 204


def test_no_event_can_name_a_file(app, tmp_path):
    (path := tmp_path / "elsewhere.csv").write_text("hidden_column,b\n1,2\n2,3\n3,5\n")
    with tab(app) as (_, send):
        send(control="example", key="milk")
        pages = [
            send(control="upload", value=str(path)),
            send(control="example", key=str(path)),
            send(control="reading", key="data", value=str(path)),
            send(control="reading", key="file", value=str(path)),
            send(control="option", key="data", value=str(path)),
            send(control="argument", key="data:0", value=str(path)),
            send(control="new_rows", value=str(path), file=str(path)),
        ]
    assert all('class="refusal"' in page and "hidden_column" not in page for page in pages)


def test_a_tab_that_is_left_is_kept_a_while_and_then_deleted(tmp_path):
    async def visit(tabs, name, code):
        """What a page that goes away at once is told of its tab."""
        said = []
        coming = [{"type": "websocket.connect"}, {"type": "websocket.disconnect", "code": code}]

        async def receive():
            return coming.pop(0)

        async def send(message):
            said.append(message)

        scope = {"type": "websocket", "path": "/socket", "query_string": f"tab={name}".encode()}
        await Router(tabs.routes())(scope | {"headers": []}, receive, send)
        return json.loads(said[1]["text"])["tab"]

    async def story():
        tabs = Tabs(State(), tmp_path, kept_seconds=0.05)
        name = await visit(tabs, "", 1001)
        assert await visit(tabs, name, 1006) == name  # back in time, and then cut off
        await asyncio.sleep(0.1)
        assert await visit(tabs, name, 1001) == name
        assert list(tmp_path.iterdir())
        await asyncio.sleep(0.1)
        assert not list(tmp_path.iterdir())

    with ThreadPoolExecutor() as pool:  # the browser's fixture has this thread's loop
        pool.submit(asyncio.run, story()).result()


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("Données (2024).csv.gz", "Données (2024).csv.gz"),
        ("../up.csv", "_._up.csv"),
        ("C:\\up.csv", "C__up.csv"),
        ("example:milk", "example_milk"),
        ("-", "_"),
        ("*.csv", "_.csv"),
        ("é" * 300 + ".csv", "é" * 98 + ".csv"),
    ],
)
def test_an_upload_keeps_only_a_plain_name(given, kept):
    assert file_name(given) == kept


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals to one process.")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_no_upload_outlasts_the_app(own_app, stop):
    with tab(own_app) as (session, _):
        ask(
            own_app, f"tab/{session}/upload?name=a.csv", "PUT", b"a\n1\n", Origin=origin_of(own_app)
        )
        assert own_app.files() == ["a.csv"]
        own_app.process.send_signal(getattr(signal, stop))
        assert own_app.process.wait(30) == 0
    assert own_app.files() == []
