"""Standard output and standard error."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from slopewise.document.blocks import Block, Code, Document, Paragraph
from slopewise.errors import SlopewiseError
from slopewise.render import terminal
from slopewise.render.formats import check_format
from slopewise.tables.writing import replacing

if TYPE_CHECKING:
    from slopewise.api.output import Documented, Result


class _RehearsalError(Exception):
    """Abandons a write that was begun only to see that it could be."""


def show(result: "Result", as_json: bool, pages: Sequence["Documented"] = ()) -> None:
    """JSON holds the text of any `pages`, such as worked steps."""
    if as_json:
        texts = {"pages": [terminal.render(page.document()) for page in pages]} if pages else {}
        sys.stdout.write(json.dumps(result.to_dict() | texts, allow_nan=False) + "\n")
    else:
        show_page(result)


def show_page(page: "Documented") -> None:
    terminal.show(page.document(), sys.stdout)


def check_outputs(
    paths: Sequence[str | None], inputs: Sequence[object], report: str | None
) -> None:
    """Before any work, so that a bad name costs no time and leaves no other file behind."""
    named = [path for path in paths if path]
    if len({os.path.realpath(path) for path in named}) < len(named):
        raise SlopewiseError("Two outputs have the same name. Give each its own.")
    if report:
        check_format(Path(report))
    for path in named:
        with suppress(_RehearsalError), replacing(path, inputs):
            raise _RehearsalError


def refuse(message: str) -> None:
    """A message's first line is prose. Any others underline a formula, and must not be wrapped."""
    prose, _, picture = message.partition("\n  ")
    blocks: list[Block] = [Paragraph(f"Error: {prose}")]
    if picture:
        blocks.append(Code(picture.replace("\n  ", "\n")))
    terminal.show(Document("", blocks), sys.stderr)


def wrote(*paths: str | None) -> None:
    for path in filter(None, paths):
        terminal.show(Document("", [Paragraph(f"Wrote {path}")]), sys.stderr)
