"""How the residuals' size |r| changes along each of several columns a: Glejser's test."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.additions import added_by_field
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_two_sided


class Trends(NamedTuple):
    """For each column, the change in |r| over one SD of it, as a share of the mean |r|."""

    changes: Floats
    p_values: Floats


@dataclass(frozen=True, eq=False)
class SpreadSums:
    """`sizes` is Σ|r|ᵏ, and `moments` Σaᵏ, for k from 0 to 2. `cross` is Σa|r|.

    `again` is `moments` with each row counted once more for each that it stands for. Their ratio
    tells how much a screen has added to the noise, which is nothing where it kept every row.
    """

    sizes: Floats
    moments: Floats
    cross: Floats
    again: Floats

    @staticmethod
    def of(along: Floats, sizes: Floats, counts: Floats, stands_for: Floats | None) -> "SpreadSums":
        squares = along**2

        def moments(weights: Floats) -> Floats:
            return np.array(
                [np.full(len(along), weights.sum()), along @ weights, squares @ weights]
            )

        once = moments(counts)
        return SpreadSums(
            np.array([counts.sum(), counts @ sizes, counts @ sizes**2]),
            once,
            along @ (counts * sizes),
            once if stands_for is None else moments(counts * stands_for),
        )

    def __add__(self, other: "SpreadSums") -> "SpreadSums":
        return added_by_field(self, other)

    def trends(self, df_residual: int) -> Trends:
        """NaN along a column that does not vary."""
        n = self.sizes[0]
        _, mean_size, mean_square = self.sizes / n
        _, means, second = self.moments / n
        variances = np.where(second - means**2 > 1e-9 * second + 1e-300, second - means**2, np.nan)
        changes = (self.cross / n - means * mean_size) / np.sqrt(variances)
        explained = changes**2 / max(mean_square - mean_size**2, 1e-12)
        weight, total, squares = self.again / n
        noise = (squares - 2 * means * total + means**2 * weight) / variances
        # Residuals that share a fitted parameter are not independent, so count degrees of freedom.
        df = df_residual - 1
        statistics = np.sqrt(df * explained / (1 - explained).clip(1e-16) / noise)
        return Trends(changes / mean_size, t_two_sided(statistics, df))
