"""For each problem, the changed request that would mend it, with its refit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.assessment import Assessment, assess
from slopewise.analyses.linear.checks.probes import Direction
from slopewise.analyses.linear.checks.verdicts import (
    Dependence,
    Misfit,
    Outlier,
    Overlap,
    Pinned,
    outliers,
)
from slopewise.analyses.linear.checks.without import Without
from slopewise.analyses.linear.estimator import Estimator, estimate
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.request import FitRequest
from slopewise.design.layout import Layout
from slopewise.effects.grids import has_two_values, moments_of, predictor_named
from slopewise.effects.hypotheses import columns_tested
from slopewise.effects.means import moderator_in
from slopewise.errors import SlopewiseError
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import Call, Name, Node, Number, names_in, unwrapped
from slopewise.formula.terms import Terms

Kind = Literal["log", "exclude", "curve", "interaction", "robust", "serial", "drop"]

# One fault trips several checks. This is the order in which they point to its cause.
_PRIORITY = ("linearity", "independence", "equal_variance", "normality", "outliers", "collinearity")
_OF_SCALE = {"linearity", "equal_variance", "normality", "outliers"}


@dataclass(frozen=True, eq=False)
class Remedy:
    """`checks` are the problems that it answers. There is no `refit` if the data cannot bear it.

    `before` is the fit that it changes, and `subjects` are the predictors whose form it changes.
    """

    kind: Kind
    checks: tuple[str, ...]
    before: Estimator
    request: FitRequest
    refit: Estimator | None
    subjects: tuple[Node, ...] = ()

    @property
    def rows(self) -> tuple[int, ...]:
        """Those that it leaves out."""
        return self.request.exclude[len(self.before.request.exclude) :]


class _Trial(NamedTuple):
    remedy: Remedy
    left: Assessment | None


def remedies(estimator: Estimator, assessment: Assessment) -> list[Remedy]:
    """The leading remedy first. Each builds on the last, and answers all the problems it clears."""
    waiting = [check for check in _PRIORITY if check in assessment.problems]
    found: list[Remedy] = []
    while waiting:
        trial = (
            None if found and found[-1].kind == "log" else _leading(estimator, assessment, waiting)
        )
        remedy, left = trial or _tried(_remedy(estimator, waiting[0], assessment), len(waiting) > 1)
        cleared = [check for check in waiting if left and check not in left.problems]
        if remedy.kind == "robust":  # the same refit answers both
            cleared = [check for check in waiting if check in ("equal_variance", "normality")]
        checks = tuple(dict.fromkeys([*remedy.checks, *cleared]))
        found.append(replace(remedy, checks=checks))
        waiting = [check for check in waiting if check not in checks]
        if remedy.refit and remedy.refit.fit.mean_square > 0:
            estimator, assessment = remedy.refit, left or assessment
    return found


def _leading(estimator: Estimator, assessment: Assessment, waiting: Sequence[str]) -> _Trial | None:
    """A row leads only if it is an outlier on the log scale too, and no other takes its place.

    Otherwise a logarithm leads if it leaves fewer problems: skewed data needs that, not deletions.
    """
    problems, detail = set(waiting), assessment.judgements["outliers"].detail
    if not problems & _OF_SCALE:
        return None
    if "outliers" in problems and isinstance(detail, Pinned):
        return _tried(_remedy(estimator, "outliers", assessment))
    logs = [trial for trial in map(_tried, _logarithms(estimator)) if trial.left is not None]
    best = min(logs, key=lambda trial: _badness(trial.left), default=None)
    if "outliers" in problems and isinstance(detail, Outlier):
        on_log_scale = best.left.judgements["outliers"] if best and best.left else None
        persists = on_log_scale is None or (
            isinstance(on_log_scale.detail, Outlier)
            and on_log_scale.detail.extreme.row == detail.extreme.row
        )
        without = _tried(_remedy(estimator, "outliers", assessment)) if persists else None
        if without and without.left and not _replaces(without.left, detail):
            return without
    if best is None or best.left is None or not (problems & _OF_SCALE) - set(best.left.problems):
        return None
    return best if _badness(best.left)[0] < _badness(assessment)[0] else None


def _replaces(left: Assessment, gone: Outlier) -> bool:
    """Whether the row was only the furthest out in a long tail."""
    extremes = left.survey.evidence.extremes if left.survey else []
    rivalled = any(extreme.judged > gone.extreme.judged / 3 for extreme in extremes)
    return "outliers" in left.problems or (rivalled and "normality" in left.problems)


def _badness(assessment: Assessment | None) -> tuple[int, int]:
    assert assessment is not None
    verdicts = [assessment.judgements[check].verdict for check in _OF_SCALE]
    return verdicts.count("problem"), verdicts.count("minor")


def _tried(remedy: Remedy, worth_checking: bool = True) -> _Trial:
    """Other standard errors leave the residuals as they were, so there is nothing new to check."""
    changes_fit = remedy.kind not in ("robust", "serial")
    return _Trial(
        remedy, assess(remedy.refit) if remedy.refit and changes_fit and worth_checking else None
    )


def _logarithms(estimator: Estimator) -> Iterator[Remedy]:
    """Of the outcome, of the predictors that are skewed to the right, and of both."""
    fit, terms = estimator.fit, estimator.fit.design.terms
    extents, outcome = fit.tally.extents, unwrapped(terms.outcome)

    def skewed(node: Node) -> bool:
        moments = moments_of(fit, node) if isinstance(node, Name) and node in extents else None
        low, high = extents.get(node, (0, 0))
        return bool(
            moments and low > 0 and high > 10 * low and high - moments[0] > 2 * (moments[0] - low)
        )

    logged: dict[Node, Node] = {
        node: Call("log", (node,))
        for node in terms.variables
        if skewed(node) and _alone(fit.design.layout, node)
    }
    positive = extents[terms.outcome][0] > 0 and not has_two_values(fit, terms.outcome)
    candidates: list[tuple[Node, Mapping[Node, Node]]] = []
    if positive and not logarithm(outcome) and not terms.offsets and not fit.request.weights:
        candidates.append((Call("log", (outcome,)), {}))
        candidates += [(Call("log", (outcome,)), logged)] if logged else []
    candidates += [(terms.outcome, logged)] if logged else []
    for left, swaps in candidates:
        formula = _swapped(replace(terms, outcome=left), swaps).spelt()
        yield _refitted(estimator, "log", (), tuple(swaps), formula=formula)


def _alone(layout: Layout, node: Node) -> bool:
    return isinstance(node, Name) and sum(node.name in v.columns for v in layout.variables) == 1


def _swapped(terms: Terms, swaps: Mapping[Node, Node]) -> Terms:
    variables = tuple(swaps.get(node, node) for node in terms.variables)
    first = [variables.index(node) for node in variables]
    merged = {tuple(dict.fromkeys(first[index] for index in term)): None for term in terms.terms}
    return replace(terms, variables=variables, terms=tuple(merged))


def _remedy(estimator: Estimator, check: str, assessment: Assessment) -> Remedy:
    request, terms, checks = estimator.request, estimator.fit.design.terms, (check,)
    match assessment.judgements[check].detail:
        case Pinned(row):
            return _refitted(estimator, "exclude", checks, exclude=(*request.exclude, row))
        case Outlier() if assessment.survey:
            rows = sorted(
                found.extreme.row for large, found in outliers(assessment.survey) if large
            )
            return _refitted(estimator, "exclude", checks, exclude=(*request.exclude, *rows))
        case Misfit((axis,)):
            curve = _curve(estimator.fit, axis)
            swaps = {terms.variables[index]: curve for index in axis.predictor.variables}
            formula = _swapped(terms, swaps).spelt()
            return _refitted(estimator, "curve", checks, (axis.predictor.node,), formula=formula)
        case Misfit(axes):
            crossed = tuple(sorted(min(axis.predictor.variables) for axis in axes))
            formula = replace(terms, terms=(*terms.terms, crossed)).spelt()
            subjects = tuple(axis.predictor.node for axis in axes)
            return _refitted(estimator, "interaction", checks, subjects, formula=formula)
        case Dependence():
            return _refitted(estimator, "serial", checks, se="HAC")
        case Overlap(predictor):
            rest = tuple(term for k, term in enumerate(terms.terms) if k not in predictor.terms)
            formula = replace(terms, terms=rest).spelt()
            return _refitted(estimator, "drop", checks, (predictor.node,), formula=formula)
    if estimator.covariance.meat is not None:
        return Remedy("robust", checks, estimator, request, estimator)
    return _refitted(estimator, "robust", checks, se="HC3")


def _curve(fit: LinearFit, axis: Direction) -> Call:
    """More flexible than the model's own, as far as the rows and the predictor's values allow."""
    width = sum(fit.design.layout.variables[index].width for index in axis.predictor.variables)
    distinct = len(np.unique(fit.rows_for("A curve").thinned.scope.numbers(axis.node)))
    if fit.df_residual >= 40 and distinct > 2 * (width + 3):
        return Call("ns", (axis.node, Number(width + 3)))
    return Call("poly", (axis.node, Number(width + 1)))


def _refitted(
    estimator: Estimator,
    kind: Kind,
    checks: tuple[str, ...],
    subjects: tuple[Node, ...] = (),
    **changes: Any,
) -> Remedy:
    fit = estimator.fit
    if kind == "drop":
        changes |= _questions_without(estimator, set(names_in(*subjects)))
    elif "formula" in changes:  # these name coefficients or values, which now mean something else
        changes |= {"test": (), "inverse": ()}
    request, table = replace(fit.request, **changes), fit.table
    if kind == "exclude" and table is not None:
        table = Without(table, request.exclude[len(fit.request.exclude) :])
    try:
        same_fit = kind in ("robust", "serial")
        refit = (
            Estimator.of(replace(fit, request=request)) if same_fit else estimate(request, table)
        )
    except SlopewiseError:
        return Remedy(kind, checks, estimator, request, None, subjects)
    return Remedy(kind, checks, estimator, request, refit, subjects)


def _questions_without(estimator: Estimator, dropped: set[str]) -> dict[str, Any]:
    """The request's questions, less any that name a dropped column."""
    request, design = estimator.request, estimator.fit.design

    def stays(name: str | None) -> bool:
        return not name or dropped.isdisjoint(names_in(predictor_named(design, name, "formula")))

    means = request.means if stays(request.means) else None
    has_slopes = stays(request.slopes) and stays(request.by and moderator_in(request.by)[0])
    inputs = {name.casefold() for name in (*dropped, *design.mask.selection.inputs(dropped))}
    others = (name for name in design.predictors if name not in dropped)
    inputs -= {name.casefold() for name in design.mask.selection.inputs(others)}
    return {
        "exposure": request.exposure if stays(request.exposure) else None,
        "per": tuple(pair for pair in request.per if stays(pair[0])),
        "expect": tuple(pair for pair in request.expect if stays(pair[0])),
        "at": tuple(pair for pair in request.at if pair[0].casefold() not in inputs),
        "means": means,
        "slopes": request.slopes if has_slopes else None,
        "by": request.by if has_slopes else None,
        "balanced": request.balanced and bool(means or (has_slopes and request.slopes)),
        "test": tuple(
            one for one in request.test if dropped.isdisjoint(columns_tested(design, one))
        ),
    }
