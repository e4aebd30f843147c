"""The first scan. In one reading it finds the levels, counts the rows and sums up the columns."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from slopewise.caching import cached_property
from slopewise.design import codes
from slopewise.design.accounting import input_notes, require_rows
from slopewise.design.binding import Binding
from slopewise.design.design import Design, outcome_of, weighted_blocks
from slopewise.design.layout import Layout, Levels, layout_of
from slopewise.design.rows import Mask, Rows
from slopewise.design.tally import Tally
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, names_in
from slopewise.formula.terms import Terms
from slopewise.notes import Note
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.rounding import Rounding
from slopewise.numerics.summary import Summary, origin_near, total_products
from slopewise.numerics.twofold import Twofold
from slopewise.tables.scan import each_block, scan
from slopewise.tables.source import Block, Source

Result = TypeVar("Result")
Summaries = dict[Hashable, Summary]

MOST_COLUMNS = 6_000
THINNED_ROWS = 20_000
# Fewer rows than this may have only two values by chance.
FEWEST_TO_BE_CODES = 10
_GOLDEN = 0.6180339887498949  # its multiples spread evenly, and follow no pattern of a file's
# Past this, adding up blocks with different levels costs more than reading the rows again.
_WIDEST_MERGE = 1_200


class Share(NamedTuple):
    """Some of a block's usable rows, by rising position, and their weights in this share."""

    at: Indexes
    weights: Floats | None

    def within(self, part: slice) -> "Share":
        """Those in a slice of the block, counted from its start."""
        inside = slice(*np.searchsorted(self.at, [part.start, part.stop]))
        weights = None if self.weights is None else self.weights[inside]
        return Share(self.at[inside] - part.start, weights)


# Shares a block's rows among groups, such as folds, that each get a summary.
Split = Callable[[Rows], Mapping[int, Share]]


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that a model uses. `summaries` is empty if the model is too wide for one."""

    source: Source
    design: Design
    tally: Tally
    summaries: Summaries
    notes: tuple[Note, ...]

    @property
    def summary(self) -> Summary:
        return reduce(add, self.summaries.values())

    def each(self, function: Callable[[Rows], Result]) -> Iterator[Result]:
        """Read the rows again, a block at a time."""
        mask, complete = self.design.mask, not self.tally.dropped_rows
        return each_block(self.source, lambda block: function(mask.rows(block, complete)))

    def scan(
        self, function: Callable[[Rows], Result], merge: Callable[[Result, Result], Result] = add
    ) -> Result:
        return reduce(merge, self.each(function))

    def with_terms(self, terms: tuple[tuple[int, ...], ...]) -> "Sample":
        """The same rows, for an intercept and these terms. Columns it has already cost no scan."""
        old = self.design.layout
        layout = layout_of(
            replace(old.terms, terms=terms, intercept=True), old.variables, old.levels
        )
        known = {parts: column for column, parts in enumerate(old.ingredients)}
        if known.keys() >= set(layout.ingredients):
            columns = np.array([*map(known.__getitem__, layout.ingredients), old.width - 1])
            summaries: Summaries = {None: self.summary.taken(columns)}
        else:
            summaries = self.scan(partial(_summaries, layout, split=None), _added)
        return replace(self, design=replace(self.design, layout=layout), summaries=summaries)

    def summaries_by(self, split: Split) -> Summaries:
        """A summary for each group, by one more scan."""
        return self.scan(partial(_summaries, self.design.layout, split=split), _added)

    @cached_property
    def thinned(self) -> Rows:
        """All the rows, or about `THINNED_ROWS` spread through them, for pictures and rough looks.

        Which rows stay depends on their numbers alone, not on how the source is cut into pieces.
        """
        share, mask = THINNED_ROWS / self.tally.rows, self.design.mask

        def few(rows: Rows) -> Block:
            return mask.selection.kept(rows.block, in_share(rows.block.row_numbers(), share))

        blocks = list(self.each(few))
        frame = pl.concat([block.frame.select(list(self.source.schema)) for block in blocks])
        return mask.rows(Block(frame, np.concatenate([block.row_numbers() for block in blocks])))

    def rounding(self) -> Rounding:
        single = [name for name, dtype in self.source.schema.items() if type(dtype) is pl.Float32]
        if single:
            selection = self.design.mask.selection
            single += [
                name for name in selection.derived if set(selection.inputs([name])) & set(single)
            ]
        return self.design.layout.rounding(single)

    def exact_products(self, summary: Summary, basis: Twofold | None) -> Twofold:
        """The summary's cross-products again with twice the digits, through `basis` if given."""
        layout, origin = self.design.layout, summary.origin

        def products(rows: Rows) -> Twofold:
            blocks = weighted_blocks(layout, rows, exact=True)
            matrices = (matrix.shifted(origin).scaled(roots) for matrix, roots in blocks)
            if basis is not None:
                matrices = (Matrix.of(matrix.times(basis)) for matrix in matrices)
            return Twofold.of(total_products(matrices, layout.width, Twofold.of(0)))

        return self.scan(products)


def in_share(numbers: Indexes, share: float | Floats) -> Flags:
    """Which of these rows belong to an evenly spread share of all the rows."""
    turns = numbers * _GOLDEN
    chosen: Flags = turns - np.floor(turns) < share  # several times faster than % 1
    return chosen


def draw_sample(
    binding: Binding,
    split: Split | None = None,
    most_columns: int = MOST_COLUMNS,
    widest_summary: int = MOST_COLUMNS,
) -> Sample:
    """Models with more than `most_columns` are refused; past `widest_summary` none is made."""
    source, mask, terms = binding.source, binding.mask, binding.terms
    _limit_columns(len(terms.terms), most_columns)
    whole = len(source.pieces) == 1 or all(v.role != "factor" for v in binding.variables)
    widest = widest_summary + 2 if whole else min(widest_summary, _WIDEST_MERGE)
    first = _FirstScan(mask, terms, binding.variables, whole, widest, split, codes.hidden_in(mask))
    tally, layout, summaries = scan(source, first.of_block, first.merge)
    require_rows(binding, tally, source.notes)
    codes.require_none_in_model(source, mask, tally.extents)
    final = layout if whole else first.layout(tally, contrasts=True)
    _limit_columns(final.width - 2, most_columns)
    if not final.spans and not terms.intercept:
        raise SlopewiseError("The model has no terms. 'y ~ 1' fits the mean alone.", "formula")
    if summaries is None and final.width - 2 <= widest_summary:
        summaries = scan(source, lambda block: _summaries(final, mask.rows(block), split), _added)
    elif summaries is not None and final is not layout:
        columns = final.positions_in(layout)
        summaries = {key: summary.taken(columns) for key, summary in summaries.items()}
    known = {node.name: ends for node, ends in tally.extents.items() if isinstance(node, Name)}
    read = names_in(*(variable.node for variable in binding.variables))
    ranges = {name: known[name] for name in read if name in known}
    coded = _is_zero_or_one(terms, tally, summaries)
    design = Design(mask, final, ranges, binding.naming, zero_or_one=coded)
    return Sample(source, design, tally, summaries or {}, input_notes(binding, tally))


def _is_zero_or_one(terms: Terms, tally: Tally, summaries: Summaries | None) -> bool:
    """Of the outcome. Between 0 and 1, only those two values are their own squares."""
    spans_one = tally.extents.get(terms.outcome) == (0, 1) and not terms.offsets
    if not (spans_one and summaries and tally.n >= FEWEST_TO_BE_CODES):
        return False
    summary = reduce(add, summaries.values())
    mean, variance = summary.means[-1], summary.centred()[-1, -1] / summary.weight
    return math.isclose(variance, mean * (1 - mean), rel_tol=1e-9)


class _Scanned(NamedTuple):
    """There are no `summaries` of a layout that is too wide."""

    tally: Tally
    layout: Layout
    summaries: Summaries | None


@dataclass(frozen=True)
class _FirstScan:
    """Each block is summed up over the levels that it has. Merging lines those up."""

    mask: Mask
    terms: Terms
    variables: tuple[Variable, ...]
    contrasts: bool
    widest: int
    split: Split | None
    measured: tuple[Name, ...]

    def of_block(self, block: Block) -> _Scanned:
        rows = self.mask.rows(block)
        tally = Tally.of(rows, self.variables, self.mask.counts, self.measured)
        layout = self.layout(tally, self.contrasts)
        if layout.width > self.widest:
            return _Scanned(tally, layout, None)
        return _Scanned(tally, layout, _summaries(layout, rows, self.split))

    def merge(self, one: _Scanned, other: _Scanned) -> _Scanned:
        tally = one.tally + other.tally
        same = self.contrasts or all(
            tally.levels[v].counts.keys() == found.counts.keys()
            for v, found in one.tally.levels.items()
        )
        layout = one.layout if same else self.layout(tally, self.contrasts)
        if one.summaries is None or other.summaries is None or layout.width > self.widest:
            return _Scanned(tally, layout, None)
        first = _placed(one.summaries, one.layout, layout)
        second = _placed(other.summaries, other.layout, layout)
        return _Scanned(tally, layout, _added(first, second))

    def layout(self, tally: Tally, contrasts: bool) -> Layout:
        def present(variable: Variable) -> tuple[str, ...]:
            found = tally.levels[variable]
            if (
                not contrasts or not found.counts
            ):  # any order will do, and relevel() cannot tell yet
                return tuple(sorted(found.counts))
            ordered = variable.ordered(found.ranks, self.mask.selection)
            return tuple(level for level in ordered if level in found.counts)

        levels: Levels = tuple(present(v) if v.role == "factor" else () for v in self.variables)
        return layout_of(self.terms, self.variables, levels, contrasts)


def _summaries(layout: Layout, rows: Rows, split: Split | None) -> Summaries:
    if not len(rows):
        return {}
    if split is None:
        return {None: Summary.of(weighted_blocks(layout, rows), layout.movable)}
    shares = {key: share for key, share in split(rows).items() if len(share.at)}
    products = {key: np.zeros((layout.width, layout.width)) for key in shares}
    for part, matrix in layout.matrices(rows.scope, outcome_of(layout.terms, rows.scope)):
        if part.start == 0:
            origin = origin_near(matrix, layout.movable)
        matrix = matrix.shifted(origin)
        for key, share in shares.items():
            at, weights = share.within(part)
            roots = None if weights is None else np.sqrt(weights)
            matrix.taken(at).scaled(roots).add_products(products[key])
    return {key: Summary(total, origin) for key, total in products.items()}


def _placed(summaries: Summaries, layout: Layout, wider: Layout) -> Summaries:
    if layout.levels == wider.levels:
        return summaries
    at = layout.positions_in(wider)
    return {key: summary.placed(at, wider.width) for key, summary in summaries.items()}


def _added(one: Summaries, other: Summaries) -> Summaries:
    return one | {key: one[key] + value if key in one else value for key, value in other.items()}


def _limit_columns(count: int, most: int) -> None:
    if count > most:
        raise SlopewiseError(
            f"The model has {count:,} columns or more, and the limit is {most:,}. "
            "Use fewer terms, or factors with fewer levels.",
            "formula",
        )
