"""Repeated-measures correlations in words and as a picture."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from slopewise.analyses.correlation.wording import adjusted_for, data_sentences
from slopewise.analyses.within.correlation.correlating import WithinCorrelated
from slopewise.document.blocks import Block, Figure, Paragraph, Table
from slopewise.document.numbers import ABSENT, brief, fixed, p_equals, p_value
from slopewise.notes import counted, listing
from slopewise.prose.labels import label
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.tables import level_name

_MOST_ROWS = 60
_MOST_NAMED = 2


def title(found: WithinCorrelated) -> str:
    return f"Repeated-measures correlation, within each {found.unit}"


def finding(found: WithinCorrelated, verb: str = "is") -> str:
    request, pairs = found.request, _labelled(found)
    lead = f"Within each {found.unit}{adjusted_for(found.grouped.columns)}"
    if len(pairs) == 1:
        (pair,) = pairs
        details = [f"{level_name(request.level)} {_limits(pair)}"] * (pair["conf_low"] is not None)
        if pair["p_value"] is not None:
            details.append(p_equals(pair["p_value"]) + _against(found, "against"))
        brackets = f" ({'; '.join(details)})" if details else ""
        return (
            f"{lead}, the correlation of {pair['x']} with {pair['y']} {verb} "
            f"r = {fixed(pair['estimate'], decimals_for(pair))}{brackets}."
        )
    tested = [pair for pair in pairs if pair["p_holm"] is not None]
    clear = [pair for pair in tested if pair["p_holm"] < 1 - request.level]
    clear.sort(key=lambda pair: -abs(pair["estimate"]))
    other = _against(found, "other than")
    evidence, some = ("evidence", f"{len(clear):,}") if clear else ("no clear evidence", "any")
    text = (
        f"{lead}, there {verb} {evidence} of a correlation{other} for {some} of "
        f"{counted(len(tested), 'pair')}, after Holm's adjustment"
    )
    named = (f"{one['x']} with {one['y']} (r = {fixed(one['estimate'], 2)})" for one in clear)
    return f"{text}: {listing(named, most=_MOST_NAMED)}." if clear else f"{text}."


def blocks(found: WithinCorrelated) -> Iterator[Block]:
    yield finding_paragraph(finding(found))
    yield _table(found)
    yield Paragraph(
        f"This asks whether the two rise and fall together in the same {found.unit}, and takes "
        "the slope to be the same in all. It says nothing of whether those with higher values of "
        "one have higher values of the other."
    )


def methods(found: WithinCorrelated) -> Iterator[str]:
    columns = found.grouped.columns
    yield (
        f"Association within each {found.unit} was measured by the repeated-measures correlation "
        f"(Bland and Altman 1995){adjusted_for(columns)}, with intervals by Fisher's z."
    )
    yield from data_sentences(found.request, columns)
    if found.pairs.height > 1:
        yield "Each pair used its own complete rows, and p-values were adjusted by Holm's method."


def results(found: WithinCorrelated) -> Iterator[str]:
    n, levels = found.pairs.select("n", "levels").max().row(0)
    most = "up to " if found.pairs["n"].n_unique() > 1 else ""
    yield f"There were {most}{n:,} observations on {levels:,} levels of {found.unit}."
    yield finding(found, "was")


def strongest_figure(found: WithinCorrelated) -> Figure:
    from slopewise.analyses.within.figures import parallel_lines
    from slopewise.analyses.within.fit import Absorption

    grouped, at = found.grouped, found.pairs["estimate"].abs().arg_max() or 0
    x, y = (int(side[at]) for side in grouped.pairs)
    sample = grouped.sample_of([x, y])
    sizes, slope = Absorption.of(grouped.groups, sample).sizes, found.pairs["slope"][at]
    figure = parallel_lines(grouped.groups, sample, sizes, grouped.columns.nodes[x], slope)
    more = " This is the strongest pair." * (found.pairs.height > 1)
    more += " The slope is adjusted, and the points are not." * bool(found.request.adjust)
    return replace(figure, caption=figure.caption + more)


def _table(found: WithinCorrelated) -> Table:
    pairs, several = _labelled(found), found.pairs.height > 1
    remarks = [f"p tests r against {brief(found.request.rho)}."] * bool(found.request.rho)
    if len(pairs) > _MOST_ROWS:
        remarks.append(f"These are the strongest {_MOST_ROWS} of {len(pairs):,} pairs.")
        pairs = sorted(pairs, key=lambda pair: -abs(pair["estimate"] or 0))[:_MOST_ROWS]
    rows = [
        [
            f"{pair['x']} with {pair['y']}",
            *(f"{pair[key]:,}" for key in ("n", "levels")),
            fixed(pair["estimate"], decimals_for(pair)),
            _limits(pair),
            *(p_value(pair[key]) for key in ("p_value", "p_holm")[: 1 + several]),
        ]
        for pair in pairs
    ]
    header = ["Pair", "n", "Levels", "r", level_name(found.request.level), "p", "Holm's p"]
    header = header[: 6 + several]
    return Table(header, rows, "l" + "r" * len(header[1:]), footnote=" ".join(remarks) or None)


def _labelled(found: WithinCorrelated) -> list[dict[str, Any]]:
    columns = found.grouped.columns
    names = dict(zip(columns.names, (label(n, columns.naming) for n in columns.nodes), strict=True))
    return [pair | {key: names[pair[key]] for key in "xy"} for pair in found.pairs.to_dicts()]


def _limits(pair: dict[str, Any]) -> str:
    if pair["conf_low"] is None:
        return ABSENT
    return " to ".join(fixed(pair[key], decimals_for(pair)) for key in ("conf_low", "conf_high"))


def decimals_for(pair: Mapping[str, Any]) -> int:
    """Two, or as many more as it takes to tell a correlation from its limits."""
    if pair["conf_low"] is None:
        return 2
    reach = min(pair["conf_high"] - pair["estimate"], pair["estimate"] - pair["conf_low"])
    return max(2, -math.floor(math.log10(max(reach, 1e-9))))


def _against(found: WithinCorrelated, words: str) -> str:
    return f" {words} {brief(found.request.rho)}" if found.request.rho else ""
