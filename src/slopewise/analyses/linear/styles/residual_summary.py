"""The residuals as R's summary shows them: each of a few, or the quartiles of many."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.residuals import Projection
from slopewise.design.rows import Rows
from slopewise.numerics.quantiles import quantiles


def residual_quartiles(fit: LinearFit) -> list[float]:
    """The least, the three quartiles and the greatest of √w × residual."""
    _, residuals, copies = _residuals(fit)
    return quantiles(residuals, copies if fit.request.counts else None, (0, 0.25, 0.5, 0.75, 1))


def each_residual(fit: LinearFit) -> list[tuple[int, float]]:
    """Each observation's row number and √w × residual."""
    numbers, residuals, copies = _residuals(fit)
    at = np.repeat(np.arange(len(numbers)), copies.astype(int) if fit.request.counts else 1)
    return list(zip(numbers[at].tolist(), residuals[at].tolist(), strict=True))


def _residuals(fit: LinearFit) -> tuple[NDArray[Any], ...]:
    """Row numbers, residuals and, if the rows have any, counts."""
    projection = Projection(fit.design.layout, fit.solution)

    def of_block(rows: Rows) -> tuple[NDArray[Any], ...]:
        parts = [np.zeros(0), *(block.pearson for block in projection.residuals(rows))]
        residuals = np.zeros(len(rows)) if fit.least_squares.exact_fit else np.concatenate(parts)
        return rows.block.row_numbers(), residuals, parts[0] if rows.counts is None else rows.counts

    return tuple(map(np.concatenate, zip(*fit.rows_for("A residual").each(of_block), strict=True)))
