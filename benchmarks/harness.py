"""Time slopewise beside a peer, in the same run."""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

SLOPEWISE = str(Path(sys.executable).with_name("slopewise"))

# R reads the rows once, and then does the work for each line that it is sent.
_R_SERVER = """
data <- read.csv(commandArgs(TRUE)[1], na.strings = "")
invisible(suppressMessages({{ {setup} }}))
work <- function() {{ {work} }}
requests <- file("stdin", "r")
while (length(readLines(requests, 1))) {{
  cat(sprintf("%.17g", work()), "\\n"); flush(stdout())
}}
"""


@dataclass(frozen=True)
class Race:
    """A module offers races as generator functions in `WORKLOADS`, keyed by name.

    `target` is the least acceptable speed-up: the peer's time over ours.
    """

    title: str
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    target: float


def times(race, seconds=3.0):
    """Both warm minimums. The two take turns, so that a busy spell slows both."""
    race.ours(), race.peer()
    best, deadline, rounds = [np.inf, np.inf], time.perf_counter() + seconds, 0
    while rounds < 3 or time.perf_counter() < deadline:
        for index, work in enumerate((race.ours, race.peer)):
            turn = time.perf_counter()
            while True:  # work repeats for a second, so that it is timed with its caches warm
                start = time.perf_counter()
                work()
                best[index] = min(best[index], time.perf_counter() - start)
                if time.perf_counter() - turn > 1:
                    break
        rounds += 1
    return best


def fastest(peers):
    """The name and the work of whichever of these peers is quickest once warm."""

    def seconds(name):
        return min(timeit.repeat(peers[name], repeat=3, number=1))

    name = min(peers, key=seconds)
    return name, peers[name]


def process(*command):
    """Work that runs a whole command."""
    return lambda: subprocess.run(command, check=True, capture_output=True)


@contextmanager
def r_peer(frame, work, setup=""):
    """Work that runs R code on the frame, as `data`, and gives the number that the code ends with.

    Starting the Rscript on PATH, reading the rows and `setup` are not timed.
    """
    with TemporaryDirectory() as folder:
        frame.write_csv(data := Path(folder, "data.csv"))
        (script := Path(folder, "peer.R")).write_text(_R_SERVER.format(setup=setup, work=work))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["Rscript", script, data], **pipes) as r:

            def peer():
                print(file=r.stdin, flush=True)
                return float(r.stdout.readline() or sys.exit("R stopped, with the error above."))

            yield peer


def numeric_frame(rows, columns, seed=0):
    """Correlated, uncentred predictors x0, x1, ... and an outcome y."""
    rng = np.random.default_rng(seed)
    shared, y, data = rng.normal(size=rows), 2 * rng.normal(size=rows), {}
    for k in range(columns):
        data[f"x{k}"] = rng.normal(size=rows) + 0.6 * shared + rng.uniform(2, 20)
        y += rng.normal() * data[f"x{k}"]
    return pl.DataFrame({"y": y, **data})


def with_factors(frame, **levels):
    """Text columns with so many levels each, which shift the outcome."""
    rng = np.random.default_rng(3)
    for name, count in levels.items():
        codes = rng.integers(count, size=frame.height)
        labels = pl.Series(name, [f"{name}{k:03}" for k in range(count)]).gather(codes)
        frame = frame.with_columns(labels, y=pl.col("y") + rng.normal(size=count)[codes])
    return frame


def formula_for(frame):
    return "y ~ " + " + ".join(name for name in frame.columns if name != "y")
