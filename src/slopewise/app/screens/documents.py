"""The library's documents and refusals as parts of the page."""

from collections.abc import Iterable
from html import escape

from htmltools import HTML, Tag, tags

from slopewise.app.options import as_control
from slopewise.document.blocks import Block, Document
from slopewise.document.rewording import reworded, reworded_text
from slopewise.errors import SlopewiseError
from slopewise.render.characters import harmless_lines
from slopewise.render.html import fragment, inline


def blocks(content: Iterable[Block]) -> HTML:
    return HTML(fragment(reworded(Document("", list(content)), as_control), styled=False))


def block_html(block: Block) -> str:
    return str(blocks([block]))


def figure(name: str, stamp: int) -> Tag:
    """The page asks for the picture afterwards, and again whenever the stamp changes."""
    return tags.div(id=f"figure-{name}", class_="figure", data_figure=name, data_stamp=stamp)


def message_html(refusal: SlopewiseError) -> str:
    """A message's first line is prose. Any others underline a formula."""
    prose, _, picture = refusal.text.partition("\n  ")
    lines = "\n".join(harmless_lines(picture.replace("\n  ", "\n")))
    underlined = f"<pre>{escape(lines)}</pre>" if picture else ""
    words = inline(reworded_text(prose, as_control))
    return f'<div class="refusal" role="alert">{words}{underlined}</div>'
