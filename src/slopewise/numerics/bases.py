"""Polynomial and spline bases, as R's poly, bs and ns define them. Each basis function is a row."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from slopewise.numerics.arrays import Floats


def recurrence(values: Floats, weights: Floats, degree: int) -> list[float]:
    """The centres, then the lengths, in the three-term recurrence of orthonormal polynomials.

    The first length is √Σw, and each later one is relative to the last (Stieltjes' procedure).
    """
    centres, lengths = [], [float(weights.sum()) ** 0.5]
    previous, current = np.zeros_like(values), np.full_like(values, 1 / lengths[0])
    for _ in range(degree):
        mass = weights * current**2
        centre = float(values[0] + mass @ (values - values[0]))
        following = (values - centre) * current - lengths[-1] * previous
        centres.append(centre)
        lengths.append(float(weights @ following**2) ** 0.5)
        previous, current = current, following / lengths[-1]
    return centres + lengths


def orthogonal_polynomials(x: Floats, learned: Sequence[float]) -> Floats:
    degree = len(learned) // 2
    centres, lengths = learned[:degree], learned[degree:]
    rows = [np.zeros_like(x), np.full_like(x, 1 / lengths[0])]
    for k in range(degree):
        rows.append(((x - centres[k]) * rows[-1] - lengths[k] * rows[-2]) / lengths[k + 1])
    return np.array(rows[2:])


def b_splines(x: Floats, knots: Sequence[float], degree: int) -> Floats:
    """Every B-spline on `knots`, whose ends are the boundary. Beyond it, the end pieces go on."""
    padded = np.r_[[knots[0]] * degree, knots, [knots[-1]] * degree]
    # de Boor's triangle gives the degree + 1 splines that are not zero on each x's interval.
    first, last = np.searchsorted(padded, knots[0], "right"), np.searchsorted(padded, knots[-1])
    interval = np.full(len(x), first - 1)
    for knot in padded[first:last]:
        interval += x >= knot
    before = [x - padded[interval - k] for k in range(degree)]
    after = [padded[interval + k + 1] - x for k in range(degree)]
    values = [np.ones_like(x)]
    for order in range(degree):
        carried: Floats | float = 0.0
        for k in range(order + 1):
            share = values[k] / (after[k] + before[order - k])
            values[k], carried = carried + after[k] * share, before[order - k] * share
        values.append(np.asarray(carried))
    basis = np.zeros((len(padded) - degree - 1, len(x)))
    cells = (interval - degree) * len(x) + np.arange(len(x))
    for k, value in enumerate(values):
        basis.reshape(-1)[cells + k * len(x)] = value
    return basis


def natural_splines(x: Floats, knots: Sequence[float], intercept: bool) -> Floats:
    """Cubic splines that are straight beyond the boundary knots.

    They are the combinations of B-splines with no curvature at either boundary. Householder
    reflections pick out the same combinations as R's.
    """
    slopes, combinations = _natural_constraints(tuple(knots), intercept)
    inside = x.clip(knots[0], knots[-1])
    basis = b_splines(inside, knots, 3)
    if (beyond := np.flatnonzero((x < knots[0]) | (x > knots[-1]))).size:
        basis[:, beyond] += slopes[:, (x[beyond] > knots[-1]).astype(int)] * (x - inside)[beyond]
    natural: Floats = combinations @ basis[0 if intercept else 1 :]
    return natural


@lru_cache(maxsize=64)  # an imputation evaluates one spline thousands of times
def _natural_constraints(knots: tuple[float, ...], intercept: bool) -> tuple[Floats, Floats]:
    """The B-splines' slopes at the two ends, and their combinations with no curvature there."""
    ends, first = np.array([knots[0], knots[-1]]), 0 if intercept else 1
    curvatures = _derivatives(ends, knots, 2)[first:] + 0.0  # a -0.0 would flip a reflection
    reflections, _ = np.linalg.qr(curvatures, mode="complete")
    return _derivatives(ends, knots, 1), reflections[:, 2:].T


def _derivatives(x: Floats, knots: Sequence[float], order: int) -> Floats:
    """Derivatives of the cubic B-splines, as differences of those of lower degree."""
    basis = b_splines(x, knots, 3 - order)
    for degree in range(4 - order, 4):
        padded = np.r_[[knots[0]] * (degree - 1), knots, [knots[-1]] * (degree - 1)]
        spans = (padded[degree:] - padded[:-degree])[:, None]
        scaled = np.divide(degree * basis, spans, out=np.zeros_like(basis), where=spans > 0)
        basis = -np.diff(scaled, axis=0, prepend=0, append=0)
    return basis
