"""When is what a column leaves unexplained only the rounding of the inputs?

This decides both rank and whether a fit is exact. A fixed share of the column's size would drop
the square of a timestamp, so the rounding of each input is followed into the columns made from it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.caching import cached_property
from slopewise.numerics.arrays import Flags, Floats
from slopewise.numerics.summary import moved
from slopewise.numerics.twofold import Twofold, balanced_product, rounded

DOUBLE = 5e-15  # spreadsheets and R write 15 digits
SINGLE = 1e-7
# Exported columns are often cut to ten digits, and their copies in other units are still copies.
_EXPORTED = 1e-9
_TWOFOLD = 1e-28


@dataclass(frozen=True, eq=False)
class Rounding:
    """Column j multiplies the inputs in `powers[j]`, each raised to its power.

    Input m is known to a relative `precision[m]`. Dummies are exact and have no inputs.
    A `plain` column is an input as it stands, or a dummy.
    """

    powers: Sequence[Mapping[int, int]]
    precision: Sequence[float]
    plain: Flags

    @cached_property
    def relative(self) -> Floats:
        """A bound on each column's relative rounding."""
        return np.array([sum(self.precision[m] * k for m, k in p.items()) for p in self.powers])

    def rough(self, combinations: Floats, raw_lengths: Floats) -> Floats:
        """An upper bound on the rounding in each combination of columns."""
        bound: Floats = (self.relative * raw_lengths) @ abs(combinations)
        return bound

    def floors(self, products: Twofold) -> Floats:
        """What each column must leave, whatever the others' rounding."""
        totals = products[0]
        squares = products[np.diag_indices(len(products))]
        spread = rounded(squares * totals[0] - totals * totals).clip(0) / totals.high[0]
        is_power = np.array([max(p.values(), default=0) > 1 for p in self.powers])
        floors: Floats = np.maximum(
            _EXPORTED * self.plain * spread**0.5, DOUBLE * ~is_power * squares.high**0.5
        )
        return floors

    def traced(self, combinations: Twofold, products: Twofold, origin: Floats) -> Floats:
        """The rounding in each combination, allowing for columns that share an input.

        If input u is off by εu, then Σvⱼxⱼ is off by εΣvⱼkⱼxⱼ, where kⱼ is the power of u in xⱼ.
        """
        raw = Twofold.of(moved(products, -origin))
        users: dict[int, list[tuple[int, int]]] = {}
        for column, powers in enumerate(self.powers):
            for source, power in powers.items():
                users.setdefault(source, []).append((column, power))
        lengths = raw.high.diagonal().clip(0) ** 0.5
        variance = (_TWOFOLD * lengths @ abs(combinations.high)) ** 2
        for source, pairs in users.items():
            columns, exponents = np.array(pairs).T
            slope = combinations[columns] * exponents[:, None].astype(float)
            if len(columns) == 1:
                size = (slope.high[0] * lengths[columns[0]]) ** 2
            else:
                shared = raw[np.ix_(columns, columns)]
                terms = slope * balanced_product(shared, slope, lengths[columns])
                size = abs((np.ones((1, len(columns))) @ terms).high[0])
            variance += self.precision[source] ** 2 * size
        traced: Floats = variance**0.5
        return traced
