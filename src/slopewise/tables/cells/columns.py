"""What a column holds. The answer is a reading, which then checks and converts every cell.

In memory the reading is chosen from the whole column. For streamed data it is chosen from the
first rows, and applied to each piece.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import EXACT
from slopewise.tables.cells import dates, doubts, levels
from slopewise.tables.cells.dates import Dates
from slopewise.tables.cells.levels import Booleans, Levels, Named, Text
from slopewise.tables.cells.numbers import (
    LongIntegers,
    Numbers,
    is_number,
    missing_codes,
    numbers_reading,
)
from slopewise.tables.cells.text import PADDING, CellError, Conventions, first, quoted, tidy
from slopewise.tables.cells.times import Times, times_reading

# What the user or the analysis says that a column is.
Role = Literal["labels", "text", "number"] | None

_WORDS_LOOKED_AT = 300
_BEYOND_LIMIT = r"[<>≤≥]=? ?[-+]?[0-9.,]+"
_MICROSECONDS = {"days": 86_400e6, "hours": 3_600e6}


@dataclass(frozen=True)
class Unchanged:
    def read(self, cells: pl.Series) -> pl.Series:
        return cells


Reading = Numbers | LongIntegers | Dates | Times | Booleans | Levels | Named | Text | Unchanged


@dataclass(frozen=True)
class Choice:
    """A reading, what to tell the user of it, and the missing markers that were met."""

    reading: Reading
    notes: list[Note] = field(default_factory=list)
    markers: frozenset[str] = frozenset()


def usable(cells: pl.Series, role: Role) -> tuple[pl.Series, list[Note]]:
    """The column in one of a Source's types, or as text that has yet to be read."""
    dtype, name = cells.dtype, cells.name
    if role == "text" and not (dtype.is_nested() or dtype in (pl.String, pl.Enum, pl.Binary)):
        text = cells.cast(pl.Int64 if dtype == pl.Duration else dtype).cast(pl.String)
        return text.str.strip_suffix(".0") if dtype.is_float() else text, []
    if role == "number" and isinstance(dtype, pl.Enum):
        return cells.cast(pl.String), []
    if isinstance(dtype, pl.Duration | pl.Time):
        unit = "days" if isinstance(dtype, pl.Duration) else "hours"
        since = "" if unit == "days" else " since midnight"
        spans = cells if unit == "days" else cells.cast(pl.Duration("us"))
        values = spans.dt.total_microseconds(fractional=True) / _MICROSECONDS[unit]
        return values, [Note("time_as_number", f"{name} holds times, counted in {unit}{since}.")]
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None), []
    if isinstance(dtype, pl.Decimal | pl.Int128 | pl.UInt128):
        return cells.cast(pl.String if role == "labels" else pl.Float64), []
    if isinstance(dtype, pl.Float16):
        return cells.cast(pl.Float32), []
    if isinstance(dtype, pl.Null | pl.Categorical):
        return cells.cast(pl.String), []
    if dtype.is_numeric() or dtype.is_temporal() or dtype in (pl.String, pl.Boolean, pl.Enum):
        return cells, []
    raise SlopewiseError(
        f"Column '{name}' holds {dtype.base_type()} values, which cannot be analysed. "
        "Each cell must be one number, date or piece of text."
    )


def choose(cells: pl.Series, conventions: Conventions, role: Role, whole: bool) -> Choice:
    """The reading of a `usable` column, or of the first rows of one that is not `whole`."""
    if cells.dtype == pl.String and (role or not _are_plain_numbers(cells, conventions)):
        return _choose_for_text(cells, conventions, role, whole)
    if isinstance(cells.dtype, pl.Enum):
        reading, notes = levels.levels_reading(cells, cells.dtype.categories.to_list(), conventions)
        said = conventions.said_missing
        return Choice(reading, notes, markers_in(cells, conventions) if said else frozenset())
    if cells.dtype == pl.String:
        return Choice(Numbers(conventions, conventions.mark))
    if cells.dtype.is_numeric():
        codes = frozenset(missing_codes(cells, conventions).values())
        return Choice(Numbers(conventions, conventions.mark), markers=codes)
    return Choice(Unchanged())


def markers_in(cells: pl.Series, conventions: Conventions) -> frozenset[str]:
    """The user's markers and codes that a column holds, as text or as numbers."""
    if cells.dtype.is_numeric():
        return frozenset(missing_codes(cells, conventions).values())
    text = cells.cast(pl.String).str.strip_chars(PADDING)
    spelt = text.filter(text.is_in([m for m in conventions.said_missing if m])).unique()
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return frozenset([*spelt, *missing_codes(numbers, conventions).values()])


def choose_named(
    cells: pl.Series, conventions: Conventions, names: Mapping[str, str], role: Role
) -> Choice:
    """The reading of a column whose levels the user has listed."""
    reading = Named(conventions, names, numbered=role == "number")
    notes = []
    if changes := [f"{quoted(k)} as {quoted(name)}" for k, name in names.items() if k != name]:
        notes.append(Note("levels_named", f"In {cells.name}, read {listing(changes, most=30)}."))
    return Choice(reading, notes, reading.markers(cells))


def _are_plain_numbers(cells: pl.Series, conventions: Conventions) -> bool:
    """The common case, which one cast settles."""
    said = conventions.said_missing or conventions.date_format or conventions.decimal
    if said or conventions.typed or conventions.mark.decimal != ".":
        return False
    values = cells.cast(pl.Float64, strict=False)
    return int((np.abs(values.to_numpy()) < EXACT).sum()) == len(cells) - cells.null_count()


def _choose_for_text(cells: pl.Series, conventions: Conventions, role: Role, whole: bool) -> Choice:
    # An identifier's values are too many to be worth finding.
    distinct = _distinct(cells.head(10_000) if role == "labels" else cells)
    words, markers = _words(distinct, conventions.missing)
    if role not in ("labels", "text"):
        if dated := dates.formatted_dates(words, conventions):
            return Choice(dated, _notes_on_dates(cells.name, dated, words), markers)
        if _are_truth_values(words, cells):
            return Choice(Booleans(conventions), markers=markers)
        if conventions.typed and not (role or markers) and _are_numbered(words, distinct, cells):
            choice = _choose_for_text(cells, conventions, "text", whole)
            message = (
                f"{cells.name} holds digits stored as text, which were read as categories. For "
                f"numbers, give {Mention('as_number', quoted(cells.name))}."
            )
            return Choice(choice.reading, [Note("digits_as_text", message), *choice.notes])
        if role == "number" or (are_numbers(words) and not _are_capped(words, cells)):
            markers |= markers_in(distinct, conventions) if conventions.said_missing else set()
            if not (role or conventions.decimal):
                doubts.refuse_ticked_boxes(cells, words)
            if long := LongIntegers.of(words, conventions):
                return Choice(long, markers=markers)
            return Choice(numbers_reading(cells, distinct, conventions), markers=markers)
        if 2 * sum(map(dates.is_date, words)) > len(words):
            dated = dates.dates_reading(cells, distinct, conventions)
            return Choice(dated, _notes_on_dates(cells.name, dated, words), markers)
        if timed := times_reading(words, conventions, doubts.are_few(words, cells)):
            note = Note("time_as_number", f"{cells.name} holds times, counted in hours.")
            return Choice(timed, [note], markers)
        doubts.refuse_measurements(cells, words)
    if role != "labels" and (doubt := doubted_level(cells.name, words, role)):
        word, error = doubt
        raise error.at(first(cells.str.strip_chars(PADDING).str.normalize("NFC") == word))
    if whole and role != "labels" and len(distinct) <= levels.MOST_LEVELS:
        reading, notes = levels.levels_reading(cells, distinct.to_list(), conventions)
        return Choice(reading, notes, markers)
    return Choice(Text(conventions, levels.are_codes(words, conventions)), markers=markers)


def doubted_level(name: str, words: list[str], role: Role) -> tuple[str, CellError] | None:
    """One of a column's values that may be no level of its own, with its refusal."""
    if role == "text":
        return None
    return doubts.spreadsheet_error(name, words) or doubts.abbreviation(name, words)


def are_numbers(words: list[str]) -> bool:
    """Whether a column with these distinct values is meant as numbers, whatever else is in it."""
    numbers = sum(map(is_number, words))
    others = [word for word in words if not is_number(word) and word.lower() != "inf"]
    if numbers:
        others = [word for word in others if not re.fullmatch(_BEYOND_LIMIT, word)]
    return numbers >= len(others)


def _are_truth_values(words: list[str], cells: pl.Series) -> bool:
    """A rare third word is more likely a slip than a category, and is refused."""
    spelt = [word for word in words if word.lower() in ("true", "false")]
    if not spelt or len(spelt) == len(words):
        return bool(spelt)
    others = [word for word in words if word not in spelt]
    return len(words) < 10 and 10 * cells.is_in(others).sum() < cells.is_in(spelt).sum()


def _are_capped(words: list[str], cells: pl.Series) -> bool:
    """Whether these are the categories of a count whose last is open: 0, 1, 2 and 3+."""
    for first_count in (0, 1):
        *counts, last = map(str, range(first_count, first_count + max(len(words), 1)))
        if set(words) == {*counts, f"{last}+"}:
            return doubts.are_few(words, cells)
    return False


def _are_numbered(words: list[str], distinct: pl.Series, cells: pl.Series) -> bool:
    """Whether text such as '1' and '2' numbers groups: it is all digits, and values recur."""
    return bool(words) and all(map(str.isdecimal, words)) and 2 * len(distinct) <= len(cells)


def _distinct(cells: pl.Series) -> pl.Series:
    if len(cells) < 100_000:
        return cells.unique().drop_nulls()
    return cells.to_frame().lazy().unique().collect(engine="streaming").to_series().drop_nulls()


def _words(distinct: pl.Series, missing: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """A spread of the tidied values that are not missing, and all the markers of those that are."""
    if len(distinct) > _WORDS_LOOKED_AT:
        markers = distinct.filter(distinct.str.strip_chars(PADDING).is_in(list(missing)))
        spread = distinct.sort().gather_every(len(distinct) // _WORDS_LOOKED_AT + 1)
        distinct = spread.append(markers)
    found = set(map(tidy, distinct.to_list()))
    return sorted(found - missing), frozenset(found & missing - {""})


def _notes_on_dates(name: str, reading: Dates, words: list[str]) -> list[Note]:
    notes = []
    if reading.swap_back:
        message = f"Swapped back the day and month of the dates that were stored in {name}."
        notes.append(Note("dates_swapped", message))
    if reading.format and reading.format != reading.conventions.date_format:
        notes.append(Note("date_order", f"The dates in {name} were read as {reading.format}."))
    if "%y" in (reading.format or "") or any(map(dates.has_short_year, words)):
        latest = dates.latest_short_year(reading.conventions)
        message = f"The two-digit years in {name} were read as {latest - 99} to {latest}."
        notes.append(Note("short_years", message))
    return notes
