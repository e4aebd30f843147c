"""Table 1: who was studied. It has no p-values, which reporting guidelines advise against."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from slopewise.design.census import Categories, Census, Column, Numbers
from slopewise.design.naming import Naming
from slopewise.document.blocks import Table
from slopewise.document.numbers import ABSENT, brief, fixed, percent
from slopewise.prose.labels import label, titled
from slopewise.prose.phrases import capitalised, level_titles

MOST_LEVELS = 12
_FEW_VALUES = 6


def table_one(census: Census, naming: Naming, caption: str, remarks: Sequence[str] = ()) -> Table:
    sizes = [*census.groups.values(), census.n]
    named = [name for name in census.groups if name is not None]
    titles = level_titles(named, census.by, naming) if census.by else {}
    names = ["Missing" if name is None else titles.get(name, name) for name in census.groups]
    header = [f"{name} (n = {n:,})" for name, n in zip([*names, "All"], sizes, strict=True)]
    columns = [column for column in census.columns if column.node != census.by]
    rows = [row for column in columns for row in _rows(column, naming, int(census.n >= 1000))]
    notes = list(remarks)
    if any(_is_skewed(column) and not _few_values(column) for column in columns):
        notes.append("Skewed measurements have a median and interquartile range (IQR).")
    if any(column.overall.missing for column in columns):
        notes.append("Percentages are of those with a value.")
    if census.is_weighted:
        notes.append("Numbers of people are unweighted. Every other figure is weighted.")
    by = f", by {label(census.by, naming)}" if census.by else ""
    align = "l" + "r" * len(header)
    return Table(
        ["Characteristic", *header], rows, align, caption + by, None, " ".join(notes) or None
    )


def day(days: float) -> str:
    return ABSENT if math.isnan(days) else str(np.datetime64(math.floor(days), "D"))


def mean_and_sd(found: Numbers, scale: float) -> list[str]:
    """To two figures of `scale`, an SD, or to three if it starts with 1 or 2."""
    if not 1e-4 < scale < 1e10:
        return [brief(found.mean), brief(found.sd)]
    decimals = max(0, 1 - math.floor(math.log10(scale / 3)))
    return [fixed(found.mean, decimals), fixed(found.sd, decimals)]


def _rows(column: Column, naming: Naming, decimals: int) -> Iterator[list[str]]:
    """`decimals` are for percentages."""
    parts = [*column.groups, column.overall]
    numbers = [part for part in parts if isinstance(part, Numbers)]
    if numbers and (codes := _few_values(column)):
        counted = [part.counted(codes) for part in numbers]
        name = capitalised(titled(column.node, naming), naming)
        yield from _levels(name, {code: code for code in codes}, counted, decimals)
    elif numbers:
        measure, cells = number_cells(column, numbers, decimals)
        yield [f"{capitalised(titled(column.node, naming), naming)}, {measure}", *cells]
    else:
        name = capitalised(label(column.node, naming), naming)
        titles = level_titles(column.levels, column.node, naming)
        yield from _levels(name, titles, [p for p in parts if isinstance(p, Categories)], decimals)
    if column.overall.missing:
        yield ["  Missing", *(f"{part.missing:,}" for part in parts)]


def number_cells(
    column: Column, parts: Sequence[Numbers], decimals: int = 0
) -> tuple[str, list[str]]:
    overall = parts[-1]
    if column.kind == "date":
        return "range", [f"{day(p.low)} to {day(p.high)}" if p.n else ABSENT for p in parts]
    if _is_indicator(overall):
        return "n (%)", [_ones(part, decimals) for part in parts]
    if _is_skewed(column):
        each = _quartiles(parts)
        cells = [f"{median} ({low} to {high})" for low, median, high in each]
        return "median (IQR)", [c if p.n else ABSENT for c, p in zip(cells, parts, strict=True)]
    cells = ["{} ({})".format(*mean_and_sd(p, overall.sd)) if p.n else ABSENT for p in parts]
    return "mean (SD)", cells


def _quartiles(parts: Sequence[Numbers]) -> list[list[str]]:
    """All to the same decimals: three figures of the overall median, or fewer if that is exact."""
    values = [abs(value) for part in parts if part.n for value in part.quartiles if value]
    if not values or min(values) < 1e-4 or max(values) > 1e6:
        return [[brief(value, 3) for value in part.quartiles] for part in parts]
    typical = abs(parts[-1].quartiles[1]) or max(values)
    most = max(0, 2 - math.floor(math.log10(typical)), -math.floor(math.log10(min(values))))
    exact = (k for k in range(most) if all(round(x, k) == round(x, most) for x in values))
    decimals = next(exact, most)
    return [[fixed(value, decimals) for value in part.quartiles] for part in parts]


def _levels(
    name: str, levels: Mapping[str, str], parts: Sequence[Categories], decimals: int
) -> Iterator[list[str]]:
    counts = [part.counts for part in parts if part.counts is not None]
    if len(counts) < len(parts) or len(levels) > MOST_LEVELS:
        sizes = ("many" if part.counts is None else f"{len(part.counts):,}" for part in parts)
        yield [f"{name}, different values", *sizes]
        return
    yield [f"{name}, n (%)", *[""] * len(parts)]
    for level, title in levels.items():
        yield [
            f"  {title}",
            *(
                _share(found[level], found.total(), part.share(level), decimals)
                for found, part in zip(counts, parts, strict=True)
            ),
        ]


def _few_values(column: Column) -> dict[str, float]:
    """Each value by name, if there are so few that counts say more than a mean."""
    found = column.overall
    if not isinstance(found, Numbers) or column.kind == "date" or _is_indicator(found):
        return {}
    if not found.n or not found.exact or len(np.unique(found.held[0][0][:200])) > _FEW_VALUES:
        return {}
    values = np.unique(found.values()[0]).tolist()
    is_few = len(values) <= min(_FEW_VALUES, found.n / 3)
    return {brief(value, 7): value for value in values} if is_few else {}


def _share(count: int, total: int, share: float, decimals: int) -> str:
    return f"{count:,} ({percent(share, decimals)})" if total else ABSENT


def _is_indicator(found: Numbers) -> bool:
    return found.whole and (found.low, found.high) == (0, 1)


def _is_skewed(column: Column) -> bool:
    """Hildebrand's rule: the mean and the median differ by more than a fifth of an SD."""
    found = column.overall
    if not isinstance(found, Numbers) or column.kind == "date" or _is_indicator(found):
        return False
    return found.n >= 10 and abs(found.mean - found.quartiles[1]) > found.sd / 5


def _ones(indicator: Numbers, decimals: int) -> str:
    own = indicator.unweighted or indicator
    return _share(round(own.mean * own.n) if own.n else 0, own.n, indicator.mean, decimals)
