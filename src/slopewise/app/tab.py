"""One browser tab: its state and its uploads, which outlast any one connection."""

import asyncio
import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from slopewise.app import actions
from slopewise.app.jobs import Cancelled, Jobs
from slopewise.app.refusals import attempt
from slopewise.app.screens import frame
from slopewise.app.state import Event, Notice, Refused, State
from slopewise.errors import SlopewiseError

_PULSE = 0.25  # seconds between reports of progress


@dataclass(eq=False)
class Tab:
    """`state` is what the page shows. `received` has uploads that no event has claimed yet."""

    state: State
    folder: Path
    socket: WebSocket | None = None
    received: dict[str, Path | SlopewiseError] = field(default_factory=dict)
    jobs: Jobs = field(default_factory=Jobs)
    _events: asyncio.Queue[Event | None] = field(default_factory=asyncio.Queue)
    _serial: int = 0
    _claimed: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._tasks = [asyncio.create_task(self._serve()), asyncio.create_task(self._pulse())]

    async def join(self, socket: WebSocket, name: str) -> None:
        """A copy of the tab takes the work over, since two pages cannot both be right about it."""
        await self._send({"moved": True})
        self.socket = socket
        await self._send({"tab": name, "serial": self._serial})
        self._events.put_nowait(None)

    def take(self, message: Mapping[str, Any]) -> None:
        """After a break, a page sends again what it may have lost. Each event counts once."""
        if message.get("cancel"):
            self.jobs.cancel()
        elif (serial := int(message["serial"])) > self._serial:
            self._serial, file = serial, self.received.pop(str(message.get("ticket")), None)
            control, key = str(message["control"]), str(message.get("key", ""))
            self._events.put_nowait(Event(control, key, message.get("value"), serial, file))

    def close(self) -> None:
        self.jobs.cancel()
        for task in self._tasks:
            task.cancel()
        shutil.rmtree(self.folder, ignore_errors=True)

    async def _serve(self) -> None:
        """Events that wait together are drawn once."""
        while True:
            state = await self._applied(self.state, await self._events.get())
            while not self._events.empty():
                state = await self._applied(state, self._events.get_nowait())
            self.state, page = await self._drawn(state)
            self._delete_unused()
            await self._send({"page": page})

    async def _drawn(self, state: State) -> tuple[State, str]:
        try:
            page = await self.jobs.run(partial(attempt, partial(frame.page, state)))
        except Cancelled:
            return await self._drawn(replace(state, paused=True))
        if isinstance(page, SlopewiseError):  # what was shown last can be shown again
            state = replace(self.state, serial=state.serial, refused=Refused(Event(""), page))
            return state, await self.jobs.run(partial(frame.page, state))
        return state, page

    async def _applied(self, state: State, event: Event | None) -> State:
        if event is None:
            return state
        if isinstance(event.file, Path):
            self._claimed.add(event.file.parent)
        try:
            return await self.jobs.run(partial(actions.apply, state, event))
        except Cancelled:
            return replace(state, serial=event.serial, notice=Notice("Cancelled. Nothing changed."))

    def _delete_unused(self) -> None:
        used = {folder for path in set(self.state.paths()) for folder in (path, *path.parents)}
        for folder in self._claimed - used:
            shutil.rmtree(folder, ignore_errors=True)
        self._claimed &= used

    async def _pulse(self) -> None:
        told = None
        while True:
            await asyncio.sleep(_PULSE)
            if self.jobs.progress != told:
                await self._send({"progress": (told := self.jobs.progress)})

    async def _send(self, message: Mapping[str, Any]) -> None:
        if self.socket is not None:
            with suppress(WebSocketDisconnect, RuntimeError):  # it is sent again on rejoining
                await self.socket.send_text(json.dumps(message))
