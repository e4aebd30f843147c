"""How each column was read, and what it holds."""

from pathlib import Path

from slopewise.design.inventory import Described
from slopewise.document.blocks import Block, Document, Status, Table, Text
from slopewise.document.numbers import ABSENT, percent
from slopewise.notes import Note, counted
from slopewise.prose.columns import REFUSED, columns_of, summary_text, type_name
from slopewise.prose.table_one import table_one
from slopewise.prose.tables import notes_section


def description_document(described: Described) -> Document:
    """With --by it is Table 1, and the columns that could not be read become notes."""
    notes = described.notes
    if described.census.by is None:
        return Document(title(described), [columns_table(described), *notes_section(notes)])
    refusals = (Note("column_refused", error.text) for error in described.refusals.values())
    blocks: list[Block] = [characteristics(described), *notes_section([*refusals, *notes])]
    return Document(title(described), blocks)


def title(described: Described) -> str:
    size = f"{counted(described.census.n, 'row')}, {counted(len(described.names), 'column')}"
    name = described.request.data_name
    return f"{Path(name).name} ({size})" if name and name != "-" else size


def characteristics(described: Described) -> Table:
    return table_one(described.census.tabulated(), described.selected.naming, "Characteristics")


def columns_table(described: Described, caption: str | None = None) -> Table:
    naming, rows = described.selected.naming, list[list[Text]]()
    for name, column in columns_of(described):
        if column is None:
            rows.append([name, Status(REFUSED, "bad"), ABSENT, described.refusals[name].text])
            continue
        missing, about = column.overall.missing, naming.titled(name)
        share = f" ({_share(missing / described.census.n)})" if missing else ""
        summary = summary_text(column)
        if about != name:
            summary = f"{about}{'' if about.endswith(('?', ':')) else ':'} {summary}"
        rows.append([name, type_name(column), f"{missing:,}{share}", summary])
    weighted = "Means, medians and SDs are weighted." if described.census.is_weighted else None
    return Table(["Column", "Type", "Missing", "Summary"], rows, "llrl", caption, None, weighted)


def _share(share: float) -> str:
    """Neither a few nor nearly all are rounded to none or all."""
    return "<0.1%" if share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else percent(share, 1)
