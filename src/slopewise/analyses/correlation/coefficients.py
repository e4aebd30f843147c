"""The three coefficients, each with its test of no association, as R's cor.test gives them.

Arrays have an entry for each pair of variables, in the order 1–2, 1–3, …, 2–3, …
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.distributions import one_sided, t_two_sided
from slopewise.numerics.kendall import concordance, exact_p
from slopewise.numerics.pairwise import Pairwise, every_pair
from slopewise.numerics.ranks import Order, spearman_p
from slopewise.tables.scan import in_order

FEWEST_ROWS = 3
NEITHER = -1
# Past these, R leaves its small-sample p-values for the t and normal approximations.
MOST_FOR_SPEARMAN_SERIES = 1290
MOST_FOR_EXACT_KENDALL = 49
# Closer to ±1 than this, what is left of 1 − r² is mostly rounding.
_PERFECT = 1 - 1e-13
_WORTH_A_THREAD = 50_000


class Measured(NamedTuple):
    """`z_error` is the standard error of atanh(estimate). NaN is a value that does not exist.

    `constant` is the variable that never varies on the pair's rows, or `NEITHER`.
    `tied` marks the pairs whose ties cost them their small-sample p-value.
    """

    n: Floats
    df: Floats
    estimate: Floats
    statistic: Floats
    p_value: Floats
    z_error: Floats
    constant: Indexes
    tied: Flags

    def sided(self, side: int) -> "Measured":
        """With one-sided p-values for the sign `side`, if the test is continuous."""
        p = one_sided(self.p_value, side * self.estimate > 0) if side else self.p_value
        return self._replace(p_value=p)


def pairs_of(sums: Pairwise) -> tuple[Floats, Floats, Indexes]:
    """Each pair's n, its r if it has one, and its constant variable."""
    x, y = every_pair(len(sums.n))
    n, flat = sums.n[x, y], sums.constant & (sums.n >= FEWEST_ROWS)
    constant = np.where(flat[x, y], x, np.where(flat[y, x], y, NEITHER))
    return n, np.where((n >= FEWEST_ROWS) & (constant == NEITHER), sums.r[x, y], np.nan), constant


def pearson(n: Floats, r: Floats, constant: Indexes, adjusted: Floats | int = 0) -> Measured:
    """t = r√(df / (1 − r²)), on df = n − 2 − `adjusted`, the number of columns held fixed.

    Fisher's z has standard error 1/√(df − 1). Unlike R, a perfect r has no t and no p.
    """
    df, r = n - 2 - adjusted, _snapped(r)
    t = r * np.sqrt(_positive(df) / _positive((1 - r) * (1 + r)))
    z_error = 1 / np.sqrt(_positive(df - 1))
    return Measured(n, df, r, t, _p_values(t, df), z_error, constant, np.zeros(len(n), bool))


def _p_values(t: Floats, df: Floats) -> Floats:
    """In a large matrix these cost more than all the coefficients."""
    parts = [
        slice(start, start + _WORTH_A_THREAD) for start in range(0, len(t) or 1, _WORTH_A_THREAD)
    ]
    return np.concatenate(list(in_order(lambda part: t_two_sided(t[part], df[part]), parts)))


def on_ranks(found: Measured) -> Measured:
    """With the wider error, √((1 + ρ²/2) / (n − 3)), that Bonett and Wright give Spearman's z."""
    return found._replace(z_error=found.z_error * np.sqrt(1 + found.estimate**2 / 2))


def spearman(values: Floats, sums: Pairwise, side: int) -> Measured:
    """Pearson's r of the ranks, ties averaged. The statistic is S = (n³ − n)(1 − ρ)/6."""
    n, r, constant = pairs_of(sums)
    rho, tied = _rank_correlations(values, ~np.isnan(r))
    found = on_ranks(pearson(n, rho, constant)).sided(side)
    small = ~np.isnan(r) & (n <= MOST_FOR_SPEARMAN_SERIES)
    found.p_value[small & ~tied] = spearman_p(rho[small & ~tied], n[small & ~tied], side)
    return found._replace(statistic=(n**3 - n) * (1 - found.estimate) / 6, tied=small & tied)


def _rank_correlations(values: Floats, wanted: Flags) -> tuple[Floats, Flags]:
    """Variables with no gaps are ranked once. Any other pair is ranked on its own rows."""
    each = in_order if values.size > _WORTH_A_THREAD else map
    orders, known = list(each(Order.of, list(values))), ~np.isnan(values)
    whole = np.flatnonzero(known.all(axis=1))
    rho, tied = np.full((len(values),) * 2, np.nan), np.zeros((len(values),) * 2, bool)
    if len(whole) > 1:
        ranks, ties = np.empty((len(whole), values.shape[1])), np.zeros(len(whole), bool)
        for at, ranked in enumerate(each(Order.ranks, [orders[column] for column in whole])):
            ranks[at], ties[at] = ranked
        rho[np.ix_(whole, whole)] = Pairwise.of(ranks).r
        tied[np.ix_(whole, whole)] = ties | ties[:, None]
    x, y = every_pair(len(values))
    rest = wanted & np.isnan(rho[x, y])
    for i, j in zip(x[rest], y[rest], strict=True):
        rows = np.flatnonzero(known[i] & known[j])
        (one, one_tied), (other, other_tied) = orders[i].ranks(rows), orders[j].ranks(rows)
        one -= (len(rows) + 1) / 2
        other -= (len(rows) + 1) / 2
        rho[i, j] = one @ other / np.sqrt((one @ one) * (other @ other))
        tied[i, j] = one_tied or other_tied
    return np.where(wanted, rho[x, y], np.nan), tied[x, y]


def kendall(values: Floats, sums: Pairwise, side: int) -> Measured:
    """Tau-b. Its z has Fieller, Hartley and Pearson's standard error, √(0.437 / (n − 4)).

    The statistic is always the normal deviate; R shows a count of pairs when p is exact.
    """
    n, r, constant = pairs_of(sums)
    tau, z, tied = concordance(values, n, ~np.isnan(r), in_order)
    small = ~np.isnan(r) & (n <= MOST_FOR_EXACT_KENDALL)
    p = special.ndtr(-side * z) if side else 2 * special.ndtr(-abs(z))
    p[small & ~tied] = exact_p(tau[small & ~tied], n[small & ~tied], side)
    z_error = np.sqrt(0.437 / _positive(n - 4))
    return Measured(n, n - 2, _snapped(tau), z, p, z_error, constant, small & tied)


def _snapped(r: Floats) -> Floats:
    return np.where(abs(r) > _PERFECT, np.sign(r), r)


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)
