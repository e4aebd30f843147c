"""Replicates: rows that have the same value of every predictor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from slopewise.design.rows import Rows
from slopewise.design.sample import Sample
from slopewise.formula.values import Coded, Value
from slopewise.numerics.arrays import Floats
from slopewise.tables.holding import Need, require_room

_SUMS = ("n", "weight", "mean", "squares")


@dataclass(frozen=True, eq=False)
class Replicates:
    """An entry for each setting of the predictors. `squares` are weighted, about its `mean`.

    `settings` has a column for each of the design's predictors, in their order.
    """

    settings: pl.DataFrame
    n: Floats
    weight: Floats
    mean: Floats
    squares: Floats


def replicates(
    sample: Sample, values: Callable[[Rows], Floats], need: Need, weighted: bool = True
) -> Replicates:
    """One scan, which sums up the `values` of each setting's rows. Counts always weigh."""
    blocks, held = [], 0
    for block in sample.each(partial(_of_block, sample.design.predictors, values, weighted)):
        blocks.append(block)
        require_room(held := held + block.height * block.width, need)
    merged = _merged(pl.concat(blocks)) if blocks[1:] else blocks[0]
    return Replicates(merged.drop(_SUMS), *(merged[name].to_numpy() for name in _SUMS))


def _of_block(
    names: Sequence[str], values: Callable[[Rows], Floats], weighted: bool, rows: Rows
) -> pl.DataFrame:
    ones = np.ones(len(rows))
    counts = ones if rows.counts is None else rows.counts
    settings = {f"x{at}": _comparable(rows.scope.column(name)) for at, name in enumerate(names)}
    sums = {
        "n": counts,
        "weight": rows.weights if weighted and rows.weights is not None else counts,
        "mean": values(rows) if len(rows) else ones,
        "squares": 0 * ones,
    }
    return _merged(pl.DataFrame(settings | sums))


def _comparable(value: Value) -> pl.Series:
    """Codes differ from one block to the next, and labels do not."""
    if isinstance(value, Coded):
        return pl.Series([*value.labels, None], dtype=pl.String).gather(value.codes)
    return pl.Series(value, dtype=pl.Float64)


def _merged(parts: pl.DataFrame) -> pl.DataFrame:
    keys = [name for name in parts.columns if name not in _SUMS]
    parts = parts.sort(keys)
    is_first = pl.any_horizontal(pl.col(keys).ne_missing(pl.col(keys).shift()))
    starts = parts.select(is_first).to_series().arg_true().to_numpy().astype(np.intp)
    n, weight, mean, squares = (parts[name].to_numpy() for name in _SUMS)
    # Measured from the first, equal values have a spread of exactly 0.
    gap = mean - np.repeat(mean[starts], np.diff(starts, append=len(mean)))
    n, total, moved, squares = (
        np.add.reduceat(terms, starts)
        for terms in (n, weight, weight * gap, squares + weight * gap**2)
    )
    shift = moved / total
    return parts.select(keys)[starts].with_columns(
        n=n, weight=total, mean=mean[starts] + shift, squares=squares - moved * shift
    )
