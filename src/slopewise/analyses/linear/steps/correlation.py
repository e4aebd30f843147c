"""Pearson's r worked by hand, with its test, its interval and its tie to the slope."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

import numpy as np

from slopewise.analyses.linear.steps.lines import (
    Quantity,
    estimate,
    line,
)
from slopewise.analyses.linear.steps.r_tests import WorkedCorrelation, interval_blocks, t_equation
from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.analyses.linear.steps.sums import CHECKABLE, from_descriptives, sums_blocks
from slopewise.analyses.linear.steps.worked_fit import Totals, WorkedFit, X, Y
from slopewise.design.sums import Sums
from slopewise.document.blocks import Block, Document, Equation, Heading, Paragraph
from slopewise.document.maths import Maths
from slopewise.document.numbers import p_equals
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats, Indexes


def correlation_steps(
    x: Floats,
    y: Floats,
    names: Sequence[str],
    level: float,
    numbers: Indexes | None = None,
    side: int = 0,
) -> Document:
    """`names` are x's and y's, and `numbers` the first rows'. Pairs with a NaN are left out."""
    totals = Totals.of_pairs(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    for name, column in zip(names, (X, Y), strict=True):
        # Sums that are not exact leave a constant a little spread, far below any data's.
        if not totals.rows or totals.centred(column, column) <= (
            totals.products[column, column] / 10**29
        ):
            raise SlopewiseError(f"{name} does not vary in the complete pairs, so there is no r.")
    return _document(
        totals if numbers is None else totals.numbered(numbers), {}, names, level, side
    )


def correlation_steps_from_sums(
    typed: Mapping[str, Decimal], names: Sequence[str], level: float, side: int = 0
) -> Document:
    """Given the sums as typed, the working can start from means and SDs if those were typed."""
    sums = Sums.of(typed)
    if sums.ss_yy is None:
        raise SlopewiseError("A correlation needs yy, the sum of y², too.", "sums")
    return _document(Totals.of_sums(sums), typed, names, level, side)


def _document(
    totals: Totals, typed: Mapping[str, Decimal], names: Sequence[str], level: float, side: int
) -> Document:
    sheet = Sheet(WorkedFit.of_line(totals))
    r = _r(sheet)
    coefficient = [r_line(sheet), line(estimate("r^2", sheet.fit.r_squared), "{r} * {r}", r=r)]
    if not from_descriptives(typed):
        sums = {letters: sheet.sum(letters) for letters in ("x", "y", "xx", "yy", "xy")}
        raw = "({n} * {xy} - {x} * {y}) / sqrt(({n} * {xx} - {x}^2) * ({n} * {yy} - {y}^2))"
        coefficient.insert(1, line(r, raw, n=sheet.n, **sums))
    blocks: list[Block] = [
        Paragraph(f"Let x be {names[0]} and y be {names[1]}. {CHECKABLE}"),
        *sums_blocks(sheet, typed, 1),
        Heading("The correlation"),
        Equation(coefficient),
        Heading("Its test and interval"),
        *r_inference_blocks(sheet, level, side),
        Heading("Its tie to regression"),
        *tie_blocks(sheet),
        Paragraph(
            "Correlation takes x and y as both random, and its interval takes them as bivariate "
            "normal. Where x is set by design, r depends on the range chosen, and the slope says "
            "more. A high r does not show that the relationship is straight: only a plot does."
        ),
    ]
    title = f"Worked solution: correlation of {names[0]} and {names[1]} (n = {sheet.fit.n:,})"
    return Document(title, blocks)


def r_line(sheet: Sheet) -> Maths:
    sums = {letters: sheet.ss(letters) for letters in ("xx", "yy", "xy")}
    return line(_r(sheet), "{xy} / sqrt({xx} * {yy})", **sums)


def r_inference_blocks(sheet: Sheet, level: float, side: int) -> Iterator[Block]:
    """For rows of equal weight."""
    fit, r = sheet.fit, _r(sheet)
    if fit.exact or not fit.df_residual:
        yield Paragraph("The points lie exactly on a line, so r has no test and no interval.")
        return
    found = WorkedCorrelation(r, fit.n, level, side=side)
    yield Paragraph("The test of no correlation is the slope's t test in another form.")
    yield t_equation(found)
    yield from interval_blocks(found)
    if fit.n < 4:
        return
    test, (low, high) = found.test, found.limits
    covers = (side < 0 or low <= 0) and (side > 0 or high >= 0)
    if covers == (test.p_value < 1 - level):
        yield Paragraph(
            f"The test gives {p_equals(test.p_value)}, yet this interval "
            f"{'includes' if covers else 'leaves out'} 0. The t test is exact for normal errors, "
            f"while Fisher's interval is an approximation, which with {fit.n:,} pairs is not close "
            "enough to settle so near a call. Go by the test."
        )


def tie_blocks(sheet: Sheet) -> Iterator[Block]:
    totals = sheet.fit.totals
    sds = {"x": estimate("s_x", totals.sd(X)), "y": estimate("s_y", totals.sd(Y))}
    lines = [line(sds[v], "sqrt({ss} / ({n} - 1))", ss=sheet.ss(v * 2), n=sheet.n) for v in "xy"]
    yield Paragraph("The slope of y on x is r, rescaled by the two SDs.")
    yield Equation([*lines, line(sheet.coefficients[X], "{r} * {y} / {x}", r=_r(sheet), **sds)])


def _r(sheet: Sheet) -> Quantity:
    return estimate("r", sheet.fit.totals.r)
