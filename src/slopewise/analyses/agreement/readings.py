"""The two methods' readings, from the rows that have both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from slopewise.analyses.agreement.request import AgreeRequest
from slopewise.design import codes
from slopewise.design.accounting import require_some_rows, row_notes
from slopewise.design.learning import learn
from slopewise.design.named_columns import columns_in, named_column
from slopewise.design.naming import Naming
from slopewise.design.rows import Mask
from slopewise.design.selection import select, table_for
from slopewise.design.tally import Tally
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import names_in, spell
from slopewise.mentions import Mention
from slopewise.notes import Note, counted
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.prose.labels import unit
from slopewise.tables.holding import Need, hold
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source, Table

_FEWEST_PAIRS = 4
_MOST_PAIRS = 1_000_000
_FEWER = f"Keep fewer rows with {Mention('where')}."


@dataclass(frozen=True, eq=False)
class Readings:
    """`mask.needed` are the two columns, and `rows` the pairs' numbers in the data."""

    a: Floats
    b: Floats
    rows: Indexes
    table: Table
    source: Source
    mask: Mask
    naming: Naming
    dropped: int
    notes: tuple[Note, ...]


def read(request: AgreeRequest, table: Table | None) -> Readings:
    table = table or table_for(request, list(columns_in(request.columns)))
    nodes = tuple(named_column(column, request, table) for column in request.columns)
    source, selection, naming = select(request, table, nodes)
    for node in nodes:
        if kind_of(node, selection.kinds) != "number" or not names_in(node):
            raise SlopewiseError(
                f"{spell(node)} is not a column of numbers, and agree compares measurements. For "
                "ratings in categories, the usual measure is Cohen's kappa.",
                "columns",
            )
    mask = Mask(selection, {}, nodes)
    mask = replace(mask, learned=learn(nodes, source, mask.lessons))
    tallies = [Tally(0, 0)]

    def of_block(block: Block) -> tuple[Tally, list[Floats]]:
        rows = mask.rows(block)
        values = [rows.scope.numbers(node) for node in nodes]
        return Tally.of(rows, (), None), [*values, np.asarray(rows.block.rows)]

    def blocks() -> Iterator[list[Floats]]:
        for tally, arrays in each_block(source, of_block):
            tallies.append(tally)
            if sum(one.n for one in tallies) > _MOST_PAIRS:
                raise SlopewiseError(f"There are over {_MOST_PAIRS:,} pairs, the limit. {_FEWER}")
            yield arrays

    held = hold(blocks(), Need("Comparing every two pairs of readings", _FEWER, "where"))
    require_some_rows(tally := reduce(add, tallies))
    codes.require_no_codes(source, selection, codes.measured(nodes, selection), tally.extents)
    a, b, rows = held
    notes = (*source.notes, *row_notes(tally))
    readings = Readings(a, b, rows, table, source, mask, naming, tally.dropped, notes)
    _require_something_to_compare(readings)
    return readings


def _require_something_to_compare(readings: Readings) -> None:
    a, b, names = readings.a, readings.b, [spell(node) for node in readings.mask.needed]
    if len(a) < _FEWEST_PAIRS:
        raise SlopewiseError(
            f"Too few rows: {counted(len(a), 'pair')} of readings, and agreement needs "
            f"{_FEWEST_PAIRS} or more."
        )
    units = [unit(node, readings.naming) for node in readings.mask.needed]
    if all(units) and units[0].casefold() != units[1].casefold():
        raise SlopewiseError(
            f"{names[0]} is in {units[0]} and {names[1]} in {units[1]}, so their differences mean "
            f"nothing. Convert one, as in '{names[1]} * 18', or correct it with {Mention('unit')}.",
            "unit",
        )
    if (a == b).all():
        raise SlopewiseError(
            f"{names[0]} and {names[1]} are the same in every row, so there is no disagreement to "
            "measure. Check that one is not a copy of the other.",
            "columns",
        )
    for name, values in zip(names, (a, b), strict=True):
        if not np.ptp(values):
            raise SlopewiseError(
                f"{name} is the same in every row. Comparing methods needs specimens that span "
                "the range in use.",
                "columns",
            )
