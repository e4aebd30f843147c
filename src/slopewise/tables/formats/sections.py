"""The tables of a file that has several, as an instrument's export does, and which one is meant."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.request.base import Request
from slopewise.tables.cells.text import MISSING, name_key, quoted
from slopewise.tables.formats import headers
from slopewise.tables.formats.grid import (
    COLUMNS_JUDGED,
    Grid,
    Row,
    cell_at,
    first_rows,
    is_value,
    row_at,
)
from slopewise.tables.formats.headers import Header

_MOST_BREAKS = 2_000  # a file with more is double-spaced
_ROWS_TO_HEADER = 12


@dataclass(frozen=True)
class Section:
    """A table's header, and the row before which it ends. `caption` is its title, if it has one."""

    header: Header
    stop: int
    caption: str = ""


def find_sections(grid: Grid, request: Request, needs: Collection[str]) -> list[Section]:
    """The tables, in order. If the user has named the header's line, there is only that one."""
    if isinstance(request.header, int):
        index = bisect_left(range(grid.height), request.header, key=grid.line)
        if index == grid.height or not any(names := row_at(grid, index)):
            return []
        header = Header(index, headers.names_matched(names, set(map(name_key, needs))), True)
        return [Section(header, next(_later_starts(grid, index, request.exclude), grid.height))]
    rows = first_rows(grid, 0, grid.height)
    if not any(map(any, rows)):
        return []
    if request.header == "none":
        index = headers.first_of_table(rows)
        return [Section(Header(index, 0, True), next(_later_starts(grid, index, ()), grid.height))]
    # The first table's header lies above the first row of values, and any later one below it.
    valued = (i for i, row in enumerate(rows) if any(map(is_value, row[:COLUMNS_JUDGED])))
    top = headers.find_header(rows[: next(valued, len(rows)) + 2], ())
    starts = [0, *_later_starts(grid, top.index if top else 0, request.exclude)]
    sections = []
    for start, stop in pairwise([*starts, grid.height]):
        rows = first_rows(grid, start, stop)
        if found := headers.find_header(rows, needs):
            titles = [row for row in rows[: found.index] if any(row)]
            caption = next(cell for cell in titles[-1] if cell) if titles else ""
            placed = replace(found, index=start + found.index)
            sections.append(Section(placed, stop, caption))
    return [one for one, after in pairwise(sections) if not _is_preamble(grid, one, after)] + (
        sections[-1:]
    )


def best_of(sections: Sequence[Section]) -> list[Section]:
    """Those that have most of the needed columns."""
    ranks = [(one.header.matches, one.header.above_values) for one in sections]
    return [one for one, rank in zip(sections, ranks, strict=True) if rank == max(ranks)]


def undecided(title: str, grid: Grid, rivals: Sequence[Section]) -> SlopewiseError:
    first, second = (one.header.index for one in rivals[:2])
    advice = (
        f"Choose one by the line of its column names, as in {Mention('header', grid.line(first))}."
    )
    if headers.repeats(row_at(grid, second), row_at(grid, first)):
        titles = [i - first for i in range(rivals[0].stop, second) if any(row_at(grid, i))]
        rows = ",".join(map(str, titles))
        advice += (
            f" To read the second as more rows of the first, leave out its title with "
            f"{Mention('exclude', rows)}."
        ) * bool(rows)
    return SlopewiseError(
        f"{title} has {counted(len(rivals), 'table')} that could be meant: "
        f"{listing(described(grid, one) for one in rivals)}. {advice}",
        "header",
    )


def described(grid: Grid, section: Section) -> str:
    name = quoted(section.caption) if section.caption else "one"
    return f"{name} at line {grid.line(section.header.index)}"


def _is_preamble(grid: Grid, section: Section, following: Section) -> bool:
    """Lines such as 'Wavelength, 450' above a table are not a table themselves."""
    if section.header.matches > 1:
        return False
    rows = [row for row in first_rows(grid, section.header.index, section.stop) if any(row)]
    widest = max(sum(map(bool, row)) for row in rows)
    wider_below = sum(map(bool, row_at(grid, following.header.index))) > 2
    are_settings = widest <= 2 and wider_below and not any(is_value(row[0]) for row in rows)
    return len(rows) < 3 or not section.header.above_values or are_settings


def _later_starts(grid: Grid, header: int, excluded: Collection[int]) -> Iterator[int]:
    """Where each table after that with this `header` begins, with its title.

    The same names again go on with the table, unless a title that the user has not left out
    sets them apart.
    """
    gaps = set(grid.gaps)
    breaks = sorted({*(gap + 1 for gap in gaps if gap + 1 not in gaps), *grid.headings})
    reached = header
    for start in breaks if len(breaks) <= _MOST_BREAKS else ():
        if start <= reached or start == grid.height:
            continue
        rows = grid.rows(start, min(start + _ROWS_TO_HEADER, grid.height))
        names = row_at(grid, header)
        if (at := _header_among(rows, names, row_at(grid, _filled_before(start, gaps)))) is None:
            continue
        titles = [start + i for i in range(at) if any(rows[i])]
        reached = start + at
        if not headers.repeats(rows[at], names) or any(i - header not in excluded for i in titles):
            header = reached
            yield start


def _filled_before(index: int, gaps: Collection[int]) -> int:
    return next((i for i in reversed(range(index)) if i not in gaps), 0)


def _header_among(rows: Sequence[Row], names: Row, previous: Row) -> int | None:
    """The index of a header that follows nothing but titles and settings."""
    filled = [(index, row[:COLUMNS_JUDGED]) for index, row in enumerate(rows) if any(row)]
    for place, ((index, row), (_, below)) in enumerate(pairwise(filled)):
        if headers.repeats(rows[index], names):
            return index
        cells = [cell for cell in row if cell]
        if _heads(row, below) and (place > 0 or not _goes_on(row, below, previous)):
            return index
        is_setting = len(cells) == 2 and (place > 0 or cells[0].endswith(":"))
        if is_value(cells[0]) or (len(cells) > 1 and not is_setting) or _is_next(row, previous):
            return None
    return None


def _heads(row: Row, below: Row) -> bool:
    """Whether a row is of distinct words, over a row that is as wide and has values."""
    cells = [cell for cell in row if cell]
    if len(set(cells)) < max(2, len(cells)) or any(c in MISSING or is_value(c) for c in cells):
        return False
    if sum(map(bool, below)) > len(cells) + 1:
        return False
    over = [cell_at(below, at) for at, cell in enumerate(row) if cell]
    return any(map(is_value, over)) and 2 * sum(map(bool, over)) > len(cells)


def _goes_on(row: Row, below: Row, previous: Row) -> bool:
    """Whether a row of words is only data with a word, such as 'absent', in place of a number."""
    if _is_next(row, previous):
        return True
    values, above = ([at for at, c in enumerate(r) if is_value(c)] for r in (below, previous))
    is_as_wide = sum(map(bool, row)) == sum(map(bool, previous))
    return is_as_wide and values == above and len(values) < 2


def _is_next(row: Row, previous: Row) -> bool:
    """Whether the rows begin with identifiers of one kind, such as P7 and P8."""
    ours, theirs = (re.sub(r"\d+", "0", cell_at(one, 0)) for one in (row, previous))
    return ours == theirs and "0" in ours
