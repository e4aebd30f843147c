"""A curve's expression, set as maths."""

from collections.abc import Mapping

from slopewise.document import maths as m
from slopewise.document.numbers import brief
from slopewise.formula.syntax import Call, Name, Node, Number, Sum, spell, unwrapped

_SIGNS = {"-": "−", "*": "×", "==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}


def typeset(node: Node, values: Mapping[str, str]) -> m.Maths:
    """With the numbers in `values` in place of those names."""

    def part(inner: Node) -> m.Maths:
        return typeset(inner, values)

    def bare(inner: Node) -> m.Maths:
        return typeset(unwrapped(inner), values)

    match node:
        case Name(name):
            return m.Number(values[name]) if name in values else m.Name(name)
        case Number(value):
            return m.Number(brief(value, 15))
        case Sum(parts, signs):
            operators = (m.Operator(_SIGNS.get(sign, sign)) for sign in signs)
            pairs = zip(operators, map(part, parts), strict=True)
            return m.row(*[item for pair in pairs for item in pair][1:])
        case Call("(", (inner,)):
            return m.Brackets(part(inner))
        case Call("-" | "+" | "!" as sign, (inner,)):
            return m.row(m.Mark(_SIGNS.get(sign, sign)), part(inner))
        case Call("/", (left, right)):
            return m.Fraction(bare(left), bare(right))
        case Call("^", (left, right)):
            if isinstance(left, Call) and left.function != "(":
                left = Call("(", (left,))
            return m.maths("{}^{}", part(left), bare(right))
        case Call(function, arguments, keywords) if function[0].isalpha() and arguments:
            items = [*map(part, arguments)]
            items += [m.row(key, m.Operator("="), part(value)) for key, value in keywords]
            listed = [item for one in items for item in (m.Mark(","), one)][1:]
            return m.row(m.Name(function), m.Brackets(m.row(*listed)))
        case Call(operator, (left, right)):
            return m.row(part(left), m.Operator(_SIGNS.get(operator, operator)), part(right))
    return m.Name(spell(node))
