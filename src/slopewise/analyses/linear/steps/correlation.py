"""Pearson's r worked by hand, with its test, its interval and its tie to the slope."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

import numpy as np

from slopewise.analyses.linear.steps.lines import (
    Quantity,
    estimate,
    interval_line,
    line,
    rough,
    statistic,
)
from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.analyses.linear.steps.sums import CHECKABLE, from_descriptives, sums_blocks
from slopewise.analyses.linear.steps.t_tests import Z_STAR, t_tail
from slopewise.analyses.linear.steps.worked_fit import Totals, WorkedFit, X, Y
from slopewise.analyses.linear.steps.working import correlation_test, fisher_interval
from slopewise.design.sums import Sums
from slopewise.document.blocks import Block, Document, Equation, Heading, Paragraph
from slopewise.document.maths import Maths
from slopewise.document.numbers import p_equals
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.prose.phrases import level_percent


def correlation_steps(x: Floats, y: Floats, names: Sequence[str], level: float) -> Document:
    """`names` are those of x and y. Pairs with a NaN are left out."""
    totals = Totals.of_pairs(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    for name, column in zip(names, (X, Y), strict=True):
        # Sums that are not exact leave a constant a little spread, far below any data's.
        if not totals.rows or totals.centred(column, column) <= (
            totals.products[column, column] / 10**29
        ):
            raise SlopewiseError(f"{name} does not vary in the complete pairs, so there is no r.")
    return _document(totals, {}, names, level)


def correlation_steps_from_sums(
    typed: Mapping[str, Decimal], names: Sequence[str], level: float
) -> Document:
    """Given the sums as typed, the working can start from means and SDs if those were typed."""
    sums = Sums.of(typed)
    if sums.ss_yy is None:
        raise SlopewiseError("A correlation needs yy, the sum of y², too.", "sums")
    return _document(Totals.of_sums(sums), typed, names, level)


def _document(
    totals: Totals, typed: Mapping[str, Decimal], names: Sequence[str], level: float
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
        *r_inference_blocks(sheet, level),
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


def r_inference_blocks(sheet: Sheet, level: float) -> Iterator[Block]:
    """For rows of equal weight."""
    fit, r = sheet.fit, _r(sheet)
    if fit.exact or not fit.df_residual:
        yield Paragraph("The points lie exactly on a line, so r has no test and no interval.")
        return
    test = correlation_test(fit, level)
    t = line(statistic("t", test.t), "{r} * sqrt(({n} - 2) / (1 - {r}^2))", r=r, n=sheet.n)
    yield Paragraph("The test of no correlation is the slope's t test in another form.")
    yield Equation([t, t_tail(test)])
    if fit.n < 4:
        yield Paragraph("An interval for r needs at least 4 pairs.")
        return
    fisher, percent = fisher_interval(fit, level), level_percent(level)
    operands = {"z": rough("z", fisher.z), "c": rough(Z_STAR, fisher.critical, 4), "n": sheet.n}
    yield Paragraph(
        "For an interval, Fisher's transformation takes r to z, which is nearly normal, and tanh "
        "takes the limits back."
    )
    yield Equation(
        [
            line(operands["z"], "0.5 * ln((1 + {r}) / (1 - {r}))", r=r),
            interval_line(
                f"{percent} CI", fisher.limits, "tanh({z} ± {c} / sqrt({n} - 3))", **operands
            ),
        ]
    )
    covers = fisher.limits[0] <= 0 <= fisher.limits[1]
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
