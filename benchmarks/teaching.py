"""Repeated samples from a stated model."""

import numpy as np

import slopewise as sw
from benchmarks.harness import Race


def race(n, repeats):
    import statsmodels.api as sm

    rng = np.random.default_rng(0)
    columns = sm.add_constant(rng.uniform(0, 10, n))

    def loop():
        samples = (6 * columns[:, 1] + rng.normal(0, 5, n) for _ in range(repeats))
        return [sm.OLS(y, columns).fit().conf_int() for y in samples]

    def ours():
        return sw.simulate("sbp = 6 * age", sd=5, n=n, repeats=repeats).performance

    return Race(f"Simulate: {repeats:,} samples of {n:,}", ours, "statsmodels loop", loop, 2)


def simulations():
    yield race(20, 1_000)
    yield race(10_000, 500)


WORKLOADS = {"simulate": simulations}
