"""Keeping BLAS to one thread, where its own threads would only get in the way."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from threading import RLock
from typing import Any

_WAKING_ROWS = 1_000
_WIDE = 100

# The limit is the whole process's, so the first to need it sets it and the last lifts it.
_lock = RLock()
_limit = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For work that is shared among threads already, or too small to share.

    BLAS threads that have been woken go on spinning for a while, and slow whatever comes next.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def blas_threads_for(rows: int, columns: int) -> AbstractContextManager[None]:
    """Tall, narrow data wakes BLAS's threads for nothing, and a busy computer waits on them."""
    return one_blas_thread() if rows >= _WAKING_ROWS and columns < _WIDE else nullcontext()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
