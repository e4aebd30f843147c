"""Numbers for further work in Python: pandas objects for those who gave pandas, or else polars."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from slopewise.numerics.arrays import Floats
from slopewise.tables.source import Table


def by_row(table: Table | None, rows: Iterable[pl.DataFrame], name: str) -> Any:
    """A column of the used `rows`, with a place for every row of the table."""
    used = pl.concat(some.select("row", name) for some in rows)
    assert table is not None
    values = np.full(table.height(), np.nan)
    values[used["row"].to_numpy() - 1] = used[name].to_numpy()
    if (index := table.pandas_index) is None:
        return pl.Series(name, values, nan_to_null=True)
    return sys.modules["pandas"].Series(values, index, name=name)


def by_term(table: Table | None, coefficients: pl.DataFrame) -> Any:
    estimates = dict(coefficients.select("term", pl.col("estimate").fill_null(np.nan)).rows())
    return sys.modules["pandas"].Series(estimates) if _is_pandas(table) else estimates


def by_terms(table: Table | None, terms: Sequence[str], matrix: Floats) -> Any:
    if _is_pandas(table):
        return sys.modules["pandas"].DataFrame(matrix, terms, terms)
    return pl.DataFrame(matrix, list(terms), orient="row")


def _is_pandas(table: Table | None) -> bool:
    return table is not None and table.pandas_index is not None
