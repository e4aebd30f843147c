"""The spread of the residuals in each cell of the model's factors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Node
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.numerics.distributions import chi_squared_upper

_MOST_CELLS = 500
_FEWEST_IN_A_CELL = 3


class Unevenness(NamedTuple):
    """`ratio` is the largest SD over the smallest. `excess` is Bartlett's χ² − df, for each row."""

    factors: tuple[Node, ...]
    ratio: float
    excess: float
    p_value: float


@dataclass(frozen=True)
class Cells:
    factors: dict[Node, tuple[str, ...]]

    @staticmethod
    def of(fit: LinearFit) -> "Cells":
        """The factors with fewest levels, as many as leave rows enough in a cell."""
        layout, factors, count = fit.design.layout, {}, 1
        pairs = zip(layout.terms.variables, layout.levels, strict=True)
        for node, levels in sorted(pairs, key=lambda pair: len(pair[1])):
            if levels and (count := count * len(levels)) <= _MOST_CELLS:
                factors[node] = levels
        return Cells(factors)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.factors.values()))

    def codes(self, scope: Scope) -> Indexes:
        codes = np.zeros(scope.height, dtype=np.intp)
        for node, levels in self.factors.items():
            codes *= len(levels)
            codes += scope.categories(node).recoded({x: k for k, x in enumerate(levels)}, 0)
        return codes

    def powers(self, codes: Indexes, counts: Floats, residuals: Floats) -> Floats:
        """Each cell's Σrᵏ, for k from 0 to 4."""
        sums = np.zeros((5, math.prod(self.shape)))
        for total in sums if self.factors else ():
            total += np.bincount(codes, counts, len(total))
            counts = counts * residuals
        return sums

    def compared(self, powers: Floats) -> Iterator[Unevenness]:
        """Between each factor's levels, then between all the cells. p allows for that many."""
        nodes, table = tuple(self.factors), powers.reshape(5, *self.shape)
        groupings: list[tuple[tuple[Node, ...], Floats]] = [
            ((node,), np.moveaxis(table, k + 1, 1).reshape(5, self.shape[k], -1).sum(axis=2))
            for k, node in enumerate(nodes)
        ]
        groupings += [(nodes, powers)] if nodes[1:] else []
        for factors, sums in groupings:
            if (enough := sums[0] >= _FEWEST_IN_A_CELL).sum() > 1:
                ratio, excess, p = _bartlett(sums[:, enough])
                yield Unevenness(factors, ratio, excess, p * len(groupings))


def _bartlett(powers: Floats) -> tuple[float, float, float]:
    """Bartlett's test, with Box's (1953) allowance for heavy tails within the cells."""
    n, (mean, second, third, fourth) = powers[0], powers[1:] / powers[0]
    spread, df, between = (second - mean**2).clip(0), n - 1, len(n) - 1
    variances = spread * n / df
    if (pooled := df @ variances / df.sum()) < 1e-9:
        return 1, 0, 1
    # A small cell of tied values has no variance, and would otherwise decide the test alone.
    statistic = -df @ np.log((variances / pooled).clip(0.01))
    statistic /= 1 + (np.sum(1 / df) - 1 / df.sum()) / (3 * between)
    moment = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
    kurtosis = n @ (moment / spread.clip(0.01 * pooled) ** 2) / n.sum()
    p = chi_squared_upper(max(statistic, 0) / max(1, (kurtosis - 1) / 2), between)
    ratio = math.sqrt(variances.max() / max(variances.min(), 1e-12))
    return ratio, float((statistic - between) / df.sum()), p
