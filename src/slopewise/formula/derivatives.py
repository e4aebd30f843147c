"""Exact derivatives of an expression, as further expressions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from slopewise.formula.functions import COMPARISONS, SIGNATURES, arguments
from slopewise.formula.parser import parse_expression
from slopewise.formula.syntax import Call, Name, Node, Number, Sum, names_in

ZERO, ONE = Number(0), Number(1)

# With respect to the first argument, u, and to any second, v.
_PARTIALS = {
    "(": ("1",),
    "+": ("1",),
    "-": ("-1",),
    "*": ("v", "u"),
    "/": ("1 / v", "-(u / v) / v"),
    "^": ("v * u^(v - 1)", "u^v * log(u)"),
    "exp": ("exp(u)",),
    "log": ("1 / u",),
    "log2": ("1 / log(2) / u",),
    "log10": ("1 / log(10) / u",),
    "log1p": ("1 / (1 + u)",),
    "sqrt": ("0.5 / sqrt(u)",),
    "sin": ("cos(u)",),
    "cos": ("-sin(u)",),
    "tan": ("1 + tan(u)^2",),
    "atan": ("1 / (1 + u^2)",),
    "abs": ("(u >= 0) - (u < 0)",),
    "pmin": ("u <= v", "u > v"),
    "pmax": ("u >= v", "u < v"),
}
# Flat wherever they have a slope at all.
STEPS = (*COMPARISONS, "&", "|", "!")

_parsed = cache(parse_expression)


def derivative(node: Node, name: str) -> Node:
    """By the chain rule. At a corner, such as abs(0), it is the slope on one side."""
    if name not in names_in(node):
        return ZERO
    if isinstance(node, Sum):
        return _sum([derivative(part, name) for part in node.parts], node.signs)
    if not isinstance(node, Call):
        return ONE
    function, operands = positional(node)
    if function in STEPS:
        return ZERO
    if function == "ifelse":
        return Call(function, (operands[0], *(derivative(side, name) for side in operands[1:])))
    if function not in _PARTIALS:
        raise node.span.refusal(
            f"The parameter {name} cannot go inside {function}(), which has no slope to follow."
        )
    given = dict(zip("uv", operands, strict=False))
    terms = [
        _product(substituted(_parsed(partial), given), derivative(operand, name))
        for partial, operand in zip(_PARTIALS[function], operands, strict=True)
    ]
    return _sum(terms, "+" * len(terms))


def positional(call: Call) -> tuple[str, tuple[Node, ...]]:
    """The same call in its plainest form, with no named arguments."""
    if not call.function[0].isalpha():
        return call.function, call.arguments
    given = arguments(call)
    if call.function in ("I", "as.numeric"):
        return "(", (given["x"],)
    if call.function == "log" and "base" in given:
        return "/", (Call("log", (given["x"],)), Call("log", (given["base"],)))
    required, optional = SIGNATURES[call.function]
    return call.function, tuple(given[name] for name in required + optional if name in given)


def substituted(node: Node, given: Mapping[str, Node]) -> Node:
    """With expressions in place of names."""
    if isinstance(node, Name):
        return given.get(node.name, node)
    if isinstance(node, Sum):
        return replace(node, parts=tuple(substituted(part, given) for part in node.parts))
    if isinstance(node, Call):
        return replace(node, arguments=tuple(substituted(one, given) for one in node.arguments))
    return node


def _product(left: Node, right: Node) -> Node:
    if ZERO in (left, right):
        return ZERO
    return right if left == ONE else left if right == ONE else Call("*", (left, right))


def _sum(parts: Sequence[Node], signs: str) -> Node:
    terms = [(sign, part) for sign, part in zip(signs, parts, strict=True) if part != ZERO]
    if not terms:
        return ZERO
    (sign, first), *rest = terms
    first = first if sign == "+" else Call("-", (first,))
    if not rest:
        return first
    return Sum((first, *(part for _, part in rest)), "+" + "".join(sign for sign, _ in rest))
