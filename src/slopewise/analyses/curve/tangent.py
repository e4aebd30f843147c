"""The linear model that touches a curve at its estimates.

Its columns are the curve's slopes in each parameter. It has the curve's residuals, and gives the
leverages, influence and robust errors that are usual for a curve (St Laurent and Cook 1992).
"""

from functools import partial

import numpy as np
import polars as pl

from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.linear.fit import LinearFit, fit_sample
from slopewise.analyses.linear.request import FitRequest
from slopewise.design.binding import Binding
from slopewise.design.rows import Mask, Weighting
from slopewise.design.sample import draw_sample
from slopewise.design.selection import Selection
from slopewise.design.variables import Variable
from slopewise.formula.kinds import kind_of_column
from slopewise.formula.syntax import Name
from slopewise.formula.terms import Terms
from slopewise.numerics.arrays import Indexes
from slopewise.tables.source import Block, Source, pieces_of

_OFFSET, _WEIGHT, _GROUP = "(offset)", "(weight)", "(group)"


class Tangent:
    """A parameter at a bound is held there, and has no column."""

    def __init__(self, fit: FittedCurve) -> None:
        surface, point, free = fit.surface, fit.point, ~fit.at_bound
        slopes = surface.function.table(point.values, surface.inputs, surface.rows)[1:]
        slopes = slopes if free.all() else slopes[free]
        slopes /= point.lengths[free, None]
        weights = fit.observations.weights
        # The offset is what the slopes cannot draw of the curve, which is usually nothing.
        units = (point.slopes / point.lengths)[:, free]
        sums = slopes @ (fit.fitted if weights is None else weights * fit.fitted)
        drawn = np.linalg.lstsq(units.T @ units, sums)[0] @ slopes
        outcome = fit.model.outcome
        self.fit = fit
        self.names = [name for name, one in zip(fit.model.parameters, free, strict=True) if one]
        self.outcome = outcome.name if isinstance(outcome, Name) else fit.design.outcome
        columns = {self.outcome: surface.outcome, _OFFSET: fit.fitted - drawn}
        columns |= {} if weights is None else {_WEIGHT: weights}
        self.frame = pl.DataFrame(columns | dict(zip(self.names, slopes, strict=True)))

    def linear(self, groups: Indexes | None = None) -> LinearFit:
        """With `groups`, each group of rows may also lie above or below the curve."""
        frame, names, request = self.frame, self.names, self.fit.request
        if groups is not None:
            levels = pl.Series(_GROUP, range(groups.max() + 1)).cast(pl.String)
            frame = frame.with_columns(levels.cast(pl.Enum(levels)).gather(groups))
            names = [*names, _GROUP]
        nodes, kind = tuple(map(Name, names)), request.weight_kind
        singly = tuple((index,) for index in range(len(nodes)))
        terms = Terms(Name(self.outcome), nodes, singly, (Name(_OFFSET),), intercept=False)
        selection = Selection({k: kind_of_column(dtype) for k, dtype in frame.schema.items()}, {})
        weighting = Weighting(kind, Name(_WEIGHT)) if kind else None
        binding = Binding(
            Source(frame.schema, pieces_of(Block(frame, self.fit.observations.row_numbers))),
            Mask(selection, {}, tuple(map(Name, frame.columns)), weighting),
            terms,
            tuple(map(partial(Variable.of, selection=selection, learned={}), nodes)),
            self.fit.design.naming,
        )
        asked = FitRequest(weights=request.weights, counts=request.counts, level=request.level)
        return fit_sample(asked, draw_sample(binding), self.fit.observations.table)
