"""The one row mask: which of a block's rows a model can use, and why not the others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from slopewise.design.selection import Selection
from slopewise.errors import SlopewiseError
from slopewise.formula.gaps import gaps
from slopewise.formula.scope import Learned, Scope
from slopewise.formula.syntax import Call, Name, Node, names_in, spell
from slopewise.formula.values import Coded, number_label
from slopewise.mentions import Mention
from slopewise.notes import listing
from slopewise.numerics.arrays import Flags, Floats
from slopewise.request.model import WeightKind
from slopewise.tables.source import Block

# Squares of numbers beyond this, and their sums, leave the range of float64.
LARGEST = 1e140

Extent = tuple[float, float]


@dataclass(frozen=True)
class Weighting:
    kind: WeightKind
    node: Node


@dataclass(frozen=True, eq=False)
class Screened:
    """What the mask did to one block. `scope` has the rows before it, and `gaps` blames some."""

    scope: Scope
    block: Block
    gaps: Mapping[str, Flags]
    weightless: int
    unchosen: int


@dataclass(frozen=True, eq=False)
class Rows:
    """A block's usable rows. `extents` has each needed number's range, if they were checked."""

    scope: Scope
    block: Block
    weights: Floats | None
    counts: Floats | None
    extents: Mapping[Node, Extent]
    screened: Screened

    def __len__(self) -> int:
        return self.scope.height


@dataclass(frozen=True)
class Mask:
    """A row is usable if --where chooses it, its weight is not 0, and `needed` has no gap in it.

    `labels` are columns that only need to be present, such as clusters.
    """

    selection: Selection
    learned: Learned
    needed: tuple[Node, ...]
    weighting: Weighting | None = None
    labels: tuple[str, ...] = ()

    @property
    def counts(self) -> Node | None:
        return self.weighting.node if self.weighting and self.weighting.kind == "counts" else None

    @property
    def only_labels(self) -> set[str]:
        """Those that nothing is computed from, and that so need no type."""
        selection = self.selection
        computed = [*selection.derived.values(), *([selection.where] if selection.where else [])]
        return set(self.labels) - set(names_in(*self.needed, *(node for node, _ in computed)))

    def lessons(self, block: Block, learned: Learned) -> tuple[Scope, Floats | None]:
        """The rows that transforms learn from: before other columns' gaps drop any."""
        block, _ = self._weighty(self.selection.chosen(block))
        scope = self.selection.scope(block, learned)
        counts = self._counts(scope)
        return scope, None if counts is None else np.nan_to_num(counts)

    def rows(self, block: Block, known_complete: bool = False) -> Rows:
        """`known_complete` skips the search for gaps, when an earlier scan found none."""
        chosen = self.selection.chosen(block)
        weighty, weightless = self._weighty(chosen)
        scope = self.selection.scope(weighty, self.learned)
        extents, suspects = ({}, []) if known_complete else self._inspect(scope)
        blamed = self._gaps(scope, suspects) if not known_complete else {}
        screened = Screened(scope, weighty, blamed, weightless, len(block.rows) - len(chosen.rows))
        usable = weighty
        if blamed:
            usable = self.selection.kept(weighty, ~reduce(np.logical_or, blamed.values()))
            scope = self.selection.scope(usable, self.learned)
            extents, suspects = self._inspect(scope)
        if suspects:
            raise unusable(suspects[0], scope, usable)
        weights = scope.numbers(self.weighting.node) if self.weighting else None
        return Rows(scope, usable, weights, self._counts(scope), extents, screened)

    def _counts(self, scope: Scope) -> Floats | None:
        return None if self.counts is None else scope.numbers(self.counts)

    def _weighty(self, block: Block) -> tuple[Block, int]:
        if self.weighting is None:
            return block, 0
        kind, node = self.weighting.kind, self.weighting.node
        weights = self.selection.scope(block, self.learned).numbers(node)
        wrong = weights < 0
        if kind == "counts":
            wrong |= weights > np.floor(weights)
        if wrong.any():
            at = int(wrong.argmax())
            rule = "whole numbers, 0 or more" if kind == "counts" else "0 or more"
            raise SlopewiseError(
                f"{Mention(kind)} must be {rule}, but {spell(node)} is "
                f"{number_label(weights[at])} in row {block.rows[at]}. Correct it, or add "
                f"{Mention('exclude', block.rows[at])}.",
                kind,
            )
        kept = self.selection.kept(block, weights != 0)
        return kept, len(block.rows) - len(kept.rows)

    def _inspect(self, scope: Scope) -> tuple[dict[Node, Extent], list[Node]]:
        """Each range, and the expressions that have a gap or a number out of bounds."""
        if not scope.height:
            return {}, []
        values = scope.values(self.needed)
        numbers = [value for value in values if not isinstance(value, Coded)]
        ranges = _extents(numbers) if scope.is_short_for(len(numbers)) else map(extent, numbers)
        extents, suspects = {}, []
        for node, value in zip(self.needed, values, strict=True):
            if isinstance(value, Coded):
                sound = value.codes.max() < len(value.labels)
            else:
                low, high = extents[node] = next(ranges)
                sound = low > -LARGEST and high < LARGEST
            if not sound:
                suspects.append(node)
        return extents, suspects

    def _gaps(self, scope: Scope, suspects: Sequence[Node]) -> dict[str, Flags]:
        blamed: dict[str, Flags] = {}
        for name in self.labels:
            if name in self.selection.derived:
                blamed |= gaps(scope, Name(name))
                continue
            column = scope.frame.get_column(name)
            column = column.fill_nan(None) if column.dtype.is_float() else column
            if column.has_nulls():
                blamed[name] = column.is_null().to_numpy()
        for node in suspects:
            for cause, rows in gaps(scope, node).items():
                blamed[cause] = blamed[cause] | rows if cause in blamed else rows
        return blamed


def extent(values: Floats) -> Extent:
    return float(np.minimum.reduce(values, None)), float(np.maximum.reduce(values, None))


def _extents(arrays: Sequence[Floats]) -> Iterator[Extent]:
    """The `extent` of each, from one copy of them all."""
    every = np.concatenate(arrays, axis=None)
    starts = np.cumsum([0, *(array.size for array in arrays[:-1])])
    lows, highs = np.minimum.reduceat(every, starts), np.maximum.reduceat(every, starts)
    return zip(lows.tolist(), highs.tolist(), strict=True)


def unusable(node: Node, scope: Scope, block: Block) -> SlopewiseError:
    """The refusal of an expression that is infinite, undefined or vast in some row."""
    value = scope.value(node)
    cells = value.missing() if isinstance(value, Coded) else ~(abs(value) < LARGEST)
    wrong = np.atleast_2d(cells).any(axis=0)
    at, count = int(wrong.argmax()), int(wrong.sum())
    row, definition = block.rows[at], Selection(scope.kinds, scope.derived).resolved(node)
    inputs = {name: scope.column(name) for name in names_in(definition)}
    there = [f"{k} is {number_label(v[at])}" for k, v in inputs.items() if not isinstance(v, Coded)]
    where = f"in row {row}, where {listing(there)}" if there else f"in row {row}"
    if not isinstance(value, Coded) and np.isfinite(value[..., at]).all():
        return SlopewiseError(f"{spell(node)} is too large to square {where}. Use larger units.")
    logged = isinstance(definition, Call) and definition.function.startswith("log")
    advice = "A logarithm needs values above 0. " if logged else ""
    others = f" The same goes for {count - 1:,} more." if count > 1 else ""
    return SlopewiseError(
        f"{spell(node)} has no finite value {where}.{others} {advice}Change the formula, correct "
        f"the value, or leave such rows out with {Mention('where')} or {Mention('exclude', row)}."
    )
