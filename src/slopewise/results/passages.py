"""Sentences for a paper as paragraphs, which cite their tables and figures by number."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

from slopewise.document.blocks import Block, Figure, Table
from slopewise.notes import listing

NEW_PARAGRAPH = "\n"


@dataclass(frozen=True)
class Cite:
    """Tables and figures, by caption. They end the sentence before, or one that `lead` starts."""

    captions: Sequence[str | None]
    lead: str = ""


Passage: TypeAlias = Sequence[str | Cite]
Numbers: TypeAlias = Mapping[str | None, tuple[str, int]]


def caption_of(block: Block) -> str | None:
    return block.caption if isinstance(block, Table | Figure) else None


def numbers_of(numbered: Iterable[tuple[Block, str | None]]) -> Numbers:
    """For each caption, such as ("Table", 2)."""
    return {caption_of(block): (type(block).__name__, int(n)) for block, n in numbered if n}


def paragraphs(passage: Passage, numbers: Numbers) -> Iterator[str]:
    for is_break, parts in groupby(passage, lambda part: part == NEW_PARAGRAPH):
        text = ""
        for part in () if is_break else parts:
            text = (
                f"{text} {part}".strip() if isinstance(part, str) else _citing(text, part, numbers)
            )
        if text:
            yield text


def exhibits_named(exhibits: Iterable[tuple[str, int]]) -> str:
    """'Tables 2 and 3; Figure 1'"""
    ordered = sorted(set(exhibits))
    return "; ".join(
        f"{kind}{'s' if found[1:] else ''} {numbers_named(found)}"
        for kind in ("Table", "Figure")
        if (found := [n for name, n in ordered if name == kind])
    )


def numbers_named(numbers: Sequence[int]) -> str:
    """'2 and 5', or for a run of three or more '2 to 5'."""
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return listing(numbers, most=len(numbers))


def _citing(text: str, cite: Cite, numbers: Numbers) -> str:
    if not (names := exhibits_named(numbers[one] for one in cite.captions if one in numbers)):
        return text
    if cite.lead:
        return f"{text} {cite.lead} {names}.".strip()
    if text.endswith(")."):
        return f"{text[:-2]}; {names})."
    return f"{text.removesuffix('.')} ({names})."
