"""Inverse predictions, for a line or a curve."""

import math
from collections.abc import Iterator
from typing import Any

from slopewise.document.blocks import Block, Heading, Paragraph, Table
from slopewise.document.numbers import ABSENT, brief, number
from slopewise.explain.labels import titled
from slopewise.explain.predictions import MOST_ROWS
from slopewise.explain.tables import level_name, matched
from slopewise.inference.inverse import Inverse, date_text


def inverse_blocks(inverse: Inverse) -> Iterator[Block]:
    design, table = inverse.design, inverse.table.head(MOST_ROWS)
    (name,) = design.predictors
    level = level_name(inverse.level)
    titles = {"pred": f"One reading: {level}", "conf": f"Known mean: {level}"}
    header = [titled(design.terms.outcome, design.naming), design.naming.titled(name)]
    header += [titles[band] for band in inverse.bands]
    is_date = design.mask.selection.kinds[name] == "date"
    rows = [_cells(row, inverse.bands, is_date) for row in table.iter_rows(named=True)]
    footnote = "* Outside the fitted data." if table["extrapolated"].any() else None
    yield Heading(f"Reading {design.naming.label(name)} from the fit", 2)
    yield Table(header, rows, "r" * len(header), footnote=footnote)
    if inverse.table.height > MOST_ROWS:
        yield Paragraph(f"Shown: {MOST_ROWS} of {inverse.table.height:,}. --json gives them all.")
    if "pred" in inverse.bands:
        yield Paragraph(
            "Use the wider interval for one new measurement, which has its own error. The narrower "
            "is for where the mean itself reaches that value."
        )


def _cells(row: dict[str, Any], bands: tuple[str, ...], is_date: bool) -> list[str]:
    outcome, estimate = brief(row["outcome"], 6), row["estimate"]
    if estimate is None:
        return [outcome, "see the notes", *[ABSENT] * len(bands)]
    ends = [(row[f"{band}_low"], row[f"{band}_high"]) for band in bands]
    if is_date:
        shown = date_text(estimate)
        days = ([None if x is None else date_text(x) for x in pair] for pair in ends)
        spans = [_span(first, last, "later") for first, last in days]
    else:
        shown = estimate_text(estimate, row["conf_low"], row["conf_high"])
        spans = [limits_text(estimate, *pair) for pair in ends]
    return [outcome, shown + "*" * row["extrapolated"], *spans]


def estimate_text(estimate: float, low: float | None, high: float | None) -> str:
    """To the decimal place of its interval."""
    error = _error(estimate, low, high)
    return matched(estimate, error=error)[0] if error else brief(estimate, 5)


def limits_text(estimate: float, low: float | None, high: float | None) -> str:
    """An interval that may be lopsided, or open on either side."""
    error = _error(estimate, low, high)
    return _span(_limit_text(estimate, low, error), _limit_text(estimate, high, error), "more")


def _span(lower: str | None, upper: str | None, beyond: str) -> str:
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
