"""What a calculator makes of a printed line, from the figures that it shows."""

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from slopewise.document import maths as m
from slopewise.numerics.exact import root

_FUNCTIONS: Mapping[str, Callable[[Fraction], float]] = {"ln": math.log, "tanh": math.tanh}


def calculate(node: m.Maths, sign: int = 1) -> Fraction:
    """`sign` says which way to read ±."""
    match node:
        case m.Number(text):
            return Fraction(text.replace(",", "").replace("−", "-"))
        case m.Brackets(body):
            return calculate(body, sign)
        case m.Fraction(top, bottom):
            return calculate(top, sign) / calculate(bottom, sign)
        case m.Root(body):
            return root(calculate(body, sign))
        case m.Scripts(base, None, m.Number(power)):
            return calculate(base, sign) ** int(power)
        case m.Row(items):
            return sum(_terms(iter(items), sign), Fraction(0))
    raise TypeError(f"{node} is not arithmetic")


def _terms(items: Iterator[m.Maths], sign: int) -> Iterator[Fraction]:
    term = Fraction(1)
    for item in items:
        match item:
            case m.Operator("×") | m.Space():
                pass
            case m.Operator(operator):
                yield term
                term = Fraction({"+": 1, "−": -1, "±": sign}[operator])
            case m.Name(function):
                term *= Fraction(_FUNCTIONS[function](calculate(next(items), sign)))
            case _:
                term *= calculate(item, sign)
    yield term
