"""From a request's data to a table."""

import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from slopewise.errors import SlopewiseError, suggestion
from slopewise.examples import example_named
from slopewise.request.base import Request
from slopewise.tables.formats.content import file_content, stream_content
from slopewise.tables.formats.frames import frame_store
from slopewise.tables.formats.kinds import file_store, refuse_idle_options
from slopewise.tables.paths import STANDARD_INPUT, files_named
from slopewise.tables.source import Table
from slopewise.tables.store import Columns, Extract, Heading, Store
from slopewise.tables.table import StoredTable


def open_table(request: Request, needs: Collection[str] = ()) -> Table:
    """Find the table that `request.data` names or is. No column is typed until it is selected.

    `needs` are column names as the user typed them. They help to find the sheet and the header.
    """
    data = request.data
    if data is not None and request.data_name is None and not _is_open_file(data):
        refuse_idle_options(request, "the data is a table in memory")
    if isinstance(data, pl.DataFrame):
        held = frame_store(data)
        return StoredTable(held, held.heading, request, data.clone())
    store = _store(request, needs)
    heading = store.heading
    if example := example_named(data):
        labels = {name: label for name, (label, _) in example.columns.items()}
        units = {name: unit for name, (_, unit) in example.columns.items() if unit}
        heading = replace(heading, labels=labels, units=units)
    if request.data_name in (None, STANDARD_INPUT):
        return StoredTable(store, heading, request)
    return _FileTable(store, heading, request, needs=tuple(needs), stamps=_stamps(request))


@dataclass(frozen=True)
class _FileTable(StoredTable):
    """An open file cannot be pickled, so the pickle has the way to open it again."""

    needs: tuple[str, ...] = ()
    stamps: tuple[tuple[int, int], ...] = ()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return StoredTable, (
            _Reopened(self.request, self.heading, self.needs, self.stamps),
            self.heading,
            self.request,
        )


@dataclass(frozen=True)
class _Reopened:
    """A store that opens its file only when it is needed, as by a refit."""

    request: Request
    heading: Heading
    needs: tuple[str, ...]
    stamps: tuple[tuple[int, int], ...]

    def extract(self, columns: Columns) -> Extract:
        return self._opened().extract(columns)

    def height(self) -> int:
        return self._opened().height()

    def _opened(self) -> Store:
        if not example_named(self.request.data) and _stamps(self.request) != self.stamps:
            raise SlopewiseError(
                f"This needs {self.request.data_name} again, and it has moved or changed since "
                "the model was fitted. Fit the model again.",
                "data",
            )
        return _store(self.request, self.needs)


def _stamps(request: Request) -> tuple[tuple[int, int], ...]:
    found = (file.stat() for file in files_named(request.located))
    return tuple((one.st_size, one.st_mtime_ns) for one in found)


def _store(request: Request, needs: Collection[str]) -> Store:
    data, name = request.data, request.data_name
    if data is None:
        raise SlopewiseError("Give the data: a file, or an example like example:estriol.", "data")
    if isinstance(data, pl.LazyFrame):
        from slopewise.tables.formats.columnar import LazyStore

        return LazyStore(data)
    if name is None:
        if _is_open_file(data):
            return file_store(stream_content(data, "the file"), request, needs)
        return frame_store(data)
    if name == STANDARD_INPUT and isinstance(data, str):
        if sys.stdin is None or sys.stdin.isatty():
            raise SlopewiseError("'-' reads standard input, but nothing is piped to it.", "data")
        stream = getattr(sys.stdin, "buffer", sys.stdin)
        return file_store(stream_content(stream, "standard input"), request, needs)
    files = _files(request, name)
    distinct = len({file.name for file in files}) == len(files)
    contents = (file_content(file, file.name if distinct else str(file)) for file in files)
    stores: list[Store] = []
    for content in contents:
        if stores and (request.keep_rows or request.exclude):
            request = _counted_after(request, stores[-1].height())
        stores.append(file_store(content, request, needs))
    if len(stores) == 1:
        return stores[0]
    from slopewise.tables.formats.stack import StackedStore

    return StackedStore(name, stores)


def _is_open_file(data: object) -> bool:
    """A pandas frame may have columns called read and closed."""
    return hasattr(data, "read") and hasattr(data, "closed") and not hasattr(type(data), "iloc")


def _counted_after(request: Request, rows: int) -> Request:
    """The request with its rows numbered as in the file that follows so many."""
    keep_rows, exclude = (
        tuple(row - rows for row in given if row > rows)
        for given in (request.keep_rows, request.exclude)
    )
    return replace(request, keep_rows=keep_rows, exclude=exclude)


def _files(request: Request, name: str) -> list[Path]:
    if (example := example_named(request.data)) and not example.file:
        raise SlopewiseError(f"{name} has only sums, and this needs rows of data.", "data")
    if files := files_named(request.located):
        if files[0].is_dir():
            message = f'{name} is a folder. Name its files, as in "{Path(name, "*.csv")}".'
            raise SlopewiseError(message, "data")
        return files
    if "://" in name:
        raise SlopewiseError("slopewise reads only local files. Download the file first.", "data")
    if "*" in name or "?" in name:
        raise SlopewiseError(f"No file matches {name:.200}.", "data")
    neighbours = (file.name for file in files_named(Path(name).parent / "*"))
    near = suggestion(Path(name).name, neighbours, "files")
    advice = f" {near}" if near.startswith("Did") else ""
    raise SlopewiseError(f"There is no file {name:.200}.{advice}", "data")
