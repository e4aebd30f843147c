"""Repeated measures and separate fits, with many groups. The Rscript on PATH needs fixest."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, formula_for, numeric_frame

# It reads the rows once, and then fits them for each line that it is sent.
FIXEST = """
data <- read.csv(commandArgs(TRUE)[1]); lines <- file("stdin", "r")
fixest::setFixest_nthreads(0)
while (length(formula <- readLines(lines, 1))) {
  fit <- fixest::feols(as.formula(formula), data, vcov = "iid", lean = TRUE, notes = FALSE)
  cat(sprintf("%.15g", fixest::se(fit)[[1]]), "\\n"); flush(stdout())
}
"""


def grouped_frame(groups, size, columns, text):
    """A group's rows are together, as a file of visits has them."""
    frame, codes = numeric_frame(groups * size, columns), np.arange(groups).repeat(size)
    own = np.random.default_rng(1).normal(size=groups)[codes]
    labels = pl.Series([f"p{k:06}" for k in range(groups)]).gather(codes) if text else codes
    return frame.with_columns(y=pl.col("y") + own, id=labels)


def within():
    for text, shuffled in ((True, False), (False, False), (True, True)):
        frame = grouped_frame(100_000, 10, 5, text).sample(fraction=1, shuffle=shuffled, seed=0)
        formula = formula_for(frame.drop("id"))
        with TemporaryDirectory() as folder:
            frame.write_csv(data := Path(folder, "visits.csv"))
            (script := Path(folder, "fixest.R")).write_text(FIXEST)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen(["Rscript", script, data], **pipes) as r:

                def fixest(formula=formula):
                    print(f"{formula} | id", file=r.stdin, flush=True)
                    return float(r.stdout.readline())

                def ours(formula=formula, frame=frame):
                    return sw.lm(formula, frame, within="id").coefficients["std_error"][0]

                assert np.isclose(ours(), fixest(), rtol=1e-8)
                kind = ("text" if text else "numbered") + (", rows shuffled" if shuffled else "")
                yield Race(f"within: 1M × 5, 100,000 people ({kind})", ours, "fixest", fixest, 4)


def each():
    import polars_ds as pds

    for text in (True, False):
        frame = grouped_frame(10_000, 25, 2, text)
        report = pds.lin_reg_report("x0", "x1", target="y", add_bias=True)
        yield Race(
            f"each: 10,000 groups of 25 × 2 ({'text' if text else 'numbered'})",
            lambda frame=frame: sw.lm("y ~ x0 + x1", frame, each="id").coefficients,
            "polars-ds",
            lambda frame=frame, report=report: frame.group_by("id").agg(report),
            5,
        )


WORKLOADS = {"within": within, "each": each}
