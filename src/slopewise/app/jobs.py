"""Work on a thread of its own, which says how far it has got and can be cancelled."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

from slopewise.numerics.progress import reporting_progress

Value = TypeVar("Value")


class Cancelled(BaseException):
    """It is no Exception, so that nothing on the way out takes it for a refusal."""


class Jobs:
    """`progress` is the share of the latest pass that is done, if there is a pass."""

    def __init__(self) -> None:
        self.progress: float | None = None
        self._running: set[Future[Any]] = set()

    async def run(self, work: Callable[[], Value]) -> Value:
        """Raises Cancelled at once on `cancel`. The thread ends at its next checkpoint."""
        future: Future[Value] = Future()

        def check() -> None:
            if future.done():
                raise Cancelled

        def report(done: int, total: int) -> None:
            check()
            self.progress = done / total if done < total else None

        def run() -> None:
            with suppress(InvalidStateError), reporting_progress(report, check):
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)

        self._running.add(future)
        threading.Thread(target=run, daemon=True).start()  # a daemon, so Ctrl-C need not wait
        try:
            return await asyncio.wrap_future(future)
        finally:
            self._running.discard(future)
            self.progress = None

    def cancel(self) -> None:
        for future in self._running:
            with suppress(InvalidStateError):
                future.set_exception(Cancelled())
