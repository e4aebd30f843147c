"""Text to syntax tree, with R's precedence."""

import math
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import (
    CONSTANTS,
    PLAIN_NAME,
    Call,
    Name,
    Node,
    Number,
    Quoted,
    Span,
    Sum,
)
from slopewise.numerics.arrays import EXACT

MOST_CHARACTERS = 100_000
MOST_NESTING = 100

_GRAMMAR = rf"""
    start: either ((TILDE | EQUALS) either)?
    ?either: both | either OR both -> binary
    ?both: negation | both AND negation -> binary
    ?negation: comparison | NOT negation -> unary
    ?comparison: sum | sum COMPARES sum -> binary
    ?sum: product (SIGN product)*
    ?product: member | product TIMES member -> binary
    ?member: cross | member IN cross -> binary
    ?cross: signed | cross COLON signed -> binary
    ?signed: power | SIGN signed -> unary
    ?power: atom | atom POWER signed -> binary
    ?atom: NUMBER -> number
         | STRING -> quoted
         | BACKTICKED -> backticked
         | NAME -> name
         | OPEN either CLOSE -> brackets
         | NAME OPEN (argument ("," argument)*)? CLOSE -> call
    ?argument: either | NAME EQUALS either -> keyword

    TILDE: "~"
    EQUALS: /=(?!=)/
    OR: /\|\|?/
    AND: /&&?/
    NOT: /!(?!=)/
    COMPARES: /[<>]=?|[=!]=/
    SIGN: /[-+−]/
    TIMES: /\*(?!\*)|\//
    IN: "%in%"
    COLON: ":"
    POWER: /\^|\*\*/
    OPEN: "("
    CLOSE: ")"
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
    STRING: /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|“[^”]*”|‘[^’]*’/
    BACKTICKED: /`(\\.|[^`\\])+`/
    NAME: /{PLAIN_NAME}/
    %ignore /\s+/
"""
_WORDS = {"and": "&", "or": "|", "not": "!", "in": "%in%", "is": "== or is.na()"}
_SPELLINGS = {"**": "^", "&&": "&", "||": "|", "−": "-"}


@dataclass(frozen=True)
class Formula:
    outcome: Node
    predictors: Node


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    left, relation, right = _parse(text)
    if relation != "~" or right is None:
        message = "A formula has the outcome, then ~, then the predictors: 'weight ~ height + sex'."
        raise Span(text, 0, len(text)).refusal(message)
    return Formula(left, right)


@lru_cache(maxsize=256)
def parse_equation(text: str, example: str) -> tuple[Node, Node]:
    left, relation, right = _parse(text)
    if relation != "=" or right is None:
        raise Span(text, 0, len(text)).refusal(f"This needs one = sign, as in '{example}'.")
    return left, right


def parse_expression(text: str) -> Node:
    if text.isidentifier() and text not in CONSTANTS:  # a saved lasso may have 50,000 of these
        return Name(text, Span(text, 0, len(text)))
    left, relation, right = _parse(text)
    if right is not None:
        advice = "To compare two values, write ==." if relation == "=" else "No ~ belongs here."
        raise Span(text, left.span.end, right.span.start).refusal(advice)
    return left


def _parse(text: str) -> tuple[Node, str | None, Node | None]:
    if len(text) > MOST_CHARACTERS:
        raise SlopewiseError(
            f"The formula has {len(text):,} characters and the limit is {MOST_CHARACTERS:,}. "
            "A dot stands for all the other columns: 'y ~ .'."
        )
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise _syntax_error(text, error) from None
    _limit_nesting(tree.children, text)
    left, *rest = _Builder(text).transform(tree).children
    return (left, str(rest[0]), rest[1]) if rest else (left, None, None)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def _limit_nesting(level: list[Any], text: str) -> None:
    for _ in range(MOST_NESTING):
        level = [child for tree in level for child in getattr(tree, "children", ())]
    if level:
        message = f"This nests more than {MOST_NESTING} deep. Simplify it."
        raise Span(text, 0, len(text)).refusal(message)


def _syntax_error(text: str, error: UnexpectedInput) -> SlopewiseError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        lacking = (
            "a bracket is not closed" if text.count("(") > text.count(")") else "it needs more"
        )
        return Span(text, len(text), len(text)).refusal(f"This ends too soon: {lacking}.")
    start = error.pos_in_stream or 0
    found = str(token or text[start])
    if token is None and found in "\"'`":
        advice = "Its quotation is never closed."
    elif found.lower() in _WORDS:
        advice = f"Write {_WORDS[found.lower()]} for that."
    elif token is not None and token.type == "COMPARES":
        advice = "Join two comparisons with &, as in 10 < x & x < 20."
    elif token is None or token.type in ("NAME", "NUMBER"):
        advice = "Join terms with +, and put a name with spaces or symbols in `backticks`."
    else:
        advice = "Look for a missing name or an unmatched bracket."
    return Span(text, start, start + len(found)).refusal(f"Unexpected '{found[:40]}'. {advice}")


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self.text = text

    def span(self, first: Token | Node, last: Token | Node) -> Span:
        start = first.start_pos if isinstance(first, Token) else first.span.start
        end = last.end_pos if isinstance(last, Token) else last.span.end
        return Span(self.text, start or 0, end or 0)

    def number(self, token: Token) -> Node:
        value, span = float(token), self.span(token, token)
        if EXACT <= value < 1e38 and token.isdecimal():
            return Number(int(token.lstrip("0")), span)
        return Number(value, span) if math.isfinite(value) else Call("Inf", (), (), span)

    def quoted(self, token: Token) -> Node:
        return Quoted(_unquoted(token), self.span(token, token))

    def backticked(self, token: Token) -> Node:
        return Name(_unquoted(token), self.span(token, token))

    def name(self, token: Token) -> Node:
        span = self.span(token, token)
        return Call(str(token), (), (), span) if token in CONSTANTS else Name(str(token), span)

    def brackets(self, opening: Token, inner: Node, closing: Token) -> Node:
        return Call("(", (inner,), (), self.span(opening, closing))

    def unary(self, operator: Token, operand: Node) -> Node:
        return Call(_standard(operator), (operand,), (), self.span(operator, operand))

    def binary(self, left: Node, operator: Token, right: Node) -> Node:
        return Call(_standard(operator), (left, right), (), self.span(left, right))

    def sum(self, *items: Any) -> Node:
        signs = "+" + "".join(map(_standard, items[1::2]))
        return Sum(items[::2], signs, self.span(items[0], items[-1]))

    def keyword(self, name: Token, _: Token, value: Node) -> tuple[str, Node]:
        return str(name), value

    def call(self, function: Token, *items: Any) -> Node:
        inside = items[1:-1]
        keywords = tuple(item for item in inside if isinstance(item, tuple))
        arguments = tuple(item for item in inside if not isinstance(item, tuple))
        return Call(str(function), arguments, keywords, self.span(function, items[-1]))


def _standard(operator: Token) -> str:
    return _SPELLINGS.get(operator, str(operator))


def _unquoted(token: Token) -> str:
    return re.sub(r"\\([\\\"'`])", r"\1", token[1:-1])
