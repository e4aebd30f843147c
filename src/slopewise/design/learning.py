"""What calls such as scale(x) and ns(x, 3) learn from the data. The model keeps it.

No column is held whole. One scan gives moments, and knots and medians take a second if they must.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from slopewise.formula.functions import BASES, STATISTICS, arguments, quantile_breaks
from slopewise.formula.scope import Learned, Scope, numeric_settings, setting
from slopewise.formula.syntax import Call, Node, spell, walk
from slopewise.notes import listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.bases import recurrence
from slopewise.numerics.digest import Digest
from slopewise.numerics.quantiles import quantiles
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Source

MOST_BASIS_COLUMNS = 200
_HIGHEST_DEGREE = 25
_MOST_NESTED = 10  # each level costs a scan
_LEARNERS = (*STATISTICS, *BASES, "scale", "cut")

# The rows to learn from, and how often each occurred if not once.
Lessons = Callable[[Block, Learned], tuple[Scope, Floats | None]]


def learn(nodes: Iterable[Node], source: Source, lessons: Lessons) -> Learned:
    """Calls share their scans, unless one's argument holds another."""
    waiting = {
        spell(call): call
        for node in nodes
        for call in walk(node)
        if isinstance(call, Call) and call.function in _LEARNERS
    }
    for call in waiting.values():
        if sum(isinstance(n, Call) and n.function in _LEARNERS for n in walk(call)) > _MOST_NESTED:
            message = f"Over {_MOST_NESTED} calls in this learn from the data. Simplify it."
            raise call.span.refusal(message)
    learned = {
        key: fixed for key, call in waiting.items() if (fixed := _without_data(call)) is not None
    }
    while waiting := {key: call for key, call in waiting.items() if key not in learned}:
        ready = [call for call in waiting.values() if not _holds_any(call, waiting)]
        digests = _digests(ready, source, lessons, learned, _condensed)
        brackets = {
            call: digest.brackets(shares)
            for call, digest in digests.items()
            if digest.rough and (shares := _shares(call))
        }
        exact = _digests(
            list(brackets), source, lessons, learned, lambda c, d, b=brackets: d.keeping(b[c])
        )
        for call, digest in digests.items():
            learned[spell(call)] = _from_data(call, digest, exact.get(call, digest))
    return learned


def basis_width(call: Call, learned: Learned) -> int:
    given = arguments(call)
    if call.function == "poly":
        return _degree(given, 1)
    return len(learned[spell(call)]) - 2 + _without_knots(call)


def _holds_any(call: Call, waiting: Mapping[str, Call]) -> bool:
    return any(inner is not call and inner in waiting.values() for inner in walk(call))


def _digests(
    calls: Sequence[Call],
    source: Source,
    lessons: Lessons,
    learned: Learned,
    condense: Callable[..., Digest],
) -> dict[Call, Digest]:
    """Each call's finite values, within its boundary knots if it has those."""

    def of_block(block: Block) -> list[Digest]:
        scope, counts = lessons(block, learned)
        found = []
        for call in calls:
            values, (low, high) = scope.numbers(arguments(call)["x"]), _boundary(call) or (0, 0)
            used = (values >= low) & (values <= high) if low < high else np.isfinite(values)
            whole = Digest.of(values[used], None if counts is None else counts[used])
            found.append(condense(call, whole))
        return found

    parts = zip(*each_block(source, of_block), strict=True) if calls else ()
    return dict(zip(calls, map(Digest.joined, parts), strict=True))


def _condensed(call: Call, digest: Digest) -> Digest:
    if _shares(call):
        return digest.thinned()
    return digest.keeping_moments(_degree(arguments(call), 1) if call.function == "poly" else 1)


def _shares(call: Call) -> list[float]:
    """The quantiles that the call needs."""
    given = arguments(call)
    if call.function == "quantile":
        shares = numeric_settings(given["probs"]) if "probs" in given else [0, 0.25, 0.5, 0.75, 1]
        if not 0 <= min(shares) <= max(shares) <= 1:
            raise given["probs"].span.refusal("A quantile is from 0 to 1: for 75%, 0.75.")
        return sorted(shares)
    if breaks := quantile_breaks(call):
        return _shares(breaks)
    if call.function not in ("ns", "bs") or "knots" in given:
        return [0.5] if call.function == "median" else []
    fewest = _without_knots(call)
    count = _whole(given, "df", fewest, fewest, MOST_BASIS_COLUMNS) - fewest
    return [(k + 1) / (count + 1) for k in range(count)]


def _without_data(call: Call) -> list[float] | None:
    given = arguments(call)
    if call.function == "poly" and setting(given, "raw", 0):
        return []
    if quantile_breaks(call):
        return None
    if call.function == "cut" and len(breaks := numeric_settings(given["breaks"])) > 1:
        if len(set(breaks)) < len(breaks):
            raise given["breaks"].span.refusal("The breaks must all differ.")
        return sorted(breaks)
    return None


def _from_data(call: Call, digest: Digest, for_quantiles: Digest) -> list[float]:
    given, values, weights = arguments(call), digest.values, digest.weights
    name = spell(given["x"])
    if not len(values):
        raise call.span.refusal(f"{name} has no values for {call.function}() to use.")
    low, high = float(values.min()), float(values.max())
    if low == high and call.function not in STATISTICS:
        raise call.span.refusal(f"{name} is {low:g} in every row, so it has no spread.")
    found = quantiles(for_quantiles.values, for_quantiles.weights, _shares(call))
    mean = low + float(np.average(values - low, weights=weights))
    match call.function:
        case "ns" | "bs":
            return _knots(call, found, _boundary(call) or [low, high])
        case "poly":
            degree, distinct = _degree(given, 1), len(np.unique(values))
            if distinct <= degree:
                allowed = f"which allow a degree of at most {distinct - 1}"
                raise call.span.refusal(f"{name} has {distinct} different values, {allowed}.")
            return recurrence(values, weights, degree)
        case "scale":
            centre = _chosen(given, "center", mean, 0)
            return [centre, _chosen(given, "scale", _spread(digest, centre), 1)]
        case "cut" if quantile_breaks(call):
            if len(set(found)) < max(len(found), 2):
                raise given["breaks"].span.refusal(
                    f"These quantiles of {name} are {listing(f'{value:g}' for value in found)}, "
                    "and cut() needs two or more breaks that all differ."
                )
            return found
        case "cut":
            breaks = np.linspace(low, high, _whole(given, "breaks", 2, 2, MOST_BASIS_COLUMNS) + 1)
            return [low - (high - low) / 1000, *breaks[1:-1].tolist(), high + (high - low) / 1000]
        case "median" | "quantile":
            return found
    return [{"min": low, "max": high, "mean": mean, "sd": _spread(digest, mean)}[call.function]]


def _spread(digest: Digest, centre: float) -> float:
    squares = digest.weights @ (digest.values - centre) ** 2
    return math.sqrt(squares / max(digest.weights.sum() - 1, 1))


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


def _without_knots(call: Call) -> int:
    """How many columns a spline has when it has no interior knots."""
    given = arguments(call)
    return (1 if call.function == "ns" else _degree(given, 3)) + bool(
        setting(given, "intercept", 0)
    )


def _boundary(call: Call) -> list[float] | None:
    if (node := arguments(call).get("Boundary.knots")) is None:
        return None
    ends = sorted(numeric_settings(node))
    if len(ends) != 2 or ends[0] == ends[1] or not np.isfinite(ends).all():
        raise node.span.refusal("Give two different numbers.")
    return ends


def _knots(call: Call, interior: list[float], ends: list[float]) -> list[float]:
    """The boundary knots with the interior ones between them: those given, or else `interior`."""
    given = arguments(call)
    if "knots" in given:
        interior = sorted(numeric_settings(given["knots"]))
        if interior[0] < ends[0] or interior[-1] > ends[1] or len(interior) > MOST_BASIS_COLUMNS:
            raise given["knots"].span.refusal(
                f"Give up to {MOST_BASIS_COLUMNS} knots within the range of {spell(given['x'])}, "
                f"{ends[0]:g} to {ends[1]:g}."
            )
    return [ends[0], *interior, ends[1]]
