"""Long work says how far it has got, and gives whoever started it the chance to stop it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class _Watcher(NamedTuple):
    report: Callable[[int, int], None]
    check: Callable[[], None]


_watcher: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def reporting_progress(
    report: Callable[[int, int], None], check: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """For work on this thread. Each pass begins with `report(0, total)`, and counts up from there.

    `check` is called at every checkpoint, and stops the work by raising.
    """
    token = _watcher.set(_Watcher(report, check))
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    if watcher := _watcher.get():
        watcher.check()


def reported(items: Iterable[Item], total: int) -> Iterator[Item]:
    """The items of one pass, with a checkpoint at each."""
    if (watcher := _watcher.get()) is None:
        yield from items
        return
    watcher.report(0, total)
    for done, item in enumerate(items, 1):
        watcher.check()
        watcher.report(done, total)
        yield item
