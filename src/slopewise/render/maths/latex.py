"""Maths as LaTeX, within what MathJax and KaTeX also read."""

from collections.abc import Callable

from slopewise.document import maths as m
from slopewise.render.maths.breaks import is_tall
from slopewise.render.tex import SIGNS, as_tex


def _as_upright(text: str) -> str:
    return rf"\text{{{as_tex(text)}}}"


def as_latex(node: m.Maths, upright: Callable[[str], str] = _as_upright) -> str:
    """`upright` writes a name, which differs between LaTeX and its imitators."""

    def part(inner: m.Maths) -> str:
        return as_latex(inner, upright)

    match node:
        case m.Name(text):
            return upright(text)
        case m.Operator(text):
            return f" {SIGNS.get(text, text).rstrip()} "
        case m.Symbol(text) | m.Number(text) | m.Mark(text):
            return "".join(_character(character, upright) for character in text)
        case m.Space():
            return r"\,"
        case m.Row(items):
            return "".join(map(part, items))
        case m.Fraction(top, bottom):
            return rf"\frac{{{part(top)}}}{{{part(bottom)}}}"
        case m.Root(body):
            return rf"\sqrt{{{part(body)}}}"
        case m.Scripts(base, sub, sup):
            scripts = (f"{sign}{{{part(s)}}}" for sign, s in (("_", sub), ("^", sup)) if s)
            grouped = f"{{{part(base)}}}" if isinstance(base, m.Scripts) else part(base)
            return grouped + "".join(scripts)
        case m.Accent(base, kind):
            return rf"\{kind}{{{part(base)}}}"
        case m.Brackets(body, left, right):
            grow = (r"\left", r"\right") if is_tall(body) or left == "|" else ("", "")
            return f"{grow[0]}{left}{part(body)}{grow[1]}{right}"
        case m.Matrix(rows, left, right):
            cells = r" \\ ".join(" & ".join(map(part, row)) for row in rows)
            array = rf"\begin{{array}}{{{'r' * len(rows[0])}}} {cells} \end{{array}}"
            return rf"\left{left or '.'}{array}\right{right or '.'}"


def _character(character: str, upright: Callable[[str], str]) -> str:
    if character in ",:−":  # braces stop the spacing of punctuation and of subtraction
        return f"{{{SIGNS.get(character, character)}}}"
    if character in SIGNS:
        return SIGNS[character]
    ordinary = character.isascii() and (character.isalnum() or character in ".;!()[]|+-/")
    return character if ordinary else upright(character)
