"""Recognise a logarithm, whose effects are read as ratios."""

import math
from typing import NamedTuple

from slopewise.formula.functions import arguments
from slopewise.formula.scope import setting
from slopewise.formula.syntax import Call, Node, unwrapped

_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}


class Logarithm(NamedTuple):
    inner: Node
    base: float


def before_log(node: Node) -> Node:
    """What the node is the logarithm of, or else the node itself."""
    return log.inner if (log := logarithm(node)) else node


def logarithm(node: Node) -> Logarithm | None:
    call = unwrapped(node)
    if not isinstance(call, Call) or call.function not in _BASES:
        return None
    given = arguments(call)
    base = setting(given, "base", _BASES[call.function])
    return Logarithm(given["x"], base) if base > 1 else None
