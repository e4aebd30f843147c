"""From the least-squares criterion to the normal equations."""

from collections.abc import Iterator

from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.document.blocks import Block, Equation, Heading, Paragraph
from slopewise.document.maths import Maths, maths


def derivation_blocks(sheet: Sheet) -> Iterator[Block]:
    yield Heading("Where the formulas come from", 2)
    kind = "weighted " if sheet.weight else ""
    yield Paragraph(
        f"Least squares picks the coefficients that make the {kind}sum of squared errors least."
    )
    yield from _for_a_line(sheet) if sheet.fit.is_line else _in_matrices(sheet)


def cross(sheet: Sheet, right: str, left: str = "X") -> Maths:
    """XᵀX or Xᵀy, with W between for weights and counts."""
    return maths(f"{left}^T {'W ' if sheet.weight else ''}{right}")


def _for_a_line(sheet: Sheet) -> Iterator[Block]:
    error = "(y - β_0 - β_1 x)"
    sums = {letters: sheet.sum(letters).symbol for letters in ("x", "y", "xx", "xy")}
    sums["n"] = sheet.size.symbol
    yield Equation([maths("SSE = {}", sheet.sigma(error + "^2"))])
    yield Paragraph("At the minimum, both partial derivatives are zero.")
    yield Equation(
        [
            maths("∂SSE / ∂β_0 = -2{} = 0", sheet.sigma(error)),
            maths("∂SSE / ∂β_1 = -2{} = 0", sheet.sigma("x" + error)),
        ]
    )
    yield Paragraph("Dividing by −2 and summing term by term gives the normal equations.")
    yield Equation(
        [
            maths("hat(β)_0 {n} + hat(β)_1 {x} = {y}", **sums),
            maths("hat(β)_0 {x} + hat(β)_1 {xx} = {xy}", **sums),
        ]
    )
    yield Paragraph("The first gives the intercept. Putting that into the second gives the slope.")
    yield Equation(
        [
            maths("hat(β)_0 = {y} / {n} - hat(β)_1 * {x} / {n} = bar(y) - hat(β)_1 bar(x)", **sums),
            maths("hat(β)_1 ({xx} - {x}^2 / {n}) = {xy} - ({x} * {y}) / {n}", **sums),
            maths("hat(β)_1 = SS_xy / SS_xx"),
        ]
    )
    yield Paragraph("SSE is a bowl in the two coefficients, so this is its one lowest point.")


def _in_matrices(sheet: Sheet) -> Iterator[Block]:
    parts = {"xx": cross(sheet, "X"), "xy": cross(sheet, "y"), "yy": cross(sheet, "y", "y")}
    whole = cross(sheet, "(y - X β)", "(y - X β)")
    yield Equation([maths("SSE = {} = {yy} - 2 β^T {xy} + β^T {xx} β", whole, **parts)])
    yield Paragraph("At the minimum, the derivative with respect to each coefficient is zero.")
    yield Equation([maths("∂SSE / ∂β = -2{xy} + 2{xx} β = 0", **parts)])
    yield Paragraph(
        "That gives the normal equations, one for each coefficient. They have one solution so long "
        "as no column of X is determined by the others."
    )
    yield Equation(
        [maths("{xx} hat(β) = {xy}", **parts), maths("hat(β) = {xx}^(-1) {xy}", **parts)]
    )
