"""What the checks' scan notes of the columns themselves, for the cautions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.rows import Rows
from slopewise.effects.grids import moments_of
from slopewise.formula.syntax import Name, Node
from slopewise.numerics.arrays import Floats

MOST_CODES = 7


@dataclass(frozen=True, eq=False)
class Profile:
    """`codes` has a column's values, or more than `MOST_CODES` of them.

    `dropped` has the count, sum and sum of squares of a column's z-scores in the dropped rows.
    `zeros` and `fractions` count such values of an outcome whose least value is 0.
    """

    codes: Mapping[Node, frozenset[float]]
    dropped: Mapping[Node, Floats]
    zeros: float
    fractions: int

    def __add__(self, other: "Profile") -> "Profile":
        return Profile(
            {k: v if len(v) > MOST_CODES else v | other.codes[k] for k, v in self.codes.items()},
            {k: v + other.dropped[k] for k, v in self.dropped.items()},
            self.zeros + other.zeros,
            self.fractions + other.fractions,
        )


@dataclass(frozen=True)
class Profiler:
    """Looks only at columns whose ranges give it reason to."""

    coded: Sequence[Node]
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
        compared = [terms.outcome, *numbers[:30]] if fit.tally.dropped else []
        moments = {
            node: found for node in compared if (found := moments_of(fit, node)) and found[1]
        }
        from_zero = terms.outcome if extents[terms.outcome][0] == 0 else None
        return Profiler(coded, moments, from_zero)

    def of_rows(self, rows: Rows) -> Profile:
        codes = {
            node: frozenset(np.unique(rows.scope.numbers(node))[: MOST_CODES + 1].tolist())
            for node in self.coded
        }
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
        return Profile(codes, dropped, zeros, fractions)
