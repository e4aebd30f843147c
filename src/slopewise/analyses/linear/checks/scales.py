"""The formulas that take logarithms: of the outcome, of skewed predictors, or of both."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.grids import has_two_values, moments_of
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Call, Name, Node, unwrapped
from slopewise.formula.terms import Terms

_OCCASION = re.compile(
    r"baseline|base|pre|post|before|after|initial|final|follow_?up|start|end|first|last|week|month|"
    r"year|day|visit|(?<![a-z])(bl|fu|[tvwm](?=\d))(?![a-z])|[\W\d_]"
)


def logged_formulas(fit: LinearFit) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Each with the predictors that it logs. An outcome takes its baseline with it."""
    terms, extents = fit.design.terms, fit.tally.extents
    outcome = unwrapped(terms.outcome)
    plain = [node for node in terms.variables if _is_plain(fit, node)]
    skewed = [node for node in plain if _is_skewed(fit, node)]
    baselines = [node for node in plain if _is_named_alike(fit, node)]
    alike = [node for node in plain if _is_alike(fit, node) and extents[node][0] > 0]
    positive = all(extents[node][0] > 0 for node in (terms.outcome, *baselines))
    candidates: dict[tuple[Node, tuple[Node, ...]], None] = {}
    if positive and not (
        logarithm(outcome)
        or has_two_values(fit, terms.outcome)
        or terms.offsets
        or fit.request.weights
    ):
        # What only resembles a baseline is tried both ways. Of equals, the first is chosen.
        for more in (alike, [], [*alike, *skewed]):
            nodes = tuple(node for node in plain if node in (*baselines, *more))
            candidates[Call("log", (outcome,)), nodes] = None
    if others := tuple(node for node in skewed if node not in baselines):
        candidates[terms.outcome, others] = None
    for left, nodes in candidates:
        swaps = {node: Call("log", (node,)) for node in nodes}
        yield swapped(replace(terms, outcome=left), swaps).spelt(), nodes


def swapped(terms: Terms, swaps: Mapping[Node, Node]) -> Terms:
    variables = tuple(swaps.get(node, node) for node in terms.variables)
    first = [variables.index(node) for node in variables]
    merged = {tuple(dict.fromkeys(first[index] for index in term)): None for term in terms.terms}
    return replace(terms, variables=variables, terms=tuple(merged))


def _is_plain(fit: LinearFit, node: Node) -> bool:
    """A column of numbers that the model reads only as it stands."""
    if not isinstance(node, Name) or moments_of(fit, node) is None or has_two_values(fit, node):
        return False
    readers = sum(node.name in variable.columns for variable in fit.design.layout.variables)
    return readers == 1 and node in fit.tally.extents


def _is_skewed(fit: LinearFit, node: Node) -> bool:
    (mean, _), (low, high) = moments_of(fit, node) or (0, 0), fit.tally.extents[node]
    return low > 0 and high > 10 * low and high - mean > 2 * (mean - low)


def _is_named_alike(fit: LinearFit, node: Node) -> bool:
    """As bili0 is to bili1, or baseline to anything: the same measure on another occasion."""
    outcome = fit.design.terms.outcome
    if not (isinstance(outcome, Name) and isinstance(node, Name)):
        return False
    stem, other = (_OCCASION.sub("", one.name.casefold()) for one in (outcome, node))
    level, _, correlation = _likeness(fit, node)
    return other in ("", stem) and level < 5 and correlation > 0.1


def _is_alike(fit: LinearFit, node: Node) -> bool:
    level, spread, correlation = _likeness(fit, node)
    return level < 1.25 and spread < 1.5 and correlation > 0.5


def _likeness(fit: LinearFit, node: Node) -> tuple[float, float, float]:
    """How many fold its mean and SD differ from the outcome's, and their correlation."""
    own, other = moments_of(fit, fit.design.terms.outcome), moments_of(fit, node)
    if not own or not other or min(*own, *other) <= 0:
        return math.inf, math.inf, 0
    level, spread = (max(a / b, b / a) for a, b in zip(own, other, strict=True))
    products = fit.summary.centred()[fit.design.layout.own_columns[node], -1]
    return level, spread, products / fit.summary.weight / (own[1] * other[1])
