"""A straight line from its sums alone, worked in exact fractions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from slopewise.design.design import Design
from slopewise.design.layout import layout_of
from slopewise.design.naming import Naming
from slopewise.design.rows import Mask
from slopewise.design.selection import Selection
from slopewise.design.tally import Tally
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.terms import expand
from slopewise.models.linear import LinearFit, exactness_notes
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.solve import solve
from slopewise.numerics.summary import Summary
from slopewise.numerics.twofold import Twofold, balanced_product
from slopewise.request.fit import FitRequest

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


def fit_sums(request: FitRequest, naming: Naming) -> LinearFit:
    sums = Sums.of(dict(request.sums or ()))
    terms = expand("y ~ x")
    layout = layout_of(terms, (Variable(terms.variables[0], "number"),), ((),))
    mask = Mask(
        Selection({"x": "number", "y": "number"}, {}), {}, (terms.outcome, *terms.variables)
    )
    origin = np.array([0, float(sums.mean_x), float(sums.mean_y)])
    products = _products(sums, origin)

    def rescan(basis: Twofold | None) -> Twofold:
        if basis is None:
            return products
        lengths = products.high.diagonal() ** 0.5
        inner = balanced_product(products, basis, lengths)
        return Twofold.of(balanced_product(inner.T, basis, lengths))

    summary = Summary(products.high, origin)
    solved = solve(summary, True, layout.rounding(()), sums.n, rescan)
    if not solved.solution.kept[1]:
        raise _refusal("x varies too little beside its mean. Subtract a constant from it first.")
    notes = tuple(exactness_notes(solved, sums.n))
    if sums.ss_yy is None:
        message = "Without yy (the sum of y²) there is a line, but no standard errors, tests or R²."
        notes = (Note("no_error", message),)
    design = Design(mask, layout, {}, naming)
    known = sums.ss_yy is not None
    return LinearFit(request, design, Tally(sums.n, 0), summary, solved, notes, error_known=known)


def _products(sums: Sums, origin: Floats) -> Twofold:
    """Without Σy², any value that the other sums allow gives the same line."""
    ss_yy = sums.ss_yy or 2 * sums.ss_xy**2 / sums.ss_xx or Fraction(1)
    centred: list[list[Fraction | int]] = [
        [0, 0, 0],
        [0, sums.ss_xx, sums.ss_xy],
        [0, sums.ss_xy, ss_yy],
    ]
    offsets = [Fraction(1), sums.mean_x - Fraction(origin[1]), sums.mean_y - Fraction(origin[2])]
    return Twofold.of_fractions(
        [[centred[i][j] + sums.n * offsets[i] * offsets[j] for j in range(3)] for i in range(3)]
    )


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
