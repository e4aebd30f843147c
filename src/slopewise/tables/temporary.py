"""Temporary files and folders, which may hold patients' data, and go however the program ends."""

import os
import shutil
import signal
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# Left alone, these end Python with no tidying. The last two mean that the terminal was closed.
_STOPS = [getattr(signal, n) for n in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, n)]

# Each path's process. A forked child must not remove what its parent is still reading.
_owners: dict[Path, int] = {}


class Scratch:
    """A private temporary folder that lasts as long as this object, in this process."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="slopewise-"))
        _claim(self.path)
        weakref.finalize(self, _release, self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


@contextmanager
def removed_after(path: Path) -> Iterator[Path]:
    """Whatever the caller makes at `path` goes at the end."""
    _claim(path)
    try:
        yield path
    finally:
        _release(path)


def _claim(path: Path) -> None:
    _owners[path] = os.getpid()
    _swap_handlers(signal.SIG_DFL, _tidy_and_stop)


def _release(path: Path) -> None:
    if _owners.get(path) == os.getpid():
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()
    _owners.pop(path, None)
    if not _owners:
        _swap_handlers(_tidy_and_stop, signal.SIG_DFL)


def _swap_handlers(old: object, new: Any) -> None:
    """A signal that the program handles itself, or ignores as under nohup, stays as it is."""
    for stop in _STOPS:
        if signal.getsignal(stop) is old:
            with suppress(ValueError):  # only the main thread may
                signal.signal(stop, new)


def _tidy_and_stop(stop: int, _frame: object) -> None:
    for path in list(_owners):
        _release(path)
    signal.signal(stop, signal.SIG_DFL)
    signal.raise_signal(stop)
    os._exit(128 + stop)  # a container's first process outlives that signal
