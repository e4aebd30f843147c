"""Correlations on tables in memory, with p-values and intervals, and as a whole command."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special, stats

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, numeric_frame, process, r_peer

PANDAS_JSON = """
import sys, numpy as np, pandas as pd
from scipy.special import stdtr
table = pd.read_csv(sys.argv[1])
x, y = np.triu_indices(table.shape[1], 1)
r, n = np.corrcoef(table.to_numpy().T)[x, y], len(table)
t, z, reach = r * np.sqrt((n - 2) / (1 - r**2)), np.arctanh(r), 1.959964 / np.sqrt(n - 3)
pairs = {"x": table.columns[x], "y": table.columns[y], "n": n, "r": r, "t": t}
pairs |= {"p": 2 * stdtr(n - 2, -abs(t)), "low": np.tanh(z - reach), "high": np.tanh(z + reach)}
pd.DataFrame(pairs).to_json(sys.stdout, orient="records", double_precision=15)
"""


def with_gaps(frame, share=0.05):
    rng = np.random.default_rng(1)
    return pl.DataFrame(
        column.scatter(np.flatnonzero(rng.random(frame.height) < share), None) for column in frame
    )


def ours(frame, *columns, **options):
    return lambda: sw.corr(frame, *columns, **options).pairs


def beside_pandas(title, frame, method, target):
    """With gaps it is faster than R's cor. It gives the coefficients alone."""
    table = frame.to_pandas()
    return Race(title, ours(frame, method=method), "pandas", lambda: table.corr(method), target)


def with_tests(values):
    """Each pair's r and p, for rows without gaps."""
    r = np.corrcoef(values.T)[np.triu_indices(values.shape[1], 1)]
    df = len(values) - 2
    return r, 2 * special.stdtr(df, -abs(r) * np.sqrt(df / (1 - r**2)))


def correlation_matrix():
    for rows, columns in ((100_000, 80), (150_000, 50), (60_000, 130)):
        title = f"Correlation matrix: {rows // 1000}k × {columns}, 5% missing"
        yield beside_pandas(title, with_gaps(numeric_frame(rows, columns - 1)), "pearson", 8)
    values = (frame := numeric_frame(500, 999)).to_numpy()
    title = "Correlation matrix: 500 × 1,000"
    yield Race(title, ours(frame), "numpy + scipy", lambda: with_tests(values), 1 / 1.2)


def rank_matrix():
    frame, title = numeric_frame(100_000, 19), "Spearman matrix: 100k × 20"

    def peer():
        return with_tests(frame.select(pl.all().rank()).to_numpy())

    yield Race(title, ours(frame, method="spearman"), "polars + numpy", peer, 2)
    yield beside_pandas(f"{title}, 5% missing", with_gaps(frame), "spearman", 2)


def kendall_matrix():
    """R gives the coefficients alone. On long columns, pandas is the faster."""
    frame = numeric_frame(60, 299)
    with r_peer(frame, 'cor(x, method = "kendall")[1, 2]', "x <- as.matrix(data)") as cor:
        assert np.isclose(ours(frame, method="kendall")()["estimate"][0], cor())
        yield Race("Kendall matrix: 60 × 300", ours(frame, method="kendall"), "R's cor", cor, 2)
    frame = with_gaps(numeric_frame(1_500, 39).select(pl.all().round(1)))
    yield beside_pandas("Kendall matrix: 1,500 × 40, with ties and gaps", frame, "kendall", 2)


def one_pair():
    """scipy gets bare arrays."""
    peers = {
        "pearson": lambda x, y: stats.pearsonr(x, y).confidence_interval(),
        "spearman": stats.spearmanr,
        "kendall": stats.kendalltau,
    }
    for rows in (200, 1_000_000):
        frame = numeric_frame(rows, 1)
        arrays = [column.to_numpy() for column in frame]
        for method, peer in peers.items():
            yield Race(
                f"{method.title()}: {rows:,} pairs",
                ours(frame, method=method),
                "scipy",
                lambda peer=peer, arrays=arrays: peer(*arrays),
                1 / 1.2,
            )


def partial_correlation():
    """Its test is that of a regression's coefficient."""
    import polars_ds as pds

    report = pds.lin_reg_report(*(f"x{k}" for k in range(5)), target="y", add_bias=True)
    for rows in (200, 1_000_000):
        frame = numeric_frame(rows, 5)
        yield Race(
            f"Partial correlation: {rows:,} rows, 4 terms",
            ours(frame, "x0", "y", adjust="x1 + x2 + x3 + x4"),
            "polars-ds",
            lambda frame=frame: frame.select(report),
            1 / 1.2,
        )


def corr_command():
    """The Rscript on PATH is the fastest peer, and pandas the usual one in Python."""
    in_python = (
        "import sys, pandas, scipy.stats; table = pandas.read_csv(sys.argv[1]); "
        "print(scipy.stats.pearsonr(table.x0, table.y))"
    )
    in_r = "with(read.csv(commandArgs(TRUE)[1]), cor.test(x0, y))"
    with tempfile.TemporaryDirectory() as folder:
        numeric_frame(200, 5).write_csv(path := Path(folder, "small.csv"))
        title = "Correlation of a small CSV, whole process"
        command = process(SLOPEWISE, "corr", path, "x0", "y")
        peer = process(sys.executable, "-c", in_python, path)
        yield Race(title, command, "pandas + scipy", peer, 2)
        yield Race(title, command, "R", process("Rscript", "-e", in_r, path), 1 / 1.2)


def corr_json():
    with tempfile.TemporaryDirectory() as folder:
        numeric_frame(60, 999).write_csv(path := Path(folder, "wide.csv"))
        yield Race(
            "Every pair of 1,000 columns as JSON, whole process",
            process(SLOPEWISE, "corr", path, "--json"),
            "pandas + numpy",
            process(sys.executable, "-c", PANDAS_JSON, path),
            2,
        )


WORKLOADS = {
    work.__name__: work
    for work in (
        correlation_matrix,
        rank_matrix,
        kendall_matrix,
        one_pair,
        partial_correlation,
        corr_command,
        corr_json,
    )
}
