"""A design as JSON. It holds level names, ranges and what transforms learned, but no rows."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from slopewise.design.design import Design
from slopewise.design.layout import layout_of
from slopewise.design.naming import Naming
from slopewise.design.rows import Mask, Weighting
from slopewise.design.selection import KEPT_OPTIONS, Selection
from slopewise.design.variables import Variable
from slopewise.formula.kinds import kind_of
from slopewise.formula.parser import parse_expression
from slopewise.formula.scope import Learned
from slopewise.formula.syntax import names_in, spell
from slopewise.formula.terms import Terms
from slopewise.numerics.arrays import Floats
from slopewise.request.base import Request


def design_to_json(design: Design) -> dict[str, Any]:
    """--where and --exclude stay out: prediction has no use for them, and they may name people."""
    terms, mask, selection = design.terms, design.mask, design.mask.selection
    weighting = mask.weighting
    nodes = [
        terms.outcome,
        *terms.variables,
        *terms.offsets,
        *([weighting.node] if weighting else []),
    ]
    used = set(names_in(*nodes))
    for name, (node, _) in reversed(list(selection.derived.items())):
        used.update(names_in(node) if name in used else ())
    return {
        "outcome": spell(terms.outcome),
        "variables": [spell(node) for node in terms.variables],
        "levels": [list(levels) for levels in design.layout.levels],
        "terms": [list(term) for term in terms.terms],
        "offsets": [spell(node) for node in terms.offsets],
        "intercept": terms.intercept,
        "weights": weighting and {"kind": weighting.kind, "expression": spell(weighting.node)},
        "columns": {name: kind for name, kind in selection.kinds.items() if name in used},
        "derived": [
            {"name": name, "expression": spell(node), "learned": _learned_to_json(learned)}
            for name, (node, learned) in selection.derived.items()
            if name in used
        ],
        "learned": _learned_to_json(mask.learned),
        "reading": dict(selection.reading),
        "ranges": {name: list(ends) for name, ends in design.ranges.items()},
        **({"bounds": True} if design.bounds else {}),
        "labels": {name: text for name, text in design.naming.labels.items() if name in used},
        "units": {name: text for name, text in design.naming.units.items() if name in used},
    }


def design_from_json(saved: Mapping[str, Any]) -> Design:
    derived = {
        item["name"]: (parse_expression(item["expression"]), _learned(item["learned"]))
        for item in saved["derived"]
    }
    reading = Request.make(**{name: saved["reading"].get(name) for name in KEPT_OPTIONS}).chosen()
    selection = Selection(dict(saved["columns"]), derived, None, reading)
    learned = _learned(saved["learned"])
    terms = Terms(
        parse_expression(saved["outcome"]),
        tuple(map(parse_expression, saved["variables"])),
        tuple(tuple(map(int, term)) for term in saved["terms"]),
        tuple(map(parse_expression, saved["offsets"])),
        bool(saved["intercept"]),
    )
    weights = saved["weights"]
    weighting = weights and Weighting(weights["kind"], parse_expression(weights["expression"]))
    known = {name: kind for name, kind in selection.kinds.items() if name not in derived}
    for name, (node, _) in derived.items():  # in order, so that none can refer to itself
        known[name] = kind_of(node, known)
    for node in (terms.outcome, *terms.offsets, *([weighting.node] if weighting else [])):
        kind_of(node, known)
    variables = tuple(Variable.of(node, selection, learned) for node in terms.variables)
    levels = tuple(tuple(map(str, labels)) for labels in saved["levels"])
    return Design(
        Mask(selection, learned, (terms.outcome, *terms.variables), weighting),
        layout_of(terms, variables, levels),
        {name: (float(low), float(high)) for name, (low, high) in saved["ranges"].items()},
        Naming(*({str(k): str(v) for k, v in saved[key].items()} for key in ("labels", "units"))),
        bounds=saved.get("bounds") is True,
    )


def _learned_to_json(learned: Learned) -> dict[str, list[float | str]]:
    """JSON has no infinity, which cut()'s breaks may hold."""
    return {
        call: [x if math.isfinite(x) else str(x) for x in values]
        for call, values in learned.items()
    }


def _learned(saved: Mapping[str, Any]) -> Learned:
    return {call: [float(value) for value in values] for call, values in saved.items()}


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def number(saved: float | None) -> float:
    return math.nan if saved is None else float(saved)


def array(saved: object, *shape: int) -> Floats:
    values = np.array(saved, dtype=float).reshape(shape)
    if not np.isfinite(values).all():
        raise ValueError("a number is missing")
    return values
