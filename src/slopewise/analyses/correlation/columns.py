"""The variables to correlate, bound to their table, and the ways of reading them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np
import polars as pl

from slopewise.analyses.correlation.request import CorrRequest
from slopewise.caching import cached_property
from slopewise.design import codes
from slopewise.design.accounting import require_some_rows
from slopewise.design.binding import require_numeric_weights, weighting_of
from slopewise.design.learning import learn
from slopewise.design.named_columns import columns_in, named_column
from slopewise.design.naming import Naming
from slopewise.design.rows import Mask, Weighting
from slopewise.design.selection import (
    Selection,
    definitions,
    select,
    table_for,
)
from slopewise.design.survey import SurveyDesign, unused_design_notes
from slopewise.design.tally import Tally
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of, kind_of_column
from slopewise.formula.syntax import Call, Name, Node, Number, Quoted, names_in, spell
from slopewise.formula.terms import DOT, Terms, expand, mentioned
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.pairwise import Pairwise
from slopewise.tables.cells.text import name_key
from slopewise.tables.holding import Need, hold, require_room
from slopewise.tables.scan import each_block, scan
from slopewise.tables.source import ROW_NAMES, Block, Source, Table

WHOLE_COLUMNS = Need(
    "Working with whole columns, for ranks or worked steps,",
    f"Name fewer columns, keep fewer rows with {Mention('where')}, or use Pearson's r alone, "
    "which works at any size.",
    "method",
)

MOST_VARIABLES = 3_000
MOST_GROUPS = 100
_LARGEST = 1e290
_FEW_ROWS = 5_000
_LABELLED = (".sav", ".zsav", ".por", ".dta")
_GROUP = "(group)"

# Gives a block's row numbers, and a row of values for each variable. It holds no data.
Reader = Callable[[Block], tuple[Indexes, Floats]]


@dataclass(frozen=True, eq=False)
class Columns:
    """`mask` keeps the rows that have their group and adjustments. `nodes` may still have gaps."""

    table: Table
    source: Source
    mask: Mask
    nodes: tuple[Node, ...]
    adjustment: Terms | None
    by: Node | None
    naming: Naming
    notes: tuple[Note, ...]
    survey: SurveyDesign | None = None

    @cached_property
    def names(self) -> list[str]:
        return [name_of(node) for node in self.nodes]

    @property
    def reader(self) -> Reader:
        return partial(_numbered, self.mask, self.nodes)

    def summed(self) -> tuple[Tally, Pairwise]:
        """One scan, at any size."""
        read = partial(_read, self.mask, self.nodes)

        def of_block(block: Block) -> tuple[Tally, Pairwise]:
            tally, values, weights = read(block)
            return tally, Pairwise.of(values, weights)

        return scan(self.source, of_block, lambda a, b: (a[0] + b[0], a[1] + b[1]))

    def unweighted(self) -> "Columns":
        """The same rows, each counted once."""
        mask = self.mask
        if mask.weighting is None:
            return self
        positive = Call(">", (mask.weighting.node, Number(0)))
        return replace(self, mask=replace(mask, weighting=Weighting("counts", positive)))

    def require_no_codes(self, tally: Tally) -> None:
        """`tally` is of all the groups together."""
        selection, covariates = self.mask.selection, self.adjustment and self.adjustment.variables
        names = codes.measured([*self.nodes, *(covariates or ())], selection)
        codes.require_no_codes(self.source, selection, names, tally.extents)

    def held(self) -> tuple[Tally, Floats]:
        """The variables whole, as ranks need them, with rows repeated by their counts."""
        tallies = [Tally(0, 0)]

        def blocks() -> Iterator[list[Floats]]:
            read = partial(_read, self.mask, self.nodes)
            for tally, values, counts in each_block(self.source, read):
                tallies.append(tally)
                if counts is not None:
                    require_room(tally.n * len(values), WHOLE_COLUMNS)
                    values = values.repeat(counts.astype(np.intp), axis=1)
                yield [values]

        (whole,) = hold(blocks(), WHOLE_COLUMNS)
        return reduce(add, tallies), whole

    def sampled(self, count: int, share: float) -> Floats:
        """The first `count` variables on about this share of the rows, the same each time."""
        read = partial(_read, self.mask, self.nodes[:count])

        def few(block: Block) -> Floats:
            values = read(block)[1]
            return values[:, np.random.default_rng(0).random(values.shape[1]) < share]

        return np.concatenate(list(each_block(self.source, few)), axis=1)

    def grouped(self) -> tuple[Tally, dict[str, "Columns"]]:
        """The same variables within each level of --by."""
        assert self.by is not None
        mask, factor = self.mask, Variable(self.by, "factor")
        tally = scan(
            self.source, lambda block: Tally.of(mask.rows(block), [factor], mask.counts), add
        )
        require_some_rows(tally)
        found = tally.levels[factor]
        if not 2 <= len(found.counts) <= MOST_GROUPS:
            raise SlopewiseError(
                f"{Mention('by')} needs from 2 to {MOST_GROUPS} groups, and {factor.name} has "
                f"{len(found.counts):,} in the rows used. Choose another column, or split a "
                "number with a condition such as 'age >= 50'.",
                "by",
            )
        levels = factor.ordered(found.ranks, self.mask.selection)
        return tally, {level: self._within(level) for level in levels if level in found.counts}

    def _within(self, level: str) -> "Columns":
        assert self.by is not None
        whole = self.mask.selection
        member: Node = Call("==", (Name(_GROUP), Quoted(level)))
        condition, learned = whole.where or (None, {})
        selection = Selection(
            {**whole.kinds, _GROUP: "text"},
            {**whole.derived, _GROUP: (Call("factor", (self.by,)), self.mask.learned)},
            (Call("&", (condition, member)) if condition else member, learned),
        )
        return replace(self, mask=replace(self.mask, selection=selection))


def _read(mask: Mask, nodes: Sequence[Node], block: Block) -> tuple[Tally, Floats, Floats | None]:
    """A row of values for each variable, with NaN where it is missing, and any weights."""
    if block.frame.height > _FEW_ROWS:  # polars does this faster than it hands numpy a null
        block = Block(block.frame.with_columns(pl.col(pl.Float64).fill_null(np.nan)), block.rows)
    rows = mask.rows(block)
    values = np.empty((len(nodes), len(rows)))
    for at, node in enumerate(nodes):
        values[at] = rows.scope.numbers(node)
    lows = np.fmin.reduce(values, axis=1, initial=np.inf)
    highs = np.fmax.reduce(values, axis=1, initial=-np.inf)
    vast = (highs > _LARGEST) | (lows < -_LARGEST)
    for at, node in enumerate(nodes):
        if vast[at] or not isinstance(mask.selection.resolved(node), Name):
            # A mask tells a missing value from the log of −1, and refuses that by its row.
            replace(mask, needed=(node,)).rows(rows.block)
    extents = dict(zip(nodes, zip(lows.tolist(), highs.tolist(), strict=True), strict=True))
    tally = replace(Tally.of(rows, (), mask.counts), extents={**rows.extents, **extents})
    return tally, values, rows.weights


def _numbered(mask: Mask, nodes: Sequence[Node], block: Block) -> tuple[Indexes, Floats]:
    rows = mask.rows(block)
    return rows.block.row_numbers(), np.array([rows.scope.numbers(node) for node in nodes])


def name_of(node: Node) -> str:
    return node.name if isinstance(node, Name) else spell(node)


def bind_columns(
    request: CorrRequest, table: Table | None = None, grouping: str | None = None
) -> Columns:
    """`grouping` stands in for --by."""
    grouping = grouping or request.by
    adjustment = _adjustment(request.adjust) if request.adjust is not None else None
    covariates = adjustment.variables if adjustment else ()
    design = (request.counts, request.sampling_weights, request.strata, request.cluster)
    typed = [*request.columns, *filter(None, (grouping, *design))]
    table = table or table_for(request, [*columns_in(typed), *names_in(*covariates)])
    by = named_column(grouping, request, table) if grouping else None
    weighting = weighting_of(request, table)
    labels = tuple(filter(None, (request.cluster, request.strata)))
    needed = (*covariates, *([by] if by else []), *([weighting.node] if weighting else []))
    nodes = [named_column(column, request, table) for column in request.columns]
    left_out: list[Note] = []
    if not nodes:
        nodes, left_out = _numeric_columns(request, table, [*names_in(*needed), *labels])
    _require_distinct(nodes, table)
    if adjusted := [name_of(node) for node in nodes if node in covariates]:
        raise SlopewiseError(
            f"{adjusted[0]} is also in {Mention('adjust')}, which determines it and leaves "
            "nothing to correlate. Leave it out of one or the other.",
            "adjust",
        )
    source, selection, naming = select(request, table, [*nodes, *needed], grouping=labels)
    for node in nodes:
        _require_number(node, selection)
    if by is not None and (kind_of(by, selection.kinds) == "basis" or not names_in(by)):
        raise by.span.refusal(f"{Mention('by')} needs one column of groups.")
    for node in covariates:
        kind_of(node, selection.kinds)  # refuses a term that makes no sense
    if weighting:
        require_numeric_weights(weighting, selection)
    mask = Mask(selection, {}, needed, weighting, labels)
    mask = replace(mask, learned=learn([*nodes, *needed], source, mask.lessons))
    notes = (*source.notes, *left_out, *_coding_notes(nodes, selection))
    notes += adjustment.notes if adjustment else ()
    notes += tuple(unused_design_notes(request, table)) if request.sampling_weights else ()
    survey = None
    if request.design_options:
        survey = SurveyDesign.of(source, mask, request.strata, request.cluster)
    return Columns(table, source, mask, tuple(nodes), adjustment, by, naming, notes, survey)


def with_scales_as_numbers(
    request: CorrRequest, table: Table | None
) -> tuple[CorrRequest, Table | None]:
    """Ranks need only an order, which value labels have by their codes, as do listed levels."""
    listed = {name_key(name) for name, _ in request.levels}
    scales = [name for name in request.columns if name_key(name) in listed]
    if Path(request.data_name or "").suffix.lower() in _LABELLED:
        table = table or table_for(request, request.columns)
        own = [name for name in request.columns if table.find(name)]
        schema = table.select(own).schema
        scales += [name for name in own if isinstance(schema[name], pl.Enum)]
    if not (scales := [name for name in scales if name not in request.as_number]):
        return request, table
    return replace(request, as_number=(*request.as_number, *dict.fromkeys(scales))), None


def _adjustment(text: str) -> Terms:
    formula = f"{DOT} ~ {text}"
    if text.strip() and "~" not in text:
        terms = expand(formula)
        dotted = DOT in mentioned(f"x ~ {text}")
        if terms.terms and terms.intercept and not terms.offsets and not dotted:
            return terms
    raise SlopewiseError(
        f"{Mention('adjust')} takes the terms to hold fixed, such as 'age + sex'.", "adjust"
    )


def _numeric_columns(
    request: CorrRequest, table: Table, spoken_for: Iterable[str]
) -> tuple[list[Node], list[Note]]:
    """Every column of numbers, derived ones too, but for those that group or adjust."""
    apart = {table.find(name) or name for name in spoken_for}
    own = [name for name in table.names if name not in apart and name != ROW_NAMES]
    numeric = list(_numbers_among(own, table))
    if derived := [name for name in definitions(request) if name not in apart]:
        kinds = select(request, table, []).selection.kinds
        numeric += [name for name in derived if kinds[name] == "number"]
    if len(numeric) < 2:
        found = f"only {numeric[0]} is" if numeric else "none is"
        raise SlopewiseError(
            f"Correlation needs two columns of numbers, and {found} numeric. "
            "slopewise describe shows how each column was read.",
            "columns",
        )
    kept = set(numeric)
    others = [name for name in (*own, *derived) if name not in kept]
    notes = [Note("not_numeric", f"Left out as not numeric: {listing(others)}.")] if others else []
    return list(map(Name, numeric)), notes


def _numbers_among(names: Sequence[str], table: Table) -> Iterator[str]:
    """Doubt over a column's dates or letter case shows that it is no number, and stops nothing."""
    try:
        schema = table.select(names).schema if names else {}
    except SlopewiseError as error:
        if error.option not in ("case", "date_format"):
            raise
        for half in (names[: len(names) // 2], names[len(names) // 2 :]) if len(names) > 1 else ():
            yield from _numbers_among(half, table)
    else:
        yield from (name for name in names if kind_of_column(schema[name]) == "number")


def _require_distinct(nodes: Sequence[Node], table: Table) -> None:
    if len(nodes) < 2:
        message = "Name two or more columns, or none for every numeric column."
        raise SlopewiseError(message, "columns")
    if len(nodes) > MOST_VARIABLES:
        message = f"There are {len(nodes):,} columns, and the limit is {MOST_VARIABLES:,}."
        raise SlopewiseError(f"{message} Name the ones that you want.", "columns")
    seen = set()
    for name in map(name_of, nodes):
        if (column := table.find(name) or name) in seen:
            raise SlopewiseError(f"{name} is named twice. Name each column once.", "columns")
        seen.add(column)


def _require_number(node: Node, selection: Selection) -> None:
    kind, name = kind_of(node, selection.kinds), spell(node)
    if kind == "text":
        raise SlopewiseError(
            f"{name} is text, and correlation needs numbers. To compare its groups, give it to "
            f"{Mention('by')}. If it has two values, correlate '{name} == \"...\"', which counts "
            f"as 1 or 0. If they have an order, list them with {Mention('levels')} and use ranks.",
            "columns",
        )
    if kind == "basis" or not names_in(node):
        raise node.span.refusal(f"{name} must be one column of numbers.")


def _coding_notes(nodes: Iterable[Node], selection: Selection) -> Iterator[Note]:
    for node in nodes:
        if (kind := kind_of(node, selection.kinds)) == "logical":
            yield Note("boolean_as_number", f"{name_of(node)} counts TRUE as 1 and FALSE as 0.")
        elif kind == "date":
            message = f"{name_of(node)} is a date, counted as days since 1970-01-01."
            yield Note("dates_as_days", message)
