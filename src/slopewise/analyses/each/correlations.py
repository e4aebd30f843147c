"""Correlations for each level."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from slopewise.analyses.correlation import fisher
from slopewise.analyses.correlation.coefficients import FEWEST_ROWS, NEITHER, pearson
from slopewise.analyses.correlation.columns import Columns, with_scales_as_numbers
from slopewise.analyses.correlation.request import CorrRequest
from slopewise.analyses.correlation.wording import adjusted_for, data_sentences
from slopewise.analyses.each.apart import (
    PLACE,
    SAME,
    Apart,
    Kind,
    Sameness,
    placed,
    require_some,
    stacked,
)
from slopewise.analyses.each.batch import MOST_COLUMNS, GroupProducts
from slopewise.analyses.each.levels import Levels
from slopewise.analyses.each.request import EachCorrRequest
from slopewise.analyses.within.correlation.pairs import GroupedColumns, gap_notes
from slopewise.design.accounting import require_some_rows, row_notes
from slopewise.document.blocks import Figure
from slopewise.document.numbers import brief
from slopewise.numerics.arrays import Indexes
from slopewise.numerics.distributions import normal_quantile
from slopewise.prose.labels import label
from slopewise.tables.source import Table

_CORRELATION = Kind("correlation", "Pair", "the correlation of {}")
_NAMES = {"pearson": "Pearson's r", "spearman": "Spearman's rho", "kendall": "Kendall's tau"}
_NUMBERS = ("estimate", "statistic", "p_value", "conf_low", "conf_high")


def correlate_each(request: EachCorrRequest, table: Table | None) -> Apart:
    usual = request.as_kind(CorrRequest)
    if request.method != "pearson":
        usual, table = with_scales_as_numbers(usual, table)
    grouped = GroupedColumns.of(replace(request, as_number=usual.as_number), "each", table)
    columns = grouped.columns
    tally, sums = (columns.unweighted() if request.sampling_weights else columns).summed()
    require_some_rows(tally)
    columns.require_no_codes(tally)
    has_gaps = (sums.n.diagonal() < tally.n).tolist()
    usual = replace(usual, columns=request.columns or tuple(columns.names))
    levels = Levels.of(grouped.groups, usual, columns.table)
    tables, together = [], np.zeros(0, np.intp)
    is_plain = request.method == "pearson" and not (request.adjust or request.design_options)
    if is_plain and len(columns.nodes) < MOST_COLUMNS:
        batch, together = _batch(request, grouped, levels, has_gaps)
        tables.append(batch)
    alone = levels.results(np.setdiff1d(np.arange(len(levels)), together).tolist())
    for place, one in levels.fitted(alone).items():
        tables.append(placed(one.pairs.select("x", "y", "n", *_NUMBERS), place))
    require_some(levels, tables, alone)
    names = {k: label(v, columns.naming) for k, v in zip(columns.names, columns.nodes, strict=True)}
    estimates = stacked(tables)
    estimates = estimates.with_columns(
        p_holm=pl.Series(fisher.holm(estimates["p_value"].to_numpy()), nan_to_null=True),
        term=pl.format("{} with {}", "x", "y"),
        label=pl.format("{} with {}", pl.col("x").replace(names), pl.col("y").replace(names)),
    )
    return Apart(
        request,
        _CORRELATION,
        f"{_NAMES[request.method]} for each {levels.column} (n = {tally.n:,})",
        levels,
        columns.naming,
        estimates,
        estimates.drop_nulls("estimate")["label"][0],
        alone,
        (*columns.notes, *row_notes(tally), *gap_notes(columns.names, has_gaps)),
        None,
        _compare,
        partial(_overlay, grouped),
        partial(_methods, columns),
        partial(_script, grouped),
    )


def _batch(
    request: CorrRequest, grouped: GroupedColumns, levels: Levels, has_gaps: list[bool]
) -> tuple[pl.DataFrame, Indexes]:
    """Pearson's r for all the levels at once, and the places of those with nothing to remark."""
    x, y = grouped.pairs
    sizes, every = np.zeros((len(levels), len(x))), np.full((len(levels), len(x)), np.nan)
    for shared in grouped.shared_rows(has_gaps):
        sums = GroupProducts.of(grouped.groups, shared.sample)
        first, second = shared.x - 1, shared.y - 1
        spreads = np.where(sums.varies, np.sqrt(sums.products.diagonal().T), np.nan)
        found = sums.products[first, second] / spreads[first] / spreads[second]
        every[:, shared.pairs] = found.T[levels.numbers]
        sizes[:, shared.pairs] = sums.centres.sizes[levels.numbers, None]
    places = np.flatnonzero(((sizes > FEWEST_ROWS) & (abs(every) < 1 - 1e-9)).all(axis=1))
    n, r = sizes[places].ravel(), every[places].ravel()
    tested = pearson(n, r, np.full(len(n), NEITHER))
    test = tested.statistic, tested.p_value
    if request.rho:
        test = fisher.against(request.rho, r, tested.z_error)
    numbers = (r, *test, *fisher.interval(r, tested.z_error, request.level))
    names = pl.Series(grouped.columns.names)
    table = {
        "x": names.gather(np.tile(x, len(places))),
        "y": names.gather(np.tile(y, len(places))),
        "n": n.astype(np.int64),
        **dict(zip(_NUMBERS, numbers, strict=True)),
        PLACE: places.repeat(len(x)),
    }
    return pl.DataFrame(table), places


def _compare(apart: Apart) -> Sameness:
    """Each interval gives back the standard error of its Fisher's z."""
    assert isinstance(apart.request, CorrRequest)
    if apart.request.design_options:
        return Sameness.absent(
            "Parts of one sample's design need not be independent, so their correlations are not "
            "compared. A model such as 'y ~ x * group' tests whether their slopes differ."
        )
    count, level = len(apart.places), apart.request.level
    r, high = (apart.estimates[k].to_numpy().reshape(count, -1) for k in ("estimate", "conf_high"))
    with np.errstate(all="ignore"):
        errors = (np.arctanh(high) - np.arctanh(r)) / normal_quantile((1 + level) / 2)
        found = fisher.differences(r, errors, level)
    tests = pl.DataFrame(
        {
            "term": apart.estimates["term"][: r.shape[1]],
            "statistic": found.statistic if count > 2 else found.statistic**2,
            "df": found.df if count > 2 else np.ones(r.shape[1]),
            "df_residual": None,
            "p_value": found.p_value,
        },
        nan_to_null=True,
    )
    return Sameness(tests.drop_nulls("p_value").cast(SAME), "a χ² test on Fisher's z")


def _overlay(grouped: GroupedColumns, apart: Apart) -> Figure:
    from slopewise.analyses.each.figures import correlation_overlay

    return correlation_overlay(apart, grouped)


def _methods(columns: Columns, apart: Apart) -> Iterator[str]:
    request = apart.request
    assert isinstance(request, CorrRequest)
    yield (
        f"{_NAMES[request.method]} was computed for each level of {apart.unit} separately"
        f"{adjusted_for(columns)}, on each pair's complete rows, with intervals by Fisher's z."
    )
    yield from data_sentences(request, columns)
    if request.rho:
        yield f"Each correlation was tested against {brief(request.rho)}."


def _script(grouped: GroupedColumns, apart: Apart) -> str:
    from slopewise.analyses.each.r_code import correlations_script

    return correlations_script(apart, grouped.columns)
