"""The lines of a t test and its interval, wherever one is needed."""

from slopewise.analyses.linear.steps.lines import Quantity, interval_line, rough, statistic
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
    return interval_line(
        f"{level_percent(found.level)} {name}",
        found.limits,
        "{centre} ± {t} * {error}",
        centre=centre,
        t=critical(found),
        error=error,
    )


def critical_line(found: Inferred) -> Maths:
    entry = f"for {level_percent(found.level)} and {degrees(found.df)} df"
    return critical(found).named(row(T_STAR, Space(), entry)).stated()


def t_tail(found: Inferred) -> Maths:
    size = statistic("t", abs(found.t)).text(2)
    return p_line(
        maths("2 * P(t_{} > {})", degrees(found.df).replace(",", ""), size), found.p_value
    )


def f_tail(f: Quantity, df: int, df_residual: int, p: float) -> Maths:
    return p_line(maths("P(F({}, {}) > {})", df, df_residual, f.text(2)), p)


def p_line(tail: Maths, p: float) -> Maths:
    if p < 1e-4:
        return maths("p = {} < 0.0001", tail)
    return maths("p = {} ≈ {}", tail, fixed(p, 4))
