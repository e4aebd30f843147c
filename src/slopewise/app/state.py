"""All that a tab remembers, and the events that change it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from slopewise.app.lessons import Lessons
from slopewise.app.work import Work
from slopewise.errors import SlopewiseError
from slopewise.study.study import Study

# A control's name, with the column or option that it is for.
Place = tuple[str, str]


@dataclass(frozen=True)
class Event:
    """`serial` counts the page's events, so that it can tell when it has caught up.

    `file` is an upload, or its refusal. The server gives it: the page can never name a path.
    """

    control: str
    key: str = ""
    value: Any = None
    serial: int = 0
    file: Path | SlopewiseError | None = None

    @property
    def place(self) -> Place:
        return self.control, self.key


class Refused(NamedTuple):
    """An event that changed nothing."""

    event: Event
    refusal: SlopewiseError


class Notice(NamedTuple):
    """What the app decided for the user. `offer` names the `other` choice."""

    text: str
    offer: str = ""
    other: Work | None = None


class Run(NamedTuple):
    """Choices made one after another in the same menu, and the work before the first."""

    place: Place
    before: Work


class InPlace(NamedTuple):
    """A file that is read where it is, and so may be saved over while the app runs."""

    path: Path
    version: tuple[int, int] | None

    @staticmethod
    def of(path: Path) -> "InPlace":
        try:
            about = path.stat()
        except OSError:
            return InPlace(path, None)
        return InPlace(path, (about.st_mtime_ns, about.st_size))


@dataclass(frozen=True)
class State:
    """`view` has the choices that change only what is shown, such as the screen.

    `saved` is the study as it was last saved. While `paused`, by Cancel, no analysis is run.
    """

    work: Work = field(default_factory=Work)
    past: tuple[Work, ...] = ()
    future: tuple[Work, ...] = ()
    view: Mapping[str, str] = field(default_factory=dict)
    lessons: Lessons = field(default_factory=Lessons)
    refused: Refused | None = None
    notice: Notice | None = None
    run: Run | None = None
    saved: Study | None = None
    paused: bool = False
    in_place: InPlace | None = None
    upload_megabytes: int = 200
    serial: int = 0

    @property
    def screen(self) -> str:
        return self.view.get("screen") or "data"

    @property
    def is_unsaved(self) -> bool:
        return bool(self.past) and self.work.study != self.saved and not self.work.dataset.example

    @property
    def out_of_date(self) -> SlopewiseError | None:
        """Results would mix what was read before the file changed with what is read after."""
        given, work = self.in_place, self.work
        if not given or work.folder != given.path.parent or InPlace.of(given.path) == given:
            return None
        return SlopewiseError(
            f"{given.path.name} has changed on disk since the app opened it. Choose it again, to "
            "carry on with your settings and analyses."
        )

    def viewing(self, **choices: str) -> "State":
        return replace(self, view={**self.view, **choices})

    def paths(self) -> Iterator[Path]:
        """The uploads that it still needs, if only for Undo."""
        offered = [self.notice.other] if self.notice and self.notice.other else []
        for work in (self.work, *self.past, *self.future, *offered):
            yield from filter(None, (work.folder, work.new_rows))
