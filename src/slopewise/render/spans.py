"""A block's text as plain words, for formats that set it in one style."""

from slopewise.document.blocks import InlineMaths, Text
from slopewise.render.characters import harmless
from slopewise.render.maths.text import as_text


def plain(text: Text) -> str:
    """The words alone, on one harmless line."""
    if isinstance(text, str):
        return harmless(text)
    if isinstance(text, tuple):
        return "".join(map(plain, text))
    return as_text(text.maths) if isinstance(text, InlineMaths) else harmless(text.text)
