"""CSV files. `python -m benchmarks.files` measures scaling up to 3.3 GB."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.harness import (
    SLOPEWISE,
    Race,
    fastest,
    formula_for,
    numeric_frame,
    process,
    with_factors,
)

ROWS_IN_330_MB = 1_800_000
POLARS = "import sys, polars as pl; pl.read_csv(sys.argv[1], null_values=sys.argv[2:] or None)"
POLARS_DS = """
import sys, polars as pl, polars_ds as pds
frame = pl.{}(sys.argv[1]).lazy()
report = pds.lin_reg_report(*frame.collect_schema().names()[1:], target="y", add_bias=True)
print(frame.select(report).collect())
"""
STATSMODELS = """
import sys, pandas as pd, statsmodels.formula.api as smf
print(smf.ols(sys.argv[2], pd.read_csv(sys.argv[1])).fit().summary())
"""


@contextmanager
def written(frame, copies=1, **style):
    """Yields the path of a file that has these rows so many times over."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        with path.open("wb") as file:
            for copy in range(copies):
                frame.write_csv(file, include_header=not copy, float_precision=6, **style)
        yield str(path)


@contextmanager
def csv_file(rows, columns):
    """Yields the path and the formula. Rows past the first 1.8 million repeat them."""
    frame = numeric_frame(min(rows, ROWS_IN_330_MB), columns)
    with written(frame, rows // frame.height) as path:
        yield path, formula_for(frame)


def size_of(path):
    return f"{Path(path).stat().st_size / 1e6:,.0f} MB"


def against_reading(frame, kind, with_hc3=False, **style):
    """HC3 errors take a third reading, and their target allows for it."""
    formula, markers = formula_for(frame), ["NA"] if "null_value" in style else []
    with written(frame, **style) as path:
        peer = "polars, only reading it", process(sys.executable, "-c", POLARS, path, *markers)
        title, command = f"{size_of(path)} CSV, {kind}", (SLOPEWISE, "fit", path, formula)
        yield Race(f"{title}, default command", process(*command), *peer, 0.3)
        if with_hc3:
            yield Race(f"{title}, with HC3", process(*command, "--se", "HC3"), *peer, 0.2)


def default_command():
    frame = with_factors(numeric_frame(3_700_000, 18), site=8)
    yield from against_reading(frame, "18 numbers and a factor", with_hc3=True)
    frame = with_factors(numeric_frame(6_500_000, 9), hospital=25)
    yield from against_reading(frame, "9 numbers and 25 levels")
    frame = with_factors(numeric_frame(2_300_000, 28), Arm=3)
    gaps = pl.Series(np.random.default_rng(5).random(frame.height) < 0.03)
    frame = frame.with_columns(frame["x2"].set(gaps, None))
    style = {"quote_style": "non_numeric", "null_value": "NA"}
    yield from against_reading(frame, "28 numbers, with quotes and NA as R writes", **style)


def large_csv():
    for rows, columns in (ROWS_IN_330_MB, 18), (2 * ROWS_IN_330_MB, 8), (800_000, 45):
        with csv_file(rows, columns) as (path, formula):
            peers = {
                f"polars' {reader} + polars-ds": process(
                    sys.executable, "-c", POLARS_DS.format(reader), path
                )
                for reader in ("read_csv", "scan_csv")
            }
            yield Race(
                f"{size_of(path)} CSV of {columns} numbers, whole process, no checks",
                process(SLOPEWISE, "fit", path, formula, "--no-checks"),
                *fastest(peers),
                1.25,
            )


def small_csv():
    for rows, columns in (200, 5), (40, 2), (2_000, 12):
        with csv_file(rows, columns) as (path, formula):
            yield Race(
                f"CSV of {rows:,} × {columns}, whole process, with checks",
                process(SLOPEWISE, "fit", path, formula),
                "pandas + statsmodels",
                process(sys.executable, "-c", STATSMODELS, path, formula),
                3,
            )


def opening():
    """With identifiers and categories, whose rows are searched for subtotals."""
    import polars_ds as pds

    import slopewise as sw

    frame = with_factors(numeric_frame(200, 5), site=5)
    report = pds.lin_reg_report("x0", "x1", target="y", add_bias=True)
    with written(frame.with_columns(id=pl.format("P{}", pl.int_range(200)))) as path:
        yield Race(
            "Small CSV, opened and fitted in Python",
            lambda: sw.lm("y ~ x0 + x1", path).coefficients,
            "polars + polars-ds",
            lambda: pl.read_csv(path).select(report),
            1 / 1.2,
        )


WORKLOADS = {work.__name__: work for work in (default_command, large_csv, small_csv, opening)}

# A child starts with its parent's peak memory, so a small go-between launches the command.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds_and_megabytes(*command):
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", MEASURED, *command]))
    return time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def scaling():
    print("| File | Checks | Seconds | Peak memory, MB |\n|---|---|--:|--:|")
    for rows in (ROWS_IN_330_MB, 10 * ROWS_IN_330_MB):
        with csv_file(rows, 18) as (path, formula):
            os.sync()
            for checks, flags in (("no", ["--no-checks"]), ("yes", [])):
                seconds, peak = seconds_and_megabytes(SLOPEWISE, "fit", path, formula, *flags)
                print(f"| {size_of(path)} | {checks} | {seconds:.1f} | {peak:.0f} |", flush=True)


def on_dask():
    from distributed import Client

    import slopewise as sw
    from slopewise.tables import cluster

    print("\n| Dask workers | Seconds for 1 GB |\n|--:|--:|")
    with csv_file(3 * ROWS_IN_330_MB, 18) as (path, formula):
        for workers in (1, 2):
            with cluster.connected("local", workers) as local:
                sw.lm(formula, path, scheduler=local.client)
                start = time.perf_counter()
                sw.lm(formula, path, scheduler=local.client)
                print(f"| {workers} | {time.perf_counter() - start:.1f} |", flush=True)
                with patch.object(
                    Client, "submit", autospec=True, side_effect=Client.submit
                ) as submit:
                    sw.lm(formula, path, scheduler=local.client)
        _, run, *sent = submit.call_args_list[1].args
        returned = pickle.dumps(run(*sent))
        print(f"\nA piece costs {sum(map(len, sent)):,} bytes sent and {len(returned):,} returned.")


if __name__ == "__main__":
    scaling()
    on_dask()
