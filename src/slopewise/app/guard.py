"""Let in only the page that was launched: not another site, nor another user of the computer."""

from dataclasses import dataclass
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

# The browser itself then refuses any request to another address, and any script in the data.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self' ws://{host}; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "Open the whole address that 'slopewise app' printed when it started.\n"


@dataclass(frozen=True)
class Guard:
    """The token is the first part of every path. A cookie would reach other local servers too."""

    app: ASGIApp
    token: str
    port: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = {"Content-Security-Policy": _POLICY.format(host=headers["host"])}
                MutableHeaders(scope=message).update(_HEADERS | policy)
            await send(message)

        if self._admits(scope, headers):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    def _admits(self, scope: Scope, headers: Headers) -> bool:
        host, origin = headers.get("host"), headers.get("origin")
        only_reads = scope.get("method") in ("GET", "HEAD")
        token = scope["path"].removeprefix("/").partition("/")[0]
        return (
            host in (f"{LOOPBACK}:{self.port}", f"localhost:{self.port}")
            and (origin == f"http://{host}" or (origin is None and only_reads))
            and compare_digest(token.encode(errors="replace"), self.token.encode())
        )
