"""What the user has said of one column: its missing-value codes, levels and corrected cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.request.base import Request
from slopewise.tables.cells.dates import dates_reading
from slopewise.tables.cells.levels import Booleans
from slopewise.tables.cells.numbers import number_in
from slopewise.tables.cells.text import CellError, Conventions, as_missing, name_key, quoted, tidy
from slopewise.tables.source import Block


@dataclass(frozen=True)
class Edits:
    """`codes` is `None` if nothing was said. `levels` maps values to levels, and `cells` rows."""

    codes: tuple[str, ...] | None = None
    levels: Mapping[str, str] = field(default_factory=dict)
    cells: Mapping[int, str] = field(default_factory=dict)

    @property
    def rest_are_real(self) -> bool:
        """Whether the user has vouched for every value that is not one of `codes`."""
        return self.codes is not None and (not self.codes or "" in self.codes)


def edits_of(request: Request, column: str) -> Edits:
    """For a store, which knows a column by the file's name for it."""
    keys = {name_key(column)}
    keys |= {name_key(new) for old, new in request.rename if name_key(old) in keys}
    said = [given or ("",) for name, given in request.missing if name_key(name) in keys]
    levels = {k: v for name, named in request.levels if name_key(name) in keys for k, v in named}
    cells = {k: v for name, given in request.correct if name_key(name) in keys for k, v in given}
    return Edits(sum(said, ()) if said else None, levels, cells)


def what_codes_are(name: str, codes: Sequence[str], said: Sequence[str]) -> str:
    """The two ways out of a refusal of `codes`, for a column that has the codes `said` already."""
    if_missing, if_real = as_missing(name, [*said, *codes]), as_missing(name, [*said, ""])
    if len(codes) > 1:
        return f"Give {if_missing} if they mean missing, or {if_real} if they are real."
    return f"Give {if_missing} if that means missing, or {if_real} if it is real."


def corrected(block: Block, name: str, given: Mapping[int, str], said: Conventions) -> pl.Series:
    """An untyped column of the block, with the `given` values in their rows."""
    cells, rows = block.frame[name], block.row_numbers()
    places = np.flatnonzero(np.isin(rows, list(given)))
    if cells.dtype.is_integer():
        numbers = (number_in(value, said.decimal or ".") for value in given.values())
        cells = cells.cast(pl.Float64 if any(x and x % 1 for x in numbers) else pl.Int64)
    elif cells.dtype in (pl.Null, pl.Categorical):
        cells = cells.cast(pl.String)
    for index in places.tolist():
        word = tidy(given[int(rows[index])])
        value = _as_stored(word, cells.dtype, said) if word else None
        if value is None and word not in said.missing:
            raise CellError(
                f"Column '{name}' cannot hold {quoted(word)}",
                index,
                f"Give {Mention('correct')} {_wanted(cells.dtype)}, or nothing for a blank.",
                "correct",
            )
        cell = pl.Series(name, [value]).cast(cells.dtype)
        cells = pl.concat([cells.head(index), cell, cells.slice(index + 1)])
    return cells.rechunk()


def correction_notes(request: Request) -> list[Note]:
    if not request.correct:
        return []
    return [Note("cells_corrected", f"Corrected {corrections_in_words(request)}.")]


def corrections_in_words(request: Request) -> str:
    """Every one of them, since a reader must be able to repeat them."""
    changes = [
        f"{name} in row {row} to {quoted(value) if value else 'a blank'}"
        for name, cells in request.correct
        for row, value in cells
    ]
    return listing(changes, most=len(changes))


def _as_stored(word: str, dtype: pl.DataType, said: Conventions) -> object:
    """`word` as a value of the column's type, or `None` if it is no such thing."""
    if dtype == pl.String:
        return word
    if isinstance(dtype, pl.Enum):
        return word if word in dtype.categories else None
    if dtype.is_numeric():
        if dtype.is_integer() and word.isdecimal():
            return int(word) if len(word) < 19 else None
        return number_in(word, said.decimal or ".")
    text = pl.Series([word])
    reading = Booleans(said) if dtype == pl.Boolean else dates_reading(text, text, said)
    try:
        return reading.read(text)[0]
    except CellError:
        return None


def _wanted(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.Enum):
        return f"one of its levels, {listing(map(quoted, dtype.categories))}"
    if dtype.is_temporal():
        return "a date like 2024-01-31"
    return "TRUE or FALSE" if dtype == pl.Boolean else "a number"
