"""Numbers as people read them. Every document rounds through these."""

import math
from decimal import Decimal

ABSENT = "–"


def number(value: float | None, digits: int = 4) -> str:
    """`digits` significant figures, but never rounding a whole part: 0.1915, 28.30, 12,346."""
    if value is None or math.isnan(value):
        return ABSENT
    if value == 0 or math.isinf(value):
        return "0" if value == 0 else "∞" if value > 0 else "−∞"
    magnitude = int(f"{value:.{digits - 1}e}".partition("e")[2])
    if -5 <= magnitude < 12:
        return fixed(value, max(0, digits - 1 - magnitude))
    return f"{value:.{digits - 1}e}".replace("-", "−")


def brief(value: float | None, digits: int = 4) -> str:
    """As `number`, without trailing zeros: for data values and for prose."""
    mantissa, e, exponent = number(value, digits).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    if value is not None and abs(value) < 10_000:  # years and the like take no comma
        mantissa = mantissa.replace(",", "")
    return mantissa + e + exponent


def fixed(value: float | Decimal | None, decimals: int) -> str:
    if value is None or math.isnan(value):
        return ABSENT
    return f"{value:z,.{decimals}f}".replace("-", "−")


def percent(share: float, decimals: int = 0) -> str:
    """With up to two decimals where fewer would make some look like none, or most like all."""
    telling = (more for more in range(decimals, 3) if round(100 * share, more) not in (0, 100))
    return fixed(100 * share, next(telling, decimals)) + "%"


def p_value(p: float | None) -> str:
    """For a table: 0.035, <0.001. A p just under 0.05 keeps the digits that show it."""
    if p is None or math.isnan(p):
        return ABSENT
    if p < 0.001:
        return "<0.001"
    return f"{math.floor(p * 1e4) / 1e4:.4f}" if 0.0495 <= p < 0.05 else f"{p:.3f}"


def p_equals(p: float | None) -> str:
    """For a sentence: p = 0.035, p < 0.001."""
    shown = p_value(p)
    return f"p < {shown[1:]}" if shown.startswith("<") else f"p = {shown}"
