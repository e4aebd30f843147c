"""The files that a study reads: that they are ordinary files, and whether they have changed."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from slopewise.errors import SlopewiseError, suggestion
from slopewise.examples import example_named
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.request.base import Request
from slopewise.request.folders import named_from
from slopewise.study.study import file_arguments
from slopewise.tables.paths import files_named


def require_files(name: str, folder: Path | None) -> None:
    """A stranger's study must not read a device or a pipe, which may have no end."""
    if example_named(name):
        return
    if folder is None:
        raise SlopewiseError(f"This needs {name:.200} to be read, and the file is not here.")
    base = str(folder.absolute())
    if not (found := files_named(named_from(base, name))):
        beside = files_named(named_from(base, str(Path(name).parent / "*")))
        near = suggestion(Path(name).name, (path.name for path in beside), "files")
        advice = near if near.startswith("Did") else "Paths start from the study file's folder."
        raise SlopewiseError(f"There is no file {name:.200}. {advice}")
    if not found[0].is_file():
        kind = "a folder" if found[0].is_dir() else "not an ordinary file"
        raise SlopewiseError(f"{name} is {kind}. Give a file's name, or a pattern such as *.csv.")


def checksums_of(requests: Iterable[Request]) -> dict[str, str]:
    """For each name: its file's SHA-256, or for a pattern the SHA-256 of its files' checksums."""
    files = {
        name: named_from(request.folder, name)
        for request in requests
        for name in file_arguments(request).values()
        if not example_named(name)
    }
    found = {}
    for name, located in files.items():
        if digests := list(map(_digest, files_named(located))):
            joined = hashlib.sha256("".join(digests).encode()).hexdigest()
            found[name] = joined if digests[1:] else digests[0]
    return found


def changes(recorded: Mapping[str, str], now: Mapping[str, str]) -> Iterator[Note]:
    for name, checksum in now.items():
        if recorded.get(name, checksum).lower() != checksum:
            yield Note(
                "data_changed",
                f"{name} has changed since this study recorded its checksum, so these results may "
                f"differ from earlier ones. To accept the change, run with {Mention('record')}.",
            )


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SlopewiseError(f"Cannot read {path.name}: {error.strerror}.", "data") from None
