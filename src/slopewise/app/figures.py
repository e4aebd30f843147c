"""The figures that a result of any kind offers, by name. None is made until it is asked for."""

from collections.abc import Callable
from functools import partial

from slopewise.api.correlation import Correlations
from slopewise.api.curves import CurveFit
from slopewise.api.linear import Fit
from slopewise.api.penalised import PenalisedFit
from slopewise.document.blocks import Figure
from slopewise.explain.correlation.figures import correlation_figure
from slopewise.explain.curve.figures import curve_figure
from slopewise.explain.figures import best_figure, figure_names, fit_figure
from slopewise.explain.penalised.figures import FIGURES, has_figures, penalised_figure

# The plots on offer, in order. The others are panels of "checks", or another name for "fit".
TITLES = {
    "fit": "The fit",
    "scatter": "Scatter plot",
    "heatmap": "Heat map",
    "intervals": "Intervals",
    "squares": "Squared residuals",
    "forest": "Forest plot",
    "effects": "Effects",
    "interaction": "Interaction",
    "observed": "Observed and fitted",
    "checks": "Residual checks",
    "added-variable": "Added variable",
    "partial-residual": "Partial residuals",
    "path": "Coefficient paths",
    "cv": "Cross-validation",
}


def figures_of(
    result: Fit | Correlations | PenalisedFit | CurveFit,
) -> dict[str, Callable[[], Figure]]:
    make: Callable[[str], Figure]
    match result:
        case Fit(answers):
            names = ["fit", *set(figure_names(answers)) - {best_figure(answers)}]
            make = partial(fit_figure, answers)
        case CurveFit(curve):
            names, make = result.figures, partial(curve_figure, curve)
        case PenalisedFit(penalised):
            names = list(FIGURES) if has_figures(penalised.model) else []
            make = partial(penalised_figure, penalised.model)
        case Correlations(analysis):
            names = ["intervals", *["scatter"] * bool(analysis.parts)]
            names += ["heatmap"] * (len(analysis.nodes) > 2)
            make = partial(correlation_figure, analysis)
    return {name: partial(make, name) for name in TITLES if name in names}
