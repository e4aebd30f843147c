"""Finding the table in a grid of text: its columns' names, and the rows that are not data."""

import re
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing, rows_named
from slopewise.numerics.arrays import Indexes
from slopewise.request.base import Request
from slopewise.tables.cells.text import name_key, quoted
from slopewise.tables.formats import headers, sections, summaries
from slopewise.tables.formats.body import Body
from slopewise.tables.formats.grid import (
    Grid,
    Kind,
    Row,
    cell_at,
    first_rows,
    is_value,
    kinds_of,
    opening,
    row_at,
)
from slopewise.tables.formats.sections import Section
from slopewise.tables.formats.summaries import Verdict
from slopewise.tables.formats.units import units_in
from slopewise.tables.source import REDCAP
from slopewise.tables.store import RowError

_MOST_FOOTER_ROWS = 30
_REDCAP_COLUMNS = {
    "redcap_repeat_instrument",
    "redcap_event_name",
    "repeat instrument",
    "event name",
}


@dataclass(frozen=True)
class Margins:
    """By their numbers: the rows that are not data, and those in doubt, with the reason."""

    skipped: frozenset[int] = frozenset()
    doubts: Mapping[int, str] = field(default_factory=dict)

    def ask(self, rows: Container[int], excluded: Collection[int]) -> None:
        """Refuse the first of these rows that is in doubt still."""
        doubtful = sorted(set(self.doubts).difference(excluded))
        if here := [row for row in doubtful if row in rows]:
            advice = (
                f"If it is a summary, leave it out with {Mention('exclude')}. If it is data, give "
                f"{Mention('keep_rows')}."
            )
            if more := len(doubtful) - 1:
                advice += f" The same goes for {counted(more, 'later row')}."
            raise RowError(self.doubts[here[0]], here[0], None, advice, "exclude")


@dataclass(frozen=True)
class Place:
    """Where a table lies in its grid: row 1 has the index `first`, and the last is before `stop`.

    `header` is the row of names as it is written, and `sample` some rows below it.
    """

    header: Row
    first: int
    stop: int
    sample: Sequence[Row]
    notes: Sequence[Note]


@dataclass(frozen=True)
class Contents:
    """`stop` is the index after the last row of data."""

    stop: int
    margins: Margins
    notes: Sequence[Note]


def find_place(title: str, grid: Grid, found: Sequence[Section], request: Request) -> Place:
    """The only table of those `found` that could be meant. One with no header is refused."""
    section, *rivals = sections.best_of(found)
    if rivals:
        raise sections.undecided(title, grid, [section, *rivals])
    index, is_headed = section.header.index, request.header != "none"
    header = row_at(grid, index) if is_headed else []
    sample = first_rows(grid, index + is_headed, section.stop)
    if not (request.header or section.header.matches) and headers.is_data(header, sample):
        raise SlopewiseError(
            f"{title} has no column names: line {grid.line(index)}, which begins "
            f"{opening(header)}, is like the rows below it. Give {Mention('header', 'none')} to "
            f"call the columns V1, V2 and so on, or {Mention('header', grid.line(index))} if that "
            "line does hold the names.",
            "header",
        )
    notes = []
    if len(found) > 1:
        others = listing(sections.described(grid, one) for one in found if one != section)
        message = (
            f"Of the {len(found)} tables in {title}, read {sections.described(grid, section)}, "
            f"and not {others}. {Mention('header')} chooses a table by its line."
        )
        notes.append(Note("table_chosen", message))
    elif above := sorted(set(range(index)).difference(grid.gaps)):
        message = (
            f"Skipped {counted(len(above), 'line')} above the "
            f"{'column names' if is_headed else 'table'} in {title}, "
            f"beginning {opening(row_at(grid, above[0]))}."
        )
        notes.append(Note("lines_skipped", message))
    if len(found) == 1 and section.stop < grid.height:
        message = f"Another table begins at line {grid.line(section.stop)}. It was not read."
        notes.append(Note("table_chosen", message))
    return Place(header, index + is_headed, section.stop, sample, notes)


def find_names(title: str, grid: Grid, place: Place) -> tuple[list[str], list[Note]]:
    """Each column's name, which is '' only for a column with nothing in it."""
    header, width = place.header, _usual_width(place.sample)
    unnamed = [at for at in range(max(len(header), width)) if not cell_at(header, at)]
    in_use = [at for at in unnamed if any(any(row[at : at + 1]) for row in place.sample)]
    unseen = sorted(set(unnamed).difference(in_use))
    if unseen and len(place.sample) < place.stop - place.first:
        columns = (cells[place.first : place.stop] for cells in grid.columns(unseen))
        in_use += [at for at, cells in zip(unseen, columns, strict=True) if (cells != "").any()]
    if header and max(in_use, default=0) >= len(header):
        raise SlopewiseError(
            f"Line {grid.line(place.first - 1)} of {title} has {counted(len(header), 'name')}, "
            f"but the rows below it have {width} fields. Add the name that is missing: the first, "
            "if R wrote the file with row names. Or else a value, such as 1,5, holds the separator "
            "without quotes round it.",
            "data",
        )
    above = row_at(grid, place.first - 2) if header and place.first > 1 else []
    names = headers.column_names(header, above, place.sample, in_use)
    names += [""] * (width - len(names))
    notes = []
    if own := [name for name in names if name.lower() in _REDCAP_COLUMNS]:
        message = (
            f"This is a REDCap export with a row for each event or repeat of a form "
            f"({listing(map(quoted, own))}), so one person's answers are spread over several rows."
        )
        notes.append(Note(REDCAP, message))
    return names, notes


def find_units(place: Place, names: Row, request: Request) -> dict[str, str]:
    """By column, if row 1 is a row of units."""
    units = units_in(place.sample) if place.header and 1 not in request.keep_rows else {}
    return {names[at]: unit for at, unit in units.items() if at < len(names)}


def _usual_width(rows: Sequence[Row]) -> int:
    """A row that is longer than most is a fault, and makes no column."""
    lengths = sorted(len(row) for row in rows if any(row))
    return lengths[len(lengths) // 2] if lengths else 0


def find_contents(
    title: str,
    grid: Grid,
    place: Place,
    decimal: str,
    request: Request,
    unabridged: Callable[[int], int] | None = None,
) -> Contents:
    """Repeated headers, summaries and footnotes among the rows below the header.

    A grid of only the two ends of a long table can raise doubts, but settle none. `unabridged` then
    gives the index that a row has in the whole.
    """

    def number(index: int) -> int:
        return (unabridged(index) if unabridged else index) - place.first + 1

    def is_kept(index: int) -> bool:
        return bool(request.keep_rows) and number(index) in request.keep_rows

    questions = headers.qualtrics_rows([place.header, *place.sample[:2]])
    skipped, notes = list(range(place.first, place.first + questions)), []
    if questions:
        message = (
            f"{title} is a Qualtrics export, so the questions' wording in "
            f"{rows_named(range(1, questions + 1))} was skipped."
        )
        notes.append(Note("qualtrics", message))
    if repeated := _repeated_headers(title, grid, place):
        rows = rows_named([number(index) for index in repeated[:8]], len(repeated))
        notes.append(Note("header_repeated", f"Skipped the column names repeated in {rows}."))
    skipped += repeated
    is_filled = np.ones(grid.height, bool)
    is_filled[[*grid.gaps, *skipped]] = False
    filled = place.first + np.flatnonzero(is_filled[place.first : place.stop])
    if len(filled) < 2:
        return Contents(place.stop, Margins(frozenset(number(i) for i in skipped)), notes)
    kinds = kinds_of(place.sample[questions : filled[-1] - place.first])
    footer = _footnotes(grid, filled, kinds, is_kept)
    body = Body(grid, filled[: len(filled) - len(footer)], kinds, decimal)
    verdicts = {i: v for i, v in _verdicts(body, bool(unabridged)).items() if not is_kept(i)}
    sure = {i: verdict for i, verdict in verdicts.items() if verdict.sure}
    if sure:
        notes.append(_summaries_note(grid, sure, number))
    if footer:
        message = (
            f"Skipped {counted(len(footer), 'line')} of text below the table, "
            f"beginning {opening(row_at(grid, footer[0]))}."
        )
        notes.append(Note("lines_skipped", message))
    last = next(int(index) for index in body.indices[::-1] if index not in sure)
    doubts = {
        number(index): _doubt(row_at(grid, index), verdict)
        for index, verdict in verdicts.items()
        if not verdict.sure
    }
    within = frozenset(number(index) for index in (*skipped, *sure) if index < last)
    return Contents(last + 1, Margins(within, doubts), notes)


def may_have_summaries(grid: Grid, place: Place, decimal: str, closely: bool) -> bool:
    """Whether the two ends of a long table give any reason to look at the rest."""
    filled = np.setdiff1d(np.arange(place.first, place.stop), grid.gaps).astype(np.intp)
    body = Body(grid, filled, kinds_of(place.sample), decimal)
    return bool(summaries.suspects(body, closely))


def _verdicts(body: Body, abridged: bool) -> dict[int, Verdict]:
    """By the rows' indices in the grid."""
    if abridged:
        found = dict.fromkeys(summaries.suspects(body, closely=False), Verdict(None, sure=False))
    else:
        found = summaries.find_summaries(body)
    return {int(body.indices[at]): found[at] for at in sorted(found)}


def _summaries_note(
    grid: Grid, verdicts: Mapping[int, Verdict], number: Callable[[int], int]
) -> Note:
    def described(index: int) -> str:
        statistic = verdicts[index].statistic
        return f"{opening(row_at(grid, index))} (row {number(index)}" + (
            f", the {statistic})" if statistic else ")"
        )

    rows = listing(map(described, list(verdicts)[:8]), len(verdicts))
    message = (
        f"Skipped {counted(len(verdicts), 'row')} of totals or summaries: {rows}. "
        f"If a row is data, give {Mention('keep_rows')}."
    )
    return Note("totals_skipped", message)


def _doubt(row: Row, verdict: Verdict) -> str:
    statistic = f"the {verdict.statistic}" if verdict.statistic else "a summary"
    return f"What may be {statistic} of other rows, beginning {opening(row)}, is"


def _repeated_headers(title: str, grid: Grid, place: Place) -> list[int]:
    """Files joined end to end, and printed pages, have the names again among the rows."""
    named = [at for at, name in enumerate(place.header) if name]
    if len(named) < 2 or place.first == place.stop:  # a lone name may be one of its column's values
        return []
    [cells] = grid.columns(named[-1:])
    names = sorted(name_key(place.header[at]) for at in named)
    is_name = cells[place.first : place.stop].str.to_lowercase().is_in(names)
    repeated = []
    for index in (place.first + at for at in is_name.arg_true().head(100_000)):
        if headers.repeats(row := row_at(grid, index), place.header):
            repeated.append(index)
        elif sorted(name_key(cell) for cell in row if cell) == names:
            raise SlopewiseError(
                f"Line {grid.line(index)} of {title} has the column names again, in another "
                "order. Put the columns below it in the order of those above, or in a file of "
                "their own.",
                "data",
            )
    return repeated


def _footnotes(
    grid: Grid, filled: Indexes, kinds: list[Kind], is_kept: Callable[[int], bool]
) -> list[int]:
    """The last rows, if they are remarks: text alone, set off by a gap or by its look."""
    if len(kinds) - kinds.count("empty") < 2:
        return []
    start = len(filled)
    for at in reversed(range(max(1, len(filled) - _MOST_FOOTER_ROWS), len(filled))):
        row = row_at(grid, int(filled[at]))
        cells = [cell for cell in row if cell]
        values = (cell for cell, kind in zip(row, kinds, strict=False) if kind == "value")
        numbers = any(map(is_value, values)) and not cells[0].endswith(":")  # Exported:,1/2/24
        if numbers or not cells or is_kept(int(filled[at])):
            break
        if not re.search(r"[^\W\d]{2}|```", cells[0]):
            break
        column = row.index(cells[0])
        after_gap = filled[at - 1] < filled[at] - 1 and "value" in kinds
        remark = re.search(r"^[*#(†`]|: ", cells[0]) or (
            " " in cells[0] and (len(row) == 1 or kinds[column : column + 1] != ["text"])
        )
        if after_gap or (remark and len(cells) == 1):
            start = at
    footer: list[int] = filled[start:].tolist()
    return footer
