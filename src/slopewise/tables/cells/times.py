"""Times of day and durations written with colons, as hours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from slopewise.mentions import Mention
from slopewise.tables.cells.text import CellError, Conventions, as_missing, first, quoted, tidied

# What --date-format can say of 12:30.
TWO_PARTS = ("h:mm", "m:ss")
_TIME = (
    r"^(?P<sign>[-−])?(?P<first>[0-9]{1,6}):(?P<second>[0-5][0-9])(?::(?P<third>[0-5][0-9]))?"
    r"(?P<fraction>[.,][0-9]+)? ?(?P<half>[AaPp]\.?[Mm]\.?)?$"
)


@dataclass(frozen=True)
class Times:
    """Reads h:mm:ss. Two numbers are `in_minutes` and seconds, or else hours and minutes."""

    conventions: Conventions
    in_minutes: bool = False

    def read(self, cells: pl.Series) -> pl.Series:
        text = tidied(cells, self.conventions.missing)
        parts = text.str.extract_groups(_TIME).struct.unnest()
        lead, second, third = (pl.col(k).cast(pl.Float64) for k in ("first", "second", "third"))
        fraction = pl.col("fraction").str.replace(",", ".").cast(pl.Float64).fill_null(0)
        half = pl.col("half").str.contains("[Pp]").cast(pl.Float64)
        lead = pl.when(half.is_null()).then(lead).when(lead <= 12).then(lead % 12 + 12 * half)
        unit = pl.when(half.is_null() & self.in_minutes).then(1).otherwise(60)
        seconds = (3600 * lead + 60 * second + third + fraction).fill_null(
            unit * (60 * lead + second + fraction)
        )
        signed = pl.when(pl.col("sign").is_null()).then(seconds).otherwise(-seconds)
        values = parts.select(signed / 3600).to_series()
        if (stray := values.is_null() & text.is_not_null()).any():
            cell = text[first(stray)]
            raise CellError(
                f"Column '{cells.name}' has {quoted(cell)} among its times",
                first(stray),
                f"Give {Mention('correct')} its time, or {as_missing(cells.name, [cell])} if it "
                f"means missing. If the column holds categories, give "
                f"{Mention('as_text', quoted(cells.name))}.",
                "missing",
            )
        unsure = parts["third"].is_null() & parts["half"].is_null() & text.is_not_null()
        if self.conventions.date_format not in TWO_PARTS and unsure.any():
            raise CellError(
                f"Column '{cells.name}' has {quoted(text[first(unsure)])}",
                first(unsure),
                f"Give {Mention('date_format', 'h:mm')} if that is hours and minutes, "
                f"{Mention('date_format', 'm:ss')} if it is minutes and seconds, or "
                f"{Mention('as_text', quoted(cells.name))} if the column holds categories.",
                "date_format",
            )
        return values


def times_reading(words: Sequence[str], said: Conventions, few: bool) -> Times | None:
    """`few` recurring values such as 1:10 and 1:20 are categories, unless the user says not."""
    found = [match for word in words if ":" in word and (match := re.match(_TIME, word))]
    if any(re.fullmatch("[0-9]+:(?:[0-9]|[6-9][0-9]|[0-9]{3,})", word) for word in words):
        return None  # ratios or titres, such as 1:8
    evident = any(match["third"] or match["half"] for match in found)
    if 2 * len(found) <= len(words) or (few and not evident and said.date_format not in TWO_PARTS):
        return None
    return Times(said, said.date_format == "m:ss")
