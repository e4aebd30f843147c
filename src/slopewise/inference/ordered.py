"""A fit's residuals in the order that --order names."""

import numpy as np

from slopewise.design.rows import Rows
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import Name
from slopewise.models.linear import LinearFit
from slopewise.models.residuals import Projection
from slopewise.numerics.arrays import Floats

_MOST_CELLS = 150_000_000


def in_order(fit: LinearFit) -> tuple[Floats, Floats | None]:
    """√w × residual, and the weighted orthonormal columns if they fit in memory.

    Rows with the same time stay in file order.
    """
    time = Name(fit.request.order or "")
    if kind_of(time, fit.design.mask.selection.kinds) == "text":
        raise SlopewiseError(f"--order needs numbers or dates, and {time.name} is text.", "order")
    projection = Projection(fit.design.layout, fit.solution)
    with_columns = fit.tally.rows * fit.solution.rank <= _MOST_CELLS

    def gather(rows: Rows) -> list[Floats]:
        times, stacks = rows.scope.numbers(time), []
        for block in projection.residuals(rows):
            columns = [block.orthonormal() * np.sqrt(block.precision)] if with_columns else []
            stacks.append(np.vstack([times[block.part], block.pearson, *columns]))
        return stacks

    stack = np.concatenate(fit.rows_for("--order").scan(gather), axis=1)
    if (np.diff(stack[0]) < 0).any():
        stack = stack[:, np.argsort(stack[0], kind="stable")]
    return stack[1], stack[2:] if with_columns else None
