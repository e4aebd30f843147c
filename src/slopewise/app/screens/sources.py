"""The ways to bring data in."""

from collections.abc import Mapping

from htmltools import Tag, TagChild, tags

from slopewise.app.entries import listed
from slopewise.app.pasting import SEPARATORS
from slopewise.app.screens.controls import (
    Controls,
    button,
    card,
    draft,
    draft_menu,
    hint,
    labelled,
    tabs,
)
from slopewise.app.state import State
from slopewise.app.typed import SUMS
from slopewise.examples import EXAMPLES

_SOURCES = {
    "file": "Open a file",
    "paste": "Paste cells",
    "numbers": "Type numbers",
    "sums": "Type sums",
    "example": "Examples",
}
_HEADINGS = {"": "Work it out", "yes": "Headings", "no": "Data"}


def source_card(state: State, controls: Controls) -> Tag:
    data = state.work.study.data
    usual = "numbers" if "x" in data else "sums" if "sums" in data else "file"
    source = state.view.get("source", usual)
    content: TagChild
    match source:
        case "paste":
            content = _paste(controls)
        case "numbers":
            content = _numbers(state, controls)
        case "sums":
            content = _sums(state, controls)
        case "example":
            content = examples()
        case _:
            content = _file(controls, state.upload_megabytes)
    chooser = tabs(("view", "source"), _SOURCES, source, "Where the data comes from", "tabs")
    return card(None, chooser, tags.div(content, id=f"source-{source}"), id="sources")


def examples() -> Tag:
    tiles = (
        button(("example", name), tags.strong(name), tags.span(example.about))
        for name, example in EXAMPLES.items()
    )
    return tags.div(*tiles, class_="tiles")


def _file(controls: Controls, upload_megabytes: int) -> TagChild:
    kinds = f"Excel, CSV, SPSS, Stata, SAS, Parquet or saved work, up to {upload_megabytes:,} MB"
    zone = tags.label(
        tags.input(type="file", id="upload", class_="unseen"),
        tags.span("Choose a file", class_="primary"),
        tags.span("or drop it here", class_="drop-here"),
        hint(kinds),
        class_="drop",
    )
    return [zone, controls.room(("upload", ""))]


def _paste(controls: Controls) -> Tag:
    example = "estriol\tbirthweight\n1\t1\n2\t1\n3\t2"
    cells = draft("cells", id="cells", rows=6, class_="code", placeholder=example, wrap="off")
    fields = (
        labelled("Copy the cells in your spreadsheet, and paste them here", cells),
        labelled("The first row is", draft_menu("headings", _HEADINGS, "", id="headings")),
        labelled("Between columns", draft_menu("separator", SEPARATORS, "", id="between")),
    )
    return controls.form(
        ("paste", ""), "Use these cells", *fields, style="stacked", data_eager=True
    )


def _numbers(state: State, controls: Controls) -> TagChild:
    def box(name: str, example: str) -> Tag:
        value = ", ".join(listed(state.work.study.data.get(name)))
        return draft(name, id=f"typed-{name}", rows=2, placeholder=example, value=value)

    x = labelled("x, the predictor", box("x", "1, 2, 3, 4, 5"))
    y = labelled("y, the outcome", box("y", "1, 1, 2, 2, 4"))
    return [
        controls.form(("numbers", ""), "Use these numbers", x, y, data_eager=True),
        hint("Put commas, spaces or new lines between the numbers."),
    ]


def _sums(state: State, controls: Controls) -> TagChild:
    given = state.work.study.data.get("sums")
    given = given if isinstance(given, Mapping) else {}
    is_summary = bool(state.view.get("summary", "r" in given))
    fields = (
        labelled(title, draft(name, id=f"sum-{name}", value=str(given.get(name, ""))))
        for name, title in SUMS["summary" if is_summary else "raw"].items()
    )
    return [
        controls.form(("sums", ""), "Use these sums", *fields, style="narrow", data_eager=True),
        controls.tick(("view", "summary"), "I have the means, SDs and r", is_summary),
    ]
