"""A plan as a page, a power curve and an R script."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from slopewise.analyses.power import wording
from slopewise.analyses.power.planning import Plan, after_dropout, plan, shared_out
from slopewise.document.blocks import Block, Bullets, Figure, Heading, Table
from slopewise.document.numbers import ABSENT, percent
from slopewise.document.plots import Axis, Layer, Line, Panel, Plot, Points, Rule
from slopewise.errors import SlopewiseError
from slopewise.prose.r.syntax import r_script
from slopewise.prose.tables import sentence

_POWERS = (0.8, 0.9, 0.95)
_MULTIPLES = (0.75, 1, 1.25)


def closing_blocks(found: Plan) -> Iterator[Block]:
    yield Heading("If the effect is smaller or larger")
    rows = [
        [
            wording.effect_size(found, effect),
            wording.power_percent(found.test.power(effect, found.analysed)),
            *(_needed(found, effect, power) for power in _POWERS),
        ]
        for effect in _effects(found)
    ]
    header = [sentence(found.test.noun), f"Power with {sum(found.recruited):,}"]
    header += [f"n for {percent(power)}" for power in _POWERS]
    yield Table(header, rows, "r" * len(header), "Power, and the people to recruit, by effect")
    yield Heading("Keep in mind")
    yield Bullets(list(wording.remarks(found)))


def _effects(found: Plan) -> list[float]:
    effects = (found.effect * multiple for multiple in _MULTIPLES)
    return [effect for effect in effects if abs(effect) <= found.test.largest_effect]


def _needed(found: Plan, effect: float, power: float) -> str:
    with suppress(SlopewiseError):
        return f"{sum(plan(found.test.sized_for(effect, power)).recruited):,}"
    return ABSENT


def power_curve(found: Plan) -> Figure:
    test, n = found.test, sum(found.recruited)
    sizes = np.unique(np.linspace(0, 2 * n, 81).round().astype(int))
    groups = [after_dropout(test, shared_out(test, size)) for size in sizes.tolist()]
    layers: list[Layer] = [Rule(y=100 * test.request.wanted_power)]
    for colour, effect in enumerate(_effects(found)):
        powers = np.array([100 * test.power(effect, some) for some in groups])
        name = sentence(f"{test.noun} {wording.effect_size(found, effect)}")
        is_other = effect != found.effect
        layers.append(Line(sizes[powers > 0], powers[powers > 0], colour, name, dashed=is_other))
    layers.append(Points([n], [100 * found.power], "ink"))
    panel = Panel(layers, Axis("People recruited"), Axis("Power (%)", limits=(0, 101)))
    caption = f"Power against sample size. The dot is the plan, with {n:,} people."
    return Figure(Plot([panel]), caption)


def power_script(found: Plan) -> str:
    test = found.test
    power = "chance(ncp)"
    if test.observed:
        power = "integrate(function(u) chance(ncp * qchisq(u, n - 1)), 0, 1, rel.tol = 1e-8)$value"
    return r_script(
        [
            f"groups <- c({', '.join(map(str, found.analysed))}); n <- sum(groups)",
            f"effect <- {found.effect!r}; df <- {test.df}; df_residual <- n - {test.coefficients}",
            f"critical <- qf({test.request.alpha!r}, df, df_residual, lower.tail = FALSE)",
            "chance <- function(ncp) pf(critical, df, df_residual, ncp, lower.tail = FALSE)",
            f"ncp <- {test.r_noncentrality()}",
            power,
        ]
    )
