"""Documents as PDF, typeset in memory by Typst."""

from collections.abc import Iterable
from importlib.resources import files

from slopewise.document import blocks as b
from slopewise.document.maths import Maths
from slopewise.render import pages
from slopewise.render.characters import harmless, harmless_lines
from slopewise.render.maths.typst import as_typst, string
from slopewise.render.spans import plain


def file(document: b.Document) -> bytes:
    import typst

    title = string(harmless(document.title))
    lines = [
        (files("slopewise.render") / "styles" / "report.typ").read_text("utf-8"),
        f"#set document(title: {title})",
        f"#report-title({title})",
        *(f"#{{{_block(block, number)}}}" for block, number in pages.numbered(document.blocks)),
    ]
    pdf = typst.compile("\n\n".join(lines).encode(), format="pdf")
    assert isinstance(pdf, bytes)
    return pdf


def _block(block: b.Block, number: str | None) -> str:
    match block:
        case b.Heading(text, level):
            start = "pagebreak(weak: true)\n" if block.new_page else ""
            return f"{start}heading(level: {level}, {_text(text)})"
        case b.Paragraph(text):
            return f"par({_text(text)})"
        case b.Bullets(items):
            return f"list({_listed(map(_text, items))})"
        case b.Code(text):
            lines = harmless_lines(text)
            code = string("\n".join(lines))
            return f"listing({code}, {pages.code_points(lines)}pt)"
        case b.Equation(lines):
            return "\n".join(map(_equation, lines))
        case b.Table(caption=caption, footnote=footnote):
            above = [f'table-caption("Table {number}.", {_text(caption)})'] if caption else []
            below = [f"table-note({_text(footnote)})"] if footnote else []
            size = pages.type_size(block)
            parts = pages.table_parts(block, pages.TABLE_WIDTH / size)
            return "\n".join([*above, *(_table(part, size) for part in parts), *below])
        case b.Figure(plot, caption):
            from slopewise.render.figures import picture

            label = f'labelled("Figure {number}.", {_text(caption)})' if caption else "none"
            return f"plot({string(picture(plot, 'svg').decode())}, {label})"


def _listed(items: Iterable[str]) -> str:
    return "".join(f"{item}, " for item in items)


def _text(text: b.Text) -> str:
    return " + ".join(map(_span, b.spans(text))) or '""'


def _span(span: b.Span) -> str:
    if isinstance(span, b.InlineMaths):
        return f"${as_typst(span.maths)}$"
    words = string(pages.unbroken(plain(span)))
    match span:
        case b.Strong():
            return f"strong({words})"
        case b.Verbatim():
            return f"raw({words})"
        case b.Status(tone=tone):
            return f'text(fill: rgb("{pages.TONE_COLOURS[tone]}"), strong({words}))'
    return words


def _equation(maths: Maths) -> str:
    return "\n".join(
        f"equation-line($display({as_typst(lead)})$, "
        f'$display(upright(""){as_typst(line)})$, {str(further).lower()})'
        for lead, line, further in pages.equation_lines(maths)
    )


def _table(part: pages.Part, size: float) -> str:
    heavy, light = "table.hline(stroke: 0.8pt), ", "table.hline(stroke: 0.4pt), "
    digit = size * pages.DIGIT_POINTS
    widths = (f"{(width + pages.COLUMN_GAP) * digit:.0f}pt" for width in part.widths)
    aligns = ("left" if align == "l" else "right" for align in part.align)
    titles = _listed(f"align(bottom, strong({_cell(cell)}))" for cell in part.header)
    headers = _listed(map(_spanner, part.spanners)) + (titles + light if part.header else "")
    head = f"table.header({heavy}{headers}), " if headers else heavy
    body = "\n".join(_listed(map(_cell, row)) for row in part.rows)
    foot = light + _listed(map(_cell, part.totals)) if part.totals else ""
    breakable = str(len(part.rows) > pages.SHORT_TABLE).lower()
    shape = f"columns: ({_listed(widths)}), align: ({_listed(aligns)})"
    return f"ruled({breakable}, {size}, {shape}, {head}{body}{foot}{heavy})"


def _spanner(cell: b.Spanner) -> str:
    return f"spanner({cell.count}, {_text(cell.text)})" if cell.text else '""'


def _cell(cell: pages.Cell) -> str:
    indent = f"h({cell.indent / 2}em) + " if cell.indent else ""
    padding = f" + hide({string(cell.padding)})" if cell.padding else ""
    return indent + _text(cell.text) + padding
