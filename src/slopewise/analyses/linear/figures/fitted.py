"""Pictures of the fitted mean among the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.document.blocks import Figure
from slopewise.document.numbers import brief
from slopewise.document.plots import (
    Axis,
    Band,
    Colour,
    Layer,
    Line,
    Panel,
    Plot,
    Points,
    Squares,
)
from slopewise.effects import scatters
from slopewise.effects.grids import levels_of
from slopewise.effects.margins import Margin, margins
from slopewise.effects.prediction import intervals
from slopewise.numerics.distributions import t_critical
from slopewise.prose.figures.layers import (
    Scale,
    predictor_scale,
    scatter_layers,
    shading_note,
)
from slopewise.prose.figures.means import Course, curves, group_name, mean_marks, outcome_scale
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised, level_percent
from slopewise.prose.wording import Wording

_MOST_SQUARES = 200


def scatter_figure(estimator: Estimator, course: Course) -> Figure:
    fit, words = estimator.fit, Wording(estimator.fit.design, estimator.request.level)
    across, up = predictor_scale(fit, course.node), outcome_scale(words)
    found, level = margins(estimator, *course), level_percent(words.level)
    caption = f"{capitalised(words.outcome, fit.design.naming)} against {words.name(course.node)}"
    caption += f", by {words.name(course.by)}" if course.by else ""
    rows, note = [], " Only sums were given, so no rows are shown."
    if fit.sample is not None:
        scatter = scatters.observed(fit, course.node, course.by)
        rows, note = _rows(words, scatter, course, across, up), shading_note(scatter)
    if across.axis.categories:
        means = replace(mean_marks(found[0], up), colour="ink", label=f"Mean and its {level} CI")
        return Figure(Plot([Panel([*rows, means], across.axis, up.axis)]), f"{caption}.{note}")
    bands = list(_prediction_limits(estimator, found, across, up))
    explained = [f"The confidence band is for the {words.mean.removeprefix('the ')}."]
    explained += [f"The prediction band holds {level} of individuals."] if bands else []
    shown = explained if fit.sigma > 0 else []
    lines = list(curves(words, course, found, across, up))
    layers = [*bands, *lines[::2], *rows, *lines[1::2]]
    if fit.tally.rows > scatters.MOST_DOTS:  # a density would hide the bands
        layers = [*rows, *bands, *lines]
    caption = " ".join([f"{caption}, with the fitted mean.", *shown]) + note
    return Figure(Plot([Panel(layers, across.axis, up.axis)]), caption)


def mean_figure(estimator: Estimator) -> Figure:
    """For a model with no predictors."""
    fit, words = estimator.fit, Wording(estimator.fit.design, estimator.request.level)
    up, scatter = outcome_scale(words), scatters.observed(fit, None, None)
    mean = mean_marks(Margin(np.zeros(1), estimator.coefficients), up)
    layers = scatter_layers(scatter, y=up)
    if not fit.design.terms.offsets:
        layers.append(
            replace(mean, colour="ink", label=f"Mean and its {level_percent(words.level)} CI")
        )
    panel = Panel(layers, Axis(categories=["All rows"]), up.axis)
    return Figure(
        Plot([panel]), f"{capitalised(words.outcome, fit.design.naming)}.{shading_note(scatter)}"
    )


def has_squares(fit: LinearFit, course: Course) -> bool:
    simple = not (course.by or levels_of(fit.design, course.node) or fit.request.weight_kind)
    return simple and 0 < fit.tally.rows <= _MOST_SQUARES


def squares_figure(estimator: Estimator, course: Course) -> Figure:
    fit, naming = estimator.fit, estimator.fit.design.naming
    across, (line,) = predictor_scale(fit, course.node), margins(estimator, course.node)
    rows = scatters.observed(fit, course.node, None)
    x, fitted = across.place(rows.x), np.interp(rows.x, line.at, line.means.estimate)
    layers: list[Layer] = [
        Squares(x, rows.y, fitted),
        Line(across.place(line.at), line.means.estimate),
        Points(x, rows.y),
    ]
    outcome = fit.design.terms.outcome
    caption = (
        "Each residual is the side of a square. Least squares chooses the line that makes their "
        f"total area smallest: SSE = {brief(fit.rss)}."
    )
    return Figure(
        Plot(
            [
                Panel(
                    layers,
                    across.axis,
                    Axis(capitalised(titled(outcome, naming), fit.design.naming)),
                )
            ]
        ),
        caption,
    )


def _rows(
    words: Wording, scatter: scatters.Scatter, course: Course, across: Scale, up: Scale
) -> list[Layer]:
    if course.by is None or not scatter.whole:
        return scatter_layers(scatter, across, up)
    x, y, layers = across.place(scatter.x), up.place(scatter.y), list[Layer]()
    for index, given in enumerate(course.givens):
        own = scatter.group == (index if isinstance(given, str) else given)
        layers.append(Points(x[own], y[own], index, group_name(words, course, index)))
    return layers


def _prediction_limits(
    estimator: Estimator, found: Sequence[Margin], across: Scale, up: Scale
) -> Iterator[Layer]:
    """Dashed lines where shading would blur. With precision weights each row has its own."""
    fit, level = estimator.fit, estimator.request.level
    if fit.request.weights or not fit.sigma > 0 or Wording(fit.design, level).is_probability:
        return
    name = f"{level_percent(level)} prediction band"
    df = estimator.covariance.df  # which clusters may lower for the mean, but not for σ
    sigma = fit.sigma * float(t_critical(level, fit.df_residual) / t_critical(level, df))
    for index, (at, means) in enumerate(found):
        limits = intervals(means.estimate, means.std_error, sigma, df, level)
        x, low, high = across.place(at), up.place(limits["pred_low"]), up.place(limits["pred_high"])
        if len(found) == 1 and fit.tally.rows <= scatters.MOST_DOTS:
            yield Band(x, low, high, label=name, faint=True)
        else:
            colour: Colour = index if len(found) > 1 else "ink"
            yield Line(x, np.array([low, high]), colour, None if index else name, True, "faint")
