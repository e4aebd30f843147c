"""Results as plain data: JSON values, and polars frames."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from slopewise.effects.estimates import Estimates
from slopewise.mentions import as_flag, has_mention, worded
from slopewise.notes import Note

ESTIMATE_COLUMNS = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")


def plain(value: Any) -> Any:
    """As JSON holds it: no numpy, no named tuples, and `None` for a number that does not exist."""
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, pl.DataFrame):
        return plain(value.to_dicts())
    if isinstance(value, Note):
        return {"code": value.code, "message": plain(value.text)}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        return worded(value, as_flag) if has_mention(value) else value
    return value if value is None or isinstance(value, int) else str(value)


def estimate_frame(name: str, labels: Sequence[str], estimates: Estimates) -> pl.DataFrame:
    """A label column, then the columns that every table of estimates has."""
    columns = [pl.Series(name, labels, pl.String)]
    pooled = () if np.isnan(estimates.fraction_missing).all() else ("fraction_missing",)
    columns += [
        pl.Series(key, getattr(estimates, key), nan_to_null=True)
        for key in (*ESTIMATE_COLUMNS, *pooled)
    ]
    return pl.DataFrame(columns)
