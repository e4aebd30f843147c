"""The mean outcome along one predictor, with the others averaged over the sample."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from slopewise.effects.estimates import Estimates
from slopewise.effects.grids import (
    averaged_rows,
    compared_rows,
    extents_by,
    groups_of,
    has_two_values,
    is_straight,
    levels_of,
    moments_of,
    thinned,
)
from slopewise.effects.model import Fitted, MeanModel
from slopewise.formula.syntax import Node, names_in
from slopewise.numerics.arrays import Floats

_POINTS = 61


class Margin(NamedTuple):
    """`at` has a number's values, or the places of a factor's levels."""

    at: Floats
    means: Estimates


def margins(
    model: MeanModel, node: Node, by: Node | None = None, givens: Sequence[Any] = (None,)
) -> list[Margin]:
    """One for each of `givens`, the values of `by`. For a factor they are the adjusted means.

    A group's line runs only as far as that group has rows.
    """
    fit = model.fit
    levels = levels_of(fit.design, node)
    at = np.arange(len(levels), dtype=float) if levels else grid_of(fit, node)
    extents = extents_by(fit, node, by) if by and not levels and groups_of(fit, by) else {}
    if extents and not has_two_values(fit, node):
        at = np.union1d(at, np.ravel(list(extents.values())))
    else:
        extents = {}
    straight = not levels and is_straight(fit, node)
    values = list(levels) or (at[[0, -1]] if straight else at).tolist()
    alone = set(fit.design.predictors) <= set(names_in(node, by or node)) and all(
        variable in (node, by) or not levels_of(fit.design, variable)
        for variable in fit.design.terms.variables
    )
    starts = {node: values[:1] * len(givens)} | ({by: list(givens)} if by else {})
    anchors = None if alone else averaged_rows(fit, starts)
    shaping = fit if alone or len(values) <= 2 else thinned(fit)
    found = []
    for index, given in enumerate(givens):
        rows = compared_rows(
            shaping, {node: values} | ({by: [given] * len(values)} if by else {}), node
        )
        if anchors is not None:
            rows = rows - rows[:, :1] + anchors[:, index : index + 1]
        if straight:
            rows = rows[:, :1] + (rows[:, 1:] - rows[:, :1]) * ((at - at[0]) / (np.ptp(at) or 1))
        low, high = extents.get(given, (-np.inf, np.inf))
        own = np.flatnonzero((low <= at) & (at <= high))
        found.append(Margin(at[own], model.estimates(rows[:, own])))
    return found


def is_number(fit: Fitted, node: Node) -> bool:
    """Whether it is one column of numbers, along which the mean can be drawn."""
    roles = {variable.role for variable in fit.design.layout.variables if variable.node == node}
    return roles <= {"number"} and (fit.sample is None or node in fit.tally.extents)


def grid_of(fit: Fitted, node: Node) -> Floats:
    """Values across the data, closer together near 0 if a logarithm may bend sharply there.

    Sums do not tell the range, so theirs is two SDs either side of the mean.
    """
    if fit.sample is None:
        mean, spread = moments_of(fit, node) or (0, 1)
        return np.linspace(mean - 2 * spread, mean + 2 * spread, _POINTS)
    low, high = fit.tally.extents[node]
    even = np.linspace(low, high, _POINTS)
    return np.union1d(even, np.geomspace(low, even[4], 20)) if 0 < 20 * low < high else even
