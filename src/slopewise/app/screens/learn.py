"""The Learn screen: try to beat least squares, and draw samples from a population."""

from htmltools import Tag, TagAttrs, TagList, tags

from slopewise.app.lessons import GAMES, SIMULATION
from slopewise.app.refusals import attempt
from slopewise.app.screens.board import board
from slopewise.app.screens.controls import Controls, button, card, hint, paused, prompt, tabs, wired
from slopewise.app.screens.documents import Voice, blocks, figure
from slopewise.app.state import State
from slopewise.document.blocks import Action, Figure
from slopewise.errors import SlopewiseError
from slopewise.prose.game import RULES, Reach, residual_blocks, score_blocks

_LESSONS = {"": "Beat least squares", "sampling": "Draw repeated samples"}


def screen(state: State, controls: Controls) -> TagList:
    lesson = state.view.get("lesson", "")
    side, main = _sampling(state, controls) if lesson else _game(state, controls)
    return TagList(
        tags.div(tabs(("view", "lesson"), _LESSONS, lesson, "Lessons", "tabs"), class_="bar"),
        tags.div(tags.aside(side, class_="card"), main, class_="sided", id=f"lesson-{lesson}"),
    )


def _game(state: State, controls: Controls) -> tuple[TagList, Tag]:
    lessons = state.lessons
    points = controls.field("Points", controls.menu(("game", ""), GAMES, lessons.points))
    if state.paused:
        return TagList(points), paused()
    if isinstance(play := attempt(lambda: lessons.play(state.work)), SlopewiseError):
        return TagList(points), prompt("No points yet", str(play))
    game, line, _ = play
    side = TagList(
        points,
        _dial("intercept", line.intercept, game.intercepts_at(line.slope), controls),
        _dial("slope", line.slope, game.slopes, controls),
        controls.tick(("reveal", ""), "Show the least-squares line", lessons.revealed),
        tags.div(blocks(score_blocks(game, line, lessons.revealed)), id="score", role="status"),
    )
    how = hint(f"{RULES} Drag its two rings, or use the sliders.")
    return side, card(None, how, board(play, lessons.revealed), blocks(residual_blocks(game, line)))


def _dial(part: str, value: float, reach: Reach, controls: Controls) -> Tag:
    """A box for an exact value, and a slider."""
    box = controls.text(("line", part), f"{value + 0:.12g}")
    ends: TagAttrs = {"min": reach.low, "max": reach.high, "step": reach.step, "value": value}
    slider = tags.input(
        wired(("slide", part)), ends, type="range", data_live=True, aria_label=f"Slide the {part}"
    )
    title = tags.label(part.capitalize(), for_=box.attrs["id"])
    return tags.div(title, box, slider, controls.room(("line", part)), class_="dial")


def _sampling(state: State, controls: Controls) -> tuple[TagList, Tag]:
    sampling, specs = state.lessons.sampling, SIMULATION.request.options()
    controls.voice = Voice(specs)
    model = controls.text(("population", "model"), str(sampling.typed["model"]), class_="code")
    names = ("x", "sd", "n", "repeats", "violate")
    side = TagList(
        controls.field("Population line", model, "The true mean, which a real study never knows."),
        *(
            controls.option(("population", name), specs[name], sampling.typed.get(name) or None)
            for name in names
        ),
        button(("population", ""), "Draw again", class_="primary"),
    )
    if state.paused:
        return side, paused()
    if isinstance(drawn := sampling.outcome, SlopewiseError):
        controls.show(
            drawn,
            [("population", name) for name in (drawn.option or "", sampling.last_changed, "model")],
        )
        return side, prompt("No samples yet", "The message beside the control says why.")
    document = drawn.document()
    words = controls.voice.blocks(b for b in document.blocks if not isinstance(b, Figure | Action))
    pictures = [figure(name, sampling.seed) for name in sampling.figures]
    return side, card(document.title, pictures[:1], words, pictures[1:], id="samples")
