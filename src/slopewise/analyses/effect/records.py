"""The tables of numbers: a line for each estimate, and one for each test."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses.effect.estimating import Estimated
from slopewise.analyses.effect.multiplicity import false_discovery, holm
from slopewise.analyses.effect.plan import Plan, name_of
from slopewise.effects.estimates import Estimate, FTest
from slopewise.results.plain import ESTIMATE_COLUMNS

Record = dict[str, Any]

_MODEL = {"outcome": pl.String, "exposure": pl.String, "model": pl.Int64, "subgroup": pl.String}
ESTIMATES = pl.Schema(
    _MODEL
    | {"level": pl.String, "contrast": pl.String, "n": pl.Int64}
    | dict.fromkeys((*ESTIMATE_COLUMNS, "fraction_missing", "p_dunnett"), pl.Float64)
)
TESTS = pl.Schema(
    _MODEL
    | {"kind": pl.String, "statistic": pl.Float64, "df": pl.Int64}
    | {"df_residual": pl.Float64, "p_value": pl.Float64}
)


def frame_of(records: Iterable[Record], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame(list(records), schema).fill_nan(None)


def names_of(found: Estimated) -> Record:
    return dict(found.pair.names)


def estimate_records(found: Estimated) -> Iterator[Record]:
    last, whole = found.pair.last, names_of(found) | {"n": found.n}

    def lines(names: Sequence[str | None], some: Sequence[Estimate], **keys: Any) -> list[Record]:
        each = zip(names, some, strict=True)
        return [whole | keys | {"contrast": name} | one._asdict() for name, one in each]

    for model, column in enumerate(found.columns):
        records = lines(found.contrasts, column.estimates, model=model)
        for record, p in zip(records, found.dunnett if model == last else (), strict=False):
            record["p_dunnett"] = p
        yield from records
        if grouped := found.grouped:
            names = [group.name for group in grouped.groups[1:]]
            yield from lines(names, grouped.columns[model].estimates, model=model)
    for split in found.subgroups:
        for level, n in split.sizes.items():
            keys = {"model": last, "subgroup": name_of(split.column), "level": level, "n": n}
            yield from lines(found.contrasts, split.estimates[level], **keys)


def test_records(found: Estimated) -> Iterator[Record]:
    def line(kind: str, test: FTest, model: int = found.pair.last, **keys: str) -> Record:
        return names_of(found) | {"model": model, "kind": kind} | keys | test._asdict()

    for kind, source in (("overall", found), ("trend", found.grouped)):
        for model, column in enumerate(source.columns if source else ()):
            if column.test:
                yield line(kind, column.test, model)
    if found.curve:
        yield line("curve", found.curve.test)
        yield line("nonlinearity", found.curve.nonlinearity)
    for split in found.subgroups:
        yield line("interaction", split.interaction, subgroup=name_of(split.column))
    if found.slopes:
        yield line("baseline_slopes", found.slopes.test)


def group_records(found: Estimated) -> Iterator[Record]:
    for group in found.grouped.groups if found.grouped else ():
        _, *values = group._asdict().items()
        yield names_of(found) | {"group": group.name} | dict(values)


def is_main(plan: Plan) -> pl.Expr:
    """The last model's estimates for the whole sample."""
    return (pl.col("model") == len(plan.steps)) & pl.col("subgroup").is_null()


def with_multiplicity(plan: Plan, estimates: pl.DataFrame) -> pl.DataFrame:
    """Each adjusted p-value is a column only where there is something to adjust for."""
    optional = ("fraction_missing", "p_dunnett")
    estimates = estimates.drop(name for name in optional if not estimates[name].count())
    if plan.size == 1:
        return estimates
    family = estimates.select(is_main(plan)).to_series().to_numpy()
    p_values = np.where(family, estimates["p_value"].to_numpy(), np.nan)
    return estimates.with_columns(
        pl.Series("p_holm", holm(p_values), nan_to_null=True),
        pl.Series("p_fdr", false_discovery(p_values), nan_to_null=True),
    )
