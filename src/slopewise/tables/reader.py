"""Typing the rows of parts: the steps that loading and streaming share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.tables.cells.columns import Choice, Reading, Role, choose, choose_named, usable
from slopewise.tables.cells.edits import Edits, corrected
from slopewise.tables.cells.later import LaterNumbers
from slopewise.tables.cells.numbers import Numbers
from slopewise.tables.cells.text import CellError, Conventions, quoted
from slopewise.tables.source import Block
from slopewise.tables.store import Part, RowError


@dataclass(frozen=True)
class Rows:
    """Untyped rows, and the parts that they came from, each with its last row's number."""

    block: Block
    origins: Sequence[tuple[Part, int]]
    notes: Sequence[Note] = ()

    @contextmanager
    def naming_cells(self, column: str) -> Iterator[None]:
        """Turn the refusal of a cell into one that gives its row and its place in the file."""
        try:
            yield
        except CellError as error:
            row = int(self.block.rows[error.index])
            part = next(part for part, last in self.origins if row <= last)
            refusal = RowError(error.problem, row, column, error.advice, error.option)
            raise refusal.placed(part.place(row, column)) from None

    def typed(self, readings: Mapping[str, Reading | LaterNumbers]) -> "Rows":
        """The rows with these columns converted, or the refusal of the first cell that is wrong."""
        changed, frame = [], self.block.frame
        for cells in (frame.get_column(name) for name in frame.columns if name in readings):
            with self.naming_cells(cells.name):
                values = readings[cells.name].read(cells)
            changed += [] if values is cells else [values.alias(cells.name)]
        return self.with_columns(changed)

    def with_columns(self, changed: Sequence[pl.Series]) -> "Rows":
        if not changed:
            return self
        frame = self.block.frame.clone()  # polars' own with_columns is slow in a wide frame
        places = {name: at for at, name in enumerate(frame.columns)}
        for cells in changed:
            frame.replace_column(places[cells.name], cells)
        return replace(self, block=Block(frame, self.block.rows))


@dataclass(frozen=True)
class Reader:
    conventions: Conventions
    roles: Mapping[str, Role]
    excluded: frozenset[int]
    edits: Mapping[str, Edits] = field(default_factory=dict)

    def conventions_of(self, name: str) -> Conventions:
        codes = self.edits[name].codes if name in self.edits else None
        return replace(self.conventions, codes=codes) if codes else self.conventions

    def rows(self, part: Part, readings: Mapping[str, Reading]) -> Rows:
        """A part's rows. Columns that `readings` takes for numbers may be parsed already."""
        mended = {name: edits.cells for name, edits in self.edits.items() if edits.cells}
        # A part parses all its numbers by one set of conventions, so edited columns stay as text.
        numbers = {
            k: r for k, r in readings.items() if isinstance(r, Numbers) and k not in self.edits
        }
        try:
            block = part.read(self.excluded, numbers)
        except RowError as error:
            raise error.placed(part.place(error.row, error.column)) from None
        changed, notes = [], []
        frame = block.frame
        for at, (name, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
            if isinstance(dtype, pl.Float64) and self.roles[name] != "text":
                continue  # it is usable, and a wide table has thousands
            cells = frame.to_series(at)
            values, more = usable(cells, self.roles[name])
            changed += [] if values is cells else [values]
            notes += more
        origins = [(part, int(block.rows[-1]) if len(block.rows) else 0)]
        rows = Rows(block, origins, notes).with_columns(changed)
        for name, given in mended.items():
            with rows.naming_cells(name):
                cells = corrected(rows.block, name, given, self.conventions_of(name))
            rows = rows.with_columns([cells])
        return rows

    def attempt(self, rows: Rows, name: str) -> tuple[Choice, pl.Series]:
        """A column as it would be read if these were its first rows."""
        cells = rows.block.frame[name]
        choice = self._choice(cells, self.conventions.typed, whole=False)
        return choice, choice.reading.read(cells)

    def choices(self, rows: Rows, whole: bool) -> dict[str, Choice]:
        """A `whole` column of numbers that nothing is said of needs no reading, and has none."""
        typed, frame = self.conventions.typed, rows.block.frame
        # A table that is all text was not typed by its author, who may have split its lines.
        if typed and whole and all(dtype == pl.String for dtype in frame.dtypes):
            typed = False
        found, skips_numbers = {}, whole and not self.conventions.said_missing
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
            if not (skips_numbers and dtype.is_numeric() and name not in self.edits):
                with rows.naming_cells(name):
                    found[name] = self._choice(frame.get_column(name), typed, whole)
        return found

    def _choice(self, cells: pl.Series, typed: bool, whole: bool) -> Choice:
        conventions = self.conventions_of(cells.name)
        if typed != conventions.typed:
            conventions = replace(conventions, typed=typed)
        if cells.name in self.edits and (names := self.edits[cells.name].levels):
            return choose_named(cells, conventions, names, self.roles[cells.name])
        return choose(cells, conventions, self.roles[cells.name], whole)


def joined(several: Sequence[Rows]) -> Rows:
    """The rows of consecutive parts as one. Numbers are not copied."""
    several = [rows for rows in several if len(rows.block.rows)] or several[:1]
    if len(several) == 1:
        return several[0]
    if len({tuple(rows.block.frame.dtypes) for rows in several}) > 1:
        model = _fullest_types(several)
        several = [rows.with_columns(list(conformed(rows, model))) for rows in several]
    blocks = [rows.block for rows in several]
    frame = pl.concat([block.frame for block in blocks], how="vertical_relaxed", rechunk=False)
    span = range(blocks[0].rows[0], blocks[-1].rows[-1] + 1)
    numbers = span if len(span) == frame.height else np.hstack([b.row_numbers() for b in blocks])
    origins = [origin for rows in several for origin in rows.origins]
    return Rows(Block(frame, numbers), origins, several[0].notes)


def _fullest_types(several: Sequence[Rows]) -> dict[str, pl.DataType]:
    """Each column's type in the first part where it has a value."""
    model = dict(several[0].block.frame.schema)
    for name in model:
        columns = (rows.block.frame[name] for rows in several)
        model[name] = next((cells.dtype for cells in columns if cells.count()), model[name])
    return model


def conformed(rows: Rows, model: Mapping[str, pl.DataType]) -> Iterator[pl.Series]:
    """The columns that must change type to join others. Files that disagree are refused."""
    for cells in rows.block.frame.get_columns():
        found, wanted = cells.dtype, model.get(cells.name)
        if wanted is None or found == wanted or (found.is_numeric() and wanted.is_numeric()):
            continue
        if not cells.count():
            yield pl.repeat(None, len(cells), dtype=wanted, eager=True).alias(cells.name)
        elif found.is_temporal() and wanted.is_temporal():
            yield cells.cast(pl.Datetime("us"))
        else:
            with rows.naming_cells(cells.name):
                raise CellError(
                    f"Column '{cells.name}' changes from {_kind(wanted)} to {_kind(found)}",
                    int(cells.is_not_null().arg_true()[0]),
                    "Make the files agree, or narrow the pattern.",
                )


def _kind(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.Enum):
        return f"the levels {listing(dtype.categories)}"
    if dtype.is_numeric() or dtype.is_temporal():
        return "numbers" if dtype.is_numeric() else "dates"
    return "TRUE and FALSE" if dtype == pl.Boolean else "text"


def notes_on(choices: Iterable[tuple[str, Choice]]) -> list[Note]:
    """The choices' own notes, and one that tells which markers were read as missing."""
    notes: dict[Note, None] = {}
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    for name, choice in choices:
        notes |= dict.fromkeys(choice.notes)
        for marker in sorted(choice.markers):
            columns[marker][name] = None
    if columns:
        found = "; ".join(
            f"{quoted(m)} in {listing(names, most=len(names))}" for m, names in columns.items()
        )
        notes[Note("missing_markers", f"Read as missing: {found}.")] = None
    return list(notes)


def no_rows(title: str, reader: Reader) -> SlopewiseError:
    if reader.excluded:
        return SlopewiseError(f"{Mention('exclude')} leaves no rows of {title}.", "exclude")
    return SlopewiseError(f"There are column names but no rows in {title}.", "data")
