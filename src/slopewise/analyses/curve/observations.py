"""The rows that a curve uses, held in memory: a search reads them many times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from slopewise.analyses.curve.catalogue import NAMED_CURVES
from slopewise.analyses.curve.model import Model
from slopewise.analyses.curve.request import CurveRequest
from slopewise.analyses.curve.surface import Surface
from slopewise.design.binding import Binding, bind
from slopewise.design.rows import Rows
from slopewise.design.sample import Sample, draw_sample
from slopewise.design.selection import definitions, table_for
from slopewise.effects.grids import specimen
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import Name, Node, names_in, spell, spell_name, walk
from slopewise.formula.terms import expand
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.tables.holding import Need, hold, require_room
from slopewise.tables.source import Table

_SEARCH = Need(
    "This curve's search",
    f"Choose some rows with {Mention('where')}, or merge repeated rows and use "
    f"{Mention('counts')}.",
    "data",
)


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


def observe(request: CurveRequest, model: Model, table: Table | None = None) -> Observations:
    table = curve_table(request, model, table)
    sample = draw_sample(curve_binding(request, model, table), widest_summary=0)
    function, tally, numeric = model.function, sample.tally, list(sample.design.ranges)
    _require_size(model, tally.n, tally.rows)
    # An input that reads no column is one number, the same in every block.
    inputs = function.inputs_in(specimen(sample.design, tally, 1))
    varying = [at for at, node in enumerate(function.inputs) if names_in(node)]
    is_weighted = sample.design.mask.weighting is not None

    def columns(rows: Rows) -> list[Any]:
        scope, own = rows.scope, function.inputs_in(rows.scope)
        weights = np.empty(0) if rows.weights is None else rows.weights
        known = [scope.numbers(model.outcome), rows.block.row_numbers(), weights]
        return [*known, *map(scope.column, numeric), *(own[at] for at in varying)]

    outcome, numbers, weights, *rest = hold(sample.each(columns), _SEARCH)
    for at, values in zip(varying, rest[len(numeric) :], strict=True):
        inputs[at] = values
    shadowed = [name for name in model.parameters if name in table.names]
    message = f"The formula takes {listing(shadowed)} as a parameter, not as the data's column."
    return Observations(
        table,
        sample,
        Surface(function, inputs, outcome, np.sqrt(weights) if is_weighted else None, tally.n),
        numbers,
        dict(zip(numeric, rest, strict=False)),
        weights if is_weighted else None,
        (*sample.notes, *([Note("parameter_not_column", message)] if shadowed else [])),
    )


def curve_table(request: CurveRequest, model: Model, table: Table | None) -> Table:
    table = table or table_for(request, names_in(model.outcome, *model.function.inputs))
    _require_columns(request, model, table)
    return table


def curve_binding(
    request: CurveRequest, model: Model, table: Table, also: Sequence[Node] = ()
) -> Binding:
    """A curve uses the rows that a linear model of the same columns would."""
    terms = expand(f"{spell(model.outcome)} ~ {' + '.join(map(spell_name, model.columns))}")
    computed = [node for node in model.function.inputs if names_in(node)]
    binding = bind(request, table, terms, [*also, *computed])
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
            f"starting value, as in {Mention('start', example)}. "
            f"{suggestion(first.name, [*table.names, *derived], 'columns')}"
        )
    if not model.parameters:
        raise SlopewiseError(
            "The formula has no parameters. Write them in, as in 'y ~ a * exp(b * x)' with "
            f"{Mention('start', 'a=1,b=0.1')}, or use a named curve: {', '.join(NAMED_CURVES)}.",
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
    require_room(rows * (len(model.columns) + len(model.function.inputs) + count + 8), _SEARCH)
