"""What a journal is sent: Results, and the tables and figures that it cites."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from slopewise.document.blocks import Block, Heading, Paragraph
from slopewise.render.pages import numbered
from slopewise.request.base import Request
from slopewise.results.passages import (
    NEW_PARAGRAPH,
    Cite,
    Numbers,
    Passage,
    caption_of,
    exhibits_named,
    paragraphs,
)
from slopewise.results.report import Report
from slopewise.study.exhibits import Exhibit, finished, place


@dataclass(frozen=True)
class Manuscript:
    """`left` is the rest of each analysis's body, by its number."""

    results: list[Block]
    exhibits: list[Block]
    left: dict[int, list[Block]]


def manuscript_of(
    parts: Mapping[int, Report], requests: Mapping[int, Request], with_titles: bool
) -> Manuscript:
    results: list[Block] = []
    exhibits: list[Exhibit] = []
    left: dict[int, list[Block]] = {}
    opening: Passage = ()
    for number, part in parts.items():
        chosen, left[number] = _divided(part)
        earlier = len(exhibits)
        places = {caption_of(one): place(one, part, requests[number], exhibits) for one in chosen}
        counted = numbered([one.block for one in exhibits])
        numbers = {
            caption: (type(exhibits[at].block).__name__, int(counted[at][1] or 0))
            for caption, at in places.items()
        }
        first, rest = _opening(part.results)
        # An account of the sample is not repeated by the analysis that follows it.
        new = {caption for caption, at in places.items() if at >= earlier}
        told = (
            x for x in first if (new & set(x.captions) if isinstance(x, Cite) else x not in opening)
        )
        results += _results(part.title if with_titles else "", [*told, *rest], numbers)
        opening = first
    return Manuscript(results, finished(exhibits), left)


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
