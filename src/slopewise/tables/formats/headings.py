"""Column names from merged headings, such as 'Week 4' over 'sbp' and 'dbp'."""

from collections import Counter
from collections.abc import Sequence

from slopewise.tables.cells.text import name_key, tidy
from slopewise.tables.formats.grid import Row, is_value
from slopewise.tables.formats.markup import Area


def merged_names(rows: Sequence[Row], index: int, merged: Sequence[Area]) -> tuple[list[str], int]:
    """The names of the heading that takes in row `index`, and its last row.

    A column has the lowest name above it. Those that share one add the names over that.
    """
    areas = [a for a in merged if a.bottom < len(rows) and rows[a.top][a.left]]
    last = _last_row(rows, index, areas)
    first = min([index, *(area.top for area in areas if area.top <= index <= area.bottom)])
    while first and _groups(rows, first - 1, areas):
        first -= 1
    areas = [area for area in areas if area.top <= last and area.bottom >= first]
    tiers = [list(row) for row in rows[first : last + 1]]
    for area in areas:
        for row in range(max(area.top, first), min(area.bottom, last) + 1):
            for column in range(area.left, area.right + 1):
                # Forms merge a column with empty ones, only to widen it.
                if any(below[column] for below in rows[area.bottom + 1 :]):
                    tiers[row - first][column] = rows[area.top][area.left]
    columns = zip(*tiers, strict=True)
    paths = [list(dict.fromkeys(tidy(cell) for cell in cells if cell)) for cells in columns]
    uses = Counter(name_key(path[-1]) for path in paths if path)
    names = [" ".join(p if p and uses[name_key(p[-1])] > 1 else p[-1:]) for p in paths]
    for area in areas:
        shared = [
            at for at in range(area.left, area.right + 1) if area.bottom == last and names[at]
        ]
        for number, at in enumerate(shared if len(shared) > 1 else (), 1):
            names[at] += f" {number}"
    return names, last


def _last_row(rows: Sequence[Row], index: int, areas: Sequence[Area]) -> int:
    last = index
    while last + 1 < len(rows) and (
        _is_reached_into(rows, last + 1, areas) or _has_subheadings(rows, last, areas)
    ):
        last += 1
    return last


def _is_reached_into(rows: Sequence[Row], index: int, areas: Sequence[Area]) -> bool:
    """Whether headings reach down into a row, and none of its cells is below a plain heading."""
    above = [area for area in areas if area.top < index <= area.bottom + 1]
    merged = {at for area in above for at in range(area.left, area.right + 1)}
    pairs = enumerate(zip(rows[index - 1], rows[index], strict=True))
    plain = any(over and cell and at not in merged for at, (over, cell) in pairs)
    return not plain and any(area.bottom >= index for area in above)


def _groups(rows: Sequence[Row], index: int, areas: Sequence[Area]) -> list[Area]:
    """The row's cells that span several columns. One that spans all below it is a title."""
    width = sum(map(bool, rows[index + 1]))
    wide = (area for area in areas if area.bottom == index and area.right > area.left)
    alone = sum(map(bool, rows[index])) == 1
    return [a for a in wide if not (alone and a.left == 0 and a.right + 1 >= width)]


def _has_subheadings(rows: Sequence[Row], index: int, areas: Sequence[Area]) -> bool:
    """Whether the next row has words under a merged cell, where the rows after it have values."""
    below = rows[index + 1]
    spanned = [at for a in _groups(rows, index, areas) for at in range(a.left, a.right + 1)]
    if not spanned or not all(below[at] for at in spanned) or any(map(is_value, below)):
        return False
    return any(is_value(cell) for row in rows[index + 2 : index + 5] for cell in row)
