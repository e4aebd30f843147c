"""The pictures behind the checks."""

from collections.abc import Callable, Mapping

import numpy as np

from slopewise.analyses.linear.figures.views import (
    ResidualViews,
    added_variables,
    component,
    normal_quantiles,
    partial_residuals,
    residual_views,
)
from slopewise.analyses.linear.fit import LinearFit
from slopewise.document.blocks import Figure
from slopewise.document.numbers import brief
from slopewise.document.plots import Axis, Band, Layer, Line, Panel, Plot, Points, Rule
from slopewise.effects.covariates import Covariate, predictors_of
from slopewise.effects.grids import has_two_values
from slopewise.effects.margins import grid_of, is_number
from slopewise.prose.figures.layers import (
    MOST_PANELS,
    predictor_scale,
    row_labels,
    scatter_layers,
    shading_note,
)
from slopewise.prose.labels import column_labels, titled, unit
from slopewise.prose.phrases import capitalised

_STANDARDISED = Axis("Standardised residual")
_NUMBERED = "The rows that stand out most are numbered."


def _fitted_axis(fit: LinearFit) -> Axis:
    return Axis(f"Fitted {titled(fit.design.terms.outcome, fit.design.naming)}")


def _with_unit(fit: LinearFit, text: str) -> str:
    units = unit(fit.design.terms.outcome, fit.design.naming)
    return f"{text} ({units})" if units else text


def _residuals(fit: LinearFit, views: ResidualViews) -> Panel:
    weighted = fit.request.residual_weights
    up = Axis("√weight × residual" if weighted else _with_unit(fit, "Residual"))
    layers = [Rule(y=0), *scatter_layers(views.residuals, trend=True)]
    return Panel(layers, _fitted_axis(fit), up, "Residuals against fitted")


def _normal(_: LinearFit, views: ResidualViews) -> Panel:
    found, notable = normal_quantiles(views.normal), views.normal.notable
    z, values = found.expected, views.normal.y[notable]
    layers: list[Layer] = [
        Band(z, found.low, found.high, "grey"),
        Rule(0, 0, 1),
        Points(z, found.observed),
        row_labels(views.normal, np.interp(values, found.observed, z), values),
    ]
    return Panel(layers, Axis("Normal quantile"), _STANDARDISED, "Normal Q–Q")


def _spread(fit: LinearFit, views: ResidualViews) -> Panel:
    up = Axis("√|standardised residual|", limits=(0, 1.1 * views.spread.binned.up.high))
    return Panel(scatter_layers(views.spread, trend=True), _fitted_axis(fit), up, "Scale–location")


def _leverage(fit: LinearFit, views: ResidualViews) -> Panel:
    """The usual contours, at 0.5 and 1, are out of sight in most large samples."""
    binned, rank = views.leverage.binned, fit.solution.rank
    right = min(1.1 * binned.across.high, 1)
    largest = views.leverage.notice.max(initial=1) * 4 / fit.n
    lowest = max(4 / fit.n, 10 ** np.floor(np.log10(largest)))
    distances = [0.5, 1] if largest > 0.25 else [float(f"{lowest:.1g}")]
    h = np.geomspace(right / 1000, right, 80)
    contours = np.sqrt(np.outer(distances, rank * (1 - h) / h))
    name = f"Cook's distance {' and '.join(brief(distance) for distance in distances)}"
    layers = [
        Rule(y=0),
        *scatter_layers(views.leverage),
        Line(h, np.vstack([contours, -contours]), "alert", name, dashed=True, weight="guide"),
    ]
    return Panel(layers, Axis("Leverage", limits=(0, right)), _STANDARDISED, "Influence")


CHECKS: Mapping[str, tuple[Callable[[LinearFit, ResidualViews], Panel], str]] = {
    "residuals": (_residuals, "Against fitted values they should scatter evenly, with no curve."),
    "qq": (
        _normal,
        "In the Q–Q plot, normal errors put each point within the band 95% of the time.",
    ),
    "scale-location": (_spread, "A rise or fall in scale–location is unequal variance."),
    "leverage": (_leverage, "Rows beyond a contour of Cook's distance move the fit most."),
}


def check_figure(fit: LinearFit, names: tuple[str, ...] = tuple(CHECKS)) -> Figure:
    views = residual_views(fit)
    panels = [CHECKS[name][0](fit, views) for name in names]
    readings = [CHECKS[name][1] for name in names]
    numbered = [_NUMBERED] if any(len(view.notable) for view in views) else []
    shading = shading_note(views.residuals) if names != ("qq",) else ""
    return Figure(
        Plot(panels), " ".join(["Checks of the residuals.", *readings, *numbered]) + shading
    )


def added_columns(fit: LinearFit) -> list[int]:
    """Terms with one column come first, so that a large factor cannot crowd them out."""
    spans = sorted(fit.design.layout.spans, key=len) if fit.solution.rank > 2 else []
    kept = (column for span in spans for column in span if fit.solution.kept[column])
    return sorted(list(kept)[:MOST_PANELS])


def added_variable_figure(fit: LinearFit) -> Figure:
    columns, design = added_columns(fit), fit.design
    names, found = column_labels(design), added_variables(fit, np.array(columns))
    up = Axis(f"{capitalised(titled(design.terms.outcome, design.naming), design.naming)} | others")
    panels = [
        Panel(
            [
                *scatter_layers(scatter),
                Rule(0, 0, fit.least_squares.coefficients[column], "ink", dashed=False),
            ],
            Axis(f"{capitalised(names[column - design.shown.start], design.naming)} | others"),
            up,
        )
        for column, scatter in zip(columns, found, strict=True)
    ]
    caption = (
        "Added-variable plots: what the other terms leave of the outcome, against what they leave "
        "of each term. A line's slope is that term's coefficient. The rows that move it most are "
        "numbered."
    )
    return Figure(Plot(panels), caption + shading_note(found[0]))


def additive_numbers(fit: LinearFit) -> list[Covariate]:
    """Numeric predictors that share no term with another, and have more than two values."""
    members = fit.design.terms.terms
    return [
        predictor
        for predictor in predictors_of(fit)
        if is_number(fit, predictor.node)
        and all(predictor.variables.issuperset(members[term]) for term in predictor.terms)
        and not has_two_values(fit, predictor.node)
    ][:MOST_PANELS]


def partial_residual_figure(fit: LinearFit) -> Figure:
    predictors = [(predictor.node, predictor.terms) for predictor in additive_numbers(fit)]
    found, panels = partial_residuals(fit, predictors), []
    for (node, terms), scatter in zip(predictors, found, strict=True):
        across, at = predictor_scale(fit, node), grid_of(fit, node)
        line = Line(across.place(at), component(fit, node, terms, at), dashed=True)
        layers = [*scatter_layers(scatter, across, trend=True), line]
        panels.append(Panel(layers, across.axis, Axis(_with_unit(fit, "Partial residual"))))
    caption = (
        "Partial residuals: each predictor's part of the fit (dashed), plus the residuals. Where "
        "their trend (solid) leaves the dashed line, the model has the wrong shape."
    )
    return Figure(Plot(panels), caption + shading_note(found[0]))
