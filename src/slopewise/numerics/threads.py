"""Keeping BLAS to one thread, where its own threads would only get in the way."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any


def one_blas_thread() -> AbstractContextManager[object]:
    """For work that is shared among threads already, or too small to share.

    BLAS threads that have been woken go on spinning for a while, and slow whatever comes next.
    """
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
