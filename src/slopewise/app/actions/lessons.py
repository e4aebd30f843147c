"""The lessons' controls. They change nothing in the study."""

from dataclasses import replace

import numpy as np

from slopewise.app import typed
from slopewise.app.actions.kinds import Actions
from slopewise.app.lessons import GAMES, Sampling
from slopewise.app.state import Event, State
from slopewise.prose.game import StraightLine

ACTIONS = Actions()


@ACTIONS.of_state
def _game(state: State, event: Event) -> State:
    points = event.value if event.value in GAMES else state.lessons.points
    return replace(state, lessons=replace(state.lessons, points=points, revealed=False))


@ACTIONS.of_state
def _line(state: State, event: Event) -> State:
    play = state.lessons.play(state.work)
    value = float(typed.number(f"the {event.key}", event.value))
    line = play.line._replace(**{event.key: value})
    return replace(state, lessons=state.lessons.trying(play, line))


@ACTIONS.of_state
def _slide(state: State, event: Event) -> State:
    """Where 0 is far off the plot, the line tilts about the points, and not about its intercept."""
    play = state.lessons.play(state.work)
    game, middle = play.game, play.game.x.mean()
    if event.key != "slope" or not game.is_far_from_zero:
        return _line(state, event)
    height, slope = play.line.at(middle), float(event.value)
    line = StraightLine(game.heights.nearest(height - slope * middle), slope)
    return replace(state, lessons=state.lessons.trying(play, line))


@ACTIONS.of_state
def _drag(state: State, event: Event) -> State:
    play = state.lessons.play(state.work)
    line = play.game.through(np.array(event.value["x"]), np.array(event.value["y"]))
    return replace(state, lessons=state.lessons.trying(play, line))


@ACTIONS.of_state
def _reveal(state: State, event: Event) -> State:
    return replace(state, lessons=replace(state.lessons, revealed=bool(event.value)))


@ACTIONS.of_state
def _population(state: State, event: Event) -> State:
    """With no option named, it only draws again. A refusal is kept: two boxes may need changing."""
    given = dict(state.lessons.sampling.typed)
    if event.key in (*given, "violate"):
        given[event.key] = event.value.strip()
    sampling = Sampling(given, last_changed=event.key)
    return replace(state, lessons=replace(state.lessons, sampling=sampling))
