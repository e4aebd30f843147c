"""Plots as matplotlib figures and picture files. No pyplot, and none of the user's `rcParams`."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.style import context as default_style

from slopewise.document.plots import HeatMap, Panel, Plot
from slopewise.errors import SlopewiseError
from slopewise.notes import counted
from slopewise.render.drawing import layers, style
from slopewise.render.drawing.axes import (
    Box,
    Keys,
    add_legend,
    axis_label,
    draw_bare,
    draw_panel,
    new_axes,
    number_ticks,
)

_ROOM_FOR_LABELS = 50.0
_PAGE_WIDTH, _PAGE_HEIGHT = 450.0, 620.0  # points: an A4 or Letter page's text, less a caption
_DRAWING = threading.RLock()  # matplotlib's caches of fonts and text are not safe to share
_UNSIGNED: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "png": {"Software": None},
    "pdf": dict.fromkeys(("Creator", "Producer", "CreationDate")),
}


def size(plot: Plot) -> tuple[float, float]:
    """The figure's width and height in points."""
    if plot.matrix:
        side = min(_PAGE_WIDTH, 60.0 + 110 * plot.columns)
        return side, side
    count = min(plot.columns, len(plot.panels))
    width, height = _cell_size(plot)
    return width * count, height * math.ceil(len(plot.panels) / count)


def by_page(plot: Plot) -> list[Plot]:
    """Its rows of panels, shared evenly among the fewest pages that hold them."""
    if plot.matrix:
        return [plot]
    rows = math.ceil(len(plot.panels) / plot.columns)
    pages = math.ceil(rows / (_PAGE_HEIGHT // _cell_size(plot)[1]))
    starts = [plot.columns * (rows * page // pages) for page in range(pages + 1)]
    return [replace(plot, panels=plot.panels[start:stop]) for start, stop in pairwise(starts)]


@contextmanager
def _on_our_own() -> Iterator[None]:
    with _DRAWING, default_style("default"):
        yield


@_on_our_own()
def draw(plot: Plot) -> Figure:
    if not plot.matrix:
        return _grid(plot, _cell_size(plot))
    figure = _blank(*size(plot))
    _matrix(figure, plot)
    return figure


def draw_on(plot: Plot, given: Any) -> Figure:
    """On a user's own axes, one for each panel."""
    every: list[Any] = [given] if isinstance(given, Axes) else np.ravel(given).tolist()
    if plot.matrix:
        raise SlopewiseError("A scatter matrix needs a whole figure. Leave out ax=.")
    if len(every) != len(plot.panels) or not all(isinstance(axes, Axes) for axes in every):
        raise SlopewiseError(
            f"This figure has {counted(len(plot.panels), 'panel')}. Give ax= that many of "
            "matplotlib's axes, or name another figure."
        )
    for axes, panel in zip(every, plot.panels, strict=True):
        width, height = axes.bbox.size * 72 / axes.figure.dpi + _ROOM_FOR_LABELS
        draw_panel(axes, Box(0, 0, width, height), panel)
    figure: Figure = every[0].get_figure(root=True)
    return figure


def picture(plot: Plot, kind: Literal["svg", "png", "pdf"], dpi: int = 200) -> bytes:
    with _on_our_own():
        return _saved(draw(plot), kind, dpi)


def panel_pictures(plot: Plot) -> list[bytes]:
    """An SVG picture for each panel, so that a narrow page can stack them."""
    if plot.matrix:
        return [picture(plot, "svg")]
    with _on_our_own():
        return [_saved(_grid(Plot([one]), _cell_size(plot)), "svg", 200) for one in plot.panels]


def _blank(width: float, height: float) -> Figure:
    figure = Figure((width / 72, height / 72), facecolor="white")
    figure.set_layout_engine("none")
    return figure


def _cell_size(plot: Plot) -> tuple[float, float]:
    count = min(plot.columns, len(plot.panels))
    wide = count > 1 or any(panel.y.categories for panel in plot.panels)
    width = _PAGE_WIDTH / count if wide else 390.0
    if count == 1 and (columns := len(plot.panels[0].x.categories)):
        width = min(width, 190.0 + (32 if _is_heat_map(plot.panels[0]) else 50) * columns)
    return width, max(_height(panel, width) for panel in plot.panels)


def _is_heat_map(panel: Panel) -> bool:
    return any(isinstance(layer, HeatMap) for layer in panel.layers)


def _height(panel: Panel, width: float) -> float:
    if _is_heat_map(panel):
        return width * 0.82
    if panel.y.categories:
        return min(_PAGE_HEIGHT, 70.0 + 21 * len(panel.y.categories))
    return 80 + width * 0.45


def _grid(plot: Plot, cell: tuple[float, float]) -> Figure:
    width, height = cell
    count = min(plot.columns, len(plot.panels))
    rows = math.ceil(len(plot.panels) / count)
    figure = _blank(width * count, height * rows)
    for i, panel in enumerate(plot.panels):
        row, column = divmod(i, count)
        box = Box(column * width, (rows - 1 - row) * height, width, height)
        draw_panel(new_axes(figure, box), box, panel, figure)
    return figure


def _matrix(figure: Figure, plot: Plot) -> None:
    count, margin, gap = plot.columns, 58.0, 6.0
    step = (size(plot)[0] - margin - gap) / count
    cells: dict[tuple[int, int], Axes] = {}
    keys: Keys = {}
    for j, i in combinations_with_replacement(range(count), 2):
        box = Box(margin + j * step, margin + (count - 1 - i) * step, step - gap, step - gap)
        cells[i, j] = new_axes(figure, box)
        keys = draw_bare(cells[i, j], plot.panels[i * count + j]) or keys
    for (i, j), axes in cells.items():
        panel = plot.panels[i * count + j]
        # A variable's scale is that of the first cell in which it is plotted against another.
        axes.set_xlim(cells[j, 0].get_ylim() if j else cells[count - 1, 0].get_xlim())
        if j < i:
            axes.set_ylim(cells[i, 0].get_ylim())
        axes.set(xticks=[], yticks=[])
        if j == 0:
            reach = number_ticks(axes.yaxis, step) if i else 0
            label = style.fitted(panel.y.label, style.SMALL, step - 2)
            axis_label(axes, "y", label, max(reach + 8, 30), style.SMALL)
        if i == count - 1:
            _clear_of_edges(axes, number_ticks(axes.xaxis, step) / 2 / step)
            label = style.fitted(panel.x.label, style.SMALL, step - 2, lines=3)
            axis_label(axes, "x", label, 18, style.SMALL)
        layers.draw_to_scale(axes, panel)
    if add_legend(cells[0, 0], keys, step) and (legend := cells[0, 0].get_legend()):
        legend.set_loc("upper right")  # the upper triangle is empty
        legend.set_bbox_to_anchor((0.98, 0.98), figure.transFigure)


def _clear_of_edges(axes: Axes, share: float) -> None:
    """Drop the ticks whose labels would run into the next cell's."""
    low, high = axes.get_xlim()
    reach = min(share, 0.3) * (high - low)
    axes.set_xticks([tick for tick in axes.get_xticks() if low + reach <= tick <= high - reach])


def _saved(figure: Figure, kind: str, dpi: int) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        # A letter that no installed font has is drawn as a box, which speaks for itself.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(file, format=kind, dpi=dpi, facecolor="white", metadata=_UNSIGNED[kind])
    return _tidy_svg(file.getvalue()) if kind == "svg" else file.getvalue()


def _tidy_svg(svg: bytes) -> bytes:
    """Drop the preamble and indents, and number the random ids, so that a plot has one picture."""
    ids: dict[bytes, int] = {}

    def numbered(found: re.Match[bytes]) -> bytes:
        return b"i%d" % ids.setdefault(found[0], len(ids))

    svg = re.sub(rb"(?s)<!--.*?-->|(?<=\n) +", b"", svg[svg.index(b"<svg") :])
    return re.sub(rb'(?<=["#])(?:[a-z]+|C\w+_)[0-9a-f]{10}(?=[")])', numbered, svg)
