"""Typed sums, checked and held as exact fractions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from slopewise.errors import SlopewiseError, suggestion
from slopewise.notes import listing

_RAW = ("n", "x", "y", "xx", "xy", "yy")
_DESCRIPTIVE = ("n", "mean_x", "mean_y", "sd_x", "sd_y", "r")


@dataclass(frozen=True)
class Sums:
    """The means, and the sums of squares and products about them."""

    n: int
    mean_x: Fraction
    mean_y: Fraction
    ss_xx: Fraction
    ss_xy: Fraction
    ss_yy: Fraction | None

    @staticmethod
    def of(typed: Mapping[str, Decimal]) -> "Sums":
        """Refuses sums that no set of numbers could have."""
        given = {name.casefold(): Fraction(value) for name, value in typed.items()}
        form = _DESCRIPTIVE if given.keys() & set(_DESCRIPTIVE[1:]) else _RAW
        for name in given.keys() - set(form):
            raise _refusal(f"'{name}' does not belong here. {suggestion(name, form, 'sums')}")
        if lacking := [name for name in form if name not in given and name != "yy"]:
            raise _refusal(f"The sums lack {listing(lacking)}. Give {'=,'.join(form)}=.")
        if given["n"].denominator != 1 or not 2 <= given["n"] < 10**15:
            raise _refusal(f"n is {_shown(given['n'])}, but it counts the pairs: 2 or more.")
        return _from_raw(given) if form is _RAW else _from_descriptive(given)


def _from_raw(given: Mapping[str, Fraction]) -> Sums:
    n, x, y = given["n"], given["x"], given["y"]
    spreads = {}
    for name, total in (("x", x), ("y", y)):
        if (squares := given.get(name * 2)) is None:
            continue
        spreads[name] = squares - total**2 / n
        if spreads[name] <= 0:
            verdict = (
                f"Equal values mean that {name} never varies"
                if not spreads[name]
                else "That is impossible"
            )
            raise _refusal(
                f"{name * 2} is {_shown(squares)}, but it must be more than {name}²/n = "
                f"{_shown(total**2 / n)}. {verdict}. Check {name * 2}, the sum of the squares."
            )
    ss_xy = given["xy"] - x * y / n
    if "y" in spreads:
        bound = spreads["x"] * spreads["y"]
        if ss_xy**2 > bound or (n == 2 and ss_xy**2 != bound):
            middle, half = float(x * y / n), math.sqrt(spreads["x"]) * math.sqrt(spreads["y"])
            allowed = "{} or {}" if n == 2 else "between {} and {}"
            raise _refusal(
                f"xy is {_shown(given['xy'])}, but the other sums put it "
                f"{allowed.format(_shown(middle - half), _shown(middle + half))}. "
                "Check xy, and that no sum was rounded."
            )
    return Sums(int(n), x / n, y / n, spreads["x"], ss_xy, spreads.get("y"))


def _from_descriptive(given: Mapping[str, Fraction]) -> Sums:
    n, sd_x, sd_y, r = (given[name] for name in ("n", "sd_x", "sd_y", "r"))
    for name in ("sd_x", "sd_y"):
        if given[name] <= 0:
            raise _refusal(f"{name} is {_shown(given[name])}, but it must be above 0.")
    if abs(r) > 1 or (n == 2 and abs(r) != 1):
        allowed = "-1 or 1 for two pairs" if n == 2 else "between -1 and 1"
        raise _refusal(f"r is {_shown(r)}, but a correlation is {allowed}.")
    squares = ((n - 1) * product for product in (sd_x**2, r * sd_x * sd_y, sd_y**2))
    return Sums(int(n), given["mean_x"], given["mean_y"], *squares)


def _shown(value: Fraction | float) -> str:
    return f"{float(value):.12g}"


def _refusal(message: str) -> SlopewiseError:
    return SlopewiseError(message, "sums")
