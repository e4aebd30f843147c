"""A document in the words of one shell: its mentions of options, and its actions."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from slopewise.document.blocks import (
    Action,
    Block,
    Bullets,
    Code,
    Control,
    Document,
    Paragraph,
    Span,
    Strong,
    Table,
    Text,
    plain_text,
    spans,
)
from slopewise.mentions import Mention, as_keyword, has_mention, split


def reworded(document: Document, word: Callable[[Mention], str | Control]) -> Document:
    return replace(document, blocks=[_block(block, word) for block in document.blocks])


def in_python(document: Document) -> Document:
    """With keywords for flags, and calls for commands."""
    blocks = [
        Code(block.request.as_python()) if isinstance(block, Action) else block
        for block in document.blocks
    ]
    return reworded(replace(document, blocks=blocks), as_keyword)


def _block(block: Block, word: Callable[[Mention], str | Control]) -> Block:
    match block:
        case Paragraph(text):
            return Paragraph(reworded_text(text, word))
        case Bullets(items):
            return Bullets([reworded_text(item, word) for item in items])
        case Table(rows=rows, footnote=footnote):
            rows = [[reworded_text(cell, word) for cell in row] for row in rows]
            return replace(block, rows=rows, footnote=footnote and reworded_text(footnote, word))
    return block


def reworded_text(text: Text, word: Callable[[Mention], str | Control]) -> Text:
    if not has_mention(plain_text(text)):
        return text
    return rewritten(
        text,
        lambda words: (word(part) if isinstance(part, Mention) else part for part in split(words)),
    )


def rewritten(text: Text, change: Callable[[str], Iterable[Span]]) -> Text:
    """With `change` made to its plain and its strong words, which stay strong."""
    parts: list[Span] = []
    for span in spans(text):
        if isinstance(span, Strong):
            parts += (Strong(one) if isinstance(one, str) else one for one in change(span.text))
        else:
            parts += change(span) if isinstance(span, str) else [span]
    return tuple(parts)


def options_in(text: Text) -> list[str]:
    """Those that it mentions."""
    return [part.option for part in split(plain_text(text)) if isinstance(part, Mention)]
