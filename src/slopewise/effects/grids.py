"""Rows of the model at chosen values, with the other predictors averaged out.

Each function returns rows side by side, as `MeanModel.estimates` takes them.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from slopewise.design.design import Design, offset_of
from slopewise.design.layout import Layout
from slopewise.design.rows import Extent, Rows
from slopewise.design.sample import THINNED_ROWS
from slopewise.design.tally import Tally
from slopewise.effects.model import Coordinates, Fitted
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.kinds import kind_of
from slopewise.formula.parser import parse_expression
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Name, Node, names_in, spell
from slopewise.formula.values import Coded, Value
from slopewise.numerics.arrays import Floats
from slopewise.numerics.matrix import Matrix
from slopewise.numerics.quantiles import quantiles
from slopewise.numerics.twofold import Numbers, Twofold
from slopewise.tables.source import pieces_of

# For each of some columns or factor variables, its value in each of several settings.
Settings: TypeAlias = Mapping[Node, Sequence[float] | Sequence[str]]


def predictor_named(design: Design, text: str, option: str) -> Node:
    """The factor or numeric column that an option names: `stage` will do for factor(stage)."""
    variables = design.layout.variables
    for fold in (str, str.casefold):
        for name in (name for name in design.predictors if fold(name) == fold(text)):
            readers = [variable for variable in variables if name in variable.columns]
            only_factor = len(readers) == 1 and readers[0].role == "factor"
            return readers[0].node if only_factor else Name(name)
    try:
        node = parse_expression(text)
    except SlopewiseError:
        node = None
    if node is not None and node in design.terms.variables:
        return node
    advice = suggestion(text, design.predictors, "predictors")
    raise SlopewiseError(f"The model has no predictor '{text}'. {advice}", option)


def levels_of(design: Design, node: Node) -> tuple[str, ...]:
    """Empty unless the node is a factor of the model."""
    variables = design.terms.variables
    return design.layout.levels[variables.index(node)] if node in variables else ()


def moments_of(fit: Fitted, node: Node) -> tuple[float, float] | None:
    """The weighted mean and SD of a number, if the summary holds it as a column."""
    layout, summary = fit.design.layout, fit.summary
    column = (
        -1
        if node == layout.terms.outcome and not layout.terms.offsets
        else layout.own_columns.get(node)
    )
    if column is None:
        return None
    gap = summary.products[0, column] / summary.weight
    variance = summary.products[column, column] / summary.weight - gap**2
    return float(summary.origin[column] + gap), math.sqrt(max(variance, 0))


def has_two_values(fit: Fitted, node: Node) -> bool:
    """Only then does the variance reach the most that the mean and the range allow."""
    if (moments := moments_of(fit, node)) is None or node not in fit.tally.extents:
        return False
    (mean, spread), (low, high) = moments, fit.tally.extents[node]
    return math.isclose(spread**2, (mean - low) * (high - mean), rel_tol=1e-9)


def typical_values(fit: Fitted, node: Node) -> list[float]:
    """Low, middling and high values, rounded; or both values of a column that has only two.

    They are the mean and one SD either side where the summary has those, and otherwise quartiles.
    """
    low, high = fit.tally.extents.get(node, (-math.inf, math.inf))
    if has_two_values(fit, node):
        return [low, high]
    if moments := moments_of(fit, node):
        values = [moments[0] + side * moments[1] for side in (-1, 0, 1)]
    else:
        rows = fit.rows_for(spell(node)).thinned
        values = quantiles(rows.scope.numbers(node), rows.counts, [0.25, 0.5, 0.75])
    if not values[0] < values[2]:
        return [low, high]
    return rounded_within(values, (values[2] - values[0]) / 4, low, high)


def is_straight(fit: Fitted, node: Node, held: Collection[Node] = ()) -> bool:
    """Whether the model is a straight line in this number, whatever the other predictors are."""
    layout, columns = fit.design.layout, set(names_in(node))
    readers = {k for k, v in enumerate(layout.variables) if _moves(v.node, columns, held)}
    if any(len(readers.intersection(term)) > 1 for term in layout.terms.terms):
        return False
    computed = [layout.variables[k] for k in readers if layout.variables[k].node != node]
    offsets = [offset for offset in layout.terms.offsets if _moves(offset, columns, held)]
    if any(variable.role == "factor" for variable in computed):
        return False
    expressions = [*(variable.node for variable in computed), *offsets]
    if not expressions:
        return True
    x = scattered(*fit.tally.extents[node])
    # Any other number that an expression reads is set away from 0, which would hide its shape.
    others = {
        Name(name): np.full(len(x), low + 0.618 * (high - low))
        for name, (low, high) in fit.design.ranges.items()
        if name in names_in(*expressions)
    }
    scope = specimen(fit.design, fit.tally, len(x)).given(others | {node: x})
    for expression in expressions:
        values = np.atleast_2d(scope.numbers(expression))
        chord = values[:, :1] + (values[:, -1:] - values[:, :1]) * (x - x[0]) / (x[-1] - x[0] or 1)
        if not abs(values - chord).max() <= 1e-10 * np.ptp(values):
            return False
    return True


def _moves(node: Node, moved: set[str], held: Collection[Node]) -> bool:
    return node not in held and not moved.isdisjoint(names_in(node))


def compared_rows(
    fit: Fitted, settings: Settings, changing: Node, held: Collection[Node] = ()
) -> Numbers:
    """Rows whose *differences* are those of `averaged_rows`, between settings of `changing`.

    If the terms that it enters read nothing but the settings, any one row stands for them all.
    """
    terms, moved = fit.design.terms, set(names_in(changing))
    moving = {node for node in (*terms.variables, *terms.offsets) if _moves(node, moved, held)}
    fixed = moved | {node.name for node in settings if isinstance(node, Name)}
    products = [[terms.variables[index] for index in term] for term in terms.terms]
    entered = [nodes for nodes in products if moving.intersection(nodes)]
    others = {node for nodes in entered for node in nodes} | moving.intersection(terms.offsets)
    count = len(next(iter(settings.values())))
    scope = _given(specimen(fit.design, fit.tally, count), bound_values(fit.design, settings), held)
    if any(n in held or not fixed.issuperset(names_in(n)) for n in others - settings.keys()):
        rows = _from_summary(fit, scope, moving, moved) if len(settings) == 1 else None
        return averaged_rows(fit, settings, held) if rows is None else rows
    blocks = [
        Twofold.of(matrix.full()) for _, matrix in _matrices(fit.design, scope, fit.coordinates)
    ]
    return _beside(blocks, fit)


def _from_summary(fit: Fitted, scope: Scope, nodes: set[Node], moved: set[str]) -> Floats | None:
    """The mean of x × z at a given x is x times the mean of z, which the summary may hold."""
    layout = fit.design.layout
    moving = [k for k, node in enumerate(layout.terms.variables) if node in nodes]
    entangled = not moved.issuperset(names_in(*nodes))
    if (
        entangled
        or layout.terms.offsets
        or fit.design.has_precision_weights
        or fit.coordinates.delicate
    ):
        return None
    parts = layout.ingredients
    means = dict(zip(parts, fit.summary.means, strict=False))
    own = {
        k: dict(zip(layout.choices(k), columns_at(scope, layout, k).T, strict=True)) for k in moving
    }
    rows = np.zeros((layout.width, scope.height))
    for column, part in enumerate(parts):
        if factors := [own[k][pick] for k, pick in part if k in own]:
            if (rest := frozenset(pair for pair in part if pair[0] not in own)) not in means:
                return None
            rows[column] = means[rest] * np.prod(factors, axis=0)
    return rows


def columns_at(scope: Scope, layout: Layout, index: int) -> Floats:
    """A variable's columns, or a dummy for each of its levels, for each of the scope's rows."""
    node, levels = layout.terms.variables[index], layout.levels[index]
    if not levels:
        return np.atleast_2d(scope.numbers(node)).T
    codes = scope.categories(node).recoded({level: k for k, level in enumerate(levels)}, 0)
    return np.eye(len(levels))[codes]


def averaged_rows(fit: Fitted, settings: Settings, held: Collection[Node] = ()) -> Numbers:
    """For each setting, the mean row when every row of the sample is given that setting.

    Variables and offsets that are `held` keep their values, even if they read a column that is set.
    """
    design, coordinates = fit.design, fit.coordinates
    count = len(next(iter(settings.values())))

    def totals(rows: Rows) -> Twofold:
        total, weights = Twofold.of(np.zeros((design.layout.width, count))), _people(design, rows)
        for index in range(count):
            one = bound_values(
                design, {node: [values[index]] for node, values in settings.items()}, len(rows)
            )
            for part, matrix in _matrices(design, _given(rows.scope, one, held), coordinates):
                total[:, index] += matrix.total(weights[part])
        return total

    total = fit.rows_for("An average over the rows").scan(totals)
    return _beside([total * (1 / total.high[0])], fit)


def product_rows(layout: Layout, weights: Mapping[int, Floats], terms: Collection[int]) -> Floats:
    """Rows in which each variable takes `weights` over its levels or columns. Only `terms` fill."""
    count = max(map(len, weights.values()), default=1)
    rows = np.zeros((layout.width, count))
    for term in terms:
        block = np.ones((1, count))
        for index in layout.terms.terms[term]:
            own = weights[index][:, layout.dropped[term].get(index, 0) :].T
            block = (own[:, None] * block).reshape(-1, count)
        rows[layout.spans[term]] = block
    return rows


def variable_means(fit: Fitted) -> dict[int, Floats]:
    """The mean of each column of each numeric variable."""
    numeric = {k: v.node for k, v in enumerate(fit.design.layout.variables) if v.role != "factor"}
    return dict(zip(numeric, means_of(fit, list(numeric.values())), strict=True))


def specimen(design: Design, tally: Tally, copies: int) -> Scope:
    mask, row = design.mask, tally.specimen
    frame = pl.DataFrame({"x": [0.0]}) if row is None else row
    return Scope(frame[[0] * copies], mask.selection.kinds, mask.learned, mask.selection.derived)


def means_of(fit: Fitted, nodes: Sequence[Node]) -> list[Floats]:
    if not nodes:
        return []
    design = fit.design

    def totals(rows: Rows) -> list[Floats]:
        weights = _people(design, rows)
        values = (np.atleast_2d(rows.scope.numbers(node)) for node in nodes)
        return [weights.sum(keepdims=True), *(np.nan_to_num(value) @ weights for value in values)]

    size, *sums = fit.rows_for("An average").scan(totals, lambda a, b: list(map(np.add, a, b)))
    return [total / size for total in sums]


def _people(design: Design, rows: Rows) -> Floats:
    """How many people each row stands for. Precision weights say nothing about that."""
    if design.has_precision_weights or rows.weights is None:
        return np.ones(len(rows))
    return rows.weights


def bound_values(
    design: Design, settings: Mapping[Node, Sequence[Any]], copies: int = 1
) -> dict[Node, Value]:
    """The settings as a scope holds them, each repeated `copies` times."""
    bound: dict[Node, Value] = {}
    for node, values in settings.items():
        kind = kind_of(node, design.mask.selection.kinds)
        if kind == "text":
            bound[node] = Coded(np.arange(len(values)).repeat(copies), values)
        else:
            numbers = [{"FALSE": 0, "TRUE": 1}.get(value, value) for value in values]
            bound[node] = np.array(numbers, dtype=float).repeat(copies)
    return bound


def _given(scope: Scope, bound: Mapping[Node, Value], held: Collection[Node]) -> Scope:
    return scope.given({**{node: scope.value(node) for node in held}, **bound})


def _matrices(
    design: Design, scope: Scope, coordinates: Coordinates
) -> Iterator[tuple[slice, Matrix]]:
    """Shifted, and with minus the offset as their outcome, so that their values include it."""
    offset = np.zeros(scope.height) - offset_of(design.terms, scope)
    for part, matrix in design.layout.matrices(scope, offset, coordinates.delicate):
        yield part, matrix.shifted(coordinates.origin)


def _beside(blocks: Sequence[Twofold], fit: Fitted) -> Numbers:
    high = np.concatenate([block.high for block in blocks], axis=1)
    if not fit.coordinates.delicate:
        return high
    return Twofold(high, np.concatenate([block.low for block in blocks], axis=1))


def scattered(low: float, high: float) -> Floats:
    """Rising values from one end to the other, at no even spacing that a step could match."""
    inner = np.sort(np.arange(1, 200) * math.sqrt(2) % 1)
    return np.concatenate([[low], low + (high - low) * inner, [high]])


def rounded_within(values: Iterable[float], spacing: float, low: float, high: float) -> list[float]:
    """Each value once, in order, to the decimal place of `spacing`, and from `low` to `high`."""
    digits = -math.floor(math.log10(spacing))
    return sorted({min(max(round(float(value), digits), low), high) for value in values})


def groups_of(fit: Fitted, node: Node) -> Sequence[str] | Sequence[float]:
    """A factor's levels, or the values of a number that has only two."""
    return levels_of(fit.design, node) or (
        fit.tally.extents[node] if has_two_values(fit, node) else ()
    )


def extents_by(fit: Fitted, number: Node, grouping: Node) -> dict[Any, Extent]:
    """The least and greatest value of a number in each of `groups_of` another predictor."""
    groups, levels = groups_of(fit, grouping), levels_of(fit.design, grouping)
    places = {level: place for place, level in enumerate(levels)}

    def lows(rows: Rows) -> Floats:
        """Of the number, and of minus the number."""
        if levels:
            codes = rows.scope.categories(grouping).recoded(places, 0)
        else:
            codes = (rows.scope.numbers(grouping) == groups[1]).astype(np.intp)
        values, least = rows.scope.numbers(number), np.full((2, len(groups)), np.inf)
        np.fmin.at(least[0], codes, values)
        np.fmin.at(least[1], codes, -values)
        return least

    every = fit.rows_for("A comparison of groups").each(lows)
    least, negated = reduce(np.minimum, every).tolist()
    return {group: (a, -b) for group, a, b in zip(groups, least, negated, strict=True)}


def thinned(fit: Fitted) -> Fitted:
    """In a three-way interaction, each point of a curve is an average over the rows.

    Some thousands of them give its shape to within a line's width, in a fraction of the time.
    """
    if fit.sample is None or fit.tally.rows <= THINNED_ROWS:
        return fit
    source = replace(fit.sample.source, pieces=pieces_of(fit.sample.thinned.block))
    return fit.on(replace(fit.sample, source=source))
