"""What an output may replace: an earlier file of its own kind, and never an input."""

import csv
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.tables.paths import files_named

MODEL_FORMAT = "slopewise-model"

_HEAD_BYTES = 1 << 20
_TEXT = (".csv", ".tsv", ".md", ".tex", ".html")
_SAYS_NOTHING = ("", ".txt")


def require_replaceable(shown: str, target: Path, inputs: Iterable[object], model: bool) -> None:
    """`target` exists, and is where the name `shown` leads. `model` is for a saved model."""
    if not target.is_file():
        kind = "a folder" if target.is_dir() else "not an ordinary file"
        raise SlopewiseError(f"Cannot write {shown}: it is {kind}. Give a file's name.")
    if any(_is_read_from(target, data) for data in inputs):
        raise SlopewiseError(
            f"{shown} is an input of this analysis, so it will not be written over. "
            "Choose another name."
        )
    with target.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head and not (_is_model(head) if model else _is_as_named(shown, target, head)):
        other = "is not a saved model" if model else "is a file of another kind"
        raise SlopewiseError(
            f"{shown} exists and {other}, so it will not be written over. "
            "Choose another name, or delete it first."
        )


def _is_read_from(target: Path, data: Any) -> bool:
    with suppress(AttributeError, OSError, ValueError):  # unless it is an open file
        return os.path.samestat(target.stat(), os.fstat(data.fileno()))
    return any(target.samefile(file) for file in files_named(data))


def _is_model(head: bytes) -> bool:
    """Even a damaged one, which the user is told to save again."""
    return head.lstrip().startswith(b"{") and f'"{MODEL_FORMAT}"'.encode() in head


def _is_as_named(shown: str, target: Path, head: bytes) -> bool:
    suffix = Path(shown).suffix.lower()
    if _is_model(head) or target.suffix.lower() != suffix:  # a link may lead to anything
        return False
    if suffix in _SAYS_NOTHING:
        return b"\0" not in head and _is_table(head)
    return suffix not in _TEXT or b"\0" not in head


def _is_table(head: bytes) -> bool:
    try:
        rows = list(csv.reader(head.decode(errors="replace").splitlines()[:2]))
    except csv.Error:
        return False
    return len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1
