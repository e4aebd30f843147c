"""Tables in memory. pandas and Arrow are known by their methods, so neither is imported.

A result reads its rows again when asked, so a store keeps them safe from the caller's later edits.
"""

import numbers
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.tables.formats.arrow_schema import Declared, categories_of, declared_in
from slopewise.tables.store import Columns, Extract, Heading, HeldPart, numbered

_TITLE = "the data"
# pandas takes longer to hand over a column than to copy this many of its rows.
_FEW_ROWS = 20_000
_MANY_COLUMNS = 50


@dataclass(frozen=True)
class FrameStore:
    """`column` gives a column by position. Only those that are used are converted.

    `together` converts whichever of some positions are quicker done all at once.
    """

    heading: Heading
    column: Callable[[int], Any]
    pandas_index: Any = None
    together: Callable[[Sequence[int]], Mapping[int, pl.Series]] | None = None
    _converted: dict[int, pl.Series] = field(default_factory=dict)

    def extract(self, columns: Columns) -> Extract:
        if self.together and len(columns) >= _MANY_COLUMNS:
            new = [position for position in columns.values() if position not in self._converted]
            self._converted.update(self.together(new))
        for name, position in columns.items():
            if position not in self._converted:
                self._converted[position] = _series(name, self.column(position))
        found = [self._converted[position].alias(name) for name, position in columns.items()]
        for cells in found:
            if len(cells) != len(found[0]):
                raise SlopewiseError(
                    f"Column '{cells.name}' has {len(cells):,} values, but '{found[0].name}' has "
                    f"{len(found[0]):,}. Every column needs one value for each row.",
                    "data",
                )
        levels = {
            c.name: c.dtype.categories.to_list() for c in found if isinstance(c.dtype, pl.Enum)
        }
        return Extract([HeldPart(numbered(pl.DataFrame(found)))], levels=levels)

    def height(self) -> int:
        return len(self.column(0))


def frame_store(data: Any, title: str = _TITLE) -> FrameStore:
    column: Callable[[int], Any]
    if isinstance(data, pl.DataFrame):
        return FrameStore(Heading(title, data.columns, typed=True), data.clone().to_series)
    if isinstance(data, Mapping):
        index = _one_index(data)
        names, column = list(data), list(map(_own, data.values())).__getitem__
    elif hasattr(data, "iloc") and hasattr(data, "columns"):
        named = [name for name in data.index.names if name is not None and name not in data]
        # From version 3, pandas copies shared values before it edits them.
        edits_in_place = getattr(sys.modules.get("pandas"), "__version__", "")[:2] in ("1.", "2.")
        frame = data.reset_index(named) if named else data.copy(deep=edits_in_place)
        heading = Heading(title, [str(name) for name in frame.columns.tolist()], typed=True)
        together = partial(_pandas_doubles, frame) if len(frame) < _FEW_ROWS else None
        return FrameStore(heading, partial(_pandas_column, frame), data.index, together)
    elif hasattr(data, "column_names") and hasattr(data, "column"):
        return _arrow_store(data, title)
    elif isinstance(data, np.ndarray) and data.dtype.names:
        return frame_store({name: data[name] for name in data.dtype.names})
    elif hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return frame_store(pl.DataFrame(data))
    elif isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        return frame_store({key: [row.get(key) for row in data] for key in keys})
    else:
        raise SlopewiseError(
            "The data must be a file's name, a polars, pandas or Arrow table, or a dict of "
            f"columns, not {type(data).__name__}.",
            "data",
        )
    return FrameStore(Heading(title, [str(name) for name in names], typed=True), column, index)


def _pandas_column(frame: Any, position: int) -> Any:
    return frame.iloc[:, position].copy()


def _pandas_doubles(frame: Any, positions: Sequence[int]) -> dict[int, pl.Series]:
    dtypes = frame.dtypes.tolist()
    doubles = [at for at in positions if isinstance(dtypes[at], np.dtypes.Float64DType)]
    values = frame.take(doubles, axis=1).to_numpy(np.float64).T.copy()
    return dict(zip(doubles, map(pl.Series, values), strict=True))


def _arrow_store(table: Any, title: str) -> FrameStore:
    declared = declared_in(table.schema, table.num_rows)
    heading = Heading(title, [*declared.names, *declared.ranges], typed=True)
    return FrameStore(heading, partial(_arrow_column, table, declared))


def _own(values: Any) -> Any:
    """A column that no one else can edit. Arrow's arrays cannot be edited."""
    if hasattr(values, "__arrow_c_array__") or hasattr(values, "combine_chunks"):
        return values
    if hasattr(values, "iloc") or hasattr(values, "codes"):
        return values.copy()
    if hasattr(values, "__array__"):
        return copy(values)
    return list(values) if _is_sequence(values) else values


def _is_sequence(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set)


def _one_index(columns: Mapping[Any, Any]) -> Any:
    """Columns are paired by position, where pandas would pair them by index."""
    indexes = [values.index for values in columns.values() if hasattr(values, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes[1:]):
        message = "These pandas Series have different indexes. Put them in one DataFrame first."
        raise SlopewiseError(message, "data")
    return indexes[0] if indexes else None


def _series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return _objects(name, values) if values.dtype == pl.Object else values.alias(name)
    if hasattr(values, "iloc") and hasattr(values, "array"):
        return _from_pandas(name, values)
    if hasattr(values, "categories") and hasattr(values, "codes"):
        codes = pl.Series(values.codes).replace(-1, None)
        return _in_order(name, values.categories.tolist()).gather(codes)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return from_arrow(name, values)
    if hasattr(values, "__array__") and not np.isscalar(values):
        return _from_numpy(name, np.asanyarray(values))
    if _is_sequence(values):
        return _objects(name, values)
    raise _not_a_column(name, type(values).__name__)


def _from_pandas(name: str, values: Any) -> pl.Series:
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return _from_numpy(name, values.to_numpy())
    if dtype.name == "category":
        return _series(name, values.array)
    if getattr(dtype, "storage", None) == "pyarrow":
        return from_arrow(name, values.array.__arrow_array__())
    if dtype.kind in "iuf" and hasattr(dtype, "numpy_dtype"):
        cells = _from_numpy(name, values.to_numpy(dtype.numpy_dtype, na_value=0))
        return cells.set(pl.Series(values.isna().to_numpy()), None)
    if getattr(dtype, "tz", None):
        return _from_numpy(name, values.dt.tz_convert(None).to_numpy())
    return _objects(name, values.to_numpy(object, na_value=None))


def from_arrow(name: str, values: Any, declared: bool = False, about: Any = None) -> pl.Series:
    """`declared` columns are categories in their own order. `about` is the schema's field."""
    dtype = getattr(values, "type", None)
    if "pandas.period" in f"{dtype} {about and about.metadata}":
        raise _not_a_column(name, "pandas' periods. Make them dates with .dt.to_timestamp()")
    if getattr(dtype, "tz", None):  # polars knows no zone such as +05:30; the values are in UTC
        values = values.cast(f"timestamp[{values.type.unit}]")
    if not (declared or getattr(dtype, "ordered", False)) or dtype == "bool":
        return pl.Series(values).alias(name)
    whole = values.combine_chunks() if hasattr(values, "chunks") else values
    if not hasattr(whole, "dictionary"):  # Parquet stores numbers without their categories
        cells = pl.Series(whole)
        codes = cells.rank("dense") - 1
        return _in_order(name, cells.drop_nulls().unique().sort().to_list()).gather(codes)
    return _in_order(name, categories_of(whole, about)).gather(pl.Series(whole.indices))


def _in_order(name: str, categories: Sequence[object]) -> pl.Series:
    levels = [_as_text(category) for category in categories]  # 1 and "1" become one level
    return pl.Series(name, levels, pl.Enum(list(dict.fromkeys(levels))))


def _from_numpy(name: str, values: Any) -> pl.Series:
    if values.ndim == 2 and values.shape[1] == 1:
        values = np.asanyarray(values)[:, 0]
    if values.ndim != 1:
        raise _not_a_column(name, f"an array of shape {values.shape}")
    kind = values.dtype.kind
    if hasattr(values, "mask"):
        return _from_numpy(name, values.data).set(pl.Series(np.ma.getmaskarray(values)), None)
    if kind in "mM" and np.datetime_data(values.dtype)[0] not in ("ms", "us", "ns"):
        days = kind == "M" and np.datetime_data(values.dtype)[0] in "YMWD"
        values = values.astype("M8[D]" if days else f"{kind}8[us]")
    elif kind == "f" and values.dtype.itemsize > 8:
        values = values.astype(np.float64)
    elif kind not in "biufmMU":
        return _objects(name, values.tolist())
    return pl.Series(name, values.astype(values.dtype.newbyteorder("="), copy=False))


def _objects(name: str, values: Iterable[Any]) -> pl.Series:
    """Python values of one kind keep their type. A mixture is text, and is typed as text is."""
    values = list(values)
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {str}:
        return pl.Series(name, values, pl.String)
    if kinds and kinds <= {int, float} and (kinds != {int} or _fit_int64(values)):
        return pl.Series(name, values, pl.Int64 if kinds == {int} else pl.Float64, strict=False)
    values = list(map(_plain, values))
    kinds = set(map(type, values)) - {type(None)}
    if kinds and all(issubclass(k, numbers.Real | Decimal) for k in kinds) and kinds != {bool}:
        return pl.Series(name, [None if v is None else float(v) for v in values], pl.Float64)
    if len(kinds) == 1 and issubclass(next(iter(kinds)), bool | time | timedelta):
        return pl.Series(name, values)
    for kind in kinds:
        if issubclass(kind, Iterable | complex) and not issubclass(kind, str | bytes):
            raise _not_a_column(name, f"a sequence of {kind.__name__} values")
    return pl.Series(name, [None if v is None else _as_text(v) for v in values], pl.String)


def _fit_int64(values: list[int | None]) -> bool:
    return max(map(abs, filter(None, values)), default=0) < 2**63


def _plain(value: Any) -> Any:
    """Python's own value for numpy's, and None for NaN and for pandas' NA and NaT."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")
    value = value.item() if isinstance(value, np.generic) else value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return None if isinstance(value, float | Decimal) and value != value else value


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _not_a_column(name: str, found: str) -> SlopewiseError:
    return SlopewiseError(
        f"Column '{name}' must be a sequence with one number, date or text for each row, "
        f"not {found}.",
        "data",
    )


def _arrow_column(table: Any, declared: Declared, position: int) -> pl.Series:
    if position >= table.num_columns:
        return pl.Series(list(declared.ranges.values())[position - table.num_columns])
    about = table.schema[position]
    return from_arrow(about.name, table[position], position in declared.categories, about)
