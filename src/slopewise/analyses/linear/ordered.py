"""A fit's residuals in the order that --order names."""

from itertools import chain

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.residuals import Projection
from slopewise.design.rows import Rows
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import Name
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats
from slopewise.tables.holding import Need, budget, hold

_IN_ORDER = Need("Putting the rows in order", f"Keep fewer rows with {Mention('where')}.", "order")


def in_order(fit: LinearFit) -> tuple[Floats, Floats | None]:
    """√w × residual, and the weighted orthonormal columns if they fit in memory.

    Rows with the same time stay in file order.
    """
    time = Name(fit.request.order or "")
    if kind_of(time, fit.design.mask.selection.kinds) == "text":
        raise SlopewiseError(
            f"{Mention('order')} needs numbers or dates, and {time.name} is text.", "order"
        )
    projection = Projection(fit.design.layout, fit.solution)
    with_columns = fit.tally.rows * (fit.solution.rank + 2) <= budget()

    def gather(rows: Rows) -> list[list[Floats]]:
        times, found = rows.scope.numbers(time), []
        for block in projection.residuals(rows):
            columns = [block.orthonormal() * np.sqrt(block.precision)] if with_columns else []
            found.append([times[block.part], block.pearson, *columns])
        return found

    blocks = chain.from_iterable(fit.rows_for(str(Mention("order"))).each(gather))
    times, residuals, *columns = hold(blocks, _IN_ORDER)
    order = np.argsort(times, kind="stable") if (np.diff(times) < 0).any() else slice(None)
    return residuals[order], columns[0][:, order] if columns else None
