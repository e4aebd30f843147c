"""What the formats with pages and proportional type share: their width and their tables' shape."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from slopewise.document import blocks as b
from slopewise.document.maths import Maths, Row
from slopewise.render import columns
from slopewise.render.characters import printed_width
from slopewise.render.maths.breaks import break_lines, continues_side, typeset_width
from slopewise.render.spans import plain

# Widths are counted in digits. A page's text is 16 cm wide, and a table's digit is 5 points.
TABLE_WIDTH, COLUMN_GAP, DIGIT_POINTS = 90.0, 2.0, 5.0
_EQUATION_WIDTH = 76.0
_SMALL_TYPE = 0.9
SHORT_TABLE = 16  # rows that are kept together on one page
TONE_COLOURS = {"good": "1B7A46", "warn": "9A6200", "bad": "B3261E", "plain": "000000"}
_RELATION = re.compile(r"(?:(?<=\b[pn])|(?<=trend)|(?<=interaction)) [=<] (?=\d)")


@dataclass(frozen=True)
class Cell:
    """`indent` is in digits. Leaving room for `padding` after a number lines up its point."""

    text: b.Text
    indent: int = 0
    padding: str = ""


@dataclass(frozen=True)
class Part:
    """As many of a table's columns as fit the page. `spanners` is a whole row, or empty."""

    align: str
    widths: Sequence[float]
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    totals: Sequence[Cell]
    spanners: Sequence[b.Spanner]


def numbered(blocks: Sequence[b.Block]) -> list[tuple[b.Block, str | None]]:
    """Each block with its number, if it is a figure or a table with a caption.

    A supplement's start again, at S1.
    """
    found: list[tuple[b.Block, str | None]] = []
    series, counts = "", Counter[tuple[type, str]]()
    for block in blocks:
        if isinstance(block, b.Heading) and block.key == "supplement":
            series = "S"
        number = None
        if isinstance(block, b.Table | b.Figure) and block.caption:
            counts[type(block), series] += 1
            number = f"{series}{counts[type(block), series]}"
        found.append((block, number))
    return found


def unbroken(words: str) -> str:
    """With spaces that keep "p < 0.001" and "n = 413" on one line."""
    return _RELATION.sub(lambda found: found[0].replace(" ", "\u00a0"), words)


def type_size(table: b.Table) -> float:
    """As a share of the usual size. A paper's table is set smaller rather than in two parts."""
    return _SMALL_TYPE if table.caption and is_crowded(table) else 1


def is_crowded(table: b.Table) -> bool:
    """Whether its rows would wrap on a page, however its headers were wrapped."""
    rows = columns.body_rows(table)
    cells = (_column([row[i] for row in rows], align) for i, align in enumerate(table.align))
    needs = (columns.need([], list(map(_word_widths, column)), False) for column in cells)
    return sum(need.full + COLUMN_GAP for need in needs) > TABLE_WIDTH


def table_parts(table: b.Table, width: float = TABLE_WIDTH) -> Iterator[Part]:
    rows = columns.body_rows(table)
    headers = table.header or [""] * len(table.align)
    cells = [_column([row[i] for row in rows], align) for i, align in enumerate(table.align)]
    needs = [
        columns.need(_word_widths(Cell(header)), list(map(_word_widths, column)), align == "l")
        for header, column, align in zip(headers, cells, table.align, strict=True)
    ]
    if table.align.rstrip("r") == "l" and sum(need.full + COLUMN_GAP for need in needs) > width:
        # A header wraps once and the rows' names many times, so the names get the room.
        needs[1:] = [columns.Need(need.least, need.least) for need in needs[1:]]
    titles = {s: columns.title_need(_word_widths(Cell(b.Strong(s.text)))) for s in table.spanners}
    for widths in columns.fit(needs, width - COLUMN_GAP, COLUMN_GAP, titles):
        shown = list(zip(*(cells[i] for i in widths), strict=True))
        spare = width - sum(widths.values()) - COLUMN_GAP * len(widths)
        slack = min(2, max(0, spare) / len(widths))  # widths are estimates, so be generous
        yield Part(
            align="".join(table.align[i] for i in widths),
            widths=[one + slack for one in widths.values()],
            header=[Cell(table.header[i]) for i in widths] if table.header else [],
            rows=shown[: len(table.rows)],
            totals=shown[-1] if table.totals else [],
            spanners=columns.spanner_row(table.spanners, widths),
        )


def code_points(lines: Sequence[str]) -> int:
    """A type size for code: smaller when that keeps the columns of an 80-letter printout whole."""
    return 9 if max(map(len, lines)) <= 80 else 8


def equation_lines(maths: Maths) -> Iterator[tuple[Row, Row, bool]]:
    """For each line: what to leave room for, the maths, and whether to indent it further."""
    broken = break_lines(maths, _EQUATION_WIDTH, typeset_width)
    first, *rest = broken.lines
    yield Row(()), Row(broken.lead.items + first.items), False
    for line in rest:
        yield broken.lead, line, continues_side(line)


def _column(texts: Sequence[b.Text], align: str) -> list[Cell]:
    if align == "l":
        return [_indented(text) for text in texts]
    tails = [columns.after_whole_part(plain(text)) for text in texts]
    numbers = [tail for tail in tails if tail is not None]
    if any(" " in tail for tail in numbers):  # such as "12 (40%)": set flush right
        return list(map(Cell, texts))
    longest = max(numbers, key=len, default="")
    return [
        Cell(text, padding="" if tail is None else longest[len(tail) :])
        for text, tail in zip(texts, tails, strict=True)
    ]


def _indented(text: b.Text) -> Cell:
    first, *rest = b.spans(text) or ("",)
    if not isinstance(first, str):
        return Cell(text)
    bare = first.lstrip(" ")
    return Cell((bare, *rest), indent=min(len(first) - len(bare), 8))


def _word_widths(cell: Cell) -> list[float]:
    emphatic = any(not isinstance(span, str) for span in b.spans(cell.text))
    first, *rest = (printed_width(word) for word in (plain(cell.text) + cell.padding).split(" "))
    return [width * (1.2 if emphatic else 1) for width in (first + cell.indent, *rest)]
