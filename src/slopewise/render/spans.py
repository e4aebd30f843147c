"""Reading a block's text, whether it is one span or several."""

from slopewise.document.blocks import InlineMaths, Span, Text
from slopewise.render.characters import harmless
from slopewise.render.maths.text import as_text


def spans(text: Text) -> tuple[Span, ...]:
    return text if isinstance(text, tuple) else (text,)


def plain(text: Text) -> str:
    """The words alone, on one harmless line."""
    if isinstance(text, str):
        return harmless(text)
    if isinstance(text, tuple):
        return "".join(map(plain, text))
    return as_text(text.maths) if isinstance(text, InlineMaths) else harmless(text.text)
