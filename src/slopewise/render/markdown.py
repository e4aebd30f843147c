"""Documents as GitHub's Markdown, with equations between `$$`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from slopewise.document import blocks as b
from slopewise.document.maths import Maths
from slopewise.render.characters import harmless_lines
from slopewise.render.columns import body_rows, spanner_over
from slopewise.render.maths.latex import as_latex
from slopewise.render.maths.text import as_picture
from slopewise.render.pages import equation_lines, numbered
from slopewise.render.spans import plain

# Markup anywhere, then what would make a link or an emoji of ordinary text.
_MARKUP = re.compile(r"[\\`*_\[\]<>|$~^&#{}@]|:(?=//|\w+:)|(?<=www)\.|-(?=-)")
_STARTS_A_BLOCK = re.compile(r"^(\d*)([.)](?= |$)|(?<!\d)[-+=:%])")
_PLAIN_NAME = re.compile(r"[\w .,:;'()/=+−–…-]*")


class _NotPortableError(Exception):
    """A name has signs that MathJax, KaTeX and LaTeX each escape in their own way."""


def source(document: b.Document, pictures: Mapping[int, str]) -> str:
    """`pictures` names the file of each figure, by its place among the blocks."""
    title = [f"# {_text(document.title)}"] if document.title else []
    blocks = (
        _block(block, number, pictures.get(i, ""))
        for i, (block, number) in enumerate(numbered(document.blocks))
    )
    return "\n\n".join(filter(None, [*title, *blocks])) + "\n"


def _block(block: b.Block, number: str | None, picture: str) -> str:
    match block:
        case b.Heading(text, level):
            return f"{'#' * min(level + 1, 6)} {_text(text)}"
        case b.Paragraph(text):
            return _paragraph(text)
        case b.Bullets(items):
            return "\n".join(f"- {_paragraph(item)}" for item in items)
        case b.Code(text):
            return _fenced(harmless_lines(text))
        case b.Equation(lines):
            return "\n\n".join(map(_equation, lines))
        case b.Table(caption=caption, footnote=footnote):
            above = [f"**Table {number}.** {_text(caption)}"] if caption else []
            below = [_paragraph(footnote)] if footnote else []
            return "\n\n".join([*above, "\n".join(_table(block)), *below])
        case b.Figure(caption=caption):
            below = [f"**Figure {number}.** {_text(caption)}"] if caption else []
            return "\n\n".join([f"![{_text(caption)}]({quote(picture)})", *below])


def _paragraph(text: b.Text) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\\2", _text(text).strip())


def _text(text: b.Text, *, in_table: bool = False) -> str:
    return "".join(_span(span, in_table) for span in b.spans(text))


def _span(span: b.Span, in_table: bool) -> str:
    words = plain(span)
    if isinstance(span, b.Verbatim) and words:
        ticks, pad = _backticks(words, 1), " " if "`" in words else ""
        return ticks + pad + (words.replace("|", r"\|") if in_table else words) + pad + ticks
    escaped = _MARKUP.sub(r"\\\g<0>", words)
    if isinstance(span, b.Strong | b.Status) and words:
        # Asterisks next to punctuation or a space are not always read as emphasis.
        safe = words[0].isalnum() and words[-1].isalnum()
        return f"**{escaped}**" if safe else f"<strong>{escaped}</strong>"
    return escaped


def _backticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _fenced(lines: Sequence[str]) -> str:
    fence = _backticks("\n".join(lines), 3)
    return "\n".join([fence, *lines, fence])


def _upright(name: str) -> str:
    if not _PLAIN_NAME.fullmatch(name):
        raise _NotPortableError
    return r"\_".join(rf"\text{{{part}}}" for part in name.split("_"))


def _equation(maths: Maths) -> str:
    try:
        lines = [
            (rf"\phantom{{{as_latex(lead, _upright)}}}" if lead.items else "")
            + (r"\quad{}" if further else "")
            + as_latex(line, _upright)
            for lead, line, further in equation_lines(maths)
        ]
    except _NotPortableError:
        return _fenced(as_picture(maths, str))
    if len(lines) > 1:
        lines = [r"\begin{aligned}", " \\\\\n".join(f"&{line}" for line in lines), r"\end{aligned}"]
    return "\n".join(["$$", *lines, "$$"])


def _headers(table: b.Table) -> list[b.Text]:
    """A cell cannot span columns here, so each header takes its spanner's title: "Model 1: p"."""
    headers = list(table.header or [""] * len(table.align))
    for i, header in enumerate(headers):
        if spanner := spanner_over(table.spanners, i):
            title = spanner.text.strip()
            headers[i] = (
                (f"{title.removesuffix(':')}: ", *b.spans(header)) if plain(header) else title
            )
    return headers


def _table(table: b.Table) -> Iterator[str]:
    def cell(text: b.Text) -> str:
        return re.sub("^ +", lambda indent: "&ensp;" * len(indent[0]), _text(text, in_table=True))

    rows = [list(map(cell, row)) for row in [_headers(table), *body_rows(table)]]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    shape = list(zip(table.align, widths, strict=True))
    rows.insert(1, [":".ljust(w, "-") if a == "l" else ":".rjust(w, "-") for a, w in shape])
    for row in rows:
        cells = (
            c.ljust(w) if a == "l" else c.rjust(w) for c, (a, w) in zip(row, shape, strict=True)
        )
        yield "| " + " | ".join(cells) + " |"
