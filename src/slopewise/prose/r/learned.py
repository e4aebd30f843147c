"""Expressions with their knots and centres written in, so that R need not learn them again."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import mul

from slopewise.design.selection import Selection
from slopewise.formula.functions import STATISTICS, arguments
from slopewise.formula.scope import Learned
from slopewise.formula.syntax import Call, Node, Number, Sum, spell
from slopewise.formula.terms import Terms


def as_learned(node: Node, learned: Learned) -> Node:
    """scale(x) becomes scale(x, center = 3.2, scale = 1.1), and mean(x) a number."""
    if isinstance(node, Sum):
        return replace(node, parts=tuple(as_learned(part, learned) for part in node.parts))
    if not isinstance(node, Call):
        return node
    if not (values := learned.get(spell(node))):
        return replace(
            node,
            arguments=tuple(as_learned(one, learned) for one in node.arguments),
            keywords=tuple((name, as_learned(one, learned)) for name, one in node.keywords),
        )
    if node.function in STATISTICS:
        return Call("(", (Number(values[0]),)) if values[0] < 0 else Number(values[0])
    given = arguments(node) | _settings(node.function, values)
    given.pop("df", None)
    return Call(node.function, (as_learned(given.pop("x"), learned),), tuple(given.items()))


def terms_as_learned(terms: Terms, learned: Learned) -> Terms:
    return replace(
        terms,
        outcome=as_learned(terms.outcome, learned),
        variables=tuple(as_learned(node, learned) for node in terms.variables),
        offsets=tuple(as_learned(node, learned) for node in terms.offsets),
    )


def selection_as_learned(selection: Selection) -> Selection:
    def written_in(node: Node, learned: Learned) -> tuple[Node, Learned]:
        return as_learned(node, learned), {}

    derived = {name: written_in(*own) for name, own in selection.derived.items()}
    return replace(
        selection, derived=derived, where=selection.where and written_in(*selection.where)
    )


def _settings(function: str, values: Sequence[float]) -> dict[str, Node]:
    match function:
        case "scale":
            return {"center": Number(values[0]), "scale": Number(values[1])}
        case "cut":
            return {"breaks": _listed(values)}
        case "poly":  # R keeps the squared lengths of polynomials whose leading coefficient is 1
            centres, lengths = values[: len(values) // 2], values[len(values) // 2 :]
            squares = accumulate((length**2 for length in lengths), mul, initial=1.0)
            coefs = (("alpha", _listed(centres)), ("norm2", _listed(squares)))
            return {"degree": Number(len(centres)), "coefs": Call("list", (), coefs)}
    low, *inner, high = values
    return ({"knots": _listed(inner)} if inner else {}) | {"Boundary.knots": _listed([low, high])}


def _listed(values: Iterable[float]) -> Node:
    def one(value: float) -> Node:
        if math.isfinite(value):
            return Number(value)
        return Call("Inf", ()) if value > 0 else Call("-", (Call("Inf", ()),))

    return Call("c", tuple(map(one, values)))
