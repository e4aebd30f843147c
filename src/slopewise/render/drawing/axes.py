"""One panel: its scales, ticks, labels and legend, and the margins that they need.

Margins are worked out from the text rather than by a layout engine, which would draw it all twice.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from slopewise.document import numbers
from slopewise.document import plots as p
from slopewise.render.drawing import layers, style
from slopewise.render.drawing.style import NORMAL, SMALL, TITLE, fitted, text_height, text_width

_TICK, _PAD = 5.5, 4.0  # a tick with its gap; the gap between other things
_KEY = 3.4 * SMALL  # a legend's key with the spaces on either side
_SCALE_BAR = 52.0
_MOST_KEYS = 24
_STEPS = (1, 2, 5, 10)

Keys = dict[str, list[Artist]]


@dataclass(frozen=True)
class Box:
    """A rectangle on the figure, in points from its bottom left."""

    x: float
    y: float
    width: float
    height: float

    def inset(self, left: float, bottom: float, right: float, top: float) -> "Box":
        width, height = self.width - left - right, self.height - bottom - top
        return Box(self.x + left, self.y + bottom, max(width, 20), max(height, 20))

    def share_of(self, figure: Figure) -> tuple[float, float, float, float]:
        across, up = 72 * figure.get_size_inches()
        return self.x / across, self.y / up, self.width / across, self.height / up


class _Numbers(Formatter):
    """Ticks written as the documents' numbers are, with as many decimals as their step needs."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return numbers.brief(x, 6)

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        assert isinstance(self.axis, Axis)
        if len(values) < 2 or self.axis.get_scale() == "log":
            return [self(value) for value in values]
        step, largest = abs(values[1] - values[0]), max(map(abs, values))
        decimals = -math.floor(math.log10(step) + 1e-6)
        if not 1e-4 <= largest < 1e9:
            digits = math.floor(math.log10(largest)) + decimals
            shown = (f"{v:.{digits}e}" if abs(v) > step / 2 else "0" for v in values)
            return [text.replace("-", "−") for text in shown]
        texts = [numbers.fixed(value, max(0, decimals)) for value in values]
        return [text.replace(",", "") for text in texts] if largest < 10_000 else texts


def new_axes(figure: Figure, box: Box) -> Axes:
    return figure.add_axes(box.share_of(figure), facecolor="none")


def draw_bare(axes: Axes, panel: p.Panel) -> Keys:
    """The panel's data with no labels, and the keys for its legend."""
    if panel.x.log:
        axes.set_xscale("log")
    if panel.y.log:
        axes.set_yscale("log")
    keys: Keys = {}
    for order, layer in enumerate(panel.layers):
        key = layers.draw_data(axes, layer, order)
        if key is not None and (label := getattr(layer, "label", None)):
            keys.setdefault(label, []).append(key)
    axes.autoscale_view()
    for axis, set_limits in ((panel.x, axes.set_xlim), (panel.y, axes.set_ylim)):
        if axis.limits:
            set_limits(axis.limits)
        elif axis.categories:
            ends = (-0.5, len(axis.categories) - 0.5)
            set_limits(ends[::-1] if axis is panel.y else ends)
    axes.set_autoscale_on(False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set(color=style.GREY, linewidth=0.6)
    axes.tick_params(
        length=3, width=0.6, pad=_TICK - 3, color=style.GREY, labelcolor=style.INK,
        labelsize=SMALL, labelfontfamily=style.families(),
    )  # fmt: skip
    return keys


def number_ticks(axis: Axis, length: float) -> float:
    """Give the axis as many round ticks as its length holds, and return the widest's width."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_formatter(formatter := _Numbers())
    axis.set_minor_locator(NullLocator())
    most = min(7, int(length / 26))
    for _ in range(2):  # the second time knowing how wide the labels are
        if axis.get_scale() == "log" and high > 8 * low:
            steps = (1, 2, 5) if 3 * math.log10(high / low) <= most + 1 else (1,)
            axis.set_major_locator(LogLocator(subs=steps, numticks=max(most + 2, 3)))
        else:
            axis.set_major_locator(MaxNLocator(max(most, 2), steps=_STEPS))
        labels = formatter.format_ticks(list(axis.get_majorticklocs()))
        widest = max((text_width(label, SMALL) for label in labels), default=0)
        if axis is not axis.axes.xaxis or length / (widest + 10) >= most:
            break
        most = int(length / (widest + 10))
    return widest


def axis_label(axes: Axes, which: str, text: str, distance: float, size: float = NORMAL) -> None:
    """Put a label a set distance out, which spares matplotlib measuring every tick to place it."""
    axis, middle = (axes.xaxis, (0.5, 0)) if which == "x" else (axes.yaxis, (0, 0.5))
    x, y = (0, -distance) if which == "x" else (-distance, 0)
    figure = axes.get_figure(root=True)
    axis.set_label_text(text, **style.lettering(size))
    axis.set_label_coords(
        middle[0], middle[1], offset_copy(axes.transAxes, figure, x, y, units="points")
    )


def _legend_shape(keys: Sequence[str], width: float) -> tuple[int, float]:
    """The most columns that fit, and the height that the legend then takes."""
    widths = [text_width(fitted(key, SMALL, width - _KEY, 1), SMALL) + _KEY for key in keys]
    for rows in range(1, len(widths) + 1):
        count = math.ceil(len(widths) / rows)
        longer = len(widths) - count * (rows - 1)  # matplotlib fills the first columns first
        starts = [i * (rows - 1) + min(i, longer) for i in range(count + 1)]
        if sum(max(widths[a:b], default=0) for a, b in pairwise(starts)) <= width or count == 1:
            return count, rows * SMALL * 1.4 + _PAD
    return 0, 0


def add_legend(axes: Axes, keys: Keys, width: float) -> float:
    """Put the legend above the axes, where it hides no data, and return its height."""
    if not 0 < len(keys) <= _MOST_KEYS:
        return 0
    count, height = _legend_shape(list(keys), width)
    legend = axes.legend(
        [tuple(artists) for artists in keys.values()], ["key"] * len(keys), ncols=count,
        loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=SMALL, borderpad=0.4,
        borderaxespad=0, handlelength=1.7, handletextpad=0.5, columnspacing=1.2, labelspacing=0.35,
    )  # fmt: skip
    for text, label in zip(legend.get_texts(), keys, strict=True):
        text.set(text=fitted(label, SMALL, width - _KEY, 1), **style.lettering(SMALL))
    return height


def draw_panel(axes: Axes, box: Box, panel: p.Panel, to_fit: Figure | None = None) -> None:
    """With a figure `to_fit`, the axes shrink until their labels are inside the box too."""
    keys = draw_bare(axes, panel)
    heat = next((layer for layer in panel.layers if isinstance(layer, p.HeatMap)), None)

    row_height = (box.height - 50) / max(len(panel.y.categories), 1)
    notes = panel.notes if row_height >= SMALL else ()  # they would print over each other
    if panel.y.categories:
        y_ticks = _row_names(axes, panel.y, box.width * 0.33, row_height)
    else:
        y_ticks = number_ticks(axes.yaxis, box.height - 50)
    y_label = fitted(panel.y.label, NORMAL, box.height - 40)
    axis_label(axes, "y", y_label, _TICK + y_ticks + _PAD)
    left = _TICK + y_ticks + 2 * _PAD + text_height(y_label, NORMAL)
    right = _SCALE_BAR if heat else _notes(axes, notes, box.width * 0.3) + 3 * _PAD

    width = box.width - left - right
    if panel.x.categories:
        x_ticks = _column_names(axes, panel.x.categories, width, box.height * 0.33)
    else:
        overhang = max(0, number_ticks(axes.xaxis, width) / 2 - right)
        x_ticks, right, width = SMALL, right + overhang, width - overhang
    x_label = fitted(panel.x.label, NORMAL, width + 2 * min(left, right) - _PAD)
    axis_label(axes, "x", x_label, _TICK + x_ticks + _PAD)
    bottom = _TICK + x_ticks + 2 * _PAD + text_height(x_label, NORMAL)

    top = add_legend(axes, keys, width + right - _PAD)
    title = fitted(panel.title, TITLE, width + right - _PAD)
    axes.set_title(title, loc="left", y=1, pad=top + 1.5 * _PAD, **style.lettering(TITLE))
    frame = box.inset(left, bottom, right, top + text_height(title, TITLE) + 2 * _PAD)

    if to_fit:
        axes.set_position(frame.share_of(to_fit))
    layers.draw_to_scale(axes, panel)
    if heat:
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, pad=_TICK)
        _scale_bar(axes, frame, heat)


def _row_names(axes: Axes, axis: p.Axis, room: float, spacing: float) -> float:
    """With headings they are set as in a table: flush left, and indented under each."""
    names, size = axis.categories, max(5.0, min(SMALL, spacing * 0.9))
    lines = 2 if spacing >= 2 * size * style.LEADING else 1
    places = range(0, len(names), math.ceil(size / spacing))
    texts = [fitted(names[i], size, room, lines) for i in places]
    first = min(axis.headings, default=len(names))
    texts = [
        textwrap.indent(text, "    ") if i > first and i not in axis.headings else text
        for i, text in zip(places, texts, strict=True)
    ]
    width = max(text_width(text, size) for text in texts)
    side, pad = ("left", _TICK + width) if axis.headings else ("right", _TICK)
    axes.tick_params(axis="y", length=0, pad=pad)
    axes.set_yticks(places, texts, ha=side, **style.lettering(size))
    return width


def _column_names(axes: Axes, names: Sequence[str], width: float, room: float) -> float:
    """Level if they fit and upright if they do not. Returns the height that they take."""
    spacing = width / len(names)
    words = (word for name in names for word in name.split())
    if all(text_width(word, SMALL) < spacing - _PAD for word in words):
        texts = [fitted(name, SMALL, spacing - _PAD, 3) for name in names]
        axes.set_xticks(range(len(names)), texts, **style.lettering(SMALL))
        return max(text_height(text, SMALL) for text in texts)
    size = max(5.0, min(SMALL, spacing * 0.9))
    places = range(0, len(names), math.ceil(size / spacing))
    texts = [fitted(names[i], size, room, 2 if spacing > 3 * size else 1) for i in places]
    axes.set_xticks(places, texts, rotation=90, ma="right", **style.lettering(size))
    return max(text_width(text, size) for text in texts)


def _notes(axes: Axes, notes: Sequence[str], room: float) -> float:
    texts = [fitted(note, SMALL, math.inf) for note in notes]
    width = max((text_width(text, SMALL) for text in texts), default=0)
    size = SMALL * min(1, room / max(width, 1))  # they are numbers, so they shrink but stay whole
    for row, text in enumerate(texts):
        axes.annotate(
            text, (1, row), (min(width, room) + 2 * _PAD, 0), xycoords=axes.get_yaxis_transform(),
            textcoords="offset points", ha="right", va="center_baseline", annotation_clip=False,
            **style.lettering(size),
        )  # fmt: skip
    return min(width, room)


def _scale_bar(axes: Axes, frame: Box, heat: p.HeatMap) -> None:
    place = axes.inset_axes((1 + 8 / frame.width, 0.2, 7 / frame.width, 0.6))
    bar = axes.figure.colorbar(axes.images[0], place)
    ticks = [heat.limit * share for share in (-1, -0.5, 0, 0.5, 1)]
    bar.set_ticks(
        ticks, labels=[numbers.brief(tick, 2) for tick in ticks], **style.lettering(SMALL)
    )
    bar.set_label(fitted(heat.scale_label, SMALL, frame.height, 1), **style.lettering(SMALL))
    bar.ax.tick_params(length=0)
    bar.ax.spines[:].set_visible(False)
