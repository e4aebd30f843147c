"""Documents as Word files, with real tables, captions and editable equations.

python-docx makes the package. The body is written as XML, since the library has no objects for
equations, fields or the rules of a table.
"""

import io
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from string import digits

import docx
from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm

from slopewise.document import blocks as b
from slopewise.document.maths import Maths
from slopewise.render import pages
from slopewise.render.characters import harmless, harmless_lines, printed_width
from slopewise.render.columns import spanned_width
from slopewise.render.maths.breaks import typeset_width
from slopewise.render.maths.omml import as_omml
from slopewise.render.spans import plain

_MOST_STRETCH = 1.35
_ROWS_ON_A_PAGE = 28

_TWIPS_PER_DIGIT = 20 * pages.DIGIT_POINTS
_KEEP_WITH_NEXT = "<w:keepNext/>"
_BOLD = "<w:b/>"


def file(document: b.Document) -> bytes:
    word = _blank(harmless(document.title))
    _append(word, _paragraph("Title", _runs(document.title)))
    for block, number in pages.numbered(document.blocks):
        if isinstance(block, b.Figure):
            _add_picture(word, block)
        _append(word, "".join(_block(block, number)))
    saved = io.BytesIO()
    word.save(saved)
    return saved.getvalue()


def _blank(title: str) -> WordFile:
    word = docx.Document()
    styles = (files("slopewise.render") / "styles" / "word.xml").read_bytes()
    word.styles.element[:] = list(parse_xml(styles))
    for setting in word.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")

    about = word.core_properties
    about.title, about.author, about.last_modified_by, about.comments = title[:255], "", "", ""
    about.created = about.modified = datetime.now(UTC)
    relations = word.part.package.rels
    for key in [k for k, r in relations.items() if r.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del relations[key]  # a picture of the template

    page = word.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.5)
    page.footer.paragraphs[0]._p.extend(_parsed(_field("PAGE", 1)))
    return word


def _parsed(xml: str) -> list[BaseOxmlElement]:
    return list(parse_xml(f"<w:body {nsdecls('w', 'm')}>{xml}</w:body>"))


def _append(word: WordFile, xml: str) -> None:
    page_settings = word.element.body[-1]  # these must stay last
    for element in _parsed(xml):
        # Row by row, because lxml's time to move a tree grows as the square of its size.
        page_settings.addprevious(copy := element.makeelement(element.tag))
        copy.extend(list(element))


def _add_picture(word: WordFile, figure: b.Figure) -> None:
    from slopewise.render.figures import picture

    png = io.BytesIO(picture(figure.plot, "png", dpi=300))
    paragraph = word.add_paragraph(style="Figure")
    paragraph.paragraph_format.keep_with_next = bool(figure.caption)
    shape = paragraph.add_run().add_picture(png)
    shape._inline.docPr.set("descr", harmless(figure.caption))


def _block(block: b.Block, number: str | None) -> Iterator[str]:
    match block:
        case b.Heading(text, level):
            start = "<w:pageBreakBefore/>" if block.new_page else ""
            yield _paragraph(f"Heading{min(level, 3)}", _runs(text), start)
        case b.Paragraph(text):
            yield _paragraph("Normal", _runs(text))
        case b.Bullets(items):
            yield from (_paragraph("ListBullet", _runs(item)) for item in items)
        case b.Code(text):
            yield _paragraph("Code", "<w:r><w:br/></w:r>".join(map(_run, harmless_lines(text))))
        case b.Equation(lines):
            yield from (paragraph for maths in lines for paragraph in _equation(maths))
        case b.Table(caption=caption, footnote=footnote):
            gap = _paragraph("TableGap", "")  # Word would join tables with nothing between them
            yield _caption("Table", number, caption, _KEEP_WITH_NEXT) if caption else ""
            size = pages.type_size(block)
            parts = pages.table_parts(block, pages.TABLE_WIDTH / size)
            yield gap.join(_table(part, size, bool(footnote)) for part in parts)
            yield _paragraph("TableNote", _runs(footnote)) if footnote else gap
        case b.Figure(caption=caption) if caption:
            yield _caption("Figure", number, caption)


def _paragraph(style: str, runs: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


def _run(text: str, properties: str = "") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def _runs(text: b.Text) -> str:
    return "".join(map(_span, b.spans(text)))


def _span(span: b.Span) -> str:
    match span:
        case b.InlineMaths(maths):
            return as_omml(maths)
        case b.Strong():
            return _run(plain(span), _BOLD)
        case b.Verbatim():
            return _run(plain(span), '<w:rStyle w:val="Verbatim"/>')
        case b.Status(tone=tone):
            return _run(plain(span), f'{_BOLD}<w:color w:val="{pages.TONE_COLOURS[tone]}"/>')
    return _run(pages.unbroken(plain(span)))


def _field(instruction: str, value: object, properties: str = "") -> str:
    return f'<w:fldSimple w:instr="{instruction}">{_run(str(value), properties)}</w:fldSimple>'


def _caption(kind: str, number: str | None, text: str, properties: str = "") -> str:
    """The number is a field, so that Word renumbers it when it is pasted into a paper."""
    series = str(number).rstrip(digits)
    field = _field(f"SEQ {kind}{series}", str(number).removeprefix(series), _BOLD)
    label = _run(f"{kind} {series}", _BOLD) + field + _run(". ", _BOLD)
    return _paragraph("Caption", label + _runs(text), properties)


def _equation(maths: Maths) -> Iterator[str]:
    for lead, line, further in pages.equation_lines(maths):
        indent = (3 + typeset_width(lead) + 2 * further) * _TWIPS_PER_DIGIT
        left = '<m:oMathParaPr><m:jc m:val="left"/></m:oMathParaPr>'
        display = f"<m:oMathPara>{left}{as_omml(line)}</m:oMathPara>"
        yield _paragraph("Equation", display, f'<w:ind w:left="{indent:.0f}"/>')


def _rule(side: str, eighths: int, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="000000"/>'


def _table(part: pages.Part, size: float, has_note: bool) -> str:
    small = "Small" * (size < 1)
    needs = [size * (width + pages.COLUMN_GAP) for width in part.widths]
    # The reader's computer may set it in a wider face, so spare room goes to the columns.
    stretch = min(_MOST_STRETCH, max(1, pages.TABLE_WIDTH / sum(needs)))
    widths = [round(need * stretch * _TWIPS_PER_DIGIT) for need in needs]
    margin = f'w:w="{size * pages.COLUMN_GAP * _TWIPS_PER_DIGIT / 2:.0f}" w:type="dxa"'

    def row(cells: Sequence[pages.Cell], style: str, keep: bool, edge: str = "") -> str:
        style += small
        repeated = "<w:tblHeader/>" if cells is part.header else ""
        contents = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{edge}</w:tcPr>'
            f"{_paragraph(style, _runs(cell.text), _KEEP_WITH_NEXT * keep + _placing(cell, align))}"
            "</w:tc>"
            for cell, align, width in zip(cells, part.align, widths, strict=True)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{repeated}</w:trPr>{contents}</w:tr>"

    short = len(part.rows) <= _ROWS_ON_A_PAGE
    last = len(part.rows) - (0 if part.totals or has_note else 1)
    rows = [row(cells, "TableText", short and i < last) for i, cells in enumerate(part.rows)]
    if part.header:
        edge = f'<w:tcBorders>{_rule("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/>'
        rows.insert(0, row(part.header, "TableHeading", True, edge))
    if part.spanners:
        rows.insert(0, _spanner_row(part.spanners, widths, "TableHeading" + small))
    if part.totals:
        edge = f"<w:tcBorders>{_rule('top', 4)}</w:tcBorders>"
        rows.append(row(part.totals, "TableText", has_note, edge))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{_rule('top', 8)}{_rule('bottom', 8)}</w:tblBorders>"
        f"<w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar></w:tblPr>"
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    ) if rows else ""  # fmt: skip


def _spanner_row(cells: Sequence[b.Spanner], widths: Sequence[int], style: str) -> str:
    """The rule is the paragraph's, since the borders of neighbouring cells would join up."""
    contents = ""
    for cell in cells:
        ruled = f'<w:pBdr>{_rule("bottom", 4, space=2)}</w:pBdr><w:jc w:val="center"/>'
        properties = _KEEP_WITH_NEXT + (ruled if cell.text else "")
        contents += (
            f'<w:tc><w:tcPr><w:tcW w:w="{spanned_width(cell, widths, 0):.0f}" w:type="dxa"/>'
            f'<w:gridSpan w:val="{cell.count}"/><w:vAlign w:val="bottom"/></w:tcPr>'
            f"{_paragraph(style, _runs(cell.text), properties)}</w:tc>"
        )
    return f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{contents}</w:tr>"


def _placing(cell: pages.Cell, align: str) -> str:
    """An indent, not spaces, lines up decimal points, so that a copied number is only a number."""
    if align == "l":
        return f'<w:ind w:left="{cell.indent * _TWIPS_PER_DIGIT:.0f}"/>' if cell.indent else ""
    room = printed_width(cell.padding) * _TWIPS_PER_DIGIT
    return f'<w:ind w:right="{room:.0f}"/><w:jc w:val="right"/>'
