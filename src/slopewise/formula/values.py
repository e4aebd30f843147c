"""What an expression evaluates to: numbers, or categories.

TRUE and FALSE are the numbers 1 and 0, dates are days since 1970-01-01, and NaN is missing.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from slopewise.numerics.arrays import Flags, Floats, Indexes

_MICROSECONDS_A_DAY = 86_400e6
_FEW_NULLS = 500
# The type that polars finds for any mix of these loses nothing that a double would hold.
_PLAIN = {pl.Float64, pl.Float32, pl.Int64, pl.Int32, pl.Int16, pl.Int8, pl.UInt8}


@dataclass(frozen=True, eq=False)
class Coded:
    """Row i is in the category `labels[codes[i]]`. The code len(labels) is missing.

    `ranks` put the labels in order, the same way in every block. Text has none: it sorts by itself.
    """

    codes: Indexes
    labels: Sequence[str]
    ranks: Sequence[float] | None = None

    def missing(self) -> Flags:
        missing: Flags = self.codes == len(self.labels)
        return missing

    def recoded(self, index: Mapping[str, int], otherwise: int) -> Indexes:
        """Each row's entry in `index`."""
        table = [*(index.get(label, otherwise) for label in self.labels), otherwise]
        known = len(self.labels)
        if table[:-1] == list(range(known)) and (
            otherwise == known or self.codes.max(initial=0) < known
        ):
            return self.codes
        return np.array(table, dtype=np.intp)[self.codes]


Value: TypeAlias = Floats | Coded


def is_missing(value: Value) -> Flags:
    return value.missing() if isinstance(value, Coded) else np.isnan(value)


def column_value(column: pl.Series) -> Value:
    """Float64 columns without nulls are not copied."""
    dtype = column.dtype
    if dtype == pl.Float64:
        is_quicker = column.null_count() > _FEW_NULLS  # than leaving them to `to_numpy`
        return (column.fill_null(np.nan) if is_quicker else column).to_numpy()
    if isinstance(dtype, pl.Enum) and len(dtype.categories) <= max(len(column), 10_000):
        labels = dtype.categories.to_list()
        return Coded(_codes(column, len(labels)), labels, range(len(labels)))
    if isinstance(dtype, pl.Enum | pl.String):
        present = column.unique().drop_nulls()
        ranks = present.to_physical().to_list() if isinstance(dtype, pl.Enum) else None
        codes = _codes(column.cast(pl.String).cast(pl.Enum(present.to_list())), len(present))
        return Coded(codes, present.to_list(), ranks)
    if isinstance(dtype, pl.Datetime):
        return (column.dt.epoch("us").cast(pl.Float64) / _MICROSECONDS_A_DAY).to_numpy()
    return column.to_physical().cast(pl.Float64).to_numpy()


def plain_numbers(frame: pl.DataFrame, names: Collection[str]) -> dict[str, Floats]:
    """As `column_value`, for those of the columns that are plain numbers, copied in one call."""
    typed = zip(frame.columns, frame.dtypes, strict=True)
    plain = [name for name, dtype in typed if type(dtype) in _PLAIN and name in names]
    return dict(zip(plain, frame[plain].to_numpy().T.astype(float, copy=False), strict=True))


def _codes(column: pl.Series, missing: int) -> Indexes:
    codes = column.to_physical()
    if codes.has_nulls():
        codes = codes.cast(pl.Int64).fill_null(missing)
    return codes.to_numpy().astype(np.intp)


def number_label(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value + 0:.15g}"


def as_decimals(single: Floats) -> Floats:
    """Single-precision numbers as the shortest decimals that they stand for."""
    return pl.Series(single).cast(pl.Float32).cast(pl.String).cast(pl.Float64).to_numpy()


def coded_integers(column: pl.Series) -> Coded:
    """A category for each distinct whole number, however many digits it has."""
    present = column.drop_nulls().unique().sort()
    labels = present.cast(pl.String).to_list()
    codes = _codes(column.cast(pl.String).cast(pl.Enum(labels)), len(labels))
    return Coded(codes, labels, present.to_list())


def coded_numbers(values: Floats, kind: str, is_single: bool = False) -> Coded:
    """A category for each distinct number, truth value or date."""
    if kind == "logical":
        return Coded(np.nan_to_num(values, nan=2).astype(np.intp), ("FALSE", "TRUE"), (0, 1))
    present = np.sort(pl.Series(values).drop_nans().unique().to_numpy())
    if kind == "date":
        moments = (present * _MICROSECONDS_A_DAY).round().astype("datetime64[us]")
        labels = np.datetime_as_string(moments, unit="auto").tolist()
    else:
        labels = list(map(number_label, (as_decimals(present) if is_single else present).tolist()))
    return Coded(np.searchsorted(present, values), labels, present.tolist())
