"""Looking about, and going back."""

from dataclasses import replace

from slopewise.app.actions.kinds import Actions
from slopewise.app.state import Event, State

ACTIONS = Actions()


@ACTIONS.of_state
def _view(state: State, event: Event) -> State:
    return state.viewing(**{event.key: str(event.value or "")})


@ACTIONS.of_state
def _undo(state: State, _: Event) -> State:
    if not state.past:
        return state
    *past, work = state.past
    return replace(state, work=work, past=tuple(past), future=(state.work, *state.future))


@ACTIONS.of_state
def _redo(state: State, _: Event) -> State:
    if not state.future:
        return state
    work, *future = state.future
    return replace(state, work=work, past=(*state.past, state.work), future=tuple(future))


@ACTIONS.of_state
def _carry_on(state: State, _: Event) -> State:
    """As any change does, it ends a pause, and takes away a notice or a refusal."""
    return state


@ACTIONS.of_state
def _instead(state: State, _: Event) -> State:
    """Take the other choice that a notice offers."""
    other = state.notice and state.notice.other
    return replace(state, work=other or state.work, notice=None)


@ACTIONS.of_state
def _saved(state: State, _: Event) -> State:
    return replace(state, saved=state.work.study)


@ACTIONS.of_state
def _close(state: State, _: Event) -> State:
    """With no history left, every upload is deleted."""
    return State(upload_megabytes=state.upload_megabytes, serial=state.serial)
