"""A design as JSON. It holds level names, ranges and what transforms learned, but no rows."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from slopewise.design.design import Design
from slopewise.design.layout import layout_of
from slopewise.design.naming import Naming
from slopewise.design.rows import Mask, Weighting
from slopewise.design.selection import COLUMN_OPTIONS, KEPT_OPTIONS, Selection
from slopewise.design.variables import Variable
from slopewise.formula.kinds import kind_of
from slopewise.formula.parser import parse_expression
from slopewise.formula.scope import Learned, Scope
from slopewise.formula.syntax import Name, Node, names_in, spell
from slopewise.formula.terms import Terms
from slopewise.numerics.arrays import Floats
from slopewise.request.base import Request
from slopewise.tables.cells.text import name_key

_DTYPES = {"number": pl.Float64, "logical": pl.Boolean, "date": pl.Date, "text": pl.String}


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
        "reading": _reading_to_json(selection.reading, used),
        "ranges": {name: list(ends) for name, ends in design.ranges.items()},
        **({"bounds": True} if design.bounds else {}),
        "labels": {name: text for name, text in design.naming.labels.items() if name in used},
        "units": {name: text for name, text in design.naming.units.items() if name in used},
    }


def _reading_to_json(reading: Mapping[str, Any], used: set[str]) -> dict[str, Any]:
    """What was said of columns that the model does not use stays out."""
    keys = set(map(name_key, used))
    keys |= {name_key(old) for old, new in reading.get("rename", ()) if name_key(new) in keys}
    kept = dict(reading)
    for option in COLUMN_OPTIONS:
        kept[option] = tuple(one for one in reading.get(option, ()) if name_key(one[0]) in keys)
    saved = Request(**kept).to_dict()
    return {option: saved[option] for option in KEPT_OPTIONS if option in saved}


def design_from_json(saved: Mapping[str, Any]) -> Design:
    """Damage raises whichever built-in error it first runs into."""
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
    weighting = None
    if weights is not None:
        weighting = Weighting(weights["kind"], parse_expression(weights["expression"]))
    _require_kinds(
        selection, (terms.outcome, *terms.offsets, *([weighting.node] if weighting else []))
    )
    variables = tuple(Variable.of(node, selection, learned) for node in terms.variables)
    levels = tuple(tuple(map(str, labels)) for labels in saved["levels"])
    design = Design(
        Mask(selection, learned, (terms.outcome, *terms.variables), weighting),
        layout_of(terms, variables, levels),
        {name: (float(low), float(high)) for name, (low, high) in saved["ranges"].items()},
        Naming(*({str(k): str(v) for k, v in saved[key].items()} for key in ("labels", "units"))),
        bounds=saved.get("bounds") is True,
    )
    _require_consistent(design)
    return design


def _require_kinds(selection: Selection, numbers: tuple[Node, ...]) -> None:
    kinds, derived = selection.kinds, selection.derived
    require(all(kind in _DTYPES for kind in kinds.values()), "a column is of no known kind")
    known = {name: kind for name, kind in kinds.items() if name not in derived}
    for name, (node, _) in derived.items():  # in order, so that none can refer to itself
        known[name] = kind_of(node, known)
    require(known == kinds, "a derived column is not of its kind")
    kinds_of_numbers = {kind_of(node, kinds) for node in numbers}
    require(kinds_of_numbers.isdisjoint({"text", "basis"}), "a number is needed")


def _require_consistent(design: Design) -> None:
    """What would otherwise fail in the middle of a prediction."""
    layout, kinds = design.layout, design.mask.selection.kinds
    places = set(range(len(layout.variables)))
    for term in design.terms.terms:
        require(0 < len(term) == len(places.intersection(term)), "a term has no variable")
    for variable, levels in zip(layout.variables, layout.levels, strict=True):
        require(bool(levels) == (variable.role == "factor"), f"{variable.name} has wrong levels")
        require(len(set(levels)) == len(levels), f"{variable.name} has a level twice")
    for name, ends in design.ranges.items():
        is_sound = name in design.predictors and kinds[name] != "text" and ends[0] <= ends[1]
        is_on_calendar = kinds[name] != "date" or max(map(abs, ends)) < 1e8
        require(is_sound and is_on_calendar, f"{name} has a wrong range")
    scope, weighting = blank_row(design), design.mask.weighting
    derived = map(Name, design.mask.selection.derived)
    for node in (*derived, *design.terms.offsets, *([weighting.node] if weighting else [])):
        scope.value(node)
    for variable in layout.variables:
        value = scope.value(variable.node)
        is_whole = variable.role != "basis" or len(np.asarray(value)) == variable.width
        require(is_whole, f"{variable.name} has the wrong number of columns")


def blank_row(design: Design) -> Scope:
    """One row of missing values. Working an expression out on it shows that nothing is lacking."""
    selection = design.mask.selection
    columns = (pl.Series(name, [None], _DTYPES[kind]) for name, kind in selection.kinds.items())
    return Scope(pl.DataFrame(columns), selection.kinds, design.mask.learned, selection.derived)


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _learned_to_json(learned: Learned) -> dict[str, list[float | str]]:
    """JSON has no infinity, which cut()'s breaks may hold."""
    return {
        call: [x if math.isfinite(x) else str(x) for x in values]
        for call, values in learned.items()
    }


def _learned(saved: Mapping[str, Any]) -> Learned:
    breaks = (values for call, values in saved.items() if call.startswith("cut("))
    require(all(len(values) > 1 for values in breaks), "cut() lacks its breaks")
    return {call: [float(value) for value in values] for call, values in saved.items()}


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def number(saved: float | None) -> float:
    """A variance, a count or the like, which is never negative."""
    require(saved is None or 0 <= saved < math.inf, "a number is out of its range")
    return math.nan if saved is None else float(saved)


def array(saved: object, *shape: int) -> Floats:
    values = np.array(saved, dtype=float).reshape(shape)
    if not np.isfinite(values).all():
        raise ValueError("a number is missing")
    return values
