"""A curve for each level."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from slopewise.analyses.curve.model import Model, model_of
from slopewise.analyses.curve.observations import curve_binding, curve_table
from slopewise.analyses.curve.request import CurveRequest
from slopewise.analyses.each.apart import PLACE, Apart, Kind, placed, require_some, stacked
from slopewise.analyses.each.levels import Levels
from slopewise.analyses.each.lines import require_outside
from slopewise.analyses.each.request import EachCurveRequest
from slopewise.analyses.each.sharing import compare_curves
from slopewise.design.design import Design
from slopewise.design.groups import Groups
from slopewise.design.sample import Sample, draw_sample
from slopewise.design.tally import Tally
from slopewise.document.blocks import Figure
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name
from slopewise.prose.methods import data_sentences
from slopewise.prose.phrases import model_title
from slopewise.tables.source import Table

_CURVE = Kind("curve", "Parameter", "{}", tests_zero=False)


@dataclass(frozen=True)
class _AllRows:
    """The levels' rows together, for the sentences on how they were chosen."""

    request: CurveRequest
    design: Design
    tally: Tally
    sample: Sample
    n: int


def fit_curves(request: EachCurveRequest, table: Table | None) -> Apart:
    if request.formula is None or request.data is None:
        example = "'response ~ dose_response(dose)'"
        raise SlopewiseError(f"Give the data and a formula, such as {example}.", "formula")
    column, model = str(request.each), model_of(request.formula, tuple(dict(request.start)))
    table = curve_table(request, model, table)
    binding = curve_binding(request, model, table, [Name(column)])
    require_outside(binding, column)
    groups = Groups.of(column, binding.source, binding.mask)
    sample = draw_sample(groups.numbered(binding), widest_summary=0)
    levels = Levels.of(groups, request.as_kind(CurveRequest), table)
    alone = levels.results(range(len(levels)))
    fitted = levels.fitted(alone)
    tables = [_estimates(place, one) for place, one in fitted.items()]
    require_some(levels, tables, alone)
    models = [{PLACE: place, "n": one.n, **one.model} for place, one in fitted.items()]
    kind = model.whole.curve.title if model.whole else "Non-linear regression"
    design = sample.design
    return Apart(
        request,
        _CURVE,
        model_title(f"{kind} for each {column}", request.formula, sample.tally.n),
        levels,
        design.naming,
        stacked(tables),
        tables[0]["label"][_lead(model)],
        alone,
        sample.notes,
        partial(pl.DataFrame, models, infer_schema_length=None),
        compare_curves,
        _overlay if len(design.ranges) == len(design.predictors) == 1 else None,
        partial(_methods, model, _AllRows(request, design, sample.tally, sample, sample.tally.n)),
        partial(_script, sample),
    )


def _estimates(place: int, curve: Any) -> pl.DataFrame:
    from slopewise.analyses.curve.screen import parameter_table

    labels = [row[0] for row in parameter_table(curve.answers).rows]
    return placed(curve.coefficients, place, label=labels, n=[curve.n] * len(labels))


def _lead(model: Model) -> int:
    """A named curve's position, as EC50 or Km, or else its rate. Otherwise the first parameter."""
    own = model.whole.own if model.whole else {}
    placing = [name for name, one in own.items() if one.unit == "x"]
    shaping = [name for name, one in own.items() if one.trials]
    return model.parameters.index((*placing, *shaping, *model.parameters)[0])


def _overlay(apart: Apart) -> Figure:
    from slopewise.analyses.each.figures import curve_overlay

    return curve_overlay(apart)


def _methods(model: Model, rows: _AllRows, apart: Apart) -> Iterator[str]:
    from slopewise.analyses.curve.methods import bounds_text, interval_method, modelling_clause

    yield f"For each level of {apart.unit} separately, {modelling_clause(model, rows.design)}."
    if bounds := bounds_text(rows.request):
        yield f"The fits were constrained by {bounds}."
    yield from data_sentences(rows)
    yield f"The parameters' intervals were by {interval_method(rows.request)}."


def _script(sample: Sample, apart: Apart) -> str:
    from slopewise.analyses.each.r_code import curves_script

    return curves_script(apart, sample)
