"""The figures by name, and which of them a fit can have."""

from collections.abc import Callable
from functools import partial

from slopewise.document.blocks import Figure
from slopewise.explain.figures import means, residuals
from slopewise.explain.figures.forest import forest_figure
from slopewise.explain.figures.names import figure_named
from slopewise.inference.answers import Answers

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


def fit_figure(answers: Answers, name: str = "fit") -> Figure:
    """The figure called "fit" is the best single picture of any model."""
    makers = _makers(answers)
    return makers[figure_named(name, makers, _NEEDS)]()


def figure_names(answers: Answers) -> list[str]:
    return list(_makers(answers))


def best_figure(answers: Answers) -> str:
    """The other name of the figure called "fit", if it has one."""
    makers = _makers(answers)
    return next((k for k, make in makers.items() if k != "fit" and make is makers["fit"]), "fit")


def _makers(answers: Answers) -> dict[str, Callable[[], Figure]]:
    estimator, fit = answers.estimator, answers.estimator.fit
    makers: dict[str, Callable[[], Figure]] = {}
    if course := means.scatter_course(fit):
        makers["scatter"] = partial(means.scatter_figure, estimator, course)
        if means.has_squares(fit, course):
            makers["squares"] = partial(means.squares_figure, estimator, course)
    if fit.design.terms.terms:
        makers["forest"] = partial(forest_figure, answers)
    if fit.sample is None:
        return {"fit": makers["scatter"], **makers}
    asked = [answers.exposure.adjusted] if answers.exposure else answers.associations
    courses = means.effect_courses(fit, asked)
    if courses:
        makers["effects"] = partial(means.effects_figure, estimator, courses)
    if split := [c for c in means.effect_courses(fit, answers.associations) if c.by]:
        makers["interaction"] = partial(means.effects_figure, estimator, split)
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
    return {"fit": best or partial(means.mean_figure, estimator), **makers}
