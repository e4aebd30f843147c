"""Data that is not a file: typed numbers, and what an example brings with it."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeVar

import polars as pl

from slopewise.design.binding import open_for
from slopewise.errors import SlopewiseError
from slopewise.examples import example_named
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.request.model import ModelRequest
from slopewise.request.options import decimal, pairs
from slopewise.tables.opening import open_table
from slopewise.tables.source import Table

Asked = TypeVar("Asked", bound=Request)
Model = TypeVar("Model", bound=ModelRequest)
Typed = Sequence[Decimal] | None


def typed_frame(x: Typed, y: Typed) -> pl.DataFrame:
    x, y = x or (), y or ()
    if len(x) != len(y):
        raise SlopewiseError(
            f"{Mention('x')} has {len(x)} numbers and {Mention('y')} has {len(y)}. Give one y for "
            "each x.",
            "x" if len(x) < len(y) else "y",
        )
    columns = {"x": list(map(float, x)), "y": list(map(float, y))}
    return pl.DataFrame(columns, schema={"x": pl.Float64, "y": pl.Float64})


def with_example_sums(request: Asked) -> Asked:
    """If it names an example that has only sums: those, with their labels and units."""
    if (example := example_named(request.data)) is None or example.sums is None:
        return request
    labels = {name: label for name, (label, _) in example.columns.items()} | dict(request.label)
    units = {name: unit for name, (_, unit) in example.columns.items()} | dict(request.unit)
    typed: dict[str, Any] = {"data": None, "sums": pairs(decimal)(example.sums)}
    return replace(request, label=tuple(labels.items()), unit=tuple(units.items()), **typed)


def opened(request: Model, x: Typed, y: Typed, table: Table | None = None) -> tuple[Model, Table]:
    """A model's table, and its request with any formula that is implied.

    An example brings its own formula, and typed numbers have y ~ x.
    """
    if x is not None or y is not None:
        table = table or open_table(request.as_kind(Request, data=typed_frame(x, y)))
        return replace(request, formula=request.formula or "y ~ x"), table
    if not request.formula and (example := example_named(request.data)):
        request = replace(request, formula=example.formula)
    return request, table or open_for(request)
