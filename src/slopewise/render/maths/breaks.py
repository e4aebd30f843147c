"""Where a long equation breaks: before a relation if that will do, else before + or −."""

import textwrap
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace

from slopewise.document import maths as m
from slopewise.render.characters import printed_width

Measure = Callable[[m.Maths], float]
_SUMS = frozenset("+−±")


@dataclass(frozen=True)
class Broken:
    """Lines that hang from the end of `lead`, as in `lead = line` over `= line` over `+ line`."""

    lead: m.Row
    lines: list[m.Row]


def _split_before(node: m.Maths, signs: Container[str]) -> list[m.Row]:
    parts: list[list[m.Maths]] = [[]]
    for item in m.items_of(node):
        if isinstance(item, m.Operator) and item.text in signs and parts[-1]:
            parts.append([])
        parts[-1].append(item)
    return [m.Row(tuple(part)) for part in parts]


def sides(node: m.Maths) -> list[m.Row]:
    return _split_before(node, m.RELATIONS)


def continues_side(line: m.Row) -> bool:
    """Whether a line carries on the one above, and so is indented further than a relation is."""
    first = line.items[0]
    return not (isinstance(first, m.Operator) and first.text in m.RELATIONS)


def break_lines(node: m.Maths, width: float, measure: Measure) -> Broken:
    lead, *rest = sides(node)
    if measure(node) <= width:
        return Broken(lead, [m.Row(tuple(item for side in rest for item in side.items))])
    if not rest or measure(lead) > width * 0.35:
        lead, rest = m.Row(()), [lead, *rest]
    room = width - measure(lead)
    lines: list[m.Row] = []
    for side in rest:
        result = side is rest[-1] and len(side.items) == 2  # a bare answer may share a line
        if lines and result and measure(lines[-1]) + measure(side) <= room - 2:
            lines[-1] = m.Row(lines[-1].items + side.items)
        elif measure(side) <= room:
            lines.append(side)
        else:
            lines += _filled(pieces(side, room - 2, measure), room - 2, measure)
    return Broken(lead, lines)


def pieces(side: m.Maths, room: float, measure: Measure) -> Iterator[m.Row]:
    """The largest unbroken parts that fit: terms, else factors, else single items."""
    for term in _split_before(side, _SUMS):
        for factor in [term] if measure(term) <= room else _split_before(term, "×·÷"):
            if measure(factor) <= room:
                yield factor
            else:
                yield from _opened(factor, room, measure)


def _opened(factor: m.Row, room: float, measure: Measure) -> Iterator[m.Row]:
    sign: tuple[m.Maths, ...] = ()
    for item in factor.items:
        if isinstance(item, m.Operator):
            sign = (item,)
            continue
        parts = [m.Row((item,))]
        if isinstance(item, m.Matrix):
            parts = [m.Row((part,)) for part in _matrix_parts(item, room - 3, measure)]
        elif isinstance(item, m.Brackets) and measure(item) > room:
            unwrapped = m.Row((m.Mark(item.left), *m.items_of(item.body), m.Mark(item.right)))
            parts = list(pieces(unwrapped, room, measure))
        elif isinstance(item, m.Name) and measure(item) > room - 3:
            letters = max(8, int(len(item.text) * (room - 3) / measure(item) * 0.9))
            lines = textwrap.wrap(item.text, letters, drop_whitespace=False)
            parts = [m.Row((m.Name(line),)) for line in lines]
        yield m.Row(sign + parts[0].items)
        yield from parts[1:]
        sign = ()


def _matrix_parts(matrix: m.Matrix, room: float, measure: Measure) -> Iterator[m.Matrix]:
    def part(start: int, stop: int) -> m.Matrix:
        rows = tuple(row[start:stop] for row in matrix.rows)
        return replace(matrix, rows=rows, left=matrix.left if start == 0 else "")

    start, count = 0, len(matrix.rows[0])
    for stop in range(1, count):
        if measure(part(start, stop + 1)) > room:
            yield replace(part(start, stop), right="")
            start = stop
    yield part(start, count)


def _filled(parts: Iterator[m.Row], room: float, measure: Measure) -> list[m.Row]:
    lines: list[m.Row] = []
    for piece in parts:
        if lines and measure(joined := m.Row(lines[-1].items + piece.items)) <= room:
            lines[-1] = joined
        else:
            lines.append(piece)
    return lines


def typeset_width(node: m.Maths) -> float:
    """About how wide the maths is on a page, in digits."""
    match node:
        case m.Operator():
            return 2.6
        case m.Mark("Σ"):
            return 2.8
        case m.Symbol():
            return 1.2
        case m.Number(text) | m.Name(text) | m.Mark(text):
            return printed_width(text)
        case m.Space():
            return 0.5
        case m.Row(items):
            return sum(map(typeset_width, items))
        case m.Fraction(top, bottom):
            return max(typeset_width(top), typeset_width(bottom)) + 0.6
        case m.Root(body) | m.Brackets(body):
            return typeset_width(body) + 2
        case m.Scripts(base, sub, sup):
            return typeset_width(base) + 0.8 * max(typeset_width(s) for s in (sub, sup) if s)
        case m.Accent(base):
            return typeset_width(base)
        case m.Matrix(rows):
            return 1 + sum(2 + max(map(typeset_width, cells)) for cells in zip(*rows, strict=True))


def is_tall(node: m.Maths) -> bool:
    """Whether brackets must grow to hold the maths."""
    match node:
        case m.Row(items):
            return any(map(is_tall, items))
        case m.Root(inner) | m.Brackets(inner) | m.Scripts(inner):
            return is_tall(inner)
    return isinstance(node, m.Fraction | m.Matrix)
