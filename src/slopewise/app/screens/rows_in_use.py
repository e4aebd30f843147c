"""A standing reminder that not every row is used, with the way back."""

from htmltools import HTML, Tag, TagChild, tags

from slopewise.app.forms import excluded, text_for
from slopewise.app.mentions import with_rows_linked
from slopewise.app.screens.controls import button, identifier
from slopewise.app.state import Place
from slopewise.app.work import Work
from slopewise.notes import rows_named
from slopewise.render.html import inline
from slopewise.study.settings import SHARED


def rows_in_use(work: Work, of_analysis: bool = False) -> Tag | None:
    lines: list[Tag] = []

    def say(text: TagChild, place: Place, way_back: str) -> None:
        back = button(place, way_back, value="", id=f"without-{identifier(place)}")
        lines.append(tags.p(tags.span(text), back))

    if rows := excluded(work.study.data):
        text = f"{rows_named(rows).capitalize()} {'are' if rows[1:] else 'is'} left out."
        way_back = "Put them back" if rows[1:] else "Put it back"
        say(HTML(inline(with_rows_linked(text))), ("reading", "exclude"), way_back)
    if where := text_for(SHARED["where"], work.study.data.get("where")):
        say(["Only rows where ", tags.code(where), "."], ("reading", "where"), "Use every row")
    for name in (name for name in SHARED if of_analysis and name in work.entry):
        setting = tags.code(text_for(SHARED[name], work.entry[name]))
        say(
            [f"For this analysis alone. {SHARED[name].title}: ", setting], ("unset", name), "Remove"
        )
    return tags.div(*lines, id="rows-in-use") if lines else None
