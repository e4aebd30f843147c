"""Comparing two methods. The Rscript on PATH needs mcr."""

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, r_peer

MCR = """
capture.output({
  mcr::mcreg(data$a, data$b, method.reg = "PaBa", method.ci = "analytical")
  deming <- mcr::mcreg(data$a, data$b, method.reg = "Deming", method.ci = "jackknife")
})
deming@para[2, 1]
"""


def readings(n, decimals):
    rng = np.random.default_rng(0)
    true = rng.uniform(20, 200, n)
    a, b = true + rng.normal(0, 3, n), 1 + 1.03 * true + rng.normal(0, 3, n)
    return pl.DataFrame({"a": a.round(decimals), "b": b.round(decimals)})


def agree():
    for decimals in (1, 12):
        frame = readings(5_000, decimals)

        def ours(frame=frame):
            return sw.agree(frame, "a", "b").estimates.filter(term="deming_slope")[0, 1]

        with r_peer(frame, MCR) as mcr:
            assert np.isclose(ours(), mcr())
            yield Race(f"`agree`: 5,000 pairs, to {decimals} decimal places", ours, "mcr", mcr, 5)


WORKLOADS = {"agree": agree}
