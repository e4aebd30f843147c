"""Documents as HTML that needs no script, no font and no other file."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from slopewise.document import blocks as b
from slopewise.document.maths import Maths
from slopewise.render.characters import harmless, harmless_lines
from slopewise.render.maths.breaks import pieces, sides, typeset_width
from slopewise.render.maths.mathml import as_mathml
from slopewise.render.pages import (
    TABLE_WIDTH,
    Cell,
    Part,
    numbered,
    table_parts,
    type_size,
    unbroken,
)
from slopewise.render.spans import plain

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_WIDEST_TERM = 66  # digits
_PIXELS_PER_POINT = 1.6  # figures are a fifth larger than in print, to match the text
_SPANNER_CELL = "border-bottom: 0; padding-bottom: 0"
_SPANNER_TITLE = "text-align: center; padding-bottom: 0.3em; border-bottom: 1px solid var(--rule)"


def page(document: b.Document) -> str:
    """A whole file, with its tables and figures numbered."""
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(harmless(document.title))}</title>
<style>
{stylesheet()}{_resource("page.css")}</style>
</head>
<body>
<main class="slopewise">
{_body(document.title, numbered(document.blocks))}
</main>
</body>
</html>
"""


def fragment(document: b.Document, *, styled: bool = True) -> str:
    """A part of another page, in that page's colours. Unstyled, it needs `stylesheet()` there."""
    style = f"<style>\n{stylesheet()}</style>\n" if styled else ""
    body = _body(document.title, [(block, None) for block in document.blocks])
    # The other classes keep a notebook's MathJax from reading dollar signs as maths.
    return f'{style}<div class="slopewise tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def stylesheet() -> str:
    """Rules that apply only inside `.slopewise`."""
    return _resource("document.css")


def _resource(name: str) -> str:
    return (files("slopewise.render") / "styles" / name).read_text("utf-8")


def _body(title: str, blocks: Sequence[tuple[b.Block, str | None]]) -> str:
    heading = [f"<h1>{inline(title)}</h1>"] if title else []
    return "\n".join(heading + [_block(block, number) for block, number in blocks])


def _block(block: b.Block, number: str | None) -> str:
    match block:
        case b.Heading(text, level):
            tag = f"h{min(level + 1, 4)}"
            start = ' class="new-page"' if block.new_page else ""
            return f"<{tag}{start}>{inline(text)}</{tag}>"
        case b.Paragraph(text):
            return f"<p>{inline(text)}</p>"
        case b.Bullets(items):
            return "<ul>" + "".join(f"<li>{inline(item)}</li>" for item in items) + "</ul>"
        case b.Code(text):
            return '<pre tabindex="0">' + escape("\n".join(harmless_lines(text))) + "</pre>"
        case b.Equation(lines):
            return '<div class="equations">' + "\n".join(map(_equation, lines)) + "</div>"
        case b.Table(caption=caption, footnote=footnote):
            above = _caption("Table", number, caption) if caption else ""
            below = f'<p class="footnote">{inline(footnote)}</p>' if footnote else ""
            size = type_size(block)
            parts = "\n".join(map(_table, table_parts(block, TABLE_WIDTH / size)))
            kind = "tabular crowded" if size < 1 else "tabular"
            return f'<figure class="{kind}">{above}{parts}{below}</figure>'
        case b.Figure(caption=caption):
            pictures = f'<div class="panels">{_pictures(block)}</div>'
            return f'<figure class="plot">{pictures}{_caption("Figure", number, caption)}</figure>'


def inline(text: b.Text) -> str:
    """Words for an element of any page."""
    return "".join(map(_span, b.spans(text)))


def _span(span: b.Span) -> str:
    if isinstance(span, b.InlineMaths):
        return as_mathml(span.maths)
    words = escape(plain(span))
    match span:
        case b.Strong():
            return f"<strong>{words}</strong>"
        case b.Verbatim():
            return f"<code>{words}</code>"
        case b.Status(tone=tone):
            return f'<span class="status is-{tone}">{words}</span>'
        case b.Control(option=option):
            leads = f'data-leads-to="{escape(option)}"'
            return f'<button type="button" class="link" {leads}>{words}</button>'
    return words


def _caption(kind: str, number: str | None, text: str) -> str:
    label = f"<strong>{kind} {number}.</strong> " if number else ""
    return f"<figcaption>{label}{inline(text)}</figcaption>"


def _equation(maths: Maths) -> str:
    """Each term is a box of its own, since browsers wrap boxes but never wrap maths."""
    boxes = (
        "".join(as_mathml(term, display=True) for term in pieces(side, _WIDEST_TERM, typeset_width))
        for side in sides(maths)
    )
    lead, *rest = (f'<span class="side">{side}</span>' for side in boxes)
    return f'<div class="equation">{lead}<span class="sides">{"".join(rest)}</span></div>'


def _table(part: Part) -> str:
    def section(name: str, tag: str, rows: Sequence[Sequence[Cell]], above: str = "") -> str:
        cells = ("".join(map(_cell, row, part.align, [tag] * len(row))) for row in rows)
        inside = "\n".join(f"<tr>{row}</tr>" for row in (above, *cells) if row)
        return inside and f"<{name}>{inside}</{name}>"

    head = section("thead", "th", [part.header], above="".join(map(_spanner, part.spanners)))
    foot = section("tfoot", "td", [part.totals])
    return (
        f'<div class="scroll"><table>{head}{section("tbody", "td", part.rows)}{foot}</table></div>'
    )


def _spanner(cell: b.Spanner) -> str:
    """The rule is an inner box's, since the borders of neighbouring cells would join up."""
    if not cell.text:
        return "<td></td>"
    title = f'<div style="{_SPANNER_TITLE}">{inline(cell.text)}</div>'
    return f'<th colspan="{cell.count}" style="{_SPANNER_CELL}">{title}</th>'


def _cell(cell: Cell, align: str, tag: str) -> str:
    kinds = ["number"] * (align == "r") + ["short"] * (len(plain(cell.text)) <= 14)
    attributes = f' class="{" ".join(kinds)}"' if kinds else ""
    if cell.indent:
        attributes += f' style="text-indent: {cell.indent}ch"'
    if cell.padding:
        attributes += f' data-padding="{escape(cell.padding)}"'
    words = unbroken(inline(cell.text)) if tag == "th" else inline(cell.text)
    return f"<{tag}{attributes}>{words}</{tag}>"


def _pictures(figure: b.Figure) -> str:
    from slopewise.render import figures

    plot = figure.plot
    pictures = figures.panel_pictures(plot)
    width = figures.size(plot)[0] / min(plot.columns, len(pictures)) * _PIXELS_PER_POINT
    return "".join(
        f'<img width="{width:.0f}" alt="{inline(panel.title or figure.caption)}" '
        f'src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
        for panel, svg in zip(plot.panels, pictures, strict=False)
    )
