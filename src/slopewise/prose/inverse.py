"""Inverse predictions, for a line or a curve."""

from collections.abc import Iterator
from typing import Any

from slopewise.document.blocks import Block, Heading, Paragraph, Table
from slopewise.document.numbers import ABSENT, brief
from slopewise.effects.inverse import Inverse, date_text
from slopewise.mentions import Mention
from slopewise.prose.intervals import lopsided_estimate, lopsided_limits, span_text
from slopewise.prose.labels import label, titled, unit
from slopewise.prose.predictions import MOST_ROWS
from slopewise.prose.tables import level_name
from slopewise.prose.wording import with_unit

_MOST_SENTENCES = 4
_WHOSE = {"pred": "for one reading", "conf": "for the mean"}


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
        yield Paragraph(
            f"Shown: {MOST_ROWS} of {inverse.table.height:,}. {Mention('json')} gives them all."
        )
    if "pred" in inverse.bands:
        yield Paragraph(
            "Use the wider interval for one new measurement, which has its own error. The narrower "
            "is for where the mean itself reaches that value."
        )


def inverse_results(inverse: Inverse) -> Iterator[str]:
    """For a paper. Many readings are left to their table."""
    design, level = inverse.design, level_name(inverse.level)
    outcome, (name,) = design.terms.outcome, design.predictors
    is_date = design.mask.selection.kinds[name] == "date"
    for row in inverse.table.to_dicts() if inverse.table.height <= _MOST_SENTENCES else ():
        if row["estimate"] is None:
            continue
        value, estimate, *spans = _cells(row | {"extrapolated": False}, inverse.bands, is_date)
        limits = (f"{span} {_WHOSE[band]}" for span, band in zip(spans, inverse.bands, strict=True))
        yield (
            f"The fitted {label(outcome, design.naming)} reached "
            f"{with_unit(value, unit(outcome, design.naming))} where {design.naming.label(name)} "
            f"was {with_unit(estimate, design.naming.unit(name))} ({level} {'; '.join(limits)})"
            f"{', outside the data' if row['extrapolated'] else ''}."
        )


def _cells(row: dict[str, Any], bands: tuple[str, ...], is_date: bool) -> list[str]:
    outcome, estimate = brief(row["outcome"], 6), row["estimate"]
    if estimate is None:
        return [outcome, "see the notes", *[ABSENT] * len(bands)]
    ends = [(row[f"{band}_low"], row[f"{band}_high"]) for band in bands]
    if is_date:
        shown = date_text(estimate)
        days = ([None if x is None else date_text(x) for x in pair] for pair in ends)
        spans = [span_text(first, last, "later") for first, last in days]
    else:
        shown = lopsided_estimate(estimate, row["conf_low"], row["conf_high"])
        spans = [lopsided_limits(estimate, *pair) for pair in ends]
    return [outcome, shown + "*" * row["extrapolated"], *spans]
