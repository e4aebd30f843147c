"""A curve's pictures: the rows with the curve and its bands, and the checks of its residuals."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from slopewise.analyses.curve.answers import CurveAnswers
from slopewise.analyses.curve.dates import as_date
from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.curve.tangent import Tangent
from slopewise.analyses.linear.figures import residuals
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.numbers import brief
from slopewise.document.plots import Axis, Band, Density, Layer, Line, Panel, Plot, Points, Rule
from slopewise.effects.prediction import predicted
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Name, walk
from slopewise.numerics.arrays import Floats
from slopewise.prose.figures.calibration import with_calibration
from slopewise.prose.figures.layers import cloud
from slopewise.prose.labels import titled
from slopewise.prose.phrases import level_percent
from slopewise.request.predict import PredictRequest

_POINTS = 300
_MOST_GROUPS = 6


def curve_gallery(answers: CurveAnswers) -> Gallery:
    fit = answers.fit
    pictures = {
        "fit": Picture("The fit", partial(curve_figure, answers)),
        "observed": Picture("Observed and fitted", partial(_observed, fit)),
    }
    if fit.rss and not fit.at_bound.all():
        every = tuple(residuals.CHECKS)
        pictures["checks"] = Picture("Residual checks", partial(_checks, fit, every))
        pictures |= {name: Picture("", partial(_checks, fit, (name,))) for name in every}
    return with_calibration(Gallery(pictures), answers.calibration)


def curve_figure(answers: CurveAnswers) -> Figure:
    """The curve among its rows, or observed against fitted where several predictors prevent it."""
    design = answers.fit.design
    factors = {k: v for k, v in zip(design.predictors, design.layout.levels, strict=True) if v}
    drawable = len(design.ranges) == 1 and len(factors) <= 1
    if drawable and all(len(v) <= _MOST_GROUPS for v in factors.values()):
        return _curves(answers, next(iter(factors.items()), None))
    return _observed(answers.fit)


def _checks(fit: FittedCurve, panels: tuple[str, ...]) -> Figure:
    return residuals.check_figure(Tangent(fit).linear(), panels)


def _observed(fit: FittedCurve) -> Figure:
    outcome = titled(fit.model.outcome, fit.design.naming)
    layers = [cloud(fit.fitted, fit.surface.outcome), Rule(fit.fitted[0], fit.fitted[0], 1)]
    panel = Panel(layers, Axis(f"Fitted {outcome}"), Axis(f"Observed {outcome}"))
    return Figure(Plot([panel]), "Observed against fitted values. On the line, they are equal.")


def _curves(answers: CurveAnswers, factor: tuple[str, tuple[str, ...]] | None) -> Figure:
    fit, design = answers.fit, answers.fit.design
    ((name, x),) = fit.observations.predictors.items()
    (low, high), level = design.ranges[name], level_percent(fit.request.level)
    is_date = design.mask.selection.kinds[name] == "date"
    origin = math.floor(low) if is_date else 0
    x, low, high = x - origin, low - origin, high - origin
    least = x.min(where=x > 0, initial=np.inf)
    log = low >= 0 and high > 20 * least and is_logged(fit, name)
    # A logarithmic axis has no place for a control of 0, so it stands well to the left.
    floor = (low or least / 10) if log else -np.inf
    grid = np.geomspace(floor, high, _POINTS) if log else np.linspace(low, high, _POINTS)
    layers: list[Layer] = []
    if factor is None:
        table = predicted_along(answers, {name: grid}, origin)
        bands = list(_bands(table, grid, level))
        rows = _cloud(np.maximum(x, floor), fit.surface.outcome, log)
        layers += [rows, *bands] if isinstance(rows, Density) else [*bands, rows]
        layers.append(Line(grid, table["fit"], label="Fitted curve"))
    else:
        layers += _grouped(answers, name, grid, origin, floor, *factor)
    caption = f"The fitted curve, with its {level} confidence band for the mean"
    if any(isinstance(layer, Band) and layer.faint for layer in layers):
        caption += " and the wider prediction band for one individual"
    caption = f"{caption}." if fit.rss else "The fitted curve."
    if log and not low:
        caption += f" Rows where {design.naming.label(name)} is 0 are drawn at {brief(floor, 3)}."
    days = f" (days since {as_date(origin)})" if is_date else ""
    across = Axis(design.naming.titled(name) + days, log=bool(log))
    return Figure(
        Plot([Panel(layers, across, Axis(titled(fit.model.outcome, design.naming)))]), caption
    )


def is_logged(fit: FittedCurve, name: str) -> bool:
    logs = (logarithm(node) for node in walk(fit.model.function.expression))
    doses = (use.x for use in fit.model.uses if use.curve.name == "dose_response")
    return Name(name) in (*doses, *(log.inner for log in logs if log))


def predicted_along(answers: CurveAnswers, columns: dict[str, Any], origin: int) -> pl.DataFrame:
    """The numeric predictor's values count from `origin`."""
    design, rows = answers.fit.design, pl.DataFrame(columns)
    (name,) = design.ranges
    if design.mask.selection.kinds[name] == "date":
        rows = rows.with_columns(((pl.col(name) + origin) * 86_400_000).cast(pl.Datetime("ms")))
    return predicted(answers.predictor.with_gaps, PredictRequest(data=rows)).table


def _bands(table: pl.DataFrame, grid: Floats, level: str) -> Iterator[Band]:
    if table["pred_low"].is_not_null().any():
        ends = table["pred_low"], table["pred_high"]
        yield Band(grid, *ends, label=f"{level} prediction band", faint=True)
    yield Band(grid, table["conf_low"], table["conf_high"], label=f"{level} confidence band")


def _cloud(x: Floats, y: Floats, log: bool) -> Points | Density:
    rows = cloud(np.log10(x) if log else x, y)
    if isinstance(rows, Points):
        return Points(x, y)
    return Density(rows.counts, np.power(10.0, rows.x_edges), rows.y_edges) if log else rows


def _grouped(
    answers: CurveAnswers,
    name: str,
    grid: Floats,
    origin: int,
    floor: float,
    by: str,
    levels: tuple[str, ...],
) -> Iterator[Layer]:
    design, scope = answers.fit.design, answers.fit.observations.sample.thinned.scope
    x, y = (
        np.maximum(scope.numbers(Name(name)) - origin, floor),
        scope.numbers(design.terms.outcome),
    )
    groups = scope.categories(Name(by))
    for colour, level in enumerate(levels):
        value = level == "TRUE" if design.mask.selection.kinds[by] == "logical" else level
        table, own = (
            predicted_along(answers, {name: grid, by: value}, origin),
            groups.recoded({level: 1}, 0) == 1,
        )
        legend = f"{design.naming.label(by)}: {level}"
        yield Band(grid, table["conf_low"], table["conf_high"], colour)
        yield Points(x[own], y[own], colour, legend)
        yield Line(grid, table["fit"], colour, legend)
