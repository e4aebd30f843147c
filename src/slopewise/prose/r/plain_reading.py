"""Would a reader that takes a file as it stands, as R's do, get the columns that slopewise got?

Rather than list all that slopewise may have mended, read the file plainly and compare totals.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.cells.text import MISSING
from slopewise.tables.scan import each_block
from slopewise.tables.source import Source

SEPARATORS = {".csv": ",", ".tsv": "\t"}
WORKBOOKS = (".xlsx", ".xls")
LABELLED = {".sav": "sav", ".zsav": "sav", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}


def reads_plainly(path: Path, request: Request, source: Source, spelt: Mapping[str, str]) -> bool:
    """`spelt` has the file's own name for each of the source's columns."""
    suffix, schema = path.suffix.lower(), source.schema
    dated = any(dtype.is_temporal() for dtype in schema.values())
    if request.edits_columns or request.case == "merge" or (dated and suffix not in SEPARATORS):
        return False
    if path.stat().st_size > limits.MEMORY_BYTES:  # polars would take 400 MB more to find out
        return False
    try:
        table = _opened(path, request, {spelt[k]: dtype for k, dtype in schema.items()})
        if table is None:
            return False
        table = table.select(_typed(spelt[k], schema[k], request).alias(k) for k in schema)
        kept = table.filter(~(pl.row_index() + 1).is_in(request.exclude))
        plain = kept.select(_totals(schema)).collect(engine="streaming").to_numpy()
    except Exception:  # whatever stops one library's plain reading may stop another's
        return False
    ours = sum(each_block(source, lambda block: block.frame.select(_totals(schema)).to_numpy()))
    return bool(np.allclose(plain, ours, rtol=1e-12, atol=0))


def missing_marks(request: Request) -> list[str]:
    return sorted(MISSING if request.na is None else {"", *request.na})


def _opened(path: Path, request: Request, schema: Mapping[str, pl.DataType]) -> pl.LazyFrame | None:
    suffix = path.suffix.lower()
    if suffix in SEPARATORS:
        return pl.scan_csv(path, separator=SEPARATORS[suffix], infer_schema=False, glob=False)
    if suffix in WORKBOOKS:
        import fastexcel

        sheet = fastexcel.read_excel(path).load_sheet(request.sheet or 0, schema_sample_rows=None)
        return sheet.to_polars().lazy()
    if suffix not in LABELLED:
        return None
    import pyreadstat

    read: Any = getattr(pyreadstat, f"read_{LABELLED[suffix]}")
    frame, about = read(path, usecols=list(schema), output_format="polars")
    labelled = (
        pl.col(name).replace_strict(labels, return_dtype=pl.String)
        for name, labels in about.variable_value_labels.items()
        if not schema[name].is_numeric()
    )
    return pl.LazyFrame(frame).with_columns(labelled)


def _typed(name: str, dtype: pl.DataType, request: Request) -> pl.Expr:
    text = pl.col(name).cast(pl.String)
    text = pl.when(~text.is_in(missing_marks(request))).then(text)
    if dtype == pl.Boolean:
        return text.str.to_lowercase().replace_strict({"true": True, "false": False})
    if dtype == pl.Date:
        return text.str.to_date("%Y-%m-%d")
    if dtype == pl.Datetime:
        return text.str.replace("T", " ").str.to_datetime("%Y-%m-%d %H:%M:%S%.f")
    return text.cast(pl.Float64) if dtype.is_numeric() else text


def _totals(schema: Mapping[str, pl.DataType]) -> list[pl.Expr]:
    """Each column's count, and the total size of its numbers or of its texts."""
    totals = []
    for name, dtype in schema.items():
        column = pl.col(name)
        if dtype.is_temporal():
            column = column.dt.epoch("s")
        elif dtype in (pl.String, pl.Enum):
            column = column.cast(pl.String).str.len_bytes()
        size = column.cast(pl.Float64).fill_nan(None).abs()
        totals += [size.count().cast(pl.Float64), size.sum()]
    return [total.alias(str(index)) for index, total in enumerate(totals)]
