"""Excel and OpenDocument workbooks: choosing the sheet, and the rows of its table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing, rows_named
from slopewise.request.base import Request
from slopewise.tables.cells.edits import edits_of
from slopewise.tables.cells.numbers import Numbers, marks_shown
from slopewise.tables.cells.text import Mark, name_key, quoted
from slopewise.tables.formats import layout
from slopewise.tables.formats.content import Content
from slopewise.tables.formats.grid import FrameGrid, first_rows
from slopewise.tables.formats.headings import merged_names
from slopewise.tables.formats.markup import column_letters
from slopewise.tables.formats.sections import Section, best_of, find_sections
from slopewise.tables.formats.sheet import Book, Sheet
from slopewise.tables.source import Block
from slopewise.tables.store import Columns, Extract, Heading, RowError, numbered, without

_ROWS_BELOW_NAMES = 200


class WorkbookStore:
    def __init__(self, content: Content, request: Request, needs: Collection[str]) -> None:
        sheet, grid, sections, notes = _choose_sheet(content, request, needs)
        place = _with_merged_names(
            sheet, grid, layout.find_place(sheet.title, grid, sections, request)
        )
        names, more_notes = layout.find_names(sheet.title, grid, place)
        contents = layout.find_contents(sheet.title, grid, place, ".", request)
        # Cells that are numbers say nothing of how their author writes one.
        written = sheet.text.slice(place.first, 50).fill_null("")
        written = written.select(pl.all().str.replace(r"^.*\.\d*$", ""))
        commas = "," in marks_shown(cells.to_list() for cells in written)
        decimal = request.decimal or ("," if commas else ".")
        self.heading = Heading(
            sheet.title,
            names,
            mark=Mark(decimal, sure=decimal == ","),
            notes=[*notes, *place.notes, *more_notes, *contents.notes],
        ).with_units_row(layout.find_units(place, names, request))
        self.sheet, self.first, self.margins = sheet, place.first, contents.margins
        self._request, self._grid = request, grid
        self._stop = _past_formulas(sheet, grid, contents.stop)
        self._height = max(place.stop, self._stop) - place.first

    def extract(self, columns: Columns) -> Extract:
        sheet, commas = self.sheet, self.heading.mark.decimal == ","
        lines = range(self.first, self._stop)
        found = [sheet.column(name, at, lines, commas) for name, at in columns.items()]
        empty = (gap - self.first + 1 for gap in self._grid.gaps if gap in lines)
        skip = {*self.margins.skipped, *empty}
        hidden, notes = self._hidden_rows(lines, skip)
        self._require_values(columns, {*self.margins.skipped, *hidden}, lines)
        block = without(numbered(pl.DataFrame([cells for cells, _ in found])), {*skip, *hidden})
        notes += [note for _, more in found for note in more]
        return Extract([_SheetPart(block, self, columns)], notes=notes, left_out=hidden)

    def _hidden_rows(self, lines: range, skip: set[int]) -> tuple[list[int], list[Note]]:
        """The hidden rows to leave out. A filter may be meant, or just left on."""
        flagged = np.flatnonzero(self.sheet.hidden()[lines.start : lines.stop]) + 1
        rows = sorted(set(flagged.tolist()) - skip - set(self._request.exclude))
        if not rows:
            return [], []
        told = f"{counted(len(rows), 'hidden row')} of {self.sheet.title} ({rows_named(rows)})"
        if self._request.hidden == "keep":
            return [], [Note("hidden_rows", f"Kept {told}.")]
        if self._request.hidden == "skip":
            return rows, [Note("hidden_rows", f"Left out {told}.")]
        raise SlopewiseError(
            f"There {'is' if len(rows) == 1 else 'are'} {told}, perhaps from a filter. Give "
            f"{Mention('hidden', 'skip')} to use only the rows in view, or "
            f"{Mention('hidden', 'keep')} to use them all.",
            "hidden",
        )

    def _require_values(self, columns: Columns, skip: set[int], lines: range) -> None:
        skip = skip | set(self._request.exclude)
        for name, position in columns.items():
            settled = skip.union(edits_of(self._request, self.heading.names[position]).cells)
            rows = (line - self.first + 1 for line in self.sheet.unsaved(position) if line in lines)
            if row := next((row for row in rows if row not in settled), None):
                advice = "Open the file in a spreadsheet program, recalculate it and save it."
                problem = f"Column '{name}' has a formula with no saved value"
                raise RowError(problem, row, name, advice, "data").placed(self.place(row, position))

    def place(self, row: int, position: int) -> str:
        letters = column_letters(self.sheet.left + position)
        return f"{self.sheet.title}, cell {letters}{self.first + row}"

    def height(self) -> int:
        return self._height


@dataclass(frozen=True)
class _SheetPart:
    block: Block
    store: WorkbookStore
    columns: Columns

    def read(self, skip: Collection[int], numbers: Mapping[str, Numbers]) -> Block:
        block = without(self.block, skip)
        self.store.margins.ask(block.rows, skip)
        return block

    def place(self, row: int, column: str | None) -> str:
        return self.store.place(row, self.columns[column or next(iter(self.columns))])


def _choose_sheet(
    content: Content, request: Request, needs: Collection[str]
) -> tuple[Sheet, FrameGrid, list[Section], list[Note]]:
    """The sheet that was asked for, or else the only one with the needed columns."""
    book = Book(content)
    names = book.names if request.sheet is None else [_named(book, request.sheet)]
    found, refusals, tables = [], [], {}
    for name in names:
        try:
            sheet = Sheet(book, name)
        except SlopewiseError as refusal:
            refusals.append(refusal)
            continue
        grid = FrameGrid(sheet.text)
        if sections := find_sections(grid, request, needs):
            tables[name] = grid, sections
            found.append((sheet, best_of(sections)[0].header))
    # A sheet that cannot be read does not matter if another has the columns.
    if refusals and not any(header.matches or not needs for _, header in found):
        raise refusals[0]
    if not found:
        where = f"Line {request.header} of " if isinstance(request.header, int) else ""
        what = f"sheet {quoted(names[0])} of " if request.sheet else ""
        raise SlopewiseError(f"{where}{what}{content.title} is empty.", "data")
    ranks = [(header.matches, header.above_values, sheet.visible) for sheet, header in found]
    best = [pair for pair, rank in zip(found, ranks, strict=True) if rank == max(ranks)]
    if len(best) > 1:
        which = "the columns" if max(ranks)[0] else "a table"
        raise SlopewiseError(
            f"Sheets {listing(quoted(sheet.name) for sheet, _ in best)} of {content.title} each "
            f"have {which}. Choose one with {Mention('sheet')}.",
            "sheet",
        )
    sheet, _ = best[0]
    return (
        sheet,
        *tables[sheet.name],
        [Note("sheet_chosen", f"Read {sheet.title}.")] * (len(found) > 1),
    )


def _named(book: Book, typed: str) -> str:
    numbered = {str(number): name for number, name in enumerate(book.names, 1)}
    names = numbered | {name_key(name): name for name in book.names}
    if name_key(typed) not in names:
        advice = suggestion(typed, book.names, "sheets")
        raise SlopewiseError(f"There is no sheet {quoted(typed)}. {advice}", "sheet")
    return names[name_key(typed)]


def _past_formulas(sheet: Sheet, grid: FrameGrid, stop: int) -> int:
    """Last rows that hold only formulas with no saved value look empty, but are in the table."""
    unsaved = {line for at in range(sheet.text.width) for line in sheet.unsaved(at)}
    only_formulas = unsaved.intersection(grid.gaps)
    return next(line for line in count(stop) if line not in only_formulas)


def _with_merged_names(sheet: Sheet, grid: FrameGrid, place: layout.Place) -> layout.Place:
    if not (place.header and sheet.merged):
        return place
    names, last = merged_names(
        grid.rows(0, place.first + _ROWS_BELOW_NAMES), place.first - 1, sheet.merged
    )
    return replace(
        place, header=names, first=last + 1, sample=first_rows(grid, last + 1, place.stop)
    )
