"""Repeated measures and separate fits, with many groups. The Rscript on PATH needs fixest."""

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, formula_for, numeric_frame, r_peer

FIXEST = """
fit <- fixest::feols({} | id, data, vcov = "iid", lean = TRUE, notes = FALSE)
fixest::se(fit)[[1]]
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

        def ours(formula=formula, frame=frame):
            return sw.lm(formula, frame, within="id").coefficients["std_error"][0]

        with r_peer(frame, FIXEST.format(formula), "fixest::setFixest_nthreads(0)") as fixest:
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
