"""A scan maps a function over a source's blocks and merges the results, in file order."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, TypeVar

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.numerics.progress import checkpoint, reported
from slopewise.numerics.threads import blas_threads_for, one_blas_thread
from slopewise.tables.source import Audit, Block, Piece, Source, StreamedPieces

if TYPE_CHECKING:
    from slopewise.tables.cluster import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
WORKERS = _CORES or 1


def scan(
    source: Source, function: Callable[[Block], Result], merge: Callable[[Result, Result], Result]
) -> Result:
    return reduce(merge, each_block(source, function))


def each_block(source: Source, function: Callable[[Block], Result]) -> Iterator[Result]:
    """`function` of each block, in order. Only a few pieces are in hand at a time."""
    if isinstance(source.pieces, StreamedPieces):
        return _each_streamed(source.pieces, function)
    if len(source.pieces) == 1:
        return map(partial(_alone, function), source.pieces)
    return in_order(lambda piece: function(piece()), source.pieces)


def _alone(function: Callable[[Block], Result], piece: Piece) -> Result:
    checkpoint()
    block = piece()
    with blas_threads_for(*block.frame.shape):
        return function(block)


def _each_streamed(pieces: StreamedPieces, function: Callable[[Block], Result]) -> Iterator[Result]:
    audit, cluster = pieces.audit, pieces.cluster
    work = partial(_work, function, audit)
    if cluster is not None:
        results = reported(cluster.in_order(work, pieces), len(pieces))
    else:
        results = in_order(work, pieces)
    findings = None
    for done, (result, found) in enumerate(results, 1):
        if audit is not None:
            findings = found if findings is None else audit.merge(findings, found)
            if done == len(pieces):
                audit.check(findings)
                pieces.audit = None  # the file cannot change, so once is enough
        yield result


def _work(
    function: Callable[[Block], Result], audit: Audit | None, piece: Piece
) -> tuple[Result, Any]:
    block = piece()
    return function(block), audit and audit.observe(block)


def in_order(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`function` of each item, on this process's threads."""
    if len(items) == 1:
        return map(function, items)
    return reported(_on_threads(function, items), len(items))


def _on_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    # Each worker has a core to itself, so BLAS threads would only get in each other's way.
    with one_blas_thread(), ThreadPoolExecutor(WORKERS) as pool:
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > WORKERS + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def cluster_for(scheduler: object) -> "Cluster":
    """Dask, at a scheduler's address, "local" or through a `distributed.Client`."""
    try:
        from slopewise.tables.cluster import lasting

        return lasting(scheduler, WORKERS)
    except ImportError:
        message = (
            f"{Mention('scheduler')} needs Dask, from the dask extra: pip install "
            '"dask[distributed]" cryptography'
        )
        raise SlopewiseError(message, "scheduler") from None
