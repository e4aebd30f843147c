"""Tests of what a predictor does to the predictions, however the formula was spelt.

Whether a term is zero depends on the coding: in `race / smoke`, the terms race:smoke hold the whole
effect of smoking, and not just how it differs by race. So each column is first written out in
*products* of numbers and of dummies for levels after the first. The dummy of a first level is 1
less the others. Products are independent functions, and so

- a predictor changes no prediction if every product that it is in has a coefficient of 0;
- its effect is the same everywhere if that holds for each product that it shares with another.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from slopewise.design.layout import Layout
from slopewise.effects.covariates import Covariate
from slopewise.effects.estimates import FTest
from slopewise.effects.grids import columns_at, scattered, specimen
from slopewise.effects.model import Fitted, MeanModel
from slopewise.numerics.arrays import Floats

Pick = tuple[int, str | int]  # a variable, with one of its levels or columns
Product = frozenset[Pick]
# Each product's coefficient, as weights on the model's columns.
Products = dict[Product, dict[int, float]]


class Claims(NamedTuple):
    """There is no test of an `interaction`, or of a `bend`, that the model does not allow."""

    association: FTest
    interaction: FTest | None
    bend: FTest | None


def claims(model: MeanModel, predictor: Covariate, is_curve: bool) -> Claims:
    design, own = model.fit.design, predictor.variables
    layout, terms = design.layout, predictor.reach(design)
    bend = _bend(model, predictor, _products(layout, terms)) if is_curve else None
    if all(drops for term in terms for drops in layout.dropped[term].values()):
        # Each column is one product already, and a large factor is tested faster by its terms.
        shared = [term for term in terms if not own.issuperset(design.terms.terms[term])]
        return Claims(model.test_terms(terms), model.test_terms(shared) if shared else None, bend)
    products, moving = _products(layout, terms), own | predictor.joint
    members = {one: {variable for variable, _ in one} for one in products}
    entered = [one for one in products if members[one] & moving]
    crossed = [products[one] for one in entered if not members[one] <= own]
    association = model.test(_rows(layout, [products[one] for one in entered]))
    return Claims(association, model.test(_rows(layout, crossed)) if crossed else None, bend)


def _products(layout: Layout, terms: Iterable[int]) -> Products:
    found: Products = {}
    for term in terms:
        for column in layout.spans[term]:
            picks = zip(layout.terms.terms[term], layout.columns[column].picks, strict=True)
            for parts in product(*(_written_out(layout, pick) for pick in picks)):
                key = frozenset(pick for pick, _ in parts if pick)
                found.setdefault(key, {})[column] = math.prod(sign for _, sign in parts)
    return found


def _written_out(layout: Layout, pick: Pick) -> list[tuple[Pick | None, float]]:
    """As a signed sum of picks, where `None` is the constant."""
    variable, choice = pick
    levels = layout.levels[variable]
    if not levels or choice != levels[0]:
        return [(pick, 1)]
    return [(None, 1), *(((variable, level), -1) for level in levels[1:])]


def _rows(layout: Layout, weights: Sequence[Mapping[int, float]]) -> Floats:
    rows = np.zeros((layout.width, len(weights)))
    for at, one in enumerate(weights):
        rows[list(one), at] = list(one.values())
    return rows


def _bend(model: MeanModel, predictor: Covariate, products: Products) -> FTest | None:
    """The test that the mean is straight in a number, if a line is among the shapes it can take.

    The predictor's own products then have one mix that is the number itself. The mean is straight
    if their coefficients are a multiple of that mix, beside each product of the other predictors.
    """
    layout, own = model.fit.design.layout, predictor.variables
    split = {one: frozenset(pick for pick in one if pick[0] in own) for one in products}
    shapes = list(dict.fromkeys(shape for shape in split.values() if shape))
    if predictor.joint or len(shapes) < 2 or (mix := _line(model.fit, predictor, shapes)) is None:
        return None
    lead, rows = int(abs(mix).argmax()), []
    for rest in dict.fromkeys(one - shape for one, shape in split.items() if shape):
        beside = _rows(layout, [products.get(shape | rest, {}) for shape in shapes])
        rows.append(np.delete(beside - np.outer(beside[:, lead], mix / mix[lead]), lead, axis=1))
    every = np.hstack(rows)
    return model.test(every[:, every.any(axis=0)])


def _line(fit: Fitted, predictor: Covariate, shapes: Sequence[Product]) -> Floats | None:
    """The mix of these shapes that is a straight line in the predictor, if there is one."""
    layout, node = fit.design.layout, predictor.node
    for index in predictor.variables:
        if layout.variables[index].node == node and frozenset({(index, 0)}) in shapes:
            return np.array([shape == {(index, 0)} for shape in shapes], dtype=float)
    x = scattered(*fit.tally.extents[node])
    scope = specimen(fit.design, fit.tally, len(x)).given({node: x})
    values = {
        (index, choice): column
        for index in predictor.variables
        for choice, column in zip(
            layout.choices(index), columns_at(scope, layout, index).T, strict=True
        )
    }
    table = np.array([np.prod([values[pick] for pick in shape], axis=0) for shape in shapes]).T
    if not np.isfinite(table).all():
        return None
    table, x = table - table.mean(axis=0), x - x.mean()
    lengths = np.linalg.norm(table, axis=0)
    lengths[lengths == 0] = 1
    mix = np.linalg.lstsq(table / lengths, x)[0]
    mix = np.where(abs(mix) > 1e-9 * abs(mix).max(), mix, 0) / lengths
    return mix if np.linalg.norm(table @ mix - x) < 1e-7 * np.linalg.norm(x) else None
