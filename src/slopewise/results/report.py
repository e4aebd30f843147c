"""A report's parts, and the sections that end every one: text for a paper, notes and code."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from slopewise.document.blocks import Block, Code, Document, Heading, Paragraph
from slopewise.notes import Note
from slopewise.prose.tables import notes_section
from slopewise.render.pages import numbered
from slopewise.request.base import Request
from slopewise.results.passages import Passage, numbers_of, paragraphs
from slopewise.version import VERSION


@dataclass(frozen=True)
class Report:
    """One analysis's part of a report. `methods` and `results` are sentences for a paper.

    A `handout` is whole as it stands, and gets no notes or code after it. `of_everyone` is the
    caption of a Table 1 that has every chosen row, unweighted, and so may join an earlier one.
    """

    title: str
    body: Sequence[Block]
    methods: Sequence[str] = ()
    results: Passage = ()
    r_code: str | None = None
    appendices: Sequence[Document] = ()
    handout: bool = False
    of_everyone: str | None = None

    @staticmethod
    def of_handout(document: Document) -> "Report":
        return Report(document.title, document.blocks, handout=True)


def paper_blocks(methods: Passage, results: Passage, body: Sequence[Block] = ()) -> list[Block]:
    """Each as paragraphs, which cite the tables and figures of `body`."""
    blocks: list[Block] = [Heading("For a paper", key="paper")]
    numbers = numbers_of(numbered(body))
    for title, passage in (("Methods", methods), ("Results", results)):
        if texts := list(paragraphs(passage, numbers)):
            blocks += [Heading(title, 2), *map(Paragraph, texts)]
    return blocks


def appendix_blocks(appendices: Iterable[Document]) -> Iterator[Block]:
    for appendix in appendices:
        yield Heading(f"Appendix: {appendix.title}" if appendix.title else "Appendix")
        for block in appendix.blocks:
            yield replace(block, level=block.level + 1) if isinstance(block, Heading) else block


def closing_blocks(notes: Sequence[Note], request: Request, r_code: str | None) -> list[Block]:
    """The notes, then the request as a command, in Python and, where there is code, in R."""
    in_memory = request.data is not None and request.data_name is None
    where = ", where DATA is the table as a file" if in_memory else ""
    blocks: list[Block] = [
        *notes_section(notes),
        Heading("Reproducing this analysis", key="code"),
        Paragraph(f"Made with slopewise {VERSION}. At the command line{where}:"),
        Code(request.as_command()),
        Paragraph("In Python:"),
        Code(f"import slopewise as sw\n{request.as_python()}"),
    ]
    return [*blocks, Paragraph("In R:"), Code(r_code)] if r_code else blocks
