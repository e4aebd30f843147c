"""What a journal is sent: Results, and the tables and figures that it cites."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from slopewise.document.blocks import Block, Heading, Paragraph, Table, plain_text
from slopewise.render.pages import numbered
from slopewise.results.passages import (
    NEW_PARAGRAPH,
    Cite,
    Numbers,
    Passage,
    caption_of,
    exhibits_named,
    numbers_of,
    paragraphs,
)
from slopewise.results.report import Report

_ABBREVIATIONS = {"CI": "confidence interval", "SD": "standard deviation", "SE": "standard error"}


@dataclass(frozen=True)
class Manuscript:
    """`left` is the rest of each analysis's body, by its number."""

    results: list[Block]
    exhibits: list[Block]
    left: dict[int, list[Block]]


def manuscript_of(parts: Mapping[int, Report], with_titles: bool) -> Manuscript:
    made = Manuscript([], [], {})
    opening: Passage = ()
    for number, part in parts.items():
        chosen, made.left[number] = _divided(part)
        earlier = set(numbers_of(numbered(made.exhibits)).values())
        numbers = {caption_of(block): _place(_explained(block), made.exhibits) for block in chosen}
        first, rest = _opening(part.results)
        # An account of the sample is not repeated by the analysis that follows it.
        new = {caption for caption, place in numbers.items() if place not in earlier}
        told = (
            x for x in first if (new & set(x.captions) if isinstance(x, Cite) else x not in opening)
        )
        passage = [*told, *rest]
        made.results.extend(_results(part.title if with_titles else "", passage, numbers))
        opening = first
    return made


def _divided(part: Report) -> tuple[list[Block], list[Block]]:
    """What its Results cites, or else every table and figure but the checks'; then the rest."""
    cited = {caption for one in part.results if isinstance(one, Cite) for caption in one.captions}
    chosen: list[Block] = []
    left: list[Block] = []
    in_checks = False
    for block in part.body:
        if isinstance(block, Heading) and block.level == 1:
            in_checks = block.key == "checks"
        caption = caption_of(block)
        is_wanted = caption in cited if cited else bool(part.results) and not in_checks
        (chosen if caption and is_wanted else left).append(block)
    return chosen, _without_empty_sections(left)


def _without_empty_sections(blocks: Sequence[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in reversed(blocks):
        is_empty = isinstance(block, Heading) and (
            not kept or (isinstance(kept[-1], Heading) and kept[-1].level <= block.level)
        )
        if not is_empty:
            kept.append(block)
    return kept[::-1]


def _place(block: Block, exhibits: list[Block]) -> tuple[str, int]:
    """Add it, unless the same table is there, and give its number."""
    tables = [one for one in exhibits if isinstance(one, Table)]
    if isinstance(block, Table) and block in tables:
        return "Table", tables.index(block) + 1
    exhibits.append(block)
    return type(block).__name__, int(numbered(exhibits)[-1][1] or 0)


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


def _opening(passage: Passage) -> tuple[Passage, Passage]:
    """The first paragraph, if there are several, and the rest."""
    end = passage.index(NEW_PARAGRAPH) if NEW_PARAGRAPH in passage else 0
    return passage[:end], passage[end:]


def _results(title: str, passage: Passage, numbers: Numbers) -> Iterator[Block]:
    if not (texts := list(paragraphs(passage, numbers))):
        return
    if numbers and not any(isinstance(one, Cite) for one in passage):
        texts[-1] += f" Details are in {exhibits_named(numbers.values()).replace('; ', ', and ')}."
    if title:
        yield Heading(title, 2)
    yield from map(Paragraph, texts)
