"""An absorbed fit's pictures."""

from functools import partial

import numpy as np

from slopewise.analyses.linear.figures.residuals import check_figure
from slopewise.analyses.within.answers import WithinAnswers
from slopewise.analyses.within.model import WithinModel
from slopewise.design.design import outcome_of
from slopewise.design.groups import Groups, group_numbers
from slopewise.design.sample import Sample
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.plots import Axis, Layer, Line, Panel, Plot, Points, Rule
from slopewise.formula.syntax import Node
from slopewise.numerics.arrays import Floats
from slopewise.prose.figures.forest import forest_figure
from slopewise.prose.figures.layers import cloud
from slopewise.prose.figures.means import effect_courses, effects_figure
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised

_MOST_DRAWN = 8
_MOST_POOLED = 500


def within_gallery(answers: WithinAnswers) -> Gallery:
    model = answers.model
    fit, pictures = model.fit, {}
    numbers = [n for n, at in fit.design.layout.own_columns.items() if fit.solution.kept[at]]
    if fit.df_model == 1 and numbers and not fit.design.terms.offsets:
        pictures["levels"] = Picture("Each level's line", partial(_one_slope, model, numbers[0]))
    courses = effect_courses(fit, answers.associations)
    effects = Picture("Effects", partial(effects_figure, model, courses))
    if len(courses) == 1:
        pictures["effects"] = effects
    pictures["forest"] = Picture("Forest plot", partial(forest_figure, answers))
    if courses:
        pictures["effects"] = effects
    if not model.is_exact:
        panels = ("residuals", "qq")
        pictures["checks"] = Picture("Residual checks", partial(check_figure, fit.levered, panels))
    first, *_ = pictures.values()
    return Gallery({"fit": Picture("", first.make), **pictures})


def _one_slope(model: WithinModel, node: Node) -> Figure:
    fit, absorption = model.fit, model.fit.absorption
    slope = model.coefficients.estimate[fit.design.layout.own_columns[node]]
    sample = fit.rows_for("A figure")
    return parallel_lines(absorption.groups, sample, absorption.sizes, node, slope)


def parallel_lines(
    groups: Groups, sample: Sample, sizes: Floats, node: Node, slope: float
) -> Figure:
    """Some levels' rows with their lines, beside the same rows less their levels' means."""
    design, repeated = sample.design, np.flatnonzero(sizes > 1)
    unit = design.naming.label(groups.column)

    def drawn(most: int) -> list[tuple[Floats, Floats, Floats, Floats]]:
        """For levels spread through them all: x, the outcome, and each less its mean."""
        chosen = repeated[np.linspace(0, len(repeated) - 1, min(most, len(repeated))).astype(int)]
        rows = groups.among(sample, chosen, sizes[chosen].sum())
        x, y = rows.scope.numbers(node), outcome_of(design.terms, rows.scope)
        weights = np.ones(len(x)) if rows.weights is None else rows.weights
        numbers = group_numbers(rows.scope)
        parts = (numbers == number for number in np.unique(numbers))
        return [
            (x[at], y[at], *(v[at] - np.average(v[at], weights=weights[at]) for v in (x, y)))
            for at in parts
        ]

    layers: list[Layer] = []
    for colour, (x, y, x_left, y_left) in enumerate(drawn(_MOST_DRAWN)):
        layers += [Points(x, y, colour), Line(x, y - y_left + slope * x_left, colour)]
    many = drawn(_MOST_POOLED)
    pooled = [np.concatenate([level[at] for level in many]) for at in (2, 3)]
    naming = design.naming
    across, up = (capitalised(titled(one, naming), naming) for one in (node, design.terms.outcome))
    panels = [
        Panel(layers, Axis(across), Axis(up), f"A line for each {unit}"),
        Panel(
            [cloud(pooled[0], pooled[1], "grey"), Rule(0, 0, slope, "ink", dashed=False)],
            Axis(f"{across}, less its own mean"),
            Axis(f"{up}, less its own mean"),
            f"Changes within each {unit}",
        ),
    ]
    caption = f"Each {unit} has its own intercept, and they share one slope."
    if len(repeated) > _MOST_DRAWN:
        right = f", and the right {len(many):,}" if len(many) < len(repeated) else ""
        caption += f" Of {len(repeated):,} levels, the left shows {_MOST_DRAWN}{right}."
    return Figure(Plot(panels), caption)
