"""An exposure's effects as rows of a model, and the model's estimates and tests of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slopewise.effects.estimates import Estimate, FTest
from slopewise.effects.grids import levels_of
from slopewise.effects.model import MeanModel
from slopewise.formula.syntax import Node
from slopewise.formula.terms import Terms
from slopewise.numerics.arrays import Floats


class Column(NamedTuple):
    """One model's column of a table: an estimate for each contrast, and perhaps a test of all."""

    estimates: Sequence[Estimate]
    test: FTest | None


def term_in(terms: Terms, nodes: Sequence[Node]) -> int:
    return terms.terms.index(tuple(sorted(map(terms.variables.index, nodes))))


def term_of(model: MeanModel, *nodes: Node) -> int:
    return term_in(model.fit.design.terms, nodes)


def effect_rows(
    model: MeanModel, exposure: Node, within: tuple[Node, str | int] | None = None
) -> Floats:
    """A slope, or each level against the first. `within` adds the product with another column."""
    layout = model.fit.design.layout
    span = layout.spans[term_of(model, exposure)]
    rows = np.zeros((layout.width, len(span)))
    rows[span, range(len(span))] = 1
    if within is not None:
        other = (layout.terms.variables.index(within[0]), within[1])
        for contrast, column in enumerate(span):
            if (product := layout.ingredients[column] | {other}) in layout.ingredients:
                rows[layout.ingredients.index(product), contrast] = 1
    return rows


def column_of(model: MeanModel, exposure: Node, step: float = 1) -> Column:
    estimates = model.estimates(effect_rows(model, exposure) * step).rows()
    many = len(estimates) > 1
    return Column(estimates, model.test_terms([term_of(model, exposure)]) if many else None)


def level_sizes(model: MeanModel, factor: Node) -> dict[str, int]:
    """In order, the reference first. Empty for a number."""
    found = (tally for variable, tally in model.fit.tally.levels.items() if variable.node == factor)
    levels = levels_of(model.fit.design, factor)
    return {level: tally.counts[level] for tally in found for level in levels}


def correlation_of(model: MeanModel, rows: Floats) -> Floats:
    """Of the rows' estimates, from var(a − b) = var(a) + var(b) − 2 cov(a, b)."""
    errors = model.estimates(rows).std_error
    first, second = np.triu_indices(len(errors), 1)
    apart = model.estimates(rows[:, first] - rows[:, second]).std_error
    one, other, correlation = errors[first], errors[second], np.eye(len(errors))
    correlation[first, second] = (one**2 + other**2 - apart**2) / (2 * one * other)
    correlation[second, first] = correlation[first, second]
    return correlation
