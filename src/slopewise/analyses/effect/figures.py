"""The figures: forest plots of models and of subgroups, groups, the curve and the volcano."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from slopewise.analyses.effect.plan import MOST_TABULATED
from slopewise.analyses.effect.shapes import DRAWN_SHARES
from slopewise.analyses.effect.study import Study
from slopewise.analyses.effect.wording.leading import estimates_for
from slopewise.analyses.effect.wording.methods import GROUP_NAMES
from slopewise.analyses.effect.wording.tables import (
    adjustment_notes,
    adjustments,
    model_titles,
)
from slopewise.analyses.effect.wording.voice import Voice, in_full
from slopewise.document import plots as p
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.numbers import brief, p_equals
from slopewise.effects.estimates import Estimate, exists
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats
from slopewise.prose.figures.layers import cloud, predictor_scale
from slopewise.prose.labels import titled
from slopewise.prose.tables import level_name, sentence

_MOST_RUG_MARKS = 1_000
_MOST_NAMED = 3
_NEEDS = {
    "curve": f"{Mention('curve')}",
    "groups": f"{Mention('groups')}",
    "subgroups": f"{Mention('subgroup')}",
    "volcano": f"over {MOST_TABULATED} outcomes or exposures",
}


class _Row(NamedTuple):
    """`estimate` is as the reader gets it. A row with none is a heading."""

    name: str
    estimate: Estimate | None
    note: str


def numbered(name: str, place: int) -> str:
    """The second pair's figures are curve-2 and so on."""
    return f"{name}-{place + 1}" if place else name


def gallery_of(study: Study, voices: Sequence[Voice]) -> Gallery:
    plan, pictures = study.plan, {}
    if plan.is_wide:
        return Gallery({"volcano": Picture("Volcano plot", partial(_volcano, study, voices[0]))})
    kinds = (
        ("curve", plan.request.curve, _curve),
        ("subgroups", plan.subgroups, _subgroups),
        ("groups", plan.request.groups, _groups),
    )
    for name, _, make in (kind for kind in kinds if kind[1]):
        for place, voice in enumerate(voices):
            title = name.capitalize() + (f": {voice.title}" if voices[1:] else "")
            pictures[numbered(name, place)] = Picture(title, partial(make, voice))
    pictures["forest"] = Picture("Forest plot of the models", partial(_models, voices))
    return Gallery(pictures, _NEEDS)


def _ends(shown: Iterable[Estimate]) -> Floats:
    """The estimates, their lower limits and their upper limits."""
    return np.array([(one.estimate, one.conf_low, one.conf_high) for one in shown]).T


def _axis(voice: Voice) -> p.Axis:
    units = f" ({voice.units})" if voice.units else ""
    return p.Axis(sentence(voice.measure + units), voice.is_ratio)


def _forest(voice: Voice, rows: Sequence[_Row], title: str = "") -> p.Panel:
    at = [place for place, row in enumerate(rows) if row.estimate]
    headings = [place for place, row in enumerate(rows) if not row.estimate]
    estimate, low, high = _ends(row.estimate for row in rows if row.estimate)
    return p.Panel(
        [p.Rule(x=int(voice.is_ratio)), p.Intervals(at, estimate, low, high, horizontal=True)],
        _axis(voice),
        p.Axis(categories=[row.name for row in rows], headings=headings),
        title,
        [row.note for row in rows],
    )


def _adjusted(voices: Sequence[Voice]) -> str:
    return f", adjusted for {in_full(names)}" if (names := adjustments(voices)) else ""


def _models(voices: Sequence[Voice]) -> Figure:
    """A panel for each outcome, since each has its own units."""
    plan, panels = voices[0].plan, []
    for outcome in plan.outcomes:
        own, marks = [voice for voice in voices if voice.found.pair.outcome == outcome], []
        for voice in own:
            for k, comparison in enumerate(voice.comparisons):
                name = f"{voice.capitalised(voice.exposure)}, {comparison}: " if own[1:] else ""
                name = name or (f"{comparison}: " if voice.comparisons[1:] else "")
                for title, column in zip(model_titles(voice), voice.found.columns, strict=True):
                    one = column.estimates[k]
                    text = name + title.lower() if name else title
                    marks.append(_Row(text, voice.shown(one), voice.cell(one)))
        panels.append(_forest(own[0], marks))
    first = voices[0]
    compared = f" {first.compared()}" if not plan.exposures[1:] and not first.levels[2:] else ""
    caption = f"Estimates{compared} in each model, with {level_name(first.words.level)}s."
    return Figure(p.Plot(panels, columns=1), " ".join([caption, *adjustment_notes(voices)]))


def _subgroups(voice: Voice) -> Figure:
    found, panels = voice.found, []
    for k, comparison in enumerate(voice.comparisons):
        overall = found.columns[-1].estimates[k]
        rows = [_Row(f"All (n = {found.n:,})", voice.shown(overall), voice.cell(overall))]
        for split in found.subgroups:
            test = split.interaction.p_value
            note = f"p for interaction{p_equals(test)[1:]}" if exists(test) else ""
            name, titles, _ = voice.split(split)
            rows.append(_Row(voice.capitalised(name), None, note))
            for level, n in split.sizes.items():
                one = split.estimates[level][k]
                rows.append(_Row(f"{titles[level]} (n = {n:,})", voice.shown(one), voice.cell(one)))
        panels.append(_forest(voice, rows, comparison if voice.comparisons[1:] else ""))
    compared = f"by {voice.exposure}" if voice.comparisons[1:] else voice.compared()
    caption = (
        f"{sentence(voice.measure)} {compared} within subgroups, with "
        f"{level_name(voice.words.level)}s{_adjusted([voice])}."
    )
    return Figure(p.Plot(panels, columns=1), caption)


def _groups(voice: Voice) -> Figure:
    grouped, exposure = voice.found.grouped, voice.found.pair.exposure
    assert grouped is not None
    estimates, trend = grouped.columns[-1]
    none = int(voice.is_ratio)
    estimate, low, high = np.c_[[none, np.nan, np.nan], _ends(voice.shown(e, 1) for e in estimates)]
    names = [name.replace(" (", "\n(") for name in voice.group_names]
    panel = p.Panel(
        [p.Rule(y=none), p.Intervals(range(len(names)), estimate, low, high)],
        p.Axis(
            voice.capitalised(titled(before_log(exposure), voice.plan.naming)), categories=names
        ),
        _axis(voice),
    )
    groups = GROUP_NAMES.get(len(names), "groups")
    caption = (
        f"{sentence(voice.measure)} by {groups} of {voice.exposure}, compared with "
        f"the lowest, with {level_name(voice.words.level)}s{_adjusted([voice])}"
    )
    test = f"; p for trend{p_equals(trend.p_value)[1:]}" if trend and exists(trend.p_value) else ""
    return Figure(p.Plot([panel]), f"{caption}{test}.")


def _curve(voice: Voice) -> Figure:
    curve, fit, exposure = voice.found.curve, voice.found.model.fit, voice.found.pair.exposure
    assert curve is not None
    estimate, low, high = _ends(voice.shown(one, 1) for one in curve.differences.rows())
    values = np.sort(fit.rows_for("A rug").thinned.scope.numbers(exposure))
    values = values[(values >= curve.grid[0]) & (values <= curve.grid[-1])]
    rug = np.unique(values[:: -(-len(values) // _MOST_RUG_MARKS) or 1])
    axis, place = predictor_scale(fit, before_log(exposure))
    grid = place(curve.grid)
    if log := logarithm(exposure):
        axis, grid, rug = p.Axis(axis.label, log=True), log.base**grid, log.base**rug
    foot, top = _rug_heights(np.concatenate([estimate, low, high]), voice.is_ratio)
    layers: list[p.Layer] = [
        p.Band(grid, low, high),
        p.Rule(y=int(voice.is_ratio)),
        p.Line(grid, estimate, 0),
        p.Segments(place(rug), foot, place(rug), top),
    ]
    ends = " to ".join(f"{brief(100 * s)}{'st' if s < 0.5 else 'th'}" for s in DRAWN_SHARES)
    tests = {"overall": curve.test.p_value, "for non-linearity": curve.nonlinearity.p_value}
    tested = [f"p {name}{p_equals(value)[1:]}" for name, value in tests.items() if exists(value)]
    knots = in_full(voice.value(exposure, knot, units=False) for knot in curve.knots)
    caption = (
        f"{sentence(voice.measure)} by {voice.exposure}, compared with the median "
        f"({voice.value(exposure, curve.median)}){_adjusted([voice])}. The line is a restricted "
        f"cubic spline with knots at {knots}, drawn from the {ends} percentile, and the band is "
        f"its {level_name(voice.words.level)}. Ticks mark observed values"
    )
    return Figure(
        p.Plot([p.Panel(layers, axis, _axis(voice))]), "; ".join([caption, *tested]) + "."
    )


def _rug_heights(drawn: Floats, is_ratio: bool) -> Floats:
    """Just under everything else."""
    drawn = np.nan_to_num(np.log(drawn) if is_ratio else drawn)
    heights: Floats = drawn.min() - np.ptp(drawn) * np.array([0.08, 0.04])
    return np.exp(heights) if is_ratio else heights


def _volcano(study: Study, voice: Voice) -> Figure:
    plan, main = study.plan, study.main.drop_nulls("p_value").sort("p_value")
    across = main["estimate"].to_numpy()
    up = -np.log10(main["p_value"].to_numpy().clip(1e-300))
    clear = main["p_fdr"].to_numpy() < 1 - plan.request.level
    rate = f"{brief(100 * (1 - plan.request.level))}%"
    sides = (("outcome", plan.outcomes), ("exposure", plan.exposures))
    keys = [key for key, nodes in sides if nodes[1:]] + ["contrast"] * (len(voice.levels) > 2)
    named = main.head(min(_MOST_NAMED, int(clear.sum()))).select(keys).rows()
    names = [", ".join(plan.naming.label(name) for name in row if name) for row in named]
    layers: list[p.Layer] = [p.Rule(x=0), cloud(across[~clear], up[~clear], "grey")]
    if names:
        layers.append(p.Points(across[clear], up[clear], 0, f"False discovery rate under {rate}"))
        layers.append(p.Labels(across[: len(names)], up[: len(names)], names, ringed=False))
    measure = f"Difference {estimates_for(voice)}"
    caption = (
        f"Volcano plot of {main.height:,} estimates, each in its outcome's own units"
        f"{_adjusted([voice])}. Higher points have smaller p-values."
    )
    return Figure(p.Plot([p.Panel(layers, p.Axis(measure), p.Axis("−log₁₀ p"))]), caption)
