"""Partial correlation: Pearson's r between what a linear model leaves of each variable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from slopewise.analyses.correlation.coefficients import Measured, on_ranks, pairs_of, pearson
from slopewise.analyses.correlation.columns import WHOLE_COLUMNS, Columns, name_of
from slopewise.analyses.correlation.linearised import by_design, standard_errors
from slopewise.analyses.linear.residuals import Projection
from slopewise.design.binding import Binding
from slopewise.design.rows import Mask, Rows
from slopewise.design.sample import Sample, draw_sample
from slopewise.design.selection import Selection
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of_column
from slopewise.formula.syntax import Name, Node, names_in
from slopewise.mentions import Mention
from slopewise.notes import counted, listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.pairwise import Pairwise, every_pair
from slopewise.numerics.ranks import Order
from slopewise.numerics.solve import LeastSquares, solve
from slopewise.tables.holding import require_room
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source, pieces_of


def partial_correlations(columns: Columns, sums: Pairwise, rows: int, ranked: bool) -> Measured:
    """Each pair's t is that of one variable in a regression of the other on it and the terms.

    `sums.n` counts observations. `ranked` first ranks the variables and the numeric terms,
    which gives Spearman's version.
    """
    n, r, constant = pairs_of(sums)
    x, y = every_pair(len(columns.nodes))
    has_gaps, adjusted, errors = sums.n.diagonal() < rows, np.zeros(len(n)), np.zeros(len(n))
    # Pairs that lose rows to the same variables have the same rows, and can share their fits.
    sharing: dict[tuple[int, ...], list[int]] = {}
    for at in np.flatnonzero(~np.isnan(r)).tolist():
        sharing.setdefault(tuple(v for v in (x[at], y[at]) if has_gaps[v]), []).append(at)
    for gappy, pairs in sharing.items():
        used = np.union1d(x[pairs], y[pairs])
        part = narrowed(
            columns, [columns.nodes[v] for v in used], [columns.nodes[v] for v in gappy]
        )
        left, left_errors, adjusted[pairs] = _residual_sums(as_ranks(part) if ranked else part)
        places = used.searchsorted(x[pairs]), used.searchsorted(y[pairs])
        r[pairs] = left.r[places]
        if left_errors is not None:
            errors[pairs] = left_errors[places]
    found = pearson(n, r, constant, adjusted)
    if columns.survey:
        return by_design(found, errors, columns.survey)
    return on_ranks(found) if ranked else found


def narrowed(columns: Columns, nodes: Sequence[Node], gappy: Sequence[Node]) -> Columns:
    """Just these variables, on the rows that they all have. Dropping rows copies no others."""
    mask, whole = columns.mask, columns.mask.selection
    where = [whole.where[0]] if whole.where else []
    read = {*whole.inputs(names_in(*nodes, *mask.needed, *where)), *whole.derived, *mask.labels}
    selection = replace(whole, kinds={k: kind for k, kind in whole.kinds.items() if k in read})
    mask = replace(mask, selection=selection, needed=(*mask.needed, *gappy))
    return replace(columns, nodes=tuple(nodes), mask=mask)


def _covariates(columns: Columns) -> tuple[Variable, ...]:
    assert columns.adjustment is not None
    mask = columns.mask
    return tuple(Variable.of(v, mask.selection, mask.learned) for v in columns.adjustment.variables)


def regressed(columns: Columns, node: Node) -> tuple[Sample, LeastSquares]:
    """One variable on the terms that are held fixed."""
    assert columns.adjustment is not None
    mask = replace(columns.mask, needed=(node, *columns.mask.needed))
    terms = replace(columns.adjustment, outcome=node)
    sample = draw_sample(Binding(columns.source, mask, terms, _covariates(columns), columns.naming))
    summary = sample.summary
    rescan = partial(sample.exact_products, summary)
    return sample, solve(summary, True, sample.rounding(), sample.tally.rows, rescan)


def _residual_sums(columns: Columns) -> tuple[Pairwise, Floats | None, int]:
    """The residuals' sums, any design-based errors of their r, and the terms' df."""
    projections = []
    for node in columns.nodes:
        sample, least_squares = regressed(columns, node)
        _require_something_left(sample, least_squares)
        projections.append(Projection(sample.design.layout, least_squares.solution))

    def residuals(rows: Rows) -> Floats:
        left = np.empty((len(projections), len(rows)))
        for at, projection in enumerate(projections if len(rows) else ()):
            for some in projection.residuals(rows):
                left[at, some.part] = some.residual
        return left

    sums = sample.scan(lambda rows: Pairwise.of(residuals(rows), rows.weights))
    errors = standard_errors(columns, sums, residuals) if columns.survey else None
    return sums, errors, least_squares.solution.rank - 1


def _require_something_left(sample: Sample, least_squares: LeastSquares) -> None:
    layout, rank, n = sample.design.layout, least_squares.solution.rank, sample.tally.n
    name = name_of(layout.terms.outcome)
    if n < rank + 2:
        raise SlopewiseError(
            f"Too few rows: {name} has {n:,} to use, and adjusting for "
            f"{counted(rank - 1, 'column')} needs {rank + 2:,} or more. Adjust for less.",
            "adjust",
        )
    if least_squares.exact_fit:
        causes = {
            name_of(variable.node): None
            for term, span in enumerate(layout.spans)
            if least_squares.coefficients[span].any()
            for variable in layout.variables_of(term)
        }
        raise SlopewiseError(
            f"{name} is determined by {listing(causes)}, so nothing is left of it to correlate. "
            f"Leave {name} out, or change {Mention('adjust')}.",
            "adjust",
        )


def as_ranks(columns: Columns) -> Columns:
    """A table in memory with a column for each variable and term: ranks, or a factor's levels."""
    assert columns.adjustment is not None
    covariates = _covariates(columns)
    if basis := next((variable for variable in covariates if variable.role == "basis"), None):
        raise basis.node.span.refusal(
            "Ranks already allow for any rising or falling curve. Adjust for the column itself."
        )
    numbers = (Variable(node, "number") for node in columns.nodes)
    variables = dict.fromkeys([*numbers, *covariates])

    def series(rows: Rows) -> Iterator[pl.Series]:
        for variable in variables:
            node = variable.node
            if variable.role == "number":
                yield pl.Series(name_of(node), rows.scope.numbers(node))
            else:
                coded = rows.scope.categories(node)
                yield pl.Series(name_of(node), coded.labels, pl.String).gather(coded.codes)

    def read(block: Block) -> tuple[pl.DataFrame, Floats | None]:
        rows = mask.rows(block)
        return pl.DataFrame(series(rows)), rows.counts

    mask, parts, height = columns.mask, [], 0
    for part, counts in each_block(columns.source, read):
        height += part.height if counts is None else int(counts.sum())
        require_room(height * part.width, WHOLE_COLUMNS)
        parts.append(
            part if counts is None else part[np.arange(len(counts)).repeat(counts.astype(np.intp))]
        )
    frame = pl.DataFrame(
        pl.Series(one.name, Order.of(one.to_numpy()).ranks()[0]) if one.dtype.is_float() else one
        for one in pl.concat(parts)
    )
    terms = replace(columns.adjustment, variables=tuple(Name(name_of(v.node)) for v in covariates))
    kinds = {name: kind_of_column(dtype) for name, dtype in frame.schema.items()}
    return replace(
        columns,
        source=Source(frame.schema, pieces_of(Block(frame, range(1, height + 1)))),
        mask=Mask(Selection(kinds, {}), {}, terms.variables),
        nodes=tuple(map(Name, columns.names)),
        adjustment=terms,
    )
