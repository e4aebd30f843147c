"""A partial correlation worked by hand: from three r's, or else from two sets of residuals."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np

from slopewise.analyses.linear.steps.lines import Quantity, estimate, line, places_for
from slopewise.analyses.linear.steps.r_tests import WorkedCorrelation, interval_blocks, t_equation
from slopewise.analyses.linear.steps.sheet import HandColumn, Sheet
from slopewise.analyses.linear.steps.solution import equation_coefficients
from slopewise.analyses.linear.steps.sums import CHECKABLE, sum_of_squares
from slopewise.analyses.linear.steps.worked_fit import HandRow, Totals, WorkedFit
from slopewise.document.blocks import Block, Equation, Heading, InlineMaths, Paragraph, Table, Text
from slopewise.document.maths import maths, signed_sum
from slopewise.notes import counted
from slopewise.numerics.exact import Fractions, root

# The totals' columns are the constant, those held fixed, x and y.
_PLACES = {"x": -2, "y": -1, "z": 1}


def partial_blocks(
    sheet: Sheet, names: Sequence[str], held: Sequence[str], level: float, ranked: bool, side: int
) -> Iterator[Block]:
    totals, count = sheet.fit.totals, len(held)
    symbols = ["z"] if count == 1 else [f"z_{at}" for at in range(1, count + 1)]
    key = zip(["x", "y", *symbols], [*names, *held], strict=True)
    rows: list[list[Text]] = [[InlineMaths(maths(symbol)), name] for symbol, name in key]
    yield Paragraph(CHECKABLE)
    yield Table(["Symbol", "Stands for"], rows, "ll")
    if ranked:
        yield Paragraph(
            "For Spearman's version, each number is first replaced by its rank, and tied values "
            "share the mean of theirs. Categories stay as they are, coded 0 and 1."
        )
    if sheet.weight:
        yield Paragraph("Each row counts f times.")
    left = _left_over(totals)
    r = estimate("r_(xy·z)", left[0, 1] / root(left[0, 0] * left[1, 1]))
    part = estimate("sr", left[0, 1] / root(left[0, 0] * totals.centred(-1, -1)))
    yield from (_by_three_rs if count == 1 else _by_residuals)(sheet, r, part)
    yield Paragraph(
        "The semi-partial correlation, sr, takes z out of x alone. Its square is what x adds to R² "
        "when y is regressed on z first."
    )
    yield Heading("The partial correlation's test and interval")
    if 1 - abs(r.value) < 1e-13:
        yield Paragraph("What is left of x and y lies on a line, so there is no test or interval.")
        return
    found = WorkedCorrelation(r.named("r"), sheet.fit.n, level, count, ranked, side)
    yield Paragraph(
        f"Call the partial correlation r. Holding {counted(count, 'column')} fixed leaves "
        f"{counted(found.df, 'degree')} of freedom, and t is that of x in a regression of y on x "
        "and z."
    )
    yield t_equation(found)
    yield from interval_blocks(found)


def _on_the_others(totals: Totals, column: int) -> WorkedFit:
    """The regression of x, or of y, on the columns held fixed."""
    wanted = [*range(len(totals.products) - 2), column]
    return WorkedFit(Totals(totals.products[np.ix_(wanted, wanted)]), int(totals.weight))


def _left_over(totals: Totals) -> Fractions:
    """The sums of squares and products of x's residuals and y's."""
    slopes = np.array([_on_the_others(totals, column).coefficients for column in (-2, -1)])
    left: Fractions = totals.products[-2:, -2:] - slopes @ totals.products[:-2, -2:]
    return left


def _by_three_rs(sheet: Sheet, r: Quantity, part: Quantity) -> Iterator[Block]:
    squares, products = ["xx", "yy", "zz"], ["".join(two) for two in combinations("xyz", 2)]
    ss = {two: sheet.ss(two, _PLACES) for two in squares + products}
    yield Heading("The totals")
    bare = [HandColumn(maths(v), _value_at(at)) for v, at in _PLACES.items() if sheet.weight]
    singles = [sheet.product_column(letter, _PLACES) for letter in "xyz"]
    yield sheet.table([*bare, *sheet.weight_column(), *singles])
    yield sheet.table([sheet.product_column(two, _PLACES) for two in ss])
    yield Heading("Sums of squares and products")
    yield Equation([sum_of_squares(sheet, two, _PLACES) for two in ss])
    rs, lines = {}, []
    for two in products:
        ab, aa, bb = ss[two], ss[two[0] * 2], ss[two[1] * 2]
        rs[two] = estimate(f"r_{two}", ab.value / root(aa.value * bb.value))
        lines.append(line(rs[two], "{ab} / sqrt({aa} * {bb})", ab=ab, aa=aa, bb=bb))
    yield Heading("The three correlations")
    yield Equation(lines)
    yield Heading("The partial correlation")
    yield Paragraph("It is the correlation of x and y with the straight-line part of z taken out.")
    yield Equation(
        [
            line(r, "({xy} - {xz} * {yz}) / sqrt((1 - {xz}^2) * (1 - {yz}^2))", **rs),
            line(part, "({xy} - {xz} * {yz}) / sqrt(1 - {xz}^2)", **rs),
        ]
    )


def _by_residuals(sheet: Sheet, r: Quantity, part: Quantity) -> Iterator[Block]:
    totals, left = sheet.fit.totals, _left_over(sheet.fit.totals)
    fits = {letter: _on_the_others(totals, _PLACES[letter]) for letter in "xy"}
    terms = [None, *(maths(f"z_{at}") for at in range(1, len(totals.products) - 2))]
    values = [HandColumn(maths(letter), _value_at(_PLACES[letter])) for letter in "xy"]
    held = [HandColumn(symbol, _value_at(at)) for at, symbol in enumerate(terms) if symbol]
    yield Heading("Two regressions")
    yield sheet.table([*values, *held])
    yield Paragraph("Fit x, and then y, to the z columns by least squares.")
    yield Equation(
        [
            maths(
                f"hat({letter}) = {{}}",
                signed_sum(zip(equation_coefficients(Sheet(fit)), terms, strict=True)),
            )
            for letter, fit in fits.items()
        ]
    )

    def residual(letter: str) -> HandColumn:
        fit, at = fits[letter], _PLACES[letter]

        def cell(row: HandRow) -> Fraction:
            return Fraction(row.values[at] - row.values[:-2] @ fit.coefficients)

        places = places_for(root(fit.sse / totals.weight), 4)
        return HandColumn(maths(f"e_{letter}"), cell, None, places)

    def product(title: str, a: HandColumn, b: HandColumn, added: Fraction) -> HandColumn:
        places = places_for(added / totals.rows, 4)
        return HandColumn(
            sheet.weighted(title), lambda row: row.weight * a.cell(row) * b.cell(row), added, places
        )

    e_x, e_y = residual("x"), residual("y")
    products = {
        "xx": product("e_x^2", e_x, e_x, left[0, 0]),
        "yy": product("e_y^2", e_y, e_y, left[1, 1]),
        "xy": product("e_x · e_y", e_x, e_y, left[0, 1]),
    }
    sums = {
        key: estimate(maths("Σ{}", column.title), column.total or Fraction(0))
        for key, column in products.items()
    }
    yield Heading("The residuals")
    yield Paragraph("Each e is a value less its equation's value for that row.")
    yield sheet.table([*sheet.weight_column(), e_x, e_y, *products.values()])
    yield Heading("The partial correlation")
    yield Paragraph("It is Pearson's r of the two sets of residuals, whose means are 0.")
    yield Equation(
        [
            line(r, "{xy} / sqrt({xx} * {yy})", **sums),
            sum_of_squares(sheet, "yy", _PLACES),
            line(part, "{xy} / sqrt({xx} * {ss})", ss=sheet.ss("yy", _PLACES), **sums),
        ]
    )


def _value_at(column: int) -> Callable[[HandRow], Fraction]:
    return lambda row: row.values[column]
