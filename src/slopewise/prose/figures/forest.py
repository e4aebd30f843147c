"""The forest plot: every predictor's effects, with their intervals, on one scale."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from slopewise.document.blocks import Figure
from slopewise.document.plots import Axis, Intervals, Panel, Plot, Rule
from slopewise.effects.answers import Answers
from slopewise.effects.associations import Association, Effect
from slopewise.effects.covariates import predictors_of
from slopewise.effects.estimates import Estimate
from slopewise.effects.grids import has_two_values, moments_of, predictor_named
from slopewise.effects.model import MeanModel
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import names_in
from slopewise.prose.effect_rows import effect_measure, effect_rows, effect_text, unlogged
from slopewise.prose.labels import column_labels
from slopewise.prose.phrases import capitalised
from slopewise.prose.tables import level_name, sentence
from slopewise.prose.wording import Wording

MOST_ROWS = 60


class _Row(NamedTuple):
    name: str
    estimate: Estimate | None
    text: str


def forest_figure(answers: Answers[MeanModel]) -> Figure:
    """If no predictor has effects to compare, as with one large factor, it shows coefficients."""
    model = answers.model
    fit, words = model.fit, Wording(model.fit.design, answers.request.level)
    # The adjustments' estimates answer no question, so an exposure stands alone.
    exposure = answers.exposure.adjusted if answers.exposure else None
    shown = [exposure] if exposure and exposure.effects else answers.associations
    rows = [
        _Row(
            f"{capitalised(words.name(one.predictor.node), fit.design.naming)}: {text}",
            effect and effect.estimate,
            effect_text(words, effect, [one]),
        )
        for one in (_per_visible_step(model, found) for found in shown)
        for text, effect in effect_rows(words, one)
    ]
    total = len(predictors_of(fit))
    left_out = (
        0
        if exposure in shown
        else answers.predictor_count - sum(bool(one.effects) for one in shown)
    )
    if not rows:
        every = zip(column_labels(fit.design), model.coefficients.rows(), strict=True)
        rows = [
            _Row(
                capitalised(name, fit.design.naming),
                row,
                effect_text(words, Effect(None, None, None, row), []),
            )
            for name, row in islice(every, fit.design.terms.intercept, None)
        ]
        left_out = 0
    sided = "one-sided " if any(one.side for one in shown) else ""
    caption = f"{sentence(effect_measure(words))}, with its {sided}{level_name(words.level)}"
    caption += ", allowing for the other predictors." if total > 1 else "."
    if len(rows) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS} of {len(rows):,}."
    if left_out:
        caption += (
            f" The coefficients' table has the {left_out:,} of {total:,} predictors not shown."
        )
    return Figure(Plot([_panel(words, rows[:MOST_ROWS])]), caption)


def _panel(words: Wording, rows: Sequence[_Row]) -> Panel:
    marks = [
        (e.estimate, e.conf_low, e.conf_high) if e else (0, np.nan, np.nan) for _, e, _ in rows
    ]
    limits = None
    if np.isinf(marks).any():  # a one-sided interval runs off the edge
        known = np.append(np.extract(np.isfinite(marks), marks), 0)
        edges = known.min() - np.ptp(known) / 2, known.max() + np.ptp(known) / 2
        marks, limits = np.clip(marks, *edges).tolist(), tuple(unlogged(words, edges))
    estimate, low, high = unlogged(words, marks).T
    return Panel(
        [
            Rule(x=float(unlogged(words, 0))),
            Intervals(range(len(rows)), estimate, low, high, horizontal=True),
        ],
        Axis(
            sentence(effect_measure(words)),
            bool(logarithm(words.design.terms.outcome)),
            limits=limits,
        ),
        Axis(categories=[row.name for row in rows]),
        notes=[row.text for row in rows],
    )


def _per_visible_step(model: MeanModel, found: Association) -> Association:
    """A slope per round step of up to two SDs compares fairly with a factor (Gelman 2008)."""
    fit, node = model.fit, found.predictor.node
    asked = (names_in(predictor_named(fit.design, name, "per")) for name, _ in model.request.per)
    if found.form != "line" or found.per_sd or names_in(node) in asked or has_two_values(fit, node):
        return found
    if not (moments := moments_of(fit, node)) or not moments[1]:
        return found
    decade = 10.0 ** math.floor(math.log10(2.001 * moments[1]))
    step = max(k * decade for k in (1, 2, 5) if k == 1 or k * decade <= 2 * moments[1])
    effects = []
    for effect in found.effects:
        times, old = step / (effect.end - effect.start), effect.estimate
        sized = {
            k: getattr(old, k) * times for k in ("estimate", "std_error", "conf_low", "conf_high")
        }
        effects.append(effect._replace(start=0, end=step, estimate=old._replace(**sized)))
    return replace(found, effects=effects)
