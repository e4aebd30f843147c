"""The game's picture. It is drawn straight to SVG, since it has to keep up with a finger."""

from html import escape
from typing import NamedTuple

import numpy as np
from htmltools import HTML

from slopewise.app.lessons import Play
from slopewise.document.numbers import brief
from slopewise.numerics.arrays import Floats
from slopewise.prose.game import StraightLine

_WIDTH, _HEIGHT = 680, 420
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 670, 10, 370
_RINGS = np.array([0.07, 0.93])  # as shares of the way across


class _Scale(NamedTuple):
    """Values from `low` to `high` lie from `start` to `end` in the picture."""

    low: float
    high: float
    start: float
    end: float

    @staticmethod
    def round(values: Floats, margin: float, start: float, end: float) -> "_Scale":
        room = margin * float(np.ptp(values))
        return _Scale(values.min() - room, values.max() + room, start, end)

    def places(self, values: Floats) -> Floats:
        """Never so far outside the picture that a browser would fail to draw it."""
        shares = np.clip((values - self.low) / (self.high - self.low), -1e3, 1e3)
        return np.round(self.start + shares * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        from matplotlib.ticker import MaxNLocator

        values = np.asarray(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(self.low, self.high))
        values = values[(self.low <= values) & (values <= self.high)]
        return list(zip(self.places(values), (brief(value, 9) for value in values), strict=True))


def board(play: Play, revealed: bool) -> HTML:
    game = play.game
    across, up = _Scale.round(game.x, 0.2, _LEFT, _RIGHT), _Scale.round(game.y, 0.3, _BOTTOM, _TOP)
    x, y, fitted = across.places(game.x), up.places(game.y), up.places(play.line.at(game.x))
    middle = (_LEFT + _RIGHT) / 2

    def line(which: StraightLine, style: str) -> str:
        left, right = up.places(which.at(np.array([across.low, across.high])))
        return f'<path class="{style}" d="M{_LEFT} {left} {_RIGHT} {right}"/>'

    squares = "".join(
        f'<path d="M{a} {b}V{c}h{abs(b - c) * (1 if a < middle else -1):.1f}V{b}z"/>'
        for a, b, c in zip(x, y, fitted, strict=True)
    )
    size = 5 if len(x) < 40 else 3
    points = "".join(f'<circle cx="{a}" cy="{b}" r="{size}"/>' for a, b in zip(x, y, strict=True))
    held = across.low + _RINGS * (across.high - across.low)
    rings = "".join(
        f'<circle class="ring" r="11" cx="{a}" cy="{np.clip(b, _TOP, _BOTTOM)}" '
        f'data-x="{value}" data-y="{height}"/>'
        for a, b, value, height in zip(
            across.places(held),
            up.places(play.line.at(held)),
            held,
            play.line.at(held),
            strict=True,
        )
    )
    frame = f'x="{_LEFT}" y="{_TOP}" width="{_RIGHT - _LEFT}" height="{_BOTTOM - _TOP}"'
    return HTML(
        f'<svg id="board" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        'aria-label="The points, your line, and a square on each residual">'
        f'<clipPath id="inside"><rect {frame}/></clipPath>'
        f'<rect class="paper" {frame} data-low="{up.low}" data-high="{up.high}"/>'
        f"{_axes(across, up, game.x_title, game.y_title)}"
        f'<g clip-path="url(#inside)"><g class="squares">{squares}</g>{line(play.line, "yours")}'
        f"{line(game.best, 'best') if revealed else ''}</g>"
        f'<g class="points">{points}</g>{rings}</svg>'
    )


def _axes(across: _Scale, up: _Scale, x_title: str, y_title: str) -> str:
    parts = [
        f'<path d="M{at} {_TOP}V{_BOTTOM}"/><text x="{at}" y="{_BOTTOM + 19}">{text}</text>'
        for at, text in across.ticks()
    ]
    parts += [
        f'<path d="M{_LEFT} {at}H{_RIGHT}"/>'
        f'<text class="up" x="{_LEFT - 7}" y="{at + 4}">{text}</text>'
        for at, text in up.ticks()
    ]
    return (
        f'<g class="axes">{"".join(parts)}'
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}">{escape(x_title)}</text>'
        f'<text transform="translate(14 {(_TOP + _BOTTOM) / 2}) rotate(-90)">'
        f"{escape(y_title)}</text></g>"
    )
