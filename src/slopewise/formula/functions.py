"""The fixed list of functions, with their arguments."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import suggestion
from slopewise.formula.syntax import Call, Node

# Functions of numbers, row by row. Their arguments have no names.
MATHS: Mapping[str, Callable[..., Any]] = {
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "atan": np.arctan,
    "floor": np.floor,
    "ceiling": np.ceil,
}
STATISTICS = ("mean", "median", "sd", "min", "max", "quantile")
BASES = ("poly", "ns", "bs")
COMPARISONS: Mapping[str, Callable[..., Any]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


class Signature(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


SIGNATURES: Mapping[str, Signature] = {
    **dict.fromkeys([*MATHS, "I", "offset", "is.na", "as.numeric", "as.factor"], Signature(("x",))),
    **dict.fromkeys(STATISTICS, Signature(("x",), ("na.rm",))),
    "quantile": Signature(("x",), ("probs", "na.rm")),
    "seq": Signature(("from", "to"), ("by", "length.out")),
    "log": Signature(("x",), ("base",)),
    "round": Signature(("x",), ("digits",)),
    "pmin": Signature(("x", "y")),
    "pmax": Signature(("x", "y")),
    "ifelse": Signature(("test", "yes", "no")),
    "factor": Signature(("x",), ("levels", "labels")),
    "relevel": Signature(("x", "ref")),
    "cut": Signature(("x", "breaks"), ("labels", "include.lowest", "right")),
    "scale": Signature(("x",), ("center", "scale")),
    "poly": Signature(("x",), ("degree", "raw")),
    "ns": Signature(("x",), ("df", "knots", "intercept", "Boundary.knots")),
    "bs": Signature(("x",), ("df", "knots", "degree", "intercept", "Boundary.knots")),
}
_OTHER_NAMES = {"ln": "log", "C": "factor", "np.log": "log", "center": "scale", "rcs": "ns"}


def arguments(call: Call) -> dict[str, Node]:
    """The call's arguments by name, matched as R does: named ones first, the rest in order."""
    name = call.function
    if name not in SIGNATURES:
        advice = suggestion(_OTHER_NAMES.get(name, name), SIGNATURES, "functions")
        raise call.span.refusal(f"There is no function '{name}'. {advice}")
    required, optional = SIGNATURES[name]
    given = dict(call.keywords)
    free = [parameter for parameter in required + optional if parameter not in given]
    for keyword in given:
        if keyword not in required + optional:
            advice = suggestion(keyword, required + optional, "arguments")
            raise call.span.refusal(f"{name}() has no argument '{keyword}'. {advice}")
    given.update(zip(free, call.arguments, strict=False))
    if len(given) < len(call.arguments) + len(call.keywords) or not given.keys() >= set(required):
        also = f", and optionally {', '.join(optional)}" if optional else ""
        raise call.span.refusal(f"{name}() takes {', '.join(required)}{also}.")
    return given


def quantile_breaks(call: Call) -> Call | None:
    """The quantile() that gives cut() its breaks, if one does."""
    breaks = arguments(call)["breaks"] if call.function == "cut" else None
    return breaks if isinstance(breaks, Call) and breaks.function == "quantile" else None
