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
    baselines = [node for node in plain if _is_baseline(fit, node)]
    positive = all(extents[node][0] > 0 for node in (terms.outcome, *baselines))
    candidates: list[tuple[Node, list[Node]]] = []
    if positive and not (
        logarithm(outcome)
        or has_two_values(fit, terms.outcome)
        or terms.offsets
        or fit.request.weights
    ):
        logged = Call("log", (outcome,))
        candidates.append((logged, baselines))
        if not set(skewed) <= set(baselines):
            candidates.append((logged, [node for node in plain if node in (*skewed, *baselines)]))
    if others := [node for node in skewed if node not in baselines]:
        candidates.append((terms.outcome, others))
    for left, nodes in candidates:
        swaps = {node: Call("log", (node,)) for node in nodes}
        yield swapped(replace(terms, outcome=left), swaps).spelt(), tuple(nodes)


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


def _is_baseline(fit: LinearFit, node: Node) -> bool:
    """The outcome's own measure on another occasion, by its name or by being so like it."""
    outcome = fit.design.terms.outcome
    own, other = moments_of(fit, outcome), moments_of(fit, node)
    if not (own and other and own[0] > 0 and own[1] > 0 and other[0] > 0 and other[1] > 0):
        return False
    level, spread = (abs(math.log(a / b)) for a, b in zip(own, other, strict=True))
    products = fit.summary.centred()[fit.design.layout.own_columns[node], -1]
    correlation = products / fit.summary.weight / (own[1] * other[1])
    if isinstance(outcome, Name) and isinstance(node, Name):
        stem, other_stem = (_OCCASION.sub("", one.name.casefold()) for one in (outcome, node))
        if other_stem in ("", stem) and level < math.log(5) and correlation > 0.1:
            return True
    return level < math.log(1.25) and spread < math.log(1.5) and correlation > 0.5
