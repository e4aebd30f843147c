"""Multiple imputation beside mice, from the frame with its gaps to the pooled table."""

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, formula_for, numeric_frame, r_peer

FACTORS = "library(mice); data <- type.convert(data, as.is = FALSE)"
# "norm" is mice's fastest proper method for numbers.
MICE = """
methods <- c("norm", "logreg", "polyreg", "polr")
drawn <- mice(data, m = 20, defaultMethod = methods, printFlag = FALSE)
fits <- lapply(complete(drawn, "all"), function(copy) lm(y ~ ., copy))
summary(pool(as.mira(fits)))$estimate[2]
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

    def ours():
        return sw.lm(formula_for(frame), frame, impute=20).coefficients

    with r_peer(frame, MICE, FACTORS) as mice:
        slope = ours().row(1, named=True)
        assert abs(slope["estimate"] - mice()) < slope["std_error"]
        title = "--impute 20: 5,000 rows, 10 predictors, six columns with gaps"
        yield Race(title, ours, "mice", mice, 10)


WORKLOADS = {"imputation": imputation}
