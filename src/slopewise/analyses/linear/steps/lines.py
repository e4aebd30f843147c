"""A line of working: symbol = formula = the numbers put in = result.

A result is the true value, rounded. A rounded number that goes into a later line is shown there
with as many more figures as it takes for a calculator to give that line's result.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from slopewise.analyses.linear.steps.calculator import calculate
from slopewise.document.maths import Maths, Operator, maths, matrix, row
from slopewise.document.numbers import fixed

_MOST_EXACT_FIGURES = 20
_MOST_WHOLE_FIGURES = 13
_MOST_EXTRA_FIGURES = 36
_EQUALS, _ABOUT = Operator("="), Operator("≈")


@dataclass(frozen=True)
class Quantity:
    """`places` is the number of decimals that it is rounded to, if it has more."""

    symbol: Maths
    value: Fraction
    places: int

    def text(self, extra: int = 0) -> str:
        return written(self.value, needed_places(self.value, self.places + extra))

    def named(self, symbol: str | Maths) -> "Quantity":
        return replace(self, symbol=_symbol(symbol))

    @property
    def relation(self) -> Operator:
        return _EQUALS if ends_within(self.value, self.places) else _ABOUT

    def stated(self) -> Maths:
        return row(self.symbol, self.relation, self.text())


def total(symbol: str | Maths, value: Fraction | int) -> Quantity:
    """A count, a data value or a sum: in full, unless its decimals never end."""
    value = Fraction(value)
    places = needed_places(value, places_for(value, _MOST_EXACT_FIGURES))
    usual = estimate(symbol, value)
    return replace(usual, places=max(places, usual.places)) if ends_within(value, places) else usual


def estimate(symbol: str | Maths, value: Fraction) -> Quantity:
    """Six decimals, within six to eight figures: 0.439254, 17.805028, 2,839.4334."""
    places = min(max(6, places_for(value, 6)), places_for(value, 8))
    return Quantity(_symbol(symbol), value, places)


def rough(symbol: str | Maths, value: Fraction, figures: int = 5) -> Quantity:
    return Quantity(_symbol(symbol), value, places_for(value, figures))


def statistic(symbol: str | Maths, value: Fraction) -> Quantity:
    """Two decimals. A vast t or F rests on the data's last bits, so it gets only four figures."""
    places = min(2, places_for(value, 6)) if _magnitude(value) < 7 else 3 - _magnitude(value)
    return Quantity(_symbol(symbol), value, places)


def line(result: Quantity, template: str, **operands: Quantity) -> Maths:
    """The template once in symbols and once in numbers."""
    formula = maths(template, **{name: operand.symbol for name, operand in operands.items()})
    return numbers_line(result.named(row(result.symbol, _EQUALS, formula)), template, **operands)


def numbers_line(result: Quantity, template: str, **operands: Quantity) -> Maths:
    """For a result whose symbol already says how it is found."""
    extra = extra_figures([result], template, operands)
    relation = _ABOUT if extra is None else result.relation
    numbers = _filled(template, operands, extra or 0)
    return row(result.symbol, _EQUALS, numbers, relation, result.text())


def interval_line(
    name: str, limits: tuple[Fraction, Fraction], template: str, **operands: Quantity
) -> Maths:
    """The template has a ± in it. The limits go to four figures of its half-width."""
    places = places_for((limits[1] - limits[0]) / 2, 4)
    low, high = (Quantity(row(name), limit, places) for limit in limits)
    formula = maths(template, **{key: operand.symbol for key, operand in operands.items()})
    numbers = _filled(template, operands, extra_figures([high, low], template, operands) or 0)
    span = row(low.text(), "to", high.text())
    return row(name, _EQUALS, formula, _EQUALS, numbers, _ABOUT, span)


def matrix_line(name: Maths, cells: Sequence[Sequence[Quantity]], extra: int = 0) -> Maths:
    is_exact = all(ends_within(cell.value, cell.places + extra) for some in cells for cell in some)
    shown = matrix([cell.text(extra) for cell in some] for some in cells)
    return row(name, _EQUALS if is_exact else _ABOUT, shown)


def extra_figures(
    results: Sequence[Quantity], template: str, operands: Mapping[str, Quantity]
) -> int | None:
    """How many the operands need, or `None` if no number will do. A second result is for −."""
    for extra in range(_MOST_EXTRA_FIGURES + 1):
        numbers = _filled(template, operands, extra)
        # Rounding can leave a zero to divide by, or a negative number under a root.
        with suppress(ZeroDivisionError, ValueError):
            if all(
                _rounds_to(calculate(numbers, sign), result)
                for sign, result in zip((1, -1), results, strict=False)
            ):
                return extra
    return None


def dot_product(
    left: Sequence[Quantity], right: Sequence[Quantity]
) -> tuple[str, dict[str, Quantity]]:
    """The template and operands of a₀ × b₀ + a₁ × b₁ + …"""
    template = " + ".join(f"{{a{at}}} * {{b{at}}}" for at in range(len(left)))
    sides = (("a", left), ("b", right))
    return template, {f"{key}{at}": item for key, side in sides for at, item in enumerate(side)}


def places_for(value: Fraction, figures: int) -> int:
    """The decimals that give so many figures. Only a vast number's whole part is rounded."""
    places = figures - 1 - _magnitude(value)
    return places if _magnitude(value) >= _MOST_WHOLE_FIGURES else max(places, 0)


def ends_within(value: Fraction, places: int) -> bool:
    return (value * Fraction(10) ** places).denominator == 1


def needed_places(value: Fraction, most: int) -> int:
    """`most`, less any zeros that would trail a number that is not rounded."""
    while most > 0 and ends_within(value, most - 1):
        most -= 1
    return most


def written(value: Fraction, places: int) -> str:
    exact = Decimal(f"{_units(value, places)}e{-places}")
    if exact and (places < 0 or exact.adjusted() <= -9):
        return f"{exact:e}".replace("-", "−")
    return fixed(exact, max(places, 0))


def _units(value: Fraction, places: int) -> int:
    """Of the last decimal place. A half rounds away from zero, as it does at school."""
    size = math.floor(abs(value) * Fraction(10) ** places + Fraction(1, 2))
    return size if value > 0 else -size


def _rounds_to(calculated: Fraction, result: Quantity) -> bool:
    shown = _units(result.value, result.places)
    # A hair over a half, or a true value that is exactly a tie might never be reached.
    return abs(calculated * Fraction(10) ** result.places - shown) <= Fraction(5001, 10_000)


def _magnitude(value: Fraction) -> int:
    return (Decimal(value.numerator) / value.denominator).adjusted() if value else 0


def _filled(template: str, operands: Mapping[str, Quantity], extra: int) -> Maths:
    return maths(template, **{name: operand.text(extra) for name, operand in operands.items()})


def _symbol(symbol: str | Maths) -> Maths:
    return maths(symbol) if isinstance(symbol, str) else symbol
