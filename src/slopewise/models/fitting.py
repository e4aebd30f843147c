"""Fit a linear model from whatever the request gives: data, typed numbers or sums."""

from dataclasses import replace

import polars as pl

from slopewise.design.binding import open_for
from slopewise.design.naming import Naming
from slopewise.errors import SlopewiseError
from slopewise.examples import example_named
from slopewise.models.linear import LinearFit, fit_linear
from slopewise.models.sums import fit_sums
from slopewise.request.base import flag
from slopewise.request.fit import FitRequest
from slopewise.tables.opening import open_table
from slopewise.tables.source import Table

_NEED_ROWS = (
    *("where", "derive", "exclude", "weights", "counts", "sampling_weights", "cluster", "order"),
    *("penalty", "validate"),
)


def completed(request: FitRequest) -> FitRequest:
    """With an example's own formula or sums, where the user gave none."""
    if (example := example_named(request.data)) is None:
        return request
    if example.sums is None:
        return request if request.formula else replace(request, formula=example.formula)
    columns = example.columns.items()
    return replace(
        request,
        data=None,
        sums=FitRequest.make(sums=example.sums).sums,
        label=tuple(
            {**{name: label for name, (label, _) in columns}, **dict(request.label)}.items()
        ),
        unit=tuple({**{name: unit for name, (_, unit) in columns}, **dict(request.unit)}.items()),
    )


def fit(request: FitRequest, table: Table | None = None) -> LinearFit:
    request = completed(request)
    typed = request.x is not None or request.y is not None
    if (request.data is not None) + typed + (request.sums is not None) > 1:
        raise SlopewiseError(
            "Give just one of: a file and formula, --x and --y, or --sums.", "data"
        )
    if request.sums is not None:
        _require_only_sums(request)
        return fit_sums(request, Naming().told(request, ("x", "y")))
    return fit_linear(*opened(request, table))


def opened(request: FitRequest, table: Table | None = None) -> tuple[FitRequest, Table]:
    """The request's table. Typed numbers become one, with the formula y ~ x."""
    if request.x is None and request.y is None:
        return request, table or open_for(request)
    table = table or open_table(replace(request, data=typed_frame(request)))
    return replace(request, formula=request.formula or "y ~ x"), table


def typed_frame(request: FitRequest) -> pl.DataFrame:
    x, y = request.x or (), request.y or ()
    if len(x) != len(y):
        message = f"--x has {len(x)} numbers and --y has {len(y)}. Give one y for each x."
        raise SlopewiseError(message, "x" if len(x) < len(y) else "y")
    columns = {"x": list(map(float, x)), "y": list(map(float, y))}
    return pl.DataFrame(columns, schema={"x": pl.Float64, "y": pl.Float64})


def _require_only_sums(request: FitRequest) -> None:
    if request.formula and "".join(request.formula.split()) != "y~x":
        raise SlopewiseError("Sums can fit only the straight line y ~ x.", "formula")
    for name in _NEED_ROWS:
        if getattr(request, name):
            raise SlopewiseError(f"{flag(name)} needs the rows, and only sums were given.", name)
