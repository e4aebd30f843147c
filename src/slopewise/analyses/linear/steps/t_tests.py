"""The lines of a t test and its interval, wherever one is needed."""

from fractions import Fraction

from slopewise.analyses.linear.steps.lines import (
    Quantity,
    interval_line,
    line,
    places_for,
    rough,
    statistic,
)
from slopewise.analyses.linear.steps.working import Inferred
from slopewise.document.maths import Mark, Maths, Space, Symbol, maths, row
from slopewise.document.numbers import brief, fixed
from slopewise.prose.phrases import level_percent

T_STAR, Z_STAR = (row(Symbol(letter), Mark("*")) for letter in "tz")


def degrees(df: float) -> str:
    return f"{df:,.0f}" if df == round(df) else brief(df, 5)


def critical(found: Inferred) -> Quantity:
    return rough(T_STAR, found.critical, 4)


def t_interval(name: str, found: Inferred, centre: Quantity, error: Quantity) -> Maths:
    operands = {"centre": centre, "t": critical(found), "error": error}
    return limits_line(name, found, found.limits, "{centre} ± {t} * {error}", **operands)


def limits_line(
    name: str,
    test: Inferred,
    limits: tuple[Fraction, Fraction],
    template: str,
    /,
    **operands: Quantity,
) -> Maths:
    """An interval at the test's level or, if the test is one-sided, just its bound."""
    level = level_percent(test.level)
    if not test.side:
        return interval_line(f"{level} {name}", limits, template, **operands)
    end, sign, limit = ("lower", "-", limits[0]) if test.side > 0 else ("upper", "+", limits[1])
    bound = Quantity(row(f"{level} {end} bound"), limit, places_for((limits[1] - limits[0]) / 2, 4))
    return line(bound, template.replace("±", sign), **operands)


def critical_line(found: Inferred) -> Maths:
    sides = ", one-sided," if found.side else ""
    entry = f"for {level_percent(found.level)}{sides} and {degrees(found.df)} df"
    return critical(found).named(row(T_STAR, Space(), entry)).stated()


def t_tail(found: Inferred) -> Maths:
    area = {0: "2 * P(t_{} > {})", 1: "P(t_{} > {})", -1: "P(t_{} < {})"}[found.side]
    t = statistic("t", found.t if found.side else abs(found.t)).text(2)
    return p_line(maths(area, degrees(found.df).replace(",", ""), t), found.p_value)


def f_tail(f: Quantity, df: int, df_residual: int, p: float) -> Maths:
    return p_line(maths("P(F({}, {}) > {})", df, df_residual, f.text(2)), p)


def p_line(tail: Maths, p: float) -> Maths:
    if p < 1e-4:
        return maths("p = {} < 0.0001", tail)
    return maths("p = {} ≈ {}", tail, fixed(p, 4))
