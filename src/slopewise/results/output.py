"""How every result is shown, drawn and written.

Python's users read keywords where the command line's read flags.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from slopewise.document.blocks import Document
from slopewise.document.rewording import in_python
from slopewise.render import terminal
from slopewise.render.formats import check_format, files_for
from slopewise.results.report import appendix_blocks, closing_blocks, paper_blocks
from slopewise.results.result import Documented, Result, is_checkable
from slopewise.tables.writing import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PathLike: TypeAlias = str | os.PathLike[str]


def as_text(result: Documented) -> str:
    return terminal.render(in_python(result.document()))


def as_html(result: Documented) -> str:
    from slopewise.render.html import fragment

    return fragment(in_python(result.document()))


def figure_names(result: Result) -> list[str]:
    """The names that `plot` takes."""
    return list(result.gallery.pictures)


def plot(result: Result, name: str | None = None, ax: Any = None) -> "Figure":
    """A matplotlib figure: one of `figures`, or with no name the best single one.

    `ax` are your own axes to draw on, one for each panel.
    """
    from slopewise.render.figures import draw, draw_on

    wanted = result.gallery.figure(name).plot
    return draw(wanted) if ax is None else draw_on(wanted, ax)


def report(
    result: Result, path: PathLike, *, checks: bool = True, appendices: Sequence[Documented] = ()
) -> None:
    """Write .html, .docx, .pdf, .md or .tex. `appendices` are pages such as `steps()` gives."""
    check_format(Path(path))
    checked = result.check() if checks and is_checkable(result) else result
    document = report_document(checked, [page.document() for page in appendices])
    write_report(in_python(document), path, checked.request.inputs)


def report_document(result: Result, appendices: Sequence[Document] = ()) -> Document:
    parts = result.sections()
    blocks = list(parts.body)
    if parts.methods or parts.results:
        blocks += paper_blocks(parts.methods, parts.results, parts.body)
    if not parts.handout:
        blocks += closing_blocks(result.notes, result.request, parts.r_code)
    return Document(parts.title, [*blocks, *appendix_blocks([*parts.appendices, *appendices])])


def write_report(document: Document, path: PathLike, inputs: Iterable[object]) -> None:
    """The report and any pictures beside it: all of them, or none."""
    inputs = list(inputs)
    with ExitStack() as stack:
        for target, content in files_for(document, Path(path)).items():
            stack.enter_context(replacing(target, inputs)).write_bytes(content)


class Presented:
    """The methods that every result has."""

    __repr__ = as_text
    _repr_html_ = as_html
    figures = property(figure_names)
    plot = plot
    report = report


@dataclass(frozen=True, eq=False, repr=False)
class Page:
    """Something to read, such as a worked solution, that has no numbers to hand out."""

    content: Document

    __repr__ = as_text
    _repr_html_ = as_html

    def document(self) -> Document:
        return self.content

    def report(self, path: PathLike) -> None:
        write_report(in_python(self.content), path, ())
