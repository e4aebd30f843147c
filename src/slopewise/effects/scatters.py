"""The rows of a fit as pictures need them. One scan gathers any number of views."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slopewise.design.rows import Rows
from slopewise.effects.binning import Binned
from slopewise.effects.grids import levels_of
from slopewise.effects.model import Fitted
from slopewise.formula.syntax import Node
from slopewise.numerics.arrays import Floats, Indexes

MOST_DOTS = 5_000
_MOST_NOTABLE = 3
_CELLS = (160, 120)


class View(NamedTuple):
    """A slice of rows in one picture. Those whose `notice` is above 1 may be named."""

    x: Floats
    y: Floats
    notice: Floats | float = 0.0
    group: Floats | float = 0.0
    cells: tuple[int, int] = _CELLS


@dataclass(frozen=True, eq=False)
class Scatter:
    """The arrays hold every row if `whole`, and otherwise only the notable ones."""

    x: Floats
    y: Floats
    notice: Floats
    group: Floats
    row: Floats
    copies: Floats
    binned: Binned
    whole: bool

    @property
    def notable(self) -> Indexes:
        return _notable(self.notice)


def observed(fit: Fitted, across: Node | None, by: Node | None) -> Scatter:
    """The outcome against a number, or spread a little about the places of a factor's levels."""
    design, outcome = fit.design, fit.design.terms.outcome
    levels = {node: levels_of(design, node) for node in (across, by) if node}

    def values(rows: Rows, node: Node | None) -> Floats:
        if node is None:
            return np.zeros(len(rows))
        if not levels[node]:
            return rows.scope.numbers(node)
        places = {level: place for place, level in enumerate(levels[node])}
        return rows.scope.categories(node).recoded(places, 0).astype(float)

    def views(rows: Rows) -> Iterable[tuple[slice, list[View]]]:
        x = values(rows, across)
        if across is None or levels[across]:
            x = x + (np.sin(rows.block.row_numbers()) * 1e5 % 1 - 0.5) * 0.36  # the same each time
        return [(slice(None), [View(x, rows.scope.numbers(outcome), group=values(rows, by))])]

    return gathered(fit, views)[0]


def gathered(
    fit: Fitted, views: Callable[[Rows], Iterable[tuple[slice, list[View]]]]
) -> list[Scatter]:
    whole = fit.tally.rows <= MOST_DOTS

    def of_rows(rows: Rows) -> list[Scatter | None]:
        numbers, counts = rows.block.row_numbers(), rows.counts
        found: list[Scatter | None] = []
        for part, pictures in views(rows) if len(rows) else ():
            copies = None if counts is None else counts[part]
            found = _merged(
                found, [_scatter(one, numbers[part], copies, whole) for one in pictures]
            )
        return found

    return [scatter for scatter in fit.rows_for("A figure").scan(of_rows, _merged) if scatter]


def _scatter(view: View, numbers: Indexes, counts: Floats | None, whole: bool) -> Scatter | None:
    arrays = np.broadcast_arrays(*view[:4], numbers, 1.0 if counts is None else counts)
    finite = np.isfinite(view.x + view.y)
    if not finite.any():
        return None
    if not finite.all():
        arrays = tuple(array[finite] for array in arrays)
    x, y, notice, _, _, copies = arrays
    binned = Binned.of(x, y, None if counts is None else copies, view.cells)
    kept = slice(None) if whole else _notable(notice)
    x, y, notice, group, row, copies = (np.array(array[kept], float) for array in arrays)
    return Scatter(x, y, notice, group, row, copies, binned, whole)


def _merged(ones: list[Scatter | None], others: list[Scatter | None]) -> list[Scatter | None]:
    if not ones or not others:
        return ones or others
    return [_joined(a, b) if a and b else a or b for a, b in zip(ones, others, strict=True)]


def _joined(one: Scatter, other: Scatter) -> Scatter:
    names = ("x", "y", "notice", "group", "row", "copies")
    arrays = {name: np.append(getattr(one, name), getattr(other, name)) for name in names}
    kept = slice(None) if one.whole else _notable(arrays["notice"])
    return Scatter(
        **{name: array[kept] for name, array in arrays.items()},
        binned=one.binned + other.binned,
        whole=one.whole,
    )


def _notable(notice: Floats) -> Indexes:
    above = np.flatnonzero(notice > 1)
    return above[np.argsort(-notice[above], kind="stable")[:_MOST_NOTABLE]]
