"""Drawing each kind of layer on a pair of axes."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import PowerNorm, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike, NDArray

from slopewise.document import plots as p
from slopewise.render.characters import harmless
from slopewise.render.drawing import style

_MOST_VECTOR_MARKS = 1500  # beyond this, a picture of the marks is the smaller file
_DASHES: dict[bool, Any] = {True: (0, (4, 2.5)), False: "-"}


def draw_data(axes: Axes, layer: p.Layer, order: int) -> Artist | None:
    """Draw what sets the axes' limits, and return the layer's key for the legend."""
    match layer:
        case p.Points():
            return _points(axes, layer, order)
        case p.Line():
            return _line(axes, layer, order)
        case p.Rule():
            return _rule(axes, layer, order)
        case p.Band():
            shade = to_rgba(style.colour(layer.colour), 0.1 if layer.faint else 0.24)
            x, low, high = _floats(layer.x, layer.low, layer.high)
            return axes.fill_between(x, low, high, facecolor=shade, linewidth=0, zorder=order)
        case p.Segments():
            ends = _floats(layer.x0, layer.y0, layer.x1, layer.y1)
            return _segments(axes, ends, style.colour(layer.colour), 0.9, order)
        case p.Intervals():
            return _intervals(axes, layer, order)
        case p.Bars():
            heights, edges = np.asarray(layer.heights), np.asarray(layer.edges, float)
            shade = to_rgba(style.colour(layer.colour), 0.55)
            bars = _boxes(axes, edges[:-1], edges[1:], 0, heights, order)
            bars.set(facecolor=shade, edgecolor="white", linewidth=0.4)
            bars.sticky_edges.y.append(0)
            return Patch(facecolor=shade)
        case p.Density():
            _density(axes, layer, order)
        case p.HeatMap():
            image = axes.imshow(np.asarray(layer.values, float), style.SIGNED, aspect="auto")
            image.set(clim=(-layer.limit, layer.limit), interpolation="nearest")
        case p.Squares():
            x, y, fitted = _floats(layer.x, layer.y, layer.fitted)
            axes.update_datalim(np.column_stack([np.tile(x, 2), np.concatenate([y, fitted])]))
            axes.set_xmargin(0.12)
            return Patch(**_square_paint(layer))
        case p.Labels() if layer.ringed:
            axes.plot(
                *_floats(layer.x, layer.y), "o", markersize=7, fillstyle="none",
                color=style.colour("alert"), markeredgewidth=0.9, zorder=order,
            )  # fmt: skip
    return None


def draw_to_scale(axes: Axes, panel: p.Panel) -> None:
    """Draw what depends on the axes' final limits and size."""
    taken: list[Bbox] = []
    for order, layer in enumerate(panel.layers):
        if isinstance(layer, p.Squares):
            _squares(axes, layer, order)
        elif isinstance(layer, p.Labels):
            _labels(axes, layer, taken, len(panel.layers))
        elif isinstance(layer, p.HeatMap):
            _cell_texts(axes, layer)


def _floats(*values: ArrayLike) -> list[NDArray[np.float64]]:
    arrays = np.broadcast_arrays(*(np.atleast_1d(np.asarray(value, float)) for value in values))
    return [np.where(np.isfinite(array), array, np.nan) for array in arrays]


def _frame(axes: Axes) -> Bbox:
    """The axes' place on the figure, in points."""
    scale = 72 / axes.figure.dpi
    return Bbox(axes.bbox.get_points() * scale)


def _points(axes: Axes, layer: p.Points, order: int) -> Artist:
    x, y = _floats(layer.x, layer.y)
    crowding = np.log10(max(x.size, 1))
    size = np.interp(crowding, [1, 2.3, 4], [5.5, 3.8, 1.8])
    size *= 1 if style.marker(layer.colour) in "osD" else 1.2  # pointed shapes look smaller
    size *= np.interp(_frame(axes).width, [50, 350], [0.55, 1.1])
    look = {"marker": style.marker(layer.colour), "color": style.colour(layer.colour)}
    (dots,) = axes.plot(x, y, linestyle="", markersize=size, markeredgewidth=0, zorder=order)
    alpha = np.interp(crowding, [1, 2.3, 4], [0.95, 0.65, 0.3])
    dots.set(**look, alpha=alpha, rasterized=x.size > _MOST_VECTOR_MARKS)
    key = Line2D([], [], linestyle="", markersize=5, markeredgewidth=0)
    key.set(**look)
    return key


def _line(axes: Axes, layer: p.Line, order: int) -> Artist:
    x, y = map(np.atleast_2d, _floats(layer.x, layer.y))
    width = {"full": 1.5 if len(y) < 6 else 1.0, "faint": 0.6, "guide": 0.8}[layer.weight]
    alpha = float(np.clip(8 / max(len(y), 1), 0.16, 0.5)) if layer.weight == "faint" else 1
    groups = range(max(len(y), 1)) if layer.colour is None else [layer.colour]
    colours = [to_rgba(style.colour(group), alpha) for group in groups]
    dashes = _DASHES[layer.dashed]
    curves = LineCollection(
        list(np.stack([x, y], axis=-1)), colors=colours, linewidths=width, linestyles=[dashes],
        zorder=order, rasterized=y.size > 20 * _MOST_VECTOR_MARKS,
    )  # fmt: skip
    axes.add_collection(curves, autolim=False)
    if layer.weight != "guide":
        axes.update_datalim(np.column_stack([x.ravel(), y.ravel()]))
    return Line2D([], [], color=colours[0], alpha=max(alpha, 0.5), lw=width, linestyle=dashes)


def _rule(axes: Axes, layer: p.Rule, order: int) -> Artist:
    x, y = layer.x or 0, layer.y or 0
    rule: Line2D
    if layer.slope is not None:
        limits = axes.dataLim.frozen()  # the point that fixes the line need not be in view
        rule = axes.axline((x, y), slope=layer.slope)
        axes.dataLim.set(limits)
    else:
        rule = axes.axhline(y) if layer.x is None else axes.axvline(x)
    dashes = _DASHES[layer.dashed]
    look = {"color": style.colour(layer.colour), "linewidth": 0.8, "linestyle": dashes}
    rule.set(**look, zorder=order)
    key = Line2D([], [])
    key.set(**look)
    return key


def _segments(
    axes: Axes, ends: list[NDArray[np.float64]], colour: str, width: float, order: int
) -> Artist:
    """One path with gaps, which is far quicker and smaller than a path for each."""
    x0, y0, x1, y1 = ends
    x, y = (np.column_stack([a, b, a * np.nan]).ravel() for a, b in ((x0, x1), (y0, y1)))
    return axes.plot(x, y, color=colour, linewidth=width, solid_capstyle="butt", zorder=order)[0]


def _intervals(axes: Axes, layer: p.Intervals, order: int) -> Artist:
    at, estimate, low, high = _floats(layer.at, layer.estimate, layer.low, layer.high)
    colour, few = style.colour(layer.colour), at.size <= 30
    ends = [low, at, high, at] if layer.horizontal else [at, low, at, high]
    _segments(axes, ends, colour, 1.4 if few else 0.7, order)
    x, y = (estimate, at) if layer.horizontal else (at, estimate)
    bare = np.isnan(low) & np.isnan(high)
    for chosen, fill in ((bare, "white"), (~bare, colour)):
        (dots,) = axes.plot(
            x[chosen], y[chosen], style.marker(layer.colour), markersize=5 if few else 2,
            color=colour, markerfacecolor=fill, zorder=order,
        )  # fmt: skip
    return dots


def _boxes(
    axes: Axes, x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike, order: int
) -> PolyCollection:
    corners = np.column_stack(_floats(x0, y0, x1, y0, x1, y1, x0, y1)).reshape(-1, 4, 2)
    boxes = PolyCollection(list(corners), zorder=order)
    boxes.set_rasterized(len(corners) > _MOST_VECTOR_MARKS)
    axes.add_collection(boxes)
    return boxes


def _density(axes: Axes, layer: p.Density, order: int) -> None:
    counts = np.asarray(layer.counts, float).T
    mesh = axes.pcolormesh(
        np.asarray(layer.x_edges), np.asarray(layer.y_edges), np.ma.masked_less_equal(counts, 0),
        cmap=style.COUNTS, norm=PowerNorm(0.4, 0, counts.max(initial=1)), zorder=order,
        rasterized=True,
    )  # fmt: skip
    mesh.sticky_edges.x.clear()
    mesh.sticky_edges.y.clear()


def _square_paint(layer: p.Squares) -> dict[str, Any]:
    colour = style.colour(layer.colour)
    return {"facecolor": to_rgba(colour, 0.16), "edgecolor": to_rgba(colour, 0.8), "linewidth": 0.6}


def _squares(axes: Axes, layer: p.Squares, order: int) -> None:
    x, y, fitted = _floats(layer.x, layer.y, layer.fitted)
    across, up = axes.transData.transform(np.column_stack([x, y])).T
    side = up - axes.transData.transform(np.column_stack([x, fitted]))[:, 1]
    # A square turns away from the line, so as not to lie across it, unless the frame is there.
    by_x = fitted[np.argsort(x)]
    if np.nansum(np.diff(by_x)) >= 0:
        side = -side
    side[(across + side < axes.bbox.x0) | (across + side > axes.bbox.x1)] *= -1
    far = axes.transData.inverted().transform(np.column_stack([across + side, up]))[:, 0]
    _boxes(axes, x, far, fitted, y, order).set(**_square_paint(layer))
    axes.set_box_aspect(axes.bbox.height / axes.bbox.width)  # square still, if a user resizes it


def _labels(axes: Axes, layer: p.Labels, taken: list[Bbox], order: int) -> None:
    frame, size = _frame(axes), style.SMALL - 0.5
    places = np.column_stack(_floats(layer.x, layer.y))
    spots = axes.transData.transform(places) * 72 / axes.figure.dpi
    gap = 5 if layer.ringed else 0
    rises = (0, 0.7, -0.7, 1.3, -1.3, 2.4, -2.4) if layer.ringed else (0.7, -0.7, 1.8, -1.8)
    if layer.ringed:
        taken += [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in spots if np.isfinite(x + y)]
    for i, ((x, y), text) in enumerate(zip(spots, layer.texts, strict=True)):
        if not frame.padded(0.5).contains(x, y):
            continue
        text = style.fitted(text, size, frame.width / 2, lines=1)
        width = style.text_width(text, size)
        boxes = [
            Bbox.from_bounds(x + shift, y + rise * size - size / 2, width, size)
            for rise, shift in product(rises, (gap, -gap - width))
        ]
        inside = [box for box in boxes if all(frame.padded(2).contains(*c) for c in box.corners())]
        box = min(inside or boxes, key=lambda box: box.count_overlaps(taken))
        taken.append(box)
        axes.annotate(
            text, tuple(places[i]), ((box.x0 + box.x1) / 2 - x, box.y0 + size / 2 - y),
            textcoords="offset points", ha="center", va="center_baseline", zorder=order,
            **style.lettering(size, style.colour(i if layer.colour is None else layer.colour)),
        )  # fmt: skip


def _cell_texts(axes: Axes, layer: p.HeatMap) -> None:
    values = np.asarray(layer.values, float)
    texts = {(i, j): harmless(t) for i, row in enumerate(layer.texts) for j, t in enumerate(row)}
    widest = max((style.text_width(text, 1) for text in texts.values()), default=0)
    size = min(style.NORMAL, 0.9 * _frame(axes).width / values.shape[1] / max(widest, 1))
    if size >= 5.5:
        for (i, j), text in texts.items():
            ink = "white" if abs(values[i, j]) > 0.75 * layer.limit else style.INK
            axes.text(j, i, text, ha="center", va="center_baseline", **style.lettering(size, ink))
