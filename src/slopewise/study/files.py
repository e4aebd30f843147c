"""A study's file. Saving adds to the user's own text, so its comments and layout stay."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from slopewise import examples
from slopewise.errors import SlopewiseError
from slopewise.study.settings import Options
from slopewise.study.study import CHECKSUMS_COMMENT, MOST_CHARACTERS, Study, too_long
from slopewise.study.toml_text import Key, with_table, with_value
from slopewise.tables.writing import replacing

_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class StudyFile:
    """`name` is as the user gave it. A file that does not exist yet has no `content`."""

    name: str
    path: Path
    content: str
    study: Study

    @staticmethod
    def open(given: str | os.PathLike[str], *, may_be_new: bool = False) -> "StudyFile":
        name = os.fsdecode(given)
        if name.startswith(examples.PREFIX):
            path = examples.study_named(name)
        elif Path(name).suffix.lower() == ".toml":
            path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111  Path's may raise
        else:
            raise SlopewiseError(f"A study file's name ends in .toml, and {name:.200} does not.")
        content = read_text(path, name, may_be_new)
        if may_be_new and not content:
            return StudyFile(name, path, content, Study())
        study = Study.from_toml(content.removeprefix(_BYTE_ORDER_MARK), name)
        return StudyFile(name, path, content, study)

    @property
    def text(self) -> str:
        return self.content.removeprefix(_BYTE_ORDER_MARK)

    @property
    def is_example(self) -> bool:
        return self.name.startswith(examples.PREFIX)

    def text_for(self, study: Study) -> str:
        """Its text with what `study` adds or changes. Nothing can be taken away."""
        if not self.content:
            return study.to_toml()
        text, old = self.text, dict(_tables(self.study))
        try:
            for key, values in _tables(study):
                if key not in old:
                    comment = CHECKSUMS_COMMENT if key == ("checksums",) else ""
                    text = with_table(text, key, values, comment)
                    continue
                for name in (name for name in values if values[name] != old[key].get(name)):
                    text = with_value(text, key, name, values[name])
            if Study.from_toml(text) == Study.from_toml(study.to_toml()):
                return text
        except ValueError:  # a header cannot add to a table that was written in braces
            pass
        raise SlopewiseError(
            f"Cannot add to {self.name}. Give each of its tables a line of its own, such as [data] "
            "or [[analysis]], in place of braces or dots."
        )

    def require_writable(self) -> None:
        if self.is_example or (self.content and not os.access(self.path, os.W_OK)):
            raise SlopewiseError(f"Cannot write {self.name}: it is read-only.")

    def save(self, study: Study, inputs: Iterable[object]) -> None:
        self.require_writable()
        mark = _BYTE_ORDER_MARK if self.content.startswith(_BYTE_ORDER_MARK) else ""
        content = (mark + self.text_for(study)).encode()
        with replacing(self.name, inputs) as temporary:
            temporary.write_bytes(content)
            if read_text(self.path, self.name, may_be_new=True) != self.content:
                raise SlopewiseError(f"{self.name} was edited meanwhile, so it is left as it is.")


def copy_example(name: str, folder: Path) -> list[Path]:
    """Copy an example study and its data into `folder`, replacing nothing. Gives their paths."""
    study = examples.study_named(name)
    copies = {folder / source.name: source for source in (study, study.with_suffix(".csv"))}
    for copy in filter(os.path.lexists, copies):
        raise SlopewiseError(f"{copy} is there already. Give another folder for the example.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SlopewiseError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    for copy, source in copies.items():
        with replacing(copy) as temporary:
            temporary.write_bytes(source.read_bytes())
    return list(copies)


def _tables(study: Study) -> Iterator[tuple[Key, Options]]:
    if study.data:
        yield ("data",), study.data
    yield from ((("columns", name), said) for name, said in study.columns.items())
    yield from ((("analysis", at), entry) for at, entry in enumerate(study.analyses))
    if study.checksums:
        yield ("checksums",), study.checksums


def read_text(path: Path, name: str, may_be_new: bool) -> str:
    try:
        if not path.is_file():
            if may_be_new and not path.exists():
                return ""
            raise SlopewiseError(f"There is no study file {name:.200}.")
        with path.open("rb") as file:
            content = file.read(MOST_CHARACTERS + 1)
        if len(content) > MOST_CHARACTERS:
            raise too_long(name)
        return content.decode()
    except OSError as error:
        raise SlopewiseError(f"Cannot read {name:.200}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise SlopewiseError(f"{name}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
