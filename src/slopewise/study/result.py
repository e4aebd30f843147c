"""`run`, and the results that it gives."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from slopewise.analyses import registry
from slopewise.document.blocks import Document
from slopewise.document.rewording import in_python
from slopewise.errors import SlopewiseError
from slopewise.notes import Note
from slopewise.quoting import shell_words
from slopewise.render.formats import check_format
from slopewise.results import output
from slopewise.results.json_text import record_of
from slopewise.results.output import PathLike
from slopewise.results.plain import plain
from slopewise.results.result import Result, is_checkable
from slopewise.study.checking import Checker, Ready
from slopewise.study.files import StudyFile
from slopewise.study.inputs import changes, checksums_of
from slopewise.study.mistakes import StudyError, refusal
from slopewise.study.recording import Lock, recorded
from slopewise.study.report import report_document, screen_document, title_of
from slopewise.study.study import VERSION, Study


def run(
    study: Study | PathLike,
    *,
    folder: PathLike | None = None,
    checks: bool = True,
    record: bool = False,
    scheduler: object = None,
) -> "StudyResult":
    """Run a study file, such as `run("study.toml")`, or a `Study` whose files are in `folder`.

    A file's first run writes study.toml.lock beside it, with the data's checksum and whatever else
    it needs to give the same numbers again. `record` accepts data that has changed since, and
    writes all that into the study file itself.
    """
    if isinstance(study, Study):
        return Plan.of(Checker(study, Path(folder or ""), scheduler=scheduler)).run(checks, record)
    if folder is not None:
        raise SlopewiseError("A study file's paths start from its own folder.", "folder")
    if not isinstance(study, str | os.PathLike):
        raise SlopewiseError("Give a study file's name, or a Study.", "study")
    return Plan.of_file(study, scheduler).run(checks, record)


@dataclass(frozen=True)
class Plan:
    """A study in which no mistake was found, with its data open."""

    checker: Checker
    ready: tuple[Ready, ...]
    lock: Lock | None = None

    @staticmethod
    def of(checker: Checker, lock: Lock | None = None) -> "Plan":
        study, ready = checker.study, []
        mistakes = [one for one in study.shared_settings() if isinstance(one, StudyError)]
        if not study.analyses:
            mistakes.append(StudyError("There is no [[analysis]] to run.", ()))
        for found in map(checker.check, range(len(study.analyses))):
            if isinstance(found, Ready):
                ready.append(found)
            else:
                mistakes += found
        if mistakes:
            distinct = {(one.key, one.text): one for one in mistakes}
            raise _refusal(list(distinct.values()), lock.file if lock else None)
        return Plan(checker, tuple(ready), lock)

    @staticmethod
    def of_file(name: PathLike, scheduler: object = None) -> "Plan":
        lock = Lock.of(StudyFile.open(name))
        return Plan.of(Checker(lock.study, lock.file.path.parent, scheduler=scheduler), lock)

    @property
    def file(self) -> StudyFile | None:
        return self.lock.file if self.lock else None

    @property
    def data_files(self) -> list[object]:
        return [file for request, _ in self.ready for file in request.inputs]

    @property
    def inputs(self) -> list[object]:
        """What no output may replace."""
        return [*self.data_files, *([self.file.path] if self.file else [])]

    def run(self, checks: bool = True, record: bool = False) -> "StudyResult":
        study, lock = self.checker.study, self.lock
        checksums = checksums_of(request for request, _ in self.ready)
        results = tuple(self._result(at, checks) for at in range(len(self.ready)))
        if record:
            study = replace(study, checksums={**study.checksums, **checksums})
        study = recorded(study, dict(enumerate(results)), checksums)
        notes, recorded_in = list(changes(study.checksums, checksums)), None
        if lock and not lock.file.is_example:
            if record and study != lock.file.study:
                lock.file.save(study, self.data_files)
                recorded_in = lock.file.name
            elif study != lock.study:
                try:
                    lock.save(study, self.inputs)
                    recorded_in = lock.name
                except SlopewiseError as error:
                    risk = "So checksums and seeds are not recorded, and a later run may differ."
                    notes.append(Note("not_recorded", f"{error.text} {risk}"))
        return StudyResult(self, study, results, checksums, tuple(notes), recorded_in)

    def _result(self, at: int, checks: bool) -> Result:
        try:
            result = registry.run(*self.ready[at])
            return result.check() if checks and is_checkable(result) else result
        except SlopewiseError as error:
            raise _refusal([self.checker.blamed(error, at)], self.file) from None


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """`analyses` are the usual results. `study` has all that is needed to give them again.

    `notes` are of the study as a whole, and `recorded_in` names any file that this run wrote.
    """

    plan: Plan
    study: Study
    analyses: tuple[Result, ...]
    checksums: Mapping[str, str]
    notes: tuple[Note, ...]
    recorded_in: str | None

    __repr__ = output.as_text
    _repr_html_ = output.as_html

    def document(self) -> Document:
        return screen_document(self.study, dict(enumerate(self.analyses)), self.notes)

    def report_document(self) -> Document:
        study, file = replace(self.study, checksums=self.checksums), self.plan.file
        name = file and (file.name if file.is_example else file.path.name)
        command = shell_words(["slopewise", "run", name]) if name else None
        return report_document(study, dict(enumerate(self.analyses)), self.notes, command)

    def report(self, path: PathLike) -> None:
        """Write .html, .docx, .pdf, .md or .tex."""
        check_format(Path(path))
        output.write_report(in_python(self.report_document()), path, self.plan.inputs)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise run --json` prints."""
        return self._record(lambda result: result.to_dict())

    def framed_record(self) -> dict[str, Any]:
        """`to_dict()`, but with tables that may be long left as polars frames."""
        return self._record(record_of)

    def _record(self, of_result: Callable[[Result], dict[str, Any]]) -> dict[str, Any]:
        return {
            "version": VERSION,
            "title": title_of(self.study),
            "checksums": dict(self.checksums),
            "analyses": list(map(of_result, self.analyses)),
            "notes": plain(self.notes),
        }


def _refusal(mistakes: list[StudyError], file: StudyFile | None) -> SlopewiseError:
    return refusal(mistakes, file.name, file.text) if file else refusal(mistakes, "The study")
