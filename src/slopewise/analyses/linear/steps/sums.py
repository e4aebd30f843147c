"""From pairs of x and y to their means and sums of squares: the start of a line and of r."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction

from slopewise.analyses.linear.steps.lines import Quantity, line, total
from slopewise.analyses.linear.steps.sheet import XY, HandColumn, Places, Sheet
from slopewise.analyses.linear.steps.worked_fit import X, Y
from slopewise.document.blocks import Block, Equation, Heading, Paragraph
from slopewise.document.maths import Maths, maths

CHECKABLE = (
    "Each line can be checked on a calculator. A result after ≈ is rounded, and it shows more "
    "figures where a later line needs them."
)
_DEVIATIONS = {"xx": "(x - bar(x))^2", "yy": "(y - bar(y))^2", "xy": "(x - bar(x))(y - bar(y))"}


def from_descriptives(typed: Mapping[str, Decimal]) -> bool:
    return any(name.casefold() == "r" for name in typed)


def sums_blocks(sheet: Sheet, typed: Mapping[str, Decimal], level: int) -> Iterator[Block]:
    """`typed` holds the sums that were given in place of rows. `level` is the headings'."""
    given = {name.casefold(): Fraction(value) for name, value in typed.items()}
    if from_descriptives(typed):
        yield Heading("Sums of squares, from the SDs and r", level)
        yield from _from_descriptives(sheet, given)
        return
    pairs = ("xx", "xy") if given and "yy" not in given else ("xx", "yy", "xy")
    yield Heading("The totals", level)
    if sheet.fit.totals.rows:
        yield sheet.table(_raw_columns(sheet))
    else:
        yield Equation([sheet.n.stated(), *(sheet.sum(of).stated() for of in ("x", "y", *pairs))])
    yield Heading("The means", level)
    yield Equation([line(sheet.mean(v), "{v} / {n}", v=sheet.sum(v), n=sheet.size) for v in "xy"])
    yield Heading("Sums of squares and products", level)
    yield Equation([sum_of_squares(sheet, letters) for letters in pairs])
    if sheet.fit.totals.rows:
        yield Paragraph("The deviations from the means give the same three sums.")
        yield sheet.table(_deviation_columns(sheet))


def by_deviations(sheet: Sheet, letters: str) -> Maths:
    """SSxx, SSyy or SSxy written out."""
    return sheet.sigma(_DEVIATIONS[letters])


def sum_of_squares(sheet: Sheet, letters: str, places: Places = XY) -> Maths:
    a, b, ab = (sheet.sum(of, places) for of in (*letters, letters))
    return about_the_means(sheet.ss(letters, places), ab, a, b, sheet.size)


def about_the_means(result: Quantity, ab: Quantity, a: Quantity, b: Quantity, n: Quantity) -> Maths:
    """From Σab, Σa and Σb."""
    template = "{ab} - {a}^2 / {n}" if a == b else "{ab} - ({a} * {b}) / {n}"
    return line(result, template, ab=ab, a=a, b=b, n=n)


def _from_descriptives(sheet: Sheet, given: Mapping[str, Fraction]) -> Iterator[Block]:
    known = {
        "n": sheet.n,
        "x": total("s_x", given["sd_x"]),
        "y": total("s_y", given["sd_y"]),
        "r": total("r", given["r"]),
    }
    means = [total(f"bar({v})", given[f"mean_{v}"]) for v in "xy"]
    yield Equation([quantity.stated() for quantity in (*means, *known.values())])
    yield Paragraph("A variance is a sum of squares divided by n − 1, so:")
    spreads = {"xx": "{x}^2", "yy": "{y}^2", "xy": "{r} * {x} * {y}"}
    yield Equation([line(sheet.ss(k), "({n} - 1) * " + v, **known) for k, v in spreads.items()])


def _raw_columns(sheet: Sheet) -> list[HandColumn]:
    bare = [
        HandColumn(maths("x"), lambda one: one.values[X]),
        HandColumn(maths("y"), lambda one: one.values[Y]),
    ]
    return [
        *(bare if sheet.weight else ()),
        *sheet.weight_column(),
        *map(sheet.product_column, ("x", "y", "xx", "yy", "xy")),
    ]


def _deviation_columns(sheet: Sheet) -> list[HandColumn]:
    totals = sheet.fit.totals

    def deviation(letter: str, at: int) -> HandColumn:
        title, centre = maths(f"{letter} - bar({letter})"), totals.mean(at)
        added = None if sheet.weight else Fraction(0)
        return HandColumn(title, lambda one: one.values[at] - centre, added)

    def product(letters: str, a: HandColumn, b: HandColumn) -> HandColumn:
        return HandColumn(
            sheet.weighted(_DEVIATIONS[letters]),
            lambda one: one.weight * a.cell(one) * b.cell(one),
            sheet.ss(letters).value,
        )

    x, y = deviation("x", X), deviation("y", Y)
    return [x, y, product("xx", x, x), product("yy", y, y), product("xy", x, y)]
