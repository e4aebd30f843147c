"""Cancel ends the work itself, and not only the wait for it."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.app.jobs import Cancelled, Jobs

X = np.random.default_rng(0).normal(size=(3, 500))
GAPPY = pl.DataFrame({"y": X[0], "a": X[1], "b": np.where(X[1] > 0, np.nan, X[2])})
LONG = {
    "simulation": lambda: sw.simulate("y = 2 * x", sd=1, n=2000, repeats=100_000),
    "imputation": lambda: sw.lm("y ~ a + b", GAPPY, impute=1000),
}


@pytest.mark.parametrize("name", LONG)
def test_work_that_has_begun_shows_progress_and_stops_short(name):
    finished, left = [], threading.Event()

    def work():
        try:
            finished.append(LONG[name]())
        finally:
            left.set()

    async def cancel_part_way():
        jobs = Jobs()
        running = asyncio.ensure_future(jobs.run(work))
        while not (jobs.progress or running.done()):
            await asyncio.sleep(0.001)
        jobs.cancel()
        with pytest.raises(Cancelled):
            await running

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running on this thread
        pool.submit(asyncio.run, cancel_part_way()).result()
    assert left.wait(60)
    assert not finished
