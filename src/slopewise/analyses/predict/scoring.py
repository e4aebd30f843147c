"""How well a saved model predicts new rows whose outcomes are known. One scan, at any size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from slopewise.design.design import Design
from slopewise.design.new_rows import NewRows, offers, open_new
from slopewise.design.rows import Weighting
from slopewise.design.sample import THINNED_ROWS, in_share
from slopewise.effects.estimates import Estimate, Estimates
from slopewise.effects.prediction import Predictor
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Node, spell
from slopewise.notes import Note, counted
from slopewise.numerics.arrays import Floats, Indexes
from slopewise.request.predict import PredictRequest
from slopewise.tables.scan import each_block, scan
from slopewise.tables.source import Block, Source, Table

FEWEST_ROWS = 3


class Pairs(NamedTuple):
    """The scored rows of a block, out of all those `chosen`.

    `held` is whether the prediction interval holds the outcome, or NaN if there is none.
    """

    row: Indexes
    predicted: Floats
    observed: Floats
    held: Floats
    weight: Floats
    chosen: int


@dataclass(frozen=True, eq=False)
class Totals:
    """`means` are of the prediction, the error, its size and `held`.

    `products` are of the first two, about their means.
    """

    chosen: int
    rows: int
    weight: float
    means: Floats
    products: Floats

    @staticmethod
    def of(pairs: Pairs) -> "Totals":
        error, weight = pairs.observed - pairs.predicted, float(pairs.weight.sum())
        values = np.array([pairs.predicted, error, abs(error), pairs.held])
        means = values @ pairs.weight / (weight or 1)
        centred = values[:2] - means[:2, None]
        return Totals(pairs.chosen, len(error), weight, means, centred * pairs.weight @ centred.T)

    def __add__(self, other: "Totals") -> "Totals":
        weight, gap = self.weight + other.weight, other.means - self.means
        share = other.weight / (weight or 1)
        between = self.weight * share * np.outer(gap[:2], gap[:2])
        return Totals(
            self.chosen + other.chosen,
            self.rows + other.rows,
            weight,
            self.means + share * gap,
            self.products + other.products + between,
        )


@dataclass(frozen=True, eq=False)
class Scorer:
    """It holds no data, so it can run on a worker. `weighting` is the fit's, if rows have it."""

    model: Predictor
    level: float
    rows: NewRows
    weighting: Weighting | None

    def pairs(self, block: Block) -> Pairs:
        rows = self.rows.screen(block)
        found = self.model.predict(rows, self.level)
        y = rows.scope.numbers(self.model.design.terms.outcome)
        weight = rows.scope.numbers(self.weighting.node) if self.weighting else np.ones(len(y))
        if self.weighting and (weight < 0).any():
            row = rows.row_number(int(weight.argmin()))
            raise SlopewiseError(f"{spell(self.weighting.node)} is below 0 in row {row}.")
        held = ((found["pred_low"] <= y) & (y <= found["pred_high"])) + 0 * found["pred_low"]
        numbers = rows.block.row_numbers()[rows.complete]
        kept = weight > 0
        fit, y, held, weight = (values[kept] for values in (found["fit"], y, held, weight))
        return Pairs(numbers[kept], fit, y, held, weight, len(rows.complete))

    def totals(self, block: Block) -> Totals:
        return Totals.of(self.pairs(block))


@dataclass(frozen=True, eq=False)
class Scored:
    """All on the scale of the formula's left side. An error is observed minus predicted."""

    scorer: Scorer
    source: Source
    totals: Totals

    @property
    def design(self) -> Design:
        return self.scorer.model.design

    @property
    def n(self) -> int:
        weighting = self.scorer.weighting
        is_counted = weighting and weighting.kind == "counts"
        return round(self.totals.weight) if is_counted else self.totals.rows

    @property
    def n_dropped(self) -> int:
        return self.totals.chosen - self.totals.rows

    @property
    def rmse(self) -> float:
        return math.sqrt(
            self.totals.products[1, 1] / self.totals.weight + self.totals.means[1] ** 2
        )

    @property
    def mae(self) -> float:
        return float(self.totals.means[2])

    @property
    def coverage(self) -> float:
        """The share of outcomes inside their prediction intervals."""
        return float(self.totals.means[3])

    @property
    def r_squared(self) -> float:
        """1 − SSE/SST about the new rows' own mean, and so below 0 if that would predict better."""
        variance = float(self.totals.products.sum()) / self.totals.weight
        is_constant = variance <= 1e-14 * self.totals.products.trace() / self.totals.weight
        return math.nan if is_constant else 1 - self.rmse**2 / variance

    @property
    def has_intervals(self) -> bool:
        """Their formulas are for independent rows, and not for a survey's."""
        weighting = self.scorer.weighting
        return weighting is None or weighting.kind != "sampling_weights"

    @property
    def calibration(self) -> dict[str, Estimate]:
        """The mean error, and the line of the outcome's regression on its prediction."""
        weight, (centre, bias), n = self.totals.weight, self.totals.means[:2], self.n
        (spread, shared), (_, squares) = self.totals.products
        spread = spread if spread > 1e-24 * weight * centre**2 else math.nan
        tilt = shared / spread  # the error's slope on the prediction
        variance = max(squares - tilt * shared, 0) / (n - 2)
        rows = {
            "mean_error": (bias, squares / (n - 1) / weight, n - 1),
            "calibration_slope": (1 + tilt, variance / spread, n - 2),
            "calibration_intercept": (
                bias - tilt * centre,
                variance * (1 / weight + centre**2 / spread),
                n - 2,
            ),
        }
        values, variances, dfs = np.array(list(rows.values())).T
        errors = np.sqrt(variances) * (1 if self.has_intervals else math.nan)
        return dict(
            zip(rows, Estimates.of(values, errors, dfs, self.scorer.level).rows(), strict=True)
        )

    @property
    def notes(self) -> Iterator[Note]:
        if self.n_dropped:
            lacks = "outcome, weight" if self.scorer.weighting else "outcome"
            rows = counted(self.n_dropped, "row")
            message = f"The scores leave out {rows} with no {lacks} or prediction."
            yield Note("unscored_rows", message)
        if (weighting := self.design.mask.weighting) and not self.scorer.weighting:
            message = (
                f"The scores count each row once, since these have no {spell(weighting.node)}."
            )
            yield Note("unweighted_scores", message)
        if not self.has_intervals:
            message = "The scores have no intervals, which would need the survey's design."
            yield Note("no_score_intervals", message)

    def some_pairs(self) -> Floats:
        """For a picture: predicted, observed and weight, of at most about `THINNED_ROWS`."""
        few = partial(_few_pairs, self.scorer, THINNED_ROWS / self.totals.rows)
        return np.hstack(list(each_block(self.source, few)))


def _few_pairs(scorer: Scorer, share: float, block: Block) -> Floats:
    pairs = scorer.pairs(block)
    return np.array([pairs.predicted, pairs.observed, pairs.weight])[:, in_share(pairs.row, share)]


def has_outcome(design: Design, request: PredictRequest, table: Table) -> bool:
    return offers(design, request, table, design.terms.outcome)


def score(model: Predictor, request: PredictRequest, table: Table) -> Scored:
    design, weighting = model.design, model.design.mask.weighting
    if weighting and not offers(design, request, table, weighting.node):
        weighting = None
    also: list[Node] = [design.terms.outcome, *([weighting.node] if weighting else [])]
    source, rows = open_new(design, request, table, also)
    scorer = Scorer(model, request.level or model.level, rows, weighting)
    scored = Scored(scorer, source, scan(source, scorer.totals, Totals.__add__))
    if scored.n < FEWEST_ROWS:
        raise SlopewiseError(
            f"That needs {FEWEST_ROWS} rows with both {design.outcome} and a prediction, and these "
            f"have {scored.n}."
        )
    return scored
