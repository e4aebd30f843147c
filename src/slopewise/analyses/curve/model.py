"""Read a curve's formula: expand its named curves, and tell its parameters from its columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from slopewise.analyses.curve.catalogue import NAMED_CURVES, NamedCurve, Parameter
from slopewise.analyses.curve.function import Function, function_of
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.derivatives import substituted
from slopewise.formula.functions import SIGNATURES
from slopewise.formula.parser import parse_expression, parse_formula
from slopewise.formula.syntax import CONSTANTS, Call, Name, Node, Number, Sum, names_in, unwrapped
from slopewise.mentions import Mention

MOST_PARAMETERS = 100
_MOST_NAMED_CURVES = 20

# Each date that a named curve takes, with its first day in the data.
FirstDays = tuple[tuple[Node, int], ...]


class Use(NamedTuple):
    """One call of a named curve. `slots` has what stands for each of its parameters.

    If `x` is a date, the curve counts days from the `first_day`.
    """

    curve: NamedCurve
    x: Node
    slots: Mapping[str, Node]
    first_day: int | None = None

    @property
    def counted(self) -> Node:
        """What stands for the curve's x."""
        if not self.first_day:
            return self.x
        sign = "-" if self.first_day > 0 else "+"
        return Sum((_bracketed(self.x), Number(float(abs(self.first_day)))), "+" + sign)

    @property
    def own(self) -> dict[str, Parameter]:
        """The slots that hold a bare name, by that name."""
        pairs = ((self.slots[parameter.name], parameter) for parameter in self.curve.parameters)
        return {node.name: parameter for node, parameter in pairs if isinstance(node, Name)}


@dataclass(frozen=True)
class Model:
    """`whole` is the named curve that makes up all of the right side, if one does."""

    outcome: Node
    function: Function
    uses: tuple[Use, ...]
    whole: Use | None

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.function.parameters

    @property
    def columns(self) -> list[str]:
        return names_in(*self.function.inputs)


@lru_cache(maxsize=64)
def model_of(text: str, started: tuple[str, ...], first_days: FirstDays = ()) -> Model:
    """A parameter is a name with a starting value, or one in a named curve's slot."""
    formula, uses = parse_formula(text), list[Use]()
    columns = set(names_in(formula.outcome))
    expression = _expanded(_apart(formula.predictors, columns), uses, first_days)
    own = [name for use in uses for name in use.own]
    slotted = names_in(*(slot for use in uses for slot in use.slots.values()))
    in_order = [name for name in slotted if name in own or name in started]
    parameters = tuple(
        dict.fromkeys(started if set(started) >= set(own) else (*in_order, *started))
    )
    require_parameters("start", started, names_in(expression))
    if len(parameters) > MOST_PARAMETERS:
        message = f"There are {len(parameters):,} parameters, and the limit is {MOST_PARAMETERS}."
        raise SlopewiseError(message, "start")
    for name in names_in(formula.outcome, *(use.x for use in uses if isinstance(use.x, Name))):
        if name in parameters:
            message = f"{name} is used as a column and as a parameter. Rename the parameter."
            raise SlopewiseError(message, "formula")
    right = unwrapped(formula.predictors)
    whole = uses[-1] if isinstance(right, Call) and right.function in NAMED_CURVES else None
    return Model(formula.outcome, function_of(expression, parameters), tuple(uses), whole)


def require_parameters(option: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            advice = suggestion(name, known, "names there")
            message = f"{Mention(option)} names '{name}', which is no parameter of the formula."
            raise SlopewiseError(f"{message} {advice}", option)


def _apart(node: Node, columns: set[str]) -> Node:
    """If one named curve is all of it, a parameter that is named as a column takes a 1: rate1."""
    call = unwrapped(node)
    if not isinstance(call, Call) or call.function not in NAMED_CURVES:
        return node
    use, typed = _use(call), names_in(call)
    taken = columns | set(names_in(use.x))
    left_out = (name for name, slot in use.slots.items() if slot.span is call.span)
    others = {name: Name(f"{name}1", call.span) for name in left_out if name in taken}
    free = tuple((name, slot) for name, slot in others.items() if slot.name not in typed)
    return replace(call, keywords=call.keywords + free) if free else node


def _expanded(node: Node, uses: list[Use], days: FirstDays, inside: bool = False) -> Node:
    """With each named curve written out, and added to `uses`."""
    if isinstance(node, Sum):
        return replace(
            node, parts=tuple(_expanded(part, uses, days, inside) for part in node.parts)
        )
    if not isinstance(node, Call):
        return node
    named = node.function in NAMED_CURVES
    if node.function[0].isalpha() and node.function not in _FUNCTIONS:
        advice = suggestion(node.function, _FUNCTIONS, "curves and functions")
        raise node.span.refusal(f"There is no curve or function '{node.function}'. {advice}")
    if named and (inside or len(uses) == _MOST_NAMED_CURVES):
        raise node.span.refusal(
            f"A formula takes up to {_MOST_NAMED_CURVES} named curves, and none inside another."
        )
    node = replace(
        node,
        arguments=tuple(_expanded(one, uses, days, inside or named) for one in node.arguments),
        keywords=tuple(
            (key, _expanded(one, uses, days, inside or named)) for key, one in node.keywords
        ),
    )
    if not named:
        return node
    use = _use(node)
    if use.curve.has_origin:
        use = use._replace(first_day=dict(days).get(use.x))
    uses.append(use)
    given = {name: _bracketed(value) for name, value in {"x": use.counted, **use.slots}.items()}
    zeros = {Name(name) for name, slot in use.slots.items() if slot == Number(0)}
    expression = _without(zeros, parse_expression(use.curve.expression))
    return Call("(", (substituted(expression, given),), (), node.span)


def _without(zeros: set[Name], node: Node) -> Node:
    """With bottom = 0, bottom + (top - bottom) / … reads as top / …."""
    if isinstance(node, Call):
        inner = tuple(_without(zeros, one) for one in node.arguments)
        is_bare = node.function == "(" and isinstance(inner[0], Name)
        return inner[0] if is_bare else replace(node, arguments=inner)
    if not isinstance(node, Sum):
        return node
    parts = tuple(_without(zeros, part) for part in node.parts)
    if len(parts) == 2 and parts[1] in zeros:
        return parts[0]
    if len(parts) == 2 and parts[0] in zeros and node.signs == "++":
        return parts[1]
    return replace(node, parts=parts)


_FUNCTIONS = (*NAMED_CURVES, *SIGNATURES, *CONSTANTS, "c")


def _use(call: Call) -> Use:
    """Arguments are matched as in R. A slot that is left out holds its own name."""
    curve, given = NAMED_CURVES[call.function], dict(call.keywords)
    names = [parameter.name for parameter in curve.parameters]
    free = [name for name in ("x", *names) if name not in given]
    given.update(zip(free, call.arguments, strict=False))
    all_matched = len(given) == len(call.arguments) + len(call.keywords)
    if not all_matched or "x" not in given or given.keys() - {"x", *names}:
        raise call.span.refusal(
            f"{curve.name}() takes the predictor, and then, optionally, {', '.join(names)}."
        )
    return Use(curve, given["x"], {name: given.get(name, Name(name, call.span)) for name in names})


def _bracketed(node: Node) -> Node:
    is_operator = isinstance(node, Call) and not node.function[0].isalpha()
    return Call("(", (node,)) if is_operator or isinstance(node, Sum) else node
