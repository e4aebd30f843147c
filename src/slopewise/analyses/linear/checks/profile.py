"""What the checks' scan notes of the columns themselves, for the cautions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.rows import Extent, Rows
from slopewise.effects.grids import moments_of
from slopewise.formula.syntax import Name, Node
from slopewise.numerics.arrays import Floats

MOST_CODES = 7
_MISSING_CODES = {sign * (10.0**k - 1) for sign in (1, -1) for k in range(1, 7)} - {9} | {
    -1,
    888,
    998,
    99.9,
    999.9,
}


@dataclass(frozen=True, eq=False)
class Profile:
    """`codes` has a column's values, or more than `MOST_CODES` of them.

    `others` is the range of a column's values that do not look like codes for missing.
    `dropped` has the count, sum and sum of squares of a column's z-scores in the dropped rows.
    `zeros` and `fractions` count such values of an outcome whose least value is 0.
    """

    codes: Mapping[Node, frozenset[float]]
    others: Mapping[Node, Extent]
    dropped: Mapping[Node, Floats]
    zeros: float
    fractions: int

    def __add__(self, other: "Profile") -> "Profile":
        return Profile(
            {k: v if len(v) > MOST_CODES else v | other.codes[k] for k, v in self.codes.items()},
            {
                k: (min(v[0], other.others[k][0]), max(v[1], other.others[k][1]))
                for k, v in self.others.items()
            },
            {k: v + other.dropped[k] for k, v in self.dropped.items()},
            self.zeros + other.zeros,
            self.fractions + other.fractions,
        )


@dataclass(frozen=True)
class Profiler:
    """Looks only at columns whose ranges give it reason to."""

    coded: Sequence[Node]
    suspect: Mapping[Node, list[float]]
    moments: Mapping[Node, tuple[float, float]]
    from_zero: Node | None

    @staticmethod
    def of(fit: LinearFit) -> "Profiler":
        extents, terms = fit.tally.extents, fit.design.terms
        numbers = [v.node for v in fit.design.layout.variables if v.role == "number"]
        coded = [
            node
            for node in numbers
            if isinstance(node, Name)
            and all(end.is_integer() for end in extents[node])
            and 0 <= extents[node][0] < extents[node][1] - 1 < 9
        ]
        as_numbers = {
            name for v in fit.design.layout.variables if v.role != "factor" for name in v.columns
        }
        columns = [
            node
            for node in extents
            if isinstance(node, Name) and (node.name in as_numbers or node == terms.outcome)
        ]
        suspect = {
            node: [end for end in extents[node] if end in _MISSING_CODES] for node in columns
        }
        compared = [terms.outcome, *numbers[:30]] if fit.tally.dropped else []
        moments = {
            node: found for node in compared if (found := moments_of(fit, node)) and found[1]
        }
        from_zero = terms.outcome if extents[terms.outcome][0] == 0 else None
        return Profiler(
            coded, {node: ends for node, ends in suspect.items() if ends}, moments, from_zero
        )

    def of_rows(self, rows: Rows) -> Profile:
        codes = {
            node: frozenset(np.unique(rows.scope.numbers(node))[: MOST_CODES + 1].tolist())
            for node in self.coded
        }
        others = {}
        for node, ends in self.suspect.items():
            values = rows.scope.numbers(node)
            rest = values[~np.isin(values, ends) & np.isfinite(values)]
            others[node] = float(rest.min(initial=math.inf)), float(rest.max(initial=-math.inf))
        screened, dropped = rows.screened, {}
        lost = reduce(
            np.logical_or, screened.gaps.values(), np.zeros(screened.scope.height, dtype=bool)
        )
        for node, (mean, spread) in self.moments.items():
            scores = (screened.scope.numbers(node)[lost] - mean) / spread
            scores = scores[abs(scores) < 1e100]
            dropped[node] = np.array([len(scores), scores.sum(), scores @ scores])
        zeros, fractions = 0.0, 0
        if self.from_zero:
            values = rows.scope.numbers(self.from_zero)
            zeros = float(np.sum((values == 0) * (1 if rows.counts is None else rows.counts)))
            fractions = int(np.count_nonzero(values != np.floor(values)))
        return Profile(codes, others, dropped, zeros, fractions)
