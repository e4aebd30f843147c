"""A stated model to draw from: its predictors' values, its mean and its errors."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.random import Generator

from slopewise.analyses.teaching.request import SimulateRequest
from slopewise.caching import cached_property
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.functions import BASES, STATISTICS
from slopewise.formula.kinds import Kinds, kind_of, listed
from slopewise.formula.parser import parse_equation
from slopewise.formula.scope import Scope, numeric_settings
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, walk
from slopewise.mentions import Mention
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats, Indexes

MOST_PREDICTORS = 20
# How each assumption is broken.
NEIGHBOURS = 0.6
SD_RATIO = 10
OUTLIER_SHARE, OUTLIER_SIZE = 0.05, 6

_DEFAULT_X = "uniform(0, 10)"
_DISTRIBUTIONS = {"uniform": "low, high", "normal": "mean, sd", "binary": "share"}
_ERROR_NAMES = ("ε", "e", "eps", "epsilon", "error", "noise")
_LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Population:
    """The predictors' values are drawn once, since regression takes them as given.

    `sources` says where each came from. An assumption is broken along the first of them:
    `ranks` has the rows' places in its order, and `sds` each row's error SD.
    """

    outcome: str
    expression: Node
    predictors: pl.DataFrame
    sources: Mapping[str, str]
    mean: Floats
    sds: Floats
    ranks: Indexes
    violation: str | None
    notes: tuple[Note, ...]

    @staticmethod
    def of(request: SimulateRequest, rng: Generator) -> "Population":
        outcome, expression = _definition(_with_times(str(request.model)), "sbp = 6 * age")
        if request.sd is None:
            raise SlopewiseError(f"Give the SD of the errors, such as {Mention('sd', 5)}.", "sd")
        sources, notes = _sources(request, outcome, expression)
        frame = pl.DataFrame(
            {name: _values(node, request.n, rng) for name, node in sources.items()}
        )
        first = frame.to_series().to_numpy()
        if first.min() == first.max():
            raise SlopewiseError(f"{frame.columns[0]} is the same in every row. Let it vary.", "x")
        place = (first - first.min()) / np.ptp(first)
        mean, sds = _mean(expression, frame), np.full(request.n, request.sd)
        if request.violate == "linearity":
            mean = mean + request.sd * _bend(place, frame.columns[0])
        if request.violate == "equal-variance":
            sds = sds * _unit_size(SD_RATIO**place)
        ranks = np.argsort(np.argsort(first, kind="stable"))
        spelt = {name: spell(node) for name, node in sources.items()}
        return Population(
            outcome, expression, frame, spelt, mean, sds, ranks, request.violate, notes
        )

    @cached_property
    def edge(self) -> int:
        """The row where the first predictor is greatest."""
        return int(self.ranks.argmax())

    def errors(self, rng: Generator, samples: int) -> Floats:
        """A row of errors for each sample."""
        errors = self._standard(rng, (samples, len(self.mean)))
        if self.violation == "independence":
            errors = _autoregressive(errors)[:, self.ranks]
        errors *= self.sds
        return errors

    def new_errors(self, rng: Generator, samples: int, row: int) -> Floats:
        """For one new individual like `row`, unrelated to each sample."""
        errors: Floats = self._standard(rng, (samples,)) * self.sds[row]
        return errors

    def _standard(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        if self.violation == "normality":
            return rng.standard_exponential(shape) - 1
        errors = rng.standard_normal(shape)
        if self.violation == "outliers":
            errors[rng.random(shape) < OUTLIER_SHARE] *= OUTLIER_SIZE
        return errors


def to_figures(values: Floats, spread: float) -> Floats:
    """As an instrument would record them: to three figures of their spread."""
    return np.round(values, max(0, 2 - math.floor(math.log10(spread)))) if spread else values


def _with_times(model: str) -> str:
    """A textbook's 'y = 2 + 3x' has 3 * x. Names, and numbers such as 1e3, are passed over."""
    tokens = r"`[^`]*`|[^\W\d][\w.]*|((?>[\d.]+(?:[eE][-+]?\d+)?)) ?(?=[^\W\d]|[`(])"
    return re.sub(tokens, lambda found: f"{found[1]} * " if found[1] else found[0], model)


def _definition(text: str, example: str) -> tuple[str, Node]:
    left, right = parse_equation(text, example)
    if not isinstance(left, Name):
        raise left.span.refusal(f"The left side is a name alone, as in '{example}'.")
    return left.name, right


def _sources(
    request: SimulateRequest, outcome: str, expression: Node
) -> tuple[dict[str, Node], tuple[Note, ...]]:
    """Each predictor's values as typed. One that the model leaves out has a true slope of 0."""
    given = [_definition(text, "age = 1:10") for text in request.x]
    sources, used = dict(given), names_in(expression)
    if len(sources) < len(given):
        raise SlopewiseError(f"{Mention('x')} gives the same predictor twice. Give each once.", "x")
    unstated = [name for name in used if name not in sources]
    if error := next((name for name in unstated if name.casefold() in _ERROR_NAMES), None):
        raise SlopewiseError(
            f"Leave {error} out of the model: {Mention('sd')} adds the error. If it is a "
            f"predictor, give its values with {Mention('x')}.",
            "model",
        )
    if unstated and (spare := [name for name in sources if name not in used]):
        raise SlopewiseError(
            f"{Mention('x')} gives {listing(spare)}, but the model needs {listing(unstated)}. "
            f"Check the spelling, or give {Mention('x')} for each.",
            "x",
        )
    default = _definition(f"x = {_DEFAULT_X}", "")[1]
    sources = {name: sources.get(name, default) for name in (*used, *sources)}
    if outcome in sources:
        raise SlopewiseError(f"The outcome {outcome} cannot also be a predictor.", "model")
    if not 1 <= len(sources) <= MOST_PREDICTORS:
        raise SlopewiseError(
            f"A model needs 1 to {MOST_PREDICTORS} predictors, and this has {len(sources):,}. "
            "For a true slope of 0, write 'sbp = 80 + 0 * age'.",
            "model",
        )
    return sources, tuple(_default_notes(unstated))


def _default_notes(unstated: list[str]) -> Iterator[Note]:
    if unstated:
        message = f"No values were given for {listing(unstated)}, so they are {_DEFAULT_X}."
        yield Note("default_x", f"{message} Choose others with {Mention('x')}.")


def _values(node: Node, n: int, rng: Generator) -> Floats:
    if isinstance(node, Call) and node.function in _DISTRIBUTIONS:
        return _drawn(node, n, rng)
    if len(listed(node)) == 1:
        kinds = ["1:10", "c(2, 4, 8)", *(f"{k}({v})" for k, v in _DISTRIBUTIONS.items())]
        function = node.function if isinstance(node, Call) else ""
        raise node.span.refusal(f"These are not values. {suggestion(function, kinds, 'forms')}")
    values = _fixed(node)
    if len(values) > n:
        raise node.span.refusal(
            f"These are {len(values):,} values, and a sample has {n:,} rows. Use "
            f"{Mention('n', len(values))}."
        )
    return np.resize(values, n)


def _fixed(node: Node) -> Floats:
    for item in listed(node):
        if names_in(item):
            raise node.span.refusal("Numbers are needed here.")
        _require_arithmetic(item, {})
    values = np.array(numeric_settings(node))
    if not (abs(values) < _LARGEST).all():
        raise node.span.refusal("These numbers are too large.")
    return values


def _drawn(call: Call, n: int, rng: Generator) -> Floats:
    given = _fixed(Call("c", call.arguments, (), call.span)) if call.arguments else ()
    match call.function, *given:
        case "uniform", float(low), float(high) if low < high and not call.keywords:
            return to_figures(rng.uniform(low, high, n), high - low)
        case "normal", float(centre), float(sd) if sd > 0 and not call.keywords:
            return to_figures(rng.normal(centre, sd, n), 4 * sd)
        case "binary", float(share) if 0 < share < 1 and not call.keywords:
            return (rng.permutation(n) < min(max(round(share * n), 1), n - 1)).astype(float)
    rule = {
        "uniform": "low under high",
        "normal": "sd above 0",
        "binary": "a share between 0 and 1",
    }
    raise call.span.refusal(
        f"Write {call.function}({_DISTRIBUTIONS[call.function]}), with {rule[call.function]}."
    )


def _require_arithmetic(expression: Node, kinds: Kinds) -> None:
    for node in walk(expression):
        if isinstance(node, Call) and node.function in (*STATISTICS, *BASES, "scale", "cut"):
            raise node.span.refusal(
                f"{node.function}() depends on a sample, and this is the population. Use numbers."
            )
    if kind_of(expression, kinds) not in ("number", "logical"):
        raise expression.span.refusal("This must give a number.")


def _mean(expression: Node, frame: pl.DataFrame) -> Floats:
    kinds: Kinds = dict.fromkeys(frame.columns, "number")
    _require_arithmetic(expression, kinds)
    mean: Floats = Scope(frame, kinds, {}).numbers(expression)
    if (wrong := ~(abs(mean) < _LARGEST)).any():
        row = frame.row(int(wrong.argmax()), named=True)
        where = listing(f"{name} is {value:g}" for name, value in row.items())
        raise expression.span.refusal(
            f"This has no usable value where {where}. Change it, or {Mention('x')}."
        )
    return mean


def _bend(place: Floats, name: str) -> Floats:
    """A parabola that no straight line picks up any of."""
    if len(np.unique(place)) < 3:
        raise SlopewiseError(f"A curve needs at least 3 different values of {name}.", "violate")
    line = np.polynomial.Polynomial.fit(place, place**2, 1)
    return _unit_size(place**2 - line(place))


def _unit_size(values: Floats) -> Floats:
    return values / math.sqrt(float(np.mean(values**2)))


def _autoregressive(shocks: Floats) -> Floats:
    """Each error is `NEIGHBOURS` of the last plus a shock, and has variance 1.

    Doubling the reach at each pass adds up that recursion without a loop over the rows.
    """
    shocks[:, 1:] *= math.sqrt(1 - NEIGHBOURS**2)
    for reach in (1, 2, 4, 8, 16, 32, 64):
        shocks[:, reach:] += NEIGHBOURS**reach * shocks[:, :-reach]
    return shocks
