"""The Learn screen: try to beat least squares, and draw samples from a population."""

from htmltools import Tag, TagAttrs, TagList, tags

from slopewise.app.lessons import GAMES, SIMULATION, Play, Sampling
from slopewise.app.screens.board import board
from slopewise.app.screens.controls import Controls, button, card, hint, prompt, tabs, wired
from slopewise.app.screens.documents import blocks, figure
from slopewise.app.state import State
from slopewise.document.blocks import Figure
from slopewise.errors import SlopewiseError
from slopewise.prose.game import RULES, Reach, residual_blocks, score_blocks

_LESSONS = {"": "Beat least squares", "sampling": "Draw repeated samples"}


def screen(state: State, controls: Controls) -> TagList:
    assert state.play is not None
    assert state.sampling is not None
    lesson = state.view.get("lesson", "")
    side, main = (
        _sampling(state, state.sampling, controls) if lesson else _game(state.play, controls)
    )
    return TagList(
        tags.div(tabs(("view", "lesson"), _LESSONS, lesson, "Lessons", "tabs"), class_="bar"),
        tags.div(tags.aside(side, class_="card"), main, class_="sided", id=f"lesson-{lesson}"),
    )


def _game(play: Play, controls: Controls) -> tuple[TagList, Tag]:
    game, line = play.game, play.line
    side = TagList(
        controls.field("Points", controls.menu(("game", ""), GAMES, play.name)),
        _dial("intercept", line.intercept, game.intercepts, controls),
        _dial("slope", line.slope, game.slopes, controls),
        controls.tick(("reveal", ""), "Show the least-squares line", play.revealed),
        tags.div(blocks(score_blocks(game, line, play.revealed)), id="score", role="status"),
    )
    how = hint(f"{RULES} Drag its two rings, or use the sliders.")
    return side, card(None, how, board(play), blocks(residual_blocks(game, line)))


def _dial(part: str, value: float, reach: Reach, controls: Controls) -> Tag:
    """A box for an exact value, and a slider."""
    box = controls.text(("line", part), f"{value + 0:.12g}")
    ends: TagAttrs = {"min": reach.low, "max": reach.high, "step": reach.step, "value": value}
    slider = tags.input(
        wired(("slide", part)), ends, type="range", data_live=True, aria_label=f"Slide the {part}"
    )
    title = tags.label(part.capitalize(), for_=box.attrs["id"])
    return tags.div(title, box, slider, controls.room(("line", part)), class_="dial")


def _sampling(state: State, sampling: Sampling, controls: Controls) -> tuple[TagList, Tag]:
    model = controls.text(("population", "model"), str(sampling.typed["model"]), class_="code")
    names = ("x", "sd", "n", "repeats", "violate")
    side = TagList(
        controls.field("Population line", model, "The true mean, which a real study never knows."),
        *(
            controls.option("population", SIMULATION.request, name, sampling.typed)
            for name in names
        ),
        button(("population", ""), "Draw again", class_="primary"),
    )
    if isinstance(drawn := sampling.outcome, SlopewiseError):
        controls.show(drawn, [state.blamed, ("population", "model")])
        return side, prompt("No samples yet", "The message beside the control says why.")
    document = drawn.document()
    words = blocks(block for block in document.blocks if not isinstance(block, Figure))
    pictures = [figure(name, sampling.seed) for name in sampling.figures]
    return side, card(document.title, pictures[:1], words, pictures[1:], id="samples")
