"""Separate fits in one picture: laid over one another, or as estimates with their intervals."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from slopewise.analyses.curve.dates import as_date
from slopewise.analyses.curve.figures import is_logged, predicted_along
from slopewise.analyses.each.apart import Apart
from slopewise.analyses.within.correlation.pairs import GroupedColumns
from slopewise.design.design import Design
from slopewise.design.groups import group_numbers
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.numbers import brief
from slopewise.document.plots import Axis, Bars, Intervals, Layer, Line, Panel, Plot, Points, Rule
from slopewise.effects.margins import margins
from slopewise.formula.syntax import Name, Node
from slopewise.numerics.arrays import Floats
from slopewise.prose.figures.layers import predictor_scale
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised
from slopewise.prose.tables import level_name, sentence

_MOST_COLOURED = 8
_MOST_DRAWN = 100
_MOST_INTERVALS = 40
_MOST_PANELS = 4
_MOST_DOTS = 600  # for each level
_POINTS = 200


class Trace(NamedTuple):
    """One level's rows, and its fitted line."""

    place: int
    x: Floats
    y: Floats
    along: Floats
    fitted: Floats


def each_gallery(apart: Apart) -> Gallery:
    pictures = {"estimates": Picture("Estimates", partial(estimates_figure, apart))}
    if apart.overlay is None:
        return Gallery(pictures, {"overlay": "a numeric predictor, and for a curve no other"})
    return Gallery({"overlay": Picture("Overlay", partial(apart.overlay, apart)), **pictures})


def estimates_figure(apart: Apart) -> Figure:
    labels = [label for label in apart.labels if label != "Intercept"] or apart.labels
    are_many = len(apart.places) > _MOST_INTERVALS
    draw = _histogram if are_many else _intervals
    panels = [draw(apart, label) for label in labels[:_MOST_PANELS]]
    caption = f"Each level's estimate, with its {level_name(apart.request.level)}."
    if are_many:
        caption = f"How the estimates are spread over {len(apart.places):,} levels of {apart.unit}."
    if labels[_MOST_PANELS:]:
        caption += f" These are the first {_MOST_PANELS} of {len(labels):,} terms."
    return Figure(Plot(panels), caption)


def _intervals(apart: Apart, label: str) -> Panel:
    table = apart.of_label(label)
    ends = (table[key].to_numpy().astype(float) for key in ("estimate", "conf_low", "conf_high"))
    estimate, low, high = ends
    layers: list[Layer] = [Rule(x=0)] if apart.kind.tests_zero else []
    layers.append(Intervals(range(table.height), estimate, low, high, horizontal=True))
    across = Axis(
        _subject(apart, label), log=_spans_decades(apart, np.concatenate([estimate, low, high]))
    )
    return Panel(layers, across, Axis(apart.unit, categories=table["level"].to_list()))


def _histogram(apart: Apart, label: str) -> Panel:
    values = apart.of_label(label)["estimate"].drop_nulls().to_numpy()
    log = _spans_decades(apart, values)
    heights, edges = np.histogram(np.log10(values) if log else values, 40)
    return Panel(
        [Bars(heights, 10**edges if log else edges)],
        Axis(_subject(apart, label), log),
        Axis("Levels"),
    )


def _subject(apart: Apart, label: str) -> str:
    subject = apart.kind.subject_of(label)
    return label if subject == label else sentence(subject.removeprefix("the "))


def _spans_decades(apart: Apart, values: Floats) -> bool:
    """As potencies do."""
    values = values[np.isfinite(values)]
    return not apart.kind.tests_zero and bool(0 < 10 * values.min() < values.max())


def line_overlay(apart: Apart, design: Design, node: Name) -> Figure:
    def traces() -> Iterator[Trace]:
        for place, result in fitted.items():
            scope, (margin,) = (
                result.estimator.fit.sample.thinned.scope,
                margins(result.estimator, node),
            )
            x, y = scope.numbers(node), scope.numbers(design.terms.outcome)
            yield Trace(place, scale.place(x), y, scale.place(margin.at), margin.means.estimate)

    fitted = apart.levels.fitted(_drawn(apart))
    scale = predictor_scale(next(iter(fitted.values())).estimator.fit, node)
    remark = " Other predictors are averaged over each level's rows." * bool(design.predictors[1:])
    return _overlay(apart, list(traces()), scale.axis, _axis(apart, design.terms.outcome), remark)


def curve_overlay(apart: Apart) -> Figure:
    curves = apart.levels.fitted(_drawn(apart))
    fits = {place: one.answers.fit for place, one in curves.items()}
    first = next(iter(fits.values()))
    (name,) = first.observations.predictors
    every = np.concatenate([fit.observations.predictors[name] for fit in fits.values()])
    is_date = first.design.mask.selection.kinds[name] == "date"
    origin = int(every.min()) if is_date else 0
    every = every - origin
    least = every.min(where=every > 0, initial=np.inf)
    log = bool(every.min() >= 0 and every.max() > 20 * least and is_logged(first, name))
    # A logarithmic axis has no place for a control of 0, so it stands well to the left.
    floor, traces = (every.min() or least / 10) if log else -np.inf, []
    for place, fit in fits.items():
        x = np.maximum(fit.observations.predictors[name] - origin, floor)
        along = (np.geomspace if log else np.linspace)(x.min(), x.max(), _POINTS)
        line = predicted_along(curves[place].answers, {name: along}, origin)["fit"].to_numpy()
        traces.append(Trace(place, x, fit.surface.outcome, along, line))
    remark = f" Rows where {apart.naming.label(name)} is 0 are drawn at {brief(floor, 3)}."
    days = f" (days since {as_date(origin)})" if is_date else ""
    across = Axis(_axis(apart, Name(name)).label + days, log)
    up = _axis(apart, first.model.outcome)
    return _overlay(apart, traces, across, up, remark if log and not every.min() else "")


def correlation_overlay(apart: Apart, grouped: GroupedColumns) -> Figure:
    pair, columns = apart.of_label(apart.lead).row(0, named=True), grouped.columns
    used = [columns.names.index(pair[key]) for key in "xy"]
    sample, places = grouped.sample_of(used), _drawn(apart)
    size = sample.tally.rows * len(places) / len(apart.places)
    scope = grouped.groups.among(sample, apart.levels.numbers[places], size).scope
    across, up = (columns.nodes[at] for at in used)
    every_x, every_y, traces = scope.numbers(across), scope.numbers(up), []
    for place in places:
        own = group_numbers(scope) == apart.levels.numbers[place]
        x, y = every_x[own], every_y[own]
        if len(x) and np.ptp(x):
            along = np.array([x.min(), x.max()])
            traces.append(Trace(place, x, y, along, np.polynomial.Polynomial.fit(x, y, 1)(along)))
    remark = " The lines are by least squares, with no adjustment, and only guide the eye."
    return _overlay(apart, traces, _axis(apart, across), _axis(apart, up), remark)


def _drawn(apart: Apart) -> list[int]:
    """Levels spread through them all."""
    count = len(apart.places)
    return [
        apart.places[at] for at in np.linspace(0, count - 1, min(count, _MOST_DRAWN), dtype=int)
    ]


def _axis(apart: Apart, node: Node) -> Axis:
    return Axis(capitalised(titled(node, apart.naming), apart.naming))


def _overlay(apart: Apart, traces: Sequence[Trace], x: Axis, y: Axis, remark: str) -> Figure:
    layers: list[Layer] = []
    if len(apart.places) <= _MOST_COLOURED:
        for colour, trace in enumerate(traces):
            name, step = apart.levels.labels[trace.place], -(-len(trace.x) // _MOST_DOTS)
            layers.append(Points(trace.x[::step], trace.y[::step], colour, f"{apart.unit}: {name}"))
        for colour, trace in enumerate(traces):
            name = f"{apart.unit}: {apart.levels.labels[trace.place]}"
            layers.append(Line(trace.along, trace.fitted, colour, name))
        caption = f"The rows and the fit for each level of {apart.unit}."
        if any(len(trace.x) > _MOST_DOTS for trace in traces):
            caption += " A large level shows an even share of its rows."
    else:
        layers += [Line(trace.along, trace.fitted, 0, weight="faint") for trace in traces]
        some = f"{len(traces)} of the " * (len(traces) < len(apart.places))
        caption = f"The fits for {some}{len(apart.places):,} levels of {apart.unit}."
    return Figure(Plot([Panel(layers, x, y)]), caption + remark)
