"""A store as a table: finding columns by the names that people type."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from slopewise.caching import cached_property
from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing, rows_named
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.cells.columns import Role
from slopewise.tables.cells.edits import Edits, correction_notes
from slopewise.tables.cells.text import Conventions, name_key, quoted, tidy, use_of
from slopewise.tables.formats.frames import FrameStore
from slopewise.tables.loading import load
from slopewise.tables.reader import Reader
from slopewise.tables.scan import cluster_for
from slopewise.tables.source import Source, pieces_of
from slopewise.tables.store import Heading, Store, numbered
from slopewise.tables.streaming import stream

_READY = {pl.Float64, pl.Boolean, pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt32, pl.Date}
# With this many such columns, it pays to type only the others.
_MANY_READY = 100


@dataclass(frozen=True)
class StoredTable:
    """`frame` is the data itself, if that is a polars frame."""

    store: Store
    heading: Heading
    request: Request
    frame: pl.DataFrame | None = None

    @property
    def names(self) -> Sequence[str]:
        return [name for name in self._names if name]

    @property
    def pandas_index(self) -> Any:
        return self.store.pandas_index if isinstance(self.store, FrameStore) else None

    def height(self) -> int:
        return self.store.height()

    def find(self, name: str) -> str | None:
        found = {self._names[position] for position in self._positions(name)}
        return found.pop() if len(found) == 1 else None

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> Source:
        if self.frame is not None and (source := self._untouched(self.frame, names, as_labels)):
            return source
        request, heading = self.request, self.heading
        if not self.names:
            raise SlopewiseError(f"There are no columns in {heading.title}.", "data")
        # With no names there are still rows to count, as in a prediction from the mean alone.
        columns = {name: self._position(name) for name in names or self.names[:1]}
        roles = self._roles(columns, as_labels if names else columns)
        said = (request.na, request.case, request.date_format, request.decimal)
        conventions = Conventions(*said, heading.mark, heading.typed, request.latest_year)
        edits = {name: self._edits[at] for name, at in columns.items() if at in self._edits}
        extract = self.store.extract(columns)
        self._check_rows()
        self._ask_about_units(at for name, at in columns.items() if roles[name] != "labels")
        skipped = frozenset((*request.exclude, *heading.counting.units_rows))
        reader = Reader(conventions, roles, skipped, edits)
        # Workers read for themselves whatever they can, so that no rows are sent to them.
        remote = request.scheduler is not None and not extract.local
        # Labels alone are only ever counted, so a large file's are not worth holding.
        is_long = len(extract.parts) * limits.PIECE_BYTES > limits.MEMORY_BYTES
        only_labels = set(roles.values()) == {"labels"}
        if remote or extract.size > limits.MEMORY_BYTES or (is_long and only_labels):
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
            notes=(
                *heading.notes,
                *extract.notes,
                *correction_notes(request),
                *exclusion_notes(heading.counting.excluded(request.exclude)),
                *source.notes,
            ),
            labels=_renamed(heading.labels, spelt),
            units=_renamed(heading.units, spelt),
            counting=heading.counting,
            codes={name: said.codes for name, said in edits.items() if said.codes},
            vouched={name for name, said in edits.items() if said.rest_are_real},
        )

    def _untouched(
        self, frame: pl.DataFrame, names: Sequence[str], as_labels: Collection[str]
    ) -> Source | None:
        """A frame of plain numbers needs no typing, and a small fit would notice the time."""
        request = self.request
        if (
            request.exclude
            or request.na
            or request.as_text
            or request.as_number
            or request.scheduler
            or request.missing
            or request.edits_columns
        ):
            return None
        dtypes = dict(zip(self._names, frame.dtypes, strict=True))
        others = [name for name in names if type(dtypes.get(name)) not in _READY]
        if not frame.height or (others and len(names) - len(others) < _MANY_READY):
            return None
        if not others:
            return Source({name: dtypes[name] for name in names}, pieces_of(numbered(frame)))
        typed = self.select(others, as_labels)
        cells = pl.concat(piece().frame for piece in typed.pieces)
        if cells.height < frame.height:
            return None
        dtypes |= typed.schema
        pieces = pieces_of(numbered(frame.with_columns(cells)))
        return replace(typed, schema={name: dtypes[name] for name in names}, pieces=pieces)

    @cached_property
    def _names(self) -> Sequence[str]:
        """Every column's name, after --rename."""
        if not self.request.rename:
            return self.heading.names
        names, stored = list(self.heading.names), self._as_stored
        renamed = {}
        for old, new in self.request.rename:
            if stored._positions(old):
                renamed[stored._position(old, "rename")] = new
            elif old in self.request.optional_columns:
                continue  # nor does a column's number hold from one file to another
            elif old.isdecimal() and len(old) < 9 and 0 < int(old) <= len(names):
                renamed[int(old) - 1] = new
            else:
                stored._position(old, "rename")
        names = [renamed.get(at, name) for at, name in enumerate(names)]
        if taken := [new for new in renamed.values() if names.count(new) > 1]:
            message = f"There is a column '{taken[0]}' in {self.heading.title} already."
            raise SlopewiseError(f"{message} Give {Mention('rename')} another name.", "rename")
        return names

    @cached_property
    def _as_stored(self) -> "StoredTable":
        return replace(self, request=replace(self.request, rename=()))

    @cached_property
    def _edits(self) -> Mapping[int, Edits]:
        """By position. A renamed column may be given under either name."""
        request, found = self.request, defaultdict[int, Edits](Edits)
        for name, codes in request.missing:
            for at in self._edited(name, "missing"):
                found[at] = replace(found[at], codes=(*(found[at].codes or ()), *codes))
        for name, levels in request.levels:
            for at in self._edited(name, "levels"):
                found[at] = replace(found[at], levels={**found[at].levels, **dict(levels)})
        for name, cells in request.correct:
            for at in self._edited(name, "correct"):
                found[at] = replace(found[at], cells={**found[at].cells, **dict(cells)})
        return dict(found)

    def _edited(self, name: str, option: str) -> list[int]:
        for table in (self, self._as_stored):
            if table._positions(name):
                return [table._position(name, option)]
        return [] if name in self.request.optional_columns else [self._position(name, option)]

    @cached_property
    def _spellings(self) -> Mapping[str, list[int]]:
        return _grouped(self._names)

    @cached_property
    def _keys(self) -> Mapping[str, list[int]]:
        return _grouped([name_key(name) for name in self._names])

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
        spellings = dict.fromkeys(f"'{self._names[at]}'" for at in positions)
        if len(spellings) > 1:
            message = f"'{name}' could be column {listing(spellings)}. Type one as it is spelt."
        else:
            numbers = listing(at + 1 for at in positions)
            way_out = use_of("rename", f"{positions[-1] + 1}={name}_2")
            message = (
                f"Columns {numbers} of {title} share the name '{name}'. Rename all but one, as "
                f"with {way_out}."
            )
        raise SlopewiseError(message, option)

    def _roles(self, columns: Mapping[str, int], as_labels: Collection[str]) -> dict[str, Role]:
        said: dict[int, Role] = {}
        said |= {self._position(name, "as_number"): "number" for name in self.request.as_number}
        said |= {self._position(name, "as_text"): "text" for name in self.request.as_text}
        return {
            name: "labels" if name in as_labels else said.get(at) for name, at in columns.items()
        }

    def _ask_about_units(self, positions: Iterable[int]) -> None:
        """A word is not taken out of a column of numbers until the user agrees."""
        heading = self.heading
        if not (rows := sorted(set(heading.counting.units_rows).difference(self.request.exclude))):
            return
        listed = ",".join(map(str, rows))
        for name in (heading.names[at] for at in positions):
            if name in heading.units:
                raise SlopewiseError(
                    f"Column '{name}' has its unit, {quoted(heading.units[name])}, in "
                    f"{rows_named(rows)}. Give {Mention('exclude', listed)} to take the units "
                    "from there.",
                    "exclude",
                )

    def _check_rows(self) -> None:
        corrected = [row for _, cells in self.request.correct for row, _ in cells]
        for option, rows in (("exclude", self.request.exclude), ("correct", corrected)):
            if rows and max(rows) > (height := self.store.height()):
                raise SlopewiseError(
                    f"{Mention(option)} names row {max(rows)}, but {self.heading.title} has "
                    f"only {counted(height, 'row')}.",
                    option,
                )


def _grouped(names: Sequence[str]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        if name:
            positions[name].append(position)
    return dict(positions)


def _renamed(said: Mapping[str, str], spelt: Mapping[str, str]) -> dict[str, str]:
    return {name: said[column] for name, column in spelt.items() if column in said}


def exclusion_notes(rows: Collection[int]) -> Iterator[Note]:
    if named := sorted(set(rows)):
        yield Note("rows_excluded", f"{Mention('exclude')} left out {rows_named(named)}.")
