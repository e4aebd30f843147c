"""The calibration plot: observed against predicted."""

from functools import partial

import numpy as np

from slopewise.analyses.predict.scoring import Scored
from slopewise.design.sample import THINNED_ROWS
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.plots import Axis, Layer, Line, Panel, Plot, Points
from slopewise.effects.estimates import exists
from slopewise.numerics.arrays import Floats
from slopewise.prose.figures.layers import cloud
from slopewise.prose.labels import titled

_MOST_GROUPS, _FEWEST_IN_A_GROUP = 10, 10


def scores_gallery(scored: Scored | None) -> Gallery:
    if scored is None:
        return Gallery(needs={"calibration": "new rows that have the outcome"})
    return Gallery({"calibration": Picture("Calibration plot", partial(_calibration, scored))})


def _calibration(scored: Scored) -> Figure:
    predicted, observed, weight = scored.some_pairs()
    ends, (_, slope, intercept) = (
        np.array([predicted.min(), predicted.max()]),
        scored.calibration.values(),
    )
    layers: list[Layer] = [
        cloud(predicted, observed, "grey"),
        Line(ends, ends, "ink", "Perfect calibration", dashed=True),
    ]
    caption = "Calibration plot. A well calibrated model's points scatter about the dashed line."
    if exists(slope.estimate):
        layers.append(Line(ends, intercept.estimate + slope.estimate * ends, 0, "Calibration line"))
    if (count := min(_MOST_GROUPS, len(predicted) // _FEWEST_IN_A_GROUP)) > 2:
        x, y = _group_means(predicted, observed, weight, count)
        layers.append(Points(x, y, 1, "Group means"))
        caption += " The groups are cut at quantiles of the prediction."
    if scored.totals.rows > THINNED_ROWS:
        caption += f" The points are {len(predicted):,} of the rows, spread evenly through them."
    outcome = titled(scored.design.terms.outcome, scored.design.naming)
    panel = Panel(layers, Axis(f"Predicted {outcome}"), Axis(f"Observed {outcome}"))
    return Figure(Plot([panel]), caption)


def _group_means(x: Floats, y: Floats, weight: Floats, count: int) -> tuple[Floats, Floats]:
    """Rows with the same prediction stay together, so there may be fewer groups than `count`."""
    cuts = np.quantile(x, np.arange(1, count) / count)
    groups = np.unique(np.searchsorted(cuts, x), return_inverse=True)[1]
    totals = np.bincount(groups, weight)
    return np.bincount(groups, weight * x) / totals, np.bincount(groups, weight * y) / totals
