"""Maths as plain text that could be typed into a calculator."""

import unicodedata
from collections.abc import Callable
from itertools import groupby

from slopewise.document import maths as m
from slopewise.render.characters import BAR, HAT, SUBSCRIPTS, SUPERSCRIPTS, columns, harmless


def as_text(node: m.Maths) -> str:
    match node:
        case m.Operator(text):
            return f" {text} "
        case m.Symbol(text) | m.Number(text) | m.Name(text) | m.Mark(text):
            return harmless(text)
        case m.Space():
            return " "
        case m.Row(items):
            following = (*items[1:], m.Operator("="))
            return "".join(map(_in_row, items, following))
        case m.Fraction(top, bottom):
            return f"{_operand(top, divisor=False)} / {_operand(bottom, divisor=True)}"
        case m.Root(body):
            return f"√({as_text(body)})"
        case m.Scripts(base, sub, sup):
            return _with_scripts(base, sub, sup)
        case m.Accent(m.Symbol(letter), kind):
            return unicodedata.normalize("NFC", letter + (HAT if kind == "hat" else BAR))
        case m.Brackets(body, left, right):
            return left + as_text(body) + right
        case m.Matrix(rows, left, right):
            return left + "; ".join("  ".join(map(as_text, cells)) for cells in rows) + right


def as_picture(node: m.Maths, spell: Callable[[str], str]) -> list[str]:
    """Lines of equal width. There is one, unless the maths holds a matrix."""
    parts: list[list[str]] = []
    for matrices, items in groupby(m.items_of(node), _is_matrix):
        if matrices:
            parts += [_matrix_picture(item, spell) for item in items]
        else:
            parts.append([spell(as_text(m.Row(tuple(items))))])
    height = max(map(len, parts), default=1)
    lines = [""] * height
    for part in parts:
        above = (height - len(part)) // 2
        for i in range(height):
            lines[i] += part[i - above] if 0 <= i - above < len(part) else " " * columns(part[0])
    return lines


def _is_matrix(node: m.Maths) -> bool:
    return isinstance(node.base if isinstance(node, m.Scripts) else node, m.Matrix)


def _matrix_picture(node: m.Maths, spell: Callable[[str], str]) -> list[str]:
    if isinstance(node, m.Scripts):
        script = spell(_with_scripts(m.Name(""), node.sub, node.sup))
        first, *rest = _matrix_picture(node.base, spell)
        return [first + script, *(line + " " * columns(script) for line in rest)]
    assert isinstance(node, m.Matrix)
    cells = [[spell(as_text(cell)) for cell in row] for row in node.rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
    inner = len(cells) - 2
    sides = ("⎡" + "⎢" * inner + "⎣", "⎤" + "⎥" * inner + "⎦") if inner >= 0 else ("[", "]")
    return [
        (spell(left) if node.left else " ")
        + "  ".join(" " * (w - columns(cell)) + cell for cell, w in zip(row, widths, strict=True))
        + (spell(right) if node.right else " ")
        for row, left, right in zip(cells, *sides, strict=True)
    ]


def _in_row(item: m.Maths, following: m.Maths) -> str:
    """A fraction written on one line must not seem to divide by what follows it."""
    ended = isinstance(following, m.Operator | m.Mark) and following.text not in "×·÷Σ∂"
    return f"({as_text(item)})" if isinstance(item, m.Fraction) and not ended else as_text(item)


def _operand(node: m.Maths, *, divisor: bool) -> str:
    items = m.items_of(node)
    compound = any(isinstance(item, m.Operator | m.Fraction) for item in items)
    if divisor and len(items) > 1:  # Σx², ∂β and SE(b) are single things; 2n is a product
        applied = isinstance(items[0], m.Name) or items[0] in (m.Mark("Σ"), m.Mark("∂"))
        compound |= not applied or len(items) > 2
    return f"({as_text(node)})" if compound else as_text(node)


def _with_scripts(base: m.Maths, sub: m.Maths | None, sup: m.Maths | None) -> str:
    text = as_text(base)
    if sub is not None:
        index = as_text(sub)
        initials = len(text) > 1 and text.isupper() and not index.strip("xy")  # SSxy
        text += index if initials else _script(index, SUBSCRIPTS, "_")
    return text if sup is None else text + _script(as_text(sup), SUPERSCRIPTS, "^")


def _script(text: str, small: dict[str, str], sign: str) -> str:
    if all(character in small for character in text):
        return "".join(small[character] for character in text)
    return sign + (text if text.replace(".", "").isalnum() else f"({text})")
