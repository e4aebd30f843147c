"""Pictures of correlations, as data."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from slopewise.document.blocks import Figure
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
from slopewise.errors import SlopewiseError
from slopewise.explain.correlation import prose
from slopewise.explain.figures.layers import MOST_DOTS, cloud
from slopewise.explain.figures.names import figure_named
from slopewise.explain.labels import titled
from slopewise.explain.tables import level_name, sentence
from slopewise.models.correlation.analysis import Analysis
from slopewise.numerics.arrays import Floats

_MOST_VALUES = 4_000_000
_MOST_VARIABLES = 6
_MOST_GROUPS = 6
_MOST_INTERVALS = 25
_MOST_WITH_NUMBERS = 20


def correlation_figure(analysis: Analysis, name: str | None) -> Figure:
    """With no name, the first figure of the report."""
    return _FIGURES[figure_named(name or _suitable(analysis)[0], _FIGURES)](analysis)


def correlation_figures(analysis: Analysis) -> Iterator[Figure]:
    if analysis.parts or analysis.groups:
        yield from (_FIGURES[name](analysis) for name in _suitable(analysis))


def _suitable(analysis: Analysis) -> list[str]:
    if len(analysis.nodes) > 2:
        return ["heatmap", "scatter"]
    if not analysis.parts:
        return ["intervals"]
    return ["scatter", "intervals"] if analysis.groups else ["scatter"]


def _scatter(analysis: Analysis) -> Figure:
    """One panel for two variables, or for each of their groups; otherwise a scatter matrix."""
    if not analysis.parts:
        raise SlopewiseError("A scatter plot needs the rows, and they were not given.")
    count = min(len(analysis.nodes), _MOST_VARIABLES)
    share = _MOST_VALUES / (count * analysis.rows)
    parts = [part.sampled(count, share) for part in analysis.parts]
    axes = [titled(node, analysis.naming) for node in analysis.nodes[:count]]
    if count == 2:
        plot, (x, y) = _pair_plot(analysis, parts, axes), prose.labels(analysis)
        lined = ", with the least-squares line" if analysis.line else ""
        caption = [sentence(f"{y} against {x}{lined}."), *_groups_left_out(analysis)]
    else:
        plot = _scatter_matrix(np.concatenate(parts, axis=1), axes)
        which = "Each variable" if count == len(analysis.nodes) else f"Each of the first {count}"
        pooled = ", all groups together" if analysis.groups else ""
        caption = [f"{which} against each other{pooled}, with its histogram on the diagonal."]
    caption += ["The values are not adjusted."] if analysis.request.adjust else []
    caption += [f"About {_MOST_VALUES // count:,} rows, drawn at random."] if share < 1 else []
    return Figure(plot, " ".join(caption))


def _pair_plot(analysis: Analysis, parts: Sequence[Floats], axes: Sequence[str]) -> Plot:
    """Groups have a panel each, on the same scales."""
    parts = [part[:, ~np.isnan(part).any(axis=0)] for part in parts[:_MOST_GROUPS]]
    shared = np.concatenate(parts, axis=1) if analysis.groups else np.empty((2, 0))
    x_axis, y_axis = (Axis(name, limits=_span(v)) for name, v in zip(axes, shared, strict=True))
    panels = []
    for group, (x, y) in enumerate(parts):
        layers: list[Layer] = [cloud(x, y, group)]
        if (line := analysis.line) and len(x):
            ends = np.array([x.min(), x.max()])
            layers.append(Line(ends, line.mean_y + line.slope * (ends - line.mean_x)))
        heading = prose.group_phrase(analysis, group) if analysis.groups else ""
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


def _heat_map(analysis: Analysis) -> Figure:
    names, panels = prose.labels(analysis), []
    for group in range(min(len(analysis.groups) or 1, _MOST_GROUPS)):
        matrix = analysis.correlations(group)
        fits = len(names) <= _MOST_WITH_NUMBERS
        texts = [[fixed(r, 2) for r in row] for row in matrix] if fits else []
        layer = HeatMap(matrix, texts, prose.SYMBOLS[analysis.request.method])
        heading = prose.group_phrase(analysis, group) if analysis.groups else ""
        panels.append(Panel([layer], Axis(categories=names), Axis(categories=names), heading))
    caption = [sentence(f"{prose.kind(analysis)}."), *_groups_left_out(analysis)]
    return Figure(Plot(panels, columns=1), " ".join(caption))


def _intervals(analysis: Analysis) -> Figure:
    pairs, request = analysis.pairs, analysis.request
    shown = np.sort(prose.strongest(analysis)[:_MOST_INTERVALS])
    names = []
    for at in shown.tolist():
        words = [prose.group_phrase(analysis, pairs.group[at])] if analysis.groups else []
        words += [prose.pair_phrase(analysis, at)] if len(analysis.nodes) > 2 or not words else []
        names.append(": ".join(words))
    r, low, high = pairs.estimate[shown], pairs.conf_low[shown], pairs.conf_high[shown]
    layers: list[Layer] = [Rule(x=request.rho), Intervals(range(len(r)), r, low, high, True)]
    axis = Axis(f"{prose.SYMBOLS[request.method]} ({level_name(request.level)})", limits=(-1, 1))
    which = f"The {len(shown)} strongest " if len(shown) < len(pairs.n) else ""
    caption = sentence(f"{which}{prose.kind(analysis)}, with the {level_name(request.level)}.")
    return Figure(Plot([Panel(layers, axis, Axis(categories=names))]), caption)


def _groups_left_out(analysis: Analysis) -> list[str]:
    count = len(analysis.groups)
    return [f"The first {_MOST_GROUPS} of {count} groups."] if count > _MOST_GROUPS else []


_FIGURES: dict[str, Callable[[Analysis], Figure]] = {
    "scatter": _scatter,
    "heatmap": _heat_map,
    "intervals": _intervals,
}
