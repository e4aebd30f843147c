"""Whole processes on CSV files. `python -m benchmarks.files` measures scaling up to 3.3 GB."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.harness import SLOPEWISE, Race, formula_for, numeric_frame, process

ROWS_IN_330_MB = 1_800_000
POLARS_DS = """
import sys, polars as pl, polars_ds as pds
frame = pl.read_csv(sys.argv[1])
print(frame.select(pds.lin_reg_report(*frame.columns[1:], target="y", add_bias=True)))
"""
STATSMODELS = """
import sys, pandas as pd, statsmodels.formula.api as smf
print(smf.ols(sys.argv[2], pd.read_csv(sys.argv[1])).fit().summary())
"""


@contextmanager
def csv_file(rows, columns):
    """Yields the path and the formula. Rows past the first 1.8 million repeat them."""
    frame = numeric_frame(min(rows, ROWS_IN_330_MB), columns)
    with TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        with path.open("wb") as file:
            for start in range(0, rows, frame.height):
                frame.write_csv(file, include_header=not start, float_precision=6)
        yield str(path), formula_for(frame)


def large_csv():
    with csv_file(ROWS_IN_330_MB, 18) as (path, formula):
        yield Race(
            f"{Path(path).stat().st_size / 1e6:.0f} MB CSV, whole process, no checks",
            process(SLOPEWISE, "fit", path, formula, "--no-checks"),
            "polars + polars-ds",
            process(sys.executable, "-c", POLARS_DS, path),
            1.25,
        )


def small_csv():
    with csv_file(200, 5) as (path, formula):
        yield Race(
            "Small CSV, whole process, with checks",
            process(SLOPEWISE, "fit", path, formula),
            "pandas + statsmodels",
            process(sys.executable, "-c", STATSMODELS, path, formula),
            2,
        )


WORKLOADS = {"large_csv": large_csv, "small_csv": small_csv}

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
                size = f"{Path(path).stat().st_size / 1e6:,.0f} MB"
                print(f"| {size} | {checks} | {seconds:.1f} | {peak:.0f} |", flush=True)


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
