"""A scan maps a function over a source's blocks and merges the results, in file order."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, reduce
from typing import TYPE_CHECKING, TypeVar

from slopewise.tables.source import Block, Piece, Source

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
WORKERS = min(_CORES or 1, 16)


def scan(
    source: Source, function: Callable[[Block], Result], merge: Callable[[Result, Result], Result]
) -> Result:
    return reduce(merge, each_block(source, function))


def each_block(source: Source, function: Callable[[Block], Result]) -> Iterator[Result]:
    """`function` of each block, in order. Only a few pieces are in hand at a time."""
    if len(source.pieces) == 1:
        yield function(source.pieces[0]())
        return

    def work(piece: Piece) -> Result:
        return function(piece())

    pending: deque[Future[Result]] = deque()
    # Each worker has a core to itself, so BLAS threads would only get in each other's way.
    with _blas().limit(limits=1, user_api="blas"), ThreadPoolExecutor(WORKERS) as pool:
        try:
            for piece in source.pieces:
                pending.append(pool.submit(work, piece))
                if len(pending) > WORKERS + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
