"""Estimates and their limits, rounded to what their uncertainty supports."""

import math

from slopewise.document.numbers import ABSENT, brief, fixed, number
from slopewise.effects.estimates import Estimate, exists


def matched(*values: float, error: float) -> list[str]:
    """Numbers to the same decimal place: that of the third figure of their error."""
    if not 1e-5 < error < 1e10:
        return [number(value) if error else brief(value, 7) for value in values]
    decimals = max(0, 2 - math.floor(math.log10(error)))
    return [number(value) if math.isinf(value) else fixed(value, decimals) for value in values]


def interval(estimate: Estimate) -> str:
    if not exists(estimate.std_error):
        return ABSENT
    return " to ".join(matched(estimate.conf_low, estimate.conf_high, error=estimate.std_error))


def lopsided_estimate(estimate: float, low: float | None, high: float | None) -> str:
    """To the decimal place of its interval."""
    error = _error(estimate, low, high)
    return matched(estimate, error=error)[0] if error else brief(estimate, 5)


def lopsided_limits(estimate: float, low: float | None, high: float | None) -> str:
    """An interval that may be lopsided, or open on either side."""
    error = _error(estimate, low, high)
    return span_text(_limit_text(estimate, low, error), _limit_text(estimate, high, error), "more")


def span_text(lower: str | None, upper: str | None, beyond: str) -> str:
    if lower and upper:
        return f"{lower} to {upper}"
    return f"{lower} or {beyond}" if lower else f"up to {upper}" if upper else "no limits"


def _limit_text(estimate: float, end: float | None, error: float) -> str | None:
    if end is None or math.isnan(end):
        return None
    # A limit far from the estimate needs no more figures than a near one.
    is_far, is_tiny = 0 < 100 * error < abs(end - estimate), 0 < abs(end) < error / 10
    return number(end, 3) if is_far or is_tiny else matched(end, error=error)[0]


def _error(estimate: float, *ends: float | None) -> float:
    """What a standard error would be, judging by the nearer limit."""
    reaches = (abs(end - estimate) / 2 for end in ends if end is not None)
    return min((reach for reach in reaches if reach > 0), default=0.0)


def estimate_text(estimate: Estimate, width: float | None = None) -> str:
    """'−402 (−617 to −186)'"""
    if not exists(estimate.estimate):
        return ABSENT
    value, low, high = rounded_ends(estimate, width)
    return f"{value} ({low} to {high})" if estimate.std_error > 0 else value


def rounded_ends(estimate: Estimate, width: float | None = None) -> list[str]:
    """The estimate and its limits, to two figures of half the interval's width, or half `width`."""
    own = estimate.width
    ends = estimate.estimate, estimate.conf_low, estimate.conf_high
    return matched(*ends, error=5 * min(width or own, 5 * own))


def rounded_sizes(estimate: float, lower: float, upper: float) -> list[str]:
    """Without their signs, for a sentence that says "higher" or "lower"."""
    sizes, half = [abs(value) for value in (estimate, lower, upper)], (upper - lower) / 2
    if not 1e-4 < half < 1e10:
        return [brief(size) for size in sizes]
    decimals = max(0, 1 - math.floor(math.log10(half)))

    def shown(size: float) -> str:
        """One that would read as zero, which is neither of those, gets its first figure."""
        more = (places for places in range(decimals, decimals + 3) if round(size, places))
        return fixed(size, next(more, decimals))

    return list(map(shown, sizes))
