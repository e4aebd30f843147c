"""The right side of a formula, expanded into terms by R's rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from slopewise.formula.parser import parse_formula
from slopewise.formula.syntax import Call, Name, Node, Number, Quoted, Sum, names_in, spell
from slopewise.notes import Note

DOT = "."
MOST_TERMS = 100_000
_MOST_PAIRINGS = 500_000

_Term = frozenset[int]
_Ordered = dict[_Term, None]


@dataclass(frozen=True)
class Terms:
    """Each term lists the `variables` that it multiplies. Main effects come first."""

    outcome: Node
    variables: tuple[Node, ...]
    terms: tuple[tuple[int, ...], ...]
    offsets: tuple[Node, ...]
    intercept: bool
    removed: tuple[Node, ...] = ()
    notes: tuple[Note, ...] = ()

    def spelt(self) -> str:
        """A formula with no dot that expands to these terms."""
        names = [spell(variable) for variable in self.variables]
        parts = [":".join(names[index] for index in term) for term in self.terms]
        parts += [f"offset({spell(offset)})" for offset in self.offsets]
        lead = ([] if parts else ["1"]) if self.intercept else ["0"]
        return f"{spell(self.outcome)} ~ {' + '.join(lead + parts)}"


@lru_cache(maxsize=64)
def expand(text: str, others: tuple[str, ...] = ()) -> Terms:
    """`others` are the columns that a dot stands for."""
    formula = parse_formula(text)
    expansion = _Expansion(others)
    found = sorted(expansion.of(formula.predictors), key=len)
    every = list(expansion.variables)
    used = sorted({index for term in found for index in term})
    if formula.outcome in (every[index] for index in used):
        message = f"The outcome {spell(formula.outcome)} cannot also be a predictor."
        raise formula.predictors.span.refusal(message)
    position = {index: place for place, index in enumerate(used)}
    return Terms(
        formula.outcome,
        tuple(every[index] for index in used),
        tuple(tuple(position[index] for index in sorted(term)) for term in found),
        tuple(expansion.offsets),
        expansion.intercept,
        tuple(node for index, node in enumerate(every) if index not in position),
        tuple(expansion.notes),
    )


@lru_cache(maxsize=256)
def mentioned(text: str) -> tuple[str, ...]:
    """The names in a formula, the dot among them."""
    formula = parse_formula(text)
    return tuple(names_in(formula.outcome, formula.predictors))


class _Expansion:
    def __init__(self, others: Sequence[str]) -> None:
        self.others = others
        self.variables: dict[Node, int] = {}
        self.offsets: dict[Node, None] = {}
        self.intercept = True
        self.notes: list[Note] = []
        self.pairings = 0

    def of(self, node: Node, adding: bool = True) -> _Ordered:
        match node:
            case Sum(parts, signs):
                return self.total(zip(signs, parts, strict=True), adding)
            case Call("+" | "-" as sign, (operand,)):
                return self.total([(sign, operand)], adding)
            case Call("(", (inner,)):
                return self.of(inner, adding)
            case Number(0 | 1 as value):
                self.intercept = bool(value) == adding
                return {}
            case Call("offset", (inner,), ()) if adding:
                self.offsets[inner] = None
                return {}
            case Call("^", (base, Number(power))) if power >= 1 and power % 1 == 0:
                return self.power(node, self.operand(base, node), int(power))
            case Call("*" | ":" | "/" | "%in%", (left, right)):
                return self.crossed(node, self.operand(left, node), self.operand(right, node))
            case Call("^") | Number() | Quoted():
                raise _needs_protection(node)
            case Name(name) if name == DOT:
                return {self.variable(Name(other)): None for other in self.others}
        return {self.variable(node): None}

    def variable(self, node: Node) -> _Term:
        return frozenset([self.variables.setdefault(node, len(self.variables))])

    def operand(self, node: Node, whole: Node) -> _Ordered:
        if isinstance(node, Number):
            raise _needs_protection(whole)
        if not (terms := self.of(node)):
            raise node.span.refusal("An interaction needs a predictor on each side.")
        return terms

    def total(self, parts: Iterable[tuple[str, Node]], adding: bool) -> _Ordered:
        terms: _Ordered = {}
        for sign, part in parts:
            if sign == "+":
                terms |= self.of(part, adding)
                _limit(len(terms), MOST_TERMS, part)
                continue
            going = self.of(part, not adding)
            if going and not any(term in terms for term in going):
                message = (
                    f"'- {spell(part)}' removes nothing, since the model has no such term. "
                    "To subtract one column from another, write I(a - b)."
                )
                self.notes.append(Note("nothing_removed", message))
            for term in going:
                terms.pop(term, None)
        return terms

    def crossed(self, node: Call, left: _Ordered, right: _Ordered) -> _Ordered:
        if len(left) == 1 and left == right:
            raise _needs_protection(Call("^", (node.arguments[0], Number(2)), (), node.span))
        match node.function:
            case ":":
                return self.products(node, left, right)
            case "*":
                return left | right | self.products(node, left, right)
            case "/":
                return left | self.products(node, {_Term().union(*left): None}, right)
        return self.products(node, left, {_Term().union(*right): None})

    def power(self, node: Node, base: _Ordered, power: int) -> _Ordered:
        if len(base) == 1 and power > 1:
            raise _needs_protection(node)
        terms = base
        for _ in range(min(power, len(base)) - 1):
            terms = self.products(node, base, terms)
        return terms

    def products(self, node: Node, left: _Ordered, right: _Ordered) -> _Ordered:
        self.pairings += len(left) * len(right)
        _limit(self.pairings, _MOST_PAIRINGS, node)
        terms = {one | other: None for one in left for other in right}
        _limit(len(terms), MOST_TERMS, node)
        return terms


def _limit(count: int, most: int, node: Node) -> None:
    if count > most:
        raise node.span.refusal(
            f"This expands to too many terms: the limit is {MOST_TERMS:,}. "
            "Name fewer predictors, or only the interactions that you want."
        )


def _needs_protection(node: Node) -> Exception:
    if isinstance(node, Quoted):
        return node.span.refusal(f"Put a column's name in backticks: `{node.value}`.")
    if isinstance(node, Number):
        return node.span.refusal("The only numbers that stand alone in a formula are 0 and 1.")
    return node.span.refusal(
        f"In a formula, ^ * / and : combine terms. For arithmetic, write I({spell(node)})."
    )
