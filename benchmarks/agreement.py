"""Comparing two methods. The Rscript on PATH needs mcr."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race

# It reads the rows once, and then fits both lines for each line that it is sent.
MCR = """
data <- read.csv(commandArgs(TRUE)[1]); lines <- file("stdin", "r")
while (length(readLines(lines, 1))) {
  invisible(capture.output({
    mcr::mcreg(data$a, data$b, method.reg = "PaBa", method.ci = "analytical")
    deming <- mcr::mcreg(data$a, data$b, method.reg = "Deming", method.ci = "jackknife")
  }))
  cat(sprintf("%.15g", deming@para[2, 1]), "\\n"); flush(stdout())
}
"""


def readings(n, decimals):
    rng = np.random.default_rng(0)
    true = rng.uniform(20, 200, n)
    a, b = true + rng.normal(0, 3, n), 1 + 1.03 * true + rng.normal(0, 3, n)
    return pl.DataFrame({"a": a.round(decimals), "b": b.round(decimals)})


def agree():
    for decimals in (1, 12):
        frame = readings(5_000, decimals)
        with TemporaryDirectory() as folder:
            frame.write_csv(data := Path(folder, "readings.csv"))
            (script := Path(folder, "mcr.R")).write_text(MCR)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen(["Rscript", script, data], **pipes) as r:

                def mcr():
                    print(file=r.stdin, flush=True)
                    return float(r.stdout.readline())

                def ours(frame=frame):
                    return sw.agree(frame, "a", "b").estimates.filter(term="deming_slope")[0, 1]

                assert np.isclose(ours(), mcr())
                title = f"`agree`: 5,000 pairs, to {decimals} decimal places"
                yield Race(title, ours, "mcr", mcr, 5)


WORKLOADS = {"agree": agree}
