"""The app's addresses, and the tabs that they serve."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from slopewise.app import downloads, uploads
from slopewise.app.jobs import Cancelled
from slopewise.app.refusals import attempt, sound
from slopewise.app.screens import frame, table
from slopewise.app.screens.documents import message_html
from slopewise.app.state import Notice, State
from slopewise.app.tab import Tab
from slopewise.errors import SlopewiseError

Value = TypeVar("Value")

# A browser says the same of a tab that is closed as of one that is reloaded or left by Back.
KEPT_MINUTES = 30
_LEFT = (1000, 1001, 1005)
_GONE = Notice(
    f"This tab had been away for over {KEPT_MINUTES} minutes, so its data was deleted. Open your "
    "saved work to carry on."
)


@dataclass(frozen=True)
class Tabs:
    first: State
    folder: Path
    kept_seconds: float = 60 * KEPT_MINUTES
    by_name: dict[str, Tab] = field(default_factory=dict)
    _ends: dict[str, asyncio.TimerHandle] = field(default_factory=dict)

    def routes(self) -> list[BaseRoute]:
        shell = frame.shell()
        return [
            Route("/", lambda _: HTMLResponse(shell)),
            WebSocketRoute("/socket", self._connect),
            self._route("upload", _upload, "PUT"),
            self._route("figure", _figure, "GET"),
            self._route("rows", _rows, "GET"),
            self._route("download", _download, "GET"),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ]

    async def _connect(self, socket: WebSocket) -> None:
        """After a dropped connection the work is kept for as long as the app runs."""
        await socket.accept()
        name = self._found(socket.query_params.get("tab", ""))
        tab = self.by_name[name]
        await tab.join(socket, name)
        try:
            while tab.socket is socket:
                message = await socket.receive_json()
                if tab.socket is socket:
                    tab.take(message)
        except WebSocketDisconnect as end:
            if tab.socket is socket and end.code in _LEFT:
                later = asyncio.get_running_loop().call_later
                self._ends[name] = later(self.kept_seconds, self._end, name)

    def _found(self, asked: str) -> str:
        if asked in self.by_name:
            if timer := self._ends.pop(asked, None):
                timer.cancel()
            return asked
        name, work = (
            secrets.token_urlsafe(16),
            replace(self.first.work, memo=self.first.work.memo.copy()),
        )
        state = replace(self.first, work=work, notice=_GONE if asked else None)
        self.by_name[name] = Tab(state, Path(mkdtemp(dir=self.folder)))
        return name

    def _end(self, name: str) -> None:
        del self._ends[name]
        self.by_name.pop(name).close()

    def _route(
        self, name: str, answer: Callable[[Tab, Request], Awaitable[Response]], method: str
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            if (tab := self.by_name.get(request.path_params["tab"])) is None:
                return Response(status_code=404)
            try:
                return await answer(tab, request)
            except SlopewiseError as refusal:
                return HTMLResponse(message_html(refusal), 422)

        return Route(f"/tab/{{tab}}/{name}", endpoint, methods=[method])


async def _done(tab: Tab, work: Callable[[], Value]) -> Value:
    try:
        found: Value | SlopewiseError = await tab.jobs.run(partial(attempt, work))
    except Cancelled:
        raise SlopewiseError("Cancelled.") from None
    return sound(found)


async def _upload(tab: Tab, request: Request) -> Response:
    ticket = request.query_params.get("ticket", "")
    try:
        tab.received[ticket] = await uploads.receive(
            request, tab.folder, tab.state.upload_megabytes
        )
    except SlopewiseError as refusal:
        tab.received[ticket] = refusal
        raise
    return Response(status_code=204)


async def _figure(tab: Tab, request: Request) -> Response:
    name = request.query_params.get("name", "")
    return HTMLResponse(await _done(tab, partial(frame.figure, tab.state, name)))


async def _rows(tab: Tab, request: Request) -> Response:
    return JSONResponse(await _done(tab, partial(table.rows, tab.state, request.query_params)))


async def _download(tab: Tab, request: Request) -> Response:
    kind = request.query_params.get("name", "")
    file = await _done(tab, partial(downloads.make, tab.state, kind, tab.folder))
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file.name)}"}
    return Response(file.content, headers=headers, media_type="application/octet-stream")
