"""The results table: thousands of outcomes beside limma, and one study beside statsmodels."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, r_peer

OUTCOMES = 'library(limma); outcomes <- t(as.matrix(data[grep("^m", names(data))]))'
# eBayes is left out.
LIMMA = """
fit <- lmFit(outcomes, model.matrix(~ bmi + age + sex, data))
t <- fit$coefficients[, 2] / fit$stdev.unscaled[, 2] / fit$sigma
sum(p.adjust(2 * pt(-abs(t), fit$df.residual), "BH") < 0.05)
"""


def omics_frame(rows, outcomes, missing=0.04, seed=0):
    """One outcome in twenty depends on bmi."""
    rng = np.random.default_rng(seed)
    age = rng.normal(55, 10, rows)
    bmi = 22 + age / 10 + rng.normal(0, 4, rows)
    slopes = rng.normal(0, 0.04, outcomes) * (rng.random(outcomes) < 0.05)
    values = rng.normal(10, 1, (outcomes, rows)) + np.outer(slopes, bmi) + age / 50
    values[rng.random(values.shape) < missing] = np.nan
    columns = {f"m{k}": column for k, column in enumerate(values)}
    sex = rng.choice(["female", "male"], rows)
    return pl.DataFrame({"bmi": bmi, "age": age, "sex": sex, **columns}, nan_to_null=True)


def many_outcomes():
    frame = omics_frame(1_000, 5_000)
    with tempfile.TemporaryDirectory() as folder, r_peer(frame, LIMMA, OUTCOMES) as limma:
        frame.write_parquet(path := Path(folder, "omics.parquet"))
        for form, data in (("polars", frame), ("pandas", frame.to_pandas()), ("Parquet", path)):

            def ours(data=data):
                found = sw.effect(data, outcomes="m*", exposure="bmi", adjust="age + sex")
                return (found.estimates["p_fdr"] < 0.05).sum()

            assert ours() == limma()
            title = f"effect: 5,000 outcomes × 1,000 rows, 4% missing, from {form}"
            yield Race(title, ours, "limma", limma, 5)


def results_table():
    """Three models, the same in quartiles with their trends, and subgroups."""
    import pandas as pd
    from statsmodels.formula.api import ols

    for rows in (500, 500_000):
        frame = omics_frame(rows, 1)
        table = frame.to_pandas()

        def peer(table=table):
            data = table.dropna()
            data = data.assign(q=pd.qcut(data.bmi, 4))
            data["trend"] = data.groupby("q", observed=True).bmi.transform("median")
            rests = ("", "+ age", "+ age + sex")
            formulas = [f"m0 ~ {x} {rest}" for x in ("bmi", "q", "trend") for rest in rests]
            return [ols(f, data).fit().conf_int() for f in [*formulas, "m0 ~ bmi * sex + age"]]

        def ours(frame=frame):
            asked = {"adjust": ["age", "sex"], "groups": 4, "subgroup": "sex"}
            return sw.effect(frame, outcome="m0", exposure="bmi", **asked).estimates

        yield Race(f"effect: ten models of {rows:,} rows", ours, "statsmodels", peer, 2)


WORKLOADS = {"many-outcomes": many_outcomes, "results-table": results_table}
