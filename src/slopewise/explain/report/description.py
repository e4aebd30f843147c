"""A table's description as a report."""

from collections.abc import Iterator

from slopewise.document.blocks import Block, Document, Figure
from slopewise.document.plots import Axis, Bars, Panel, Plot
from slopewise.explain.description import (
    characteristics,
    columns_of,
    columns_table,
    seldom_repeats,
    title,
)
from slopewise.explain.figures.layers import MOST_PANELS
from slopewise.explain.labels import titled
from slopewise.explain.phrases import capitalised
from slopewise.explain.report.r_data import r_data
from slopewise.explain.report.r_syntax import r_name, r_script
from slopewise.explain.report.sections import closing_blocks
from slopewise.formula.syntax import Name
from slopewise.models.census import Numbers
from slopewise.models.description import Described


def description_report(described: Described) -> Document:
    blocks: list[Block] = [
        characteristics(described),
        columns_table(described, "How each column was read"),
        *_histograms(described),
        *closing_blocks(described.notes, described.request, _script(described)),
    ]
    return Document(title(described), blocks)


def _histograms(described: Described) -> Iterator[Figure]:
    measured = [
        (column.node, found)
        for column in described.census.columns
        if column.kind == "number"
        and isinstance(found := column.overall, Numbers)
        and (1 if found.whole else 0) < found.high - found.low < 1e300
    ]
    panels = [
        Panel(
            [Bars(*found.histogram())],
            Axis(capitalised(titled(node, described.selected.naming))),
            Axis("Rows"),
        )
        for node, found in measured[:MOST_PANELS]
    ]
    if panels:
        which = f"the first {MOST_PANELS}" if len(measured) > MOST_PANELS else "the"
        yield Figure(
            Plot(panels, 3 if len(panels) > 4 else 2), f"Distributions of {which} measurements."
        )


def _script(described: Described) -> str | None:
    (source, selection, _), by = described.selected, described.census.by
    if not described.census.columns:
        return None
    summary = (
        f"by(data, data${r_name(by.name)}, summary)" if isinstance(by, Name) else "summary(data)"
    )
    rare = [name for name, column in columns_of(described) if column and seldom_repeats(column)]
    return r_script([*r_data(described.request, described.table, source, selection, rare), summary])
