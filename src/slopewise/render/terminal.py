"""Documents as text for a terminal or a pipe."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TextIO

from slopewise.document import blocks as b
from slopewise.document.maths import Maths, Row
from slopewise.render import columns as layout
from slopewise.render.characters import columns, harmless_lines, transliterate
from slopewise.render.maths.breaks import break_lines, continues_side
from slopewise.render.maths.text import as_picture
from slopewise.render.spans import plain
from slopewise.render.styled import GLUE, Styled, paint

_PIPED_WIDTH, _GREATEST_WIDTH, _GAP = 80, 100, 2
_BOLD, _DIM, _CYAN = "1", "2", "36"
_TONES = {"good": "32", "warn": "33", "bad": "1;31", "plain": ""}
_STATISTIC = re.compile(r"(?<=\S) ([=<>]) (?=[−\d])")  # as in "p = 0.035"


def render(
    document: b.Document, *, width: int = 80, colour: bool = False, ascii_only: bool = False
) -> str:
    """The document as lines, each ending in a newline. Only code may be wider than `width`."""
    return _Screen(width, colour, "ascii" if ascii_only else None).document(document)


def show(document: b.Document, stream: TextIO) -> None:
    """Write the document in the width, colours and characters that the stream can take."""
    width, colour = _PIPED_WIDTH, False
    if stream.isatty():
        width = min(_terminal_width(stream), _GREATEST_WIDTH)
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        if os.name == "nt":  # the old Windows console prints colour codes as they are
            colour &= "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    encoding = codecs.lookup(getattr(stream, "encoding", None) or "utf-8").name
    screen = _Screen(width, colour, None if encoding.startswith("utf") else encoding)
    stream.write(screen.document(document))


def _terminal_width(stream: TextIO) -> int:
    try:
        return os.get_terminal_size(stream.fileno()).columns or _PIPED_WIDTH
    except OSError:  # an editor's console may call itself a terminal without being one
        return _PIPED_WIDTH


@dataclass(frozen=True)
class _Screen:
    width: int
    colour: bool
    narrow_encoding: str | None

    def document(self, document: b.Document) -> str:
        lines = self.wrap(b.Strong(document.title)) if document.title else []
        previous: b.Block | None = None
        previous_height = 0
        for block in document.blocks:
            if shown := self.block(block):
                if lines and _set_apart(previous, previous_height, block):
                    lines.append("")
                lines += shown
                previous, previous_height = block, len(shown)
        return "".join(line.rstrip(" ") + "\n" for line in lines)

    def block(self, block: b.Block) -> list[str]:
        match block:
            case b.Heading(text, level):
                *above, (last, filled) = self.styled(b.Strong(text)).wrapped(self.width)
                rule = self.rule(self.width - filled - 1) if level == 1 else ""
                return [*(line for line, _ in above), f"{last} {rule}"]
            case b.Paragraph(text):
                return self.wrap(text)
            case b.Bullets(items):
                bullet = self.spell("• ")
                return [line for item in items for line in self.wrap(item, bullet, "  ")]
            case b.Code(text):
                return [self.spell(line) for line in harmless_lines(text)]
            case b.Equation(lines):
                return [line for maths in lines for line in self.equation(maths)]
            case b.Table():
                return self.table(block)
            case b.Figure():
                return []

    def spell(self, text: str) -> str:
        return transliterate(text, self.narrow_encoding) if self.narrow_encoding else text

    def dim(self, text: str) -> str:
        return paint(text, _DIM) if self.colour else text

    def rule(self, width: int) -> str:
        return self.dim(self.spell("─") * width)

    def styled(self, text: b.Text) -> Styled:
        whole, styles = "", []
        for span in b.spans(text):
            words = self.spell(plain(span))
            if isinstance(span, b.Verbatim | b.InlineMaths):
                words = words.replace(" ", GLUE)
            elif " " in words:
                words = _STATISTIC.sub(rf"{GLUE}\1{GLUE}", words)
            if self.colour and (code := _colour_code(span)):
                styles.append((len(whole), len(whole) + len(words), code))
            whole += words
        return Styled(whole, tuple(styles))

    def wrap(self, text: b.Text, first: str = "", rest: str = "") -> list[str]:
        lines = self.styled(text).wrapped(max(1, self.width - len(rest)))
        return [(rest if i else first) + line for i, (line, _) in enumerate(lines)]

    def equation(self, maths: Maths) -> Iterator[str]:
        def measure(part: Maths) -> int:
            return columns(as_picture(part, self.spell)[0])

        broken = break_lines(maths, self.width - 2, measure)
        hang = " " * (2 + measure(broken.lead))
        for i, line in enumerate(broken.lines):
            if i == 0:
                line = Row(broken.lead.items + line.items)
            indent = "  " if i == 0 else hang + "  " if continues_side(line) else hang
            picture = as_picture(line, self.spell)
            if len(picture) > 1:
                yield from [""] * (i > 0) + [indent + row for row in picture]
            elif len(indent) + columns(picture[0]) <= self.width:
                yield indent + picture[0]
            else:  # one fraction or root is longer than the line
                text = re.sub(r"(?<= [^\w\s]) ", GLUE, picture[0].strip())
                indent += " " * picture[0].startswith(" ")
                rows = Styled(text).wrapped(max(1, self.width - len(hang) - 5))
                yield from ((hang + " " * 5 if k else indent) + r[0] for k, r in enumerate(rows))

    def table(self, table: b.Table) -> list[str]:
        rows = layout.body_rows(table)
        headers = [self.styled(cell) for cell in table.header or [""] * len(table.align)]
        cells = [[self.styled(row[i]) for row in rows] for i in range(len(table.align))]
        needs = []
        for i, align in enumerate(table.align):
            if align == "r":
                cells[i] = _on_the_point(cells[i])
            sizes = [_word_widths(cell) for cell in cells[i]]
            needs.append(layout.need(_word_widths(headers[i]), sizes, wraps=align == "l"))
        titles = {s: layout.title_need(_word_widths(self.styled(s.text))) for s in table.spanners}

        lines = self.wrap(table.caption) if table.caption else []
        for number, part in enumerate(layout.fit(needs, self.width, _GAP, titles)):
            shape = [(int(width), table.align[i]) for i, width in part.items()]
            rule = self.rule(sum(width + _GAP for width, _ in shape) - _GAP)
            lines += [""] * (number > 0)
            if spanners := layout.spanner_row(table.spanners, part):
                lines += self.spanners(spanners, [width for width, _ in shape])
            if table.header:
                lines += [*_table_row([headers[i] for i in part], shape, sink=True), rule]
            for r in range(len(rows)):
                lines += [rule] * (r == len(table.rows))
                lines += _table_row([cells[i][r] for i in part], shape, sink=False)
        return lines + (self.wrap(table.footnote) if table.footnote else [])

    def spanners(self, row: Sequence[b.Spanner], widths: Sequence[int]) -> list[str]:
        """The titles, each centred over a rule as wide as its columns."""
        sizes = [int(layout.spanned_width(cell, widths, _GAP)) for cell in row]
        titles = [self.styled(cell.text) for cell in row]
        rules = (
            self.rule(size) if cell.text else " " * size
            for cell, size in zip(row, sizes, strict=True)
        )
        shape = [(size, "c") for size in sizes]
        return [*_table_row(titles, shape, sink=True), (" " * _GAP).join(rules)]


def _colour_code(span: b.Span) -> str:
    if isinstance(span, b.Status):
        return _TONES[span.tone]
    return _BOLD if isinstance(span, b.Strong) else _CYAN if isinstance(span, b.Verbatim) else ""


def _set_apart(previous: b.Block | None, previous_height: int, block: b.Block) -> bool:
    """Whether a blank line is needed to tell where one block ends and the next begins."""
    if isinstance(block, b.Heading):
        return not isinstance(previous, b.Heading)
    if previous is None:
        return isinstance(block, b.Table | b.Code)
    if isinstance(previous, b.Heading):
        return False
    if isinstance(previous, b.Table | b.Code) or isinstance(block, b.Table | b.Code):
        return True
    return isinstance(previous, b.Paragraph) and type(block) is b.Paragraph and previous_height > 1


def _word_widths(cell: Styled) -> list[int]:
    return [columns(word) for word in cell.words.split(" ")]


def _on_the_point(cells: list[Styled]) -> list[Styled]:
    """Pad numbers on the right, so that setting them flush right lines up their decimal points."""
    ranges = [cell.text.partition(" to ") if not cell.styles else ("", "", "") for cell in cells]
    if any(to and "(" not in low for low, to, _ in ranges):  # intervals line up on their "to"
        reach = max(len(high) for _, _, high in ranges)
        return [
            Styled(low + to + high.rjust(reach)) if to else cell
            for cell, (low, to, high) in zip(cells, ranges, strict=True)
        ]
    tails = [layout.after_whole_part(cell.words) for cell in cells]
    longest = max((columns(tail) for tail in tails if tail is not None), default=0)
    return [
        cell if tail is None else Styled(cell.text + " " * (longest - columns(tail)), cell.styles)
        for cell, tail in zip(cells, tails, strict=True)
    ]


def _padded(line: str, spare: int, align: str) -> str:
    before = 0 if align == "l" else spare // 2 if align == "c" else spare
    return " " * before + line + " " * (spare - before)


def _table_row(cells: Sequence[Styled], shape: Sequence[tuple[int, str]], sink: bool) -> list[str]:
    """The lines of one row. A header's cells `sink` to its last line."""
    stacks = [
        [_padded(line, width - filled, align) for line, filled in cell.wrapped(width)]
        for cell, (width, align) in zip(cells, shape, strict=True)
    ]
    height = max(map(len, stacks))
    for stack, (width, _) in zip(stacks, shape, strict=True):
        at = 0 if sink else len(stack)
        stack[at:at] = [" " * width] * (height - len(stack))
    return [(" " * _GAP).join(line) for line in zip(*stacks, strict=True)]
