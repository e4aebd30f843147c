"""What calls such as scale(x) and ns(x, 3) learn from the data. The model keeps it."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from slopewise.formula.functions import BASES, STATISTICS, arguments
from slopewise.formula.scope import Learned, Scope, numeric_settings, setting
from slopewise.formula.syntax import Call, Node, spell, walk
from slopewise.numerics import bases
from slopewise.numerics.arrays import Floats
from slopewise.numerics.quantiles import quantiles
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source

MOST_BASIS_COLUMNS = 200
_HIGHEST_DEGREE = 25
_LEARNERS = (*STATISTICS, *BASES, "scale", "cut")

# The rows to learn from, and how often each occurred if not once.
Lessons = Callable[[Block, Learned], tuple[Scope, Floats | None]]


def learn(nodes: Iterable[Node], source: Source, lessons: Lessons) -> Learned:
    """One scan serves every call, unless one call's argument holds another."""
    waiting = {
        spell(call): call
        for node in nodes
        for call in walk(node)
        if isinstance(call, Call) and call.function in _LEARNERS
    }
    learned = {
        key: fixed for key, call in waiting.items() if (fixed := _without_data(call)) is not None
    }
    while waiting := {key: call for key, call in waiting.items() if key not in learned}:
        ready = {key: call for key, call in waiting.items() if not _holds_any(call, waiting)}
        inputs = list({arguments(call)["x"]: None for call in ready.values()})
        samples = dict(zip(inputs, _gather(inputs, source, lessons, learned), strict=True))
        for key, call in ready.items():
            learned[key] = _from_data(call, *samples[arguments(call)["x"]])
    return learned


def basis_width(call: Call, learned: Learned) -> int:
    given = arguments(call)
    if call.function == "poly":
        return _degree(given, 1)
    interior = len(learned[spell(call)]) - 2
    own = 1 if call.function == "ns" else _degree(given, 3)
    return interior + own + bool(setting(given, "intercept", 0))


def _holds_any(call: Call, waiting: Mapping[str, Call]) -> bool:
    return any(inner is not call and inner in waiting.values() for inner in walk(call))


def _gather(
    inputs: list[Node], source: Source, lessons: Lessons, learned: Learned
) -> list[tuple[Floats, Floats | None]]:
    def present(block: Block) -> list[tuple[Floats, Floats | None]]:
        scope, counts = lessons(block, learned)
        found = []
        for values in map(scope.numbers, inputs):
            finite = np.isfinite(values)
            found.append((values[finite], None if counts is None else counts[finite]))
        return found

    gathered = []
    for parts in zip(*each_block(source, present), strict=True):
        values, counts = zip(*parts, strict=True)
        gathered.append(
            (np.concatenate(values), None if counts[0] is None else np.concatenate(counts))
        )
    return gathered


def _without_data(call: Call) -> list[float] | None:
    given = arguments(call)
    if call.function == "poly" and setting(given, "raw", 0):
        return []
    if call.function == "cut" and len(breaks := numeric_settings(given["breaks"])) > 1:
        if len(set(breaks)) < len(breaks):
            raise given["breaks"].span.refusal("The breaks must all differ.")
        return sorted(breaks)
    return None


def _from_data(call: Call, values: Floats, counts: Floats | None) -> list[float]:
    given = arguments(call)
    if not len(values):
        raise call.span.refusal(f"{spell(given['x'])} has no values for {call.function}() to use.")
    low, high = float(values.min()), float(values.max())
    if low == high and call.function not in STATISTICS:
        raise call.span.refusal(
            f"{spell(given['x'])} is {low:g} in every row, so it has no spread."
        )
    match call.function:
        case "min" | "max":
            return [low if call.function == "min" else high]
        case "median":
            return quantiles(values, counts, [0.5])
        case "mean":
            return [_mean(values, counts)]
        case "sd":
            return [_spread(values - _mean(values, counts), counts)]
        case "scale":
            centre = _chosen(given, "center", _mean(values, counts), 0)
            return [centre, _chosen(given, "scale", _spread(values - centre, counts), 1)]
        case "cut":
            pieces = _whole(given, "breaks", 2, 2, MOST_BASIS_COLUMNS)
            breaks = np.linspace(low, high, pieces + 1)
            return [low - (high - low) / 1000, *breaks[1:-1].tolist(), high + (high - low) / 1000]
        case "poly":
            return _polynomial(call, values, counts)
    return _knots(call, values, counts, [low, high])


def _mean(values: Floats, counts: Floats | None) -> float:
    rough = np.average(values, weights=counts)
    return float(rough + np.average(values - rough, weights=counts))


def _spread(deviations: Floats, counts: Floats | None) -> float:
    n = len(deviations) if counts is None else counts.sum()
    return float(np.sqrt(np.average(deviations**2, weights=counts) * n / max(n - 1, 1)))


def _chosen(given: Mapping[str, Node], name: str, if_true: float, if_false: float) -> float:
    """A setting of scale(), which is TRUE, FALSE or the number to use."""
    node = given.get(name)
    if node in (None, Call("TRUE", ())):
        return if_true
    return if_false if node == Call("FALSE", ()) else setting(given, name, 0)


def _whole(given: Mapping[str, Node], name: str, default: int, least: int, most: int) -> int:
    value = setting(given, name, default)
    if name in given and value not in range(least, most + 1):
        raise given[name].span.refusal(f"'{name}' must be a whole number from {least} to {most}.")
    return int(value)


def _degree(given: Mapping[str, Node], default: int) -> int:
    return _whole(given, "degree", default, 1, _HIGHEST_DEGREE)


def _polynomial(call: Call, values: Floats, counts: Floats | None) -> list[float]:
    given = arguments(call)
    degree = _degree(given, 1)
    if len(np.unique(values[:1000])) <= degree and (distinct := len(np.unique(values))) <= degree:
        raise call.span.refusal(
            f"{spell(given['x'])} has {distinct} different values, which allow a degree of at "
            f"most {distinct - 1}."
        )
    return bases.recurrence(values, np.ones(len(values)) if counts is None else counts, degree)


def _knots(call: Call, values: Floats, counts: Floats | None, ends: list[float]) -> list[float]:
    """The boundary knots with the interior ones between them, at quantiles unless given."""
    given = arguments(call)
    if "Boundary.knots" in given:
        ends = sorted(numeric_settings(given["Boundary.knots"]))
        inside = (values >= ends[0]) & (values <= ends[-1])
        if len(set(ends)) != 2 or len(ends) != 2 or not np.isfinite(ends).all() or not inside.any():
            raise given["Boundary.knots"].span.refusal("Give two numbers, with data between them.")
        values, counts = values[inside], None if counts is None else counts[inside]
    fewest = (1 if call.function == "ns" else _degree(given, 3)) + bool(
        setting(given, "intercept", 0)
    )
    if "knots" not in given:
        count = _whole(given, "df", fewest, fewest, MOST_BASIS_COLUMNS) - fewest
        interior = quantiles(values, counts, np.linspace(0, 1, count + 2)[1:-1].tolist())
        return [ends[0], *interior, ends[1]]
    interior = sorted(numeric_settings(given["knots"]))
    if interior[0] < ends[0] or interior[-1] > ends[1] or len(interior) > MOST_BASIS_COLUMNS:
        raise given["knots"].span.refusal(
            f"Give up to {MOST_BASIS_COLUMNS} knots within the range of {spell(given['x'])}, "
            f"{ends[0]:g} to {ends[1]:g}."
        )
    return [ends[0], *interior, ends[1]]
