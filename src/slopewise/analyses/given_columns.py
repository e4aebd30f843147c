"""Options such as `weights=` name a column. In Python they may be given its values instead."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.request.options import options_of


def with_columns_named(kind: type[Request], given: dict[str, Any]) -> dict[str, Any]:
    """Each series joins a copy of the data under a name such as "(weights)", as it does in R."""
    specs = options_of(kind)
    for name, values in given.items():
        spec = specs.get(name)
        takes_column = spec and spec.column in ("number", "any", "time") and not spec.repeats
        if takes_column and _is_series(values):
            data, column = _joined(given.get("data"), values, name)
            given = given | {"data": data, name: column}
    return given


def _is_series(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return not any(isinstance(value, list | tuple) for value in values)
    return np.ndim(values) == 1


def _joined(data: Any, values: Any, option: str) -> tuple[Any, str]:
    own, name = getattr(values, "name", None), f"({option})"
    is_named = isinstance(own, str) and own in getattr(data, "columns", ())
    if is_named and isinstance(values, type(data[own])) and values.equals(data[own]):
        return data, str(own)
    if isinstance(data, Mapping):
        return {**data, name: values}, name
    if not isinstance(data, pl.DataFrame) and not hasattr(data, "iloc"):
        raise SlopewiseError(
            f"{Mention(option)} takes values only with a pandas or polars frame, or a dict of "
            "columns. Name a column of the data.",
            option,
        )
    if hasattr(values, "iloc") and hasattr(data, "iloc") and not values.index.equals(data.index):
        if not values.index.is_unique or not data.index.isin(values.index).all():
            raise SlopewiseError(
                f"The index of {Mention(option)} does not match the data's. To pair them by "
                "position, give its .to_numpy().",
                option,
            )
    elif len(values) != len(data):
        message = f"{Mention(option)} has {len(values):,} values, and the data {len(data):,} rows."
        raise SlopewiseError(message, option)
    if isinstance(data, pl.DataFrame):
        return data.with_columns(pl.Series(name, values, strict=False)), name
    return data.assign(**{name: values}), name
