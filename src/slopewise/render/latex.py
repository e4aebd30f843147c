"""Documents as LaTeX for plain pdflatex, with only the packages that every installation has."""

import re
from collections.abc import Mapping, Sequence

from slopewise.document import blocks as b
from slopewise.document.maths import Maths
from slopewise.render.characters import harmless_lines
from slopewise.render.columns import spanned_width
from slopewise.render.maths.latex import as_latex
from slopewise.render.pages import (
    COLUMN_GAP,
    DIGIT_POINTS,
    SHORT_TABLE,
    TONE_COLOURS,
    Cell,
    Part,
    code_points,
    equation_lines,
    numbered,
    table_parts,
)
from slopewise.render.tex import as_tex

_PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,textcomp,amsmath,amssymb,array,booktabs,longtable,graphicx,xcolor,float}
\usepackage[margin=2.5cm]{geometry}
\usepackage[font=small,labelfont=bf,labelsep=period,singlelinecheck=false,skip=4pt]{caption}
\setcounter{secnumdepth}{0}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt plus 2pt}
\setlength{\emergencystretch}{3em}
\setlength{\tabcolsep}{5pt}
\setlength{\LTleft}{0pt}
\setlength{\LTpre}{6pt}
\setlength{\LTpost}{6pt}
\renewcommand{\arraystretch}{1.1}
\frenchspacing
\newcommand{\equationline}[1]{{\lineskip=2pt\sbox0{\quad$\displaystyle#1$}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\par}}
\newcolumntype{L}[1]{>{\raggedright\arraybackslash}p{#1}}
\newcolumntype{R}[1]{>{\raggedleft\arraybackslash}p{#1}}
"""
_SYLLABLE = re.compile(r".{1,6}[\u0300-\u036f]*")
_SECTIONS = ("section", "subsection", "subsubsection")


def source(document: b.Document, pictures: Mapping[int, str]) -> str:
    """`pictures` names the file of each figure, by its place among the blocks."""
    colours = (rf"\definecolor{{{tone}}}{{HTML}}{{{rgb}}}" for tone, rgb in TONE_COLOURS.items())
    title = rf"{{\raggedright\LARGE\bfseries {_breakable(document.title)}\par}}\medskip"
    blocks = (
        _block(block, number, pictures.get(i, ""))
        for i, (block, number) in enumerate(numbered(document.blocks))
    )
    head = _PREAMBLE + "\n".join(colours)
    return "\n\n".join([head, r"\begin{document}", title, *blocks, "\\end{document}\n"])


def _block(block: b.Block, number: str | None, picture: str) -> str:
    match block:
        case b.Heading(text, level):
            start = "\\clearpage\n" if block.new_page else ""
            return start + rf"\{_SECTIONS[min(level, 3) - 1]}*{{{_breakable(text)}}}"
        case b.Paragraph(text):
            return _text(text)
        case b.Bullets(items):
            lines = [rf"\item {_text(item)}" for item in items]
            return _within("itemize", [r"\setlength{\itemsep}{0pt}", *lines]) if items else ""
        case b.Code(text):
            return _code(harmless_lines(text))
        case b.Equation(lines):
            rows = (row for maths in lines for row in _equation(maths))
            return "\n".join(rf"\equationline{{{row}}}" for row in rows)
        case b.Table():
            return _table(block, number)
        case b.Figure(caption=caption):
            lines = [r"\centering", rf"\includegraphics{{{picture}}}"]
            if caption:
                lines.append(rf"\renewcommand{{\thefigure}}{{{number}}}")
                lines.append(rf"\caption{{{_breakable(caption)}}}")
            return _within("figure", lines, "[H]")


def _within(environment: str, lines: Sequence[str], options: str = "") -> str:
    return "\n".join([rf"\begin{{{environment}}}{options}", *lines, rf"\end{{{environment}}}"])


def _text(text: b.Text) -> str:
    return "".join(map(_span, b.spans(text)))


def _span(span: b.Span) -> str:
    match span:
        case b.Strong(text):
            return rf"\textbf{{{_breakable(text)}}}"
        case b.Verbatim(text):
            return rf"\texttt{{{_breakable(text)}}}"
        case b.Status(text, tone):
            return rf"\textbf{{\textcolor{{{tone}}}{{{_breakable(text)}}}}}"
        case b.InlineMaths(maths):
            return rf"\({as_latex(maths)}\)"
        case b.Control(text):
            return _breakable(text)
    return _breakable(span)


def _breakable(text: str) -> str:
    """Let a name or path too long for its column break, since LaTeX would run it off the page."""
    parts = re.split(r"(\S{25,})", text)  # the long words are at the odd places
    return "".join(
        r"\allowbreak{}".join(map(as_tex, _SYLLABLE.findall(part))) if i % 2 else as_tex(part)
        for i, part in enumerate(parts)
    )


def _code(lines: Sequence[str]) -> str:
    """Not `verbatim`, which a line holding its closing command would end."""
    size = code_points(lines)
    settings = (
        rf"\ttfamily\fontsize{{{size}}}{{{size + 2}}}\selectfont\setlength{{\parskip}}{{0pt}}"
    )
    spaced = (re.sub(r"^ | (?= )", "~", _breakable(line)) for line in lines)
    return _within("flushleft", [settings, *(rf"\hangindent=2em\mbox{{}}{s}\par" for s in spaced)])


def _equation(maths: Maths) -> list[str]:
    return [
        (rf"\hphantom{{{as_latex(lead)}}}" if lead.items else "")
        + (r"\quad{}" if further else "")
        + f"{{}}{as_latex(line)}"
        for lead, line, further in equation_lines(maths)
    ]


def _table(table: b.Table, number: str | None) -> str:
    lines = [r"\smallskip{\small"]
    if table.caption:  # not the table's own caption, which would be no wider than the table
        label = rf"\textbf{{Table {number}.}}"
        lines.append(rf"{label} {_breakable(table.caption)}\par\nobreak")
    lines += map(_table_part, table_parts(table))
    if table.footnote:
        lines.append(rf"\vspace{{-\parskip}}\footnotesize {_text(table.footnote)}\par")
    return "\n".join([*lines, r"}\smallskip"])


def _table_part(part: Part) -> str:
    """A short table stays on one page; a long one repeats its header on each."""
    sizes = zip(part.align.upper(), part.widths, strict=True)
    columns = "{" + "".join(f"{a}{{{width * DIGIT_POINTS:.0f}pt}}" for a, width in sizes) + "}"
    head = [r"\toprule", *(_spanner_lines(part) if part.spanners else [])]
    head += [_row(part.header), r"\midrule"] if part.header else []
    body = [*map(_row, part.rows), *([r"\midrule", _row(part.totals)] if part.totals else [])]
    if len(part.rows) > SHORT_TABLE:
        return _within("longtable", [*head, r"\endhead", *body, r"\bottomrule"], columns)
    return _within("tabular", [*head, *body, r"\bottomrule"], columns) + r"\par\smallskip"


def _spanner_lines(part: Part) -> list[str]:
    """Each title is a paragraph as wide as its columns, so that a long one wraps."""
    points = [round(width * DIGIT_POINTS) for width in part.widths]
    cells, rules = [], []
    for cell in part.spanners:
        if not cell.text:
            cells.append("")
            continue
        width = spanned_width(cell, points, COLUMN_GAP * DIGIT_POINTS)
        shape = rf">{{\centering\arraybackslash}}b{{{width:.0f}pt}}"
        cells.append(rf"\multicolumn{{{cell.count}}}{{{shape}}}{{{_text(cell.text)}}}")
        rules.append(rf"\cmidrule(lr){{{cell.first + 1}-{cell.first + cell.count}}}")
    return [" & ".join(cells) + r" \\", "".join(rules)]


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    indent = rf"\hspace*{{{cell.indent / 2}em}}" if cell.indent else ""
    padding = rf"\phantom{{{as_tex(cell.padding)}}}" if cell.padding else ""
    return indent + _text(cell.text) + padding
