"""Stop at a missing-value code that an analysis would take for a measurement.

The first scan has each column's range already. The rows are read again only if a range ends in a
number with the form of a code.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import starmap

import numpy as np

from slopewise.design.rows import Extent, Mask
from slopewise.design.selection import Selection
from slopewise.errors import SlopewiseError
from slopewise.formula.functions import arguments
from slopewise.formula.syntax import Call, Name, Node, children, names_in, walk
from slopewise.notes import listing, rows_named
from slopewise.tables.cells.codes import Ends, may_end_in_code, written
from slopewise.tables.cells.edits import what_codes_are
from slopewise.tables.scan import each_block, scan
from slopewise.tables.source import Block, Source

_MATCHES = ("==", "!=", "%in%")
_TELL_APART = ("factor", "as.factor", "is.na", *_MATCHES)
_FIRST_LOOK = 2_000


def measured(nodes: Iterable[Node], selection: Selection) -> list[str]:
    """The table's columns whose values these expressions, or --where, use as quantities."""
    every = [*nodes, *(selection.where[:1] if selection.where else ())]
    seen: set[str] = set()
    names = (name for node in every for name in _quantities(node, selection, seen))
    return [name for name in dict.fromkeys(names) if selection.kinds.get(name) == "number"]


def hidden_in(mask: Mask) -> tuple[Name, ...]:
    """The measured columns that a model reads only inside expressions, and so has no range of."""
    derived = mask.selection.derived
    computed = [node for node in mask.needed if not isinstance(node, Name) or node.name in derived]
    if not computed and mask.selection.where is None:
        return ()
    return tuple(map(Name, measured(computed, mask.selection)))


def require_none_in_model(source: Source, mask: Mask, known: Mapping[Node, Extent]) -> None:
    """`known` has the range of each of the model's numbers, and of those `hidden_in` it."""
    if any(starmap(may_end_in_code, known.values())):
        weights = mask.weighting and mask.weighting.node
        names = measured((node for node in mask.needed if node is not weights), mask.selection)
        require_no_codes(source, mask.selection, names, known)


def require_no_codes(
    source: Source, selection: Selection, names: Sequence[str], known: Mapping[Node, Extent]
) -> None:
    """`known` has the ranges that are at hand. The others take a scan."""
    if refusals := code_refusals(source, selection, names, known):
        raise next(iter(refusals.values()))


def code_refusals(
    source: Source, selection: Selection, names: Sequence[str], known: Mapping[Node, Extent]
) -> dict[str, SlopewiseError]:
    names = [name for name in names if name not in source.vouched]
    ranges = {name: known.get(Name(name)) for name in names}
    if unknown := [name for name in names if ranges[name] is None]:
        ranges |= scan(source, partial(_ranges, selection, unknown), _widest)
    suspects = {name: ends for name, ends in ranges.items() if ends and may_end_in_code(*ends)}
    if suspects:  # a few rows clear most of them
        first = source.pieces[0]().slice(0, _FIRST_LOOK)
        seen = _ends(selection, list(suspects), first)
        suspects = {name: ends for name, ends in suspects.items() if seen[name].leave_room(*ends)}
    if not suspects:
        return {}
    found = scan(source, partial(_ends, selection, list(suspects)), _added)
    coded = {name: codes for name, ends in found.items() if (codes := ends.codes())}
    return {name: _refusal(source, selection, name, coded, found[name]) for name in coded}


def _quantities(node: Node, selection: Selection, seen: set[str]) -> Iterator[str]:
    if isinstance(node, Name):
        if node.name not in selection.derived:
            yield node.name
        elif node.name not in seen:
            seen.add(node.name)
            yield from _quantities(selection.derived[node.name][0], selection, seen)
        return
    function = node.function if isinstance(node, Call) else ""
    handled = _recoded(node) if isinstance(node, Call) and function == "ifelse" else ()
    for child in children(node):
        if not (function in _TELL_APART and isinstance(selection.resolved(child), Name)):
            yield from (n for n in _quantities(child, selection, seen) if n not in handled)


def _recoded(call: Call) -> list[str]:
    """The columns whose codes an ifelse() deals with, as in ifelse(age > 900, NA, age)."""
    given = arguments(call)
    picks = any(isinstance(n, Call) and n.function in _MATCHES for n in walk(given["test"]))
    return names_in(given["test"]) if picks or Call("NA", ()) in given.values() else []


def _ranges(selection: Selection, names: Sequence[str], block: Block) -> dict[str, Extent]:
    scope, found = selection.scope(selection.chosen(block), {}), {}
    for name in names:
        values = scope.numbers(Name(name))
        low = np.fmin.reduce(values, initial=math.inf)
        found[name] = float(low), float(np.fmax.reduce(values, initial=-math.inf))
    return found


def _widest(one: dict[str, Extent], other: dict[str, Extent]) -> dict[str, Extent]:
    return {k: (min(low, other[k][0]), max(high, other[k][1])) for k, (low, high) in one.items()}


def _ends(selection: Selection, names: Sequence[str], block: Block) -> dict[str, Ends]:
    scope = selection.scope(selection.chosen(block), {})
    return {name: Ends.of(scope.numbers(Name(name))) for name in names}


def _added(one: dict[str, Ends], other: dict[str, Ends]) -> dict[str, Ends]:
    return {name: ends + other[name] for name, ends in one.items()}


def _refusal(
    source: Source, selection: Selection, name: str, coded: Mapping[str, list[float]], ends: Ends
) -> SlopewiseError:
    codes = coded[name]

    def first_rows(block: Block) -> list[int]:
        block = selection.chosen(block)
        is_code = np.isin(selection.scope(block, {}).numbers(Name(name)), codes)
        return [int(row) for row in block.row_numbers()[is_code][:4]]

    rows = [row for some in each_block(source, first_rows) for row in some][:4]
    rest = [value for value in ends.counts if value not in codes]
    spelt = list(map(written, codes))
    others = [f"{k} ({listing(map(written, v))})" for k, v in coded.items() if k != name]
    return SlopewiseError(
        f"Column '{name}' has {listing(spelt)} in "
        f"{rows_named(rows, sum(ends.counts[code] for code in codes))}, apart from its other "
        f"values ({min(rest):g} to {max(rest):g}). "
        + what_codes_are(name, spelt, source.codes.get(name, ()))
        + (f" The same goes for {listing(others)}." if others else ""),
        "missing",
    )
