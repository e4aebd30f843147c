"""Fitting a table's columns to a width, and lining up its numbers, for any format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from slopewise.document.blocks import Table, Text

_WHOLE_PART = re.compile(r"[<>≤≥]?=? ?[−+-]?\d+(?:,\d{3})*")
_LONGEST_UNBROKEN_WORD = 24


@dataclass(frozen=True)
class Need:
    """A column's width with nothing wrapped, and with everything wrapped that may be."""

    full: float
    least: float


def body_rows(table: Table) -> list[Sequence[Text]]:
    """The rows and the totals, short ones filled out with empty cells."""
    rows = [*table.rows, *([table.totals] if table.totals else [])]
    return [[*row, *[""] * (len(table.align) - len(row))] for row in rows]


def after_whole_part(cell: str) -> str | None:
    """What follows the units digit of the number that starts a cell, if one does."""
    found = _WHOLE_PART.match(cell)
    return cell[found.end() :] if found else None


def need(header: Sequence[float], cells: Sequence[Sequence[float]], wraps: bool) -> Need:
    """From the widths of each cell's words, a space counting as 1."""

    def line(words: Sequence[float]) -> float:
        return sum(words) + len(words) - 1

    def word(words: Sequence[float]) -> float:
        return min(max(words, default=0), _LONGEST_UNBROKEN_WORD)

    widest = max(map(line, cells), default=0)
    # Text in a sliver of a column is harder to read than a table in two parts.
    least = max(min(widest, 12), *map(word, cells), 0) if wraps else widest
    return Need(max(widest, line(header), 2), max(least, word(header), 2))


def fit(needs: Sequence[Need], width: float, gap: float) -> list[dict[int, float]]:
    """Widths by column, for each of the stacked parts. Every part repeats the first column."""
    parts = _parts(needs, width, gap)
    while len(parts) > 1:  # even out the parts, so that no stray column is alone in the last
        narrower = _parts(needs, _span(needs, parts, gap) - 1, gap)
        if len(narrower) > len(parts) or narrower == parts:
            break
        parts = narrower
    return [_shared(needs, part, width - gap * (len(part) - 1)) for part in parts]


def _span(needs: Sequence[Need], parts: list[list[int]], gap: float) -> float:
    return max(sum(needs[i].least + gap for i in part) - gap for part in parts)


def _parts(needs: Sequence[Need], width: float, gap: float) -> list[list[int]]:
    parts = [[0]]
    for i in range(1, len(needs)):
        if len(parts[-1]) > 1 and _span(needs, [[*parts[-1], i]], gap) > width:
            parts.append([0])
        parts[-1].append(i)
    return parts


def _shared(needs: Sequence[Need], part: list[int], room: float) -> dict[int, float]:
    """Spare room goes first to the columns that need little of it to stay on one line."""
    widths = {i: needs[i].least for i in part}
    spare = room - sum(widths.values())
    waiting = sorted(part, key=lambda i: needs[i].full - needs[i].least)
    for served, i in enumerate(waiting):
        extra = min(needs[i].full - needs[i].least, max(0, spare) // (len(part) - served))
        widths[i] += extra
        spare -= extra
    if spare < 0:  # two columns are too many: the first gives way as far as it can
        widths[0] = max(widths[0] + spare, min(widths[0], 6))
    return widths
