"""Correlations as a page: the finding, the tables, and for two variables the regression line."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from slopewise.analyses.correlation import wording
from slopewise.analyses.correlation.correlating import Correlated
from slopewise.analyses.correlation.wording import SYMBOLS, coefficient, limits
from slopewise.document.blocks import (
    Block,
    Bullets,
    Document,
    Equation,
    Heading,
    Paragraph,
    Table,
)
from slopewise.document.maths import maths, signed_sum
from slopewise.document.numbers import ABSENT, brief, fixed, number, p_value, percent
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Indexes
from slopewise.prose.phrases import capitalised, finding_paragraph
from slopewise.prose.survey import design_phrase
from slopewise.prose.tables import level_name, notes_section, sentence

_MOST_ON_SCREEN = 30
_WIDEST_MATRIX = 12
_MOST_MATRICES = 4


def correlation_document(correlated: Correlated) -> Document:
    blocks = [
        finding_block(correlated),
        *table_blocks(correlated, _MOST_ON_SCREEN),
        *line_blocks(correlated),
        *remark_blocks(correlated, hints=bool(correlated.parts)),
        *notes_section(correlated.notes),
    ]
    return Document(title(correlated), blocks)


def title(correlated: Correlated) -> str:
    count, n = len(correlated.nodes), correlated.pairs.n
    subject = wording.pair_phrase(correlated, 0) if count == 2 else f"{count:,} variables"
    if correlated.groups:
        return sentence(
            f"{wording.kind(correlated)}: {subject}, by {wording.group_label(correlated)}"
        )
    size = f"{n.min():,.0f}" + (f" to {n.max():,.0f}" if n.max() > n.min() else "")
    return sentence(f"{wording.kind(correlated)}: {subject} (n = {size})")


def finding_block(correlated: Correlated) -> Paragraph:
    return finding_paragraph(*wording.headline(correlated))


def remark_blocks(correlated: Correlated, hints: bool = False) -> list[Block]:
    return [Heading("Keep in mind"), Bullets(list(wording.remarks(correlated, hints)))]


def table_blocks(correlated: Correlated, most: int, captioned: bool = False) -> Iterator[Block]:
    """A table of more than `most` rows is cut to its most telling ones."""
    if 2 < len(correlated.nodes) <= _WIDEST_MATRIX and len(correlated.groups) <= _MOST_MATRICES:
        yield Heading("Matrix")
        yield from (
            _matrix_table(correlated, group) for group in range(len(correlated.groups) or 1)
        )
    if len(correlated.nodes) > 2:
        yield Heading("Pairs")
    table = _pairs_table(correlated, most)
    is_exhibit = captioned and len(correlated.pairs.n) > 1
    yield replace(table, caption=title(correlated)) if is_exhibit else table
    if correlated.differences:
        yield Heading("The groups compared")
        yield _differences_table(correlated, most)


def _matrix_table(correlated: Correlated, group: int) -> Table:
    """The lower triangle. Columns go by number, so that long names do not widen it."""
    matrix, names = correlated.correlations(group), wording.labels(correlated)
    count = len(names)
    rows = [
        [f"{i + 1}. {name}", *(coefficient(r, 2) for r in matrix[i, :i]), *[""] * (count - 1 - i)]
        for i, name in enumerate(names)
    ]
    caption = (
        capitalised(wording.group_phrase(correlated, group), correlated.naming)
        if correlated.groups
        else None
    )
    return Table(["Variable", *map(str, range(1, count))], rows, "l" + "r" * (count - 1), caption)


def _pairs_table(correlated: Correlated, most: int) -> Table:
    pairs, request = correlated.pairs, correlated.request
    shown, cut = _shortened(wording.strongest(correlated), most, "strongest")
    words: dict[str, list[str]] = {}
    if correlated.groups:
        words["Group"] = [correlated.groups[group] for group in pairs.group[shown]]
    words |= _pair_columns(correlated, shown)
    numbers = {
        "n": [f"{n:,.0f}" for n in pairs.n[shown]],
        SYMBOLS[request.method]: list(map(coefficient, pairs.estimate[shown])),
        level_name(request.level): list(map(limits, pairs.conf_low[shown], pairs.conf_high[shown])),
    }
    if len(correlated.nodes) == 2:
        numbers[correlated.statistic] = [_statistic(value) for value in pairs.statistic[shown]]
        if correlated.statistic == "t":
            numbers["df"] = [f"{df:,.0f}" if df > 0 else ABSENT for df in pairs.df[shown]]
    numbers["p"] = list(map(p_value, pairs.p_value[shown]))
    if len(pairs.n) > 1:
        numbers["Holm p"] = list(map(p_value, pairs.p_holm[shown]))
    against = f"Tests are against a correlation of {brief(request.rho)}." if request.rho else ""
    if request.side:
        against = (
            "Tests and intervals are one-sided, for the alternative that the correlation "
            f"{wording.against(correlated)}."
        )
    design = ""
    if correlated.columns and (survey := correlated.columns.survey):
        weighted = "r is weighted, and n is not. " if request.sampling_weights else ""
        design = f"{weighted}Errors follow the design: {design_phrase(survey, correlated.naming)}."
    return _table(words, numbers, against, design, cut)


def _differences_table(correlated: Correlated, most: int) -> Table:
    found, groups, one_pair = correlated.differences, correlated.groups, len(correlated.nodes) == 2
    assert found is not None
    shown, cut = _shortened(np.argsort(found.p_value, kind="stable"), most, "clearest")
    statistics = list(map(_statistic, found.statistic[shown]))
    if len(groups) == 2:
        ranges = list(map(limits, found.conf_low[shown], found.conf_high[shown]))
        differences = [fixed(value, 3) for value in found.estimate[shown]]
        numbers = {"Difference": differences, level_name(correlated.request.level): ranges}
        numbers |= {"z": statistics} if one_pair else {}
        meaning = f"The difference is {groups[1]} minus {groups[0]}."
    else:
        numbers = {"χ²": statistics, "df": [fixed(df, 0) for df in found.df[shown]]}
        meaning = "The test is that every group has the same correlation."
    numbers["p"] = list(map(p_value, found.p_value[shown]))
    if not one_pair:
        numbers["Holm p"] = list(map(p_value, found.p_holm[shown]))
    words = _pair_columns(correlated, shown)
    return _table(words, numbers, meaning, "The groups must hold different people.", cut)


def _pair_columns(correlated: Correlated, shown: Indexes) -> dict[str, list[str]]:
    """A single pair is named in the title."""
    pairs, names = correlated.pairs, wording.labels(correlated)
    if len(names) == 2:
        return {}
    return {
        "Variable": [names[x] for x in pairs.x[shown]],
        "With": [names[y] for y in pairs.y[shown]],
    }


def _shortened(best_first: Indexes, most: int, adjective: str) -> tuple[Indexes, str]:
    if len(best_first) <= most:
        return np.arange(len(best_first)), ""
    remark = f"The {most} {adjective} of {len(best_first):,}. {Mention('json')} has them all."
    return best_first[:most], remark


def _table(words: dict[str, list[str]], numbers: dict[str, list[str]], *footnotes: str) -> Table:
    rows = list(zip(*words.values(), *numbers.values(), strict=True))
    align, footnote = "l" * len(words) + "r" * len(numbers), " ".join(filter(None, footnotes))
    return Table([*words, *numbers], rows, align, footnote=footnote or None)


def _statistic(value: float) -> str:
    return fixed(value, 2) if abs(value) < 1e3 else number(value)


def line_blocks(correlated: Correlated) -> Iterator[Block]:
    """Pearson's r and the least-squares line are one calculation, seen two ways."""
    if (line := correlated.line) is None:
        return
    (x, y), r = wording.labels(correlated), correlated.pairs.estimate[0]
    # An intercept that cancels most of slope × x needs more figures for the line to stay usable.
    digits = min(15, 4 + round(math.log10(max(1, abs(line.mean_x) / line.sd_x / 10))))
    terms = [(brief(line.intercept, digits), None), (brief(line.slope, digits), x)]
    numbers = (coefficient(r, 4), *map(brief, (line.sd_y, line.sd_x, line.slope)))
    yield Heading("The tie to the regression line")
    yield Equation(
        [
            maths("b = r * s_y / s_x = {} * {} / {} = {}", *numbers),
            maths("hat({y}) = {line}", y=y, line=signed_sum(terms)),
            maths("R^2 = r^2 = {}", coefficient(r * r, 4)),
        ]
    )
    share = "over 99%" if 0.99 < r * r < 1 else "under 1%" if 0 < r * r < 0.01 else percent(r * r)
    same = correlated.statistic == "t" and abs(r) < 1 and not correlated.request.side
    yield Paragraph(
        f"The line accounts for {share} of the variation in {y}."
        + (" The test of its slope has the same t and p as the test of r." if same else "")
    )
