"""Columns that fit in memory are parsed once, and typed with all their cells in view."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.notes import Note, listing
from slopewise.tables.cells.columns import Choice
from slopewise.tables.cells.numbers import Numbers, UnforeseenError
from slopewise.tables.reader import Reader, Rows, joined, no_rows, notes_on
from slopewise.tables.scan import in_order
from slopewise.tables.source import Block, Source, pieces_of
from slopewise.tables.store import Extract, Part
from slopewise.tables.wide import typed_together


def load(extract: Extract, reader: Reader, title: str) -> Source:
    parts = extract.at_once or extract.parts
    rows = reader.rows(parts[0], {})
    early: dict[str, Choice] = {}
    if len(parts) > 1:
        rows, early = _with_the_rest(rows, parts[1:], reader)
    if not len(rows.block.rows):
        raise no_rows(title, reader)
    rows, plain = typed_together(rows, reader, reader.roles)
    choices = reader.choices(rows, whole=True)
    typed = rows.typed({name: choice.reading for name, choice in choices.items()})
    stored, frame = rows.block.frame.dtypes, typed.block.frame
    narrowed = (
        _narrowed(dtype, frame.to_series(at))
        for at, dtype in enumerate(stored)
        if not isinstance(dtype, pl.Float64)
    )
    block = typed.with_columns([cells for cells in narrowed if cells is not None]).block
    gaps = _gaps(block, reader.excluded.union(extract.left_out))
    notes = [*rows.notes, *notes_on([*plain.items(), *early.items(), *choices.items()]), *gaps]
    return Source(block.frame.schema, pieces_of(block), tuple(notes))


def _with_the_rest(
    first: Rows, rest: Sequence[Part], reader: Reader
) -> tuple[Rows, dict[str, Choice]]:
    """All the rows, and the columns among them that could be typed as they were read."""
    typed, plain = typed_together(first, reader, reader.roles)
    early = _evident_numbers(typed, reader)
    early |= {
        name: replace(early[name], markers=plain[name].markers) for name in plain if name in early
    }

    def as_numbers(rows: Rows) -> Rows:
        return typed_together(rows, reader, plain.keys() & numbers.keys())[0].typed(numbers)

    def read(part: Part) -> Rows:
        return as_numbers(reader.rows(part, numbers))

    for _ in range(2):
        numbers = {name: choice.reading for name, choice in early.items()}
        try:
            start = typed if plain.keys() <= numbers.keys() else first
            return joined([as_numbers(start), *in_order(read, rest)]), early
        except UnforeseenError as error:  # such a column is judged whole, as in a small file
            del early[error.column]
    numbers = {}
    return joined([first, *in_order(read, rest)]), {}


def _evident_numbers(rows: Rows, reader: Reader) -> dict[str, Choice]:
    """The columns that begin with numbers alone. Later parts need not keep them as text."""
    found: dict[str, Choice] = {}
    for name in reader.roles:
        if reader.conventions_of(name).said_missing:
            continue  # the note must tell of a code wherever it comes
        with suppress(SlopewiseError, UnforeseenError):  # the whole column may show something else
            choice, values = reader.attempt(rows, name)
            if isinstance(choice.reading, Numbers) and values.count():
                reading = replace(choice.reading, provisional=True)
                reading.read(rows.block.frame[name])
                found[name] = replace(choice, reading=reading)
    return found


def _narrowed(stored: pl.DataType, cells: pl.Series) -> pl.Series | None:
    """A truer type that only the whole column can show, if there is one."""
    if stored == pl.String and cells.dtype == pl.Datetime:
        days = cells.dt.date()
        return days if (days.cast(cells.dtype) == cells).all() else None
    if cells.dtype == pl.Float32:
        # Whole numbers this small are exact, so single precision is no limit on them.
        for values in (cells.head(100).to_numpy(), cells.to_numpy()):
            if np.any((values != np.trunc(values)) & (values == values) | (abs(values) > 2**24)):
                return None
        return cells.cast(pl.Float64)
    return None


def _gaps(block: Block, excluded: frozenset[int]) -> list[Note]:
    last = int(block.rows[-1])
    if last - len(block.rows) <= sum(row < last for row in excluded):
        return []
    absent = np.ones(last + 1, bool)
    absent[block.row_numbers()] = absent[[0, *(r for r in excluded if r < last)]] = False
    gaps = np.flatnonzero(absent)
    rows = f"row{'s' * (len(gaps) > 1)} {listing(gaps[:8], len(gaps))}"
    return [Note("rows_skipped", f"Skipped {rows}, which held no data.")]
