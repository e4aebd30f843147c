"""The figures by name, and which of them a fit can have."""

from collections.abc import Callable
from functools import partial

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.figures import fitted, residuals
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.effects.answers import Answers
from slopewise.prose.figures.calibration import with_calibration
from slopewise.prose.figures.forest import forest_figure
from slopewise.prose.figures.means import effect_courses, effects_figure, scatter_course

_TITLES = {
    "scatter": "Scatter plot",
    "squares": "Squared residuals",
    "forest": "Forest plot",
    "effects": "Effects",
    "interaction": "Interaction",
    "checks": "Residual checks",
    "added-variable": "Added variable",
    "partial-residual": "Partial residuals",
}

_NEEDS = {
    "scatter": "one predictor, or a number and a factor",
    "squares": "one numeric predictor, no weights and at most 200 rows",
    "forest": "a predictor",
    "effects": "the rows, and a predictor that is a number or has at most 30 levels",
    "interaction": "an interaction",
    **dict.fromkeys(("checks", *residuals.CHECKS), "the rows, and a fit that is not exact"),
    "added-variable": "the rows, and at least two terms",
    "partial-residual": "the rows, and a numeric predictor that is in no interaction",
}


def fit_gallery(answers: Answers[Estimator]) -> Gallery:
    """The figure called "fit" is the best single picture of any model."""
    makers = _makers(answers)
    titles = {name: _TITLES.get(name, "") for name in makers if makers[name] is not makers["fit"]}
    titles["fit"] = "The fit"
    pictures = {name: Picture(titles.get(name, ""), makers[name]) for name in makers}
    return with_calibration(Gallery(pictures, _NEEDS), answers.calibration)


def _makers(answers: Answers[Estimator]) -> dict[str, Callable[[], Figure]]:
    estimator, fit = answers.model, answers.model.fit
    makers: dict[str, Callable[[], Figure]] = {}
    if course := scatter_course(fit):
        makers["scatter"] = partial(fitted.scatter_figure, estimator, course)
        if fitted.has_squares(fit, course):
            makers["squares"] = partial(fitted.squares_figure, estimator, course)
    if fit.design.terms.terms:
        makers["forest"] = partial(forest_figure, answers)
    if fit.sample is None:
        return {"fit": makers["scatter"], **makers}
    asked = [answers.exposure.adjusted] if answers.exposure else answers.associations
    courses = effect_courses(fit, asked)
    if courses:
        makers["effects"] = partial(effects_figure, estimator, courses)
    if split := [c for c in effect_courses(fit, answers.associations) if c.by]:
        makers["interaction"] = partial(effects_figure, estimator, split)
    if fit.mean_square > 0:
        makers["checks"] = partial(residuals.check_figure, fit)
        makers |= {name: partial(residuals.check_figure, fit, (name,)) for name in residuals.CHECKS}
    if residuals.added_columns(fit):
        makers["added-variable"] = partial(residuals.added_variable_figure, fit)
    if residuals.additive_numbers(fit):
        makers["partial-residual"] = partial(residuals.partial_residual_figure, fit)
    one_panel = len(courses) == 1 and len(asked) <= 1 + bool(courses[0].by)
    preferred = ("scatter", "effects" if one_panel else "forest")
    best = next((makers[name] for name in preferred if name in makers), None)
    return {"fit": best or partial(fitted.mean_figure, estimator), **makers}
