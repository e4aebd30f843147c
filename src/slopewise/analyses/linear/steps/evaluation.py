"""Steps 2 and 3: the residuals and their SD, then the tests, the ANOVA table and R²."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from slopewise.analyses.linear.steps.correlation import r_inference_blocks, r_line, tie_blocks
from slopewise.analyses.linear.steps.derivation import cross
from slopewise.analyses.linear.steps.lines import (
    Quantity,
    dot_product,
    estimate,
    line,
    numbers_line,
    places_for,
    rough,
    statistic,
    total,
)
from slopewise.analyses.linear.steps.sheet import HandColumn, Sheet
from slopewise.analyses.linear.steps.solution import moments
from slopewise.analyses.linear.steps.sums import about_the_means
from slopewise.analyses.linear.steps.t_tests import (
    T_STAR,
    critical_line,
    f_tail,
    t_interval,
    t_tail,
)
from slopewise.analyses.linear.steps.worked_fit import HandRow, Y
from slopewise.analyses.linear.steps.working import Inferred, Working
from slopewise.document.blocks import Block, Equation, Heading, InlineMaths, Paragraph, Table
from slopewise.document.maths import Maths, maths
from slopewise.document.numbers import p_equals, p_value, percent
from slopewise.effects.estimates import exists
from slopewise.numerics.exact import root
from slopewise.prose.tables import f_phrase

_CLAIMS = {0: "differs from 0", 1: "is above 0", -1: "is below 0"}


def residual_blocks(sheet: Sheet) -> Iterator[Block]:
    fit = sheet.fit
    if fit.totals.rows:
        yield Heading("The residuals", 2)
        yield Paragraph("A residual e is an observed value less the equation's value for its row.")
        yield sheet.table(_residual_columns(sheet))
    yield Heading("The sum of squared errors", 2)
    if fit.is_line:
        operands = {"yy": sheet.ss("yy"), "b": sheet.coefficients[1], "xy": sheet.ss("xy")}
        yield Equation([line(sheet.sse, "{yy} - {b} * {xy}", **operands)])
        return
    template, operands = dot_product(sheet.coefficients, moments(sheet))
    formula = maths("SSE = {} - hat(β)^T {}", sheet.sum("yy").symbol, cross(sheet, "y"))
    sse = sheet.sse.named(formula)
    yield Equation([numbers_line(sse, f"{{yy}} - ({template})", yy=sheet.sum("yy"), **operands)])


def sd_blocks(sheet: Sheet, working: Working) -> Iterator[Block]:
    count, mse = len(sheet.fit.gram), estimate("MSE", sheet.fit.mse)
    yield Heading("The SD of the errors", 2)
    yield Paragraph(
        f"Each coefficient uses up a degree of freedom, which leaves {sheet.fit.df_residual:,}."
    )
    lines = [line(mse, f"{{sse}} / ({{n}} - {count})", sse=sheet.sse, n=sheet.n)]
    template = "{mse} * {n} / {w}" if working.estimator.request.sampling_weights else "{mse}"
    s = line(rough("s", working.s), f"sqrt({template})", mse=mse, n=sheet.n, w=sheet.size)
    yield Equation([*lines, s])


def test_blocks(sheet: Sheet, working: Working, names: Sequence[str]) -> Iterator[Block]:
    """`names` has a heading for each coefficient."""
    if not working.classical:
        yield Paragraph(
            f"{working.estimator.errors_note} The textbook formulas do not apply to them. They "
            "are the square roots of the diagonal of a sandwich, whose middle, M, is built from "
            "the residuals of all the rows. That is not hand work, so they are given."
        )
        yield Equation([maths("Var(hat(β)) = {xx}^(-1) M {xx}^(-1)", xx=cross(sheet, "X"))])
    yield Paragraph(
        (
            "Each test asks whether a coefficient could be 0. Its p is an area under the t "
            "distribution, and ",
            InlineMaths(T_STAR),
            " is the critical value from a table of t.",
        )
    )
    tabled = set()
    for at in (1, 0) if sheet.fit.is_line else range(len(names)):
        yield Heading(names[at], 2)
        if (found := working.coefficients[at]) is None:
            yield Paragraph("It has no standard error, so it has no test or interval.")
            continue
        value = sheet.coefficients[at]
        error = rough(maths("SE({})", value.symbol), found.error)
        lines = [
            _error_line(sheet, working, at, error),
            line(statistic("t", found.t), "{b} / {se}", b=value, se=error),
            t_tail(found),
            *([] if (found.df, found.side) in tabled else [critical_line(found)]),
            t_interval("CI", found, value, error),
        ]
        tabled = {(found.df, found.side)}
        if found.side:
            yield Paragraph(
                f"This test is one-sided. It asks whether the coefficient {_CLAIMS[found.side]}."
            )
        yield Equation(lines)
        if sheet.fit.is_line and at == 1:
            yield Paragraph(_conclusion(found))


def anova_blocks(sheet: Sheet, working: Working) -> Iterator[Block]:
    fit, overall = sheet.fit, working.estimator.overall
    sst, ssr = estimate("SST", fit.sst), estimate("SSR", fit.ssr)
    msr, mse = estimate("MSR", fit.msr), estimate("MSE", fit.mse)
    f = statistic("F", fit.msr / fit.mse)
    lines = [
        _sst_line(sheet, sst),
        line(ssr, "{sst} - {sse}", sst=sst, sse=sheet.sse),
        line(msr, f"{{ssr}} / {fit.df_model}", ssr=ssr),
    ]
    tested = [f.text(), p_value(overall.p_value)] if working.classical else []
    if tested:
        tail = f_tail(f, fit.df_model, fit.df_residual, overall.p_value)
        lines += [line(f, "{msr} / {mse}", msr=msr, mse=mse), tail]
    about = "its mean" if fit.centred else "zero, since the model has no intercept,"
    yield Heading("The analysis of variance", 2)
    yield Paragraph(
        f"The total variation of y about {about} splits into the part that the regression "
        "accounts for and the part left as error."
    )
    yield Equation(lines)
    header = ["Source", "df", "Sum of squares", "Mean square", "F", "p"][: 4 + len(tested)]
    rows = [
        ["Regression", f"{fit.df_model:,}", ssr.text(), msr.text(), *tested],
        ["Error", f"{fit.df_residual:,}", sheet.sse.text(), mse.text()],
    ]
    totals = ["Total", f"{fit.df_model + fit.df_residual:,}", sst.text()]
    yield Table(header, rows, "l".ljust(len(header), "r"), totals=totals)
    if not tested and exists(overall.p_value):
        yield Paragraph(
            "The ratio of the mean squares is not a valid test with these errors. Wald's test, "
            f"from the same sandwich, gives {f_phrase(overall)}."
        )


def r_squared_blocks(sheet: Sheet, working: Working) -> Iterator[Block]:
    fit = sheet.fit
    sst, r_squared = (
        estimate("SST", fit.sst),
        estimate("r^2" if fit.is_line else "R^2", fit.r_squared),
    )
    lines = [] if working.has_error else [_sst_line(sheet, sst)]
    lines += [r_line(sheet)] if fit.is_line else []
    lines.append(line(r_squared, "1 - {sse} / {sst}", sse=sheet.sse, sst=sst))
    if working.has_error:
        adjusted = estimate('"adjusted" R^2', fit.adj_r_squared)
        template = "1 - {mse} * ({n} - 1) / {sst}" if fit.centred else "1 - {mse} * {n} / {sst}"
        lines.append(line(adjusted, template, mse=estimate("MSE", fit.mse), n=sheet.n, sst=sst))
    weighted = "weighted " if sheet.weight == "w" else ""
    about = "" if fit.centred else " about zero"
    yield Heading("r and r²" if fit.is_line else "R²", 2)
    yield Equation(lines)
    yield Paragraph(
        f"The model accounts for {percent(float(fit.r_squared), 1)} of the {weighted}variation "
        f"in y{about}."
    )
    if fit.is_line and working.has_error and working.classical and not weighted:
        yield Heading("The correlation's test and interval", 2)
        yield from tie_blocks(sheet)
        side = working.estimator.coefficients[working.kept[1]].side
        yield from r_inference_blocks(sheet, working.estimator.request.level, side)


def _residual_columns(sheet: Sheet) -> list[HandColumn]:
    fit, plain = sheet.fit, not sheet.weight
    typical = fit.sse / fit.totals.weight
    places = places_for(root(typical), 4) if typical else None

    def residual(one: HandRow) -> Fraction:
        return Fraction(0) if fit.exact else one.values[Y] - fit.fitted(one.values)

    observed, fitted = fit.totals.products[0, Y], fit.fitted(fit.totals.products[0])
    left = Fraction(0) if fit.exact else observed - fitted
    squares = sheet.weighted("e^2")
    return [
        *([HandColumn(maths("x"), lambda one: one.values[1])] if fit.is_line else []),
        HandColumn(maths("y"), lambda one: one.values[Y], observed if plain else None),
        HandColumn(
            maths("hat(y)"), lambda one: fit.fitted(one.values), fitted if plain else None, places
        ),
        HandColumn(maths("e = y - hat(y)"), residual, left if plain else None, places),
        *sheet.weight_column(),
        HandColumn(
            squares,
            lambda one: one.weight * residual(one) ** 2,
            fit.sse,
            places_for(fit.sse / fit.totals.rows, 4),
        ),
    ]


def _error_line(sheet: Sheet, working: Working, at: int, error: Quantity) -> Maths:
    if not working.classical:
        return error.stated()
    s, index = rough("s", working.s), sheet.indexes[at]
    if not sheet.fit.is_line:
        cell = rough(
            f"C_{index}{index}" if index < 10 else f"C_({index}, {index})",
            sheet.fit.inverse[at, at],
            6,
        )
        return line(error, "{s} * sqrt({c})", s=s, c=cell)
    template = "{s} / sqrt({xx})" if at else "{s} * sqrt(1 / {n} + {x}^2 / {xx})"
    return line(error, template, s=s, xx=sheet.ss("xx"), n=sheet.size, x=sheet.mean("x"))


def _sst_line(sheet: Sheet, sst: Quantity) -> Maths:
    if sheet.fit.centred and not sheet.fit.is_line:
        return about_the_means(sst, sheet.sum("yy"), sheet.sum("y"), sheet.sum("y"), sheet.size)
    same = sheet.ss("yy") if sheet.fit.centred else sheet.sum("yy")
    return total(maths("SST = {}", same.symbol), same.value).stated()


def _conclusion(slope: Inferred) -> str:
    evidence = "evidence" if slope.p_value < 1 - slope.level else "no clear evidence"
    return (
        f"With {p_equals(slope.p_value)}, there is {evidence} that the slope {_CLAIMS[slope.side]}."
    )
