"""A predictor's effects as the lines of a table or a forest plot, with its reference level."""

from collections.abc import Iterable, Iterator
from statistics import median_high
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slopewise.effects.associations import Association, Effect
from slopewise.effects.estimates import Estimate
from slopewise.formula.logarithms import logarithm
from slopewise.numerics.arrays import Floats
from slopewise.prose.intervals import estimate_text
from slopewise.prose.labels import titled
from slopewise.prose.wording import Wording


class EffectRow(NamedTuple):
    """A line without an `effect` is the reference level."""

    text: str
    effect: Effect | None


def effect_rows(words: Wording, found: Association) -> Iterator[EffectRow]:
    """What each effect compares, without the predictor's name: 'white', 'per 10 years'."""
    node = found.predictor.node
    if found.form == "factor" and found.effects:
        yield EffectRow(found.effects[0].start, None)
    for effect in found.effects:
        if found.form == "factor":
            text = effect.end
        elif found.form == "log":
            text = "per doubling" if effect.end > 1.5 * effect.start else "per 10% more"
        elif found.form == "curve" or found.is_switch:
            text = f"{words.value(node, effect.end)} vs {words.value(node, effect.start)}"
        else:
            step = words.step(node, effect.end - effect.start)
            text = f"per SD ({step})" if found.per_sd else f"per {step}"
        if found.moderator and effect.given is not None:
            text += (
                f" ({words.name(found.moderator)}: {words.value(found.moderator, effect.given)})"
            )
        yield EffectRow(text, effect)


def effect_measure(words: Wording) -> str:
    outcome = words.design.terms.outcome
    if logarithm(outcome):
        return f"ratio of geometric mean {words.outcome}"
    if words.is_probability:
        return f"difference in {words.mean}"
    return f"difference in mean {titled(outcome, words.design.naming)}"


def unlogged(words: Wording, values: ArrayLike) -> Floats:
    """A logged outcome's differences as ratios, and its values in their own units."""
    numbers, log = np.asarray(values, float), logarithm(words.design.terms.outcome)
    with np.errstate(over="ignore"):
        return log.base**numbers if log else numbers


def effect_text(words: Wording, effect: Effect | None, among: Iterable[Association]) -> str:
    """A ratio if the outcome is logged. Effects that stand together have the same decimals."""
    if effect is None:
        return "reference"

    def shown(estimate: Estimate) -> Estimate:
        value, low, high = unlogged(
            words, [estimate.estimate, estimate.conf_low, estimate.conf_high]
        )
        return estimate._replace(estimate=value, conf_low=low, conf_high=high)

    others = (shown(other.estimate) for found in among for other in found.effects)
    widths = [other.width for other in others if other.std_error > 0]
    return estimate_text(shown(effect.estimate), median_high(widths) if widths else None)
