"""Pictures of correlations, as data."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from slopewise.analyses.correlation import wording
from slopewise.analyses.correlation.correlating import Correlated
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.numbers import fixed
from slopewise.document.plots import (
    Axis,
    Bars,
    HeatMap,
    Intervals,
    Layer,
    Line,
    Panel,
    Plot,
    Rule,
    scatter_matrix,
)
from slopewise.numerics.arrays import Floats
from slopewise.prose.figures.layers import MOST_DOTS, cloud
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised
from slopewise.prose.tables import sentence

_MOST_VALUES = 4_000_000
_MOST_VARIABLES = 6
_MOST_GROUPS = 6
_MOST_INTERVALS = 25
_MOST_WITH_NUMBERS = 20


def correlation_gallery(correlated: Correlated) -> Gallery:
    """It leads with the first figure of the report."""
    pictures = {}
    for name in dict.fromkeys([*_suitable(correlated), *_FIGURES]):
        title, make = _FIGURES[name]
        is_trivial = name == "heatmap" and len(correlated.nodes) == 2
        if name != "scatter" or correlated.parts:
            pictures[name] = Picture("" if is_trivial else title, partial(make, correlated))
    return Gallery(pictures, {"scatter": "the rows, and they were not given"})


def correlation_figures(correlated: Correlated) -> Iterator[Figure]:
    if correlated.parts or correlated.groups:
        yield from map(correlation_gallery(correlated).figure, _suitable(correlated))


def _suitable(correlated: Correlated) -> list[str]:
    if len(correlated.nodes) > 2:
        return ["heatmap", "scatter"]
    if not correlated.parts:
        return ["intervals"]
    return ["scatter", "intervals"] if correlated.groups else ["scatter"]


def _scatter(correlated: Correlated) -> Figure:
    """One panel for two variables, or for each of their groups; otherwise a scatter matrix."""
    count = min(len(correlated.nodes), _MOST_VARIABLES)
    share = _MOST_VALUES / (count * correlated.rows)
    parts = [part.sampled(count, share) for part in correlated.parts]
    axes = [titled(node, correlated.naming) for node in correlated.nodes[:count]]
    if count == 2:
        plot, (x, y) = _pair_plot(correlated, parts, axes), wording.labels(correlated)
        lined = ", with the least-squares line" if correlated.line else ""
        caption = [
            capitalised(f"{y} against {x}{lined}.", correlated.naming),
            *_groups_left_out(correlated),
        ]
    else:
        plot = _scatter_matrix(np.concatenate(parts, axis=1), axes)
        which = "Each variable" if count == len(correlated.nodes) else f"Each of the first {count}"
        pooled = ", all groups together" if correlated.groups else ""
        caption = [f"{which} against each other{pooled}, with its histogram on the diagonal."]
    caption += ["The values are not adjusted."] if correlated.request.adjust else []
    if correlated.request.counts or correlated.request.sampling_weights:
        caption.append("Each row is drawn once, whatever its weight.")
    caption += [f"About {_MOST_VALUES // count:,} rows, drawn at random."] if share < 1 else []
    return Figure(plot, " ".join(caption))


def _pair_plot(correlated: Correlated, parts: Sequence[Floats], axes: Sequence[str]) -> Plot:
    """Groups have a panel each, on the same scales."""
    parts = [part[:, ~np.isnan(part).any(axis=0)] for part in parts[:_MOST_GROUPS]]
    shared = np.concatenate(parts, axis=1) if correlated.groups else np.empty((2, 0))
    x_axis, y_axis = (Axis(name, limits=_span(v)) for name, v in zip(axes, shared, strict=True))
    panels = []
    for group, (x, y) in enumerate(parts):
        layers: list[Layer] = [cloud(x, y, group)]
        if (line := correlated.line) and len(x):
            ends = np.array([x.min(), x.max()])
            layers.append(Line(ends, line.mean_y + line.slope * (ends - line.mean_x)))
        heading = wording.group_phrase(correlated, group) if correlated.groups else ""
        panels.append(Panel(layers, x_axis, y_axis, heading))
    return Plot(panels)


def _span(values: Floats) -> tuple[float, float] | None:
    if not len(values) or not (margin := 0.05 * np.ptp(values)):
        return None
    return values.min() - margin, values.max() + margin


def _scatter_matrix(values: Floats, axes: Sequence[str]) -> Plot:
    def cell(y: int, x: int) -> list[Layer]:
        if x != y:
            return [cloud(values[x], values[y])]
        known = values[x, ~np.isnan(values[x])]
        if not len(known) or np.ptp(known) <= 1e-13 * abs(known).max():
            return []
        return [Bars(*np.histogram(known, round(math.cbrt(min(len(known), MOST_DOTS)) * 2)))]

    return scatter_matrix(axes, cell)


def _heat_map(correlated: Correlated) -> Figure:
    names, panels = wording.labels(correlated), []
    for group in range(min(len(correlated.groups) or 1, _MOST_GROUPS)):
        matrix = correlated.correlations(group)
        fits = len(names) <= _MOST_WITH_NUMBERS
        texts = [[fixed(r, 2) for r in row] for row in matrix] if fits else []
        layer = HeatMap(matrix, texts, wording.SYMBOLS[correlated.request.method])
        heading = wording.group_phrase(correlated, group) if correlated.groups else ""
        panels.append(Panel([layer], Axis(categories=names), Axis(categories=names), heading))
    caption = [sentence(f"{wording.kind(correlated)}."), *_groups_left_out(correlated)]
    return Figure(Plot(panels, columns=1), " ".join(caption))


def _intervals(correlated: Correlated) -> Figure:
    pairs, request = correlated.pairs, correlated.request
    shown = np.sort(wording.strongest(correlated)[:_MOST_INTERVALS])
    names = []
    for at in shown.tolist():
        words = [wording.group_phrase(correlated, pairs.group[at])] if correlated.groups else []
        words += (
            [wording.pair_phrase(correlated, at)] if len(correlated.nodes) > 2 or not words else []
        )
        names.append(": ".join(words))
    r, low, high = pairs.estimate[shown], pairs.conf_low[shown], pairs.conf_high[shown]
    layers: list[Layer] = [Rule(x=request.rho), Intervals(range(len(r)), r, low, high, True)]
    axis = Axis(
        f"{wording.SYMBOLS[request.method]} ({wording.interval_name(correlated)})", limits=(-1, 1)
    )
    which = f"The {len(shown)} strongest " if len(shown) < len(pairs.n) else ""
    caption = sentence(
        f"{which}{wording.kind(correlated)}, with the {wording.interval_name(correlated)}."
    )
    return Figure(Plot([Panel(layers, axis, Axis(categories=names))]), caption)


def _groups_left_out(correlated: Correlated) -> list[str]:
    count = len(correlated.groups)
    return [f"The first {_MOST_GROUPS} of {count} groups."] if count > _MOST_GROUPS else []


_FIGURES: dict[str, tuple[str, Callable[[Correlated], Figure]]] = {
    "scatter": ("Scatter plot", _scatter),
    "heatmap": ("Heat map", _heat_map),
    "intervals": ("Intervals", _intervals),
}
