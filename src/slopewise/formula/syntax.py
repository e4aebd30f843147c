"""The syntax tree of formulas and expressions, and its spelling as R would print it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from slopewise.errors import SlopewiseError


class Span(NamedTuple):
    """Where a node stands in the text that the user typed."""

    text: str = ""
    start: int = 0
    end: int = 0

    def refusal(self, message: str) -> SlopewiseError:
        """An error that underlines this span."""
        if not self.text:
            return SlopewiseError(message)
        first = max(0, self.start - 40)
        shown = re.sub(r"\s", " ", self.text[first : first + 74])
        marks = "^" * max(1, min(self.end, first + 74) - self.start)
        return SlopewiseError(f"{message}\n  {shown}\n  {' ' * (self.start - first)}{marks}")


@dataclass(frozen=True)
class Number:
    """A whole number that no double holds exactly is kept as an `int`."""

    value: float
    span: Span = field(default=Span(), compare=False, repr=False)


@dataclass(frozen=True)
class Quoted:
    value: str
    span: Span = field(default=Span(), compare=False, repr=False)


@dataclass(frozen=True)
class Name:
    name: str
    span: Span = field(default=Span(), compare=False, repr=False)

    def __hash__(self) -> int:  # a wide model hashes these for every column of every block
        return hash(self.name)


@dataclass(frozen=True)
class Call:
    """A function, an operator, "(" for brackets, or a constant such as TRUE with no arguments."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[tuple[str, "Node"], ...] = ()
    span: Span = field(default=Span(), compare=False, repr=False)


@dataclass(frozen=True)
class Sum:
    """a + b - c, held flat so that thousands of terms are not thousands of levels deep."""

    parts: tuple["Node", ...]
    signs: str
    span: Span = field(default=Span(), compare=False, repr=False)


Node: TypeAlias = Number | Quoted | Name | Call | Sum

CONSTANTS = ("TRUE", "FALSE", "NA", "Inf", "pi")
PLAIN_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.\u0300-\u036f]*"
_PLAIN = re.compile(PLAIN_NAME)
_TIGHT = ("^", "/", ":")


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Call):
        return node.arguments + tuple(value for _, value in node.keywords)
    return node.parts if isinstance(node, Sum) else ()


def walk(node: Node) -> Iterator[Node]:
    """Every node, the innermost first."""
    for child in children(node):
        yield from walk(child)
    yield node


def names_in(*nodes: Node) -> list[str]:
    """The columns that the expressions read, in order of appearance."""
    found: dict[str, None] = {}
    for node in nodes:
        if isinstance(node, Name):
            found[node.name] = None
        else:
            found.update(dict.fromkeys(names_in(*children(node))))
    return list(found)


def unwrapped(node: Node) -> Node:
    """The expression inside any brackets or I()."""
    while isinstance(node, Call) and node.function in ("(", "I") and len(node.arguments) == 1:
        node = node.arguments[0]
    return node


def spell_name(name: str) -> str:
    if _PLAIN.fullmatch(name) and name not in CONSTANTS:
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def digits_of(node: Node) -> int | None:
    """The whole number that is typed here, bare or in quotes as an identifier may be."""
    if isinstance(node, Quoted) and re.fullmatch("[0-9]{1,38}", node.value):
        return int(node.value)
    if isinstance(node, Number) and node.value % 1 == 0 and node.value < 1e38:
        return int(node.value)
    return None


def spell(node: Node) -> str:
    """The node as text that parses back to it."""
    match node:
        case Name(name):
            return spell_name(name)
        case Number(value):
            return repr(value).removesuffix(".0")
        case Quoted(value):
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case Sum(parts, signs):
            rest = (f" {sign} {spell(part)}" for sign, part in zip(signs, parts, strict=True))
            return "".join(rest)[3:]
        case Call("(", (inner,)):
            return f"({spell(inner)})"
        case Call(function, (), ()) if function in CONSTANTS:
            return function
        case Call(function, arguments, keywords) if _PLAIN.fullmatch(function):
            named = [f"{name} = {spell(value)}" for name, value in keywords]
            return f"{function}({', '.join([*map(spell, arguments), *named])})"
        case Call(operator, (operand,)):
            return operator + spell(operand)
    between = node.function if node.function in _TIGHT else f" {node.function} "
    return between.join(map(spell, node.arguments))
