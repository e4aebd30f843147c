"""python -m benchmarks.imputation_coverage [SAMPLES] gives the manual's bias and coverage.

About 30% of x is missing, more often where the outcome is high. It needs R with mice.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import brentq
from scipy.special import expit

import slopewise as sw
from slopewise.numerics.bases import natural_splines

ROWS, COPIES, SHARE_MISSING = 500, 10, 0.3
FOR_MICE = 200  # it is slow, and its bias is plain by then
KNOTS = (-2, -0.5, 0.5, 2)
SPLINE = "ns(x, knots = c(-0.5, 0.5), Boundary.knots = c(-2, 2))"
MICE = """
suppressMessages({library(mice); library(splines)})
given <- commandArgs(TRUE)
data <- read.csv(given[1], stringsAsFactors = TRUE, na.strings = "")
cat("estimate,conf_low,conf_high\\n")
for (rows in split(data[-1], data$sample)) {
  drawn <- mice(rows, m = as.integer(given[4]), printFlag = FALSE, seed = 1)
  fits <- lapply(complete(drawn, "all"), function(copy) lm(as.formula(given[2]), copy))
  k <- as.integer(given[3]) + 1
  one <- pool.scalar(sapply(fits, coef)[k, ], sapply(fits, function(fit) vcov(fit)[k, k]),
    nrow(rows), length(coef(fits[[1]])))
  cat(one$qbar + c(0, -1, 1) * qt(0.975, one$df) * sqrt(one$t), sep = ","); cat("\\n")
}
"""


class Case(NamedTuple):
    """`mean` gives the outcome's from x and z, and the coefficient `at` is `truth`."""

    formula: str
    mean: object
    at: int
    truth: float
    x: str = "normal"


CASES = {
    "Slope": Case("y ~ x + z", lambda x, z: x + z, 1, 1),
    "Product": Case("y ~ x * z", lambda x, z: x + z + 0.5 * x * z, 3, 0.5),
    "Square": Case("y ~ x + I(x^2) + z", lambda x, z: x + 0.5 * x**2 + z, 2, 0.5),
    "Spline": Case(
        f"y ~ {SPLINE} + z", lambda x, z: [3, 2, 1] @ natural_splines(x, KNOTS, False) + z, 1, 3
    ),
    "Factor": Case("y ~ x + z", lambda x, z: (x == "b") + 2 * (x == "c") + z, 2, 2, "factor"),
    "Slope of a skewed x": Case("y ~ x + z", lambda x, z: x + z, 1, 1, "skewed"),
    "Slope of a long-tailed x": Case("y ~ x + z", lambda x, z: x + z, 1, 1, "long-tailed"),
    "Slope of a long-tailed count": Case("y ~ x + z", lambda x, z: x + z, 1, 1, "count"),
}


def draw(case, rng, rows=ROWS):
    z = rng.normal(size=rows)
    x = 0.5 * z + 0.75**0.5 * rng.normal(size=rows)
    if case.x == "factor":
        x = np.array(["a", "b", "c"])[np.digitize(x, [-0.4, 0.5])]
    elif case.x == "skewed":
        x = np.exp(0.6 * x)
    elif case.x == "long-tailed":
        x = np.exp(x)
    elif case.x == "count":
        x = np.floor(np.exp(x))
    y = case.mean(x, z) + rng.normal(size=rows)
    score = (y - y.mean()) / y.std()
    shift = brentq(lambda shift: expit(shift + score).mean() - SHARE_MISSING, -5, 5)
    is_seen = pl.Series(rng.random(rows) > expit(shift + score))
    return pl.DataFrame({"y": y, "x": x, "z": z}).with_columns(x=pl.when(is_seen).then("x"))


def by_slopewise(case, frames, **options):
    fits = (sw.lm(case.formula, frame, **options) for frame in frames)
    return pl.concat(fit.coefficients[case.at] for fit in fits)


def by_mice(case, frames):
    every = pl.concat(one.select(pl.lit(k).alias("sample"), "*") for k, one in enumerate(frames))
    with tempfile.TemporaryDirectory() as folder:
        every.write_csv(data := Path(folder, "samples.csv"))
        (script := Path(folder, "mice.R")).write_text(MICE)
        command = ["Rscript", script, data, case.formula, str(case.at), str(COPIES)]
        return pl.read_csv(io.BytesIO(subprocess.check_output(command)))


def cells(case, found):
    bias = found["estimate"].mean() / case.truth - 1
    covered = (found["conf_low"] <= case.truth) & (case.truth <= found["conf_high"])
    return [f"{bias:+.1%}".replace("-", "−"), f"{covered.mean():.1%}"]


def samples(name, count):
    rng = np.random.default_rng(list(CASES).index(name))
    return [draw(CASES[name], rng) for _ in range(count)]


def main(count):
    print("| Coefficient | Imputed: bias | coverage | Complete rows: bias | coverage | ", end="")
    print("mice's defaults: bias | coverage |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, case in CASES.items():
        frames = samples(name, count)
        ours = by_slopewise(case, frames, impute=COPIES), by_slopewise(case, frames)
        row = [
            cell
            for found in (*ours, by_mice(case, frames[:FOR_MICE]))
            for cell in cells(case, found)
        ]
        print(f"| {name} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
