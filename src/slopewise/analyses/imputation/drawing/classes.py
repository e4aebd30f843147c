"""A column's observed values in classes, with a model of which class a row is in."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from slopewise.analyses.imputation.drawing.columns import MOST_CLASSES, Column
from slopewise.analyses.imputation.drawing.regressions import Logit
from slopewise.numerics.arrays import Floats, Indexes

_MOST_BINS = 16
_FEWEST_AT_AN_END = 6
# For a change in the log odds, per SD of a number. Ordered classes can be far better predicted.
_NOMINAL_PRIOR_SD, _ORDERED_PRIOR_SD = 2.5, 25.0
# A tail is open if any bound lies this many of its mean lengths beyond its start.
_ROOM = 5
# So slight that a tail of whole numbers stays at its first value, unless some row needs more.
_PRIOR_STEPS = 0.02


@dataclass
class Tail:
    """The class at one end, whose values lie an exponential distance beyond its `edge`.

    The greatest values are often the very ones that are missing. If imputations stopped at the
    greatest one seen, those rows would become outliers and steepen the slope. Whole numbers round
    to a geometric tail, whose edge lies half way between two of them.
    """

    code: int
    side: int
    edge: float
    length: float
    is_whole: bool

    def distances(self, scaled: Floats) -> Floats:
        return self.side * (scaled - self.edge)

    def log_density(self, scaled: Floats) -> Floats:
        """Less a constant."""
        distances = self.distances(scaled)
        return np.where(distances >= 0, -distances / self.length, -np.inf)

    def draw_length(self, scaled: Floats, rng: Generator) -> None:
        total, count = self.distances(scaled).sum(), len(scaled)
        if not self.is_whole:
            self.length = float(total / rng.gamma(count))
            return
        going_on = rng.beta(total - count / 2 + _PRIOR_STEPS, count)
        self.length = -1 / float(np.log(np.clip(going_on, 1e-9, 1 - 1e-9)))


class Classes:
    """A gap takes an observed value of its class, which is possible whatever the column is.

    Many different values are grouped by their `marks`, which put them in order.
    """

    def __init__(self, column: Column, marks: Floats, predictors: int) -> None:
        self.is_nominal = is_nominal = column.form == "nominal" or len(np.unique(marks)) <= 2
        self.column, self.donors = column, column.observed
        self.of_donors = np.unique(marks if is_nominal else _binned(marks), return_inverse=True)[1]
        self._by_class = np.argsort(self.of_donors, kind="stable")
        self.sizes = np.bincount(self.of_donors)
        self.is_grouped = len(self.sizes) < len(np.unique(self.donors))
        scores = np.eye(len(self.sizes))[1:] if is_nominal else self._scores(marks)
        spread = _NOMINAL_PRIOR_SD if is_nominal else _ORDERED_PRIOR_SD
        self.logit = Logit(scores, self.sizes.astype(float), predictors, spread)

    def _scores(self, marks: Floats) -> Floats:
        """Each class's mean, and the normal score of its rank.

        The log odds of a count are straight in the first, and those of a skewed measurement, such
        as a concentration, more nearly in the second.
        """
        means = np.bincount(self.of_donors, marks - marks.mean()) / self.sizes / marks.std()
        ranks = (self.sizes.cumsum() - self.sizes / 2) / len(marks)
        return np.array([means, ndtri(ranks)])

    def values_in(self, classes: Indexes, rng: Generator) -> Floats:
        places = (self.sizes.cumsum() - self.sizes)[classes]
        if self.is_grouped:
            places += (rng.random(classes.shape) * self.sizes[classes]).astype(np.intp)
        values: Floats = self.donors[self._by_class[places]]
        return values

    def open_tails(self) -> list[Tail]:
        """At each end that no bound closes. A number of few values has none, unless it goes on."""
        if len(self.sizes) < 3:
            return []
        column, tails = self.column, []
        scaled, bounds = column.on_scale(self.donors), column.on_scale(np.array(column.bounds))
        is_whole = column.whole and not column.logged
        for code, side, bound in zip((0, len(self.sizes) - 1), (-1, 1), bounds, strict=True):
            inside = self.of_donors == code
            edge = side * (float((side * scaled[~inside]).max()) + (0.5 if is_whole else 0))
            length = side * (float(scaled[inside].mean()) - edge)
            is_open = self.is_grouped or side in column.goes_on
            if is_open and side * (bound - edge) > _ROOM * length:
                tails.append(Tail(code, side, edge, length, is_whole))
        return tails


def _binned(marks: Floats) -> Floats:
    """Between equal counts and equal widths, so that neither the bulk nor a long tail is lumped."""
    if len(np.unique(marks)) <= MOST_CLASSES:
        return marks
    ends, few = np.sort(marks), min(_FEWEST_AT_AN_END, len(marks) // 4)
    kept = marks.clip(ends[few - 1], ends[-few])
    distinct, which, counts = np.unique(kept, return_inverse=True, return_counts=True)
    by_count = (counts.cumsum() - counts) / len(marks)
    by_width = (distinct - distinct[0]) / (np.ptp(distinct) or 1)
    bins: Floats = np.floor((by_count + by_width) / 2 * min(_MOST_BINS, len(marks) / 3))
    return bins[which]
