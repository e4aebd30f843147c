"""The model to be fitted, which imputations must be compatible with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from slopewise.caching import cached_property
from slopewise.design.layout import Layout
from slopewise.design.rows import Mask
from slopewise.design.variables import Variable
from slopewise.errors import SlopewiseError
from slopewise.formula.functions import arguments
from slopewise.formula.kinds import kind_of
from slopewise.formula.logarithms import logarithm
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, unwrapped, walk
from slopewise.formula.terms import Terms
from slopewise.formula.values import Value, is_missing
from slopewise.numerics.arrays import Flags


class _Trial(Scope):
    """Values under trial, which are in no frame. Derived columns follow them."""

    def __init__(self, mask: Mask, values: Mapping[str, Value], height: int) -> None:
        selection = mask.selection
        super().__init__(_blank(height), selection.kinds, mask.learned, selection.derived)
        self._columns = dict(values)


@lru_cache(maxsize=64)
def _blank(height: int) -> pl.DataFrame:
    return pl.repeat(None, height, eager=True).alias("").to_frame()


@dataclass(frozen=True, eq=False)
class Target:
    """`terms` has those of every model of the analysis, and the auxiliary ones.

    `response` is the column that the outcome is drawn through: post, in I(post - pre).
    """

    mask: Mask
    terms: Terms
    response: str

    @staticmethod
    def of(mask: Mask, outcome: Node, products: Sequence[Sequence[Node]]) -> "Target":
        """The outcome's other columns, such as a baseline, become predictors if they are not."""
        inputs = mask.selection.inputs
        read = inputs(names_in(*(node for term in products for node in term)))
        own = [name for name in inputs(names_in(outcome)) if name not in read]
        if not own:
            raise SlopewiseError(
                f"The predictors are made from every column of the outcome, {spell(outcome)}, so "
                "it has no values of its own to guide an imputation.",
                "formula",
            )
        products = [*products, *([Name(name)] for name in own[1:])]
        variables = tuple(dict.fromkeys(node for term in products for node in term))
        every = {tuple(sorted(map(variables.index, term))): None for term in products}
        terms = Terms(outcome, variables, tuple(sorted(every, key=len)), (), intercept=True)
        return Target(mask, terms, own[0])

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return (self.terms.outcome, *self.terms.variables)

    @cached_property
    def inputs(self) -> list[str]:
        return self.inputs_of(*self.nodes)

    def inputs_of(self, *nodes: Node) -> list[str]:
        return self.mask.selection.inputs(names_in(*nodes))

    def readers(self, name: str) -> list[Node]:
        return [node for node in self.nodes if name in self.inputs_of(node)]

    def scope(self, values: Mapping[str, Value], height: int) -> Scope:
        return _Trial(self.mask, values, height)

    def layout(self, scope: Scope) -> Layout:
        selection, learned = self.mask.selection, self.mask.learned
        variables = tuple(Variable.of(node, selection, learned) for node in self.terms.variables)
        levels = (
            tuple(dict.fromkeys(scope.categories(v.node).labels)) if v.role == "factor" else ()
            for v in variables
        )
        return Layout(self.terms, variables, tuple(levels))

    @property
    def factors(self) -> set[str]:
        """The columns that the formula makes categories of."""
        given = self._given_to("factor", "as.factor", "relevel")
        return {node.name for node in given if isinstance(node, Name)}

    @property
    def logged(self) -> set[str]:
        """The columns whose logarithms it takes, alone or in a ratio or a product."""
        waiting, names = self._given_to("log", "log2", "log10"), set()
        while waiting:
            if isinstance(node := waiting.pop(), Name):
                names.add(node.name)
            elif isinstance(node, Call) and node.function in ("*", "/"):
                waiting |= set(map(self._bare, node.arguments))
        return names

    def read_by(self, function: str) -> list[str]:
        """The columns that go into this function, in any way."""
        return self.inputs_of(*(call for call in self._calls() if call.function == function))

    def is_straight_in(self, name: str, logged: bool) -> bool:
        """Whether the residual is a straight line in a column, or in its logarithm if `logged`."""
        readers = self.readers(name)
        if self.terms.outcome in readers:
            return False
        places = {self.terms.variables.index(node) for node in readers}
        if any(len(places.intersection(term)) > 1 for term in self.terms.terms):
            return False
        bare = [self._bare(node) for node in readers]
        if logged:
            return all((log := logarithm(node)) and log.inner == Name(name) for node in bare)
        return all(node == Name(name) for node in bare)

    @property
    def has_numeric_outcome(self) -> bool:
        return kind_of(self.terms.outcome, self.mask.selection.kinds) != "logical"

    def _given_to(self, *functions: str) -> set[Node]:
        calls = (call for call in self._calls() if call.function in functions)
        return {self._bare(arguments(call)["x"]) for call in calls}

    def _bare(self, node: Node) -> Node:
        while (inner := unwrapped(self.mask.selection.resolved(node))) != node:
            node = inner
        return node

    def _calls(self) -> Iterator[Call]:
        waiting, seen, derived = list(self.nodes), set[str](), self.mask.selection.derived
        while waiting:
            for node in walk(waiting.pop()):
                if isinstance(node, Call):
                    yield node
                elif isinstance(node, Name) and node.name in derived and node.name not in seen:
                    seen.add(node.name)
                    waiting.append(derived[node.name][0])


def has_value(scope: Scope, node: Node) -> Flags:
    value = scope.value(node)
    if isinstance(value, np.ndarray):
        return np.asarray(np.isfinite(np.atleast_2d(value)).all(axis=0))
    return ~is_missing(value)
