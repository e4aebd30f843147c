"""Finding a study's mistakes before any analysis runs, and opening its data once for them all."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from slopewise.analyses import registry
from slopewise.design.selection import table_for
from slopewise.errors import SlopewiseError
from slopewise.examples import example_named
from slopewise.request.base import Request
from slopewise.study import settings
from slopewise.study.inputs import require_files
from slopewise.study.mistakes import StudyError, blaming
from slopewise.study.names import expressions_of, names_mentioned, require_names
from slopewise.study.settings import SHARED, Setting
from slopewise.study.study import Study, file_arguments
from slopewise.study.toml_text import Key
from slopewise.tables.source import Table

# An open table has taken in all the other shared options, and serves only requests that agree.
_AFTER_OPENING = ("where", "derive", "label", "unit", "reference")


class Ready(NamedTuple):
    """An analysis with no mistake that can be seen without reading rows."""

    request: Request
    table: Table | None


@dataclass
class Checker:
    """Files are in `folder`. `table` is the study's `data_request`, if that is open already."""

    study: Study
    folder: Path | None = None
    table: Table | None = None
    scheduler: object = None
    _opened: list[tuple[Request, Table]] = field(default_factory=list)

    def check(self, index: int) -> Ready | list[StudyError]:
        try:
            found = list(self.study.settings_of(index))
            if mistakes := [one for one in found if isinstance(one, StudyError)]:
                return mistakes
            return self._ready(index, [one for one in found if isinstance(one, Setting)])
        except StudyError as mistake:
            return [mistake]
        except SlopewiseError as error:
            return [self.blamed(error, index)]

    def blamed(self, error: SlopewiseError, index: int, otherwise: Key = ()) -> StudyError:
        """A refusal of an analysis, at the key that it is about."""
        entry, at = self.study.analyses[index], ("analysis", index)
        if (key := settings.key_for(error, entry, at)) != at:
            return StudyError(error.text, key)
        if (key := settings.key_for(error, self.study.data, ("data",)))[1:]:
            return StudyError(error.text, key)
        for column, said in self.study.columns.items():
            if error.option and error.option in said and column in error.text:
                return StudyError(error.text, ("columns", column, error.option))
        return StudyError(error.text, otherwise or at)

    def _ready(self, index: int, told: Sequence[Setting]) -> Ready | list[StudyError]:
        request, entry = self.study.request(index, self.folder), self.study.analyses[index]
        if self.scheduler is not None and request.data is not None:
            request = replace(request, scheduler=self.scheduler)
        is_shared = settings.shares_data(type(request), entry)
        file_key: Key = ("data", "file") if is_shared else ("analysis", index, "data")
        is_given = is_shared and self.table is not None and self._reads_as_shared(request)
        for name, file in file_arguments(request).items():
            if not is_given:
                with blaming(file_key if name == "data" else ("analysis", index, name)):
                    require_files(file, self.folder)
        if not _has_rows(request):
            return Ready(request, None)
        # An example brings its own formula.
        for one in () if example_named(request.data) else request.usage:
            if not one.many and not getattr(request, one.name):
                return [settings.lacking(type(request), one.name, ("analysis", index))]
        if is_given:
            assert self.table is not None
            return self._mistakes(index, request, told, self.table) or Ready(request, self.table)
        reading = _reading(request)
        for other, table in self._opened:
            agrees = (other, other.data) == (reading, reading.data)
            if agrees and not self._mistakes(index, request, told, table):
                return Ready(request, table)
        # Its own names may lead to another sheet of a workbook.
        for setting in told:
            if setting.name in ("where", "derive"):
                with blaming(setting.key):
                    expressions_of(request, setting)
        try:
            table = table_for(request, names_mentioned(request))
            table.find("")  # any renaming is tried now
        except SlopewiseError as error:
            return [self.blamed(error, index, otherwise=file_key)]
        self._opened.append((reading, table))
        return self._mistakes(index, request, told, table) or Ready(request, table)

    def _reads_as_shared(self, request: Request) -> bool:
        return _reading(request) == _reading(self.study.data_request(self.folder))

    def _mistakes(
        self, index: int, request: Request, told: Sequence[Setting], table: Table
    ) -> list[StudyError]:
        mistakes = []
        for setting in told:
            try:
                require_names(request, setting, table)
            except SlopewiseError as error:
                key = setting.key[:2] if setting.key[0] == "columns" else setting.key
                mistakes.append(StudyError(error.text, key))
        try:
            with suppress(_RowsWanted):
                registry.run(request, cast(Table, _NamesOnly(table)))
        except SlopewiseError as error:
            if not mistakes or self.blamed(error, index).key[2:]:
                mistakes.append(self.blamed(error, index))
        return list({mistake.key: mistake for mistake in reversed(mistakes)}.values())[::-1]


class _RowsWanted(Exception):  # noqa: N818  It is no error.
    pass


@dataclass(frozen=True)
class _NamesOnly:
    """It stops an analysis at its first reading, by when that has checked its own formula."""

    table: Table

    def __getattr__(self, name: str) -> Any:
        return getattr(self.table, name)

    def select(self, names: Sequence[str], as_labels: Collection[str] = ()) -> None:
        raise _RowsWanted


def _has_rows(request: Request) -> bool:
    example = example_named(request.data)
    has_file = request.data is not None and (example is None or example.file is not None)
    return has_file and settings.takes_data(type(request))


def _reading(request: Request) -> Request:
    unread = {name: SHARED[name].default for name in _AFTER_OPENING}
    return request.as_kind(Request, scheduler=None, **unread)
