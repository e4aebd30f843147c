"""Repeated samples from a stated model."""

import numpy as np
from scipy.special import stdtrit

import slopewise as sw
from benchmarks.harness import Race


def race(n, repeats):
    rng = np.random.default_rng(0)
    columns = np.column_stack([np.ones(n), rng.uniform(0, 10, n)])

    def peer():
        """Every sample's intervals from one matrix inverse."""
        samples = rng.normal(6 * columns[:, 1], 5, (repeats, n))
        inverse = np.linalg.inv(columns.T @ columns)
        estimates = samples @ columns @ inverse
        samples -= estimates @ columns.T
        errors = np.sqrt(np.outer(np.vecdot(samples, samples) / (n - 2), inverse.diagonal()))
        return (abs(estimates - [0, 6]) <= stdtrit(n - 2, 0.975) * errors).mean(axis=0)

    def ours():
        return sw.simulate("sbp = 6 * age", sd=5, n=n, repeats=repeats).performance

    return Race(f"Simulate: {repeats:,} samples of {n:,}", ours, "numpy", peer, 1 / 1.2)


def simulations():
    yield race(20, 1_000)
    yield race(10_000, 500)


WORKLOADS = {"simulate": simulations}
