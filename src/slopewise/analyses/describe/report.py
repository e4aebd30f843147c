"""A table's description as a report."""

from collections.abc import Iterator, Sequence
from functools import partial

from slopewise.analyses.describe.screen import characteristics, columns_table
from slopewise.design.census import Numbers
from slopewise.design.inventory import Described
from slopewise.design.rows import Weighting
from slopewise.document.blocks import Block, Figure, Heading
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.plots import Axis, Bars, Panel, Plot
from slopewise.formula.syntax import Name, Node
from slopewise.notes import counted
from slopewise.prose.columns import columns_of, seldom_repeats
from slopewise.prose.figures.layers import MOST_PANELS
from slopewise.prose.labels import label, titled
from slopewise.prose.methods import SOFTWARE, selection_sentences, weights_sentences
from slopewise.prose.phrases import capitalised
from slopewise.prose.r.data import r_data
from slopewise.prose.r.syntax import r_expression, r_name, r_script
from slopewise.results.report import Report


def description_report(described: Described) -> Report:
    body: list[Block] = [
        characteristics(described),
        Heading("The columns", key="checks"),
        columns_table(described, "How each column was read"),
        *(picture.make() for picture in description_gallery(described).pictures.values()),
    ]
    results = [f"The sample had {counted(described.census.n, 'observation')}."]
    return Report(
        "Description of the sample", body, list(_methods(described)), results, _script(described)
    )


def _methods(described: Described) -> Iterator[str]:
    (_, selection, naming), by = described.selected, described.census.by
    groups = f", overall and by {label(by, naming)}" if by else ""
    yield f"The characteristics of the sample were summarised{groups}."
    yield from selection_sentences(described.request, selection, naming)
    yield from weights_sentences(described.weighting, naming)
    yield SOFTWARE


def description_gallery(described: Described) -> Gallery:
    measured = [
        (column.node, found)
        for column in described.census.columns
        if column.kind == "number"
        and isinstance(found := column.overall, Numbers)
        and (1 if found.whole else 0) < found.high - found.low < 1e300
    ]
    if not measured:
        return Gallery(needs={"histograms": "a column of measurements"})
    return Gallery({"histograms": Picture("Histograms", partial(_histograms, described, measured))})


def _histograms(described: Described, measured: Sequence[tuple[Node, Numbers]]) -> Figure:
    panels = [
        Panel(
            [Bars(*found.histogram())],
            Axis(capitalised(titled(node, described.selected.naming), described.selected.naming)),
            Axis("Rows"),
        )
        for node, found in measured[:MOST_PANELS]
    ]
    which = f"the first {MOST_PANELS}" if len(measured) > MOST_PANELS else "the"
    return Figure(
        Plot(panels, 3 if len(panels) > 4 else 2), f"Distributions of {which} measurements."
    )


def _script(described: Described) -> str | None:
    (source, selection, _), by = described.selected, described.census.by
    if not described.census.columns:
        return None
    summary = (
        f"by(data, data${r_name(by.name)}, summary)" if isinstance(by, Name) else "summary(data)"
    )
    if described.weighting:
        summary = _weighted_means(described, described.weighting)
    rare = [name for name, column in columns_of(described) if column and seldom_repeats(column)]
    return r_script([*r_data(described.request, described.table, source, selection, rare), summary])


def _weighted_means(described: Described, weighting: Weighting) -> str:
    weight, by = (
        r_expression(weighting.node, described.selected.selection.kinds),
        described.census.by,
    )
    means = (
        "function(rows) sapply(Filter(is.numeric, rows), weighted.mean, w = with(rows, "
        f"pmax({weight}, 0, na.rm = TRUE)), na.rm = TRUE)"
    )
    grouped = f"\nby(data, data${r_name(by.name)}, means)" if isinstance(by, Name) else ""
    return f"means <- {means}\nmeans(data){grouped}"
