"""Who is let in, and what is left behind. Every request goes to the app that the test started."""

import json
import os
import signal
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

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


def socket_of(app, **options):
    return connect(app.address.replace("http", "ws", 1) + "websocket/", **options)


@contextmanager
def tab(app):
    """A tab's id, and a function that sends an event and gives the page that it leads to."""

    def exchange(method, data):
        socket.send(json.dumps({"method": method, "data": data}))
        while not (values := json.loads(socket.recv(30)).get("values")):
            pass
        return values["page"]

    with socket_of(app, origin=origin_of(app)) as socket:
        session = json.loads(socket.recv(30))["config"]["sessionId"]
        exchange("init", {".clientdata_output_page_hidden": False})
        yield session, lambda **event: exchange("update", {"event": event})


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_the_page_is_on_loopback_and_forbids_other_addresses(app):
    response = ask(app)
    assert (urlsplit(app.address).hostname, response.status) == ("127.0.0.1", 200)
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert response.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["/", "/app.js", "/wrong/", "/%C3%A9/", "/websocket/"])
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
        assert ask(app, f"session/{session}/upload/1", "POST", Origin=origin).status == 404
        assert ask(app, path, "PUT", b"a,b\n", Origin=origin).status == 204


def test_no_event_can_name_a_file(app, tmp_path):
    (path := tmp_path / "elsewhere.csv").write_text("hidden_column,b\n1,2\n2,3\n3,5\n")
    with tab(app) as (_, send):
        send(control="example", key="milk")
        pages = [
            send(control="upload", value=str(path)),
            send(control="example", key=str(path)),
            send(control="reading", key="data", value=str(path)),
            send(control="option", key="data", value=str(path)),
        ]
    assert all('class="refusal"' in page and "hidden_column" not in page for page in pages)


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
