"""Maths as a small tree that feeds every format, and a notation for writing it by hand.

    maths("hat(β)_1 = SS_xy / SS_xx = {} / {} = {}", "7", "10", "0.7")
    maths("hat({y}) = {line}", y="weight", line=signed_sum([("−0.1", None), ("0.7", "estriol")]))

Only the template is parsed. Values never are, so users' text must always be passed as a value.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Symbol:
    """One italic letter."""

    text: str


@dataclass(frozen=True)
class Number:
    """A number that is already formatted."""

    text: str


@dataclass(frozen=True)
class Name:
    """Upright text of any kind: SSE, a few words, or a user's column."""

    text: str


@dataclass(frozen=True)
class Operator:
    """A sign between two things. It has space on both sides, and a line may break before it."""

    text: str


@dataclass(frozen=True)
class Mark:
    """A sign that clings to its neighbour: Σ, ∂, %, a comma, a leading minus."""

    text: str


@dataclass(frozen=True)
class Space:
    pass


@dataclass(frozen=True)
class Row:
    """Things side by side. Make one with `row`."""

    items: tuple["Maths", ...]


@dataclass(frozen=True)
class Fraction:
    top: "Maths"
    bottom: "Maths"


@dataclass(frozen=True)
class Root:
    body: "Maths"


@dataclass(frozen=True)
class Scripts:
    base: "Maths"
    sub: "Maths | None" = None
    sup: "Maths | None" = None


@dataclass(frozen=True)
class Accent:
    base: Symbol
    kind: Literal["hat", "bar"]


@dataclass(frozen=True)
class Brackets:
    body: "Maths"
    left: str = "("
    right: str = ")"


@dataclass(frozen=True)
class Matrix:
    """Make one with `matrix`. The parts of one that was split to fit lack a bracket or both."""

    rows: tuple[tuple["Maths", ...], ...]
    left: str = "["
    right: str = "]"


Leaf: TypeAlias = Symbol | Number | Name | Operator | Mark
Maths: TypeAlias = Leaf | Space | Row | Fraction | Root | Scripts | Accent | Brackets | Matrix
Value: TypeAlias = Maths | str | int
"""A `str` that reads as a number becomes a `Number`, and any other a `Name`."""

RELATIONS = frozenset("=≈≠<>≤≥∼⇒→")
_ARITHMETIC = frozenset("+−±×·÷")
_PUNCTUATION = tuple(map(Mark, ",;:"))
_NUMBER = re.compile(r"−?(?:\d[\d,]*(?:\.\d+)?(?:e[+−-]?\d+)?%?|∞)")


def maths(template: str, /, *values: Value, **named: Value) -> Maths:
    """Parse a template.

    | Write                      | For                                                          |
    |----------------------------|--------------------------------------------------------------|
    | `{}`, `{slope}`            | a value; a negative or a sum is bracketed where it must be   |
    | `x`, `β`, `xy`             | italic symbols: one letter, or a run of x and y              |
    | `SSE`, `"so that"`         | upright text                                                 |
    | `b_1`, `r^2`, `X^(-1)`     | scripts                                                      |
    | `Σxy / n`, `(a + b) / c`   | a fraction of the unspaced runs on either side of the stroke |
    | `hat(y) bar(x) sqrt(n)`    | accents and roots; a name's hat is the word "predicted"      |
    | `(a) [a] abs(a)`           | brackets; round ones that only group are dropped             |
    | `= + - * ± · ÷ < ≤ ≈ ⇒`    | operators; `-` is − and `*` is ×                             |
    """
    return _Parser(template, values, named).whole()


def row(*parts: Value) -> Maths:
    """Put things side by side, with the spaces and brackets that keep them unambiguous."""
    nodes = list(map(_node, parts))
    items: list[Maths] = []
    for i, part in enumerate(nodes):
        if _is_sum(part) and (
            _binds(nodes[i - 1 : i], "−×·÷±") or _binds(nodes[i + 1 : i + 2], "×·÷")
        ):
            part = Brackets(part)
        for item in items_of(part):
            before = items[-1] if items else None
            if isinstance(before, Operator | Mark) and before.text in _ARITHMETIC:
                item = _guarded(item)
            elif before is not None and _stand_apart(before, item):
                items.append(Space())
            items.append(item)
    return items[0] if len(items) == 1 else Row(tuple(items))


def signed_sum(terms: Iterable[tuple[str, Value | None]]) -> Maths:
    """Coefficients times terms, each sign made the operator: 2.1 − 0.7 × age + 3 × sex."""
    parts: list[Value] = []
    for coefficient, term in terms:
        if parts:
            parts.append(Operator("−" if coefficient.startswith("−") else "+"))
            coefficient = coefficient.removeprefix("−")
        parts.append(coefficient)
        if term is not None:
            parts += [term] if isinstance(term, Symbol | Scripts) else [Operator("×"), term]
    return row(*parts)


def matrix(rows: Iterable[Iterable[Value]]) -> Matrix:
    return Matrix(tuple(tuple(map(_node, cells)) for cells in rows))


def items_of(node: Maths) -> tuple[Maths, ...]:
    return node.items if isinstance(node, Row) else (node,)


def _node(value: Value) -> Maths:
    if isinstance(value, int):
        return Number(f"{value:,}".replace("-", "−"))
    if isinstance(value, str):
        return Number(value) if _NUMBER.fullmatch(value) else Name(value)
    return value


def _is_sum(item: Maths) -> bool:
    signs = {part.text for part in items_of(item) if isinstance(part, Operator)}
    return isinstance(item, Row) and bool(signs & set("+−±")) and not signs & RELATIONS


def _binds(neighbours: list[Maths], operators: str) -> bool:
    """Whether a neighbour would seem to act on only the nearest term of a sum."""
    return any(
        n.text in operators if isinstance(n, Operator) else n not in _PUNCTUATION
        for n in neighbours
    )


def _guarded(item: Maths) -> Maths:
    return Brackets(item) if isinstance(item, Number) and item.text.startswith("−") else item


def _stand_apart(left: Maths, right: Maths) -> bool:
    if isinstance(left, Operator | Space) or isinstance(right, Operator | Space):
        return False
    if isinstance(left, Mark):
        return left in _PUNCTUATION
    if right in (*_PUNCTUATION, Mark("%")):
        return False
    if isinstance(left, Fraction) or isinstance(right, Fraction | Number):
        return True
    return _is_word(right) or (_is_word(left) and not isinstance(right, Brackets))


def _is_word(item: Maths) -> bool:
    return _is_word(item.base) if isinstance(item, Scripts) else isinstance(item, Name)


def _accented(base: Maths, kind: Literal["hat", "bar"]) -> Maths:
    """An accent over a whole word is lost in a terminal and ugly in print, so it is spelt out."""
    if isinstance(base, Symbol):
        return Accent(base, kind)
    if isinstance(base, Scripts) and isinstance(base.base, Symbol) and base.sup is None:
        return Scripts(Accent(base.base, kind), base.sub)
    if kind == "bar":
        return row("mean", Brackets(base))
    return Name(f"predicted {base.text}") if isinstance(base, Name) else row("predicted", base)


def _ungrouped(item: Maths) -> Maths:
    return item.body if isinstance(item, Brackets) and item.left == "(" else item


_TOKEN = re.compile(
    r"""\{\w*\} | "[^"]*" | (?:hat|bar|sqrt|abs)\( | \d+(?:\.\d+)? | [A-Za-z]+ | \s+ | .""",
    re.VERBOSE,
)
_SPELLINGS = {"-": "−", "*": "×", "~": "∼", "'": "′"}
_OPERATORS = RELATIONS | _ARITHMETIC


class _Parser:
    """Recursive descent: a sequence of fractions of runs of scripted atoms."""

    def __init__(self, template: str, values: Iterable[Value], named: Mapping[str, Value]) -> None:
        self.template, self.values, self.named = template, iter(values), named
        tokens = (" " if t.isspace() else _SPELLINGS.get(t, t) for t in _TOKEN.findall(template))
        self.tokens = ["", *reversed(list(tokens))]  # a stack, with the end at its bottom

    def whole(self) -> Maths:
        result = self.sequence("")
        if next(self.values, None) is not None:
            raise ValueError(f"too many values for {self.template!r}")
        return result

    def take(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def sequence(self, closer: str) -> Maths:
        items: list[Maths] = []
        self.take(" ")
        while not self.take(closer):
            if self.tokens[-1] in _OPERATORS:
                sign = self.tokens.pop()
                leads = not items or isinstance(items[-1], Operator) or items[-1] == Mark(",")
                items.append(Mark(sign) if leads and sign in "−±" else Operator(sign))
            elif self.tokens[-1] in (",", ";", ":"):
                items.append(Mark(self.tokens.pop()))
            elif items and self.take("/"):
                self.take(" ")
                items[-1] = Fraction(_ungrouped(items[-1]), _ungrouped(self.run()))
            else:
                items.append(self.run())
            self.take(" ")
        return row(*items)

    def run(self) -> Maths:
        items = [self.scripted()]
        while self.tokens[-1] not in {"", " ", "/", ")", "]", ",", ";", ":", *_OPERATORS}:
            items.append(self.scripted())
        return row(*items)

    def scripted(self) -> Maths:
        base = self.atom()
        sub = _ungrouped(self.atom()) if self.take("_") else None
        sup = _ungrouped(self.atom()) if self.take("^") else None
        if sub is None and sup is None:
            return base
        if isinstance(base, Row | Fraction):
            base = Brackets(base)
        return Scripts(_guarded(base), sub, sup)

    def atom(self) -> Maths:
        match token := self.tokens.pop():
            case "" | " " | ")" | "]" | "/" | "_" | "^":
                raise ValueError(f"unexpected {token or 'end'!r} in {self.template!r}")
            case "(":
                return Brackets(self.sequence(")"))
            case "[":
                return Brackets(self.sequence("]"), "[", "]")
            case "abs(":
                return Brackets(self.sequence(")"), "|", "|")
            case "sqrt(":
                return Root(self.sequence(")"))
            case "hat(" | "bar(":
                return _accented(self.sequence(")"), "hat" if token == "hat(" else "bar")
            case "{}":
                if (value := next(self.values, None)) is None:
                    raise ValueError(f"too few values for {self.template!r}")
                return _node(value)
        return _node(self.named[token[1:-1]]) if token.startswith("{") else _literal(token)


def _literal(token: str) -> Maths:
    if token.startswith('"'):
        return Name(token[1:-1])
    if token[0].isdigit():
        return Number(token)
    if token == "Σ" or not token.isalpha():
        return Mark(token)
    if len(token) == 1 or not token.strip("xyXY"):
        return row(*map(Symbol, token))
    return Name(token)
