"""Where a long equation breaks: before a relation if that will do, else before + or −."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace

from slopewise.document import maths as m
from slopewise.render.characters import columns

Measure = Callable[[m.Maths], float]
_SUMS = frozenset("+−±")


@dataclass(frozen=True)
class Broken:
    """Lines that hang from the end of `lead`, as in `lead = line` over `= line` over `+ line`."""

    lead: m.Row
    lines: list[m.Row]


def split_before(node: m.Maths, signs: Container[str]) -> list[m.Row]:
    parts: list[list[m.Maths]] = [[]]
    for item in node.items if isinstance(node, m.Row) else (node,):
        if isinstance(item, m.Operator) and item.text in signs and parts[-1]:
            parts.append([])
        parts[-1].append(item)
    return [m.Row(tuple(part)) for part in parts]


def sides(node: m.Maths) -> list[m.Row]:
    return split_before(node, m.RELATIONS)


def terms(node: m.Maths) -> list[m.Row]:
    return split_before(node, _SUMS)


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
            lines += _filled(_pieces(side, room - 2, measure), room - 2, measure)
    return Broken(lead, lines)


def _pieces(side: m.Row, room: float, measure: Measure) -> Iterator[m.Row]:
    """The largest unbroken parts that fit: terms, else factors, else single items."""
    for term in terms(side):
        for factor in [term] if measure(term) <= room else split_before(term, "×·÷"):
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
            unwrapped = m.row(m.Mark(item.left), item.body, m.Mark(item.right))
            parts = list(_pieces(m.Row(split_before(unwrapped, "")[0].items), room, measure))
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


def _filled(pieces: Iterator[m.Row], room: float, measure: Measure) -> list[m.Row]:
    lines: list[m.Row] = []
    for piece in pieces:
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
            return columns(text) + 0.4 * sum(map(str.isupper, text))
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
