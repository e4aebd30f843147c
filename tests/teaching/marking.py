"""Checks a worked solution as a marker would: by keying each printed line in again."""

import ast
import math
import operator
import re
from decimal import Decimal, localcontext

import pytest
from scipy import stats

from slopewise.document.blocks import Equation
from slopewise.render import terminal
from slopewise.render.maths.text import as_text

NUMBER = r"−?\d[\d,]*(?:\.\d+)?(?:e[−+]\d+)?"
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
FUNCTIONS = {"sqrt": Decimal.sqrt, "ln": Decimal.ln, "tanh": lambda z: Decimal(math.tanh(z))}


def read(text):
    return Decimal(text.replace(",", "").replace("−", "-"))


def key_in(text):
    """A calculator that shares nothing with the product's: it reads the terminal's text."""
    for shown, typed in {",": "", "−": "-", "×": "*", "²": "**2", "√": "sqrt"}.items():
        text = text.replace(shown, typed)

    def value(node):
        match node:
            case ast.BinOp(left, sign, right):
                return OPERATORS[type(sign)](value(left), value(right))
            case ast.UnaryOp(ast.USub(), inner):
                return -value(inner)
            case ast.Call(ast.Name(name), [inner]):
                return FUNCTIONS[name](value(inner))
        return Decimal(ast.get_source_segment(text, node))

    with localcontext(prec=80):
        return value(ast.parse(text, mode="eval").body)


def equations(document):
    return [
        line for block in document.blocks if isinstance(block, Equation) for line in block.lines
    ]


def lines(document):
    return [as_text(line) for line in equations(document)]


def prose(document):
    return " ".join(terminal.render(document, width=400).split())


def close(calculated, shown):
    """Within half of the last figure shown."""
    unit = Decimal(1).scaleb(read(shown).as_tuple().exponent)
    return abs(calculated - read(shown)) <= unit * Decimal("0.501")


def check_every_line(document):
    """The number of calculations that were checked."""
    checked = 0
    for line in lines(document):
        *sides, result = re.split(" [=≈] ", line)
        if tail := re.fullmatch(r"p = 2 × P\(t([₀-₉]+) > (\S+)\) ≈ (\S+)", line):
            df = int(tail[1].translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")))
            assert 2 * stats.t.sf(float(read(tail[2])), df) == pytest.approx(
                float(tail[3]), abs=1e-4
            )
        for side in sides if re.fullmatch(f"{NUMBER}( to {NUMBER})?", result) else ():
            if re.sub(rf"{NUMBER}|ln|tanh|[ ()+−×/±√²]", "", side):
                continue
            for sign, end in zip("−+", result.split(" to "), strict=False):
                assert close(key_in(side.replace("±", sign)), end), line
            if line.endswith(f" = {result}"):  # said to be exact, so few figures are no excuse
                assert key_in(side) == pytest.approx(
                    read(result), rel=Decimal("1e-5"), abs=Decimal("1e-6")
                ), line
            checked += 1
    return checked


def results(document, start):
    return [re.split(" [=≈] ", line)[-1] for line in lines(document) if line.startswith(start)]
