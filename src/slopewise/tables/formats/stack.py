"""The files of a glob as one table. Rows are numbered on from each file to the next."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.notes import Note, listing
from slopewise.tables.cells.numbers import Numbers
from slopewise.tables.cells.text import Mark, name_key, quoted
from slopewise.tables.formats.arrow_schema import one_order
from slopewise.tables.source import Block
from slopewise.tables.store import Columns, Extract, Heading, Part, RowError, Store

_Types = Mapping[str, pl.Enum]


class StackedStore:
    def __init__(self, title: str, stores: Sequence[Store]) -> None:
        headings = [store.heading for store in stores]
        for heading in headings[1:]:
            _check_agreement(headings[0], heading)
        marks = {heading.mark for heading in headings}
        shown = {mark for mark in marks if mark.sure} or marks
        files = Note("files_stacked", f"Read {len(stores):,} files as one table, in name order.")
        self._stores, self._before, self._lock = stores, [0], Lock()
        units_rows = tuple(
            self.rows_before(file) + row
            for file, heading in enumerate(headings)
            for row in heading.counting.units_rows
        )
        self.heading = replace(
            headings[0],
            title=title,
            mark=shown.pop() if len(shown) == 1 else Mark(None),
            notes=[files, *list({n: None for h in headings for n in h.notes})[:10]],
            counting=replace(headings[0].counting, units_rows=units_rows),
        )

    def extract(self, columns: Columns) -> Extract:
        extracts = [store.extract(self._in(store.heading, columns)) for store in self._stores]
        shared = _shared_types(extracts)
        return Extract(
            self._stacked((extract.parts for extract in extracts), shared),
            sum(extract.size for extract in extracts),
            any(extract.local for extract in extracts),
            list({note: None for extract in extracts for note in extract.notes}),
            self._stacked((extract.at_once or extract.parts for extract in extracts), shared),
            [
                self.rows_before(file) + row
                for file, extract in enumerate(extracts)
                for row in extract.left_out
            ],
        )

    def _stacked(self, files: Iterable[Sequence[Part]], shared: _Types) -> list[Part]:
        return [
            _LaterPart(_RecastPart(part, shared) if shared else part, self, file)
            for file, parts in enumerate(files)
            for part in parts
        ]

    def height(self) -> int:
        return self.rows_before(len(self._stores))

    def rows_before(self, file: int) -> int:
        with self._lock:
            while len(self._before) <= file:
                self._before.append(self._before[-1] + self._stores[len(self._before) - 1].height())
            return self._before[file]

    def _in(self, heading: Heading, columns: Columns) -> Columns:
        """The positions of the columns in a file, which may have them in another order."""
        if heading.names == self.heading.names:
            return columns
        positions = {name_key(name): at for at, name in enumerate(heading.names)}
        exact = {name: at for at, name in enumerate(heading.names)}
        spelt = {name: self.heading.names[at] for name, at in columns.items()}
        return {name: exact.get(s, positions[name_key(s)]) for name, s in spelt.items()}


@dataclass(frozen=True)
class _LaterPart:
    """A part of one of the files. How many rows come before it is found when it is needed."""

    part: Part
    stack: StackedStore
    file: int

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        return self._shifted().read(skip, numbers)

    def place(self, row: int, column: str | None) -> str | None:
        return self._shifted().place(row, column)

    def __reduce__(self) -> tuple[Any, ...]:
        return _ShiftedPart, (self.part, self.stack.rows_before(self.file))

    def _shifted(self) -> "_ShiftedPart":
        return _ShiftedPart(self.part, self.stack.rows_before(self.file))


@dataclass(frozen=True)
class _ShiftedPart:
    part: Part
    before: int

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        try:
            block = self.part.read([row - self.before for row in skip], numbers)
        except RowError as error:
            error.row += self.before
            raise
        rows, shift = block.rows, self.before
        moved = range(rows.start + shift, rows.stop + shift) if isinstance(rows, range) else None
        return Block(block.frame, block.row_numbers() + shift if moved is None else moved)

    def place(self, row: int, column: str | None) -> str | None:
        place = self.part.place(row - self.before, column)
        return f"row {row - self.before} of {place}" if self.before else place


@dataclass(frozen=True)
class _RecastPart:
    part: Part
    types: _Types

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        block = self.part.read(skip, numbers)
        recast = (pl.col(name).cast(pl.String).cast(dtype) for name, dtype in self.types.items())
        return Block(block.frame.with_columns(recast), block.rows)

    def place(self, row: int, column: str | None) -> str | None:
        return self.part.place(row, column)


def _shared_types(extracts: Sequence[Extract]) -> _Types:
    """One set of levels for each category whose files declare different ones."""
    shared = {}
    for name in extracts[0].levels:
        orders = [extract.levels.get(name, []) for extract in extracts]
        if all(orders) and any(order != orders[0] for order in orders):
            shared[name] = pl.Enum(one_order(orders))
    return shared


def _check_agreement(first: Heading, other: Heading) -> None:
    for name, unit in first.units.items():
        if name_key(theirs_is := other.units.get(name, unit)) != name_key(unit):
            raise SlopewiseError(
                f"Column '{name}' is in {unit} in {first.title}, but in {theirs_is} in "
                f"{other.title}. Make the files agree, or narrow the pattern.",
                "data",
            )
    ours, theirs = (Counter(name_key(name) for name in h.names if name) for h in (first, other))
    if ours == theirs:
        return
    lacks = listing(quoted(name) for name in first.names if name_key(name) in ours - theirs)
    adds = listing(quoted(name) for name in other.names if name_key(name) in theirs - ours)
    differences = [f"lacks {lacks}"] * bool(lacks) + [f"has {adds}"] * bool(adds)
    raise SlopewiseError(
        f"The columns of {other.title} differ from those of {first.title}: it "
        f"{', and '.join(differences)}. Make the files agree, or narrow the pattern.",
        "data",
    )
