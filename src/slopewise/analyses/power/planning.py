"""Solve for whichever of size, power and effect was not given."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Literal

from slopewise.analyses.power.designs import Groups, PlannedTest, planned_test
from slopewise.analyses.power.request import MOST_PEOPLE, PowerRequest
from slopewise.document.numbers import percent
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention


@dataclass(frozen=True)
class Plan:
    """`analysed` are those of the `recruited` who are left after dropout."""

    test: PlannedTest
    solved_for: Literal["n", "power", "effect"]
    effect: float
    recruited: Groups
    analysed: Groups

    @property
    def power(self) -> float:
        return self.test.power(self.effect, self.analysed)


def plan(request: PowerRequest) -> Plan:
    test = planned_test(request)
    effect: float | None = getattr(request, test.effect)
    if request.n is None:
        if effect is None:
            raise SlopewiseError(
                f"Give {Mention(test.effect)} to find how many people are needed, or "
                f"{Mention('n')} to find the smallest {test.noun} that they can detect.",
                test.effect,
            )
        analysed = _fewest(test, effect)
        recruited = tuple(math.ceil(size / _staying(test)) for size in analysed)
        return Plan(test, "n", effect, recruited, analysed)
    recruited = shared_out(test, request.n)
    analysed = after_dropout(test, recruited)
    if not all(analysed) or sum(analysed) <= test.coefficients:
        raise SlopewiseError(
            f"{Mention('n', request.n)} leaves too few to analyse. The test needs more than "
            f"{test.coefficients:,}{', and some in every group' if analysed[1:] else ''}.",
            "n",
        )
    if effect is None:
        return Plan(test, "effect", _smallest_effect(test, analysed), recruited, analysed)
    if request.power:
        raise SlopewiseError(
            f"Any two of {Mention('n')}, {Mention('power')} and {Mention(test.effect)} decide the "
            "third. Leave out the one that you want to find.",
            "power",
        )
    return Plan(test, "power", effect, recruited, analysed)


def shared_out(test: PlannedTest, n: int) -> Groups:
    """As near to the planned shares as whole people allow."""
    total = sum(test.shares)
    ends = (round(n * share / total) for share in accumulate(test.shares, initial=Fraction(0)))
    return tuple(end - start for start, end in pairwise(ends))


def after_dropout(test: PlannedTest, recruited: Groups) -> Groups:
    return tuple(math.floor(size * _staying(test)) for size in recruited)


def _staying(test: PlannedTest) -> Fraction:
    """As typed, so that 90 of 100 is not rounded down to 89."""
    return 1 - Fraction(str(test.request.dropout))


def _fewest(test: PlannedTest, effect: float) -> Groups:
    def groups(smallest: int) -> Groups:
        return tuple(math.ceil(smallest * share) for share in test.shares)

    def is_enough(smallest: int) -> bool:
        return test.power(effect, groups(smallest)) >= test.request.wanted_power

    sizes = range(int(MOST_PEOPLE / sum(test.shares)))
    if not is_enough(sizes[-1]):
        raise SlopewiseError(
            f"So small a {test.noun} needs over {MOST_PEOPLE:,} people. Check its size and units.",
            test.effect,
        )
    return groups(bisect_left(sizes, True, key=is_enough))


def _smallest_effect(test: PlannedTest, groups: Groups) -> float:
    """By halving on a log scale, since the effect may be in any units."""
    wanted = test.request.wanted_power
    low, high = 1e-110, min(test.largest_effect, 1e100)
    if test.power(high, groups) < wanted:
        raise SlopewiseError(
            f"With {sum(groups):,} people analysed, no possible {test.noun} has "
            f"{percent(wanted)} power. Give a larger {Mention('n')}.",
            "n",
        )
    while high > low * (1 + 1e-13):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if test.power(middle, groups) >= wanted else (middle, high)
    return high
