"""Which values of a predictor to compare, and at which values of one that it interacts with."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from slopewise.design.rows import Extent
from slopewise.effects.covariates import Covariate
from slopewise.effects.grids import (
    extents_by,
    groups_of,
    is_straight,
    levels_of,
    rounded_within,
    typical_values,
)
from slopewise.effects.model import Fitted
from slopewise.effects.shapes import Shape
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, unwrapped

MOST_LEVELS = 8
# A line is read per step, a logarithm per multiple, a curve between values, a factor by level.
Form = Literal["line", "log", "curve", "factor"]
# From one value to another, at a value of the moderator.
Case = tuple[Any, Any, Any]


def is_one_number(fit: Fitted, node: Node) -> bool:
    return isinstance(node, Name) or all(
        v.role == "number" for v in fit.design.layout.variables if v.node == node
    )


def own_sd(fit: Fitted, predictor: Covariate) -> float | None:
    """The SD that the formula divides by, if the predictor is just scale(x)."""
    call = unwrapped(fit.design.terms.variables[min(predictor.variables)])
    if len(predictor.variables) > 1 or not isinstance(call, Call) or call.function != "scale":
        return None
    plain = call.arguments == (predictor.node,) and not call.keywords
    return fit.design.mask.learned[spell(call)][1] if plain else None


def _natural_step(width: float) -> float:
    """One unit, unless that is more than the data spans or a speck beside it."""
    if 1 <= width < 1e5 or not 0 < width < math.inf:
        return 1.0
    return float(10.0 ** math.floor(math.log10(width / (2 if width < 1 else 10))))


def partners_of(fit: Fitted, predictor: Covariate, every: Sequence[Covariate]) -> list[Node]:
    """The predictors that it interacts with."""
    terms = fit.design.terms.terms
    met = {index for term in predictor.reach(fit.design) for index in terms[term]}
    return [p.node for p in every if p != predictor and not met.isdisjoint(p.variables | p.joint)]


def moderator_of(
    fit: Fitted, node: Node, partners: Sequence[Node]
) -> tuple[Node | None, Sequence[Any]]:
    """A lone partner with the few values to split the effects by, or else none."""
    if len(partners) != 1 or set(names_in(node)) & set(names_in(partners[0])):
        return None, [None]
    (partner,) = partners
    givens: Sequence[Any] = levels_of(fit.design, partner)
    if not givens and is_one_number(fit, partner):
        givens = typical_values(fit, partner)
    return (partner, givens) if 0 < len(givens) <= MOST_LEVELS else (None, [None])


def form_of(fit: Fitted, predictor: Covariate, step: float | None) -> Form:
    node = predictor.node
    if levels_of(fit.design, node):
        return "factor"
    if not is_one_number(fit, node):
        return "curve"
    if fit.sample is None or is_straight(fit, node, predictor.held(fit)):
        return "line"
    logs = [logarithm(fit.design.terms.variables[index]) for index in predictor.variables]
    is_log = len(logs) == 1 and logs[0] is not None and logs[0].inner == node
    return "log" if is_log and not step and not predictor.joint else "curve"


def pairs_of(
    fit: Fitted, predictor: Covariate, form: Form, shape: Shape | None, step: float | None
) -> list[tuple[Any, Any]]:
    """The values to compare, each with the one that it is compared to."""
    if form == "factor":
        first, *later = levels = levels_of(fit.design, predictor.node)
        return [(first, level) for level in later if len(levels) <= MOST_LEVELS]
    low, high = fit.tally.extents.get(predictor.node, (0.0, math.inf))
    if form == "line":
        return [(low, low + (step or own_sd(fit, predictor) or _natural_step(high - low)))]
    if form == "log":
        return [(low, low * (2 if high >= 2 * low else 1.1))]
    if shape is None:
        return []
    if step:
        starts = dict.fromkeys(max(min(stop, high - step), low) for stop in shape.stops[:-1])
        return [(start, start + step) for start in starts]
    return list(pairwise(shape.stops))


def cases_of(
    fit: Fitted,
    node: Node,
    form: Form,
    pairs: Sequence[tuple[Any, Any]],
    moderator: Node | None,
    givens: Sequence[Any],
) -> list[Case]:
    """Each pair at each of the moderator's values, as far as its groups have rows there."""
    if moderator and groups_of(fit, node) and not groups_of(fit, moderator):
        extents = extents_by(fit, moderator, node)
        whole = list(extents.values())  # a number with two values is read per step, not by them
        spans = [[extents[one] for one in pair] if form == "factor" else whole for pair in pairs]
        shared = [_in_common(givens, ends) for ends in spans]
        return [(*pair, at) for pair, values in zip(pairs, shared, strict=True) for at in values]
    if moderator and pairs and form == "curve" and groups_of(fit, moderator):
        extents = extents_by(fit, node, moderator)
        clipped = ((np.clip(pair, *extents[at]).tolist(), at) for at in givens for pair in pairs)
        return [(start, end, at) for (start, end), at in clipped if start < end]
    return [(start, end, given) for given in givens for start, end in pairs]


def _in_common(values: Sequence[float], extents: Sequence[Extent]) -> list[float]:
    """Those that lie within every extent or, if hardly any do, others that span what they share."""
    low, high = max(low for low, _ in extents), min(high for _, high in extents)
    if low >= high:
        return [low] if low == high else []
    if len(inside := [value for value in values if low <= value <= high]) > 1:
        return inside
    quarter = (high - low) / 4
    return rounded_within([low + quarter, high - quarter], quarter, low, high)
