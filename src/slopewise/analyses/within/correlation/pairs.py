"""The variables of a correlation as a model's columns, in groups, so that they can be centred."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from slopewise.analyses.correlation.columns import Columns, bind_columns
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.design.binding import Binding
from slopewise.design.groups import Groups
from slopewise.design.sample import Sample, draw_sample
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, Number
from slopewise.formula.terms import Terms
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Indexes
from slopewise.numerics.pairwise import every_pair
from slopewise.tables.source import Table


class SharedRows(NamedTuple):
    """The `pairs` that have the same complete rows. `x` and `y` are their columns in `sample`."""

    pairs: Indexes
    x: Indexes
    y: Indexes
    sample: Sample


@dataclass(frozen=True, eq=False)
class GroupedColumns:
    columns: Columns
    groups: Groups

    @staticmethod
    def of(request: CorrRequest, option: str, table: Table | None) -> "GroupedColumns":
        """`option` is the request's field that names the groups."""
        columns = bind_columns(request, table, getattr(request, option))
        if not isinstance(columns.by, Name):
            message = f"{Mention(option)} takes a column. Make one with {Mention('derive')}."
            raise SlopewiseError(message, option)
        if columns.by in columns.nodes:
            message = f"{columns.by.name} gives the groups, so it cannot be correlated within them."
            raise SlopewiseError(message, option)
        return GroupedColumns(columns, Groups.of(columns.by.name, columns.source, columns.mask))

    @property
    def pairs(self) -> tuple[Indexes, Indexes]:
        return every_pair(len(self.columns.nodes))

    def shared_rows(self, has_gaps: list[bool]) -> Iterator[SharedRows]:
        """Pairs that lose rows to the same variables share a sample. Some have too few for one."""
        (x, y), sharing = self.pairs, dict[tuple[int, ...], list[int]]()
        for at, pair in enumerate(zip(x.tolist(), y.tolist(), strict=True)):
            sharing.setdefault(tuple(one for one in pair if has_gaps[one]), []).append(at)
        for places in map(np.array, sharing.values()):
            used = np.union1d(x[places], y[places])
            try:
                sample = self.sample_of(used.tolist())
            except SlopewiseError as refusal:
                if refusal.option != "data":
                    raise
                continue
            own = sample.design.layout.own_columns
            columns = np.array([own[self.columns.nodes[one]] for one in used])
            first, second = (columns[used.searchsorted(side[places])] for side in (x, y))
            yield SharedRows(places, first, second, sample)

    def sample_of(self, used: list[int]) -> Sample:
        """These variables are terms, after any adjustments. The last is the outcome too."""
        columns, groups = self.columns, self.groups
        nodes, mask = [columns.nodes[at] for at in used], groups.mask
        adjustment = columns.adjustment or Terms(nodes[-1], (), (), (), intercept=True)
        count = len(adjustment.variables)
        terms = Terms(
            nodes[-1],
            (*adjustment.variables, *nodes),
            (*adjustment.terms, *((count + at,) for at in range(len(nodes)))),
            (Number(0),),  # with an offset, an outcome that never varies is not refused
            intercept=True,
        )
        variables = (
            *(Variable.of(node, mask.selection, mask.learned) for node in adjustment.variables),
            *(Variable(node, "number") for node in nodes),
        )
        mask = replace(mask, needed=(*mask.needed, *nodes))
        return draw_sample(Binding(groups.source, mask, terms, variables, columns.naming))


def gap_notes(names: list[str], has_gaps: list[bool]) -> Iterator[Note]:
    if gappy := [name for name, lacks in zip(names, has_gaps, strict=True) if lacks]:
        message = f"Some rows lack {listing(gappy)}. Each pair uses its own complete rows."
        yield Note("pairwise_missing", message)
