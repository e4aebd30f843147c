"""What a column holds, in a line."""

import math
from collections.abc import Iterator

from slopewise.design.census import MOST_LEVELS, Categories, Column, Numbers
from slopewise.design.inventory import Described
from slopewise.document.numbers import brief
from slopewise.formula.syntax import Name
from slopewise.notes import listing
from slopewise.prose.table_one import day, mean_and_sd

REFUSED = "not read"
_TYPES = {"number": "number", "text": "category", "logical": "true/false", "date": "date"}
_MOST_NAMED = 8


def columns_of(described: Described) -> Iterator[tuple[str, Column | None]]:
    """Every column in order, with `None` for one that was refused."""
    read = {column.node: column for column in described.census.columns}
    return ((name, read.get(Name(name))) for name in described.names)


def type_name(column: Column) -> str:
    return _TYPES[column.kind]


def summary_text(column: Column) -> str:
    found = column.overall
    if isinstance(found, Categories):
        return _categories(column, found) if found.n else "no values"
    infinite = f"; {found.infinite:,} infinite" if found.infinite else ""
    if not found.n:
        return f"no finite values{infinite}" if infinite else "no values"
    low, high = (day(x) if column.kind == "date" else brief(x, 7) for x in (found.low, found.high))
    if found.low == found.high:
        return f"always {low}{infinite}"
    if column.kind == "date":
        return f"{low} to {high}, median {day(found.quartiles[1])}"
    if found.whole and found.high - found.low == 1:
        upper = round(((found.unweighted or found).mean - found.low) * found.n)
        return f"{low} ({found.n - upper:,}) and {high} ({upper:,}){infinite}"
    (mean, sd), median = mean_and_sd(found, found.sd), brief(found.quartiles[1], 7)
    if not found.whole:
        low, median, high = (
            _measured(x, found) for x in (found.low, found.quartiles[1], found.high)
        )
    return f"{low} to {high}, median {median}, mean {mean}, SD {sd}{infinite}"


def _measured(value: float, found: Numbers) -> str:
    """To the third figure of the interquartile range. A value near zero keeps two of its own."""
    spread = found.quartiles[2] - found.quartiles[0] or found.high - found.low
    if not value or not math.isfinite(spread):
        return brief(value)
    return brief(
        value, max(2, 3 + math.floor(math.log10(abs(value))) - math.floor(math.log10(spread)))
    )


def seldom_repeats(column: Column) -> bool:
    """Such values may be people's names, which a summary has no need to show."""
    found = column.overall
    too_many = isinstance(found, Categories) and found.counts is None
    return too_many or len(column.levels) > max(_MOST_NAMED, found.n / 2)


def _categories(column: Column, found: Categories) -> str:
    counts, levels = found.counts, column.levels
    if counts is None:
        return f"over {MOST_LEVELS:,} different values"
    if seldom_repeats(column):
        return f"{len(levels):,} different values"
    named = (f"{level} ({counts[level]:,})" for level in levels[:_MOST_NAMED])
    return listing(named, len(levels), _MOST_NAMED)
