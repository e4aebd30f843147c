"""Saved work: a zip of the study and its data, which `slopewise run` reads once it is unpacked.

It may come from a stranger. So only the members that it should have are unpacked, under plain
names and within the upload limit, and its study can name no other file.
"""

import json
import shutil
import zlib
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from slopewise.app.forms import arguments_of, offered_as, options_for
from slopewise.app.uploads import file_name
from slopewise.app.work import Work
from slopewise.errors import SlopewiseError
from slopewise.examples import example_named
from slopewise.request.model import TYPED
from slopewise.study.inputs import checksums_of
from slopewise.study.recording import recorded
from slopewise.study.settings import IN_PLACE_OF_FILE
from slopewise.study.study import MOST_CHARACTERS, Study, too_long

VERSION = 1
STUDY, MANIFEST, NEW_ROWS = "study.toml", "slopewise.json", "to predict"
_MOST_ANALYSES = 200
_DAMAGE = (BadZipFile, KeyError, TypeError, ValueError, EOFError, RuntimeError, zlib.error)


def finished(work: Work) -> Study:
    """The analyses that have results, as they were run."""
    answers = {at: work.outcome(at).answer for at in range(len(work.study.analyses))}
    done = [(work.study.analyses[at], answer) for at, answer in answers.items() if answer]
    analyses = tuple({**one.entry, "title": entry.get("title")} for entry, one in done)
    results = dict(enumerate(answer.result for _, answer in done))
    requests = [result.request for result in results.values()]
    checksums = work.memo.recall(
        "checksums", (work.folder, [one.data for one in requests]), lambda: checksums_of(requests)
    )
    return recorded(replace(work.study, analyses=analyses, checksums={}), results, checksums)


def holds_data(work: Work, megabytes: int) -> bool:
    """Not if that is several files, or more than the app would take back."""
    path = Path(work.folder or "", work.dataset.file or "")
    is_plain = path.name == file_name(path.name) and path.name not in (STUDY, MANIFEST)
    return is_plain and path.is_file() and path.stat().st_size <= megabytes * 1_000_000


def save(work: Work, path: Path, megabytes: int, runs: bool = True) -> None:
    """The manifest has the study with its unfinished parts, which would stop it from running."""
    study = finished(work) if runs else work.study
    kept = {k: v for k, v in study.data.items() if k == "latest_year"} | dict(work.study.data)
    text, whole = study.to_toml(), replace(work.study, data=kept).to_toml()
    if len(whole) > MOST_CHARACTERS:
        raise too_long("This work")
    manifest = {
        "version": VERSION,
        "study_sha256": sha256(text.encode()).hexdigest(),
        "whole_study": whole,
        "current": work.current,
        "new_rows": work.new_rows and work.new_rows.name,
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        archive.writestr(STUDY, text)
        if work.folder and work.dataset.file and holds_data(work, megabytes):
            archive.write(work.folder / work.dataset.file, work.dataset.file)
        if work.new_rows:
            archive.write(work.new_rows, f"{NEW_ROWS}/{work.new_rows.name}")


def is_saved(path: Path) -> bool:
    """Whether it is saved work or a study file. A workbook is a zip too."""
    if path.suffix.lower() == ".toml":
        return True
    if path.suffix.lower() != ".zip" or not is_zipfile(path):
        return False
    try:
        with ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except _DAMAGE:
        return True


def reopened(path: Path, parent: Path, present: Work, megabytes: int) -> Work:
    """It is unpacked below `parent`. A study that comes without its data takes the `present`."""
    try:
        if path.suffix.lower() == ".toml":
            with path.open(encoding="utf-8-sig") as file:
                study = Study.from_toml(file.read(MOST_CHARACTERS + 1), path.name)
            return _opened(study, None, present)
        with ZipFile(path) as archive:
            return _unpacked(archive, Path(mkdtemp(dir=parent)), present, megabytes)
    except SlopewiseError:
        raise
    except _DAMAGE:
        raise SlopewiseError(f"{path.name} is damaged, so it cannot be opened.") from None


def _unpacked(archive: ZipFile, folder: Path, present: Work, megabytes: int) -> Work:
    def unpack(member: str, name: str, most: int) -> Path:
        if archive.getinfo(member).file_size > most:
            raise SlopewiseError(f"{name} is over the limit of {most / 1e6:,.0f} MB.")
        target = Path(mkdtemp(dir=folder), file_name(name))
        with archive.open(member) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)
        return target

    manifest = json.loads(unpack(MANIFEST, MANIFEST, 8 * MOST_CHARACTERS).read_bytes())
    if manifest["version"] != VERSION:
        raise SlopewiseError("This work was saved by a later slopewise. Upgrade it.")
    text = unpack(STUDY, STUDY, 4 * MOST_CHARACTERS).read_bytes()
    is_as_saved = sha256(text).hexdigest() == manifest["study_sha256"]
    study = Study.from_toml(manifest["whole_study"] if is_as_saved else text.decode("utf-8-sig"))
    file, most = study.data.get("file"), megabytes * 1_000_000
    is_held = isinstance(file, str) and file in archive.namelist() and not example_named(file)
    work = _opened(study, unpack(str(file), str(file), most) if is_held else None, present)
    if name := manifest["new_rows"]:
        work = replace(work, new_rows=unpack(f"{NEW_ROWS}/{name}", name, most))
    return replace(work, current=int(manifest["current"]) % len(work.study.analyses))


def _opened(study: Study, data: Path | None, present: Work) -> Work:
    work = Work(replace(study, checksums={}), memo=present.memo)
    if len(study.analyses) > _MOST_ANALYSES:
        raise SlopewiseError(f"The app takes up to {_MOST_ANALYSES} analyses in a study.")
    work = work.with_analyses(tuple(map(_own, study.analyses)) or Work().study.analyses)
    if data is not None:
        work = replace(work, folder=data.parent).with_data(file=data.name)
    elif "file" in study.data and not example_named(study.data["file"]):
        if not present.dataset.is_file:
            raise SlopewiseError(
                f"This study comes without its data. Open {study.data['file']!s:.100} first, and "
                "then the study."
            )
        work = replace(work, folder=present.folder).with_data(file=present.dataset.file)
    if work.dataset.exists:
        _ = work.dataset.settings, work.dataset.derived  # a mistake in these is refused now
    return work


def _own(entry: Any) -> dict[str, Any]:
    """An analysis that the forms can show, of the study's own data."""
    kind = offered_as(entry)
    typed = [name for name, spec in kind.request.options().items() if spec.group == TYPED]
    for name in ("data", *typed, *IN_PLACE_OF_FILE.keys() - options_for(entry).keys()):
        if name in entry:
            raise SlopewiseError(
                "An analysis in this study has data of its own. The app opens only a study whose "
                "analyses all share one table."
            )
    for name, many in [("title", False), *((one.name, one.many) for one in arguments_of(kind))]:
        value = entry.get(name, "")
        if not all(
            isinstance(v, str) for v in (value if many and type(value) is list else [value])
        ):
            raise SlopewiseError(f"In this study, an analysis's {name} is not text.")
    return dict(entry)
