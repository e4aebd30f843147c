"""A simulation's pictures: sample lines, the sampling distribution and the intervals."""

from functools import partial

import numpy as np

from slopewise.analyses.teaching.simulation import Simulated
from slopewise.document import plots
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.numerics.arrays import Flags
from slopewise.prose.labels import column_labels
from slopewise.prose.phrases import capitalised
from slopewise.prose.tables import level_name

_MOST_LINES = 100
_MOST_POINTS = 2_000
_POINTS_ON_A_LINE = 200


def leading_term(result: Simulated) -> int:
    """The coefficient that the pictures and prose follow: the first after any intercept."""
    return min(int(result.first.fit.design.terms.intercept), len(result.true_values) - 1)


def simulation_gallery(result: Simulated) -> Gallery:
    pictures = {}
    if len(result.population.sources) == 1:
        pictures["lines"] = Picture("Sample lines", partial(_lines, result))
    if result.request.repeats > 1:
        pictures["distribution"] = Picture("Sampling distribution", partial(_distribution, result))
        pictures["intervals"] = Picture("Intervals", partial(_intervals, result))
    needs = {"lines": "a single predictor, and the others need repeats"}
    return Gallery(pictures, needs | dict.fromkeys(("distribution", "intervals"), "repeats"))


def _lines(result: Simulated) -> Figure:
    naming, repeats = result.first.fit.design.naming, result.request.repeats
    x, y = (column.to_numpy() for column in result.data)
    spaced = np.linspace(0, len(x) - 1, min(len(x), _POINTS_ON_A_LINE)).round().astype(int)
    rows = np.argsort(x)[spaced]
    lines = result.lines(rows, _MOST_LINES)
    truth = plots.Line(x[rows], result.population.mean[rows], "ink", "Population mean", dashed=True)
    layers: list[plots.Layer]
    if repeats == 1:
        points = plots.Points(x[:_MOST_POINTS], y[:_MOST_POINTS])
        layers = [points, plots.Line(x[rows], lines[0], 1, "Fitted to the sample"), truth]
        caption = "The sample, its fitted line and the population's."
        if len(x) > _MOST_POINTS:
            caption += f" The first {_MOST_POINTS:,} rows are drawn."
    else:
        layers = [plots.Line(x[rows], lines, 0, "Fitted to a sample", weight="faint"), truth]
        caption = f"The lines of {len(lines)} samples scatter round the population's."
    across, up = (
        plots.Axis(capitalised(naming.titled(name), naming)) for name in result.data.columns
    )
    return Figure(plots.Plot([plots.Panel(layers, across, up)]), caption)


def _distribution(result: Simulated) -> Figure:
    at, repeats = leading_term(result), result.request.repeats
    counts, edges = np.histogram(result.estimates[:, at], min(50, round(repeats**0.5) + 2))
    truth = plots.Rule(x=result.true_values[at], colour="ink", label="True value")
    panel = plots.Panel([plots.Bars(counts, edges), truth], _axis(result), plots.Axis("Samples"))
    return Figure(plots.Plot([panel]), f"The sampling distribution, from {repeats:,} samples.")


def _intervals(result: Simulated) -> Figure:
    first = np.s_[:_MOST_LINES, leading_term(result)]
    estimates, margins, held = result.estimates[first], result.margins[first], result.covered[first]
    samples, lows, highs = np.arange(len(held)) + 1, estimates - margins, estimates + margins
    kinds: tuple[tuple[Flags, plots.Colour, str], ...] = (
        (held, 0, "Holds it"),
        (~held, "alert", "Misses it"),
    )
    layers: list[plots.Layer] = [
        plots.Rule(y=result.true_values[first[1]], colour="ink", label="True value")
    ]
    layers += [
        plots.Segments(samples[at], lows[at], samples[at], highs[at], colour, label)
        for at, colour, label in kinds
        if at.any()
    ]
    caption = (
        f"The {level_name(result.request.level)} from each of {len(held)} samples: "
        f"{held.sum()} hold the true value."
    )
    return Figure(plots.Plot([plots.Panel(layers, plots.Axis("Sample"), _axis(result))]), caption)


def _axis(result: Simulated) -> plots.Axis:
    return plots.Axis(
        f"Estimate for {column_labels(result.first.fit.design)[leading_term(result)]}"
    )
