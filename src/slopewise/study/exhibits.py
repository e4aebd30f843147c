"""A paper's tables and figures: each once, and each to be understood without the text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from slopewise.document.blocks import Block, Figure, Table, Text, plain_text
from slopewise.request.base import Request
from slopewise.request.model import weight_kind_of
from slopewise.results.passages import caption_of
from slopewise.results.report import Report

_ABBREVIATIONS = {"CI": "confidence interval", "SD": "standard deviation", "SE": "standard error"}


class Exhibit(NamedTuple):
    """With the title and the request of the analysis that first cites it."""

    block: Block
    title: str
    request: Request


def place(block: Block, part: Report, request: Request, exhibits: list[Exhibit]) -> int:
    """Add it, and say where it is. A table of the same people as an earlier one joins that."""
    for at, earlier in enumerate(exhibits):
        if not isinstance(block, Table) or not isinstance(earlier.block, Table):
            continue
        if block == earlier.block:
            return at
        if block.caption != part.of_everyone or _rows_of(request) != _rows_of(earlier.request):
            continue
        if joined := _joined(earlier.block, block):
            exhibits[at] = earlier._replace(block=joined)
            return at
    exhibits.append(Exhibit(block, part.title, request))
    return len(exhibits) - 1


def finished(exhibits: Sequence[Exhibit]) -> list[Block]:
    """Those that share a caption are told apart by their analyses' titles."""
    counts, blocks = Counter(caption_of(one.block) for one in exhibits), []
    for block, title, _ in exhibits:
        if isinstance(block, Table | Figure) and counts[block.caption] > 1:
            block = replace(block, caption=f"{title}. {block.caption}")
        blocks.append(_explained(block))
    return blocks


def _rows_of(request: Request) -> tuple[object, ...]:
    """What decides which rows there are, and how much each counts."""
    return request.data, request.as_kind(Request), weight_kind_of(request)


def _joined(earlier: Table, later: Table) -> Table | None:
    """The header has the size of each group, so the same header means the same people."""
    old, new = _characteristics(earlier), _characteristics(later)
    if earlier.header != later.header or any(old[k] != new[k] for k in old.keys() & new.keys()):
        return None
    notes = (re.split(r"(?<=\.) ", plain_text(one.footnote or "")) for one in (earlier, later))
    footnote = " ".join({sentence: None for note in notes for sentence in note if sentence})
    rows = [row for some in (old | new).values() for row in some]
    return replace(earlier, rows=rows, footnote=footnote or None)


def _characteristics(table: Table) -> dict[str, list[Sequence[Text]]]:
    """Each row that is not indented, by its name, with the rows under it."""
    found: dict[str, list[Sequence[Text]]] = {}
    name = ""
    for row in table.rows:
        name = name if plain_text(row[0]).startswith(" ") else plain_text(row[0])
        found.setdefault(name, []).append(row)
    return found


def _explained(block: Block) -> Block:
    """A table must be understood without the text, so its footnote spells out its abbreviations."""
    if not isinstance(block, Table):
        return block
    names = [*block.header, *(row[0] for row in block.rows), *(s.text for s in block.spanners)]
    words = set(re.findall(r"\w+", " ".join(map(plain_text, names))))
    if not (
        meant := [f"{short}, {long}" for short, long in _ABBREVIATIONS.items() if short in words]
    ):
        return block
    note = block.footnote or ()
    spans = note if isinstance(note, tuple) else (note,)
    return replace(block, footnote=(*spans, f"{' ' * bool(spans)}{'; '.join(meant)}."))
