"""Fitting a table's columns to a width, and lining up its numbers, for any format."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf

from slopewise.document.blocks import Spanner, Table, Text

_WHOLE_PART = re.compile(r"[<>≤≥]?=? ?[−+-]?\d+(?:,\d{3})*")
_LONGEST_UNBROKEN_WORD = 24
_LONGEST_UNWRAPPED_TITLE = 30


@dataclass(frozen=True)
class Need:
    """A column's width with nothing wrapped, and with everything wrapped that may be."""

    full: float
    least: float


def body_rows(table: Table) -> list[Sequence[Text]]:
    """The rows and the totals, short ones filled out with empty cells."""
    rows = [*table.rows, *([table.totals] if table.totals else [])]
    return [[*row, *[""] * (len(table.align) - len(row))] for row in rows]


def spanner_over(spanners: Iterable[Spanner], column: int) -> Spanner | None:
    """Where spanners overlap, the first has the column. One with no words is no spanner."""
    covering = (s for s in spanners if s.text.strip() and s.first <= column < s.first + s.count)
    return next(covering, None)


def spanner_row(spanners: Sequence[Spanner], shown: Iterable[int]) -> list[Spanner]:
    """The cells above a part's headers, placed within the part, or none if it has no titles.

    A column with no title gets a blank cell.
    """
    row: list[Spanner] = []
    for spanner, run in _runs(spanners, shown):
        first = row[-1].first + row[-1].count if row else 0
        row.append(Spanner(spanner.text if spanner else "", first, len(run)))
    return row if any(cell.text for cell in row) else []


def spanned_width(cell: Spanner, widths: Sequence[float], gap: float) -> float:
    """The width of a cell of `spanner_row`: its columns and the gaps between them."""
    return _across(widths[cell.first : cell.first + cell.count], gap)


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


def title_need(words: Sequence[float]) -> Need:
    """A spanner's need. A long title wraps, rather than pull its columns far apart."""
    text = need([], [words], wraps=True)
    return Need(min(text.full, _LONGEST_UNWRAPPED_TITLE), text.least)


def fit(
    needs: Sequence[Need], width: float, gap: float, titles: Mapping[Spanner, Need]
) -> list[dict[int, float]]:
    """Widths by column, for each of the stacked parts. Every part repeats the first column."""
    layout = _Layout(needs, gap, titles)
    groups = layout.groups(width)
    parts = layout.parts(groups, width)
    while len(parts) > 1:  # even out the parts, so that no stray column is alone in the last
        widest = min(max(map(layout.span, parts)), width)  # what asks for more is cut to fit
        narrower = layout.parts(groups, widest - 1)
        if len(narrower) > len(parts) or narrower == parts:
            break
        parts = narrower
    return [layout.shared(part, width - gap * (len(part) - 1)) for part in parts]


@dataclass(frozen=True)
class _Layout:
    needs: Sequence[Need]
    gap: float
    titles: Mapping[Spanner, Need]

    def groups(self, width: float) -> list[list[int]]:
        """The columns after the first, a spanner's kept together if one part can hold them."""
        groups = []
        for _, run in _runs(list(self.titles), range(1, len(self.needs))):
            groups += [run] if self.span([0, *run]) <= width else [[i] for i in run]
        return groups

    def parts(self, groups: list[list[int]], width: float) -> list[list[int]]:
        parts = [[0]]
        for group in groups:
            if len(parts[-1]) > 1 and self.span([*parts[-1], *group]) > width:
                parts.append([0])
            parts[-1] += group
        return parts

    def span(self, part: list[int]) -> float:
        """The least width that a part can have."""
        widths = {i: self.needs[i].least for i in part}
        for title, run in self.titled(part):
            self.widen(widths, run, title.least, inf)
        return _across(widths.values(), self.gap)

    def shared(self, part: list[int], room: float) -> dict[int, float]:
        """Spare room goes first to the columns that need little of it to stay on one line."""
        widths = {i: self.needs[i].least for i in part}
        spare = room - sum(widths.values())
        for title, run in self.titled(part):
            spare -= self.widen(widths, run, title.least, spare)
        wants = {i: max(0, self.needs[i].full - widths[i]) for i in part}
        for served, i in enumerate(sorted(part, key=lambda i: wants[i])):
            extra = min(wants[i], max(0, spare) // (len(part) - served))
            widths[i] += extra
            spare -= extra
        for title, run in self.titled(part):  # last, since a title wraps once and a column often
            spare -= self.widen(widths, run, title.full, spare)
        if spare < 0:  # two columns are too many: the first gives way as far as it can
            widths[0] = max(widths[0] + spare, min(widths[0], 6))
        return widths

    def titled(self, part: list[int]) -> list[tuple[Need, list[int]]]:
        return [(self.titles[s], run) for s, run in _runs(list(self.titles), part) if s]

    def widen(self, widths: dict[int, float], run: list[int], goal: float, spare: float) -> float:
        """Widen a title's columns evenly towards `goal`, and say how much of `spare` that took."""
        taken = max(0, min(spare, goal - _across((widths[i] for i in run), self.gap)))
        each, rest = divmod(taken, len(run))  # a terminal has only whole columns
        for i in run:
            widths[i] += each
        widths[run[0]] += rest
        return taken


def _across(widths: Iterable[float], gap: float) -> float:
    return sum(width + gap for width in widths) - gap


def _runs(
    spanners: Sequence[Spanner], shown: Iterable[int]
) -> Iterator[tuple[Spanner | None, list[int]]]:
    """Neighbouring columns under one spanner together, and every other column alone."""
    for spanner, run in groupby(shown, lambda i: spanner_over(spanners, i)):
        if spanner:
            yield spanner, list(run)
        else:
            yield from ((None, [i]) for i in run)
