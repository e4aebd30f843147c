"""The library's documents and refusals as parts of the page."""

import re
from collections.abc import Iterable
from html import escape

from htmltools import HTML, Tag, tags

from slopewise.app.options import TITLES
from slopewise.document.blocks import Block, Document
from slopewise.errors import SlopewiseError
from slopewise.render.characters import harmless, harmless_lines
from slopewise.render.html import fragment
from slopewise.request.base import flag

_OPTIONS = {flag(name): name for name in TITLES if name not in ("x", "n")}
# Code and tags are matched only to be passed over. The users' own < and > are escaped by now.
_FLAG = re.compile(r"<pre.*?</pre>|<[^>]*>|(?<![\w-])(--[a-z]+(?:-[a-z]+)*)(?: COLUMN)?", re.DOTALL)


def blocks(content: Iterable[Block]) -> HTML:
    return HTML(_with_links(fragment(Document("", list(content)), styled=False)))


def block_html(block: Block) -> str:
    return str(blocks([block]))


def figure(name: str, stamp: int) -> Tag:
    """The page asks for the picture afterwards, and again whenever the stamp changes."""
    return tags.div(id=f"figure-{name}", class_="figure", data_figure=name, data_stamp=stamp)


def message_html(refusal: SlopewiseError) -> str:
    """A message's first line is prose. Any others underline a formula."""
    prose, _, picture = str(refusal).partition("\n  ")
    lines = "\n".join(harmless_lines(picture.replace("\n  ", "\n")))
    underlined = f"<pre>{escape(lines)}</pre>" if picture else ""
    words = _with_links(escape(harmless(prose)))
    return f'<div class="refusal" role="alert">{words}{underlined}</div>'


def _with_links(html: str) -> str:
    """Where the library names an option such as --cluster, name its control and lead to it."""

    def link(found: re.Match[str]) -> str:
        if (name := _OPTIONS.get(found[1])) is None:
            return {"--x": "x", "--y": "y"}.get(found[1], found[0])
        return f'<button type="button" class="link" data-leads-to="{name}">{TITLES[name]}</button>'

    return _FLAG.sub(link, html)
