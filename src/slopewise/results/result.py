"""What every result has, and what some have besides. The shells know results by these alone."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeGuard

import polars as pl

from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.effects.prediction import Predicted, Predictor
from slopewise.notes import Note
from slopewise.request.base import Request
from slopewise.results.report import Report

if TYPE_CHECKING:
    from slopewise.prose.game import Game


class Documented(Protocol):
    def document(self) -> Document: ...


class Result(Documented, Protocol):
    @property
    def request(self) -> Request: ...
    @property
    def notes(self) -> tuple[Note, ...]: ...
    @property
    def gallery(self) -> Gallery: ...

    @property
    def finding(self) -> str | None:
        """The answer in a few sentences, if it has one."""

    def sections(self) -> Report:
        """Its part of a report."""

    def to_dict(self) -> dict[str, Any]:
        """What its command prints as JSON."""


class Checkable(Protocol):
    def check(self) -> Result:
        """The same result, with the checks of its assumptions."""


class HasRows(Protocol):
    def row_tables(self) -> Iterable[pl.DataFrame]:
        """A line for each row of the data, a block at a time."""


class HasLongTables(Protocol):
    def framed_record(self) -> dict[str, Any]:
        """`to_dict()`, but with tables that may be long left as polars frames."""


class Worked(Protocol):
    @property
    def has_steps(self) -> bool: ...
    def steps(self, *, derivation: bool = False) -> Documented: ...


class Summarised(Protocol):
    def summary(self, style: str, *, explain: bool = False) -> Documented:
        """In another program's layout."""


class HasKey(Protocol):
    def key(self) -> Documented:
        """The answers to a problem."""


class Playable(Protocol):
    def game(self) -> "Game | None":
        """The game of beating least squares, if this fit makes one."""


class SavedParts(NamedTuple):
    """`kind` names the analysis whose reader takes `model` back."""

    kind: str
    model: Mapping[str, Any]


class Predicting(Result, Protocol):
    @property
    def predictor(self) -> Predictor: ...

    @property
    def prediction(self) -> Predicted | None:
        """The one that its request asked for."""

    def saved_parts(self) -> SavedParts: ...


# Each ability is known by one method. isinstance() would evaluate the properties too.


def is_checkable(result: object) -> TypeGuard[Checkable]:
    return hasattr(result, "check")


def has_rows(result: object) -> TypeGuard[HasRows]:
    return hasattr(result, "row_tables")


def has_long_tables(result: object) -> TypeGuard[HasLongTables]:
    return hasattr(result, "framed_record")


def is_worked(result: object) -> TypeGuard[Worked]:
    return hasattr(result, "steps")


def is_summarised(result: object) -> TypeGuard[Summarised]:
    return hasattr(result, "summary")


def has_key(result: object) -> TypeGuard[HasKey]:
    return hasattr(result, "key")


def is_playable(result: object) -> TypeGuard[Playable]:
    return hasattr(result, "game")


def predicts(result: object) -> TypeGuard[Predicting]:
    return hasattr(result, "saved_parts")
