"""Expressions such as I(x^3 / 100) as products of powers, which can be worked without rounding."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Call, Node, Number, unwrapped
from slopewise.numerics.twofold import Numbers, Twofold

_HIGHEST_POWER = 40


class Monomial(NamedTuple):
    factor: float
    powers: Counter[Node]

    def exactly(self, scope: Scope, rows: slice) -> Numbers:
        product: Numbers | None = None
        for base, power in self.powers.items():
            values = scope.numbers(base)[rows]
            for _ in range(power):
                product = values if product is None else Twofold.of(product) * values
        assert product is not None
        return product if self.factor == 1 else Twofold.of(product) * np.float64(self.factor)


def monomial(node: Node) -> Monomial:
    """Anything that is not a product or a whole power is a base in its own right."""
    found = _factorise(node)
    if found.powers and max(found.powers.values()) <= _HIGHEST_POWER:
        return found
    return Monomial(1, Counter([node]))


def _factorise(node: Node) -> Monomial:
    match node := unwrapped(node):
        case Number(value):
            return Monomial(value, Counter())
        case Call("*", (left, right)):
            one, other = _factorise(left), _factorise(right)
            return Monomial(one.factor * other.factor, one.powers + other.powers)
        case Call("/", (left, Number(divisor))) if divisor:
            one = _factorise(left)
            return Monomial(one.factor / divisor, one.powers)
        case Call("^", (left, Number(power))) if power in range(1, _HIGHEST_POWER + 1):
            if (one := _factorise(left)).factor == 1:
                return Monomial(1, Counter({b: k * int(power) for b, k in one.powers.items()}))
    return Monomial(1, Counter([node]))
