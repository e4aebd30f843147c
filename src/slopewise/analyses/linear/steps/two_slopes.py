"""The comparison of two slopes: a line for each group, then a t test with their pooled error."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from slopewise.analyses.linear.steps.lines import Quantity, estimate, line, rough, statistic
from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.analyses.linear.steps.sums import sum_of_squares
from slopewise.analyses.linear.steps.t_tests import critical_line, t_interval, t_tail
from slopewise.analyses.linear.steps.worked_fit import WorkedFit, X, totals_of
from slopewise.analyses.linear.steps.working import Inferred, Working
from slopewise.document.blocks import Block, Equation, Heading, InlineMaths, Paragraph, Table, Text
from slopewise.document.maths import maths
from slopewise.document.numbers import brief, p_equals
from slopewise.effects.grids import has_two_values
from slopewise.numerics.exact import root
from slopewise.prose.labels import label

_SQUARES = ("xx", "yy", "xy")


def interaction_blocks(sheet: Sheet, working: Working) -> Iterator[Block]:
    """For y ~ x * group with two groups. Any other model gets nothing."""
    fit = working.estimator.fit
    terms, layout = fit.design.terms, fit.design.layout
    is_crossed = terms.intercept and sorted(map(len, terms.terms)) == [1, 1, 2]
    if not is_crossed or len(layout.variables) != 2 or not fit.rank == layout.width - 1 == 4:
        return
    splits = {at: groups for at in (1, 2) if (groups := _groups(working, at))}
    if len(splits) != 1 or not (working.classical and working.has_error):
        return
    ((split, names),) = splits.items()
    x, sample, sheets = 3 - split, fit.rows_for("Two slopes"), {}
    for code, name in names.items():
        totals = totals_of(sample, [0, x, -1], where=(split, code))
        n = int(totals.weight) if fit.request.counts else totals.rows
        sheets[name] = Sheet(WorkedFit(totals, n), sheet.weight)
    yield Heading("Comparing the two slopes")
    yield Paragraph(
        (
            "The interaction's coefficient is the difference between the two groups' slopes, so "
            "its test can also be worked from a separate line for each. Here x stands for ",
            InlineMaths(sheet.predictor(x)),
            ".",
        )
    )
    yield from two_slopes_blocks(sheets, fit.request.level, 2)


def _groups(working: Working, column: int) -> dict[float, str]:
    """The groups' names by their codes, if this column has just two, and they are 1 apart."""
    fit, design = working.estimator.fit, working.estimator.fit.design
    (index,) = design.terms.terms[design.layout.columns[column].term]
    node, levels = design.layout.variables[index].node, design.layout.levels[index]
    codes: dict[float, str] = dict(enumerate(levels))
    if not levels and has_two_values(fit, node):
        low, high = fit.tally.extents[node]
        codes = {code: brief(code, 7) for code in (low, high) if high - low == 1}
    return {code: f"{label(node, design.naming)} = {level}" for code, level in codes.items()}


def two_slopes_blocks(sheets: Mapping[str, Sheet], level: float, depth: int) -> Iterator[Block]:
    """`sheets` has each group's straight line, by the group's name. `depth` is the headings'."""
    first, second = sheets.values()
    yield Heading("The totals", depth)
    yield _totals_table(sheets)
    known: dict[str, Quantity] = {}
    for at, (name, sheet) in enumerate(sheets.items(), 1):
        ss = {letters: sheet.ss(letters) for letters in _SQUARES}
        slope, sse = estimate(f"b_{at}", sheet.fit.coefficients[X]), sheet.sse.named(f"SSE_{at}")
        known |= {f"b{at}": slope, f"e{at}": sse, f"n{at}": sheet.n.named(f"n_{at}")}
        known[f"x{at}"] = ss["xx"].named(f"SS_(xx, {at})")
        yield Heading(f"Line {at}: {name}", depth)
        yield Equation(
            [
                *(sum_of_squares(sheet, letters) for letters in _SQUARES),
                line(slope, "{xy} / {xx}", **ss),
                line(sse, "{yy} - {b} * {xy}", b=slope, **ss),
            ]
        )
    df = first.fit.df_residual + second.fit.df_residual
    pooled = estimate("s_p^2", (first.fit.sse + second.fit.sse) / df)
    spread = sum((1 / sheet.ss("xx").value for sheet in (first, second)), Fraction(0))
    gap = estimate("d", known["b2"].value - known["b1"].value)
    found = Inferred(gap.value, root(pooled.value * spread), df, level)
    error = rough(maths("SE(d)"), found.error)
    yield Heading("The difference between the slopes", depth)
    yield Paragraph(
        "The test takes the errors to have one SD in both groups, so it pools their SSEs. Each "
        "line has used up two degrees of freedom."
    )
    yield Equation(
        [
            line(gap, "{b2} - {b1}", **known),
            line(pooled, "({e1} + {e2}) / ({n1} + {n2} - 4)", **known),
            line(error, "sqrt({s} * (1 / {x1} + 1 / {x2}))", s=pooled, **known),
            line(statistic("t", found.t), "{d} / {se}", d=gap, se=error),
            t_tail(found),
            critical_line(found),
            t_interval("CI", found, gap, error),
        ]
    )
    evidence = "evidence" if found.p_value < 1 - level else "no clear evidence"
    yield Paragraph(
        f"With {p_equals(found.p_value)}, there is {evidence} that the slopes differ. It is this "
        "test that compares them, and not whether each one's own p is small."
    )


def _totals_table(sheets: Mapping[str, Sheet]) -> Table:
    columns = [
        [sheet.n, *[sheet.size] * (sheet.weight == "w"), *map(sheet.sum, ("x", "y", *_SQUARES))]
        for sheet in sheets.values()
    ]
    rows: list[list[Text]] = [
        [InlineMaths(one.symbol), one.text(), other.text()]
        for one, other in zip(*columns, strict=True)
    ]
    return Table(["", *sheets], rows, "lrr")
