"""The ways to bring data in."""

from htmltools import Tag, TagChild, tags

from slopewise.app.screens.controls import Controls, button, card, draft, hint, labelled, tabs
from slopewise.app.state import State
from slopewise.examples import EXAMPLES

_SOURCES = {
    "file": "Open a file",
    "paste": "Paste cells",
    "numbers": "Type numbers",
    "sums": "Type sums",
    "example": "Examples",
}
_SUMS = {
    "raw": {"n": "n", "x": "Σx", "y": "Σy", "xx": "Σx², or xx", "yy": "Σy², or yy", "xy": "Σxy"},
    "summary": {
        "n": "n",
        "mean_x": "Mean of x",
        "mean_y": "Mean of y",
        "sd_x": "SD of x",
        "sd_y": "SD of y",
        "r": "r",
    },
}


def source_card(state: State, controls: Controls, upload_megabytes: int) -> Tag:
    source = state.view.get("source", "file")
    content: TagChild
    match source:
        case "paste":
            content = _paste(controls)
        case "numbers":
            content = _numbers(controls)
        case "sums":
            content = _sums(controls, "summary" if state.view.get("summary") else "raw")
        case "example":
            content = examples()
        case _:
            content = _file(controls, upload_megabytes)
    chooser = tabs(("view", "source"), _SOURCES, source, "Where the data comes from", "tabs")
    return card(None, chooser, tags.div(content, id=f"source-{source}"), id="sources")


def examples() -> Tag:
    tiles = (
        button(("example", name), tags.strong(name), tags.span(example.about))
        for name, example in EXAMPLES.items()
    )
    return tags.div(*tiles, class_="tiles")


def _file(controls: Controls, upload_megabytes: int) -> TagChild:
    zone = tags.label(
        tags.input(type="file", id="upload", class_="unseen"),
        tags.span("Choose a file", class_="primary"),
        tags.span("or drop it here", class_="drop-here"),
        hint(f"Excel, CSV, SPSS, Stata, SAS or Parquet, up to {upload_megabytes:,} MB"),
        class_="drop",
    )
    return [zone, controls.room(("upload", ""))]


def _paste(controls: Controls) -> Tag:
    example = "estriol\tbirthweight\n1\t1\n2\t1\n3\t2"
    cells = draft("cells", id="cells", rows=6, class_="code", placeholder=example, wrap="off")
    title = "Copy the cells in your spreadsheet, with their headings, and paste them here"
    return controls.form(("paste", ""), "Use these cells", labelled(title, cells), style="stacked")


def _numbers(controls: Controls) -> TagChild:
    x = draft("x", id="typed-x", rows=2, placeholder="1, 2, 3, 4, 5")
    y = draft("y", id="typed-y", rows=2, placeholder="1, 1, 2, 2, 4")
    fields = labelled("x, the predictor", x), labelled("y, the outcome", y)
    return [
        controls.form(("numbers", ""), "Use these numbers", *fields),
        hint("Put commas, spaces or new lines between the numbers."),
    ]


def _sums(controls: Controls, kind: str) -> TagChild:
    fields = (labelled(title, draft(name, id=f"sum-{name}")) for name, title in _SUMS[kind].items())
    return [
        controls.form(("sums", ""), "Use these sums", *fields, style="narrow"),
        controls.tick(("view", "summary"), "I have the means, SDs and r", kind == "summary"),
    ]
