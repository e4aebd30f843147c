"""A store as a table: finding columns by the names that people type."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.cells.columns import Role
from slopewise.tables.cells.text import Conventions, name_key, tidy
from slopewise.tables.loading import load
from slopewise.tables.reader import Reader
from slopewise.tables.scan import cluster_for
from slopewise.tables.source import Source, pieces_of
from slopewise.tables.store import Heading, Store, numbered
from slopewise.tables.streaming import stream

_READY = {pl.Float64, pl.Boolean, pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt32, pl.Date}


@dataclass(frozen=True)
class StoredTable:
    """`frame` is the data itself, if that is a polars frame."""

    store: Store
    heading: Heading
    request: Request
    frame: pl.DataFrame | None = None

    @property
    def names(self) -> Sequence[str]:
        return [name for name in self.heading.names if name]

    def find(self, name: str) -> str | None:
        found = {self.heading.names[position] for position in self._positions(name)}
        return found.pop() if len(found) == 1 else None

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        if self.frame is not None and (source := self._untouched(self.frame, names)):
            return source
        request, heading = self.request, self.heading
        if not self.names:
            raise SlopewiseError(f"There are no columns in {heading.title}.", "data")
        # With no names there are still rows to count, as in a prediction from the mean alone.
        columns = {name: self._position(name) for name in names or self.names[:1]}
        roles = self._roles(columns, as_labels if names else columns)
        said = (request.na, request.case, request.date_format, request.decimal)
        conventions = Conventions(*said, heading.mark, heading.typed)
        extract = self.store.extract(columns)
        self._check_excluded()
        reader = Reader(conventions, roles, frozenset(request.exclude))
        # Workers read for themselves whatever they can, so that no rows are sent to them.
        remote = request.scheduler is not None and not extract.local
        if remote or extract.size > limits.MEMORY_BYTES:
            cluster = cluster_for(request.scheduler) if remote else None
            source = stream(extract, reader, heading.title, cluster)
        else:
            source = load(extract, reader, heading.title)
        if request.scheduler is not None and not remote:
            message = f"Dask workers cannot read {heading.title}, so it was analysed here."
            source = replace(source, notes=(*source.notes, Note("scheduler_unused", message)))
        spelt = {name: heading.names[position] for name, position in columns.items()}
        return replace(
            source,
            schema={name: source.schema[name] for name in names},
            notes=(*heading.notes, *extract.notes, *source.notes),
            labels=_renamed(heading.labels, spelt),
            units=_renamed(heading.units, spelt),
        )

    def _untouched(self, frame: pl.DataFrame, names: Sequence[str]) -> Source | None:
        """A frame of plain numbers needs no typing, and a small fit would notice the time."""
        request = self.request
        if (
            request.exclude
            or request.na
            or request.as_text
            or request.as_number
            or request.scheduler
        ):
            return None
        dtypes = dict(zip(self.heading.names, frame.dtypes, strict=True))
        if not frame.height or any(type(dtypes.get(name)) not in _READY for name in names):
            return None
        return Source({name: dtypes[name] for name in names}, pieces_of(numbered(frame)))

    @cached_property
    def _spellings(self) -> Mapping[str, list[int]]:
        return _grouped(self.heading.names)

    @cached_property
    def _keys(self) -> Mapping[str, list[int]]:
        return _grouped([name_key(name) for name in self.heading.names])

    def _positions(self, name: str) -> list[int]:
        exact = self._spellings.get(name) or self._spellings.get(tidy(name))
        return exact or self._keys.get(name_key(name), [])

    def _position(self, name: str, option: str | None = None) -> int:
        positions, title = self._positions(name), self.heading.title
        if not positions:
            advice = suggestion(name, self.names, "columns")
            raise SlopewiseError(f"There is no column '{name}' in {title}. {advice}", option)
        if len(positions) == 1:
            return positions[0]
        spellings = dict.fromkeys(f"'{self.heading.names[at]}'" for at in positions)
        if len(spellings) > 1:
            message = f"'{name}' could be column {listing(spellings)}. Type one as it is spelt."
        else:
            numbers = listing(at + 1 for at in positions)
            message = f"Columns {numbers} of {title} share the name '{name}'. Rename all but one."
        raise SlopewiseError(message, option)

    def _roles(self, columns: Mapping[str, int], as_labels: Collection[str]) -> dict[str, Role]:
        said: dict[int, Role] = {}
        said |= {self._position(name, "as_number"): "number" for name in self.request.as_number}
        said |= {self._position(name, "as_text"): "text" for name in self.request.as_text}
        return {
            name: "labels" if name in as_labels else said.get(at) for name, at in columns.items()
        }

    def _check_excluded(self) -> None:
        if (excluded := self.request.exclude) and max(excluded) > (height := self.store.height()):
            raise SlopewiseError(
                f"{Mention('exclude')} names row {max(excluded)}, but {self.heading.title} has "
                f"only {counted(height, 'row')}.",
                "exclude",
            )


def _grouped(names: Sequence[str]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        if name:
            positions[name].append(position)
    return dict(positions)


def _renamed(said: Mapping[str, str], spelt: Mapping[str, str]) -> dict[str, str]:
    return {name: said[column] for name, column in spelt.items() if column in said}
