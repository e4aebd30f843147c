"""Each browser tab is a Shiny session, with a state and a folder of its own."""

import shutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import quote

from shiny import App, Inputs, Outputs, Session, reactive, render
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from slopewise.app import actions, downloads, uploads
from slopewise.app.refusals import attempt
from slopewise.app.screens import frame
from slopewise.app.screens.documents import block_html, message_html
from slopewise.app.state import Event, State
from slopewise.errors import SlopewiseError


@dataclass
class Tab:
    """`received` is the last upload, or its refusal, until the page asks for it to be opened."""

    state: reactive.Value[State]
    folder: Path
    received: Path | SlopewiseError | None = None

    @property
    def now(self) -> State:
        with reactive.isolate():
            return self.state()

    def handle(self, event: Event) -> None:
        if event.control in ("upload", "paste"):  # the page itself can never name a path
            event, self.received = replace(event, value=self.received), None
        self.state.set(actions.apply(self.now, event))
        if isinstance(event.value, Path):
            uploads.keep_only(
                self.folder, self.now.study.dataset.folder if self.now.study else None
            )


@dataclass(frozen=True)
class Tabs:
    first: State
    folder: Path
    upload_megabytes: int
    by_id: dict[str, Tab] = field(default_factory=dict)

    def routes(self) -> list[BaseRoute]:
        shiny = App(frame.shell(), self._start, static_assets=Path(__file__).with_name("static"))
        return [
            self._route("upload", self._upload, "PUT"),
            self._route("figure", _figure, "GET"),
            self._route("download", _download, "GET"),
            Mount("/session", routes=[]),  # Shiny's own uploads, which have no limit
            Mount("/", shiny),
        ]

    def _start(self, input: Inputs, output: Outputs, session: Session) -> None:
        tab = Tab(reactive.Value(self.first), Path(mkdtemp(dir=self.folder)))
        self.by_id[session.id] = tab

        @reactive.effect(priority=1)
        @reactive.event(input.event)
        def _() -> None:
            tab.handle(Event(**input.event()))

        @render.text
        def page() -> str:
            return frame.page(tab.state(), self.upload_megabytes)

        @session.on_ended
        def _() -> None:
            shutil.rmtree(self.by_id.pop(session.id).folder, ignore_errors=True)

    def _route(
        self, name: str, answer: Callable[[Tab, Request], Awaitable[Response]], method: str
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            tab = self.by_id.get(request.path_params["tab"])
            return await answer(tab, request) if tab else Response(status_code=404)

        return Route(f"/tab/{{tab}}/{name}", endpoint, methods=[method])

    async def _upload(self, tab: Tab, request: Request) -> Response:
        try:
            tab.received = await uploads.receive(request, tab.folder, self.upload_megabytes)
        except SlopewiseError as refusal:
            tab.received = refusal
            return _refused(refusal)
        return Response(status_code=204)


async def _figure(tab: Tab, request: Request) -> Response:
    name = request.query_params.get("name", "")
    html = attempt(lambda: block_html(tab.now.figure(name)))
    return _refused(html) if isinstance(html, SlopewiseError) else HTMLResponse(html)


async def _download(tab: Tab, request: Request) -> Response:
    kind, state = request.query_params.get("name", ""), tab.now
    file = attempt(lambda: downloads.make(state.studied, kind, state.with_steps, tab.folder))
    if isinstance(file, SlopewiseError):
        return _refused(file)
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file.name)}"}
    return Response(file.content, headers=headers, media_type="application/octet-stream")


def _refused(refusal: SlopewiseError) -> Response:
    return HTMLResponse(message_html(refusal), 422)
