"""A progress bar on a terminal's standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from slopewise.numerics.progress import reporting_progress

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_SHOWING = 1.0

_stage = ContextVar("stage", default="Working")


@contextmanager
def stage(title: str) -> Iterator[None]:
    """Say what the passes are for. How many there will be depends on what they find."""
    token = _stage.set(title)
    try:
        yield
    finally:
        _stage.reset(token)


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    with ExitStack() as shown, reporting_progress(_Bar(shown).report):
        yield


class _Bar:
    """It goes away after each pass, so that it is never in the way of the output."""

    def __init__(self, shown: ExitStack) -> None:
        self.shown, self.passes = shown, 0
        self.due = time.monotonic() + _SECONDS_BEFORE_SHOWING
        self.bar: Progress | None = None

    def report(self, done: int, total: int) -> None:
        self.passes += done == 0
        if done == total or done == 0:
            self.shown.close()
            self.bar = None
        elif time.monotonic() > self.due:
            self.bar = self.bar or self._started(done, total)
            self.bar.update(self.bar.task_ids[0], completed=done)

    def _started(self, done: int, total: int) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        bar.add_task(f"{_stage.get()}, pass {self.passes}", total=total, completed=done)
        return self.shown.enter_context(bar)
