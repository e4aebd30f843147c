"""The page round the screens."""

from urllib.parse import quote

from htmltools import HTML, HTMLDependency, Tag, TagList, head_content, tags

from slopewise.app.refusals import attempt
from slopewise.app.screens import analyse, data, learn, take_away
from slopewise.app.screens.controls import Controls, tabs
from slopewise.app.screens.documents import message_html
from slopewise.app.state import State
from slopewise.errors import SlopewiseError
from slopewise.notes import counted
from slopewise.render.html import stylesheet

_SCREENS = {"data": "Data", "analyse": "Analyse", "learn": "Learn", "take_away": "Take away"}
# Takes the place of Shiny's spinners, whose inline script the page's policy would refuse.
_NO_SPINNERS = HTMLDependency("shiny-busy-indicators", "999")
_LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" aria-hidden="true">'
    '<rect width="32" height="32" rx="7" fill="#005a8f"/>'
    '<path d="M6 24 26 8" stroke="#fff" stroke-width="2.4" stroke-linecap="round"/>'
    '<g fill="#ffc15e"><circle cx="9" cy="15.5" r="2.2"/><circle cx="18" cy="21" r="2.2"/>'
    '<circle cx="19" cy="8" r="2.2"/></g></svg>'
)


def shell() -> TagList:
    """What is served first. It holds no data."""
    head = head_content(
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.title("slopewise"),
        tags.link(rel="icon", href=f"data:image/svg+xml,{quote(_LOGO)}"),
        tags.style(HTML(stylesheet())),
        tags.link(rel="stylesheet", href="app.css"),
    )
    stopped = "The app has stopped. To carry on, start it again: slopewise app"
    return TagList(
        _NO_SPINNERS,
        head,
        tags.div(id="page"),
        tags.div(stopped, id="stopped", role="alert", hidden=True),
        tags.script(src="app.js"),
    )


def page(state: State, upload_megabytes: int) -> str:
    controls = Controls(state.refused)
    screen = attempt(lambda: _screen(state, controls, upload_megabytes))
    unplaced = screen if isinstance(screen, SlopewiseError) else None
    if state.refused and not controls.show(state.refused.refusal, [state.refused.event.place]):
        unplaced = state.refused.refusal
    dataset = state.study.dataset if state.study else None
    main = tags.main(
        tags.h1(_SCREENS.get(state.screen), class_="unseen"),
        tags.div(HTML(message_html(unplaced)) if unplaced else None, id="unplaced", class_="room"),
        None if isinstance(screen, SlopewiseError) else screen,
        id=f"screen-{state.screen}",
        tabindex=-1,
    )
    own = dataset is not None and not dataset.example
    return str(tags.div(_header(state), main, id="frame", data_serial=state.serial, data_own=own))


def _screen(state: State, controls: Controls, upload_megabytes: int) -> Tag | TagList:
    match state.screen:
        case "analyse":
            return analyse.screen(state, controls)
        case "learn":
            return learn.screen(state, controls)
        case "take_away":
            return take_away.screen(state, controls)
    return data.screen(state, controls, upload_megabytes)


def _header(state: State) -> Tag:
    about = None
    if state.study:
        dataset = state.study.dataset
        size = f" · {counted(dataset.description.census.n, 'row')}" if dataset.description else ""
        about = tags.span(dataset.title + size, id="about")
    return tags.header(
        tags.span(HTML(_LOGO), "slopewise", class_="brand"),
        tabs(("view", "screen"), _SCREENS, state.screen, "Screens", "screens"),
        about,
    )
