"""Choosing a report's format by its file name. A format's libraries load when it is used."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal
from zlib import crc32

from slopewise.document.blocks import Block, Document, Figure
from slopewise.errors import SlopewiseError

SUFFIXES = (".html", ".docx", ".pdf", ".md", ".tex")


def check_format(path: Path) -> None:
    """Refuse a report that could not be made, before any work is done."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise SlopewiseError(
            f"The report's format comes from its name, and '{path.name}' names none that is known. "
            f"End it with {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}.",
            option="report",
        )


def files_for(document: Document, path: Path) -> dict[Path, bytes]:
    """The report's contents by path: the main file first, then any pictures beside it."""
    check_format(path)
    match path.suffix.lower():
        case ".html":
            from slopewise.render import html

            return {path: html.page(document).encode()}
        case ".docx":
            from slopewise.render import word

            return {path: word.file(_paged(document))}
        case ".pdf":
            from slopewise.render import pdf

            return {path: pdf.file(_paged(document))}
        case ".md":
            from slopewise.render import markdown

            names, pictures = _pictures(document, path, "png")
            return {path: markdown.source(document, names).encode(), **pictures}
        case _:
            from slopewise.render import latex

            document = _paged(document)
            names, pictures = _pictures(document, path, "pdf")
            return {path: latex.source(document, names).encode(), **pictures}


def _paged(document: Document) -> Document:
    """A figure that is taller than a page comes in parts, with its caption under the last."""
    blocks: list[Block] = []
    for block in document.blocks:
        if isinstance(block, Figure):
            from slopewise.render.figures import by_page

            *first, last = by_page(block.plot)
            blocks += [*(Figure(part, "") for part in first), Figure(last, block.caption)]
        else:
            blocks.append(block)
    return replace(document, blocks=blocks)


def _pictures(
    document: Document, path: Path, kind: Literal["png", "pdf"]
) -> tuple[dict[int, str], dict[Path, bytes]]:
    """Each figure's file name by its place among the blocks, and the files."""
    plots = {i: block.plot for i, block in enumerate(document.blocks) if isinstance(block, Figure)}
    if not plots:
        return {}, {}
    from slopewise.render.figures import picture

    # LaTeX reads only simple names. The checksum keeps apart two reports that simplify alike.
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", path.stem)
    if stem != path.stem:
        stem += f"-{crc32(os.fsencode(path.stem)):08x}"
    names = {i: f"{stem}-figure-{number}.{kind}" for number, i in enumerate(plots, 1)}
    return names, {path.with_name(names[i]): picture(plot, kind) for i, plot in plots.items()}
