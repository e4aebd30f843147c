"""The pickers read and rewrite the formula, so that picking and typing can never disagree."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from slopewise.formula.syntax import Call, Name, Node, Number, names_in, spell
from slopewise.formula.terms import Terms

Term = tuple[Node, ...]
AS_IT_IS, NUMBER, CATEGORIES = "", "number", "categories"


class Form(NamedTuple):
    """A way for a numeric column to enter the model."""

    title: str
    function: str | None = None
    size: int | None = None

    def of(self, name: str) -> Node:
        sizes = (Number(self.size),) if self.size else ()
        return Call(self.function, (Name(name), *sizes)) if self.function else Name(name)


OUTCOME_FORMS = {
    AS_IT_IS: Form("as it is"),
    "log": Form("logarithm", "log"),
    "sqrt": Form("square root", "sqrt"),
}
PREDICTOR_FORMS = {
    AS_IT_IS: Form("straight line"),
    "log": Form("logarithm", "log"),
    "quadratic": Form("quadratic", "poly", 2),
    "cubic": Form("cubic", "poly", 3),
    "spline": Form("smooth curve", "ns", 4),
    CATEGORIES: Form("categories", "factor"),
}


def form_in(node: Node | None, name: str, forms: Mapping[str, Form]) -> str | None:
    return next((key for key, form in forms.items() if form.of(name) == node), None)


def terms_in(model: Terms) -> list[Term]:
    return [tuple(model.variables[index] for index in term) for term in model.terms]


def term_name(term: Term) -> str:
    return " × ".join(map(spell, term))


def readers(model: Terms) -> dict[str, list[Node]]:
    """The variables that read each of the model's predictors."""
    found: dict[str, list[Node]] = {}
    for node in model.variables:
        for name in names_in(node):
            found.setdefault(name, []).append(node)
    return found


def with_terms(model: Terms, terms: Iterable[Term]) -> Terms:
    """Each term once, main effects first."""
    distinct = {frozenset(term): tuple(dict.fromkeys(term)) for term in terms}
    ordered = sorted(distinct.values(), key=len)
    places = {node: at for at, node in enumerate({node: None for t in ordered for node in t})}
    indexes = tuple(tuple(places[node] for node in term) for term in ordered)
    return replace(model, variables=tuple(places), terms=indexes)


def adding(model: Terms, *terms: Term) -> Terms:
    return with_terms(model, [*terms_in(model), *terms])


def without(model: Terms, name: str) -> Terms:
    return with_terms(model, (term for term in terms_in(model) if name not in names_in(*term)))


def swapping(model: Terms, swap: Callable[[Node], Node]) -> Terms:
    return with_terms(model, (tuple(map(swap, term)) for term in terms_in(model)))


def entering_as(model: Terms, name: str, new: Node) -> Terms:
    """With `new` in place of each variable that reads this column alone."""
    return swapping(model, lambda node: new if names_in(node) == [name] else node)


def with_outcome(model: Terms | None, outcome: Node) -> Terms:
    if model is None:
        return Terms(outcome, (), (), (), intercept=True)
    return replace(without(model, names_in(outcome)[0]), outcome=outcome)
