"""Maths as Office Math Markup, which Word's equation editor opens."""

from html import escape

from slopewise.document import maths as m
from slopewise.render.characters import BAR, HAT, harmless

_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'


def as_omml(node: m.Maths) -> str:
    continues = any(isinstance(first, m.Operator) for first in m.items_of(node)[:1])
    # An operator needs something on its left to be spaced as one, and for LibreOffice to read it.
    start = _run("\u200b", "<m:nor/>") if continues else ""
    return f"<m:oMath>{start}{_element(node)}</m:oMath>"


def _run(text: str, properties: str = "") -> str:
    words = f'<m:t xml:space="preserve">{escape(harmless(text))}</m:t>'
    return f"<m:r>{properties and f'<m:rPr>{properties}</m:rPr>'}{_FONT}{words}</m:r>"


def _tag(name: str, *contents: m.Maths | str) -> str:
    inside = "".join(part if isinstance(part, str) else _element(part) for part in contents)
    return f"<m:{name}>{inside}</m:{name}>"


def _setting(name: str, value: object) -> str:
    return f'<m:{name} m:val="{value}"/>'


def _element(node: m.Maths) -> str:
    match node:
        case m.Symbol(text) | m.Operator(text):
            return _run(text)
        case m.Number(text) if text.replace(".", "").isdigit():
            return _run(text)
        case m.Number(text) | m.Name(text) | m.Mark(text):  # as text, so commas take no space
            return _run(text, "<m:nor/>")
        case m.Space():
            return _run("\u2009", "<m:nor/>")
        case m.Row(items):
            return "".join(map(_element, items))
        case m.Fraction(top, bottom):
            return _tag("f", _tag("num", top), _tag("den", bottom))
        case m.Root(body):
            return _tag("rad", _tag("radPr", _setting("degHide", 1)), _tag("deg"), _tag("e", body))
        case m.Scripts(base, sub, sup):
            scripts = (
                _tag(name, script) for name, script in (("sub", sub), ("sup", sup)) if script
            )
            return _tag("s" + "Sub" * bool(sub) + "Sup" * bool(sup), _tag("e", base), *scripts)
        case m.Accent(base, kind):
            sign = _setting("chr", HAT if kind == "hat" else BAR)
            return _tag("acc", _tag("accPr", sign), _tag("e", base))
        case m.Brackets(body, left, right):
            return _delimited(_element(body), left, right)
        case m.Matrix(rows, left, right):
            columns = _tag("mcPr", _setting("count", len(rows[0])), _setting("mcJc", "right"))
            lines = (_tag("mr", *(_tag("e", cell) for cell in row)) for row in rows)
            grid = _tag("m", _tag("mPr", _tag("mcs", _tag("mc", columns))), *lines)
            return _delimited(grid, left, right)


def _delimited(inside: str, left: str, right: str) -> str:
    ends = _tag("dPr", _setting("begChr", left), _setting("endChr", right))
    return _tag("d", ends, _tag("e", inside))
