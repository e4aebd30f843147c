"""The rows that a curve uses, held in memory: a search reads them many times."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from slopewise.design.binding import Binding, bind
from slopewise.design.rows import Rows
from slopewise.design.sample import Sample, draw_sample
from slopewise.design.selection import definitions, table_for
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import Name, names_in, spell, spell_name, walk
from slopewise.models.curve.catalogue import NAMED_CURVES
from slopewise.models.curve.model import Model
from slopewise.models.curve.surface import Surface
from slopewise.notes import Note, counted, listing
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.request.curve import CurveRequest
from slopewise.request.fit import FitRequest, ModelRequest
from slopewise.tables.source import Table

MOST_NUMBERS = 250_000_000


@dataclass(frozen=True, eq=False)
class Observations:
    """`predictors` has the numeric ones. `weights` are precision weights or counts."""

    table: Table
    sample: Sample
    surface: Surface
    row_numbers: Indexes
    predictors: dict[str, Floats]
    weights: Floats | None
    notes: tuple[Note, ...]


def observe(request: CurveRequest, model: Model) -> Observations:
    table = table_for(request, names_in(model.outcome, *model.function.inputs))
    _require_columns(request, model, table)
    sample = draw_sample(_binding(request, model, table), widest_summary=0)
    function, tally, numeric = model.function, sample.tally, list(sample.design.ranges)
    _require_size(model, tally.n, tally.rows)

    def columns(rows: Rows) -> list[Any]:
        scope = rows.scope
        known = [scope.numbers(model.outcome), rows.block.row_numbers(), rows.weights]
        return [*known, *map(scope.column, numeric), *function.inputs_in(scope)]

    outcome, numbers, weights, *rest = map(_joined, zip(*sample.each(columns), strict=True))
    roots = None if weights is None else np.sqrt(weights)
    shadowed = [name for name in model.parameters if name in table.names]
    message = f"The formula takes {listing(shadowed)} as a parameter, not as the data's column."
    return Observations(
        table,
        sample,
        Surface(function, rest[len(numeric) :], outcome, roots, tally.n),
        numbers,
        dict(zip(numeric, rest, strict=False)),
        weights,
        (*sample.notes, *([Note("parameter_not_column", message)] if shadowed else [])),
    )


def _joined(parts: tuple[Any, ...]) -> Any:
    return np.concatenate(parts) if len(parts) > 1 and np.ndim(parts[0]) else parts[0]


def _binding(request: CurveRequest, model: Model, table: Table) -> Binding:
    """A curve uses the rows that a linear model of the same columns would."""
    shared = {field.name: getattr(request, field.name) for field in fields(ModelRequest)}
    shared["formula"] = f"{spell(model.outcome)} ~ {' + '.join(map(spell_name, model.columns))}"
    linear = FitRequest(**shared)
    computed = [node for node in model.function.inputs if names_in(node)]
    binding = bind(linear, table, computed)
    mask = binding.mask
    parameters: Any = dict.fromkeys(model.parameters, "number")
    kind_of(model.function.expression, {**mask.selection.kinds, **parameters})
    # Only the curve has to be finite. Its parts need not be, as log(dose) is not for a control.
    return replace(binding, mask=replace(mask, needed=mask.needed[: -len(computed)]))


def _require_columns(request: CurveRequest, model: Model, table: Table) -> None:
    derived = definitions(request)
    unknown = [name for name in model.columns if name not in derived and not table.find(name)]
    if unknown:
        nodes = (node for node in walk(model.function.expression) if isinstance(node, Name))
        first = next(node for node in nodes if node.name in unknown)
        example = ",".join(f"{name}=1" for name in unknown[:8])
        raise first.span.refusal(
            f"There is no column or starting value for {listing(unknown)}. A parameter needs a "
            f"starting value, as in --start {example}. "
            f"{suggestion(first.name, [*table.names, *derived], 'columns')}"
        )
    if not model.parameters:
        raise SlopewiseError(
            "The formula has no parameters. Write them in, as in 'y ~ a * exp(b * x)' with --start "
            f"a=1,b=0.1, or use a named curve: {', '.join(NAMED_CURVES)}.",
            "formula",
        )
    if not model.columns or set(model.columns) & set(names_in(model.outcome)[:1]):
        message = "The right side of the formula needs a predictor, and cannot use the outcome."
        raise SlopewiseError(message, "formula")


def _require_size(model: Model, n: int, rows: int) -> None:
    count = len(model.parameters)
    if n <= count:
        raise SlopewiseError(
            f"Too few rows: the curve has {counted(count, 'parameter')} and there are "
            f"{counted(n, 'row')}, which leaves none to estimate the error.",
            "formula",
        )
    # Each row's inputs and slopes, and its outcome, number, weight, residual and influence.
    most = MOST_NUMBERS // (len(model.columns) + len(model.function.inputs) + count + 8)
    if rows > most:
        raise SlopewiseError(
            f"A curve holds its columns in memory. This one has room for {most:,} rows, and there "
            f"are {rows:,}. Choose some with --where, or merge repeated rows and use --counts.",
            "data",
        )
