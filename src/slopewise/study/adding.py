"""Writing a command's request into a study file."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from slopewise.analyses import registry
from slopewise.errors import SlopewiseError
from slopewise.examples import example_named
from slopewise.notes import Note, listing
from slopewise.request.base import FILE, Request
from slopewise.request.folders import named_from
from slopewise.results.output import PathLike
from slopewise.results.result import Result
from slopewise.study.files import StudyFile
from slopewise.study.inputs import changes, checksums_of, require_files
from slopewise.study.mistakes import StudyError, refusal
from slopewise.study.recording import Lock, recorded
from slopewise.study.settings import OF_COLUMN, SHARED, Options, takes_data, takes_pairs
from slopewise.study.study import Study, file_arguments
from slopewise.tables.paths import STANDARD_INPUT
from slopewise.tables.writing import require_writable


def add_to_study(path: PathLike, result: Result) -> Result:
    """Write a result's request into a study file, which is made if need be.

    It gives the result as the study will: the study's own settings of that data apply to it too.
    """
    addition = Addition.of(path, result.request)
    result = registry.run(addition.request) if addition.inherited else result
    addition.save(result)
    return result


@dataclass(frozen=True)
class Addition:
    """`study` is the file's, with the analysis at `index`. `request` is the one to run.

    `inherited` are the options that the study's settings have changed in it.
    """

    file: StudyFile
    study: Study
    index: int
    request: Request
    inherited: tuple[str, ...]

    @staticmethod
    def of(path: PathLike, request: Request) -> "Addition":
        """It refuses now whatever would stop the saving."""
        file = StudyFile.open(path, may_be_new=True)
        file.require_writable()
        require_writable(file.name, request.inputs)
        folder, index = file.path.parent, len(file.study.analyses)
        try:
            study = _with_request(file.study, request, folder)
            shared = study.request(index, folder)
        except StudyError as mistake:
            raise refusal([mistake], file.name, file.text) from None
        file.text_for(study)
        changed = {name: getattr(shared, name) for name in SHARED}
        changed = {k: value for k, value in changed.items() if _differ(value, getattr(request, k))}
        return Addition(file, study, index, replace(request, **changed), tuple(changed))

    @property
    def inputs(self) -> list[object]:
        """What no output may replace: the study's own file and data too."""
        data = named_from(str(self.file.path.parent), self.study.data.get("file"))
        return [*self.request.inputs, self.file.path, data]

    def save(self, result: Result) -> list[Note]:
        """What the user should be told comes back."""
        checksums = checksums_of([self.study.request(self.index, self.file.path.parent)])
        locked = Lock.of(self.file).study.checksums  # adding an analysis accepts no change
        kept = {name: locked.get(name, checksum) for name, checksum in checksums.items()}
        study = recorded(self.study, {self.index: result}, kept)
        *earlier, entry = Study.from_toml(study.to_toml()).analyses
        untitled = [{k: value for k, value in one.items() if k != "title"} for one in earlier]
        if entry in untitled:
            study = replace(study, analyses=study.analyses[:-1])
            said = (
                f"This is analysis {untitled.index(dict(entry)) + 1} of {self.file.name} already."
            )
        else:
            said = f"Wrote this to {self.file.name}, as analysis {self.index + 1}."
        if study != self.file.study:
            self.file.save(study, self.request.inputs)
        if self.inherited:
            said += f" The study's own settings apply to it too: {listing(self.inherited)}."
        return [*changes(study.checksums, checksums), Note("study_written", said)]


def _differ(one: object, other: object) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return set(one) != set(other)
    return one != other


def _with_request(study: Study, request: Request, folder: Path) -> Study:
    entry = {name: value for name, value in request.to_dict().items() if name != "scheduler"}
    if request.data is not None and request.data_name in (None, STANDARD_INPUT):
        raise SlopewiseError("A study needs its data in a file. Save the data first.", "data")
    for name, file in file_arguments(request).items():
        require_files(os.fspath(file), Path(request.folder))
        entry[name] = _as_seen_from(folder, os.fspath(file), request.folder)
    if request.data is not None and takes_data(type(request)):
        if not study.data and not study.columns:
            study, entry = _founded(study, entry)
        elif not study.data.get("file"):
            study = replace(study, data={**study.data, "file": entry["data"]})
        is_same_file = entry["data"] == _as_seen_from(folder, str(study.data["file"]), str(folder))
        if is_same_file and request.sheet in (None, study.data_request().sheet):
            del entry["data"]
    index = len(study.analyses)
    whole = study.with_analysis(index, entry).request(index)
    for name in [name for name in entry if name in SHARED]:
        shorter = {key: value for key, value in entry.items() if key != name}
        if study.with_analysis(index, shorter).request(index) == whole:
            entry = shorter
    return study.with_analysis(index, entry)


def _founded(study: Study, entry: Options) -> tuple[Study, dict[str, Any]]:
    """How to read the file and its columns is for all analyses. A choice of rows is not."""
    data, own = {"file": entry["data"]}, {}
    columns: dict[str, dict[str, Any]] = {}
    for name, value in entry.items():
        if name in OF_COLUMN:
            said = value if takes_pairs(OF_COLUMN[name]) else dict.fromkeys(value, True)
            for column, setting in said.items():
                columns.setdefault(column, {})[name] = setting
        elif name in SHARED and SHARED[name].group == FILE:
            data[name] = value
        else:
            own[name] = value
    return replace(study, data=data, columns=columns), own


def _as_seen_from(folder: Path, name: str, given_in: str) -> str:
    if example_named(name):
        return name
    path = Path(given_in, os.path.expanduser(name))  # noqa: PTH111  Path's may raise
    path = path.parent.resolve() / path.name
    with suppress(ValueError):  # unless it is on another drive
        path = Path(os.path.relpath(path, folder.resolve()))
    return path.as_posix()
