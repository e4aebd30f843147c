"""Linear fits on tables in memory, standard errors included."""

import warnings

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, formula_for, numeric_frame


def ours(frame, formula=None, **options):
    formula = formula or formula_for(frame)
    return lambda: sw.lm(formula, frame, **options).coefficients


def polars_ds(frame, **options):
    import polars_ds as pds

    report = pds.lin_reg_report(*frame.columns[1:], target="y", add_bias=True, **options)
    return lambda: frame.select(report)


def statsmodels(frame, formula=None):
    import statsmodels.formula.api as smf

    formula, table = formula or formula_for(frame), frame.to_pandas()
    return lambda: smf.ols(formula, table).fit().bse


def tall():
    frame = numeric_frame(2_000_000, 20)
    yield Race("Tall: 2M × 20", ours(frame), "polars-ds", polars_ds(frame), 3)


def wide():
    frame = numeric_frame(100_000, 200)
    yield Race("Wide: 100k × 200", ours(frame), "polars-ds", polars_ds(frame), 2)


def factors():
    import pyfixest

    frame, rng = numeric_frame(1_000_000, 8), np.random.default_rng(1)
    formula = formula_for(frame)
    for name, levels in {"a": 5, "b": 12, "c": 300}.items():
        codes = rng.integers(levels, size=frame.height)
        labels = pl.Series(name, [f"{name}{k:03}" for k in range(levels)]).gather(codes)
        frame = frame.with_columns(labels, y=pl.col("y") + rng.normal(size=levels)[codes])
    table = frame.to_pandas()
    yield Race(
        "Factors: 1M rows, 8 numbers, 5 + 12 + 300 levels",
        ours(frame),
        "pyfixest",
        lambda: pyfixest.feols(f"{formula} + a + b | c", table, vcov="iid").se(),
        7,
    )


def hc3():
    frame = numeric_frame(1_000_000, 20)
    peer = polars_ds(frame, std_err="hc3")
    yield Race("HC3: 1M × 20", ours(frame, se="HC3"), "polars-ds", peer, 2)


def small():
    frame = numeric_frame(200, 5)
    yield Race("Small, per call: 200 × 5", ours(frame), "statsmodels", statsmodels(frame), 12)


def ill_conditioned():
    frame = numeric_frame(1_000_000, 10)
    formula = formula_for(frame) + " + year + I(year**2) + I(year**3)"
    year = np.random.default_rng(2).uniform(1995, 2025, frame.height)
    frame = frame.with_columns(year=year, y=pl.col("y") + ((year - 2008) / 10) ** 3)
    title = "Ill-conditioned: 1M rows, cubic in year + 10"
    warnings.filterwarnings("ignore", "The design matrix is rank-deficient")  # the peer's view
    yield Race(title, ours(frame, formula), "statsmodels", statsmodels(frame, formula), 2)


def checks():
    import statsmodels.formula.api as smf
    from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    for rows, columns, target in ((1_000_000, 20, 5), (200, 5, 2)):
        frame = numeric_frame(rows, columns)
        formula, table = formula_for(frame), frame.to_pandas()

        def peer(formula=formula, table=table):
            fit = smf.ols(formula, table).fit()
            exog = fit.model.exog
            het_breuschpagan(fit.resid, exog), linear_reset(fit), fit.get_influence().cooks_distance
            return [variance_inflation_factor(exog, k) for k in range(1, exog.shape[1])]

        def checked(formula=formula, frame=frame):
            found = sw.lm(formula, frame).check()
            return found.verdicts, found.tests, found.vif

        yield Race(
            f"Fit and all checks: {rows:,} × {columns}", checked, "statsmodels", peer, target
        )


WORKLOADS = {
    work.__name__: work for work in (tall, wide, factors, hc3, small, ill_conditioned, checks)
}
