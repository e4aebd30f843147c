"""Terms to model columns: their coding, names and order are R's.

A factor in a term has a column for each level but the first, if the term without that factor is
already in the model, and otherwise for every level. In y ~ race + race:age, race drops a level
because the intercept is there. In race:age it keeps all three, since age alone is absent: each
race gets its own slope.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import product
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from slopewise.caching import cached_property
from slopewise.design.variables import Variable
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Node, names_in
from slopewise.formula.terms import Terms
from slopewise.numerics.arrays import Flags, Floats, Indexes
from slopewise.numerics.matrix import Indicators, Matrix
from slopewise.numerics.rounding import DOUBLE, SINGLE, Rounding
from slopewise.numerics.twofold import Numbers, Twofold

INTERCEPT = "(Intercept)"
Levels = tuple[tuple[str, ...], ...]

# Up to this many dummies, one matrix product beats counting by codes.
_MOST_DENSE_DUMMIES = 6


class Column(NamedTuple):
    """For each of its term's variables, a level's label, or a number's or basis's column."""

    term: int
    picks: tuple[str | int, ...]


@dataclass(frozen=True, eq=False)
class _Part:
    """One term: the cells of its factors, times each product of its numeric columns.

    `at[product, cell]` is the model column. Each factor comes with its number of dropped levels.
    """

    factors: tuple[tuple[int, int], ...]
    products: tuple[tuple[tuple[int, int], ...], ...]
    at: Indexes

    @property
    def sparse(self) -> bool:
        return bool(self.at.shape[1] > _MOST_DENSE_DUMMIES)


@dataclass(frozen=True)
class Layout:
    """`levels` has each factor's labels, and () for other variables.

    Without `contrasts`, no level is dropped. Blocks that saw different levels can then be added up.
    """

    terms: Terms
    variables: tuple[Variable, ...]
    levels: Levels
    contrasts: bool = True

    @cached_property
    def dropped(self) -> list[dict[int, int]]:
        """For each term, whether (1) or not (0) each of its factors drops its first level."""
        holding: dict[int, list[frozenset[int]]] = {}
        found = []
        needs_constant = not self.terms.intercept
        for term in self.terms.terms:
            drops = {}
            for factor in (index for index in term if self.variables[index].role == "factor"):
                rest = frozenset(term) - {factor}
                covered = not rest or any(rest <= earlier for earlier in holding.get(max(rest), ()))
                drops[factor] = int(self.contrasts and covered and not needs_constant)
                needs_constant = False
            found.append(drops)
            for index in term:
                holding.setdefault(index, []).append(frozenset(term))
        return found

    def choices(self, variable: int) -> Sequence[str | int]:
        """A factor's levels, or the numbers of another variable's columns."""
        is_factor = self.variables[variable].role == "factor"
        return self.levels[variable] if is_factor else range(self.variables[variable].width)

    def _choices(self, term: int) -> list[Sequence[str | int]]:
        if term in self._plain:
            return [range(1)]
        drops = self.dropped[term]
        return [self.choices(index)[drops.get(index, 0) :] for index in self.terms.terms[term]]

    @cached_property
    def spans(self) -> list[range]:
        """Each term's model columns. Column 0 is the constant."""
        spans, start = [], 1
        for term in range(len(self.terms.terms)):
            spans.append(range(start, start := start + math.prod(map(len, self._choices(term)))))
        return spans

    @cached_property
    def width(self) -> int:
        """The number of columns, with the constant and the outcome."""
        return (self.spans[-1].stop if self.spans else 1) + 1

    @cached_property
    def columns(self) -> list[Column]:
        """All but the outcome. Within a term, the first variable changes fastest."""
        return [Column(-1, ())] + [
            Column(term, picks[::-1])
            for term in range(len(self.terms.terms))
            for picks in product(*self._choices(term)[::-1])
        ]

    @cached_property
    def ingredients(self) -> list[frozenset[tuple[int, str | int]]]:
        """Each column's variables and picks. Unlike its name, they are no other column's."""
        members = [*self.terms.terms, ()]
        return [frozenset(zip(members[term], picks, strict=True)) for term, picks in self.columns]

    @cached_property
    def names(self) -> list[str]:
        def piece(variable: Variable, pick: str | int) -> str:
            numbered = isinstance(pick, int) and variable.width > 1
            return variable.name + (
                pick if isinstance(pick, str) else f"{pick + 1}" if numbered else ""
            )

        return [INTERCEPT] + [
            ":".join(map(piece, self.variables_of(term), picks)) for term, picks in self.columns[1:]
        ]

    @cached_property
    def term_names(self) -> list[str]:
        every = range(len(self.terms.terms))
        return [":".join(variable.name for variable in self.variables_of(term)) for term in every]

    @cached_property
    def own_columns(self) -> dict[Node, int]:
        """The model column of each number that is a term by itself."""
        return {self.variables[v].node: self.spans[term].start for term, v in self._plain.items()}

    def variables_of(self, term: int) -> list[Variable]:
        return [self.variables[index] for index in self.terms.terms[term]]

    def positions_in(self, other: "Layout") -> Indexes:
        """Where each column, the outcome included, stands in a layout that has them all."""
        where = {column: at for at, column in enumerate(other.columns)}
        return np.array([*(where[column] for column in self.columns), other.width - 1])

    @cached_property
    def movable(self) -> Flags:
        """The columns that can be shifted without changing the fit or filling their zeros."""
        movable = np.full(self.width, self.terms.intercept)
        movable[0] = False
        for span, drops in zip(self.spans, self.dropped, strict=True):
            if drops:
                movable[span.start : span.stop] = False
        return movable

    @cached_property
    def _plain(self) -> dict[int, int]:
        """The variable of each term that is one number by itself, as most of a wide model's are."""
        alone = ((term, one[0]) for term, one in enumerate(self.terms.terms) if len(one) == 1)
        return {term: index for term, index in alone if self.variables[index].role == "number"}

    @cached_property
    def _plain_at(self) -> Indexes:
        return np.array([self.spans[term].start for term in self._plain], dtype=np.intp)

    @cached_property
    def _parts(self) -> list[_Part]:
        """The other terms."""
        parts = []
        for term, members in enumerate(self.terms.terms):
            if term in self._plain:
                continue
            drops, span = self.dropped[term], self.spans[term]
            sizes = [len(choices) for choices in self._choices(term)]
            numeric = [index for index in members if index not in drops]
            grid = np.arange(span.start, span.stop).reshape(sizes, order="F")
            grid = grid.transpose([members.index(index) for index in (*numeric, *drops)])
            picks = [[(index, k) for k in range(self.variables[index].width)] for index in numeric]
            products = tuple(product(*picks))
            if len(span):
                parts.append(_Part(tuple(drops.items()), products, grid.reshape(len(products), -1)))
        return parts

    @cached_property
    def _dense_at(self) -> Indexes:
        dense = [part.at.ravel() for part in self._parts if not part.sparse]
        return np.sort(np.concatenate([[0], self._plain_at, *dense, [self.width - 1]]))

    @cached_property
    def _slots(self) -> Indexes:
        """Each dense column's row in a block."""
        return np.searchsorted(self._dense_at, np.arange(self.width))

    def matrices(
        self, scope: Scope, outcome: Floats | None, exact: bool = False
    ) -> Iterator[tuple[slice, Matrix]]:
        """The scope's rows as model columns, a cache-sized slice of rows at a time.

        If `exact`, products and powers are Twofold. Without an outcome, its column is zero.
        """
        height = len(self._dense_at)
        size = max(min(500_000 // height, 32_000), min(8_192, 4_000_000 // height), 16)
        if exact and height == self.width:
            size = max(size // 8, 16)
        numbers = iter(scope.values([v.node for v in self.variables if v.role != "factor"]))
        values = [
            scope.categories(variable.node).recoded({x: k for k, x in enumerate(levels)}, 0)
            if variable.role == "factor"
            else next(numbers)
            for variable, levels in zip(self.variables, self.levels, strict=True)
        ]
        size = -(-scope.height // max(1, round(scope.height / size))) or 1
        for start in range(0, scope.height, size):
            rows = slice(start, min(start + size, scope.height))
            yield rows, self._matrix(scope, values, outcome, rows, exact)

    def _matrix(
        self,
        scope: Scope,
        values: Sequence[Any],
        outcome: Floats | None,
        rows: slice,
        exact: bool,
    ) -> Matrix:
        def numbers(index: int, column: int) -> Numbers:
            variable = self.variables[index]
            if exact and variable.monomials:
                return Twofold.of(variable.monomials[column].exactly(scope, rows))
            value = values[index][column, rows] if variable.role == "basis" else values[index][rows]
            return Twofold.of(value) if exact else value

        shape = (len(self._dense_at), rows.stop - rows.start)
        dense: Any = Twofold.of(np.empty(shape)) if exact else np.empty(shape)
        dense[0], dense[-1] = 1.0, 0.0 if outcome is None else outcome[rows]
        sparse = []
        slots = self._slots
        for slot, index in zip(slots[self._plain_at].tolist(), self._plain.values(), strict=True):
            dense[slot] = numbers(index, 0)
        for part in self._parts:
            cells = self._cells(part, values, rows) if part.factors else None
            for number, factors in enumerate(part.products):
                value = reduce(mul, [numbers(*factor) for factor in factors]) if factors else None
                if cells is None:
                    dense[slots[part.at[number, 0]]] = value
                elif part.sparse:
                    sparse.append(Indicators(part.at[number], cells, value))
                else:
                    dummies = cells == np.arange(part.at.shape[1])[:, None]
                    dense[slots[part.at[number]]] = dummies if value is None else value * dummies
        return Matrix(self.width, dense, self._dense_at, tuple(sparse))

    def _cells(self, part: _Part, values: Sequence[Any], rows: slice) -> Indexes:
        """Each row's cell, or the number of cells if it is at a dropped level."""
        count = stride = part.at.shape[1]
        places: list[Indexes] = []
        for index, dropped in part.factors:
            stride //= (size := len(self.levels[index]) - dropped)
            steps = np.arange(-dropped, size) * stride
            steps[:dropped] = count
            places.append(steps.take(values[index][rows]))
        return places[0] if len(places) == 1 else sum(places[1:], places[0]).clip(max=count)

    def rounding(self, single: Collection[str]) -> Rounding:
        """`single` names the columns that the data holds in single precision."""
        if not single:
            return self._rounding[0]
        rounding, inputs = self._rounding
        coarse = [any(name in single for name in names_in(node)) for node in inputs]
        return replace(rounding, precision=[SINGLE if flag else DOUBLE for flag in coarse])

    @cached_property
    def _rounding(self) -> tuple[Rounding, list[Node]]:
        inputs: dict[tuple[Node, int | None], int] = {}

        def powers(variable: Variable, column: int) -> Counter[int]:
            if variable.monomials is None:
                return Counter([inputs.setdefault((variable.node, column), len(inputs))])
            found = variable.monomials[column].powers.items()
            return Counter({inputs.setdefault((base, None), len(inputs)): k for base, k in found})

        every, plain = [Counter[int]()], [False]
        for term, picks in self.columns[1:]:
            pairs = zip(self.variables_of(term), picks, strict=True)
            every.append(sum((powers(v, k) for v, k in pairs if isinstance(k, int)), Counter()))
            plain.append(not every[-1] or (len(picks) == 1 and every[-1].total() == 1))
        every.append(Counter([inputs.setdefault((self.terms.outcome, 0), len(inputs))]))
        rounding = Rounding(every, [DOUBLE] * len(inputs), np.array([*plain, False]))
        return rounding, [node for node, _ in inputs]


@lru_cache(maxsize=16)
def layout_of(
    terms: Terms, variables: tuple[Variable, ...], levels: Levels, contrasts: bool = True
) -> Layout:
    """Shared, so that blocks and repeated fits work out the same coding only once."""
    return Layout(terms, variables, levels, contrasts)
