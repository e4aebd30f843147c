"""What a first scan counts besides cross-products: rows kept and lost, ranges and levels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
import polars as pl

from slopewise.design.rows import Extent, Rows, extent
from slopewise.design.variables import Variable
from slopewise.formula.syntax import Name, Node
from slopewise.formula.values import Coded
from slopewise.mentions import Mention

MOST_LEVELS = 6_000
_ROWS_NAMED = 8


@dataclass(frozen=True)
class LevelTally:
    """`ranks` has every level seen; `counts` the observations at those that the mask left.

    `emptied_by` names the columns whose gaps took all of some level's rows in a block.
    """

    ranks: Mapping[str, float | None]
    counts: Counter[str]
    emptied_by: frozenset[str] = frozenset()

    @staticmethod
    def of(variable: Variable, rows: Rows) -> "LevelTally":
        usable = rows.scope.categories(variable.node)
        totals = np.bincount(usable.codes, rows.counts, len(usable.labels))
        present = np.flatnonzero(totals)
        _limit_levels(variable, len(present))
        counts: Counter[str] = Counter()
        for code, total in zip(present.tolist(), totals[present].tolist(), strict=True):
            counts[usable.labels[code]] += int(total)
        if not rows.screened.gaps:
            return LevelTally(_ranks(usable), counts)
        seen = rows.screened.scope.categories(variable.node)
        lost = np.array([*(label not in counts for label in seen.labels), False])[seen.codes]
        causes = [cause for cause, blamed in rows.screened.gaps.items() if (blamed & lost).any()]
        return LevelTally(_ranks(seen), counts, frozenset(causes))

    def merged(self, other: "LevelTally", variable: Variable) -> "LevelTally":
        counts = self.counts + other.counts
        _limit_levels(variable, len(counts))
        return LevelTally({**self.ranks, **other.ranks}, counts, self.emptied_by | other.emptied_by)


@dataclass(frozen=True)
class Tally:
    """`n` and `dropped` count observations, so a row with a count of 3 counts three times.

    `gaps` says how many were lost to each column; one may be lost to several.
    `extents` has the range of each numeric variable, and of each column that one reads.
    `specimen` is one usable row, to stand for the rest where their values make no difference.
    A pooled fit's sample has the rows once for each of its `imputations`.
    """

    n: int
    rows: int
    extents: Mapping[Node, Extent] = field(default_factory=dict)
    levels: Mapping[Variable, LevelTally] = field(default_factory=dict)
    log_weights: float = 0
    dropped: int = 0
    dropped_rows: int = 0
    first_dropped: tuple[int, ...] = ()
    gaps: Counter[str] = field(default_factory=Counter)
    weightless: int = 0
    unchosen: int = 0
    specimen: pl.DataFrame | None = None
    imputations: int = 0

    @staticmethod
    def of(
        rows: Rows,
        variables: Sequence[Variable],
        counts: Node | None,
        measured: Sequence[Node] = (),
    ) -> "Tally":
        """`measured` are further columns whose ranges are wanted."""
        scope, screened = rows.scope, rows.screened
        extents = dict(rows.extents)
        inner = [Name(k) for v in variables if not isinstance(v.node, Name) for k in v.columns]
        for node in (*inner, *measured) if len(rows) else ():
            if node not in extents and not isinstance(value := scope.value(node), Coded):
                known = value[np.isfinite(value)]
                extents |= {node: extent(known)} if len(known) else {}
        precise = rows.weights is not None and rows.counts is None
        lost, gaps, dropped = np.zeros(0, dtype=np.intp), Counter[str](), 0
        if screened.gaps:
            lost = np.flatnonzero(reduce(np.logical_or, screened.gaps.values()))
            sizes = np.ones(len(lost)) if counts is None else screened.scope.numbers(counts)[lost]
            sizes = np.nan_to_num(sizes, nan=1)
            gaps.update({cause: int(sizes @ at[lost]) for cause, at in screened.gaps.items()})
            dropped = int(sizes.sum())
        return Tally(
            n=len(rows) if rows.counts is None else int(rows.counts.sum()),
            rows=len(rows),
            extents=extents,
            levels={v: LevelTally.of(v, rows) for v in variables if v.role == "factor"},
            log_weights=float(np.log(rows.weights).sum()) if precise else 0,  # type: ignore[arg-type]
            dropped=dropped,
            dropped_rows=len(lost),
            first_dropped=tuple(int(screened.block.rows[at]) for at in lost[:_ROWS_NAMED]),
            gaps=gaps,
            weightless=screened.weightless,
            unchosen=screened.unchosen,
            specimen=scope.frame.head(1) if len(rows) else None,
        )

    def __add__(self, other: "Tally") -> "Tally":
        extents = dict(self.extents)
        for node, (low, high) in other.extents.items():
            lowest, highest = extents.get(node, (low, high))
            extents[node] = min(low, lowest), max(high, highest)
        return Tally(
            self.n + other.n,
            self.rows + other.rows,
            extents,
            {v: found.merged(other.levels[v], v) for v, found in self.levels.items()},
            self.log_weights + other.log_weights,
            self.dropped + other.dropped,
            self.dropped_rows + other.dropped_rows,
            (self.first_dropped + other.first_dropped)[:_ROWS_NAMED],
            self.gaps + other.gaps,
            self.weightless + other.weightless,
            self.unchosen + other.unchosen,
            other.specimen if self.specimen is None else self.specimen,
        )


def _ranks(value: Coded) -> dict[str, float | None]:
    if value.ranks is None:
        return dict.fromkeys(value.labels)
    return dict(zip(value.labels, value.ranks, strict=True))


def _limit_levels(variable: Variable, count: int) -> None:
    if count > MOST_LEVELS:
        raise variable.node.span.refusal(
            f"{variable.name} has over {MOST_LEVELS:,} different values, the limit for a factor. "
            "If it is an identifier, leave it out of the formula, or give it to "
            f"{Mention('cluster')}."
        )
