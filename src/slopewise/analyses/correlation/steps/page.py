"""The worked solution of a correlation, where there is one to work by hand."""

from collections.abc import Iterator

import numpy as np

from slopewise.analyses.correlation.columns import Columns
from slopewise.analyses.correlation.correlating import Correlated
from slopewise.analyses.correlation.partial import as_ranks, narrowed, regressed
from slopewise.analyses.correlation.steps.partial import partial_blocks
from slopewise.analyses.correlation.steps.spearman import spearman_blocks
from slopewise.analyses.correlation.wording import adjustments, labels
from slopewise.analyses.linear.steps.correlation import (
    correlation_steps,
    correlation_steps_from_sums,
)
from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.analyses.linear.steps.worked_fit import WHOLE_TABLE, WorkedFit, totals_of
from slopewise.analyses.linear.steps.working import MOST_COEFFICIENTS
from slopewise.document.blocks import Block, Document
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Indexes
from slopewise.prose.labels import column_labels
from slopewise.prose.tables import notes_section
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block as RowBlock


def obstacle(correlated: Correlated) -> str | None:
    """What must change before there is a solution to work."""
    request = correlated.request
    beyond = [
        Mention(name)
        for name in ("by", "rho", "r", *request.design_options)
        if getattr(request, name)
    ]
    if request.method == "kendall":
        beyond.append(Mention("method", request.method))
    if beyond:
        return f"Leave out {' and '.join(map(str, beyond))}."
    if len(correlated.nodes) > 2:
        return "Name just two columns."
    if correlated.pairs.n[0] - correlated.pairs.df[0] > MOST_COEFFICIENTS:
        return f"Adjust for {MOST_COEFFICIENTS - 2} columns or fewer."
    return None


def steps_document(correlated: Correlated) -> Document:
    request, names = correlated.request, labels(correlated)
    if way_out := obstacle(correlated):
        raise SlopewiseError(
            f"{Mention('steps')} works out Pearson's or Spearman's coefficient for two variables, "
            f"plain or partial. {way_out}"
        )
    if correlated.columns is None:
        return correlation_steps_from_sums(
            dict(request.sums or ()), names, request.level, request.side
        )
    complete = narrowed(correlated.columns, correlated.nodes, correlated.nodes)
    numbers, ranked = _first_row_numbers(complete), request.method == "spearman"
    kind = "Spearman's " * ranked + "partial " * bool(request.adjust) + "correlation"
    what = f"{kind} of {names[0]} and {names[1]}"
    if request.adjust:
        what += f", adjusted for {adjustments(correlated.columns)}"
        blocks = _partial(correlated, as_ranks(complete) if ranked else complete, numbers)
    elif ranked:
        pairs, p_value = complete.held()[1], float(correlated.pairs.p_value[0])
        blocks = spearman_blocks(numbers, pairs, names, request.level, p_value, request.side)
    else:
        x, y = complete.held()[1]
        blocks = iter(correlation_steps(x, y, names, request.level, numbers, request.side).blocks)
    title = f"Worked solution: {what} (n = {correlated.pairs.n[0]:,.0f})"
    return Document(title, [*blocks, *notes_section(correlated.notes)])


def _first_row_numbers(columns: Columns) -> Indexes:
    """Of the observations that a table shows. A row that is counted twice comes twice."""
    mask = columns.mask

    def first(block: RowBlock) -> Indexes:
        rows = mask.rows(block)
        numbers = rows.block.row_numbers()[:WHOLE_TABLE]
        if rows.counts is None:
            return numbers
        return numbers.repeat(rows.counts[:WHOLE_TABLE].clip(max=WHOLE_TABLE).astype(np.intp))

    return np.concatenate(list(each_block(columns.source, first)))[:WHOLE_TABLE]


def _partial(correlated: Correlated, columns: Columns, numbers: Indexes) -> Iterator[Block]:
    request, (x, y) = correlated.request, columns.nodes
    ranked = request.method == "spearman"
    sample, least_squares = regressed(columns, y)
    held = (np.flatnonzero(least_squares.solution.kept[1:-1]) + 1).tolist()
    if not held:
        raise SlopewiseError(
            f"Nothing in {Mention('adjust')} varies in the rows used. Leave it out.", "adjust"
        )
    totals = totals_of(sample, [0, *held, x, -1])
    totals = totals.numbered(numbers) if ranked else totals
    sheet = Sheet(
        WorkedFit(totals, int(totals.weight)), "f" if request.counts and not ranked else ""
    )
    names = column_labels(sample.design)
    return partial_blocks(
        sheet, labels(correlated), [names[at] for at in held], request.level, ranked, request.side
    )
