"""Listen on loopback, and keep every upload in one folder that goes when the app does."""

import gc
import mimetypes
import secrets
import signal
import socket
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from starlette.routing import Mount, Router

from slopewise.app.actions.sources import opening, opening_file
from slopewise.app.guard import LOOPBACK, Guard
from slopewise.app.state import InPlace, State
from slopewise.app.tabs import Tabs
from slopewise.app.work import Work
from slopewise.errors import SlopewiseError
from slopewise.examples import example_named
from slopewise.tables.paths import files_named

_STOPS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # the last two: the terminal was closed


def serve(data: str | None, port: int, upload_megabytes: int, ready: Callable[[str], None]) -> None:
    """Run until stopped. Every tab starts with `data`. `ready` is given the address to open."""
    with _listening(port) as listener, TemporaryDirectory(prefix="slopewise-") as folder:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        first = State(upload_megabytes=upload_megabytes)
        tabs = Tabs(_opened(first, data, Path(folder)) if data else first, Path(folder))
        config = uvicorn.Config(
            Guard(Router([Mount(f"/{token}", routes=tabs.routes())]), token, port),
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            ws_ping_interval=None,  # a long fit or a sleeping laptop must not end a tab
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        mimetypes.add_type("text/javascript", ".js")  # Windows may have it as plain text
        for name in _STOPS:
            if hasattr(signal, name):  # left alone, these would end the process without tidying up
                signal.signal(
                    getattr(signal, name), lambda *_: setattr(server, "should_exit", True)
                )
        ready(f"http://{LOOPBACK}:{port}/{token}/")
        import_module("slopewise.render.figures")  # while the browser opens, not at the first plot
        gc.freeze()  # or collections would go through every module again, and hold up a fit
        server.run([listener])


def _opened(state: State, data: str, folder: Path) -> State:
    if example_named(data):
        return opening(state, Work().with_data(file=data))
    if not (files := files_named(data)):
        raise SlopewiseError(f"There is no file {data}.", "data")
    if files[1:]:
        return opening(state, Work(folder=Path.cwd()).with_data(file=data))
    path = files[0].absolute()
    return opening_file(replace(state, in_place=InPlace.of(path)), path, folder)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise SlopewiseError(
            f"Cannot listen on port {port}: {error.strerror}. Leave out --port to take a free one."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
