"""The section that ends every report: how to get the same results again."""

from slopewise.document.blocks import Block, Code, Heading, Paragraph
from slopewise.request.base import Request
from slopewise.version import VERSION


def reproduction_blocks(request: Request, r_code: str | None) -> list[Block]:
    """`r_script` makes `r_code` from `r_data`'s statements and the analysis's own."""
    in_memory = request.data is not None and request.data_name is None
    where = ", where DATA is the table as a file" if in_memory else ""
    blocks: list[Block] = [
        Heading("Reproducing this analysis"),
        Paragraph(f"Made with slopewise {VERSION}. At the command line{where}:"),
        Code(request.as_command()),
        Paragraph("In Python:"),
        Code(f"import slopewise as sw\n{request.as_python()}"),
    ]
    return [*blocks, Paragraph("In R:"), Code(r_code)] if r_code else blocks
