"""A plan in words. Rounding never flatters it: power goes down, and a detectable effect up."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, Context

from slopewise.analyses.power.designs import Groups
from slopewise.analyses.power.planning import Plan
from slopewise.document.numbers import brief
from slopewise.notes import listing
from slopewise.prose.methods import SOFTWARE
from slopewise.request.model import NO_OBSERVED_POWER


def power_percent(power: float) -> str:
    if power < 0.001:
        return "under 0.1%"
    return "over 99.9%" if power > 0.9995 else f"{brief(math.floor(power * 1000 + 1e-6) / 10)}%"


def effect_phrase(plan: Plan) -> str:
    """'a difference in means of 5'"""
    return f"a {plan.test.noun} of {effect_size(plan, plan.effect)}"


def effect_size(plan: Plan, size: float) -> str:
    if plan.solved_for == "effect":
        size = float(Context(3, ROUND_CEILING).create_decimal(f"{size:.10g}"))
    return brief(size)


def people(plan: Plan, groups: Groups) -> str:
    """'286 people (143 in each arm)'"""
    total, x = f"{sum(groups):,} people", plan.test.request.x
    if len(groups) == 1:
        return total
    sizes = " or ".join(f"{size:,}" for size in sorted(set(groups)))
    if x:
        place = "at each value of x" if len(set(x)) == len(x) else "for each time an x is listed"
        return f"{total} ({sizes} {place})"
    if groups[0] == groups[1]:
        return f"{total} ({sizes} in each arm)"
    return f"{total} ({groups[0]:,} in one arm and {groups[1]:,} in the other)"


def finding(plan: Plan) -> str:
    request, effect, who = plan.test.request, effect_phrase(plan), people(plan, plan.recruited)
    level, power = f"at the {_level(request.alpha)} level", power_percent(plan.power)
    if plan.solved_for == "n":
        found = f"Recruit {who}, for {power} power to detect {effect} {level}."
    elif plan.solved_for == "power":
        found = f"With {who}, the power to detect {effect} {level} is {power}."
    else:
        found = f"With {who}, there is {power} power {level} for {effect} or more."
    if request.dropout:
        left = f"{sum(plan.analysed):,}"
        found += f" That allows for {_percent(request.dropout)} dropout, which leaves {left}."
    return found


def application(plan: Plan) -> Iterator[str]:
    """The paragraph for a protocol or a grant."""
    test, request = plan.test, plan.test.request
    power = _percent(request.wanted_power) if plan.solved_for == "n" else power_percent(plan.power)
    yield (
        f"A sample of {people(plan, plan.analysed)} gives {power} power to detect "
        f"{effect_phrase(plan)}, by {test.method()} at the {_level(request.alpha)} significance "
        "level."
    )
    yield f"This assumes {listing(test.assumptions())}."
    if request.dropout:
        yield (
            f"To allow for {_percent(request.dropout)} dropout, we will recruit "
            f"{people(plan, plan.recruited)}."
        )
    averaged = ", averaged over samples of the predictor" if test.observed else ""
    yield f"Power was calculated from the noncentral {test.statistic} distribution{averaged}."
    yield SOFTWARE.replace("analysis", "calculation")


def remarks(plan: Plan) -> Iterator[str]:
    yield (
        "Plan for the smallest effect that would matter, not the one you hope for. A pilot's "
        "estimate is too uncertain to serve."
    )
    if plan.test.request.dropout:
        yield "Recruiting more makes up the numbers. It cannot undo any bias from who drops out."
    if plan.solved_for == "power":
        yield NO_OBSERVED_POWER


def _level(alpha: float) -> str:
    """A tiny level, such as a genome-wide one, is never given as a percentage."""
    return _percent(alpha) if alpha >= 1e-4 else brief(alpha)


def _percent(share: float) -> str:
    return f"{brief(100 * share)}%"
