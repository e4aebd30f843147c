"""Scans on Dask. A task is a piece's address and a function; only the result comes back."""

import atexit
import logging
import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import cloudpickle  # type: ignore[import-untyped]
import dask
import polars as pl
from distributed import Client, Future, KilledWorker, LocalCluster, Nanny
from distributed.core import Status

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.tables.formats.content import UnreadableError
from slopewise.tables.temporary import Scratch
from slopewise.version import VERSION

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 5.0
# Long enough for a cluster that starts its workers on demand.
SECONDS_WITHOUT_WORKERS = 60.0

# Dask's web servers cannot be turned off, and ask for no key. So they get nothing to serve.
_NO_PAGES: dict[str, Any] = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
# A terminal sends Ctrl-C to the workers too, and each would print a traceback.
_WORKER_START = """
import signal, numpy, threadpoolctl
signal.signal(signal.SIGINT, signal.SIG_IGN)
threadpoolctl.threadpool_limits(1)
"""


@dataclass(frozen=True)
class Cluster:
    client: Any

    def in_order(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """`function` of each item. Dask gives a lost worker's items to another."""
        pending: deque[Future[Result]] = deque()
        packed = cloudpickle.dumps(partial(_on_a_like_worker, _build(), function))
        try:
            ahead = 2 * sum(self.client.nthreads().values()) + 2
            for item in items:
                key = f"slopewise-{uuid4().hex}"
                pending.append(self.client.submit(_run, packed, cloudpickle.dumps(item), key=key))
                if len(pending) > ahead:
                    yield self._result(pending)
            while pending:
                yield self._result(pending)
        except UnreadableError as error:
            advice = "Every Dask worker must see the data at that path, as on a shared drive."
            raise SlopewiseError(f"{error.text} {advice}", "scheduler") from None
        except ModuleNotFoundError as error:
            raise _refusal(
                f"A Dask worker lacks {error.name}. Install slopewise on each."
            ) from None
        except KilledWorker:
            raise _refusal("Dask workers died on one piece. They may lack memory.") from None
        except (CancelledError, OSError):
            raise _refusal("The connection to the Dask scheduler was lost.") from None
        finally:
            for future in pending:
                future.release()  # type: ignore[no-untyped-call]

    def _result(self, pending: "deque[Future[Result]]") -> Result:
        last_worker = time.monotonic()
        while True:
            try:
                result: Result = pending[0].result(timeout=0.5)
            except TimeoutError:
                if self.client.nthreads():
                    last_worker = time.monotonic()
                elif time.monotonic() - last_worker > SECONDS_WITHOUT_WORKERS:
                    raise _refusal("The Dask scheduler has no workers. Start some.") from None
            else:
                pending.popleft()
                return result


def _build() -> tuple[str, str, int]:
    """Clusters and groups are matched by polars' hash, which may differ between its builds."""
    return VERSION, pl.__version__, pl.Series(["a label of some length"]).hash()[0]


def _on_a_like_worker(
    build: tuple[str, str, int], function: Callable[[Item], Result], item: Item
) -> Result:
    if (own := _build()) != build:
        raise _refusal(
            f"A Dask worker has slopewise {own[0]} and polars {own[1]}, and this computer has "
            f"{build[0]} and {build[1]}. Results can be merged only if all have the same builds."
        )
    return function(item)


def _worker_function() -> Callable[[bytes, bytes], Any]:
    """A closure travels by value, so a worker without slopewise can still say what it lacks."""

    def run(function: bytes, item: bytes) -> Any:
        return pickle.loads(function)(pickle.loads(item))

    return run


_run = _worker_function()


_connections = ExitStack()
_by_address: dict[str, Cluster] = {}
atexit.register(_connections.close)


def lasting(scheduler: object, workers: int) -> Cluster:
    """Open until the program ends, since a fit may scan its rows again at any time."""
    known = _by_address.get(scheduler) if isinstance(scheduler, str) else None
    if known is not None and known.client.status == "running":
        return known
    cluster = _connections.enter_context(connected(scheduler, workers))
    if isinstance(scheduler, str):
        _by_address[scheduler] = cluster
    return cluster


@contextmanager
def connected(scheduler: object, workers: int) -> Iterator[Cluster]:
    """A client that the caller made is left open. One made here is closed."""
    if isinstance(scheduler, Client):
        if scheduler.status != "running":
            raise _refusal("The Dask client is closed.")
        yield Cluster(scheduler)
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise _refusal(
            f"{Mention('scheduler')} takes an address such as tcp://host:8786, or local."
        )
    with ExitStack() as stack:
        address: str | LocalCluster = scheduler
        if scheduler == "local":
            address = stack.enter_context(_local_cluster(workers))
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, RuntimeError, AssertionError):
            raise _refusal(
                f"No Dask scheduler answers at {scheduler}. Check the address, or give "
                f"{Mention('scheduler', 'local')}."
            ) from None
        stack.callback(client.close)
        yield Cluster(client)


class _Nanny(Nanny):
    """Dask would set a worker's environment by changing ours, whenever it starts one."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.pre_spawn_env = {}

    async def instantiate(self) -> Status:
        try:
            status: Status = await super().instantiate()
            return status
        finally:
            os.environ.pop("__DASK_PARENT_PID", None)


@contextmanager
def _local_cluster(workers: int) -> Iterator[LocalCluster]:
    """A scheduler and workers on loopback, which admit only the holder of a key made for them."""
    scratch = Scratch()
    with dask.config.set(_NO_PAGES, temporary_directory=str(scratch.path)):
        cluster = LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=logging.CRITICAL,
            worker_class=_Nanny,
            local_directory=str(scratch.path),
            config=_NO_PAGES,
            env={"POLARS_MAX_THREADS": "1"},
            preload=[_WORKER_START],
        )
    with cluster:
        try:
            yield cluster
        finally:
            # Dask would log a traceback for each connection that it finds closed.
            logging.getLogger("distributed").setLevel(logging.CRITICAL)
            # The workers hold nothing, and take a second to close in their own way.
            for nanny in cluster.workers.values():
                if nanny.process and nanny.process.status == Status.running:
                    nanny.close_gracefully()  # or it would start the worker again
                    with suppress(OSError, TypeError):  # it has gone already
                        os.kill(nanny.pid, signal.SIGTERM)


def _refusal(message: str) -> SlopewiseError:
    return SlopewiseError(message, "scheduler")
