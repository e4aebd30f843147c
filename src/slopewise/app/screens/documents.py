"""The library's documents and refusals as parts of the page."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from html import escape

from htmltools import HTML, Tag, tags

from slopewise.app.mentions import as_control, with_rows_linked
from slopewise.app.uploads import PASTED
from slopewise.document.blocks import (
    Block,
    Bullets,
    Control,
    Document,
    Paragraph,
    Table,
    Text,
    plain_text,
)
from slopewise.document.rewording import reworded, reworded_text
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.render.characters import harmless_lines
from slopewise.render.html import fragment, inline
from slopewise.request.options import Option


@dataclass(frozen=True)
class Voice:
    """`options` are of the analysis that speaks. Rows lead to the table that has `columns`.

    A click on a value of one of the `settable` options sets it.
    """

    options: Mapping[str, Option] = field(default_factory=dict)
    columns: Collection[str] = ()
    settable: Collection[str] = ()

    def blocks(self, content: Iterable[Block]) -> HTML:
        worded = reworded(Document("", list(content)), self._control)
        linked = replace(worded, blocks=[self._linked(block) for block in worded.blocks])
        return HTML(fragment(linked, styled=False))

    def message(self, refusal: SlopewiseError) -> str:
        """A message's first line is prose. Any others underline a formula."""
        prose, _, picture = refusal.text.partition("\n  ")
        prose = re.sub(rf" \({PASTED}, line \d+\)", "", prose)  # the user has no such file
        lines = "\n".join(harmless_lines(picture.replace("\n  ", "\n")))
        underlined = f"<pre>{escape(lines)}</pre>" if picture else ""
        words = inline(self._text(reworded_text(prose, self._control)))
        return f'<div class="refusal" role="alert">{words}{underlined}</div>'

    def _control(self, mention: Mention) -> str | Control:
        return as_control(mention, self.options, self.settable)

    def _linked(self, block: Block) -> Block:
        match block:
            case Paragraph(text):
                return Paragraph(self._text(text))
            case Bullets(items):
                return Bullets([self._text(item) for item in items])
            case Table(rows=rows):
                return replace(block, rows=[[self._text(cell) for cell in row] for row in rows])
        return block

    def _text(self, text: Text) -> Text:
        words = plain_text(text)
        if not self.columns or not re.search(r"[Rr]ows? \d", words):
            return text
        named = (
            re.search(rf"(?<!\w){re.escape(k)}(?!\w)", words) for k in self.columns if k in words
        )
        first = min(filter(None, named), key=lambda one: (one.start(), -one.end()), default=[""])
        return with_rows_linked(text, first[0])


blocks, message_html = Voice().blocks, Voice().message


def figure(name: str, stamp: object) -> Tag:
    """The page asks for the picture afterwards, and again whenever the stamp changes."""
    return tags.div(id=f"figure-{name}", class_="figure", data_figure=name, data_stamp=str(stamp))
