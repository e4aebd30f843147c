"""Pearson's r of what is left of two variables, once each level's means are taken away."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from slopewise.analyses.correlation import fisher
from slopewise.analyses.correlation.coefficients import NEITHER, pearson
from slopewise.analyses.within.correlation.pairs import GroupedColumns, SharedRows, gap_notes
from slopewise.analyses.within.fit import Absorption
from slopewise.analyses.within.request import WithinCorrRequest
from slopewise.design.accounting import require_some_rows, row_notes
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.orthonormal import orthonormalise
from slopewise.tables.source import Table

# What is left of a column below this share of its squares is rounding.
_DETERMINED = 1e-12


@dataclass(frozen=True, eq=False)
class WithinCorrelated:
    """`pairs` also has each pair's `levels`, its `df`, and the `slope` of y on x."""

    request: WithinCorrRequest
    grouped: GroupedColumns
    pairs: pl.DataFrame
    notes: tuple[Note, ...]

    @property
    def unit(self) -> str:
        return self.grouped.columns.naming.label(self.grouped.groups.column)


def correlate_within(request: WithinCorrRequest, table: Table | None) -> WithinCorrelated:
    grouped = GroupedColumns.of(request, "within", table)
    columns, (x, y) = grouped.columns, grouped.pairs
    tally, sums = columns.summed()
    require_some_rows(tally)
    has_gaps = (sums.n.diagonal() < tally.n).tolist()
    n, (levels, spent), (r, slope) = (
        sums.n[x, y],
        np.zeros((2, len(x))),
        np.full((2, len(x)), np.nan),
    )
    for shared in grouped.shared_rows(has_gaps):
        absorption = Absorption.of(grouped.groups, shared.sample)
        left, rank = _left(absorption, shared)
        xx, yy, xy = left[shared.x, shared.x], left[shared.y, shared.y], left[shared.x, shared.y]
        r[shared.pairs], slope[shared.pairs] = xy / np.sqrt(xx * yy), xy / xx
        levels[shared.pairs], spent[shared.pairs] = absorption.levels, absorption.levels - 1 + rank
    r[n - 2 - spent < 1] = np.nan
    found = pearson(n, r, np.full(len(n), NEITHER), spent)
    statistic, p_value = found.statistic, found.p_value
    if request.rho:
        statistic, p_value = fisher.against(request.rho, found.estimate, found.z_error)
    low, high = fisher.interval(found.estimate, found.z_error, request.level)
    names = pl.Series(columns.names)
    pairs = pl.DataFrame(
        {
            "x": names[x],
            "y": names[y],
            "n": n.astype(int),
            "levels": levels.astype(int),
            "estimate": found.estimate,
            "statistic": statistic,
            "df": found.df.astype(int),
            "p_value": p_value,
            "conf_low": low,
            "conf_high": high,
            "p_holm": fisher.holm(p_value),
            "slope": slope,
        },
        nan_to_null=True,
    )
    lacking = list(_undefined_notes(pairs, grouped.groups.column))
    if np.isnan(r).all():
        advice = f"To compare one with another, leave out {Mention('within')}."
        raise SlopewiseError(f"{lacking[0].text} {advice}", "within")
    notes = (*columns.notes, *row_notes(tally), *gap_notes(columns.names, has_gaps), *lacking)
    return WithinCorrelated(request, grouped, pairs, notes)


def _left(absorption: Absorption, shared: SharedRows) -> tuple[Floats, int]:
    """The cross-products that the adjustments leave, NaN where that is nothing, and their rank."""
    products = absorption.sample.summary.products
    terms = slice(0, int(min(shared.x.min(), shared.y.min())))
    found = orthonormalise(products[terms, terms], _DETERMINED * products.diagonal()[terms])
    explained = products[:, terms] @ found.basis[:, found.kept]
    left = products - explained @ explained.T
    gone = left.diagonal() <= _DETERMINED * products.diagonal()
    left[gone] = left[:, gone] = np.nan
    return left, int(found.kept.sum()) - 1


def _undefined_notes(pairs: pl.DataFrame, column: str) -> Iterator[Note]:
    lacking = pairs.filter(pl.col("estimate").is_null())
    if lacking.height:
        names = listing(
            (f"{x} with {y}" for x, y in lacking["x", "y"].head(8).rows()), len(lacking)
        )
        yield Note(
            "constant",
            f"There is no correlation for {names}: one of the two never changes within any "
            f"{column}, or too few rows repeat.",
        )
