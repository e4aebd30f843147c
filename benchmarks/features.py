"""Other features of a linear fit, and awkward shapes. The Rscript on PATH needs fixest."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, fastest, formula_for, numeric_frame, with_factors
from benchmarks.linear import absorbing, fixed_effects_peers, polars_ds

SIZES = (300, 300_000)
ONE_CALL = 1 / 1.2


def ols(formula, table, **options):
    import statsmodels.formula.api as smf

    return smf.ols(formula, table).fit(**options)


def questions_at(rows):
    import statsmodels.api as sm

    frame = with_factors(numeric_frame(rows, 3), g=4, site=max(rows // 3, 60))
    table, formula, small = frame.to_pandas(), "y ~ x0 * g + x1 + x2", "y ~ x0 + g"
    codes, ours, theirs = table["site"].factorize()[0], sw.lm(formula, frame), ols(formula, table)
    spline = "y ~ bs(x0, df=6) + x1"
    races = {
        "ANOVA": (
            lambda: sw.lm(formula, frame).anova(),
            lambda: sm.stats.anova_lm(ols(formula, table), typ=2),
        ),
        "Compare": (
            lambda: sw.compare([small, formula], frame).models,
            lambda: sm.stats.anova_lm(ols(small, table), ols(formula, table)),
        ),
        "Spline": (lambda: sw.lm(spline, frame).coefficients, lambda: ols(spline, table).bse),
        "Predict": (
            lambda: ours.predict(frame),
            lambda: theirs.get_prediction(table).summary_frame(),
        ),
        "From pandas": (
            lambda: sw.lm(formula, table).coefficients,
            lambda: ols(formula, table).bse,
        ),
    }
    for title, (work, peer) in races.items():
        yield Race(f"{title}: {rows:,} rows", work, "statsmodels", peer, 2)

    def clustered():
        return ols(formula, table, cov_type="cluster", cov_kwds={"groups": codes}).bse

    with fixed_effects_peers(frame, formula, cluster="site") as peers:
        yield Race(
            f"Clusters of 3 to 5 rows: {rows:,} rows",
            lambda: sw.lm(formula, frame, cluster="site").coefficients,
            *fastest(peers | {"statsmodels": clustered}),
            2,
        )


def questions():
    for rows in SIZES:
        yield from questions_at(rows)


def shapes():
    yield from absorbing(500_000, 3, {"a": 2_000}, ONE_CALL)
    rng = np.random.default_rng(4)
    gappy = pl.DataFrame(
        cells.set(pl.Series(rng.random(len(cells)) < 0.04), None)
        for cells in numeric_frame(500_000, 20)
    )
    formula = formula_for(gappy)
    yield Race(
        "Half the rows incomplete: 500k × 20",
        lambda: sw.lm(formula, gappy).coefficients,
        "polars-ds",
        polars_ds(gappy, null_policy="skip"),
        ONE_CALL,
    )


def workbook():
    frame = numeric_frame(20_000, 8)
    with TemporaryDirectory() as folder:
        path, formula = Path(folder, "data.xlsx"), formula_for(frame)
        frame.write_excel(path)
        yield Race(
            "Workbook: 20k × 8",
            lambda: sw.lm(formula, path).coefficients,
            "polars + polars-ds",
            lambda: polars_ds(pl.read_excel(path))(),
            ONE_CALL,
        )


WORKLOADS = {work.__name__: work for work in (questions, shapes, workbook)}
