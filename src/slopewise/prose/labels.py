"""Readable names for a model's parts: 'race: black vs white' for raceblack."""

from collections.abc import Iterator

from slopewise.design.design import Design
from slopewise.design.naming import Naming
from slopewise.document.numbers import brief
from slopewise.formula.functions import arguments
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, unwrapped
from slopewise.notes import listing

_ONLY_RECODE = ("factor", "as.factor", "relevel", "cut")


def label(node: Node, naming: Naming) -> str:
    """A column's label; an expression as typed, less any I() or factor() round it."""
    node = unwrapped(node)
    while isinstance(node, Call) and node.function in _ONLY_RECODE and node.arguments:
        node = unwrapped(node.arguments[0])
    return naming.label(node.name) if isinstance(node, Name) else spell(node)


def unit(node: Node, naming: Naming) -> str:
    node = unwrapped(node)
    return naming.unit(node.name) if isinstance(node, Name) else ""


def titled(node: Node, naming: Naming) -> str:
    """With its unit, for a table or an axis."""
    name, units = label(node, naming), unit(node, naming)
    return f"{name} ({units})" if units else name


def term_label(design: Design, term: int) -> str:
    return " × ".join(label(v.node, design.naming) for v in design.layout.variables_of(term))


def column_labels(design: Design) -> list[str]:
    """One for each coefficient."""
    layout, labels = design.layout, ["Intercept"]
    for term, picks in layout.columns[1:]:
        parts = []
        for index, pick in zip(layout.terms.terms[term], picks, strict=True):
            variable = layout.variables[index]
            name = label(variable.node, design.naming)
            if isinstance(pick, str):
                versus = f" vs {layout.levels[index][0]}" if layout.dropped[term][index] else ""
                parts.append(f"{name}: {pick}{versus}" if len(picks) == 1 else f"{name}: {pick}")
            elif variable.width > 1:
                parts.append(f"{name} [{pick + 1}]")
            else:
                parts.append(titled(variable.node, design.naming) if len(picks) == 1 else name)
        labels.append(" × ".join(parts))
    return labels[design.shown]


def equation_terms(design: Design) -> list[str | None]:
    """What each coefficient multiplies, such as [race = black]. `None` for the intercept."""
    layout, terms = design.layout, list[str | None]([None])
    for term, picks in layout.columns[1:]:
        parts = []
        for variable, pick in zip(layout.variables_of(term), picks, strict=True):
            if isinstance(pick, str):
                parts.append(f"[{label(variable.node, Naming())} = {pick}]")
            else:
                inner = unwrapped(variable.node)
                compound = len(names_in(inner)) > 1 or " " in spell(inner)
                bracketed = compound and inner is not variable.node
                name = f"({spell(inner)})" if bracketed else label(inner, Naming())
                parts.append(f"{name}[{pick + 1}]" if variable.width > 1 else name)
        terms.append(" × ".join(parts))
    return terms[design.shown]


def basis_phrases(design: Design) -> Iterator[str]:
    """'age as a natural cubic spline with knots at 21 and 25, and boundary knots at 14 and 45'"""
    for variable in design.layout.variables:
        call = unwrapped(variable.node)
        if variable.role != "basis" or not isinstance(call, Call):
            continue
        given = arguments(call)
        name = label(given["x"], design.naming)
        if call.function == "poly":
            yield f"{name} as a polynomial of degree {variable.width}"
            continue
        low, *inner, high = (brief(knot) for knot in design.mask.learned[spell(call)])
        degree = spell(given["degree"]) if "degree" in given else "3"
        kind = "natural cubic spline" if call.function == "ns" else f"B-spline of degree {degree}"
        knots = (
            f"{'knots' if inner[1:] else 'a knot'} at {listing(inner, most=12)}; " if inner else ""
        )
        yield f"{name} as a {kind} ({knots}boundary knots at {low} and {high})"
