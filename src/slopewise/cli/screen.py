"""Standard output and standard error."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from slopewise.document.blocks import Block, Code, Document, Paragraph
from slopewise.errors import SlopewiseError
from slopewise.render import terminal
from slopewise.render.formats import check_format
from slopewise.request.output import Output
from slopewise.results.json_text import json_pieces, record_of
from slopewise.results.result import Result
from slopewise.tables.writing import require_writable


def show(document: Document) -> None:
    terminal.show(document, sys.stdout)


def check_outputs(output: Output, inputs: Sequence[object]) -> None:
    """Before any work, so that a bad name costs no time and leaves no other file behind."""
    if len({os.path.realpath(path) for path in output.files}) < len(output.files):
        raise SlopewiseError("Two outputs have the same name. Give each its own.")
    for report in output.reports:
        check_format(Path(report))
    for path in output.files:
        require_writable(path, inputs, model=path == output.save)


def refuse(message: str) -> None:
    """Each part's first line is prose. Any others underline a formula, and must not be wrapped."""
    blocks: list[Block] = []
    for part in message.split("\n\n"):
        prose, _, picture = part.partition("\n  ")
        blocks.append(Paragraph(f"Error: {prose}"))
        if picture:
            blocks.append(Code(picture.replace("\n  ", "\n")))
    terminal.show(Document("", blocks), sys.stderr)


def wrote(paths: Sequence[str]) -> None:
    tell(f"Wrote {path}" for path in paths)


def tell(messages: Iterable[str]) -> None:
    for message in messages:
        terminal.show(Document("", [Paragraph(message)]), sys.stderr)


def show_json(result: Result, pages: Sequence[Document]) -> None:
    """With the text of any `pages`, such as worked steps."""
    texts = {"pages": [terminal.render(page) for page in pages]} if pages else {}
    show_record(record_of(result) | texts)


def show_record(record: dict[str, Any]) -> None:
    sys.stdout.writelines(json_pieces(record))
    sys.stdout.write("\n")
