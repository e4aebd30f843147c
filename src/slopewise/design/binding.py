"""Bind a request's formula to its table: expand it, check it, and learn its transforms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from slopewise.design.learning import learn
from slopewise.design.naming import Naming
from slopewise.design.rows import Mask, Weighting
from slopewise.design.selection import (
    Selection,
    column_or_expression,
    definitions,
    require_columns,
    require_one_spelling,
    select,
    table_for,
)
from slopewise.design.stacking import BOOKKEEPING
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import codes_advice, kind_of
from slopewise.formula.parser import parse_formula
from slopewise.formula.syntax import Call, Name, Node, names_in, spell
from slopewise.formula.terms import DOT, Terms, expand, mentioned
from slopewise.mentions import Mention
from slopewise.request.base import Request
from slopewise.request.model import ModelRequest, weight_kind_of
from slopewise.tables.cells.numbers import number_in
from slopewise.tables.source import ROW_NAMES, Source, Table


@dataclass(frozen=True)
class Binding:
    """A design but for its levels, which the first scan finds."""

    source: Source
    mask: Mask
    terms: Terms
    variables: tuple[Variable, ...]
    naming: Naming


def open_for(request: ModelRequest) -> Table:
    if request.formula is None or request.data is None:
        raise SlopewiseError(
            'Give the data and a formula, such as: slopewise fit births.csv "weight ~ age + sex". '
            f"Or type the numbers with {Mention('x')} and {Mention('y')}, or their sums with "
            f"{Mention('sums')}.",
            "formula",
        )
    named = (name for name in mentioned(request.formula) if name != DOT)
    return table_for(request, [*named, *request.label_columns])


def terms_of(request: ModelRequest, table: Table) -> Terms:
    """A dot is every column but the outcome's, and those that only count or group the rows."""
    assert request.formula is not None
    typed = mentioned(request.formula)
    if DOT not in typed:
        return expand(request.formula)
    spelling = {table.find(name): name for name in typed if name != DOT}
    outcome = names_in(parse_formula(request.formula).outcome)
    derived = definitions(request)
    if outcome and outcome[0] in derived:  # its ingredients would predict it by definition
        outcome = (
            Selection({}, {k: (node, {}) for k, node in derived.items()}).inputs(outcome) + outcome
        )
    apart = {*outcome, *request.label_columns, ROW_NAMES, "(weights)", "(order)", "(folds)"}
    apart.update(BOOKKEEPING)
    if request.weight_kind in ("counts", "sampling_weights"):
        apart.add(getattr(request, request.weight_kind))
    apart |= {table.find(name) or name for name in apart}
    others = [spelling.get(name, name) for name in (*table.names, *derived) if name not in apart]
    return expand(request.formula, tuple(others))


def bind(request: ModelRequest, table: Table, terms: Terms, also: Sequence[Node] = ()) -> Binding:
    """Rows must have values for `also` too, so that other models can use the same ones."""
    if terms.removed:
        require_columns(terms.removed, table, definitions(request))
    weighting = weighting_of(request, table)
    numeric = [terms.outcome, *terms.offsets, *([weighting.node] if weighting else [])]
    needed = (*numeric, *terms.variables, *map(Name, request.order_columns), *also)
    require_one_spelling([terms.outcome, *terms.offsets, *terms.variables, *also], table)
    labels = request.label_columns
    source, selection, naming = select(request, table, needed, grouping=labels)
    for node in terms.variables:
        _refuse_random_effect(node, selection)
    for node in needed:
        found = kind_of(node, selection.kinds)
        if found in ("text", "basis") and node in numeric:
            raise _not_a_number(node, node == terms.outcome, found)
    if not names_in(terms.outcome):
        raise terms.outcome.span.refusal("The outcome must be a column.")
    mask = Mask(selection, {}, needed, weighting, labels)
    computed = [node for node in needed if not isinstance(node, Name)]
    if weighting and weighting.node in computed:
        unweighted = replace(mask, weighting=None)
        mask = replace(mask, learned=learn([weighting.node], source, unweighted.lessons))
    if computed:
        mask = replace(mask, learned={**learn(computed, source, mask.lessons), **mask.learned})
    variables = tuple(Variable.of(node, selection, mask.learned) for node in terms.variables)
    if selection.references:
        _require_factors(variables, selection)
    return Binding(source, mask, terms, variables, naming)


def _refuse_random_effect(node: Node, selection: Selection) -> None:
    """As lme4's (1 | id) or fixest's x | id. Between conditions, | still means "or"."""
    if not isinstance(node, Call) or node.function != "|":
        return
    right = node.arguments[1]
    is_nested = isinstance(right, Call) and right.function in ("/", ":")
    if is_nested or (isinstance(right, Name) and selection.kinds[right.name] != "logical"):
        unit = next(iter(names_in(right)), "COLUMN")
        raise node.span.refusal(
            f"slopewise fits no mixed models. Leave out this part, and add "
            f"{Mention('within', unit)} to give each {unit} its own intercept and study changes "
            f"within one, or {Mention('cluster', unit)} to compare one with another too, with "
            "errors that allow for the repeats. For 'or', write I(a | b)."
        )


def _require_factors(variables: Sequence[Variable], selection: Selection) -> None:
    """A slope has no reference level."""
    grouped = {name for one in variables if one.role == "factor" for name in one.columns}
    for name in (one.node.name for one in variables if isinstance(one.node, Name)):
        level = selection.references.get(name, "")
        if name not in grouped and number_in(level, ".") is not None:
            raise SlopewiseError(
                f"{name} is a number, which gets a slope and has no reference level. To compare "
                f"its values, write factor({spell(Name(name))}) or give {Mention('levels')}.",
                "reference",
            )


def _not_a_number(node: Node, is_outcome: bool, kind: str) -> SlopewiseError:
    name = spell(node)
    if not is_outcome or kind == "basis":
        return node.span.refusal(f"{name} must be one column of numbers.")
    return node.span.refusal(
        f"The outcome {name} is text, and linear regression needs a number. If it has two values, "
        f'I({name} == "...") gives a linear probability model; logistic regression is more usual.'
        + codes_advice(node)
    )


def weighting_of(request: Request, table: Table) -> Weighting | None:
    """By whichever kind of weight the request has, if it has any."""
    kind = weight_kind_of(request)
    return kind and Weighting(kind, column_or_expression(getattr(request, kind), table))


def require_numeric_weights(weighting: Weighting, selection: Selection) -> None:
    if (kind := kind_of(weighting.node, selection.kinds)) not in ("number", "logical"):
        raise _not_a_number(weighting.node, False, kind)
