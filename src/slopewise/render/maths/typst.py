"""Maths as Typst. Every piece is a call, so that pieces join with nothing between them."""

from slopewise.document import maths as m
from slopewise.render.characters import harmless
from slopewise.render.maths.breaks import is_tall


def string(text: str) -> str:
    """A string literal: the only way in which text enters Typst, so it is never markup."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def as_typst(node: m.Maths) -> str:
    match node:
        case m.Symbol(text):
            return f"italic({_signs(text)})"
        case m.Number(text) | m.Name(text):
            return f'class("normal", upright({string(harmless(text))}))'
        case m.Operator(text):
            return f'class("{"relation" if text in m.RELATIONS else "binary"}", {_signs(text)})'
        case m.Mark(text):
            return f'class("normal", {_signs(text)})'
        case m.Space():
            return 'class("normal", #h(0.2em))'
        case m.Row(items):
            return "".join(map(as_typst, items)) or 'upright("")'
        case m.Fraction(top, bottom):
            return f"frac({as_typst(top)}, {as_typst(bottom)})"
        case m.Root(body):
            return f"sqrt({as_typst(body)})"
        case m.Scripts(base, sub, sup):
            scripts = (f", {at}: {as_typst(s)}" for at, s in (("br", sub), ("tr", sup)) if s)
            return f"attach({as_typst(base)}{''.join(scripts)})"
        case m.Accent(base, kind):
            return f"{'hat' if kind == 'hat' else 'macron'}({as_typst(base)})"
        case m.Brackets(body, left, right):
            if not is_tall(body):
                return as_typst(m.Row((m.Mark(left), body, m.Mark(right))))
            return f"lr({_signs(left)}{as_typst(body)}{_signs(right)})"
        case m.Matrix(rows, left, right):
            ends = ", ".join(string(end) if end else "none" for end in (left, right))
            cells = "; ".join(", ".join(map(as_typst, row)) for row in rows)
            return f"mat(delim: #({ends}), align: #right, column-gap: #1em, {cells})"


def _signs(text: str) -> str:
    return "".join(f"\\u{{{ord(character):x}}}" for character in text)
