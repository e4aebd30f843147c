"""Correlations on tables in memory, with p-values and intervals, and as a whole command."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, numeric_frame, process


def with_gaps(frame, share=0.05):
    rng = np.random.default_rng(1)
    return pl.DataFrame(
        column.scatter(np.flatnonzero(rng.random(frame.height) < share), None) for column in frame
    )


def ours(frame, *columns, **options):
    return lambda: sw.corr(frame, *columns, **options).pairs


def matrix(title, frame, method, target):
    """pandas gives the coefficients alone."""
    table = frame.to_pandas()
    return Race(title, ours(frame, method=method), "pandas", lambda: table.corr(method), target)


def correlation_matrix():
    frame = with_gaps(numeric_frame(100_000, 79))
    yield matrix("Correlation matrix: 100k × 80, 5% missing", frame, "pearson", 8)
    yield matrix("Correlation matrix: 500 × 1,000", numeric_frame(500, 999), "pearson", 2)


def rank_matrix():
    frame = numeric_frame(100_000, 19)
    yield matrix("Spearman matrix: 100k × 20", frame, "spearman", 2)
    yield matrix("Spearman matrix: 100k × 20, 5% missing", with_gaps(frame), "spearman", 2)


def one_pair():
    from scipy import stats

    peers = {
        "pearson": lambda x, y: stats.pearsonr(x, y).confidence_interval(),
        "spearman": stats.spearmanr,
        "kendall": stats.kendalltau,
    }
    for rows in (200, 1_000_000):
        frame = numeric_frame(rows, 1)
        table = frame.to_pandas()
        for method, peer in peers.items():
            yield Race(
                f"{method.title()}: {rows:,} pairs",
                ours(frame, method=method),
                "pandas + scipy",
                lambda peer=peer, table=table: peer(*table.dropna().to_numpy().T),
                1 / 1.2,
            )


def partial_correlation():
    import statsmodels.formula.api as smf

    adjust = "x1 + x2 + x3 + x4"
    for rows in (200, 1_000_000):
        frame = numeric_frame(rows, 5)
        table = frame.to_pandas()
        yield Race(
            f"Partial correlation: {rows:,} rows, 4 terms",
            ours(frame, "x0", "y", adjust=adjust),
            "statsmodels",
            lambda table=table: smf.ols(f"y ~ x0 + {adjust}", table).fit().tvalues,
            2,
        )


def corr_command():
    script = (
        "import sys, pandas, scipy.stats; table = pandas.read_csv(sys.argv[1]); "
        "print(scipy.stats.pearsonr(table.x0, table.y))"
    )
    with tempfile.TemporaryDirectory() as folder:
        numeric_frame(200, 5).write_csv(path := Path(folder, "small.csv"))
        yield Race(
            "Correlation of a small CSV, whole process",
            process(SLOPEWISE, "corr", path, "x0", "y"),
            "pandas + scipy",
            process(sys.executable, "-c", script, path),
            2,
        )


WORKLOADS = {
    work.__name__: work
    for work in (correlation_matrix, rank_matrix, one_pair, partial_correlation, corr_command)
}
