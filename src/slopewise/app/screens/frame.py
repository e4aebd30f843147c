"""The page round the screens."""

from collections.abc import Callable
from urllib.parse import quote

from htmltools import HTML, Tag, TagAttrs, TagChild, TagList, tags

from slopewise.app import predicting
from slopewise.app.refusals import attempt, sound
from slopewise.app.screens import analyse, data, learn, sources, table, take_away
from slopewise.app.screens.controls import Controls, button, download, tabs
from slopewise.app.screens.documents import Voice, blocks
from slopewise.app.state import State
from slopewise.design.inventory import Described
from slopewise.errors import SlopewiseError
from slopewise.notes import counted
from slopewise.render.html import stylesheet

_SCREENS: dict[str, tuple[str, Callable[[State, Controls], TagChild]]] = {
    "data": ("Data", data.screen),
    "table": ("Table", table.screen),
    "analyse": ("Analyse", analyse.screen),
    "learn": ("Learn", learn.screen),
    "take_away": ("Take away", take_away.screen),
}
_FIGURES_KEPT = 8
_LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" aria-hidden="true">'
    '<rect width="32" height="32" rx="7" fill="#005a8f"/>'
    '<path d="M6 24 26 8" stroke="#fff" stroke-width="2.4" stroke-linecap="round"/>'
    '<g fill="#ffc15e"><circle cx="9" cy="15.5" r="2.2"/><circle cx="18" cy="21" r="2.2"/>'
    '<circle cx="19" cy="8" r="2.2"/></g></svg>'
)


def shell() -> str:
    """What is served first. It holds no data."""
    head = tags.head(
        tags.meta(charset="utf-8"),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.title("slopewise"),
        tags.link(rel="icon", href=f"data:image/svg+xml,{quote(_LOGO)}"),
        tags.style(HTML(stylesheet())),
        tags.link(rel="stylesheet", href="static/app.css"),
        tags.script(type="module", src="static/app.js"),
    )
    lost = (
        "The app cannot be reached, and this page keeps trying. If you closed its window, run "
        "slopewise app again and open your saved work."
    )
    body = tags.body(
        tags.div(id="page"),
        tags.div("Working", tags.progress(), tags.button("Cancel", id="cancel"), id="working"),
        tags.div(lost, id="lost", class_="banner", role="alert", hidden=True),
        tags.div(
            "This work is now open in another tab. ",
            tags.button("Use it here", id="take-back"),
            id="moved",
            class_="banner",
            hidden=True,
        ),
    )
    return f"<!DOCTYPE html>\n{tags.html(head, body, lang='en')}"


def page(state: State) -> str:
    dataset = state.work.dataset
    controls = Controls(state.refused, Voice(columns=dataset.columns if dataset.has_rows else ()))
    title, draw = _SCREENS.get(state.screen, _SCREENS["data"])
    unplaced = state.out_of_date
    screen: TagChild | SlopewiseError
    if unplaced:
        screen = sources.source_card(state, controls)
    else:
        screen = attempt(lambda: draw(state, controls))
    unplaced = screen if isinstance(screen, SlopewiseError) else unplaced
    if state.refused and not controls.show(state.refused.refusal, [state.refused.event.place]):
        unplaced = state.refused.refusal
    main = tags.main(
        tags.h1(title, class_="unseen"),
        tags.div(
            HTML(controls.voice.message(unplaced)) if unplaced else None,
            id="unplaced",
            class_="room",
        ),
        _notice(state),
        None if isinstance(screen, SlopewiseError) else screen,
        id=f"screen-{state.screen}",
        tabindex=-1,
    )
    marks: TagAttrs = {
        "data-serial": state.serial,
        "data-screen": state.screen,
        "data-unsaved": state.is_unsaved,
    }
    return tags.div(marks, _header(state), main, id="frame").get_html_string()


def figure(state: State, name: str) -> str:
    if state.screen == "learn" and name in state.lessons.sampling.figures:
        return str(blocks([state.lessons.sampling.figures[name]]))
    work = state.work
    if name == predicting.FIGURE:
        result, _ = sound(predicting.shown_for(work))
        return str(blocks([result.gallery.figure()]))
    return work.memo.recall(
        "figure",
        (work.stamp(), name),
        lambda: str(blocks([work.answer.result.gallery.figure(name)])),
        _FIGURES_KEPT,
    )


def _notice(state: State) -> Tag | None:
    if (notice := state.notice) is None:
        return None
    offer = button(("instead", ""), notice.offer, data_once=True) if notice.other else None
    dismiss = button(("carry_on", ""), "×", aria_label="Dismiss", class_="dismiss")
    return tags.p(
        tags.span(notice.text), offer, dismiss, id="notice", class_="notice", role="status"
    )


def _header(state: State) -> Tag:
    dataset, about = state.work.dataset, None
    if dataset.exists:
        rows = dataset.chosen
        size = f" · {counted(rows.census.n, 'row')}" if isinstance(rows, Described) else ""
        about = dataset.title + size
    titles = {name: title for name, (title, _) in _SCREENS.items()}
    tools = TagList(
        button(("undo", ""), "Undo", disabled=not state.past),
        button(("redo", ""), "Redo", disabled=not state.future),
        download("work", "Save", id="save", title="Save the data and the study in one file"),
    )
    return tags.header(
        tags.span(HTML(_LOGO), tags.span("slopewise"), class_="brand"),
        tabs(("view", "screen"), titles, state.screen, "Screens", "screens"),
        tags.span(about, id="about"),
        tags.div(tools, class_="tools"),
    )
