"""The sections that end every report: text for a paper, the notes, and how to run it again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from slopewise.document.blocks import Block, Code, Document, Heading, Paragraph
from slopewise.explain.tables import notes_section
from slopewise.notes import Note
from slopewise.request.base import Request
from slopewise.version import VERSION

SOFTWARE = f"The analysis used slopewise {VERSION}."


def paper_blocks(methods: Iterable[str], results: Iterable[str]) -> list[Block]:
    """A paragraph each, from their sentences."""
    return [
        Heading("For a paper"),
        Heading("Methods", 2),
        Paragraph(" ".join(methods)),
        Heading("Results", 2),
        Paragraph(" ".join(results)),
    ]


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
        Heading("Reproducing this analysis"),
        Paragraph(f"Made with slopewise {VERSION}. At the command line{where}:"),
        Code(request.as_command()),
        Paragraph("In Python:"),
        Code(f"import slopewise as sw\n{request.as_python()}"),
    ]
    return [*blocks, Paragraph("In R:"), Code(r_code)] if r_code else blocks
