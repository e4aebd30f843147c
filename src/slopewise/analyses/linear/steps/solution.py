"""Step 1: the coefficients, by a line's formulas or by matrices, and the fitted equation."""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal

from slopewise.analyses.linear.steps.derivation import cross
from slopewise.analyses.linear.steps.lines import (
    Quantity,
    dot_product,
    extra_figures,
    line,
    matrix_line,
    numbers_line,
    rough,
    total,
)
from slopewise.analyses.linear.steps.sheet import HandColumn, Sheet
from slopewise.analyses.linear.steps.sums import by_deviations, from_descriptives, sums_blocks
from slopewise.analyses.linear.steps.worked_fit import Y
from slopewise.document.blocks import Block, Equation, Heading, InlineMaths, Paragraph
from slopewise.document.maths import Maths, Symbol, items_of, maths, row, signed_sum

MOST_WRITTEN_OUT = 4


def line_blocks(sheet: Sheet, typed: Mapping[str, Decimal]) -> Iterator[Block]:
    intercept, slope = sheet.coefficients
    yield from sums_blocks(sheet, typed, 2)
    yield Heading("The slope", 2)
    if not from_descriptives(typed):
        sums = {letters: sheet.sum(letters) for letters in ("x", "y", "xx", "xy")}
        raw = "({n} * {xy} - {x} * {y}) / ({n} * {xx} - {x}^2)"
        ratio = {key: total("n", sheet.size.value * sheet.ss(key).value) for key in ("xy", "xx")}
        written_out = line(slope, raw, n=sheet.size, **sums)
        yield Paragraph("From the raw sums:")
        yield Equation([_by_way_of(written_out, numbers_line(slope, "{xy} / {xx}", **ratio))])
    defined = maths("hat(β)_1 = {} / {}", by_deviations(sheet, "xy"), by_deviations(sheet, "xx"))
    yield Paragraph("From the deviations:")
    yield Equation(
        [line(slope.named(defined), "{xy} / {xx}", xy=sheet.ss("xy"), xx=sheet.ss("xx"))]
    )
    yield Heading("The intercept", 2)
    means = {letter: sheet.mean(letter) for letter in "xy"}
    yield Equation([line(intercept, "{y} - {b} * {x}", b=slope, **means)])
    yield Heading("The equation", 2)
    b, m = equation_coefficients(sheet)
    x = Symbol("x")
    yield Equation([maths("hat(y) = hat(β)_0 + hat(β)_1 x = {}", signed_sum([(b, None), (m, x)]))])
    yield Paragraph("Or, as algebra writes a line, with slope m and intercept b:")
    yield Equation([maths("y = m x + b = {}", signed_sum([(m, x), (b, None)]))])


def matrix_blocks(sheet: Sheet) -> Iterator[Block]:
    fit = sheet.fit
    xx, xy = cross(sheet, "X"), cross(sheet, "y")
    yield Heading("The data", 2)
    yield sheet.table([*_data_columns(sheet), *sheet.weight_column()])
    yield Heading("Sums of squares and products", 2)
    ones = "a column of ones, for the intercept, and then " if fit.intercept else ""
    columns = f"has {ones}a column for each x" if fit.df_model else "is a column of ones"
    diagonal = f", times {sheet.weight}, which is the diagonal of W" if sheet.weight else ""
    yield Paragraph(
        f"The matrix X {columns}. Each entry below is the total, over the rows, of one column "
        f"times another{diagonal}."
    )
    yield Equation([matrix_line(xx, [[total("g", cell) for cell in some] for some in fit.gram])])
    yield Equation([matrix_line(xy, [[moment] for moment in moments(sheet)])])
    squares = sheet.sum("yy")
    yield Equation(
        [squares.named(maths("{} = {}", cross(sheet, "y", "y"), squares.symbol)).stated()]
    )
    yield Heading("The solution", 2)
    yield Paragraph(
        (
            "The coefficients solve the normal equations, ",
            InlineMaths(maths("{} hat(β) = {}", xx, xy)),
            ". Call the inverse of the first matrix C.",
        )
    )
    inverse = inverse_cells(sheet)
    products = [dot_product(cells, moments(sheet)) for cells in inverse]
    worked = list(zip(sheet.coefficients, products, strict=True))
    extra = max(extra_figures([result], *product) or 0 for result, product in worked)
    yield Equation([matrix_line(maths("C = {}^(-1)", xx), inverse, extra)])
    yield Equation([matrix_line(maths("hat(β) = C {}", xy), [[b] for b in sheet.coefficients])])
    few = len(worked) <= MOST_WRITTEN_OUT
    yield Paragraph(
        (
            "Each coefficient is its row of C times ",
            InlineMaths(xy),
            ":" if few else ". For the first:",
        )
    )
    yield Equation(
        [
            numbers_line(result, template, **operands)
            for result, (template, operands) in (worked if few else worked[:1])
        ]
    )
    yield Heading("The equation", 2)
    terms = [sheet.predictor(index) if index else None for index in sheet.indexes]
    equation = signed_sum(zip(equation_coefficients(sheet), terms, strict=True))
    yield Equation([maths("hat(y) = {}", equation)])


def moments(sheet: Sheet) -> list[Quantity]:
    """The entries of Xᵀy."""
    return [total("g", value) for value in sheet.fit.moments]


def inverse_cells(sheet: Sheet) -> list[list[Quantity]]:
    """The entries of C."""
    return [[rough("c", cell, 6) for cell in cells] for cells in sheet.fit.inverse]


def _by_way_of(whole: Maths, shorter: Maths) -> Maths:
    """One line's formula and numbers, then another's numbers and result."""
    return row(*items_of(whole)[:-2], *items_of(shorter)[1:])


def _data_columns(sheet: Sheet) -> Iterator[HandColumn]:
    def column(title: Maths, at: int) -> HandColumn:
        added = None if sheet.weight else sheet.fit.totals.products[0, at]
        return HandColumn(title, lambda one: one.values[at], added)

    yield from (column(sheet.predictor(index), index) for index in sheet.indexes if index)
    yield column(Symbol("y"), Y)


def equation_coefficients(sheet: Sheet) -> list[str]:
    """Terms that cancel, as a year's and the intercept do, need more figures to stay usable."""
    fit = sheet.fit
    largest = max(fit.coefficients**2 * fit.gram.diagonal())
    spread = fit.totals.centred(Y, Y) if fit.totals.centred(Y, Y) > 0 else largest
    extra = max(0, math.ceil(math.log10(largest / spread) / 2) - 1) if largest else 0
    return [coefficient.text(extra) for coefficient in sheet.coefficients]
