"""Finding the table in a grid of text: its header, and the rows around it that are not data."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing
from slopewise.request.base import Request
from slopewise.tables.cells.dates import is_date
from slopewise.tables.cells.numbers import is_number, number_in
from slopewise.tables.cells.text import MISSING, name_key, quoted

# Cells without their padding. Rows may differ in length.
Row = Sequence[str]
Kind = Literal["value", "text", "empty"]

_ROWS_SEARCHED = 200
_CELLS_TO_JUDGE = 30_000
_MOST_FOOTER_ROWS = 30
_FEWEST_ROWS_TO_JUDGE = 5
_TOTAL = "totals?|totale|totaal|sum|summe|suma|somme|gesamt|итого|合计|合計"
_MEAN = "means?|averages?|avg|mittelwert|moyenne|media|promedio|gemiddelde"
_STATISTIC = (
    "median|min|minimum|max|maximum|range|count|n|s[de]|sem|st(?:an)?d\\w*\\.? ?(?:dev|err)\\w*"
)
_LABEL = re.compile(
    f"(?:(?P<group>.+?)[ -]|sub)??(?:(?P<total>{_TOTAL})|(?P<mean>{_MEAN})|{_STATISTIC})"
    r"[ :.]*(?:\(.*\):?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    """`index` is the header's row. `matches` counts the needed names in it."""

    index: int
    matches: int
    above_values: bool


@dataclass(frozen=True)
class Margins:
    """Rows that are not data: the `last` few, and others by their numbers."""

    last: int
    others: frozenset[int]
    notes: list[Note]


def find_header(rows: Sequence[Row], needs: Collection[str]) -> Header | None:
    """The row that holds most of the names in `needs`, or else the one that heads the values."""
    rows = rows[:_ROWS_SEARCHED]
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        return None
    kinds = _kinds([rows[index] for index in filled[len(filled) // 2 :][:30]])
    wanted = set(map(name_key, needs))

    def matches(index: int) -> int:
        return len(wanted.intersection(map(name_key, rows[index]))) if wanted else 0

    best = _header_by_shape(rows, filled, kinds)
    most = matches(best)
    for index in filled if most < len(wanted) else ():
        # A value such as 'y' for yes can be spelt like a column.
        if (found := matches(index)) > most and _could_be_header(rows, index, wanted, found):
            best, most = index, found
    return Header(best, most, "value" in kinds)


def header_notes(title: str, rows: Sequence[Row], header: Header, request: Request) -> list[Note]:
    """What was skipped above the header. A table with no header at all is refused."""
    names = [cell for cell in rows[header.index] if cell]
    if not header.matches and not request.header and all(map(is_number, names)):
        raise SlopewiseError(
            f"{title} has no column names: its first row is numbers. Add a row of names above it, "
            f"or give {Mention('header', header.index + 1)} if those numbers are the names.",
            "header",
        )
    if above := [row for row in rows[: header.index] if any(row)]:
        message = (
            f"Skipped {counted(len(above), 'line')} above the column names in {title}, "
            f"beginning {_opening(above[0])}."
        )
        return [Note("lines_skipped", message)]
    return []


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _kinds(rows: Sequence[Row]) -> list[Kind]:
    """What each column mostly holds: numbers and dates, other text, or nothing."""
    kinds: list[Kind] = []
    enough = max(3, _CELLS_TO_JUDGE // max([1, *map(len, rows)]))
    for column in zip_longest(*rows[:enough], fillvalue=""):
        cells = [cell for cell in column if cell not in MISSING]
        values = sum(map(_is_value, cells))
        kinds.append("empty" if not cells else "value" if 2 * values >= len(cells) else "text")
    return kinds


def _header_by_shape(rows: Sequence[Row], filled: list[int], kinds: list[Kind]) -> int:
    """The fullest row of words in the last block of text above the first values."""
    valued = [column for column, kind in enumerate(kinds) if kind == "value"]
    width = len(kinds) - kinds.count("empty")

    def is_data(row: Row) -> bool:
        cells = [row[column] for column in valued if column < len(row)]
        values = sum(map(_is_value, cells))
        gaps = sum(cell in MISSING for cell in cells) if values else 0
        return 2 * (values + gaps) > len(valued) and 2 * sum(map(bool, row)) > width

    def words(index: int) -> int:
        return len({cell for cell in rows[index] if cell and not _is_value(cell)})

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
    if matches == 1 and any(map(_is_value, row)):
        return False
    named = [column for column, cell in enumerate(row) if name_key(cell) in wanted]
    others = (other for at, other in enumerate(rows) if at != index)
    return not any(other[c : c + 1] == row[c : c + 1] for other in others for c in named)


def find_margins(
    title: str, head: Sequence[Row], tail: Sequence[Row] | None, decimal: str, request: Request
) -> Margins:
    """Totals and footnotes among the rows below the header.

    A long table gives only its first rows as `head`, and its last as `tail`.
    """
    rows = [*head, *(tail or ())]
    filled = [index for index, row in enumerate(rows) if any(row)]
    if len(filled) < 2:
        return Margins(0, frozenset(), [])
    kinds = _kinds([rows[index] for index in filled[: min(30, len(filled) - 1)]])
    footer = _footnotes(rows, filled, kinds)
    body = _Body(rows, filled[: len(filled) - len(footer)], kinds, decimal, whole=tail is None)
    summaries = body.summaries()
    data = [index for index in body.filled if index not in summaries]
    if not data:
        return Margins(0, frozenset(), [])
    others = frozenset(index + 1 for index in summaries if index < min(data[-1], len(head)))
    if tail is not None and (unsure := sorted(others - {1} - set(request.exclude))):
        raise SlopewiseError(
            f"{title} has totals among its rows, the first in row {unsure[0]}. Remove them all, "
            f"or leave them out with {Mention('exclude')}.",
            "exclude",
        )
    notes = []
    if skipped := [i for i in sorted(summaries) if i + 1 in others or i > data[-1]]:
        labels = listing(_opening(rows[index]) for index in skipped)
        message = f"Skipped {counted(len(skipped), 'row')} of totals or summaries: {labels}."
        notes.append(Note("totals_skipped", message))
    if footer:
        message = (
            f"Skipped {counted(len(footer), 'line')} of text below the table, "
            f"beginning {_opening(rows[footer[0]])}."
        )
        notes.append(Note("lines_skipped", message))
    last = len(rows) - 1 - data[-1]
    return Margins(last if tail is None else min(last, len(tail)), others, notes)


def _opening(row: Row) -> str:
    return quoted(next(cell for cell in row if cell))


def _footnotes(rows: Sequence[Row], filled: list[int], kinds: list[Kind]) -> list[int]:
    """The last rows, if they are remarks: text alone, set off by a gap or by its look."""
    if len(kinds) - kinds.count("empty") < 2:
        return []
    start = len(filled)
    for at in reversed(range(max(1, len(filled) - _MOST_FOOTER_ROWS), len(filled))):
        row = rows[filled[at]]
        cells = [cell for cell in row if cell]
        values = (cell for cell, kind in zip(row, kinds, strict=False) if kind == "value")
        numbers = any(map(_is_value, values)) and not cells[0].endswith(":")  # Exported:,1/2/24
        if numbers or not re.search(r"[^\W\d]{2}|```", cells[0]):
            break
        column = row.index(cells[0])
        after_gap = filled[at - 1] < filled[at] - 1 and "value" in kinds
        remark = re.search(r"^[*#(†`]|: ", cells[0]) or (
            " " in cells[0] and (len(row) == 1 or kinds[column : column + 1] != ["text"])
        )
        if after_gap or (remark and len(cells) == 1):
            start = at
    return filled[start:]


@dataclass(frozen=True)
class _Body:
    """A row labelled 'Total' may be a total knee replacement, so more must mark it as a summary."""

    rows: Sequence[Row]
    filled: list[int]
    kinds: list[Kind]
    decimal: str
    whole: bool

    def summaries(self) -> set[int]:
        labelled = self._labelled()
        candidates = {index for indices in labelled.values() for index in indices}
        data = [index for index in self.filled if index not in candidates]
        if not data:
            return set()
        found: set[int] = set()
        for (column, label), indices in labelled.items():
            if all(self._is_summary(i, column, label, data, len(indices) == 1) for i in indices):
                found.update(indices)
        # 'SD' and 'Max' below a proven 'Mean' need no proof of their own.
        below = [index for index in found if index > data[-1]]
        found.update(index for index in candidates if below and index > min(below))
        if not below and data[-1] == self.filled[-1] and self._is_bare_total(data):
            found.add(data[-1])
        return found

    def _labelled(self) -> dict[tuple[int, str], list[int]]:
        """The rows whose first word is a summary's label, by its column and spelling."""
        labelled = defaultdict(list)
        for index in self.filled:
            for column, cell in enumerate(self.rows[index]):
                if cell[:1].isalpha() and cell not in MISSING:
                    if len(cell) < 60 and _LABEL.fullmatch(cell):
                        labelled[column, cell].append(index)
                    break
        return labelled

    def _is_summary(self, index: int, column: int, text: str, data: list[int], lone: bool) -> bool:
        label, row = _LABEL.fullmatch(text), self.rows[index]
        assert label is not None
        last = index > data[-1]
        if not (label["total"] or (last and (label["mean"] or not label["group"]))):
            return False
        if self.kinds[column : column + 1] != ["text"]:
            return not any(row[:column]) or (last and bool(label["total"] or label["mean"]))
        if not (label["total"] or label["mean"]):
            return False
        if self._lacks_text(row, data):
            return True
        pairs = self._numbers(row, data)
        if label["total"] and self.whole and any(_adds_up(*pair) for pair in pairs):
            return True
        if not (last and lone and pairs and len(data) >= _FEWEST_ROWS_TO_JUDGE):
            return False
        names = self._column(column, data)
        if len(set(names)) == len(names) and (label["group"] or "grand").lower() == "grand":
            return True
        if label["total"]:
            return all(value > max(others) for value, others in pairs)
        return all(math.isclose(v, sum(others) / len(others), rel_tol=0.005) for v, others in pairs)

    def _is_bare_total(self, data: list[int]) -> bool:
        """Whether the last row holds only the sums of the rows above, with no label."""
        row, above = self.rows[data[-1]], data[:-1]
        cells = [cell for cell in row if cell]
        if len(above) < _FEWEST_ROWS_TO_JUDGE or not all(map(is_number, cells)):
            return False
        if len(cells) < 2 and len(self.kinds) - self.kinds.count("empty") < 2:
            return False
        columns = [column for column, cell in enumerate(row) if cell]
        for column in columns:
            if not (pairs := self._numbers(row, above, [column])):
                return False
            value, others = pairs[0]
            if not (_adds_up(value, others) if self.whole else value > sum(map(abs, others)) > 0):
                return False
        return True

    def _column(self, column: int, data: list[int]) -> list[str]:
        return [self.rows[i][column] if column < len(self.rows[i]) else "" for i in data]

    def _lacks_text(self, row: Row, data: list[int]) -> bool:
        """Whether the row has no text but its label, where every other row has some."""
        cells = list(zip_longest(row, self.kinds, fillvalue=""))
        gaps = [column for column, (cell, kind) in enumerate(cells) if kind == "text" and not cell]
        texts = sum(kind == "text" for _, kind in cells)
        return len(gaps) == texts - 1 and any(all(self._column(gap, data)) for gap in gaps)

    def _numbers(
        self, row: Row, data: list[int], columns: Sequence[int] | None = None
    ) -> list[tuple[float, list[float]]]:
        """Each number in `row`, with the numbers of its column."""
        pairs = []
        for column in columns or range(len(row)):
            if (value := number_in(row[column], self.decimal)) is not None:
                cells = (number_in(cell, self.decimal) for cell in self._column(column, data))
                if others := [other for other in cells if other is not None]:
                    pairs.append((value, others))
        return pairs


def _adds_up(value: float, others: list[float]) -> bool:
    """A total may come from unrounded values. Centred columns add up to anything near zero."""
    terms = [abs(other) for other in others if other]
    if len(terms) < 3 or abs(value) <= max(terms):
        return False
    return math.isclose(value, sum(others), rel_tol=2e-3)
