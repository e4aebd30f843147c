"""The symbols of one worked fit, with their values, and its tables of rows."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from slopewise.analyses.linear.steps.lines import (
    Quantity,
    ends_within,
    estimate,
    needed_places,
    places_for,
    total,
    written,
)
from slopewise.analyses.linear.steps.worked_fit import HandRow, WorkedFit, X, Y
from slopewise.document.blocks import InlineMaths, Table, Text
from slopewise.document.maths import Mark, Maths, Symbol, maths, row

# The totals' column that each letter stands for.
Places = Mapping[str, int]
XY: Places = {"x": X, "y": Y}
_MOST_CELL_FIGURES = 14


class HandColumn(NamedTuple):
    """`places` is for cells whose decimals never end: without it, they get six figures."""

    title: Maths
    cell: Callable[[HandRow], Fraction]
    total: Fraction | None = None
    places: int | None = None


@dataclass(frozen=True, eq=False)
class Sheet:
    """`weight` is the letter that every sum carries: w for weights, f for counts, or none."""

    fit: WorkedFit
    weight: str = ""

    def weighted(self, template: str) -> Maths:
        return row(*map(Symbol, self.weight), maths(template))

    def sigma(self, template: str) -> Maths:
        return row(Mark("Σ"), self.weighted(template))

    @property
    def n(self) -> Quantity:
        return total("n", self.fit.n)

    @property
    def size(self) -> Quantity:
        """What a total is divided by to give a mean."""
        return total("Σw", self.fit.totals.weight) if self.weight == "w" else self.n

    def sum(self, letters: str, places: Places = XY) -> Quantity:
        """Of one letter, such as x, or of a product, such as xx or xy."""
        one, other, *_ = (*(places[letter] for letter in letters), 0)
        return total(self.sigma(_spelt(letters)), self.fit.totals.products[one, other])

    def product_column(self, letters: str, places: Places = XY) -> HandColumn:
        """The cells that `sum` adds up."""

        def cell(one: HandRow) -> Fraction:
            return Fraction(one.weight * math.prod(one.values[places[v]] for v in letters))

        return HandColumn(self.weighted(_spelt(letters)), cell, self.sum(letters, places).value)

    def mean(self, letter: str) -> Quantity:
        return estimate(f"bar({letter})", self.fit.totals.mean(XY[letter]))

    def ss(self, letters: str, places: Places = XY) -> Quantity:
        return total(f"SS_{letters}", self.fit.totals.centred(*map(places.__getitem__, letters)))

    @property
    def indexes(self) -> range:
        """The coefficients' subscripts: 0 is kept for an intercept."""
        first = 0 if self.fit.intercept else 1
        return range(first, first + len(self.fit.gram))

    @property
    def coefficients(self) -> list[Quantity]:
        pairs = zip(self.indexes, self.fit.coefficients, strict=True)
        return [estimate(f"hat(β)_{index}", value) for index, value in pairs]

    def predictor(self, index: int) -> Maths:
        return maths("x" if self.fit.is_line else f"x_{index}")

    @property
    def sse(self) -> Quantity:
        return estimate("SSE", self.fit.sse)

    def weight_column(self) -> list[HandColumn]:
        column = HandColumn(Symbol(self.weight), lambda row: row.weight, self.fit.totals.weight)
        return [column] if self.weight else []

    def table(self, columns: Sequence[HandColumn]) -> Table:
        totals, rows = self.fit.totals, self.fit.totals.shown
        texts, exact = zip(*(_cells(column, rows) for column in columns), strict=True)
        *cells, sums = zip(*texts, strict=True)
        body: list[list[Text]] = [
            [f"{one.number:,}", *found] for one, found in zip(rows, cells, strict=True)
        ]
        remarks = []
        if len(rows) < totals.rows:
            body.append(["…"] * (len(columns) + 1))
            whole = f" Totals are of all {totals.rows:,}." if any(sums) else ""
            remarks.append(f"The first {len(rows)} rows are shown.{whole}")
        if not all(exact):
            remarks.append("Cells are rounded, but each was worked from unrounded values.")
        header: list[Text] = ["Row", *(InlineMaths(column.title) for column in columns)]
        last = ["Total", *sums] if any(sums) else None
        align = "l" + "r" * len(columns)
        return Table(header, body, align, None, last, " ".join(remarks) or None)


def _spelt(letters: str) -> str:
    return f"{letters[0]}^2" if letters == letters[0] * 2 else " ".join(letters)


def _cells(column: HandColumn, rows: Sequence[HandRow]) -> tuple[list[str], bool]:
    """The cells and their total to one number of decimals, and whether that is all they have."""
    values = [column.cell(one) for one in rows]
    largest = max(map(abs, values))
    least = places_for(largest, 6) if column.places is None else column.places
    most = max(least, places_for(largest, _MOST_CELL_FIGURES if column.places is None else 6))
    values += [] if column.total is None else [column.total]
    exact = all(ends_within(value, most) for value in values)
    places = max(needed_places(value, most) for value in values) if exact else least
    return [written(value, places) for value in values] + [""] * (column.total is None), exact
