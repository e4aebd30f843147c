"""Pictures of the mean along each predictor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slopewise.document.blocks import Figure
from slopewise.document.plots import (
    Axis,
    Band,
    Intervals,
    Layer,
    Line,
    Panel,
    Plot,
)
from slopewise.effects.associations import Association
from slopewise.effects.cases import MOST_LEVELS
from slopewise.effects.covariates import predictors_of
from slopewise.effects.grids import groups_of, levels_of, typical_values
from slopewise.effects.margins import Margin, is_number, margins
from slopewise.effects.model import Fitted, MeanModel
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Node, names_in
from slopewise.prose.effect_rows import unlogged
from slopewise.prose.figures.layers import (
    MOST_PANELS,
    Scale,
    predictor_scale,
)
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised, level_percent
from slopewise.prose.wording import Wording

MOST_CATEGORIES = 30


class Course(NamedTuple):
    """A predictor to draw the mean along, at each of `givens` of another."""

    node: Node
    by: Node | None = None
    givens: Sequence[Any] = (None,)


def scatter_course(fit: Fitted) -> Course | None:
    """For a model whose predictors all fit in one picture: one, or a number and a grouping."""
    nodes = [predictor.node for predictor in predictors_of(fit)]
    columns = [name for node in nodes for name in names_in(node)]
    if sorted(columns) != sorted(fit.design.predictors) or not 0 < len(nodes) <= 2:
        return None
    if len(nodes) == 1:
        return Course(nodes[0]) if _is_drawable(fit, nodes[0]) else None
    for node, by in (nodes, nodes[::-1]):
        groups = _groups(fit, by)
        if groups and _is_drawable(fit, node) and not _groups(fit, node):
            return None if levels_of(fit.design, node) else Course(node, by, groups)
    return None


def effect_courses(fit: Fitted, found: Sequence[Association]) -> list[Course]:
    """A pair that interact share a panel, with the number along it if just one is a number."""
    courses: list[Course] = []
    drawable = [one for one in found if one.test.df and _is_drawable(fit, one.predictor.node)]
    nodes = [one.predictor.node for one in drawable]
    for one in sorted(drawable, key=lambda one: bool(_groups(fit, one.predictor.node))):
        node, partners = one.predictor.node, [one.moderator, *one.averaged_over]
        apart = [by for by in partners if by and not set(names_in(by)) & set(names_in(node))]
        splits = [Course(node, by, givens) for by in apart if (givens := _givens(fit, by))]
        drawn = {(course.by, course.node) for course in courses}
        courses += [c for c in splits if c[:2] not in drawn] if splits else [Course(node)]
    return sorted(courses, key=lambda course: nodes.index(course.node))[:MOST_PANELS]


def effects_figure(model: MeanModel, courses: Sequence[Course]) -> Figure:
    fit, words = model.fit, Wording(model.fit.design, model.request.level)
    up, every = outcome_scale(words), [margins(model, *course) for course in courses]
    limits = _shared_limits([m for found in every for m in found], up) if courses[1:] else None
    panels = []
    for course, found in zip(courses, every, strict=True):
        across = predictor_scale(fit, course.node)
        if two := not across.axis.categories and _groups(fit, course.node):
            names = [words.value(course.node, value) for value in two]
            across = Scale(Axis(across.axis.label, categories=names))
            found = [_ends_of(margin) for margin in found]
        draw = _dodged if across.axis.categories else partial(curves, across=across, legend=False)
        layers = list(draw(words, course, found, up=up))
        panels.append(Panel(layers, across.axis, replace(up.axis, limits=limits)))
    caption = f"Fitted {words.mean.removeprefix('the ')}"
    shown = [node for node in courses[0][:2] if node]
    if len(courses) == 1:
        caption += f" by {' and '.join(map(words.name, shown))}"
    caption += f", with {level_percent(words.level)} confidence limits."
    if len(predictors_of(fit)) > len(shown) or len(courses) > 1:
        caption += " The other predictors are averaged over the sample."
    return Figure(Plot(panels), caption)


def _shared_limits(found: Sequence[Margin], up: Scale) -> tuple[float, float] | None:
    """One scale for all the panels, so that their effects can be compared."""
    ends = np.concatenate([[m.conf_low, m.estimate, m.conf_high] for _, m in found], axis=None)
    if not len(ends := ends[np.isfinite(ends)]) or not (margin := np.ptp(ends) / 20):
        return None
    low, high = up.place(np.array([ends.min() - margin, ends.max() + margin]))
    return float(low), float(high)


def _is_drawable(fit: Fitted, node: Node) -> bool:
    if levels := levels_of(fit.design, node):
        return len(levels) <= MOST_CATEGORIES
    return is_number(fit, node)


def _groups(fit: Fitted, node: Node) -> Sequence[Any]:
    """If there are few enough to draw."""
    return groups if len(groups := groups_of(fit, node)) <= MOST_LEVELS else ()


def _givens(fit: Fitted, node: Node) -> Sequence[Any]:
    return typical_values(fit, node) if is_number(fit, node) else _groups(fit, node)


def outcome_scale(words: Wording) -> Scale:
    """A logged outcome is shown in its own units, on a logarithmic axis."""
    log = logarithm(words.design.terms.outcome)
    name = capitalised(
        titled(before_log(words.design.terms.outcome), words.design.naming), words.design.naming
    )
    return Scale(Axis(f"{name}, log scale" if log else name, bool(log)), partial(unlogged, words))


def group_name(words: Wording, course: Course, index: int) -> str | None:
    if course.by is None:
        return None
    return (
        f"{capitalised(words.name(course.by), words.design.naming)}: "
        f"{words.value(course.by, course.givens[index])}"
    )


def curves(
    words: Wording,
    course: Course,
    found: Sequence[Margin],
    across: Scale,
    up: Scale,
    legend: bool = True,
) -> Iterator[Layer]:
    """Each margin's band, then its line."""
    for index, (at, means) in enumerate(found):
        x, name = across.place(at), group_name(words, course, index)
        named = legend and not name
        band = (
            f"{level_percent(words.level)} confidence band"
            if named and means.std_error[0] > 0
            else None
        )
        low, high = up.place(means.conf_low), up.place(means.conf_high)
        yield Band(x, low, high, index, band, faint=len(found) > 2)
        line = "Fitted mean" if named else name
        yield Line(x, up.place(means.estimate), "ink" if named else index, line)


def mean_marks(margin: Margin, up: Scale, shift: float = 0) -> Intervals:
    means = margin.means
    estimate, low, high = map(up.place, (means.estimate, means.conf_low, means.conf_high))
    return Intervals(margin.at + shift, estimate, low, high)


def _ends_of(margin: Margin) -> Margin:
    ends = {name: values[[0, -1]] for name, values in vars(margin.means).items()}
    return Margin(np.arange(2.0), replace(margin.means, **ends))


def _dodged(words: Wording, course: Course, found: Sequence[Margin], up: Scale) -> Iterator[Layer]:
    """Means side by side at each level, joined by group so that an interaction shows."""
    for index, margin in enumerate(found):
        marks = mean_marks(margin, up, (index - (len(found) - 1) / 2) * min(0.12, 0.6 / len(found)))
        if course.by:
            yield Line(marks.at, marks.estimate, index, weight="guide")
        yield replace(marks, colour=index, label=group_name(words, course, index))
