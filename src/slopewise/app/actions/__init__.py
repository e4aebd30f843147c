"""What each control does: from a state and an event, the next state."""

from dataclasses import replace

from slopewise.app.actions import analyses, columns, history, lessons, model, sources
from slopewise.app.actions.kinds import Action
from slopewise.app.refusals import attempt
from slopewise.app.state import Event, Refused, Run, State
from slopewise.errors import SlopewiseError

_MOST_UNDONE = 200
_ACTIONS: dict[str, Action] = {
    name: action
    for module in (analyses, columns, history, lessons, model, sources)
    for name, action in module.ACTIONS.items()
}
# Arrow keys pass through every choice of a menu, and none of those on the way may cost anything.
_MENUS = ("outcome", "analysis", "type")
_ONLY_LOOKS = ("view", "saved")
_NO_STEP = ("undo", "redo", "show", "close")


def apply(state: State, event: Event) -> State:
    """An event that is refused changes nothing, and its refusal stays until the next change."""
    before = replace(state, serial=event.serial)
    if event.control not in _ONLY_LOOKS:
        notice = state.notice if event.control == "instead" else None
        before = replace(before, refused=None, notice=notice, paused=False)
    run = (
        state.run if state.run and state.run.place == event.place else Run(event.place, state.work)
    )
    start = replace(before, work=run.before) if event.control in _MENUS else before
    after = attempt(lambda: _next(start, event))
    if isinstance(after, SlopewiseError):
        return replace(before, refused=Refused(event, after))
    if event.control in _ONLY_LOOKS:
        return after
    after = replace(after, run=run if event.control in _MENUS else None)
    if event.control in _NO_STEP or after.work == state.work:
        return after
    return replace(after, past=(*state.past, state.work)[-_MOST_UNDONE:], future=())


def _next(state: State, event: Event) -> State:
    if event.control not in _ACTIONS:
        raise SlopewiseError(f"There is no control '{event.control:.40}'.")
    after = _ACTIONS[event.control](state, event)
    _ = after.work.dataset.columns  # read now, so that Cancel leaves data that can be shown
    return after
