"""The blocks that a document is made of. A `str` in them is plain text, never markup.

It may hold mentions of options, which show as flags unless `rewording` changes them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from slopewise.request.base import Request

if TYPE_CHECKING:
    from slopewise.document.maths import Maths
    from slopewise.document.plots import Plot


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Verbatim:
    """A formula, name or option inside a sentence."""

    text: str


@dataclass(frozen=True)
class Status:
    """A verdict, coloured by its tone where the format has colour."""

    text: str
    tone: Literal["good", "warn", "bad", "plain"]


@dataclass(frozen=True)
class Control:
    """The name of the control that sets `option`. On a page it leads there."""

    text: str
    option: str


@dataclass(frozen=True)
class InlineMaths:
    maths: "Maths"


Span: TypeAlias = str | Strong | Verbatim | Status | Control | InlineMaths
Text: TypeAlias = Span | tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    """`key` names the section for a shell, which must not go by its words."""

    text: str
    level: int = 1
    key: str = ""
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: Text

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", _with_single_stops(self.text))


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", list(map(_with_single_stops, self.items)))


@dataclass(frozen=True)
class Code:
    """Lines to be shown or copied exactly as they are."""

    text: str


@dataclass(frozen=True)
class Action(Code):
    """A changed request for the reader to run. It shows as a command, unless a shell rewords it."""

    request: Request

    @staticmethod
    def of(request: Request) -> "Action":
        return Action(request.as_command(), request)


@dataclass(frozen=True)
class Equation:
    """Displayed maths, one line for each item."""

    lines: Sequence["Maths"]


@dataclass(frozen=True)
class Spanner:
    """A title above `count` neighbouring columns' own headers, starting at column `first`."""

    text: str
    first: int
    count: int


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: l for text, which may wrap, or r for numbers.

    An empty `header` makes a table of names and values. `totals` is a last row, set off by a rule.
    """

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    align: str
    caption: str | None = None
    totals: Sequence[Text] | None = None
    footnote: Text | None = None
    spanners: Sequence[Spanner] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "footnote", self.footnote and _with_single_stops(self.footnote))


@dataclass(frozen=True)
class Figure:
    """A picture as data. Formats without pictures leave it out."""

    plot: "Plot"
    caption: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "caption", single_stops(self.caption))


Block: TypeAlias = Heading | Paragraph | Bullets | Code | Equation | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]


def spans(text: Text) -> tuple[Span, ...]:
    return text if isinstance(text, tuple) else (text,)


def plain_text(text: Text) -> str:
    """The words alone, without any maths."""
    return "".join(one if isinstance(one, str) else getattr(one, "text", "") for one in spans(text))


def single_stops(prose: str) -> str:
    """A name that ends in a dot, such as `conc.`, also ends its sentence."""
    return re.sub(r"(?<=\w\.)\.(?= *$| [A-Z\d])", "", prose) if ".." in prose else prose


def _with_single_stops(text: Text) -> Text:
    if isinstance(text, tuple):
        return tuple(single_stops(span) if isinstance(span, str) else span for span in text)
    return single_stops(text) if isinstance(text, str) else text
