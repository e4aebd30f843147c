"""The study as a value. Nothing here touches the disk."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Span
from slopewise.request.base import Request
from slopewise.request.folders import named_from
from slopewise.request.model import MeanRequest
from slopewise.study import settings
from slopewise.study.mistakes import StudyError, refusal, unknown_key
from slopewise.study.settings import IN_PLACE_OF_FILE, Options, Setting
from slopewise.study.toml_text import table_text

VERSION = 1
MOST_CHARACTERS = 1_000_000
CHECKSUMS_COMMENT = "SHA-256 of the data when it was recorded. slopewise says if it has changed."

_KEYS = ("version", "title", "design", "data", "columns", "analysis", "checksums")
# tomllib's time and memory grow with the square of the number of dots in a key.
_ENDLESS_KEY = re.compile(
    r"""(?m)(?:^|[{,])[ \t\[]{0,80}(?:(?:[\w-]+|"(?:\\.|[^"\\\n])*"|'[^'\n]*')[ \t]*\.[ \t]*){50}"""
)


@dataclass(frozen=True)
class Study:
    """Plain values under the options' names, as in the file. Change one with `replace`.

    `data` has the `file`, or typed numbers, and the options that all the analyses share. `columns`
    has those of each column. An analysis is a "command" with its own options, and perhaps a
    "title". It may be incomplete or wrong: only its own `request` is then refused. `design` is
    the authors' own account of the study, which opens Methods.
    """

    data: Options = field(default_factory=dict)
    columns: Mapping[str, Options] = field(default_factory=dict)
    analyses: tuple[Options, ...] = ()
    title: str | None = None
    checksums: Mapping[str, str] = field(default_factory=dict)
    design: str | None = None

    @staticmethod
    def from_toml(text: str, name: str = "The study") -> "Study":
        """Only its syntax, version and outline can be refused. `name` is for those messages."""
        found = _parsed(text, name)
        if mistakes := list(_outline_mistakes(found)):
            raise refusal(mistakes, name, text)
        data, columns, checksums = (found.get(key, {}) for key in ("data", "columns", "checksums"))
        analyses = tuple(found.get("analysis", ()))
        return Study(data, columns, analyses, found.get("title"), checksums, found.get("design"))

    def to_toml(self) -> str:
        tables = [
            table_text((), {"version": VERSION, "title": self.title, "design": self.design}),
            *([table_text(("data",), self.data)] if self.data else []),
            *(table_text(("columns", name), said) for name, said in self.columns.items()),
            *(table_text(("analysis", at), entry) for at, entry in enumerate(self.analyses)),
        ]
        if self.checksums:
            tables.append(f"# {CHECKSUMS_COMMENT}\n{table_text(('checksums',), self.checksums)}")
        return "\n".join(tables)

    def with_analysis(self, index: int, entry: Options) -> "Study":
        """In place of the one at `index`, or after the last."""
        return replace(self, analyses=(*self.analyses[:index], entry, *self.analyses[index + 1 :]))

    def data_request(self, folder: Path | None = None) -> Request:
        """The data with its settings and no analysis, as `open_table` takes it."""
        values = settings.merged(_sound(self.shared_settings()))
        kind = MeanRequest if self.is_typed else Request
        return kind(data=self._file(), folder=_folder(folder), **values)

    def request(self, index: int, folder: Path | None = None) -> Request:
        """An analysis with the settings that it shares. Files are in `folder`, or else nowhere."""
        entry, at = self.analyses[index], ("analysis", index)
        kind = settings.kind_of(entry, at)
        values = settings.merged(_sound(self.settings_of(index)))
        if settings.shares_data(kind, entry):
            values["data"] = self._file()
        try:
            return kind(folder=_folder(folder), **values)
        except SlopewiseError as error:
            raise StudyError(error.text, settings.key_for(error, entry, at)) from None

    def shared_settings(self) -> Iterator[Setting | StudyError]:
        yield from settings.data_settings(self.data)
        for column, said in self.columns.items():
            yield from settings.column_settings(column, said)

    def settings_of(self, index: int) -> Iterator[Setting | StudyError]:
        """All that an analysis is told, with any mistakes in their places. Its own come last."""
        entry, at = self.analyses[index], ("analysis", index)
        kind = settings.kind_of(entry, at)
        if settings.shares_data(kind, entry):
            others = set().union(*map(settings.derived_in, self.analyses))
            absent = others - settings.derived_in(entry) - settings.derived_in(self.data)
            for one in self.shared_settings():
                is_of_absent = one.key[0] == "columns" and one.key[1] in absent
                if one.key[-1] in IN_PLACE_OF_FILE.keys() - kind.options().keys():
                    yield StudyError("This analysis needs a table, not typed numbers.", at)
                elif isinstance(one, StudyError) or not (is_of_absent or one.name in kind.lacks):
                    yield one
        yield from settings.own_settings(entry, at)

    @property
    def is_typed(self) -> bool:
        """Whether its data is typed numbers or sums."""
        return any(self.data.get(name) is not None for name in IN_PLACE_OF_FILE)

    def _file(self) -> str | None:
        if self.is_typed:
            return None
        if not self.data.get("file"):
            message = 'Name the data under [data], as in file = "births.csv".'
            raise StudyError(message, ("data", "file"))
        return str(self.data["file"])


def file_arguments(request: Request) -> dict[str, Any]:
    """Those of its arguments that name what it reads."""
    return {
        name: value
        for name, value in request.positional().items()
        if name == "data" or named_from(request.folder, value) in request.inputs[1:]
    }


def too_long(name: str) -> SlopewiseError:
    return SlopewiseError(f"{name} is too long for a study, which has at most 1 MB of text.")


def _folder(folder: Path | None) -> str:
    return os.devnull if folder is None else str(folder.absolute())


def _sound(found: Iterator[Setting | StudyError]) -> list[Setting]:
    sound = []
    for one in found:
        if isinstance(one, StudyError):
            raise one
        sound.append(one)
    return sound


def _parsed(text: str, name: str) -> dict[str, Any]:
    if len(text) > MOST_CHARACTERS:
        raise too_long(name)
    try:
        if not _ENDLESS_KEY.search(text):
            return tomllib.loads(text)
    except RecursionError:
        pass
    except ValueError as error:
        raise _syntax_error(str(error), text, name) from None
    raise SlopewiseError(f"{name} is nested too deeply to be a study.")


def _syntax_error(message: str, text: str, name: str) -> SlopewiseError:
    lines = text.rstrip().split("\n")
    found = re.fullmatch(r"(?s)(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", message)
    if found is None:
        return SlopewiseError(f"{name} is not valid TOML: {message:.80}.")
    number = min(int(found[2] or len(lines)), len(lines))
    line = lines[number - 1]
    column = int(found[3] or len(line) + 1) - 1
    advice = ""
    if "\\" in line:
        advice = " Put a path in single quotes, or write it with /."
    elif found[1] == "Invalid value":
        advice = ' Text goes in straight quotes: "like this".'
    elif found[1].startswith("Cannot"):
        advice = " A key or a [table] comes once, and each analysis starts with [[analysis]]."
    said = f"{name}, line {number}: this is not valid TOML ({found[1][0].lower()}{found[1][1:]})."
    return Span(line, column, column + 1).refusal(said + advice)


def _outline_mistakes(found: Options) -> Iterator[StudyError]:
    version = found.get("version")
    if type(version) is not int or version < 1:
        yield StudyError(f"A study begins with the line: version = {VERSION}", ("version",))
        return
    if version > VERSION:
        message = f"This study is of version {version}, which needs a later slopewise. Upgrade it."
        yield StudyError(message, ("version",))
        return
    yield from (unknown_key(name, _KEYS, ()) for name in found if name not in _KEYS)
    for name in ("title", "design"):
        if not isinstance(found.get(name, ""), str):
            yield StudyError(f"The {name} goes in quotes.", (name,))
    for name in ("data", "columns", "checksums"):
        if not isinstance(found.get(name, {}), dict):
            yield StudyError(f"This is a table, which starts with the line [{name}].", (name,))
            return
    for column, said in found.get("columns", {}).items():
        if not isinstance(said, dict):
            message = "A column's settings go under a line such as [columns.age]."
            yield StudyError(message, ("columns", column))
    for file, checksum in found.get("checksums", {}).items():
        if not isinstance(checksum, str):
            yield StudyError("A checksum, and its file's name, go in quotes.", ("checksums", file))
    entries = found.get("analysis", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        message = "Each analysis starts with the line [[analysis]], in double brackets."
        yield StudyError(message, ("analysis",))
