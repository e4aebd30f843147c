"""A linear model for each level."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses.each.apart import (
    PLACE,
    Apart,
    Kind,
    placed,
    require_some,
    stacked,
)
from slopewise.analyses.each.batch import MOST_COLUMNS, Batch, errors_of, fit_batch
from slopewise.analyses.each.interactions import compare_lines, unlike_notes
from slopewise.analyses.each.levels import Levels
from slopewise.analyses.each.request import EachFitRequest
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.robust import require_consistent
from slopewise.design.binding import Binding, bind, terms_of
from slopewise.design.groups import Groups
from slopewise.design.sample import Sample, draw_sample
from slopewise.design.typed import opened
from slopewise.document.blocks import Figure
from slopewise.effects.grids import predictor_named
from slopewise.formula.syntax import Name, names_in, spell
from slopewise.formula.terms import DOT, mentioned
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Indexes
from slopewise.prose.labels import column_labels, label
from slopewise.prose.methods import coding_sentences, data_sentences
from slopewise.prose.phrases import model_title
from slopewise.results.plain import estimate_frame
from slopewise.tables.source import Table

_LINE = Kind("fit", "Term", "the coefficient of {}")


def fit_lines(request: EachFitRequest, table: Table | None) -> Apart:
    require_consistent(request)
    request, table = opened(request, None, None, table)
    column, terms = str(request.each), terms_of(request, table)
    binding = bind(request, table, terms, [Name(column)])
    require_outside(binding, column)
    groups = Groups.of(column, binding.source, binding.mask)
    sample = draw_sample(groups.numbered(binding))
    formula = terms.spelt() if DOT in mentioned(str(request.formula)) else request.formula
    levels = Levels.of(groups, request.as_kind(FitRequest, formula=formula), table)
    batch, together = _batch(request, levels, sample)
    alone = levels.results(np.setdiff1d(np.arange(len(levels)), together).tolist())
    fitted = levels.fitted(alone)
    tables = [_estimates(place, one) for place, one in fitted.items()]
    if batch is not None:
        tables.append(_batch_estimates(batch, levels, together, sample))
    require_some(levels, tables, alone)
    estimates = stacked(tables)
    return Apart(
        request,
        _LINE,
        model_title(f"Regression for each {column}", str(request.formula), sample.tally.n),
        levels,
        sample.design.naming,
        estimates,
        _lead(request, sample, estimates),
        alone,
        (*sample.notes, *unlike_notes(sample.design.layout, levels, fitted)),
        partial(_models, batch, levels, together, fitted),
        partial(compare_lines, sample),
        partial(_overlay, sample) if _along(request, sample) else None,
        partial(_methods, sample),
        partial(_script, sample),
    )


def require_outside(binding: Binding, column: str) -> None:
    """Nothing that is made from the column alone can vary within one of its levels."""
    for node in (binding.terms.outcome, *binding.terms.variables):
        if [name.casefold() for name in names_in(node)] == [column.casefold()]:
            raise node.span.refusal(
                f"{column} is the same throughout each of the fits that {Mention('each')} makes. "
                "Leave it out of the formula."
            )


def _batch(request: FitRequest, levels: Levels, sample: Sample) -> tuple[Batch | None, Indexes]:
    """All the levels at once, and the places of those that this fits well.

    It will not do for a model whose transforms must learn from each level's own rows.
    """
    design = sample.design
    is_plain = design.terms.intercept and not design.mask.learned
    is_asked = request.questions() or request.order or request.folds is not None
    is_grouped = request.cluster or request.strata
    if not is_plain or is_asked or is_grouped or design.layout.width > MOST_COLUMNS:
        return None, np.zeros(0, np.intp)
    batch = fit_batch(levels.groups, sample, errors_of(request))
    return batch, np.flatnonzero(batch.sound[levels.numbers])


def _estimates(place: int, fit: Any) -> pl.DataFrame:
    labels = column_labels(fit.estimator.fit.design)
    return placed(fit.coefficients, place, label=labels, n=[fit.n] * len(labels))


def _batch_estimates(batch: Batch, levels: Levels, places: Indexes, sample: Sample) -> pl.DataFrame:
    design, numbers = sample.design, levels.numbers[places]
    assert isinstance(levels.usual, FitRequest)
    names = pl.DataFrame({"term": design.layout.names, "label": column_labels(design)})
    names = names[np.tile(np.arange(count := names.height), len(places))]
    table = estimate_frame("term", names["term"], batch.coefficients(numbers, levels.usual.level))  # type: ignore[arg-type]
    return table.with_columns(
        names["label"],
        pl.Series("n", batch.n[numbers].repeat(count).astype(np.int64)),
        pl.Series(PLACE, places.repeat(count), pl.Int64),
    )


def _models(
    batch: Batch | None, levels: Levels, together: Indexes, fitted: Mapping[int, Any]
) -> pl.DataFrame:
    rows = [{PLACE: place, "n": one.n, **one.model} for place, one in fitted.items()]
    tables = [pl.DataFrame(rows, infer_schema_length=None)] if rows else []
    if batch is not None:
        assert isinstance(levels.usual, FitRequest)
        numbers = levels.numbers[together]
        own = {PLACE: together, "n": batch.n[numbers].astype(np.int64)}
        tables.append(pl.DataFrame(own | batch.models(numbers, levels.usual), nan_to_null=True))
    return stacked(tables)


def _lead(request: FitRequest, sample: Sample, estimates: pl.DataFrame) -> str:
    """The exposure's first coefficient, or else the first after the intercept."""
    design, present = sample.design, estimates["label"].unique(maintain_order=True).to_list()
    columns = zip(design.layout.columns[design.shown], column_labels(design), strict=True)
    wanted = (
        set(names_in(predictor_named(design, request.exposure, "exposure")))
        if request.exposure
        else set()
    )
    for column, text in columns:
        if column.term >= 0 and text in present:
            read = {name for one in design.layout.variables_of(column.term) for name in one.columns}
            if wanted <= read:
                return text
    return str(present[-1])


def _along(request: FitRequest, sample: Sample) -> Name | None:
    """The numeric column to draw the fits along."""
    design = sample.design
    named = [predictor_named(design, request.exposure, "exposure")] if request.exposure else []
    factors = {k for v in design.layout.variables if v.role == "factor" for k in v.columns}
    columns = [name for name in design.ranges if name not in factors]
    return next((Name(k) for k in (*names_in(*named), *columns) if k in columns), None)


def _overlay(sample: Sample, apart: Apart) -> Figure:
    from slopewise.analyses.each.figures import line_overlay

    assert isinstance(apart.request, FitRequest)
    node = _along(apart.request, sample)
    assert node is not None
    return line_overlay(apart, sample.design, node)


def _methods(sample: Sample, apart: Apart) -> Iterator[str]:
    (first,) = apart.levels.fitted(apart.places[:1]).values()
    fit, naming, request = first.estimator.fit, sample.design.naming, apart.request
    whole = replace(fit, request=request, design=sample.design, tally=sample.tally)
    outcome, right = sample.design.terms.outcome, sample.design.terms.spelt().partition(" ~ ")[2]
    name = label(outcome, naming) if isinstance(outcome, Name) else spell(outcome)
    yield (
        f"For each level of {apart.unit} separately, {name} was modelled by linear regression "
        f"on {right}."
    )
    yield from coding_sentences(whole)
    yield from data_sentences(whole)
    if fit.request.strata:
        yield "Each level was analysed as a domain of the survey."
        yield from first.estimator.method_sentences()
    elif cluster := fit.request.cluster:
        yield f"Standard errors were cluster-robust, for clusters of {naming.label(cluster)}."
    elif fit.request.se == "HAC":
        yield f"Standard errors were Newey–West, in order of {naming.label(fit.request.order)}."
    else:
        yield from first.estimator.method_sentences()


def _script(sample: Sample, apart: Apart) -> str:
    from slopewise.analyses.each.r_code import lines_script

    return lines_script(apart, sample)
