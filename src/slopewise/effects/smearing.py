"""Duan's (1983) smearing factor, which turns a geometric mean into an arithmetic one."""

from collections.abc import Callable

import numpy as np

from slopewise.design.rows import Rows
from slopewise.design.sample import Sample
from slopewise.formula.logarithms import logarithm
from slopewise.numerics.arrays import Floats


def smearing(sample: Sample | None, residuals: Callable[[Rows], Floats]) -> float | None:
    """The mean of the back-transformed residuals, if the outcome is a logarithm.

    It assumes errors of equal variance, so a fit with precision weights has none. `residuals` goes
    to a scan, so it must not hold the data.
    """
    if sample is None or sample.design.has_precision_weights:
        return None
    if (log := logarithm(sample.design.terms.outcome)) is None:
        return None

    def totals(rows: Rows) -> Floats:
        if not len(rows):
            return np.zeros(2)
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        return np.array([np.sum(log.base ** residuals(rows) * weights), weights.sum()])

    total, weight = sample.scan(totals)
    return float(total / weight)
