"""A pooled fit's own tables, under the keys of the JSON output."""

from collections.abc import Iterator

import polars as pl

from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.precision import Doubt, monte_carlo_error
from slopewise.analyses.linear import records as linear_records
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.design.stacking import COPY_COLUMNS
from slopewise.formula.syntax import spell
from slopewise.results.plain import estimate_frame
from slopewise.results.records import Record


def coefficients(model: PooledModel) -> pl.DataFrame:
    estimates = model.coefficients
    errors = [monte_carlo_error(one, len(model.copies)) for one in estimates.rows()]
    return estimate_frame("term", model.terms, estimates).with_columns(
        pl.Series("df", estimates.df + 0 * estimates.std_error, nan_to_null=True),
        pl.Series("monte_carlo_error", errors, nan_to_null=True),
    )


def complete_rows(model: PooledModel) -> pl.DataFrame | None:
    complete = model.complete
    return estimate_frame("term", complete.terms, complete.coefficients) if complete else None


def imputation(model: PooledModel, doubt: Doubt | None) -> Record:
    copies, gaps = model.copies, model.gaps
    forms = copies.drawn.forms if copies.drawn else {}
    counts = gaps.counts.items() if gaps else ()
    return {
        "m": len(copies),
        "seed": copies.drawn and copies.drawn.seed,
        "within": copies.arms and spell(copies.arms),
        "auxiliary": list(map(spell, copies.auxiliary)),
        "columns": [{"column": k, "n_missing": n, "model": forms.get(k)} for k, n in counts],
        "patterns": gaps.patterns if gaps else [],
        "in_doubt": doubt.names if doubt else [],
        "suggested_m": doubt and doubt.better,
    }


def verdicts(checks: Checks) -> Record:
    checked = linear_records.checks(checks)
    return {key: checked[key] for key in ("verdicts", "reasons")}


def stacked_copies(model: PooledModel) -> Iterator[pl.DataFrame]:
    """As mice stacks them, with each row's number in the data as `.id`."""
    copies, names = model.copies, list(model.binding.source.schema)
    names = [name for name in names if name not in (*COPY_COLUMNS, ".id")]
    first = copies.pieces[0]().frame.select(names).schema
    pieces = [(lambda: copies.original), *copies.pieces]
    for number, block in enumerate(piece() for piece in pieces):
        if block is not None:
            keys = pl.DataFrame({".imp": number, ".id": block.row_numbers()})
            yield keys.hstack(block.frame.select(names).cast(first).fill_nan(None))
