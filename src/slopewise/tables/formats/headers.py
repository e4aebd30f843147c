"""Which row holds the column names, and what each column is called."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from slopewise.tables.cells.text import MISSING, name_key, tidy
from slopewise.tables.formats.grid import COLUMNS_JUDGED, Kind, Row, cell_at, is_value, kinds_of
from slopewise.tables.source import ROW_NAMES

_QUALTRICS = ({"startdate", "enddate", "responseid"}, {"v1", "v2", "v3"})
_IDENTIFIER = re.compile(r"(?i)(.*[ _.])?(id|name|no|subject|patient|sample|gene)")


@dataclass(frozen=True)
class Header:
    """`index` is the header's row. `matches` counts the needed names in it."""

    index: int
    matches: int
    above_values: bool


def find_header(rows: Sequence[Row], needs: Collection[str]) -> Header | None:
    """The row that holds most of the names in `needs`, or else the one that heads the values."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        return None
    kinds = kinds_of([rows[index] for index in filled[len(filled) // 2 :]])
    wanted = set(map(name_key, needs))
    if qualtrics_rows(rows[filled[0] :]):
        return Header(filled[0], names_matched(rows[filled[0]], wanted), above_values=True)
    best = _header_by_shape([row[:COLUMNS_JUDGED] for row in rows], filled, kinds)
    most = names_matched(rows[best], wanted)
    for index in filled if most < len(wanted) else ():
        found = names_matched(rows[index], wanted)
        # A value such as 'y' for yes can be spelt like a column.
        if found > most and _could_be_header(rows, index, wanted, found):
            best, most = index, found
    return Header(best, most, "value" in kinds)


def first_of_table(rows: Sequence[Row]) -> int:
    """The first row below any title, in a table that has no header."""
    widths = [sum(map(bool, row)) for row in rows]
    usual = max(widths[len(widths) // 2 :]) or max(widths)
    # A row with gaps is still data, if it has a value.
    return next(
        index
        for index, width in enumerate(widths)
        if 2 * width > usual or any(map(is_value, rows[index]))
    )


def names_matched(row: Row, wanted: set[str]) -> int:
    return len(wanted.intersection(map(name_key, _unquoted(row)))) if wanted else 0


def repeats(row: Row, header: Row) -> bool:
    """Whether a row is the header again."""
    return _keys(row) == _keys(header)


def _keys(row: Row) -> list[str]:
    return [name_key(cell).strip('"') for cell in row if cell]


def is_data(first: Row, below: Sequence[Row]) -> bool:
    """Whether the row that should hold the names is like the rows below it."""
    cells = [cell for cell in first[:COLUMNS_JUDGED] if cell not in MISSING]
    if list(first[:3]) == ["", "0", "1"]:  # as pandas heads a frame made from an array
        return False
    if cells and all(map(is_value, cells)) and first[0]:
        return True
    kinds = kinds_of(below)
    over_values = [cell_at(first, at) for at, kind in enumerate(kinds) if kind == "value"]
    if values := [cell for cell in over_values if cell not in MISSING]:
        are_values = all(is_value(cell.lstrip("<>≤≥= ")) for cell in values)
        heads_names = _IDENTIFIER.fullmatch(first[0]) and all(row[:1] != first[:1] for row in below)
        return are_values and not heads_names and not _count_columns(values)
    recurs = (any(cell_at(row, at) == cell for row in below) for at, cell in enumerate(cells))
    return len(cells) > 1 and all(recurs) and not any(repeats(row, first) for row in below)


def _count_columns(cells: Sequence[str]) -> bool:
    """Whether values are themselves names: years in order, or 1, 2, 3."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    are_years = min(numbers) >= 1800 and max(numbers) <= 2100 and min(steps) * max(steps) > 0
    return are_years or (numbers[0] <= 1 and len(steps) > 1 and set(steps) == {1})


def qualtrics_rows(rows: Sequence[Row]) -> int:
    """How many rows of question texts and import codes Qualtrics has put below the names."""
    if len(rows) > 2 and cell_at(rows[2], 0).startswith(('{"ImportId"', "{'ImportId'")):
        return 2
    if len(rows) < 2 or not any(own <= set(_keys(rows[0][:20])) for own in _QUALTRICS):
        return 0
    return int("responseid" in (key.replace(" ", "") for key in _keys(rows[1][:20])))


def lacks_first_name(header: Row, below: Sequence[Row], quoted: bool) -> bool:
    """Whether each row begins with a name of its own that has no heading, as R's write.table does.

    Without R's quotation marks, the heading left out could be the last, so more must agree.
    """
    rows = [row for row in below if any(row) and row != header]
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False
    firsts = [row[0] for row in rows]
    if len(set(firsts)) < len(firsts) or not any(row[-1] for row in rows):
        return False
    ends_in_remarks = not all(row[-1] for row in rows)
    could_be_names = _are_row_names(firsts) and not _IDENTIFIER.fullmatch(header[0])
    return quoted or (could_be_names and not ends_in_remarks)


def _are_row_names(cells: Sequence[str]) -> bool:
    """Distinct words, or whole numbers that count the rows."""
    if len(set(cells)) < len(cells):
        return False
    if all(cell.isdecimal() and len(cell) < 12 for cell in cells):
        return all(int(later) > int(earlier) for earlier, later in pairwise(cells))
    return not any(map(is_value, cells))


def column_names(
    header: Row, above: Row, below: Sequence[Row], in_use: Collection[int]
) -> list[str]:
    """A name for each column `in_use`: its heading, or the cell above that, or V and its number."""
    names = [tidy(cell) for cell in _unquoted(header)]
    names += [""] * (max(in_use, default=-1) + 1 - len(names))
    taken = set(map(name_key, names)) if in_use else set()
    is_upper_header = sum(map(bool, above)) > 1
    for at in in_use:
        if is_upper_header and cell_at(above, at):
            name = tidy(above[at])
        elif at == 0 and any(header) and _are_row_names([row[0] for row in below if any(row)]):
            name = ROW_NAMES
        else:
            name = f"V{at + 1}"
        while name_key(name) in taken:
            name += "_"
        names[at] = name
    return names


def _unquoted(header: Row) -> Row:
    """Some programs put every name in single quotes."""
    if all(len(cell) > 2 and cell[0] == cell[-1] == "'" for cell in header if cell):
        return [cell[1:-1] for cell in header]
    return header


def _header_by_shape(rows: Sequence[Row], filled: list[int], kinds: list[Kind]) -> int:
    """The fullest row of words in the last block of text above the first values."""
    valued = [column for column, kind in enumerate(kinds) if kind == "value"]
    width = len(kinds) - kinds.count("empty")

    def is_data(row: Row) -> bool:
        cells = [row[column] for column in valued if column < len(row)]
        values = sum(map(is_value, cells))
        gaps = sum(cell in MISSING for cell in cells) if values else 0
        return 2 * (values + gaps) > len(valued) and 2 * sum(map(bool, row)) > width

    def words(index: int) -> int:
        return len({cell for cell in rows[index] if cell and not is_value(cell)})

    wide = [index for index in filled if 2 * sum(map(bool, rows[index])) > width] or filled
    pairs = zip(wide, [*wide[1:], wide[-1]], strict=True)
    start = next((i for i, after in pairs if is_data(rows[i]) and is_data(rows[after])), wide[0])
    if not (above := [index for index in wide if index < start and words(index)]):
        return wide[0]
    top = above[-1]
    while top > 0 and any(rows[top - 1]):
        top -= 1
    return max((index for index in above if index >= top), key=words)


def _could_be_header(rows: Sequence[Row], index: int, wanted: set[str], matches: int) -> bool:
    row = rows[index]
    if matches == 1 and any(map(is_value, row)):
        return False
    named = [column for column, cell in enumerate(row) if name_key(cell) in wanted]
    others = (other for at, other in enumerate(rows) if at != index)
    return not any(other[c : c + 1] == row[c : c + 1] for other in others for c in named)
