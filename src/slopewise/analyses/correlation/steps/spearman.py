"""Spearman's coefficient worked by hand, from the ranks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from slopewise.analyses.correlation.coefficients import MOST_FOR_SPEARMAN_SERIES
from slopewise.analyses.linear.steps.lines import Quantity, estimate, line, total
from slopewise.analyses.linear.steps.r_tests import WorkedCorrelation, interval_blocks, t_equation
from slopewise.analyses.linear.steps.sheet import HandColumn, Sheet
from slopewise.analyses.linear.steps.sums import CHECKABLE, sum_of_squares
from slopewise.analyses.linear.steps.worked_fit import WHOLE_TABLE, HandRow, Totals, WorkedFit, X, Y
from slopewise.document.blocks import Block, Equation, Heading, Paragraph
from slopewise.document.maths import maths
from slopewise.document.numbers import fixed, p_equals
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.exact import fractions
from slopewise.numerics.ranks import Order

_RANKS = {"u": X, "v": Y}
# Where a shown row keeps x and y themselves, between their ranks at X and Y.
_RAW_X, _RAW_Y = 2, 3


def spearman_blocks(
    numbers: Indexes, pairs: Floats, names: Sequence[str], level: float, p_value: float, side: int
) -> Iterator[Block]:
    """`pairs` has no gaps. `p_value` is the one reported, which for few pairs is not from t."""
    (u, x_ties), (v, y_ties) = (Order.of(values).ranks() for values in pairs)
    totals, tied = _with_values(Totals.of_pairs(u, v).numbered(numbers), pairs), x_ties or y_ties
    sheet, r = Sheet(WorkedFit(totals, totals.rows)), estimate("r_s", totals.r)
    sharing = " Tied values share the mean of the ranks that they take up." if tied else ""
    yield Paragraph(f"Let x be {names[0]} and y be {names[1]}. {CHECKABLE}")
    yield Heading("The ranks")
    yield Paragraph(f"Let u be the rank of x, and v that of y, from 1 for the smallest.{sharing}")
    yield from _by_products(sheet, r) if tied else _by_differences(sheet, r)
    yield Heading("Its test and interval")
    is_exact = not tied and totals.rows <= MOST_FOR_SPEARMAN_SERIES
    found = WorkedCorrelation(r, totals.rows, level, ranked=True, side=side)
    if is_perfect := abs(r.value) == 1:
        yield Paragraph("The ranks lie exactly on a line, so there is no t and no interval.")
    else:
        yield Paragraph("An approximate test of no association treats it as Pearson's r.")
        yield t_equation(found)
    if is_exact:
        yield Paragraph(
            "With no ties, a better p comes from how Σd² is distributed over all the orders that "
            f"the ranks could have come in, as in a printed table. That gives {p_equals(p_value)}, "
            "which is the one to report."
        )
    yield from () if is_perfect else interval_blocks(found)


def _with_values(totals: Totals, pairs: Floats) -> Totals:
    x, y = (fractions(values[:WHOLE_TABLE]) for values in pairs)
    first = (
        row._replace(values=np.insert(row.values, _RAW_X, own))
        for row, *own in zip(totals.first, x, y, strict=True)
    )
    return replace(totals, first=tuple(first))


def _rank_columns(sheet: Sheet) -> list[HandColumn]:
    return [
        HandColumn(maths("x"), lambda row: row.values[_RAW_X]),
        HandColumn(maths("y"), lambda row: row.values[_RAW_Y]),
        *(sheet.product_column(letter, _RANKS) for letter in _RANKS),
    ]


def _squared_differences(totals: Totals) -> Fraction:
    return Fraction(totals.products[X, X] + totals.products[Y, Y] - 2 * totals.products[X, Y])


def _by_differences(sheet: Sheet, r: Quantity) -> Iterator[Block]:
    def difference(row: HandRow) -> Fraction:
        return Fraction(row.values[X] - row.values[Y])

    squares = total("Σd^2", _squared_differences(sheet.fit.totals))
    yield sheet.table(
        [
            *_rank_columns(sheet),
            HandColumn(maths("d = u - v"), difference, Fraction(0)),
            HandColumn(maths("d^2"), lambda row: difference(row) ** 2, squares.value),
        ]
    )
    yield Heading("The coefficient")
    yield Paragraph("It is Pearson's r of the ranks. With no ties, that has a short form.")
    yield Equation([line(r, "1 - (6 * {d}) / ({n} * ({n}^2 - 1))", d=squares, n=sheet.n)])


def _by_products(sheet: Sheet, r: Quantity) -> Iterator[Block]:
    totals, n = sheet.fit.totals, sheet.fit.n
    pairs = ("uu", "vv", "uv")
    products = [sheet.product_column(two, _RANKS) for two in pairs]
    yield sheet.table([*_rank_columns(sheet), *products])
    yield Heading("The coefficient")
    yield Paragraph("It is Pearson's r of the ranks.")
    squares = {two: sheet.ss(two, _RANKS) for two in pairs}
    lines = [sum_of_squares(sheet, two, _RANKS) for two in pairs]
    yield Equation([*lines, line(r, "{uv} / sqrt({uu} * {vv})", **squares)])
    short = 1 - 6 * _squared_differences(totals) / (n * (n * n - 1))
    yield Paragraph(
        "The short form, 1 − 6Σd² / (n(n² − 1)) with d = u − v, is exact only when there are no "
        f"ties. Here it gives {fixed(float(short), 6)}."
    )
