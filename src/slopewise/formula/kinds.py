"""What kind of value an expression has. Working that out is also how it is checked."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, TypeAlias

import polars as pl

from slopewise.formula.functions import BASES, COMPARISONS, STATISTICS, arguments, quantile_breaks
from slopewise.formula.syntax import (
    CONSTANTS,
    Call,
    Name,
    Node,
    Number,
    Quoted,
    Sum,
    digits_of,
    names_in,
    spell,
    unwrapped,
)
from slopewise.mentions import Mention

# A basis is several columns, such as poly(x, 2) makes.
Kind: TypeAlias = Literal["number", "logical", "date", "text", "basis"]
Kinds: TypeAlias = Mapping[str, Kind]

_BY_ROW = ("x", "y", "test", "yes", "no")  # every other argument is a setting
_KEEP_DATES = ("pmin", "pmax", "mean", "median", "min", "max", "quantile")
_DTYPES: Mapping[type, Kind] = {
    pl.String: "text",
    pl.Enum: "text",
    pl.Boolean: "logical",
    pl.Date: "date",
    pl.Datetime: "date",
}


def kind_of_column(dtype: pl.DataType) -> Kind:
    return _DTYPES.get(type(dtype), "number")


def kind_of(node: Node, kinds: Kinds) -> Kind:
    """`kinds` covers every column that the expression reads."""
    match node:
        case Name(name):
            return kinds[name]
        case Number():
            return "number"
        case Quoted():
            return "text"
        case Sum(parts):
            return _arithmetic(parts, kinds)
        case Call(constant, (), ()) if constant in CONSTANTS:
            return "number" if constant in ("pi", "Inf") else "logical"
        case Call("(", (inner,)):
            return kind_of(inner, kinds)
        case Call("+" | "-" | "*" | "/" | "^", operands):
            return _arithmetic(operands, kinds)
        case Call(operator) if operator in ("&", "|", "!", "%in%", *COMPARISONS):
            _check_condition(node, kinds)
            return "logical"
        case Call(":" | "c" | "seq"):
            raise node.span.refusal(
                "A list of values belongs in an argument, such as knots = c(2, 8)."
            )
    return _kind_of_call(node, kinds)


def listed(node: Node) -> tuple[Node, ...]:
    """The items of c(...), of 1:4, of 0:4 / 4 or of seq(...), or a lone item."""
    match unwrapped(node):
        case Call("c", items, ()) if items:
            return items
        case Call(":", (Number(first), Number(last))) if 0 <= last - first <= 10_000:
            return tuple(Number(first + step) for step in range(int(last - first) + 1))
        case Call("/", (some, Number() as divisor)):
            return tuple(Call("/", (item, divisor), span=node.span) for item in listed(some))
        case Call("seq") as call:
            return _sequence(call)
    return (node,)


def _sequence(call: Call) -> tuple[Node, ...]:
    given = {name: _plain_number(node) for name, node in arguments(call).items()}
    first, reach = given["from"], given["to"] - given["from"]
    step = reach / max(given["length.out"] - 1, 1) if "length.out" in given else given.get("by", 1)
    if given.keys() >= {"by", "length.out"} or not step or not 0 <= reach / step <= 10_000:
        raise call.span.refusal("Give seq() a start, an end and a step, as in seq(0, 1, 0.25).")
    values = (first + count * step for count in range(int(reach / step + 1e-10) + 1))
    return tuple(Number(round(value, 13)) for value in values)


def _plain_number(node: Node) -> float:
    match node:
        case Number(value):
            return value
        case Call("-", (inner,)):
            return -_plain_number(inner)
        case Call("/", (top, bottom)) if _plain_number(bottom):
            return _plain_number(top) / _plain_number(bottom)
    raise node.span.refusal("A number is needed here.")


def days_since_epoch(node: Quoted) -> float:
    try:
        moment = datetime.fromisoformat(node.value).replace(tzinfo=None)
    except ValueError:
        raise node.span.refusal('Write a date as year-month-day: "2024-01-31".') from None
    return (moment - datetime(1970, 1, 1)).total_seconds() / 86_400


def _kind_of_call(call: Call, kinds: Kinds) -> Kind:
    given = _with_fixed_settings(call)
    for parameter, setting in given.items():
        if parameter not in _BY_ROW and names_in(setting):
            raise setting.span.refusal(f"'{parameter}' must be a fixed value. Put text in quotes.")
        for item in listed(setting) if parameter not in _BY_ROW else ():
            _single(item, kinds)
    match call.function:
        case "offset":
            raise call.span.refusal("offset() is a term by itself: y ~ x + offset(z).")
        case "I":
            return kind_of(given["x"], kinds)
        case "is.na" | "factor" | "as.factor":
            _single(given["x"], kinds)
            return "logical" if call.function == "is.na" else "text"
        case "relevel":
            if _single(given["x"], kinds) != "text":
                inner = spell(given["x"])
                raise call.span.refusal(f"relevel() needs categories: use factor({inner}) in it.")
            return "text"
        case "ifelse":
            _arithmetic((given["test"],), kinds)
            return _either(call, (given["yes"], given["no"]), kinds)
    _arithmetic(tuple(given[name] for name in _BY_ROW if name in given), kinds)
    if call.function in (*STATISTICS, *BASES, "scale", "cut") and not names_in(given["x"]):
        raise call.span.refusal(f"{call.function}() needs a column.")
    if call.function in _KEEP_DATES and kind_of(given["x"], kinds) == "date":
        return "date"
    return "basis" if call.function in BASES else "text" if call.function == "cut" else "number"


def _single(node: Node, kinds: Kinds) -> Kind:
    if (kind := kind_of(node, kinds)) == "basis":
        raise node.span.refusal(f"{spell(node)} makes several columns, so it must stand alone.")
    return kind


def _arithmetic(operands: tuple[Node, ...], kinds: Kinds) -> Kind:
    for operand in operands:
        if _single(operand, kinds) == "text":
            message = f"{spell(operand)} is text, but a number is needed here."
            raise operand.span.refusal(message + codes_advice(operand))
    return "number"


def _either(call: Call, branches: tuple[Node, ...], kinds: Kinds) -> Kind:
    found = {_single(branch, kinds) for branch in branches if branch != Call("NA", ())}
    if "text" in found and len(found) > 1:
        raise call.span.refusal("ifelse() must give two numbers or two texts, not one of each.")
    return found.pop() if len(found) == 1 else "number"


def _check_condition(call: Call, kinds: Kinds) -> None:
    if call.function in COMPARISONS:
        _comparable(call, kinds)
    elif call.function == "%in%":
        for item in listed(call.arguments[1]):
            if item != Call("NA", ()):
                _comparable(Call("==", (call.arguments[0], item), (), call.span), kinds)
    else:
        _arithmetic(call.arguments, kinds)
        if any(isinstance(operand, Number) for operand in call.arguments):
            raise call.span.refusal("Each side needs a whole condition: x == 1 | x == 2.")


def _comparable(call: Call, kinds: Kinds) -> None:
    left, right = call.arguments
    if isinstance(right, Call) and right.function in ("c", "NA") and call.function in ("==", "!="):
        advice = (
            f"{spell(left)} %in% {spell(right)}" if right.arguments else f"is.na({spell(left)})"
        )
        raise call.span.refusal(f"For this, write {advice}. Put ! in front for the opposite.")
    sides = {_single(side, kinds): side for side in call.arguments}
    if "date" in sides and "number" in sides and not names_in(sides["number"]):
        raise sides["number"].span.refusal(
            "To compare with a date, put it in quotes: '2024-01-31'."
        )
    if (text := sides.get("text")) is None:
        return
    if "date" in sides and isinstance(text, Quoted):
        days_since_epoch(text)
    elif "number" in sides and digits_of(text) is not None and names_in(sides["number"]):
        return  # an identifier, such as "02134"
    elif not names_in(text) and len(sides) > 1:
        raise call.span.refusal("This compares a number with text. Leave out the quotes.")
    elif call.function not in ("==", "!="):
        raise call.span.refusal(
            f"{spell(text)} is text, so use ==, != or %in%.{codes_advice(text)}"
        )
    elif len(sides) > 1:
        raise call.span.refusal(
            f"{spell(text)} is text: put its value in quotes.{codes_advice(text)}"
        )


def codes_advice(node: Node) -> str:
    """For a column that was read as text where a number is needed."""
    if not isinstance(node, Name):
        return ""
    return f" If it has value labels, {Mention('as_number', spell(node))} uses its codes."


def _with_fixed_settings(call: Call) -> dict[str, Node]:
    """Its arguments. Breaks at quantiles are as fixed as their probabilities."""
    given = arguments(call)
    if breaks := quantile_breaks(call):
        if arguments(breaks)["x"] != given["x"]:
            raise breaks.span.refusal(f"Take the quantiles of {spell(given['x'])}, which is cut.")
        given |= {"breaks": arguments(breaks).get("probs", Number(0))}
    elif call.function == "quantile" and len(listed(given.get("probs", call))) > 1:
        raise call.span.refusal("Several quantiles can only be the breaks of cut().")
    elif call.function == "quantile" and "probs" not in given:
        raise call.span.refusal("Say which quantile, as in quantile(age, 0.75).")
    return given
