"""Rows that pull a slope far, though they are no outliers. That is a fact, and not a verdict."""

from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.gathering import Inspection
from slopewise.analyses.linear.checks.masking import Held
from slopewise.analyses.linear.checks.stakes import readable_terms
from slopewise.numerics.arrays import Flags, Floats, squares

_LARGE_DISTANCE = 0.5  # Cook's, as on the plot of influence
_LARGE_RESIDUAL = 3
_MOST_ROWS = 4
_FEWEST_DF = 15
_MOST_LEVERAGE = 1 - 1e-6


class Pulled(NamedTuple):
    column: int
    estimate: float
    without: float


class Influential(NamedTuple):
    """`pulled` has the slopes that move by over a standard error without `rows`, furthest first."""

    rows: tuple[int, ...]
    pulled: list[Pulled]


def influential_rows(inspection: Inspection) -> Influential | None:
    """The row with a large Cook's distance, then any that has one once those before it are gone."""
    fit = inspection.fit
    if not inspection.evidence.held or fit.df_residual < _FEWEST_DF:
        return None
    held = Held.joined(inspection.evidence.held)
    gone = np.zeros(len(held.numbers), bool)
    for _ in range(_MOST_ROWS):
        distances = _distances(held, gone, fit.df_residual)
        if not distances.max(initial=0) >= _LARGE_DISTANCE:
            break
        gone |= held.numbers == held.numbers[distances.argmax()]
    if not gone.any():
        return None
    terms, layout, solved = readable_terms(fit), fit.design.layout, fit.least_squares
    columns = [at for at in inspection.gauge.columns.tolist() if layout.columns[at].term in terms]
    roots = solved.root[columns]
    shifts = roots @ held.deletion(gone)[0]
    moves = abs(shifts) / np.sqrt(squares(roots, axis=1))
    rows = tuple(np.unique(held.numbers[gone]).tolist())
    # In a small sample, chance alone often moves a slope by one standard error.
    strays = any(
        e.row in rows and e.judged >= _LARGE_RESIDUAL for e in inspection.evidence.extremes
    )
    if moves.max(initial=0) <= (1 if strays else 2):
        return None
    estimates = solved.coefficients[columns]
    each = map(Pulled, columns, estimates, estimates - inspection.gauge.sigma * shifts)
    pulled = [one for move, one in sorted(zip(moves, each, strict=True), reverse=True) if move > 1]
    return Influential(rows, pulled)


def _distances(held: Held, gone: Flags, df: int) -> Floats:
    """Cook's, in the fit without the rows that are `gone`. Those, and any that it pins, get 0."""
    shift, taken = held.deletion(gone)
    rank, lost = len(held.columns), held.columns[:, gone]
    leverage = (np.linalg.solve(np.eye(rank) - lost @ lost.T, held.columns) * held.columns).sum(0)
    leverage[gone | (leverage > _MOST_LEVERAGE)] = 0
    variance = max(df - taken, 1e-12) / max(df - gone.sum(), 1)
    residuals = held.residuals + shift @ held.columns
    distances: Floats = residuals**2 * leverage / ((1 - leverage) ** 2 * rank * variance)
    return distances
