"""Conditions in a paper's words: 'age ≥ 65 years' for age >= 65."""

from slopewise.design.naming import Naming
from slopewise.formula.syntax import Call, Name, Node, Number, Quoted, spell, unwrapped
from slopewise.prose.wording import with_unit

# Each comparison's sign, and that of its opposite.
_SIGNS = {"<": ("<", "≥"), "<=": ("≤", ">"), ">": (">", "≤"), ">=": ("≥", "<")}
_SIGNS |= {"==": ("=", "≠"), "!=": ("≠", "=")}
_JOINS = {"&": "and", "|": "or"}


def condition_text(node: Node, naming: Naming) -> str:
    """A part that is no plain comparison stays as it was typed."""
    match node:
        case Call("(", (inner,)):
            text = condition_text(inner, naming)
            return text if two_sides(inner, naming) else f"({text})"
        case Call("&" | "|" as join, parts):
            return f" {_JOINS[join]} ".join(_part(one, join, naming) for one in parts)
        case Call(_, (Name(name), _)) if sides := two_sides(node, naming):
            return f"{naming.label(name)} {sides[1]}"
    return spell(node)


def two_sides(node: Node, naming: Naming) -> tuple[str, str] | None:
    """Where a column's comparison with a value is false, then true: '< 65 years', '≥ 65 years'."""
    match unwrapped(node):
        case Call(operator, (Name(name), Number() as number)) if operator in _SIGNS:
            value = with_unit(spell(number), naming.unit(name))
        case Call(operator, (Name(), Quoted(text))) if operator in _SIGNS:
            value = f"“{text}”"
        case _:
            return None
    holds, fails = _SIGNS[operator]
    return f"{fails} {value}", f"{holds} {value}"


def _part(node: Node, join: str, naming: Naming) -> str:
    """A reader cannot know that "and" binds more tightly than "or"."""
    is_other = isinstance(node, Call) and node.function in _JOINS and node.function != join
    return f"({condition_text(node, naming)})" if is_other else condition_text(node, naming)
