"""A curve's expression and its derivatives, as one list of steps that share their work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from slopewise.formula.derivatives import STEPS, derivative, positional
from slopewise.formula.functions import COMPARISONS, MATHS
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Call, Name, Node, Sum, names_in, unwrapped
from slopewise.numerics.arrays import Floats

# Few enough that every step's result stays in the processor's cache.
BLOCK_ROWS = 8_192

_Operations = Mapping[str, Callable[..., Any]]
_Step = tuple[str, tuple[int, ...]]


def _as_number(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *sides: test(*sides) * 1.0


_LOGIC = {"&": np.logical_and, "|": np.logical_or, "!": np.logical_not}
_TESTS: dict[str, Any] = {**COMPARISONS, **_LOGIC}
_OPERATIONS: _Operations = {
    **MATHS,
    **{name: _as_number(test) for name, test in _TESTS.items()},
    "add": np.add,
    "subtract": np.subtract,
    "-": np.negative,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "log": np.log,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "ifelse": np.where,
}
# Where a curve has reached its limit, as at a dose of 0, the chain rule meets 0 × ∞. The curve is
# flat in that parameter there, so the product is 0.
_AT_LIMITS: _Operations = {
    **_OPERATIONS,
    "*": lambda u, v: np.where((u == 0) | (v == 0), 0.0, u * v),
}


@dataclass(frozen=True)
class Function:
    """`inputs` are the parts with no parameter in them, which are worked out once.

    A step's operands are places in a list: the parameters, then the steps' results, and counting
    back from its end, the inputs. The first `value_steps` give the curve; the rest, its slopes.
    """

    expression: Node
    parameters: tuple[str, ...]
    inputs: tuple[Node, ...]
    steps: tuple[_Step, ...]
    value_steps: int
    results: tuple[int, ...]

    @property
    def has_corners(self) -> bool:
        return any(operation in STEPS for operation, _ in self.steps)

    def inputs_in(self, scope: Scope) -> list[Any]:
        """A column for each input, or one number for a constant."""
        with np.errstate(all="ignore"):
            return [scope.evaluate(node) for node in self.inputs]

    def __call__(self, values: Sequence[Any] | Floats, inputs: Sequence[Any]) -> list[Any]:
        """The curve, then its slope in each parameter. All broadcast, and numpy may warn of NaN."""
        held: list[Any] = [*values, *[None] * len(self.steps), *reversed(inputs)]
        self._run(held, 0, _OPERATIONS)
        if not all(np.isfinite(held[place]).all() for place in self.results[1:]):
            self._run(held, self.value_steps, _AT_LIMITS)
        return [held[place] for place in self.results]

    def table(self, values: Floats, inputs: Sequence[Any], rows: int) -> Floats:
        """The same, as the rows of one array."""
        table = np.empty((len(self.results), rows))
        with np.errstate(all="ignore"):
            for part in blocks(rows):
                for row, result in zip(table, self(values, taken(inputs, part)), strict=True):
                    row[part] = result
        return table

    def _run(self, held: list[Any], first: int, operations: _Operations) -> None:
        for place, (name, operands) in enumerate(self.steps[first:], len(self.parameters) + first):
            held[place] = operations[name](*[held[operand] for operand in operands])


def blocks(rows: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, rows, BLOCK_ROWS))


def taken(inputs: Sequence[Any], rows: Any) -> list[Any]:
    return [value[rows] if value.ndim else value for value in inputs]


@lru_cache(maxsize=64)
def function_of(
    expression: Node, parameters: tuple[str, ...], only: tuple[int, ...] | None = None
) -> Function:
    """With the slope in each parameter, or `only` in those at these places."""
    places = range(len(parameters)) if only is None else only
    slopes = [derivative(expression, parameters[index]) for index in places]
    inputs: dict[Node, int] = {}
    steps: dict[_Step, int] = {}

    def step(operation: str, *operands: int) -> int:
        return steps.setdefault((operation, operands), len(parameters) + len(steps))

    def place(node: Node) -> int:
        node = unwrapped(node)
        if set(parameters).isdisjoint(names_in(node)):
            return inputs.setdefault(node, -1 - len(inputs))
        if isinstance(node, Name):
            return parameters.index(node.name)
        if isinstance(node, Sum):
            total = place(node.parts[0])
            for sign, part in zip(node.signs[1:], node.parts[1:], strict=True):
                total = step("add" if sign == "+" else "subtract", total, place(part))
            return total
        assert isinstance(node, Call)
        operation, operands = positional(node)
        if operation in ("(", "+"):
            return place(operands[0])
        if operation not in _OPERATIONS:
            raise node.span.refusal(f"A parameter cannot go inside {operation}().")
        return step(operation, *map(place, operands))

    value = place(expression)
    value_steps = len(steps)
    results = (value, *map(place, slopes))
    return Function(expression, parameters, tuple(inputs), tuple(steps), value_steps, results)
