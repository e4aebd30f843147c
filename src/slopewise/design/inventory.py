"""Read every column that can be read, and keep the refusal of each that cannot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import add, attrgetter, or_

import numpy as np
import polars as pl

from slopewise.design.accounting import row_notes
from slopewise.design.binding import require_numeric_weights, weighting_of
from slopewise.design.census import Census, Numbers, take_census
from slopewise.design.codes import code_refusals, measured
from slopewise.design.rows import Mask, Weighting
from slopewise.design.selection import (
    Selected,
    definitions,
    require_columns,
    select,
    table_for,
)
from slopewise.design.tally import Tally
from slopewise.errors import SlopewiseError
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name, names_in
from slopewise.formula.values import Coded
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Indexes
from slopewise.request.base import Request
from slopewise.tables.scan import each_block, in_order, scan
from slopewise.tables.source import Block, Source, Table
from slopewise.tables.store import PlacedError

_NARROW = 32


@dataclass(frozen=True, eq=False)
class Described:
    """`names` are all the columns in order. Each is in the census or among the `refusals`."""

    request: Request
    table: Table
    selected: Selected
    names: Sequence[str]
    census: Census
    refusals: Mapping[str, SlopewiseError]
    notes: tuple[Note, ...]
    weighting: Weighting | None = None


def describe(
    request: Request, columns: Sequence[str] = (), by: str | None = None, table: Table | None = None
) -> Described:
    """With no `columns`, all of them. `by` groups the rows."""
    if request.data is None:
        raise SlopewiseError("Give the data to describe: a file, or a table in memory.", "data")
    table, derived = table or table_for(request, columns), definitions(request)
    require_columns(map(Name, columns), table, derived)
    names = list(dict.fromkeys([*(columns or table.names), *derived]))
    try:
        return _described(request, table, names, by, {})
    except SlopewiseError:
        own = [name for name in names if name not in derived]
        refusals = _refusals(table, own)
        whole_file = len(refusals) == len(own) > 1 and len(set(map(str, refusals.values()))) == 1
        if whole_file or not refusals:
            raise
    return _described(request, table, names, by, refusals)


def tables_of(described: Described) -> Iterator[pl.DataFrame]:
    """The chosen rows and derived columns. A refused column stays as its text, as does 02134."""
    request, table, names = described.request, described.table, described.names
    source, selection, _ = select(request, table, list(map(Name, names)), described.refusals)
    numbers = [
        name for name in names if selection.kinds[name] == "number" and name in source.schema
    ]
    written, padded = _as_written(table, source, numbers)

    def frame(block: Block) -> tuple[pl.DataFrame, Indexes]:
        chosen = selection.chosen(block)
        scope = selection.scope(chosen, {})
        return pl.DataFrame([column_in(scope, name) for name in names]), chosen.row_numbers()

    texts = each_block(written, lambda block: block)
    for values, rows in each_block(source, frame):
        if padded:
            block = next(texts)
            text = block.frame.filter(np.isin(block.row_numbers(), rows))
            kept = (pl.when(pl.col(k).is_not_null()).then(text[k]).alias(k) for k in padded)
            values = values.with_columns(kept)
        yield values


def _as_written(table: Table, source: Source, numbers: Sequence[str]) -> tuple[Source, list[str]]:
    """The source's columns as text, and which of `numbers` are identifiers such as 02134."""
    written = table.select(list(source.schema), as_labels=source.schema)
    texts = [name for name in numbers if written.schema[name] == pl.String]

    def padded(block: Block) -> set[str]:
        return {name for name in texts if block.frame[name].str.contains("^0[0-9]+$").any()}

    found = scan(written, padded, or_) if texts else set()
    return written, [name for name in texts if name in found]


def _described(
    request: Request,
    table: Table,
    names: Sequence[str],
    grouping: str | None,
    refusals: Mapping[str, SlopewiseError],
) -> Described:
    nodes = [Name(name) for name in names if name not in refusals]
    by = None
    if grouping:  # under the name that it has among the others, if it is one of them
        spelt = {table.find(node.name): node for node in nodes}
        by = spelt.get(table.find(grouping) or "", Name(grouping))
    weighting = weighting_of(request, table)
    weights = (weighting.node,) if weighting else ()
    needed = [*nodes, *([by] if by else []), *weights]
    # With no column to read, one is still needed to count the rows.
    as_labels = () if needed else names[:1]
    selected = select(request, table, needed or [Name(names[0])], as_labels)
    source, selection, _ = selected
    mask = Mask(selection, {}, weights, weighting)
    if weighting:
        require_numeric_weights(weighting, selection)
    census = take_census(source, mask, nodes, by)
    numbers = {c.node: c.overall for c in census.columns if isinstance(c.overall, Numbers)}
    if len(source.pieces) > 1:  # they are all about to be shown, and threads can share the work
        list(in_order(attrgetter("quartiles"), list(numbers.values())))
    ranges = {node: (found.low, found.high) for node, found in numbers.items()}
    quantities = measured((node for node in numbers if node != by), selection)
    coded = code_refusals(source, selection, quantities, ranges)
    # A column that others are worked out from cannot just be left out.
    for name in measured((node for node in nodes if node.name in selection.derived), selection):
        if name in coded:
            raise coded[name]
    kept = [column for column in census.columns if names_in(column.node)[0] not in coded]
    census, refusals = replace(census, columns=kept), {**refusals, **coded}
    lost = Tally(0, 0)
    if selection.where or weighting:
        lost = scan(source, lambda block: Tally.of(mask.rows(block), (), mask.counts), add)
    notes = (*source.notes, *row_notes(lost), *census.notes, *_design_notes(request, table))
    notes += tuple(_reference_notes(census, selection.references))
    return Described(request, table, selected, names, census, refusals, notes, weighting)


def _refusals(table: Table, names: Sequence[str]) -> dict[str, SlopewiseError]:
    """A narrow table is read again without each bad column, and a wide one by halves."""
    try:
        for _ in each_block(table.select(names), lambda _: None):
            pass
    except SlopewiseError as refusal:
        if len(names) == 1:
            return {names[0]: refusal}
        if isinstance(refusal, PlacedError) and len(names) <= _NARROW and refusal.column in names:
            others = [name for name in names if name != refusal.column]
            return {str(refusal.column): refusal} | _refusals(table, others)
        half = len(names) // 2
        return _refusals(table, names[:half]) | _refusals(table, names[half:]) if half else {}
    return {}


def column_in(scope: Scope, name: str) -> pl.Series:
    if name not in scope.derived:
        return scope.frame.get_column(name)
    value = scope.value(Name(name))
    if isinstance(value, Coded):
        return pl.Series(name, [*value.labels, None], pl.String).gather(value.codes)
    numbers = pl.Series(name, value, nan_to_null=True)
    if scope.kinds[name] == "date":
        return (numbers * 86_400e6).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
    return numbers.cast(pl.Boolean) if scope.kinds[name] == "logical" else numbers


def _reference_notes(census: Census, references: Mapping[str, str]) -> Iterator[Note]:
    levels = {column.node: column.levels for column in census.columns if column.levels}
    for name, level in references.items():
        if level not in levels.get(Name(name), [level]):
            yield Note("reference_absent", f"{name} has no rows at its reference level '{level}'.")


def _design_notes(request: Request, table: Table) -> Iterator[Note]:
    if names := list(filter(None, (getattr(request, k, None) for k in ("strata", "cluster")))):
        require_columns(list(map(Name, names)), table, definitions(request))
        message = f"A description has no standard errors, so it does not need {listing(names)}."
        yield Note("design_unused", message)
