"""Monte Carlo error: how far another seed would move the results, and whether that matters."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from slopewise.analyses.imputation.model import PooledModel
from slopewise.analyses.imputation.request import MOST_COPIES
from slopewise.effects.answers import Answers
from slopewise.effects.estimates import Estimate, Estimates, exists
from slopewise.numerics.distributions import normal_quantile
from slopewise.prose.labels import label

_COUNTS = (20, 50, 100, 200, 500, MOST_COPIES)


class Claim(NamedTuple):
    """A p-value that a conclusion rests on, with its fraction of missing information."""

    name: str
    p_value: float
    fraction: float

    def copies_needed(self, level: float) -> float:
        """So that its z lies two Monte Carlo SDs from the critical value.

        With M copies, the estimate moves by √(λ/M) SEs and its SE by a share λ/√(2M).
        """
        z, critical = -normal_quantile([max(self.p_value, 1e-300) / 2, (1 - level) / 2])
        variance = self.fraction + (min(z, critical) * self.fraction) ** 2 / 2
        return float(4 * variance / max((z - critical) ** 2, 1e-12))


class Doubt(NamedTuple):
    """Conclusions that another seed could change, and a number of copies that is `better`."""

    names: list[str]
    better: int | None


def monte_carlo_error(pooled: Estimate, count: int) -> float:
    """√(B/M). The fraction of missing information is λ, with 2/(df + 3) of the rest added."""
    added = 2 / (pooled.df + 3)
    share = max(pooled.fraction_missing - added, 0) / (1 - added)
    return pooled.std_error * math.sqrt(share / (count + 1))


def doubt_of(claims: Iterable[Claim], count: int, level: float) -> Doubt | None:
    needs = {one: one.copies_needed(level) for one in claims if exists(one.p_value + one.fraction)}
    if not (close := {one.name: need for one, need in needs.items() if need > count}):
        return None
    more = [copies for copies in _COUNTS if copies >= min(2 * count, MOST_COPIES) > count]
    enough = (copies for copies in more if copies >= max(close.values()))
    return Doubt(list(close), next(enough, more[-1] if more else None))


def claims_of(answers: Answers[PooledModel]) -> Iterator[Claim]:
    """Each predictor's tests and comparisons, and whatever else was asked."""
    model = answers.model
    design = model.fit.design
    fractions = np.full(design.layout.width, math.nan)
    fractions[design.shown] = model.coefficients.fraction_missing
    for found in [answers.exposure.adjusted] if answers.exposure else answers.associations:
        name = label(found.predictor.node, design.naming)
        columns = [at for term in found.predictor.terms for at in design.layout.spans[term]]
        worst = float(np.fmax.reduce(fractions[columns]))
        for test in filter(None, (found.test, found.interaction, found.bend)):
            yield Claim(name, test.p_value, worst)
        for _, _, _, one in found.effects:
            yield Claim(name, one.p_value, one.fraction_missing)
    if answers.means:
        yield from _of_each("a difference of means", answers.means.contrasts)
    if answers.slopes:
        yield from _of_each("a simple slope", answers.slopes.slopes)
    if asked := answers.hypothesis:
        yield Claim("the hypothesis", asked.test.p_value, asked.differences.fraction_missing.max())


def _of_each(name: str, estimates: Estimates) -> Iterator[Claim]:
    return (Claim(name, one.p_value, one.fraction_missing) for one in estimates.rows())
