"""Other features of a linear fit, and awkward shapes, beside the usual Python way."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, formula_for, numeric_frame

SIZES = (300, 300_000)


def with_factors(frame, **levels):
    rng = np.random.default_rng(3)
    return frame.with_columns(
        pl.Series(name, [f"{name}{k}" for k in range(count)]).gather(
            rng.integers(count, size=frame.height)
        )
        for name, count in levels.items()
    )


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
        "Clusters of 3 to 5 rows": (
            lambda: sw.lm(formula, frame, cluster="site").coefficients,
            lambda: ols(formula, table, cov_type="cluster", cov_kwds={"groups": codes}).bse,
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


def questions():
    for rows in SIZES:
        yield from questions_at(rows)


def shapes():
    import pyfixest

    frame = with_factors(numeric_frame(500_000, 3), a=2_000)
    table = frame.to_pandas()
    yield Race(
        "2,000 levels: 500k rows",
        lambda: sw.lm("y ~ x0 + x1 + x2 + a", frame).coefficients,
        "pyfixest, absorbing them",
        lambda: pyfixest.feols("y ~ x0 + x1 + x2 | a", table, vcov="iid").se(),
        1 / 1.2,
    )
    rng = np.random.default_rng(4)
    gappy = pl.DataFrame(
        cells.set(pl.Series(rng.random(len(cells)) < 0.04), None)
        for cells in numeric_frame(500_000, 20)
    )
    formula, holed = formula_for(gappy), gappy.to_pandas()
    yield Race(
        "Half the rows incomplete: 500k × 20",
        lambda: sw.lm(formula, gappy).coefficients,
        "statsmodels",
        lambda: ols(formula, holed).bse,
        2,
    )


def workbook():
    import pandas as pd

    frame = numeric_frame(20_000, 8)
    with TemporaryDirectory() as folder:
        path, formula = Path(folder, "data.xlsx"), formula_for(frame)
        frame.write_excel(path)
        yield Race(
            "Workbook: 20k × 8",
            lambda: sw.lm(formula, path).coefficients,
            "pandas + statsmodels",
            lambda: ols(formula, pd.read_excel(path)).bse,
            2,
        )


WORKLOADS = {work.__name__: work for work in (questions, shapes, workbook)}
