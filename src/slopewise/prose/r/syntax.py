"""Names, text and expressions as R source. Users' text can only ever be a string or a name."""

import re
from collections.abc import Iterable, Iterator

from slopewise.errors import SlopewiseError
from slopewise.formula.functions import COMPARISONS, STATISTICS, arguments
from slopewise.formula.kinds import Kinds, days_since_epoch, kind_of
from slopewise.formula.parser import parse_formula
from slopewise.formula.syntax import (
    CONSTANTS,
    Call,
    Name,
    Node,
    Quoted,
    Sum,
    digits_of,
    spell,
    walk,
)
from slopewise.formula.terms import DOT, Terms, mentioned
from slopewise.numerics.arrays import EXACT

WIDTH = 80
_RESERVED = {*CONSTANTS, "if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_RESERVED |= {"NULL", "NaN", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
_BREAKS = re.compile(r"""(?:"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`|[^"`])+?(?:, | [+~&|] |$)""")

# R sorts text by its locale, and slopewise alphabetically everywhere.
ALPHABETICAL = """alphabetical <- function(x) factor(x, unique(x[
  order(tolower(x), x, decreasing = c(FALSE, TRUE), method = "radix")]))"""
_POLY = """poly <- function(x, ...) {  # R's own refuses missing values
  basis <- stats::poly(x[!is.na(x)], ...)
  basis[match(seq_along(x), which(!is.na(x))), , drop = FALSE]
}"""


def r_string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{{{ord(c):x}}}" for c in escaped) + '"'


def r_name(name: str) -> str:
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9._]*", name) and name not in _RESERVED:
        return name
    escaped = name.replace("\\", "\\\\").replace("`", "\\`")
    # Between backticks, R reads escaped bytes but not escaped code points.
    letters = (
        c if c.isprintable() else "".join(f"\\x{b:02x}" for b in c.encode()) for c in escaped
    )
    return f"`{''.join(letters)}`"


def r_strings(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(r_string, texts))})"


def r_expression(node: Node, kinds: Kinds) -> str:
    """What gives the same values in R, where dates are held as days since 1970-01-01."""
    match node:
        case Name(name):
            return r_name(name)
        case Quoted(text):
            return r_string(text)
        case Sum(parts, signs):
            signed = zip(signs, parts, strict=True)
            return "".join(f" {sign} {r_expression(part, kinds)}" for sign, part in signed)[3:]
        case Call("(", (inner,)):
            return f"({r_expression(inner, kinds)})"
        case Call(function) if function[0].isalpha() and function not in CONSTANTS:
            return _call(node, kinds)
        case Call(operator, (operand,)):
            return operator + r_expression(operand, kinds)
        case Call(operator, (left, right)):
            compares = operator in COMPARISONS or (
                operator == "%in%" and _kind(left, kinds) in ("date", "number")
            )
            sides = (
                [_compared(left, right, kinds), _compared(right, left, kinds)] if compares else []
            )
            between = operator if operator in "^:" else f" {operator} "
            return between.join(sides or [r_expression(side, kinds) for side in (left, right)])
    return spell(node)


def r_formula(typed: str, terms: Terms, kinds: Kinds) -> str:
    """As typed, unless it has a dot or removes a column, whose gaps would cost rows in R."""
    if DOT in mentioned(typed) or terms.removed:
        return r_terms(terms, kinds)
    right = parse_formula(typed).predictors
    return f"{r_expression(terms.outcome, kinds)} ~ {r_expression(right, kinds)}"


def r_terms(terms: Terms, kinds: Kinds) -> str:
    """A formula that lists every term."""
    outcome = r_expression(terms.outcome, kinds)
    names = [r_expression(variable, kinds) for variable in terms.variables]
    parts = [":".join(names[index] for index in term) for term in terms.terms]
    parts += [f"offset({r_expression(offset, kinds)})" for offset in terms.offsets]
    return f"{outcome} ~ {' + '.join(parts if terms.intercept else ['0', *parts]) or '1'}"


def r_preamble(nodes: Iterable[Node], with_gaps: bool) -> Iterator[str]:
    """What R needs before it can evaluate these expressions."""
    used = {call.function for node in nodes for call in walk(node) if isinstance(call, Call)}
    if used & {"ns", "bs"}:
        yield "library(splines)"
    if "poly" in used and with_gaps:
        yield _POLY


def r_script(statements: Iterable[str]) -> str:
    """The statements, with long lines broken where R will read on."""
    lines = [line for statement in statements for line in statement.split("\n")]
    if any("alphabetical(" in line for line in lines):
        lines[:0] = ALPHABETICAL.split("\n")
    return "\n".join(part for line in lines for part in _broken(line))


def _broken(line: str) -> Iterator[str]:
    current = ""
    for piece in [line] if line.startswith("#") else _BREAKS.findall(line):
        if current.strip() and len(current + piece) > WIDTH:
            yield current.rstrip()
            current = "  "
        current += piece
    yield current


def _call(call: Call, kinds: Kinds) -> str:
    parts = [r_expression(argument, kinds) for argument in call.arguments]
    parts += [f"{name} = {r_expression(value, kinds)}" for name, value in call.keywords]
    if call.function == "quantile":
        parts += [] if "na.rm" in arguments(call) else ["na.rm = TRUE"]
    elif call.function in STATISTICS:
        parts = [r_expression(arguments(call)["x"], kinds), "na.rm = TRUE"]
    elif call.function == "poly" and len(call.arguments) == 3:
        parts[2] = f"raw = {parts[2]}"
    elif call.function == "ifelse" and kind_of(call, kinds) == "text":
        given = arguments(call)
        branches = ", ".join(_as_text(given[branch], kinds) for branch in ("yes", "no"))
        return f"alphabetical(ifelse({r_expression(given['test'], kinds)}, {branches}))"
    return f"{call.function}({', '.join(parts)})"


def _compared(side: Node, other: Node, kinds: Kinds) -> str:
    """R will not compare two factors with different levels."""
    if isinstance(side, Call) and side.function == "c":
        return f"c({', '.join(_compared(item, other, kinds) for item in side.arguments)})"
    if isinstance(side, Quoted) and _is_date(other, kinds):
        if days_since_epoch(side).is_integer():
            return f"as.numeric(as.Date({r_string(side.value)}))"
        return repr(days_since_epoch(side))
    if (whole := digits_of(side)) is not None and _kind(other, kinds) == "number":
        return f'"{whole}"' if whole >= EXACT else str(whole)  # R holds a long one as text
    both_text = (
        not isinstance(other, Quoted) and _kind(side, kinds) == _kind(other, kinds) == "text"
    )
    return _as_text(side, kinds) if both_text else r_expression(side, kinds)


def _as_text(node: Node, kinds: Kinds) -> str:
    text = r_expression(node, kinds)
    return text if isinstance(node, Quoted) or text == "NA" else f"as.character({text})"


def _kind(node: Node, kinds: Kinds) -> str:
    """Either side of %in% may be a list or a formula's term, which has no kind."""
    try:
        return kind_of(node, kinds)
    except SlopewiseError:
        return ""


def _is_date(node: Node, kinds: Kinds) -> bool:
    return _kind(node, kinds) == "date"
