"""Where to read a curve: across the stretch where it changes, and at the points where it turns."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slopewise.effects.covariates import Covariate
from slopewise.effects.grids import columns_at, compared_rows, rounded_within, specimen, thinned
from slopewise.effects.model import Fitted, MeanModel
from slopewise.formula.syntax import spell
from slopewise.numerics.arrays import Floats
from slopewise.numerics.quantiles import quantiles

# The ends of a spline rest on a few rows, so a curve is read between these shares of them.
_TAILS = 0.025
_POINTS = 41
# A turn counts only if the curve moves by this share of its whole range on each side of it.
_LEAST_SWING = 0.1
_MOST_TURNS = 3


class Turn(NamedTuple):
    at: float
    is_peak: bool


class Shape(NamedTuple):
    """The curve is read from each of `stops` to the next. It `turns` at some of the inner ones.

    It is level below `flat_below` and above `flat_above`, if those are not `None`. A `stepped`
    curve is level between jumps.
    """

    stops: list[float]
    turns: tuple[Turn, ...] = ()
    flat_below: float | None = None
    flat_above: float | None = None
    stepped: bool = False


def shape_of(model: MeanModel, predictor: Covariate, seek_turns: bool) -> Shape:
    """Any curve turns somewhere by chance, so `seek_turns` only if there is evidence of a bend."""
    fit, node = model.fit, predictor.node
    rows = fit.rows_for(spell(node)).thinned
    values, counts = rows.scope.numbers(node), rows.counts
    least, most = fit.tally.extents[node]
    first, last, stepped = _changing(fit, predictor, np.union1d(values, [least, most]))
    if stepped:
        first, last = least, most
    inside = (first <= values) & (values <= last)
    values, counts = values[inside], None if counts is None else counts[inside]
    flats = (first if first > least else None, last if last < most else None)
    shares = np.linspace(_TAILS, 1 - _TAILS, _POINTS).tolist()
    marks = quantiles(values, counts, shares) if len(values) else [first, last]
    if not marks[0] < marks[-1]:
        return Shape([first, last], (), *flats)
    marks[0], marks[-1] = (
        mark if end is None else end for mark, end in zip((marks[0], marks[-1]), flats, strict=True)
    )
    spacing = min((marks[-1] - marks[0]) / 20, (marks[len(marks) // 2] - marks[0]) / 2 or math.inf)
    spacing = max(spacing, 1) if all(map(float.is_integer, values[:200].tolist())) else spacing
    even = np.linspace(marks[0], marks[-1], 2 * _POINTS)
    grid = rounded_within([*marks, *even], spacing, first, last)
    turns = _turns(model, predictor, grid) if seek_turns else ()
    inner = [turn.at for turn in turns] or rounded_within(
        [marks[len(marks) // 2]], spacing, first, last
    )
    stops = sorted({grid[0], *inner, grid[-1]})
    if not turns and sum(len(fit.design.layout.choices(at)) for at in predictor.variables) == 1:
        stops = [grid[0], grid[-1]]  # with one coefficient, a second comparison would add nothing
    return Shape(stops, turns, *flats, stepped)


def _changing(fit: Fitted, predictor: Covariate, values: Floats) -> tuple[float, float, bool]:
    """Of these rising values, the last before the model starts to change, and the first after.

    Then whether it mostly stands still between them too.
    """
    layout = fit.design.layout
    if predictor.joint:
        return float(values[0]), float(values[-1]), False
    scope = specimen(fit.design, fit.tally, len(values)).given({predictor.node: values})
    columns = np.hstack([columns_at(scope, layout, index) for index in predictor.variables])
    moves = np.flatnonzero(np.diff(columns, axis=0).any(axis=1))
    first, last = (moves[0], moves[-1] + 1) if len(moves) else (0, -1)
    return float(values[first]), float(values[last]), bool(0 < len(moves) < (last - first) / 2)


def _turns(model: MeanModel, predictor: Covariate, grid: list[float]) -> tuple[Turn, ...]:
    """Peaks and troughs with a clear, sizeable rise or fall on both sides."""
    fit, node = model.fit, predictor.node
    rows = compared_rows(thinned(fit), {node: grid}, node, predictor.held(fit))
    rows[-1] = 0
    heights = model.estimates(rows - rows[:, :1]).estimate
    moving = np.flatnonzero(np.diff(heights))
    signs = np.sign(np.diff(heights))[moving]
    stops = [0, *(moving[:-1][signs[1:] != signs[:-1]] + 1).tolist(), len(grid) - 1]
    while len(stops) > 2:
        legs = model.estimates(rows[:, np.array(stops[1:])] - rows[:, np.array(stops[:-1])])
        swings = abs(legs.estimate) / np.ptp(heights)
        is_clear = (legs.p_value < 1 - model.request.level) | model.is_exact
        weak = ~is_clear | (swings < _LEAST_SWING) | (len(stops) - 2 > _MOST_TURNS)
        if not weak.any():
            break
        leg = int(np.where(weak, swings, np.inf).argmin())
        stops = [
            at for k, at in enumerate(stops) if k not in (leg, leg + 1) or at in (0, stops[-1])
        ]
    return tuple(Turn(grid[b], bool(heights[b] > heights[a])) for a, b in pairwise(stops[:-1]))
