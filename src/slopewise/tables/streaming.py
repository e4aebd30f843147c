"""Columns too large for memory are typed from their first rows, and checked piece by piece."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from slopewise.mentions import Mention
from slopewise.numerics.arrays import EXACT
from slopewise.tables import limits
from slopewise.tables.cells import levels
from slopewise.tables.cells.columns import Choice, Reading, choose, markers_in
from slopewise.tables.cells.dates import could_prove_swapped
from slopewise.tables.cells.later import LaterNumbers
from slopewise.tables.cells.levels import Levels, Text
from slopewise.tables.cells.numbers import Numbers
from slopewise.tables.cells.text import AmbiguousError, CellError, quoted
from slopewise.tables.reader import Reader, Rows, conformed, joined, no_rows, notes_on
from slopewise.tables.scan import in_order
from slopewise.tables.source import Block, Source, StreamedPieces
from slopewise.tables.store import Extract, Part, RowError

if TYPE_CHECKING:
    from slopewise.tables.cluster import Cluster

# For each text column, its levels and the row in which each first appears.
Sightings = dict[str, dict[str, int]]


def stream(extract: Extract, reader: Reader, title: str, cluster: "Cluster | None") -> Source:
    sample = _sample(extract.parts, reader)
    if not len(sample.block.rows):
        raise no_rows(title, reader)
    choices = reader.choices(sample, whole=False)
    analysed = [name for name, role in reader.roles.items() if role != "labels"]
    factors = [name for name in analysed if isinstance(choices[name].reading, Text)]
    if factors and reader.conventions.case == "merge":
        choices |= _merging(extract.parts, reader, {name: choices[name] for name in factors})
    if coded := [name for name in choices if reader.conventions_of(name).said_missing]:
        choices |= _with_markers(extract.parts, reader, {name: choices[name] for name in coded})
    readings = {name: choice.reading for name, choice in choices.items()}
    typed = sample.typed(readings).block.frame
    # A later file may have decimals where the first has only whole numbers.
    short = [name for name in analysed if _are_short_integers(typed[name])]
    widened = {**typed.schema, **dict.fromkeys(short, pl.Float64())}
    # Every piece must have the sample's types, but a text file's numbers may come either way.
    stored = {
        name: dtype
        for name, dtype in sample.block.frame.schema.items()
        if not isinstance(readings[name], Numbers) or reader.conventions.typed
    }
    later = {
        name: LaterNumbers.after(sample.block.frame[name], reading, reader.roles[name])
        for name, reading in readings.items()
        if isinstance(reading, Numbers) and sample.block.frame[name].dtype == pl.String
    }
    pieces = StreamedPieces(
        (_Piece(part, reader, stored, readings, later, widened, short) for part in extract.parts),
        cluster,
        audit=_LevelAudit(factors, reader, title) if factors else None,
    )
    return Source(widened, pieces, (*sample.notes, *notes_on(choices.items())))


def _are_short_integers(cells: pl.Series) -> bool:
    is_whole = cells.dtype.is_integer() or (cells.dtype == pl.Float64 and (cells % 1 == 0).all())
    return is_whole and not (cells.cast(pl.Float64).abs() >= EXACT).any()


@dataclass(frozen=True)
class _Piece:
    """Reads and types a part, in this process or in another."""

    part: Part
    reader: Reader
    stored: Mapping[str, pl.DataType]
    readings: Mapping[str, Reading]
    later: Mapping[str, LaterNumbers]
    schema: Mapping[str, pl.DataType]
    short: Sequence[str]

    def __call__(self) -> Block:
        rows = self.reader.rows(self.part, self.readings)
        rows = rows.with_columns(list(conformed(rows, self.stored))).typed(
            {**self.readings, **self.later}
        )
        for name in self.short:
            with rows.naming_cells(name):
                _require_short(rows.block.frame[name])
        others = (c for c in rows.block.frame.get_columns() if c.dtype != self.schema[c.name])
        # Doubles are never cut to the single precision of an earlier file.
        cast = [c.cast(self.schema[c.name]) for c in others if c.dtype != pl.Float64]
        block = rows.with_columns(cast).block
        return Block(block.frame.rechunk(), block.rows)  # or each use of a column would copy it


def _sample(parts: Sequence[Part], reader: Reader) -> Rows:
    """The first rows, and as many later ones as it takes to settle what each column is."""
    later = iter(parts)
    taken = [reader.rows(next(later), {})]
    height = len(taken[0].block.rows)
    while height < limits.SAMPLE_ROWS and (part := next(later, None)):
        taken.append(reader.rows(part, {}))
        height += len(taken[-1].block.rows)
    sample = joined(taken)
    unsettled = [name for name in reader.roles if not _is_settled(sample, name, reader)]
    while unsettled and (part := next(later, None)):
        rows = reader.rows(part, {})
        if settled := [name for name in unsettled if _is_settled(rows, name, reader)]:
            sample = joined([sample, rows])
            unsettled = [name for name in unsettled if name not in settled]
    return sample


def _is_settled(rows: Rows, name: str, reader: Reader) -> bool:
    """Whether these rows have a value in the column, and leave no doubt how it is written."""
    if could_prove_swapped(rows.block.frame[name]):
        return False
    try:
        return bool(reader.attempt(rows, name)[1].count())
    except CellError as error:
        return not isinstance(error, AmbiguousError)


def _with_markers(
    parts: Sequence[Part], reader: Reader, choices: Mapping[str, Choice]
) -> dict[str, Choice]:
    """It takes a pass to learn which of the user's codes each column holds."""

    def markers(part: Part) -> dict[str, frozenset[str]]:
        frame = reader.rows(part, {}).block.frame
        return {name: markers_in(frame[name], reader.conventions_of(name)) for name in choices}

    found = list(in_order(markers, parts))
    return {
        name: replace(choice, markers=choice.markers.union(*(one[name] for one in found)))
        for name, choice in choices.items()
    }


def _merging(
    parts: Sequence[Part], reader: Reader, choices: Mapping[str, Choice]
) -> dict[str, Choice]:
    """--case merge keeps each level's commonest spelling, which takes a pass to find."""

    def count(part: Part) -> dict[str, dict[str, int]]:
        frame = reader.rows(part, {}).block.frame
        return {
            name: levels.counts_of(frame[name], reader.conventions_of(name)) for name in choices
        }

    totals = {name: Counter[str]() for name in choices}
    for counts in in_order(count, parts):
        for name, total in totals.items():
            if len(total) <= levels.MOST_LEVELS:
                total.update(counts[name])
    merging = {}
    for name, choice in choices.items():
        assert isinstance(choice.reading, Text)
        respelt, notes = levels.merged(name, totals[name])
        reading = replace(choice.reading, respelt=respelt)
        merging[name] = replace(choice, reading=reading, notes=[*choice.notes, *notes])
    return merging


@dataclass(frozen=True)
class _LevelAudit:
    """The checks of text columns that no single piece can make."""

    names: Sequence[str]
    reader: Reader
    title: str

    def observe(self, block: Block) -> Sightings:
        seen = {}
        for name in self.names:
            cells = block.frame[name]
            firsts = cells.arg_unique().head(levels.MOST_LEVELS // 10)
            rows = (int(block.rows[index]) for index in firsts)
            seen[name] = dict(zip(cells.gather(firsts), rows, strict=True))
        return seen

    def merge(self, earlier: Sightings, later: Sightings) -> Sightings:
        for name, seen in earlier.items():
            if len(seen) <= levels.MOST_LEVELS:
                seen.update({word: row for word, row in later[name].items() if word not in seen})
        return earlier

    def check(self, sightings: Sightings) -> None:
        for name, seen in sightings.items():
            words = [word for word in seen if word is not None]
            try:
                self._check(name, words, seen)
            except CellError as error:
                refusal = RowError(error.problem, error.index, name, error.advice, error.option)
                raise refusal.placed(self.title) from None

    def _check(self, name: str, words: list[str], rows: Mapping[str, int]) -> None:
        """Whatever would be asked of the column if it were held whole."""
        conventions, role = self.reader.conventions_of(name), self.reader.roles[name]
        if conventions.case is None and (twins := levels.twins_among(words)):
            latest = max(twins[0], key=rows.__getitem__)
            raise levels.twins_error(name, twins[0], latest, rows[latest])
        cells = pl.Series(name, words * 2, pl.String)  # in a long file, values recur
        try:
            reading = choose(cells, conventions, role, whole=False).reading
            reading.read(cells)
        except CellError as error:
            raise error.at(rows[cells[error.index]]) from None
        if words and not (isinstance(reading, Text | Levels) or conventions.typed):
            raise CellError(
                f"Column '{name}' begins with categories, but has {quoted(words[-1])}",
                rows[words[-1]],
                f"If it holds categories throughout, give {Mention('as_text', quoted(name))}.",
                "as_text",
            )


def _require_short(cells: pl.Series) -> None:
    """A column that began with short whole numbers is read as doubles, which lose a long one."""
    sizes = cells.cast(pl.Float64).abs()
    if (is_long := sizes.is_finite() & (sizes >= EXACT)).any():
        raise CellError(
            f"Column '{cells.name}' begins with short whole numbers, then one of 16 digits or more",
            int(is_long.arg_true()[0]),
            f"If they are identifiers, give {Mention('as_text', quoted(cells.name))}.",
            "as_text",
        )
