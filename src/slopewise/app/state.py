"""All that a tab remembers, and the events that change it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from slopewise.app.dataset import Dataset
from slopewise.app.lessons import Play, Sampling
from slopewise.app.study import Study
from slopewise.document.blocks import Figure
from slopewise.errors import SlopewiseError

# A control's name, with the column or option that it is for.
Place = tuple[str, str]


@dataclass(frozen=True)
class Event:
    """`serial` counts the page's events, so that it can tell when it has caught up."""

    control: str
    key: str = ""
    value: Any = None
    serial: int = 0

    @property
    def place(self) -> Place:
        return self.control, self.key


class Refused(NamedTuple):
    """An event that changed nothing."""

    event: Event
    refusal: SlopewiseError


@dataclass(frozen=True)
class State:
    """`view` has the choices that change only what is shown, such as the screen.

    `blamed` is the control that brought on the study's refusal. `undo` is the study as it was
    before a remedy was adopted.
    """

    study: Study | None = None
    view: Mapping[str, str] = field(default_factory=dict)
    play: Play | None = None
    sampling: Sampling | None = None
    refused: Refused | None = None
    blamed: Place | None = None
    undo: Study | None = None
    serial: int = 0

    @property
    def screen(self) -> str:
        return self.view.get("screen", "data")

    @property
    def with_steps(self) -> bool:
        return bool(self.view.get("with_steps"))

    @property
    def studied(self) -> Study:
        if self.study is None:
            raise SlopewiseError("Open some data first.")
        return self.study

    def figure(self, name: str) -> Figure:
        if self.screen == "learn" and self.sampling and name in self.sampling.figures:
            return self.sampling.figures[name]
        return self.studied.figure(name)

    def viewing(self, **choices: str) -> "State":
        return replace(self, view={**self.view, **choices})

    def opening(self, dataset: Dataset) -> "State":
        return replace(self, study=Study(dataset).on(dataset)).viewing(find="", result="")
