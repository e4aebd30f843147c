"""Where the gaps are: how many each column has, and which go together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from slopewise.analyses.imputation.drawing.chain import Drawn
from slopewise.design.rows import Mask
from slopewise.formula.syntax import names_in
from slopewise.formula.values import column_value, is_missing
from slopewise.tables.source import Block


class Pattern(NamedTuple):
    missing: tuple[str, ...]
    n: int


@dataclass(frozen=True, eq=False)
class Gaps:
    """`counts` has only the columns with gaps. The commonest pattern comes first."""

    rows: int
    counts: Mapping[str, int]
    patterns: Sequence[Pattern]

    @staticmethod
    def of(mask: Mask, original: Block, drawn: Drawn | None) -> "Gaps":
        names = drawn.forms if drawn else mask.selection.inputs(names_in(*mask.needed))
        every = {name: is_missing(column_value(original.frame[name])) for name in names}
        gappy = {name: flags for name, flags in every.items() if flags.any()}
        rows = len(original.rows)
        if not gappy:
            return Gaps(rows, {}, [Pattern((), rows)])
        flags = pl.DataFrame(list(gappy.values()), orient="col")
        patterns = [
            Pattern(tuple(name for name, gap in zip(gappy, row, strict=True) if gap), n)
            for *row, n in flags.group_by(flags.columns).len().rows()
        ]
        patterns.sort(key=lambda one: (-one.n, len(one.missing), one.missing))
        return Gaps(rows, {name: int(at.sum()) for name, at in gappy.items()}, patterns)

    @property
    def incomplete(self) -> int:
        return sum(pattern.n for pattern in self.patterns if pattern.missing)
