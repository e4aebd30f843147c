"""Multiple imputation beside mice, from the frame with its gaps to the pooled table."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, formula_for, numeric_frame

# R waits with its data loaded. "norm" is mice's fastest proper method for numbers.
MICE = """
suppressMessages(library(mice))
data <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")
form <- reformulate(setdiff(names(data), "y"), "y")
input <- file("stdin", "r")
while (length(readLines(input, 1))) {
  methods <- c("norm", "logreg", "polyreg", "polr")
  drawn <- mice(data, m = 20, defaultMethod = methods, printFlag = FALSE)
  fits <- lapply(complete(drawn, "all"), function(copy) lm(form, copy))
  cat(summary(pool(as.mira(fits)))$estimate[2], "\\n"); flush(stdout())
}
"""


def gappy_frame(rows, seed=0):
    """Eight numbers and two factors. Four of the numbers and both factors lack 15%."""
    rng, frame = np.random.default_rng(seed), numeric_frame(rows, 8, seed)
    leaning = (frame["x7"] - frame["x7"].mean()).to_numpy() + rng.logistic(size=(2, rows))
    frame = frame.with_columns(
        smokes=np.where(leaning[0] > 0.5, "yes", "no"),
        stage=np.array(["I", "II", "III"])[np.digitize(leaning[1], [-1, 1])],
    )
    return frame.with_columns(
        pl.when(pl.Series(rng.random(rows) > 0.15)).then(name).alias(name)
        for name in ("x0", "x1", "x2", "x3", "smokes", "stage")
    )


def imputation():
    frame = gappy_frame(5_000)
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(data := Path(folder, "gappy.csv"))
        (script := Path(folder, "mice.R")).write_text(MICE)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["Rscript", script, data], **pipes) as r:

            def mice():
                print(file=r.stdin, flush=True)
                return float(r.stdout.readline())

            def ours():
                return sw.lm(formula_for(frame), frame, impute=20).coefficients

            slope = ours().row(1, named=True)
            assert abs(slope["estimate"] - mice()) < slope["std_error"]
            title = "--impute 20: 5,000 rows, 10 predictors, six columns with gaps"
            yield Race(title, ours, "mice", mice, 10)


WORKLOADS = {"imputation": imputation}
