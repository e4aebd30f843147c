"""Try to beat least squares: a line of the learner's own, scored by its squared residuals."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slopewise.document.blocks import Block, Equation, Paragraph, Status, Table
from slopewise.document.maths import maths, signed_sum
from slopewise.document.numbers import brief, percent
from slopewise.numerics.arrays import Floats

RULES = (
    "A residual is how far a point lies above or below the line, and each is drawn as the side of "
    "a square. Move the line to make the squares' total area, SSE, as small as you can."
)
_MOST_LISTED = 12
_STEPS = 200  # a control has at least this many
_CLOSE = 0.05


class StraightLine(NamedTuple):
    intercept: float
    slope: float

    def at(self, x: Floats) -> Floats:
        return self.intercept + self.slope * x


class Reach(NamedTuple):
    """The values that a control offers. Its step is a power of ten."""

    low: float
    high: float
    step: float

    @staticmethod
    def around(middle: float, half: float) -> "Reach":
        step = 10.0 ** math.floor(math.log10(2 * half / _STEPS))
        steps = Reach(-math.inf, math.inf, step)
        return Reach(steps.nearest(middle - half), steps.nearest(middle + half), step)

    def nearest(self, value: float) -> float:
        return round(float(value), -round(math.log10(self.step)))


@dataclass(frozen=True, eq=False)
class Game:
    x: Floats
    y: Floats
    x_title: str
    y_title: str
    best: StraightLine

    @property
    def slopes(self) -> Reach:
        corner_to_corner = float(np.ptp(self.y) / np.ptp(self.x))
        return Reach.around(0, max(2 * corner_to_corner, 1.5 * abs(self.best.slope)))

    @property
    def intercepts(self) -> Reach:
        """Enough for a line of any of the slopes to pass through the points."""
        swing = self.slopes.high * abs(self.x.mean())
        return Reach.around(self.y.mean(), swing + float(np.ptp(self.y)))

    @property
    def heights(self) -> Reach:
        """Of a line, at the mean of x. However far x is from 0, an intercept needs this step."""
        return Reach.around(self.y.mean(), float(np.ptp(self.y)))

    @property
    def is_far_from_zero(self) -> bool:
        """As years or pH are: a slight tilt then moves the intercept far."""
        return bool(abs(self.x.mean()) > 2 * np.ptp(self.x))

    def intercepts_at(self, slope: float) -> Reach:
        """Those that a control should offer while the line has this slope."""
        if not self.is_far_from_zero:
            return self.intercepts
        return Reach.around(self.y.mean() - slope * self.x.mean(), float(np.ptp(self.y)))

    @property
    def start(self) -> StraightLine:
        """The flat line at the mean, which ignores x."""
        return StraightLine(self.heights.nearest(self.y.mean()), 0.0)

    def through(self, x: Floats, y: Floats) -> StraightLine:
        """The line through two points, in round numbers."""
        slope = self.slopes.nearest((y[1] - y[0]) / (x[1] - x[0]))
        return StraightLine(self.heights.nearest(y.mean() - slope * x.mean()), slope)

    def sse(self, line: StraightLine) -> float:
        return float(np.sum((self.y - line.at(self.x)) ** 2))


def score_blocks(game: Game, line: StraightLine, revealed: bool) -> list[Block]:
    blocks: list[Block] = [_equation(game, line), Paragraph(_verdict(game, line))]
    if revealed:
        blocks += [Paragraph("The least-squares line, dashed:"), _equation(game, game.best)]
    return blocks


def residual_blocks(game: Game, line: StraightLine) -> list[Block]:
    """The sum worked out, if it is short enough to follow."""
    if len(game.x) > _MOST_LISTED:
        return []
    fitted = line.at(game.x)
    residuals = _tidied(game, game.y - fitted)
    columns = game.x, game.y, _tidied(game, fitted), residuals, residuals**2
    rows = [[brief(value, 6) for value in row] for row in zip(*columns, strict=True)]
    header = [game.x_title, game.y_title, "On your line", "Residual", "Squared"]
    return [Table(header, rows, "rrrrr", totals=["", "", "", "SSE", _sse_text(game, line)])]


def _equation(game: Game, line: StraightLine) -> Equation:
    terms = signed_sum([(brief(line.intercept, 6), None), (brief(line.slope, 6), maths("x"))])
    return Equation([maths("hat(y) = {}", terms), maths("SSE = {}", _sse_text(game, line))])


def _verdict(game: Game, line: StraightLine) -> tuple[Status, str]:
    least, total = game.sse(game.best), game.sse(StraightLine(game.y.mean(), 0))
    excess = game.sse(line) - least
    if excess <= 1e-4 * least + 1e-12 * total:
        why = " Every other line has a larger SSE, so it cannot be beaten: hence its name."
        return Status("You have matched least squares.", "good"), why
    if least <= 1e-12 * total:
        return Status("Not yet.", "plain"), " One line passes through every point."
    if excess <= _CLOSE * least:
        share = percent(excess / least, 2)
        return Status("Very close.", "warn"), f" Your SSE is {share} above the least possible."
    times = brief(1 + excess / least, 3)
    return Status("Not yet.", "plain"), f" Your SSE is {times} times the least possible."


def _tidied(game: Game, values: Floats) -> Floats:
    """Without the rounding noise that would stand for zero."""
    return np.where(abs(values) < 1e-12 * abs(game.y).max(), 0, values)


def _sse_text(game: Game, line: StraightLine) -> str:
    return brief(float(np.sum(_tidied(game, game.y - line.at(game.x)) ** 2)), 6)
