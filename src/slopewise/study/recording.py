"""What a study must note down to give the same numbers again.

A run never writes to the study's own file unasked. It keeps what that lacks in a lock beside it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from slopewise.errors import SlopewiseError
from slopewise.results.result import Result
from slopewise.study.files import StudyFile, read_text
from slopewise.study.settings import Options, shares_data
from slopewise.study.study import Study
from slopewise.tables.cells.dates import latest_short_year
from slopewise.tables.cells.text import Conventions
from slopewise.tables.writing import replacing

_NOTED = ("seed", "latest_year")
_HEAD = "# Written by slopewise, so that the study beside it gives the same numbers again.\n"


def recorded(study: Study, results: Mapping[int, Result], checksums: Mapping[str, str]) -> Study:
    """With any seed that was drawn, the century of two-digit years, and checksums that it lacks."""
    for at, result in results.items():
        entry, request = dict(study.analyses[at]), result.request
        if entry.get("seed") is None and (seed := request.chosen().get("seed")) is not None:
            entry["seed"] = seed
        if request.latest_year is None and any(note.code == "short_years" for note in result.notes):
            year = {"latest_year": latest_short_year(Conventions())}
            if shares_data(type(request), entry):
                study = replace(study, data={**study.data, **year})
            else:
                entry |= year
        study = study.with_analysis(at, entry)
    return replace(study, checksums={**checksums, **study.checksums})


@dataclass(frozen=True)
class Lock:
    """`noted` is a study too, of checksums, any `latest_year` and analyses that gained a key."""

    file: StudyFile
    noted: Study

    @staticmethod
    def of(file: StudyFile) -> "Lock":
        empty = Lock(file, Study())
        if empty.path.is_symlink():  # a stranger's link must not choose where it is written
            raise SlopewiseError(f"{empty.name} is a link. Delete it, and it is recorded anew.")
        try:
            text = read_text(empty.path, empty.name, may_be_new=True)
            return Lock(file, Study.from_toml(text, empty.name)) if text else empty
        except SlopewiseError as error:
            message = f"{empty.name} is damaged. Delete it, and it is recorded anew."
            raise SlopewiseError(f"{message} {error.text}") from None

    @property
    def name(self) -> str:
        return f"{self.file.name}.lock"

    @property
    def path(self) -> Path:
        return self.file.path.with_name(f"{self.file.path.name}.lock")

    @property
    def study(self) -> Study:
        """The file's, with what was noted wherever it says nothing itself."""
        own, noted = self.file.study, self.noted
        waiting, analyses = list(noted.analyses), []
        for entry in own.analyses:
            same = (at for at, one in enumerate(waiting) if _is_note_of(one, entry))
            at = next(same, None)
            analyses.append(entry if at is None else {**_noted(waiting.pop(at)), **entry})
        return replace(
            own,
            data={**_noted(noted.data), **own.data},
            analyses=tuple(analyses),
            checksums={**noted.checksums, **own.checksums},
        )

    def save(self, study: Study, inputs: Iterable[object]) -> None:
        """Whatever `study` has that the file lacks."""
        own = self.file.study
        both = zip(study.analyses, own.analyses, strict=True)
        noted = Study(
            data={k: value for k, value in _noted(study.data).items() if k not in own.data},
            analyses=tuple(entry for entry, written in both if entry != written),
            checksums={k: value for k, value in study.checksums.items() if k not in own.checksums},
        )
        with replacing(self.path, inputs) as temporary:
            temporary.write_bytes((_HEAD + noted.to_toml()).encode())


def _noted(options: Options) -> Options:
    return {name: value for name, value in options.items() if name in _NOTED}


def _is_note_of(noted: Options, entry: Options) -> bool:
    """An analysis is known by what it asks, wherever it is moved to and whatever it is called."""
    untitled = {"title": None}
    return {**noted, **untitled} == {**_noted(noted), **entry, **untitled}
