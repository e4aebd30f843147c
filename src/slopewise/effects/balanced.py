"""Rows of the model for --balanced."""

from collections.abc import Sequence
from itertools import product
from operator import or_

import numpy as np

from slopewise.design.rows import Extent, Rows
from slopewise.effects.grids import (
    Settings,
    bound_values,
    columns_at,
    means_of,
    product_rows,
    specimen,
)
from slopewise.effects.model import Fitted
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Name, Node, spell
from slopewise.formula.values import Value
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Flags
from slopewise.numerics.twofold import Numbers

_MOST_CROSSED = 10


def balanced_rows(fit: Fitted, settings: Settings) -> Numbers:
    """emmeans' reference grid: other factors' levels count equally, and numbers are at their means.

    As there, a number with only two values is treated as a factor.
    """
    design, layout = fit.design, fit.design.layout
    count = len(next(iter(settings.values())))
    held = _held_values(fit)
    scope = specimen(design, fit.tally, count)
    bound: dict[Node, Value] = {node: np.full(count, at[0]) for node, at in held.items()}
    bound |= bound_values(design, settings)
    weights = {}
    for index, (variable, levels) in enumerate(zip(layout.variables, layout.levels, strict=True)):
        if levels and variable.node not in settings:
            weights[index] = np.full((1, len(levels)), 1 / len(levels))
            continue
        read = (node for node in map(Name, variable.columns) if node not in settings)
        pairs: list[Node] = [node for node in read if len(held.get(node, ())) == 2]
        if len(pairs) > _MOST_CROSSED:
            message = f"{spell(variable.node)} has too many two-valued columns to balance."
            raise SlopewiseError(f"{message} Make it one with {Mention('derive')}.", "balanced")
        cells = (
            bound | {node: np.full(count, at) for node, at in zip(pairs, cell, strict=True)}
            for cell in product(*(held[node] for node in pairs))
        )
        weights[index] = np.mean([columns_at(scope.given(x), layout, index) for x in cells], axis=0)
    rows = product_rows(layout, weights, range(len(layout.spans)))
    rows[0], rows[-1] = 1, -sum(mean[0] for mean in means_of(fit, layout.terms.offsets))
    return rows - fit.coordinates.origin[:, None]


def _held_values(fit: Fitted) -> dict[Node, Sequence[float]]:
    """Each numeric column's mean or, if it has no value between its ends, those two."""
    ranges: dict[Node, Extent] = {Name(name): ends for name, ends in fit.design.ranges.items()}
    if not ranges:
        return {}

    def has_more(rows: Rows) -> Flags:
        each = ((rows.scope.numbers(node), ends) for node, ends in ranges.items())
        return np.array([((low < x) & (x < high)).any() for x, (low, high) in each])

    spread = fit.rows_for("An average").scan(has_more, or_)
    return {
        node: mean.tolist() if more else ranges[node]
        for node, mean, more in zip(ranges, means_of(fit, list(ranges)), spread, strict=True)
    }
