"""Maths as MathML Core, which browsers draw without scripts."""

from html import escape

from slopewise.document import maths as m
from slopewise.render.characters import harmless
from slopewise.render.maths.breaks import is_tall


def as_mathml(node: m.Maths, *, display: bool = False) -> str:
    return f"<math{' displaystyle=true' if display else ''}>{_element(node)}</math>"


def _element(node: m.Maths) -> str:
    match node:
        case m.Symbol(text) | m.Number(text) | m.Name(text) | m.Operator(text) | m.Mark(text):
            return _leaf(node, escape(harmless(text)))
        case m.Space():
            return '<mspace width="0.22em"></mspace>'
        case m.Row(items):
            return f"<mrow>{''.join(map(_element, items))}</mrow>"
        case m.Fraction(top, bottom):
            return f"<mfrac>{_element(top)}{_element(bottom)}</mfrac>"
        case m.Root(body):
            return f"<msqrt>{_element(body)}</msqrt>"
        case m.Scripts(base, sub, sup):
            tag = "msubsup" if sub and sup else "msub" if sub else "msup"
            return f"<{tag}>{''.join(_element(part) for part in (base, sub, sup) if part)}</{tag}>"
        case m.Accent(base, kind):
            sign = "ˆ" if kind == "hat" else "¯"
            return f'<mover accent="true">{_element(base)}<mo class="accent">{sign}</mo></mover>'
        case m.Brackets(body, left, right):
            opening = f'<mo stretchy="{str(is_tall(body)).lower()}" lspace="0" rspace="0">'
            return f"<mrow>{opening}{left}</mo>{_element(body)}{opening}{right}</mo></mrow>"
        case m.Matrix(rows, left, right):
            cells = ("".join(f"<mtd>{_element(cell)}</mtd>" for cell in row) for row in rows)
            table = "<mtable>" + "".join(f"<mtr>{row}</mtr>" for row in cells) + "</mtable>"
            # Borders draw the brackets, which would not stretch without a maths font.
            ends = "opens " * bool(left) + "closes" * bool(right)
            return f'<mrow class="matrix {ends}">{table}</mrow>'


def _leaf(node: m.Leaf, text: str) -> str:
    match node:
        case m.Symbol():
            return f"<mi>{text}</mi>"
        case m.Number():
            return f"<mn>{text}</mn>"
        case m.Name():
            # A row of one sign and an mtext would count as an operator, and be spaced as one.
            return f'<mi mathvariant="normal">{text}</mi>'
        case m.Operator():
            return f'<mo form="infix">{text}</mo>'
        case m.Mark():
            return f'<mo stretchy="false" lspace="0" rspace="0">{text}</mo>'
