"""The two kinds of action. Each is known by its function's name, which is its control's."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from slopewise.app.state import Event, State
from slopewise.app.work import Work

Action = Callable[[State, Event], State]
Edit = Callable[[Work, str, Any], Work]


class Actions(dict[str, Action]):
    def of_state(self, action: Action) -> Action:
        self[action.__name__.removeprefix("_")] = action
        return action

    def of_work(self, edit: Edit) -> Edit:
        """One that takes the event's key and value, and changes only the work."""
        self[edit.__name__.removeprefix("_")] = lambda state, event: replace(
            state, work=edit(state.work, event.key, event.value)
        )
        return edit
